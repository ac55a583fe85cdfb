/** Which project files a tool call would change. It knows the edit tools and plain shell writes, and no more. */
import { basename, isAbsolute, join, resolve } from 'node:path';
import { isInside, projectPath } from './project.ts';
import { type SimpleCommand, simpleCommands } from './shell.ts';
import { editedFile } from './tools.ts';
import { checkKind } from './transcript/checks.ts';
import { asText, type Fields } from './values.ts';

export interface ToolCall {
  tool_name: string;
  tool_input: Fields;
  cwd: string;
}

/** The endings of files that are not code. */
export const NOTES = ['.md', '.txt', '.rst', '.adoc', '.log'];

/** The first file of code in the project that the call writes, as a path from the root. */
export async function codeWrittenBy(
  call: ToolCall,
  root: string,
  notes: string[],
  except?: string,
): Promise<string | undefined> {
  // These two end in .txt and are build files.
  const isNote = (path: string): boolean =>
    notes.some((ending) => path.toLowerCase().endsWith(ending)) &&
    !/^(CMakeLists|requirements.*)\.txt$/.test(basename(path));
  const paths = (await writtenBy(call, call.cwd || root)).filter((path) => isInside(root, path) && !isNote(path));
  return paths.map((path) => projectPath(root, path)).find((path) => path !== except);
}

async function writtenBy({ tool_name, tool_input }: ToolCall, cwd: string): Promise<string[]> {
  const command = asText(tool_input.command);
  if (tool_name === 'Bash') return shellWrites(command, cwd);
  const paths = tool_name === 'PowerShell' ? powerShellWrites(command) : [editedFile(tool_name, tool_input)];
  return paths.flatMap((path) => (path ? resolve(cwd, path) : []));
}

async function shellWrites(script: string, start: string): Promise<string[]> {
  const paths: string[] = [];
  let cwd: string | undefined = start;
  // A path that starts with a variable or ~ could be anywhere, and is let through.
  const locate = (path: string): string | undefined =>
    /^[$~`]/.test(path) ? undefined : isAbsolute(path) ? path : cwd && join(cwd, path);
  let isAfterCheck = false;
  for (const command of await simpleCommands(script)) {
    const words = unwrapped(command.words);
    const [program = '', ...args] = words;
    if (program === 'cd') cwd = locate(args[0] ?? '~');
    if (/^(ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '') && cwd)
      paths.push(...(await shellWrites(args[1] ?? '', cwd)));
    // The saved output of a test run is no edit.
    const isCheck = Boolean(checkKind(words.join(' ')));
    if (!isCheck && !(isAfterCheck && program === 'tee'))
      paths.push(...targetsOf({ ...command, words }).flatMap((path) => locate(path) ?? []));
    isAfterCheck = isCheck;
  }
  return paths;
}

function unwrapped(words: string[]): string[] {
  const start = words.findIndex((word) => !/^(sudo|env|command|time|xargs|\w+=.*|-.*)$/.test(word));
  return start < 0 ? [] : words.slice(start);
}

function targetsOf({ words, outputs }: SimpleCommand): string[] {
  const [program = '', ...args] = words;
  const operands = args.filter((arg) => arg && !arg.startsWith('-'));
  switch (basename(program)) {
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
