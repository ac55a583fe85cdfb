/** Reads from a command line which files it is going to write, move or remove. */
import { statSync } from 'node:fs';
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

export async function writesOf(script: string, start: string): Promise<Writes> {
  const writes: Writes = { named: [], possible: [] };
  let cwd = start;
  for (const command of simpleCommands(script)) {
    const [folder = ''] = operandsOf(command.args);
    if (command.program === 'cd' || command.program === 'pushd') cwd = cwdAfter(cwd, folder, start);
    for (const target of [...command.outputs, ...targetsOf(command, cwd)]) {
      if (VAGUE.test(target)) writes.possible.push(...(await filesLike(target, cwd)));
      else if (!target.startsWith('~')) writes.named.push(resolve(cwd, target));
    }
  }
  return writes;
}

/** After `cd -`, `cd "$top"` and the like, the best guess is where the line began. */
const cwdAfter = (cwd: string, folder: string, start: string): string =>
  folder && !VAGUE.test(folder) ? resolve(cwd, folder) : start;

function targetsOf(command: SimpleCommand, cwd: string): string[] {
  const [program = command.program, ...rest] = gitArguments(command);
  const args = command.program === 'git' ? rest : command.args;
  if (program === 'tee' || program === 'rm') return operandsOf(args);
  if (program === 'cp') return destinationsOf(operandsOf(args), cwd);
  if (program === 'mv') return [...operandsOf(args).slice(0, -1), ...destinationsOf(operandsOf(args), cwd)];
  if (program === 'find') {
    const [editor = '', ...ofEditor] = args.slice(args.findIndex((arg) => arg.startsWith('-exec')) + 1);
    return editsInPlace(editor, ofEditor) ? [UNKNOWN] : [];
  }
  if (!editsInPlace(program, args)) return [];
  if (command.words.includes('xargs')) return [UNKNOWN];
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

/** The project's files below the plain start of `word` that have its name or its ending, if that is plain. */
async function filesLike(word: string, cwd: string): Promise<string[]> {
  const plainStart = word.slice(0, word.search(VAGUE));
  const folder = resolve(cwd, plainStart.slice(0, plainStart.lastIndexOf('/') + 1));
  const ending = [basename(word), extname(word)].find((end) => !VAGUE.test(end)) ?? '';
  if (!findCheckout(folder) && !isInside(cwd, folder)) return [];
  const files = await projectFiles(folder);
  return files.filter((path) => path.endsWith(ending)).map((path) => join(folder, path));
}
