/** Moves the branch to a commit and updates the user's index, as one step. A stale index would undo the commit. */
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { runGit } from '../../git.ts';
import { replayOn, stage } from './carry.ts';
import { type Change, diffTrees, filesOf, reversed } from './changes.ts';
import type { Refs } from './refs.ts';
import { ask, askBytes, gitPath, openRepo, type Place, type Repo, treeOf, usersOwn, withUsersIndex } from './repo.ts';

/** How long another git command may keep the index or the branch busy. */
const WAIT_MS = 3000;
const POLL_MS = 100;

/** Throws, with nothing changed, if HEAD or the stash is no longer at `refs`, or if git stays busy. */
export async function publishCommit(place: Place, refs: Refs, commit: string): Promise<void> {
  const repo = await openRepo(place);
  const original = await gitPath(repo, 'index');
  const committed = await diffTrees(repo, '', [await treeOf(repo, refs.commit), commit]);
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    while (existsSync(`${original}.lock`) && Date.now() < deadline) await sleep(POLL_MS);
    try {
      return await withUsersIndex(repo, async (index, copied) => {
        // What the user had staged stays staged on top of the commit. An older version of the task's own lines does not.
        const { changes, conflicts } = await replayOn(repo, await filesOf(repo, '', undefined, index), committed);
        await stageForUser(place, [...changes, ...committed.filter(({ path }) => conflicts.includes(path))], index);
        await moveBranch(repo, refs, commit, () => replaceIndex(original, copied, readFileSync(index)));
      });
    } catch (error) {
      if (Date.now() >= deadline) throw error;
      await sleep(POLL_MS);
    }
  }
}

export async function isPublished(place: Place, commit: string): Promise<boolean> {
  const branches = await ask(await openRepo(place), ['branch', '--contains', commit]).catch(() => '');
  return branches !== '';
}

/** `whileLocked` runs once git has locked the refs and checked their old values. If we are killed, git unlocks them. */
async function moveBranch(repo: Repo, refs: Refs, commit: string, whileLocked: () => void): Promise<void> {
  const ref = refs.branch === 'HEAD' ? 'HEAD' : `refs/heads/${refs.branch}`;
  const update = `update ${ref} ${commit} ${refs.commit ?? ''}`;
  let aborted: unknown;
  const { failure } = await runGit(repo.top, ['update-ref', '-m', 'commit: Ralph', '--stdin'], {
    input: `start\n${update}\nverify refs/stash ${refs.stash[0] ?? ''}\nprepare\n`,
    onOutput(chunk, stdin) {
      if (!chunk.includes('prepare: ok')) return;
      try {
        whileLocked();
        stdin.end('commit\n');
      } catch (error) {
        aborted = error;
        stdin.end();
      }
    },
  });
  if (aborted || failure) throw aborted ?? new Error(failure);
}

/** Git's own protocol: create `index.lock`, write it, and rename it. */
function replaceIndex(file: string, expected: Buffer | undefined, contents: Buffer): void {
  const lock = `${file}.lock`;
  if (existsSync(lock)) throw new Error(`${lock} exists. If no git command is running, remove it`);
  closeSync(openSync(lock, 'wx'));
  try {
    if (existsSync(file) && !expected?.equals(readFileSync(file))) throw new Error('the index keeps changing');
    writeFileSync(lock, contents);
    renameSync(lock, file);
  } catch (error) {
    rmSync(lock);
    throw error;
  }
}

/** Undoes in the user's index what it has staged of `changes`, as after a worker's `git mv`. */
export async function unstage(place: Place, changes: Change[]): Promise<void> {
  const repo = await openRepo(place);
  if (!repo.gitDir) return;
  const [staged, committed] = [await filesOf(repo, ''), await filesOf(repo, '', await treeOf(repo, 'HEAD'))];
  const own = changes.filter(({ path }) => staged.get(path)?.id !== committed.get(path)?.id);
  const undoing = (await replayOn(repo, staged, reversed(own))).changes;
  if (undoing.length > 0) await stageForUser(place, undoing);
}

/** Stages changes in an index that the user's git will read: the folder's own, if none is given. */
export async function stageForUser(place: Place, changes: Change[], index?: string): Promise<void> {
  const repo = await openRepo(place);
  // The new contents are copied from our object folder to the user's.
  const ids = changes.flatMap(({ after }) => (after ? `${after.id}\n` : [])).join('');
  const input = ids && (await askBytes(repo, ['pack-objects', '--stdout', '--quiet'], { input: ids }));
  if (input) await ask(usersOwn(repo), ['unpack-objects', '-q'], { input });
  await stage(repo, changes, 'after', index ?? (await gitPath(repo, 'index')));
}
