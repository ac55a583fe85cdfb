/** Which project files a tool call would change. It knows the edit tools and plain shell writes, and no more. */
import { basename, isAbsolute, join, resolve } from 'node:path';
import { isInside, projectPath } from '../../project.ts';
import { type SimpleCommand, simpleCommands } from '../../shell.ts';
import { editedFile } from '../../tools.ts';
import { asText, type Fields } from '../../values.ts';
import { checkOf } from '../transcript/index.ts';

export interface ToolCall {
  tool_name: string;
  tool_input: Fields;
  cwd: string;
}

/** The endings of files that are not code. */
export const NOTES = ['.md', '.txt', '.rst', '.adoc', '.log'];

/** The first file of code in the project that the call writes, as a path from the root. */
export function codeWrittenBy(call: ToolCall, root: string, notes: string[], except?: string): string | undefined {
  // These two end in .txt and are build files.
  const isNote = (path: string): boolean =>
    notes.some((ending) => path.toLowerCase().endsWith(ending)) &&
    !/^(CMakeLists|requirements.*)\.txt$/.test(basename(path));
  const paths = writtenBy(call, call.cwd || root).filter((path) => isInside(root, path) && !isNote(path));
  return paths.map((path) => projectPath(root, path)).find((path) => path !== except);
}

function writtenBy({ tool_name, tool_input }: ToolCall, cwd: string): string[] {
  const command = asText(tool_input.command);
  if (tool_name === 'Bash') return shellWrites(command, cwd);
  const paths = tool_name === 'PowerShell' ? powerShellWrites(command) : [editedFile(tool_name, tool_input)];
  return paths.flatMap((path) => (path ? resolve(cwd, path) : []));
}

function shellWrites(script: string, start: string): string[] {
  const paths: string[] = [];
  const commands = simpleCommands(script);
  let cwd: string | undefined = start;
  for (const command of commands) {
    const { program, args } = command;
    if (program === 'cd') cwd = locate(args[0] ?? '~', cwd);
    const isNestedShell = /^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '');
    if (isNestedShell && cwd) paths.push(...shellWrites(args[1] ?? '', cwd));
    // The saved output of a test run is no edit.
    const savesCheck = program === 'tee' && commands.some((other) => other.next === command && checkOf(other));
    if (checkOf(command) || savesCheck) continue;
    paths.push(...targetsOf(command).flatMap((path) => locate(path, cwd) ?? []));
  }
  return paths;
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
      return args[0] === 'apply' && !args.includes('--check') ? ['.'] : outputs;
    default:
      return outputs;
  }
}

function powerShellWrites(script: string): string[] {
  const write =
    /(?:\b(?:Set-Content|Add-Content|Out-File|Tee-Object)\s+(?:-\w*Path\s+)?|(?<![-=])>>?\s*)(?:"([^"$]+)"|'([^']+)'|([\w./\\:][^\s;|]*))/gi;
  return [...script.matchAll(write)].map((match) => (match[1] ?? match[2] ?? match[3] ?? '').replaceAll('\\', '/'));
}
