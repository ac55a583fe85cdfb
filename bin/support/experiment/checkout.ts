/** Git work in a lane. Unlike a hook's questions to git, a failure here is an error. */
import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ownFolder, removeOwn } from '../../../lib/files/own.cjs';
import { listFolder } from '../../../lib/files/state.ts';
import { gitOrThrow } from '../../../lib/git.ts';
import { mirror } from './mirror.ts';

const listed = (output: string): string[] => output.split('\0').filter(Boolean);

/** What a lane held before a run, so that only what the run added is cleared away. */
export interface Snapshot {
  branch: string;
  /** A folder ends in a slash. */
  ignored: string[];
  refs: string[];
  /** Folders with nothing for git in them, which `git clean` takes away. */
  folders?: string[];
  /** Whether the ignored files have a copy to be restored from. Without one, `ignored` lacks those in `.claude`. */
  hasCopy?: boolean;
}

/** The hooks write here during a run. What they remember is moved out after it. */
const HOOKS_DATA = /^\.claude\/(state|logs)(\/|$)/;

async function ignoredIn(lane: string): Promise<string[]> {
  const status = await gitOrThrow(lane, ['status', '--porcelain', '-z', '--no-renames', '--ignored=matching', '-uall']);
  return listed(status)
    .flatMap((entry) => (entry.startsWith('!! ') ? entry.slice(3) : []))
    .flatMap((path) => (path === '.claude/' ? listFolder(join(lane, path)).map((name) => path + name) : path))
    .filter((path) => !HOOKS_DATA.test(path));
}

const refsIn = async (lane: string): Promise<string[]> =>
  (await gitOrThrow(lane, ['for-each-ref', '--format=%(refname)'])).split('\n');

const bare = (path: string): string => path.replace(/\/$/, '');

/** A test for being one of `paths`, or inside one. */
function within(paths: string[]): (path: string) => boolean {
  const known = new Set(paths.map(bare));
  return (path) => path.split('/').some((_, last, steps) => known.has(steps.slice(0, last + 1).join('/')));
}

/** Brings `copy` up to date with the lane's ignored files, such as its dependencies. */
export async function takeSnapshot(lane: string, copy: string): Promise<Snapshot> {
  const ignored = await ignoredIn(lane);
  const untracked = await gitOrThrow(lane, ['ls-files', '-z', '--others', '--exclude-standard', '--directory']);
  const folders = listed(untracked).filter((path) => path !== '.claude/' && !HOOKS_DATA.test(path));
  for (const path of [...ignored, ...folders].map(bare)) mirror(join(lane, path), join(copy, path));
  return {
    branch: await gitOrThrow(lane, ['branch', '--show-current']),
    ignored,
    folders,
    refs: await refsIn(lane),
    hasCopy: true,
  };
}

/** Files that differ from `base`, committed or not. */
export async function changedSince(lane: string, base: string): Promise<string[]> {
  const tracked = await gitOrThrow(lane, ['diff', '-z', '--name-only', '--no-renames', base, '--']);
  return listed(`${tracked}\0${await gitOrThrow(lane, ['ls-files', '-z', '--others', '--exclude-standard'])}`);
}

type Counts = Record<'files_changed' | 'lines_added' | 'lines_removed', number>;

/** Writes all changes since `base` to `file` as a patch. The lane's own index is not touched. */
export async function saveDiff(lane: string, base: string, before: Snapshot, file: string): Promise<Counts> {
  const scratch = ownFolder(mkdtempSync(join(tmpdir(), 'hookline-index-')), '.');
  const env = { GIT_INDEX_FILE: join(scratch, 'index'), GIT_DIFF_OPTS: undefined };
  const git = (...args: string[]): Promise<string> => gitOrThrow(lane, args, { env });
  try {
    await git('read-tree', base);
    await git('add', '--update');
    // What was ignored stays out, even if the run has rewritten .gitignore.
    const wasIgnored = within(before.ignored);
    const added = listed(await git('ls-files', '-z', '--others', '--exclude-standard')).filter(
      (path) => !wasIgnored(path),
    );
    await gitOrThrow(lane, ['update-index', '--add', '--replace', '-z', '--stdin'], { env, input: added.join('\0') });

    // Unlike `git diff`, this ignores the user's settings, such as diff.noprefix, so the patch always applies.
    const diff = ['diff-index', '--cached', '--find-renames'];
    await git(...diff, '--binary', '--unified=3', `--output=${file}`, base);
    const rows = (await git(...diff, '--numstat', base))
      .split('\n')
      .filter(Boolean)
      .map((row) => row.split('\t'));
    const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
    return { files_changed: rows.length, lines_added: sum(0), lines_removed: sum(1) };
  } finally {
    removeOwn(scratch);
  }
}

export async function restore(lane: string, base: string, before: Snapshot, copy: string): Promise<void> {
  const branch = before.branch ? ['-B', before.branch] : ['--detach'];
  await gitOrThrow(lane, ['checkout', '--force', '--quiet', ...branch, base]);
  const clean = (): Promise<string> => gitOrThrow(lane, ['clean', '--force', '--force', '-d', '--quiet']);
  await clean();

  const wasIgnored = within(before.hasCopy ? before.ignored : [...before.ignored, '.claude']);
  const holdsOld = (path: string): boolean => path.endsWith('/') && before.ignored.some((old) => old.startsWith(path));
  // An experiment's lane is a clone that we made.
  ownFolder(lane, '.');
  for (const path of await ignoredIn(lane)) if (!wasIgnored(path) && !holdsOld(path)) removeOwn(join(lane, bare(path)));
  // A new folder was spared while it held ignored files.
  await clean();
  if (before.hasCopy && existsSync(copy)) {
    for (const path of [...before.ignored, ...(before.folders ?? [])].map(bare))
      mirror(join(copy, path), join(lane, path));
  }

  for (const ref of await refsIn(lane))
    if (!before.refs.includes(ref)) await gitOrThrow(lane, ['update-ref', '-d', ref]);
  // The next run would find this one's commits there.
  await gitOrThrow(lane, ['reflog', 'expire', '--expire=all', '--all']);
}
