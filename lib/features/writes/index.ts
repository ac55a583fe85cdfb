/** The files that one shell command changes, as its arguments name them. Its redirections are in `outputs`. */
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { gitArguments, type SimpleCommand } from '../../shell.ts';

/** Stands for files that an editor is handed at run time. */
export const UNKNOWN = '*';
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;

export const withHome = (word: string): string => word.replace(HOME, () => homedir());

/** The files that a command makes, replaces or removes whole. */
export function movedBy(command: SimpleCommand, cwd: string): string[] {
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

/** The files that a command edits in place. */
export function editedBy({ program, args, words }: SimpleCommand): string[] {
  if (program === 'find') {
    const [editor = '', ...ofEditor] = args.slice(args.findIndex((arg) => arg.startsWith('-exec')) + 1);
    return editsInPlace(editor, ofEditor) ? [UNKNOWN] : [];
  }
  if (!editsInPlace(program, args)) return [];
  if (words.includes('xargs')) return [UNKNOWN];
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

export const operandsOf = (args: string[]): string[] => args.filter((arg) => arg !== '' && !arg.startsWith('-'));

function destinationsOf(operands: string[], cwd: string): string[] {
  const last = operands.at(-1) ?? '';
  const isFolder = last.endsWith('/') || isDirectory(resolve(cwd, withHome(last)));
  return isFolder ? operands.slice(0, -1).map((source) => join(last, basename(source))) : [last];
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
