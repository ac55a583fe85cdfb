/** The files that a command line is about to change, with its globs and variables matched against the project. */
import { existsSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { findCheckout, isInside } from '../../files/folders.cjs';
import { projectFiles } from '../../git.ts';
import { type SimpleCommand, simpleCommands } from '../../shell.ts';
import { editedBy, movedBy, operandsOf, withHome } from '../writes/index.ts';

export interface Writes {
  /** The files that it names outright. */
  named: string[];
  /** Those among which a glob, a variable, `xargs` or `find` will choose. */
  possible: string[];
}

const VAGUE = /[*?{$`]/;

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

/** After `popd`, `cd -`, `cd "$top"` and the like, the best guess is where the line began. */
function cwdAfter({ program, args }: SimpleCommand, cwd: string, start: string): string {
  if (!['cd', 'pushd', 'popd'].includes(program)) return cwd;
  const [folder] = operandsOf(args).map(withHome);
  return folder && !VAGUE.test(folder) ? resolve(cwd, folder) : start;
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
