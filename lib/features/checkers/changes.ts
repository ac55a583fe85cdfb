/** Finds the files that a shell command has changed, by comparing the uncommitted files before and after it. */
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { projectFiles, uncommittedFiles } from '../../git.ts';
import { siteOf } from './search.ts';

/** By each file's absolute path, a text that changes when the file does. */
export type Stamps = Record<string, string>;

function stampOf(file: string): string {
  const stat = lstatSync(file, { throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.size} ${stat.ctimeMs}` : 'deleted';
}

/** Of the uncommitted files in the checkout that `cwd` lies in. Without git, of all its files. */
export async function stampsOf(projectRoot: string, cwd: string, isWanted: (path: string) => boolean): Promise<Stamps> {
  const root = siteOf(projectRoot, join(cwd, 'any'))?.root ?? projectRoot;
  const paths = (await uncommittedFiles(root)) ?? (await projectFiles(root));
  return Object.fromEntries(paths.filter(isWanted).map((path) => [join(root, path), stampOf(join(root, path))]));
}

export const changedSince = (before: Stamps, after: Stamps): string[] =>
  Object.keys({ ...before, ...after }).filter((file) => before[file] !== stampOf(file));
