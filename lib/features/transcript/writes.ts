/** The files that a command line plainly writes, moves or removes. What a program writes of its own accord is not seen. */
import { isAbsolute, join, resolve } from 'node:path';
import { isPowerShell, isShellTool } from '../../clients/claude-code/tools.ts';
import { gitArguments, type SimpleCommand, simpleCommands } from '../../shell.ts';
import { checkOf } from '../../toolchains/index.ts';
import { editedBy, movedBy, UNKNOWN } from '../writes/index.ts';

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
    const targets = targetsOf(command, cwd);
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

function targetsOf(command: SimpleCommand, cwd = '.'): string[] {
  const edited = editedBy(command).map((path) => (path === UNKNOWN ? '.' : path));
  return [...command.outputs, ...movedBy(command, cwd), ...edited, ...(appliesPatch(command) ? ['.'] : [])];
}

function appliesPatch(command: SimpleCommand): boolean {
  const isRehearsal = command.args.includes('--dry-run') || command.args.includes('--check');
  return !isRehearsal && (command.program === 'patch' || gitArguments(command)[0] === 'apply');
}

function powerShellWrites(script: string): string[] {
  const write =
    /(?:\b(?:Set-Content|Add-Content|Out-File|Tee-Object)\s+(?:-\w*Path\s+)?|(?<![-=])>>?\s*)(?:"([^"$]+)"|'([^']+)'|([\w./\\:][^\s;|]*))/gi;
  return [...script.matchAll(write)].map((match) => (match[1] ?? match[2] ?? match[3] ?? '').replaceAll('\\', '/'));
}
