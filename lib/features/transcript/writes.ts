/** The files that a command line plainly writes, moves or removes. What a program writes of its own accord is not seen. */
import { isAbsolute, join, resolve } from 'node:path';
import { type SimpleCommand, simpleCommands } from '../../shell.ts';
import { checkOf } from './checks.ts';

/** A folder stands for files in it that the command does not name. `parts` spares a second parse. */
export function shellWrites(tool: string, script: string, cwd: string, parts?: SimpleCommand[]): string[] {
  if (tool === 'PowerShell') return powerShellWrites(script).map((path) => resolve(cwd, path));
  return tool === 'Bash' ? bashWrites(parts ?? simpleCommands(script), cwd) : [];
}

function bashWrites(commands: SimpleCommand[], start: string): string[] {
  const paths: string[] = [];
  let cwd: string | undefined = start;
  for (const command of commands) {
    const { program, args } = command;
    if (program === 'cd') cwd = locate(args[0] ?? '~', cwd);
    const isNestedShell = /^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '');
    if (isNestedShell && cwd) paths.push(...bashWrites(simpleCommands(args[1] ?? ''), cwd));
    const targets = targetsOf(command);
    if (targets.length === 0 || savesCheck(command, commands)) continue;
    paths.push(...targets.flatMap((path) => locate(path, cwd) ?? []));
  }
  return paths;
}

/** The saved output of a test run is no edit. */
function savesCheck(command: SimpleCommand, commands: SimpleCommand[]): boolean {
  const sources = command.program === 'tee' ? commands.filter(({ next }) => next === command) : [];
  return [command, ...sources].some(checkOf);
}

/** A path that starts with a variable or ~ could be anywhere, and is let through. */
function locate(path: string, cwd: string | undefined): string | undefined {
  if (/^[$~`]/.test(path)) return undefined;
  return isAbsolute(path) ? path : cwd && join(cwd, path);
}

function targetsOf({ program, args, outputs }: SimpleCommand): string[] {
  const operands = args.filter((arg) => arg && !arg.startsWith('-'));
  switch (program) {
    case 'tee':
    case 'mv':
    case 'rm':
      return [...outputs, ...operands];
    case 'cp':
    case 'truncate':
      return [...outputs, ...operands.slice(-1)];
    case 'sed':
    case 'gsed':
    case 'perl': {
      if (!args.some((arg) => /^(-[nprsuzElaw0]*i|--in-place)/.test(arg))) return outputs;
      const files = operands.filter((arg) => !/^-[a-zA-Z]*[ef]$/.test(args[args.indexOf(arg) - 1] ?? ''));
      const named = files.length === operands.length ? files.slice(1) : files;
      return named.length ? named : ['.'];
    }
    case 'dd':
      return args.flatMap((arg) => (arg.startsWith('of=') ? arg.slice(3) : []));
    case 'patch':
      return args.includes('--dry-run') ? outputs : ['.'];
    case 'git':
      return gitTargets(args, operands) ?? outputs;
    default:
      return outputs;
  }
}

function gitTargets(args: string[], operands: string[]): string[] | undefined {
  if (args.includes('--check') || (args[0] === 'rm' && args.includes('--cached'))) return undefined;
  if (args[0] === 'mv' || args[0] === 'rm') return operands.slice(1);
  return args[0] === 'apply' ? ['.'] : undefined;
}

function powerShellWrites(script: string): string[] {
  const write =
    /(?:\b(?:Set-Content|Add-Content|Out-File|Tee-Object)\s+(?:-\w*Path\s+)?|(?<![-=])>>?\s*)(?:"([^"$]+)"|'([^']+)'|([\w./\\:][^\s;|]*))/gi;
  return [...script.matchAll(write)].map((match) => (match[1] ?? match[2] ?? match[3] ?? '').replaceAll('\\', '/'));
}
