/** The files that a command line plainly writes, moves or removes. What a program writes of its own accord is not seen. */
import { statSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { isPowerShell, isShellTool } from '../../clients/index.ts';
import { gitArguments, type SimpleCommand, simpleCommands } from '../../shell.ts';
import { checkOf } from '../../toolchains/index.ts';

/** A folder stands for files in it that the command does not name. `parts` spares a second parse. */
export function shellWrites(tool: string, script: string, cwd: string, parts?: SimpleCommand[]): string[] {
  if (isPowerShell(tool)) return powerShellWrites(script).map((path) => resolve(cwd, path));
  return isShellTool(tool) ? bashWrites(parts ?? simpleCommands(script), cwd) : [];
}

/** False for a folder, and for a path that a glob or a variable completes. */
export const isOneFile = (path: string): boolean => /[^\\/]\.\w+$/.test(path) && !/[*?{$]/.test(path);

export function bashWrites(commands: SimpleCommand[], start: string): string[] {
  const paths: string[] = [];
  let cwd: string | undefined = start;
  for (const command of commands) {
    const { program, args } = command;
    if (program === 'cd') cwd = locate(args[0] ?? '~', cwd);
    const isNestedShell = /^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '');
    if (isNestedShell && cwd) paths.push(...bashWrites(simpleCommands(args[1] ?? ''), cwd));
    const targets = [...command.outputs, ...movedBy(command, cwd ?? '.'), ...editedBy(command)];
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

/** The files that a command makes, replaces or removes whole. */
function movedBy(command: SimpleCommand, cwd: string): string[] {
  const [program = command.program, ...rest] = gitArguments(command);
  const args = command.program === 'git' ? rest : command.args;
  if (args.includes('--cached')) return [];
  if (program === 'tee' || program === 'rm') return operandsOf(args);
  if (program === 'truncate') return operandsOf(args).slice(-1);
  if (program === 'dd') return args.flatMap((arg) => (arg.startsWith('of=') ? arg.slice('of='.length) : []));
  if (program === 'cp') return destinationsOf(operandsOf(args), cwd);
  if (program === 'mv') return [...operandsOf(args).slice(0, -1), ...destinationsOf(operandsOf(args), cwd)];
  return [];
}

/** The files that a command edits in place. The folder stands for those that it is handed at run time. */
function editedBy(command: SimpleCommand): string[] {
  const { program, args, words } = command;
  if (program === 'patch' || gitArguments(command)[0] === 'apply')
    return args.includes('--dry-run') || args.includes('--check') ? [] : ['.'];
  if (program === 'find') {
    const [editor = '', ...ofEditor] = args.slice(args.findIndex((arg) => arg.startsWith('-exec')) + 1);
    return editsInPlace(editor, ofEditor) ? ['.'] : [];
  }
  if (!editsInPlace(program, args)) return [];
  if (words.includes('xargs')) return ['.'];
  return filesOfEditor(args);
}

function editsInPlace(program: string, args: string[]): boolean {
  if (/^g?awk$/.test(program)) return args.includes('inplace');
  return /^(g?sed|perl|ruby)$/.test(program) && args.some((arg) => /^(-[\dEalnprsuwz]*i|--in-place)/.test(arg));
}

/** The script is the word after a flag such as `-e` or `-pe`, or else the first operand. */
function filesOfEditor(args: string[]): string[] {
  const takesScript = (arg = ''): boolean => /^(-[\dEalnprsuwz]*[ef]|--expression|--file)$/.test(arg);
  const operands = operandsOf(args.filter((arg, index) => arg !== 'inplace' && !takesScript(args[index - 1])));
  const hasScript = args.some((arg) => takesScript(arg) || /^--(expression|file)=/.test(arg));
  return hasScript ? operands : operands.slice(1);
}

const operandsOf = (args: string[]): string[] => args.filter((arg) => arg !== '' && !arg.startsWith('-'));

function destinationsOf(operands: string[], cwd: string): string[] {
  const last = operands.at(-1) ?? '';
  const isFolder = last.endsWith('/') || isDirectory(resolve(cwd, last));
  return isFolder ? operands.slice(0, -1).map((source) => join(last, basename(source))) : [last];
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function powerShellWrites(script: string): string[] {
  const write =
    /(?:\b(?:Set-Content|Add-Content|Out-File|Tee-Object)\s+(?:-\w*Path\s+)?|(?<![-=])>>?\s*)(?:"([^"$]+)"|'([^']+)'|([\w./\\:][^\s;|]*))/gi;
  return [...script.matchAll(write)].map((match) => (match[1] ?? match[2] ?? match[3] ?? '').replaceAll('\\', '/'));
}
