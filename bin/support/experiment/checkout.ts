/** What a run changed in its lane, and the way back. Unlike a hook's questions to git, a failure here is an error. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitOrThrow } from '../../../lib/git.ts';
import { randomHex } from '../../../lib/text.ts';
import { mirror } from './mirror.ts';

const listed = (output: string): string[] => output.split('\0').filter(Boolean);
const bare = (path: string): string => path.replace(/\/$/, '');
const LIST_UNTRACKED = ['ls-files', '-z', '--others', '--exclude-standard'];

export interface Snapshot {
  /** What git ignored before the run. A folder ends in a slash. */
  ignored: string[];
}

/** Brings `copy` up to date with the whole lane, its dependencies and its `.git` included. */
export async function takeSnapshot(lane: string, copy: string): Promise<Snapshot> {
  const status = await gitOrThrow(lane, ['status', '--porcelain', '-z', '--no-renames', '--ignored=matching', '-uall']);
  mirror(lane, copy);
  return { ignored: listed(status).flatMap((entry) => (entry.startsWith('!! ') ? entry.slice(3) : [])) };
}

export async function restore(lane: string, base: string, { ignored }: Snapshot, copy: string): Promise<void> {
  if (existsSync(join(copy, '.git'))) return mirror(copy, lane);
  // An earlier version began this run, and copied at most the ignored files.
  const kept = ignored.map(bare);
  await gitOrThrow(lane, ['reset', '--hard', base]);
  const exclusions = [...kept, '.claude'].map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  await gitOrThrow(lane, ['clean', '-ffdx', ...exclusions]);
  for (const path of kept) if (existsSync(join(copy, path))) mirror(join(copy, path), join(lane, path));
}

/** Files that differ from `base`, committed or not. */
export async function changedSince(lane: string, base: string): Promise<string[]> {
  const tracked = await gitOrThrow(lane, ['diff', '-z', '--name-only', '--no-renames', base, '--']);
  return listed(`${tracked}\0${await gitOrThrow(lane, LIST_UNTRACKED)}`);
}

type Counts = Record<'files_changed' | 'lines_added' | 'lines_removed', number>;

/** Writes all changes since `base` to `file` as a patch. The lane's own index is not touched. */
export async function saveDiff(lane: string, base: string, before: Snapshot, file: string): Promise<Counts> {
  // Restoring the lane removes this index.
  const env = { GIT_INDEX_FILE: join(lane, '.git', `index-${randomHex()}`), GIT_DIFF_OPTS: undefined };
  const git = (...args: string[]): Promise<string> => gitOrThrow(lane, args, { env });
  // What was ignored stays out, even if the run has rewritten .gitignore.
  const ignored = new Set(before.ignored.map(bare));
  const wasIgnored = (path: string): boolean =>
    path.split('/').some((_, last, steps) => ignored.has(steps.slice(0, last + 1).join('/')));
  await git('read-tree', base);
  await git('add', '--update');
  const added = listed(await git(...LIST_UNTRACKED)).filter((path) => !wasIgnored(path));
  await gitOrThrow(lane, ['update-index', '--add', '--replace', '-z', '--stdin'], { env, input: added.join('\0') });

  // Unlike `git diff`, this ignores the user's settings, such as diff.noprefix, so the patch always applies.
  const diff = ['diff-index', '--cached', '--find-renames'];
  await git(...diff, '--binary', '--unified=3', `--output=${file}`, base);
  const rows = (await git(...diff, '--numstat', base)).split('\n').filter(Boolean);
  const sum = (column: number): number => rows.reduce((all, row) => all + (Number(row.split('\t')[column]) || 0), 0);
  return { files_changed: rows.length, lines_added: sum(0), lines_removed: sum(1) };
}
