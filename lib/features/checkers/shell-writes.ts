/** Reads from a command line which files it is going to write, move or remove. */
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, extname, join, resolve } from 'node:path';
import { findCheckout, isInside } from '../../files/folders.cjs';
import { projectFiles } from '../../git.ts';
import { gitArguments, type SimpleCommand, simpleCommands } from '../../shell.ts';

export interface Writes {
  /** The files that it names outright. */
  named: string[];
  /** Those among which a glob, a variable, `xargs` or `find` will choose. */
  possible: string[];
}

/** Stands for files that an editor is handed at run time. */
const UNKNOWN = '*';
const VAGUE = /[*?{$`]/;
const HOME = /^(~|\$HOME|\$\{HOME\})(?=\/|$)/;

export async function writesOf(script: string, start: string): Promise<Writes> {
  const writes: Writes = { named: [], possible: [] };
  let cwd = start;
  for (const command of simpleCommands(script)) {
    cwd = cwdAfter(command, cwd, start);
    // `> "$log"` could be any file, and is hardly ever source.
    const replaced = [...command.outputs, ...movedBy(command, cwd)].filter(plainEnding);
    for (const target of [...replaced, ...editedBy(command)].map(withHome)) {
      if (VAGUE.test(target)) writes.possible.push(...(await filesLike(target, cwd)));
      else writes.named.push(resolve(cwd, target));
      // A `cd` in a subshell is undone at its end, which a flat list of commands does not show.
      const fromStart = resolve(start, target);
      if (fromStart !== resolve(cwd, target) && existsSync(fromStart)) writes.possible.push(fromStart);
    }
  }
  return writes;
}

const withHome = (word: string): string => word.replace(HOME, () => homedir());

/** After `popd`, `cd -`, `cd "$top"` and the like, the best guess is where the line began. */
function cwdAfter({ program, args }: SimpleCommand, cwd: string, start: string): string {
  if (!['cd', 'pushd', 'popd'].includes(program)) return cwd;
  const [folder] = operandsOf(args).map(withHome);
  return folder && !VAGUE.test(folder) ? resolve(cwd, folder) : start;
}

/** The files that a command makes, replaces or removes whole. */
function movedBy(command: SimpleCommand, cwd: string): string[] {
  const [program = command.program, ...rest] = gitArguments(command);
  const args = command.program === 'git' ? rest : command.args;
  if (program === 'tee' || program === 'rm') return operandsOf(args);
  if (program === 'cp') return destinationsOf(operandsOf(args), cwd);
  if (program === 'mv') return [...operandsOf(args).slice(0, -1), ...destinationsOf(operandsOf(args), cwd)];
  return [];
}

/** The files that a command edits in place. */
function editedBy({ program, args, words }: SimpleCommand): string[] {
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

const operandsOf = (args: string[]): string[] => args.filter((arg) => arg !== '' && !arg.startsWith('-'));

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

/** The project's files below the plain start of `word` that have its name or its ending, if that is plain. */
async function filesLike(word: string, cwd: string): Promise<string[]> {
  const plainStart = word.slice(0, word.search(VAGUE));
  const folder = resolve(cwd, plainStart.slice(0, plainStart.lastIndexOf('/') + 1));
  const ending = plainEnding(word);
  if (!findCheckout(folder) && !isInside(cwd, folder)) return [];
  const files = await projectFiles(folder);
  return files.filter((path) => path.endsWith(ending)).map((path) => join(folder, path));
}

/** The name that `word` ends in, else its extension, else nothing. The end of `$(ls *.ts)` is not a file's. */
const plainEnding = (word: string): string =>
  [basename(word), extname(word)].find((end) => !VAGUE.test(end) && /\w$/.test(end)) ?? '';
