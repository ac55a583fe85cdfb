/** Commits some changes and nothing else, whatever the user has changed or staged beside them. */
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeOwn } from '../../files/own.cjs';
import { someOf, tail } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { filesOf, replayOn, stage } from './carry.ts';
import { blobOf, type Change, diffTrees, type Entry } from './changes.ts';
import { ask, askBytes, askList, fromTop, openRepo, type Place, type Repo, usersOwn, withScratch } from './repo.ts';
import { hiddenAmong, isHidden } from './take.ts';
import { copiedBy, headTree, movedOutOfHiding } from './uncommitted.ts';

/** An edit to the committed version of a file. `edit` gets the path of a copy. */
export interface Rewrite {
  path: string;
  edit(copy: string): Promise<unknown>;
}

interface Commit {
  message: string;
  changes: Change[];
  /** The snapshot from before the changes. What was uncommitted then must not be committed as a copy. */
  start?: string;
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

  const base = await headTree(repo);
  const files = await filesOf(repo, '', base);
  const { changes, conflicts } = await replayOn(repo, files, await withoutIgnored(repo, commit.changes));
  conflicts.push(...(await uncommittedDeletions(repo, files, commit.changes)));
  conflicts.push(...(await copiedBy(place, commit.start, changes)));
  conflicts.push(...movedOutOfHiding(place, commit.start, changes));
  if (conflicts.length)
    throw new Error(`its changes build on uncommitted work in ${someOf([...new Set(conflicts)], 5)}`);
  changes.push(...(await rewritten(repo, commit.rewrite, files.get(commit.rewrite.path))));
  if (changes.length === 0) return undefined;

  await handOver(repo, changes);
  await withScratch(repo, async (index) => {
    await ask(repo, ['read-tree', base], { index });
    await stage(usersOwn(repo), changes, 'after', index);
    await commitOnlyStaged(usersOwn(repo), index, commit);
  });
  const hash = await ask(repo, ['rev-parse', '--short', 'HEAD']);
  await catchUpIndex(repo, base).catch((error: Error) => {
    throw new Error(`${hash} was made, but the index is behind it, so run git reset: ${error.message}`);
  });
  return hash;
}

/** One attempt may have made a file that a later one had git ignore. */
async function withoutIgnored(repo: Repo, changes: Change[]): Promise<Change[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = new Set(hiddenAmong(await askList(repo, args)));
  const made = new Set(changes.filter(({ before }) => !before).map(({ path }) => path));
  return changes.filter(({ path }) => !made.has(path) || !isHidden(ignored, fromTop(repo, path)));
}

/** The deleted files that were never committed. One that was moved would have its contents committed under the new name. */
async function uncommittedDeletions(
  repo: Repo,
  files: Map<string, Entry | undefined>,
  changes: Change[],
): Promise<string[]> {
  const paths: string[] = [];
  const seen = new Set<string>();
  for (const { path, before, after } of changes) {
    const isSuspect = !seen.has(path) && before && !after && !files.get(path);
    seen.add(path);
    if (isSuspect && before.id !== (await lastCommittedId(repo, path))) paths.push(path);
  }
  return paths;
}

/** What a file held before a commit deleted it, as a worker's own commit may have. */
async function lastCommittedId(repo: Repo, path: string): Promise<string | undefined> {
  try {
    const deletion = await ask(repo, ['rev-list', '-1', 'HEAD', '--', fromTop(repo, path)]);
    return deletion ? await ask(repo, ['rev-parse', '--verify', `${deletion}^:${fromTop(repo, path)}`]) : undefined;
  } catch {
    // There is no commit yet.
    return undefined;
  }
}

/** A hook that stages a file again stages all of it. If that file held uncommitted work, the commit is taken back. */
async function commitOnlyStaged(repo: Repo, index: string, commit: Commit): Promise<void> {
  const parent = await ask(repo, ['rev-parse', '--verify', 'HEAD']).catch(() => undefined);
  const staged = await ask(repo, ['write-tree'], { index });
  const unstaged = await unstagedFiles(repo, index);
  await runCommit(repo, index, commit);

  const made = await ask(repo, ['rev-parse', '--verify', 'HEAD']);
  const byHooks = await askList(repo, ['diff-tree', '-r', '-z', '--name-only', '--no-renames', staged, made]);
  const swept = byHooks.filter((path) => unstaged.has(path));
  if (swept.length === 0) return;
  await ask(repo, [
    'update-ref',
    '-m',
    'Ralph: take back a commit',
    ...(parent ? ['HEAD', parent] : ['-d', 'HEAD']),
    made,
  ]);
  throw new Error(
    `a commit hook staged ${someOf(swept, 5)}, where there is uncommitted work, so the commit was taken back`,
  );
}

async function unstagedFiles(repo: Repo, index: string): Promise<Set<string>> {
  // Git keeps what it learns here, so that it reads each file once for this and for the commit.
  await ask(repo, ['update-index', '-q', '--refresh'], { index });
  return new Set(await askList(repo, ['ls-files', '-z', '--modified', '--others', '--exclude-standard'], { index }));
}

async function runCommit(repo: Repo, index: string, { seconds, message }: Commit): Promise<void> {
  const limits = { cwd: repo.top, seconds, env: { GIT_INDEX_FILE: index }, input: message };
  const { exitCode, timedOut, output } = await runBounded(['git', 'commit', '--quiet', '--file=-'], limits);
  if (exitCode === 0) return;
  const silence = timedOut
    ? `it was ended after ${seconds} s, with no output`
    : `it exited with ${exitCode ?? 'a signal'} and no output, so a commit hook probably refused it`;
  throw new Error(`git commit ${timedOut ? 'took too long' : 'failed'}: ${tail(output.trim(), 5000) || silence}`);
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
