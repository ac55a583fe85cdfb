/** Commits some changes and nothing else, whatever the user has changed or staged beside them. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeOwn } from '../../files/own.cjs';
import { someOf, tail } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { filesOf, replayOn, stage } from './carry.ts';
import { blobOf, type Change, diffTrees, type Entry } from './changes.ts';
import { ask, askBytes, openRepo, type Place, type Repo, usersOwn, withScratch } from './repo.ts';

/** An edit to the committed version of a file. `edit` gets the path of a copy. */
export interface Rewrite {
  path: string;
  edit(copy: string): Promise<unknown>;
}

interface Commit {
  message: string;
  changes: Change[];
  rewrite: Rewrite;
  /** How long the repository's hooks may take. */
  seconds: number;
}

/** A commit made while one of these exists would conclude the user's own operation. */
const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply'];

/** Gives the commit's hash, or nothing if there was nothing to commit. Throws the reason that it could not be made. */
export async function commitChanges(place: Place, commit: Commit): Promise<string | undefined> {
  const repo = await openRepo(place);
  const { gitDir } = repo;
  if (!gitDir) throw new Error('the project is not in a git repository');
  if (UNDER_WAY.some((name) => existsSync(join(gitDir, name)))) throw new Error('a merge or rebase is under way');

  const base = await ask(repo, ['rev-parse', '--verify', 'HEAD^{tree}']).catch(() => ask(repo, ['mktree']));
  const files = await filesOf(repo, '', base);
  const { changes, conflicts } = await replayOn(repo, files, commit.changes);
  if (conflicts.length) throw new Error(`its changes build on uncommitted work in ${someOf(conflicts, 5)}`);
  changes.push(...(await rewritten(repo, commit.rewrite, files.get(commit.rewrite.path))));
  if (changes.length === 0) return undefined;

  await handOver(repo, changes);
  await withScratch(repo, async (index) => {
    await ask(repo, ['read-tree', base], { index });
    await stage(usersOwn(repo), changes, 'after', index);
    const limits = { cwd: repo.top, seconds: commit.seconds, env: { GIT_INDEX_FILE: index }, input: commit.message };
    const { exitCode, timedOut, output } = await runBounded(['git', 'commit', '--quiet', '--file=-'], limits);
    if (exitCode !== 0) throw new Error(`git commit ${timedOut ? 'took too long' : 'failed'}: ${tail(output, 5000)}`);
  });
  const hash = await ask(repo, ['rev-parse', '--short', 'HEAD']);
  await catchUpIndex(repo, base).catch((error: Error) => {
    throw new Error(`${hash} was made, but the index is behind it, so run git reset: ${error.message}`);
  });
  return hash;
}

async function rewritten(repo: Repo, { path, edit }: Rewrite, before: Entry | undefined): Promise<Change[]> {
  if (!before?.mode.startsWith('100')) return [];
  return withScratch(repo, async (scratch) => {
    const copy = join(dirname(scratch), basename(path));
    writeOwn(copy, await blobOf(repo, before), { durable: false });
    await edit(copy);
    const id = await ask(repo, ['hash-object', '-w', '--no-filters', '--stdin'], { input: readFileSync(copy) });
    return id === before.id ? [] : [{ path, repo: '', before, after: { ...before, id } }];
  });
}

/** Copies the new contents from our object folder to the user's. */
async function handOver(repo: Repo, changes: Change[]): Promise<void> {
  const ids = changes.flatMap(({ after }) => (after ? `${after.id}\n` : []));
  if (ids.length === 0) return;
  const input = await askBytes(repo, ['pack-objects', '--stdout', '--quiet'], { input: ids.join('') });
  await ask(usersOwn(repo), ['unpack-objects', '-q'], { input });
}

/** Without this the user's index would undo the commit. What they had staged stays staged on top of it. */
async function catchUpIndex(repo: Repo, base: string): Promise<void> {
  const committed = await diffTrees(repo, '', [base, 'HEAD']);
  const { changes } = await replayOn(repo, await filesOf(repo, ''), committed);
  await handOver(repo, changes);
  await stage(usersOwn(repo), changes, 'after');
}
