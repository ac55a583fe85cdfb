/** Makes a commit of some changes and nothing else, whatever the user has changed or staged. It moves no branch. */

import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeOwn } from '../../files/own.cjs';
import { gitHookCommand } from '../../git.ts';
import { someOf, tail } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { replayOn, stage } from './carry.ts';
import { blobOf, type Change, changesBetween, diffTrees, filesOf, topTree } from './changes.ts';
import { stageForUser } from './publish.ts';
import { isOperationUnderWay, refsOf } from './refs.ts';
import { ask, openRepo, type Place, type Repo, treeOf, usersOwn, withUsersIndex, writeTree } from './repo.ts';
import { takeSnapshot } from './take.ts';
import { copiedBy, ignoredGoneSince, movedInSince, uncommittedDeletions, uncommittedIn } from './uncommitted.ts';

/** A commit before its hooks have run. Store it first: it tells what an interrupted hook may have hidden. */
export interface Draft {
  parent: string | null;
  tree: string;
  /** The user's files before the hooks. */
  snapshot: string;
}

interface Finish {
  message: string;
  /** An edit to the committed version of one file. `edit` gets the path of a copy. */
  rewrite: { path: string; edit(copy: string): Promise<unknown> };
  /** How long each hook may take. */
  seconds: number;
}

const WATCH_MS = 300;

/** `start` is the snapshot from before the changes. Throws if they would bring along what was uncommitted then. */
export async function draftCommit(
  place: Place,
  parent: string | null,
  changes: Change[],
  start: string | undefined,
): Promise<Draft> {
  const repo = await openRepo(place);
  if (await isOperationUnderWay(repo)) throw new Error('a merge, rebase or cherry-pick is under way');
  const base = await treeOf(repo, parent);
  const files = await filesOf(repo, '', base);
  const { changes: made, conflicts } = await replayOn(repo, files, changes);
  conflicts.push(...(await uncommittedDeletions(repo, files, changes)), ...(await copiedBy(place, start, made)));
  if (movedInSince(place, start, made).length > 0) conflicts.push(...ignoredGoneSince(place, start));
  if (conflicts.length > 0)
    throw new Error(`its changes build on uncommitted work in ${someOf([...new Set(conflicts)], 5)}`);

  const tree = await withIndexOf(usersOwn(repo), base, async (index) => {
    await stageForUser(place, made, index);
    return writeTree(usersOwn(repo), index);
  });
  return { parent, tree, snapshot: await takeSnapshot(place) };
}

/** The index starts as a copy of the user's, which keeps their sparse checkout and what git knows of unchanged files. */
function withIndexOf<Result>(repo: Repo, tree: string, action: (index: string) => Promise<Result>): Promise<Result> {
  return withUsersIndex(repo, async (index) => {
    await ask(repo, ['read-tree', '--reset', tree], { index });
    return action(index);
  });
}

/** Runs the hooks that `git commit` runs, and gives the commit's hash. Nothing if there is nothing to commit. */
export async function buildCommit(place: Place, draft: Draft, finish: Finish): Promise<string | undefined> {
  const repo = usersOwn(await openRepo(place));
  const base = await treeOf(repo, draft.parent);
  return withIndexOf(repo, draft.tree, async (index) => {
    const rewrite = await rewritten(repo, base, finish.rewrite, dirname(index));
    if (draft.tree === base && rewrite.length === 0) return undefined;

    const message = join(dirname(index), 'COMMIT_EDITMSG');
    writeOwn(message, finish.message, { durable: false });
    await ask(repo, ['update-index', '-q', '--refresh'], { index });
    for (const hook of [['pre-commit'], ['prepare-commit-msg', message, 'message'], ['commit-msg', message]])
      await runHook(place, hook, finish.seconds, { GIT_INDEX_FILE: index });
    await refuseSweep(place, draft, index);

    await stage(repo, rewrite, 'after', index);
    const signs = (await ask(repo, ['config', '--type=bool', '--default=false', 'commit.gpgSign'])) === 'true';
    const flags = [...(draft.parent ? ['-p', draft.parent] : []), ...(signs ? ['-S'] : [])];
    return ask(repo, ['commit-tree', ...flags, '-F', message, await writeTree(repo, index)]);
  });
}

/** A plain `git add` in a hook stages the user's lines too. lint-staged does not, so the file then still differs. */
async function refuseSweep(place: Place, draft: Draft, index: string): Promise<void> {
  const repo = await openRepo(place);
  const tree = await writeTree(usersOwn(repo), index);
  if (tree === draft.tree) return;
  const unstagedNow = await unstagedBeside(place, { ...draft, tree, snapshot: await takeSnapshot(place) });
  const unstaged = new Set((await unstagedBeside(place, draft)).map(({ path }) => path));
  for (const { path } of unstagedNow) unstaged.delete(path);
  const byHooks = await diffTrees(repo, '', [draft.tree, tree]);
  const swept = byHooks.map(({ path }) => path).filter((path) => unstaged.has(path));
  if (swept.length > 0) throw new Error(`a commit hook staged ${someOf(swept, 5)}, where there is uncommitted work`);
}

export async function changedByHooks(place: Place, { tree }: Draft, commit: string): Promise<Change[]> {
  return diffTrees(await openRepo(place), '', [tree, commit]);
}

/** What the user's files held beyond the draft. lint-staged and pre-commit hide this while they run. */
export async function unstagedBeside(place: Place, { tree, snapshot }: Draft): Promise<Change[]> {
  return diffTrees(await openRepo(place), '', [tree, topTree(place, snapshot) ?? tree]);
}

/** The stash entries that are a hook's backups. An entry's second parent holds the index that it was made from. */
export async function backupsOf(place: Place, { tree }: Draft, earlier: string[] = []): Promise<string[]> {
  const repo = await openRepo(place);
  const entries = (await refsOf(place))?.stash.filter((entry) => !earlier.includes(entry)) ?? [];
  const indexes = await Promise.all(entries.map((entry) => treeOf(repo, `${entry}^2`)));
  return entries.filter((_, at) => indexes[at] === tree);
}

/**
 * When lint-staged fails it restores its backup, which drops what the user saved while it ran. So this watches for saves.
 * If `hooks` fails, it gives each file's last version that lasted for two snapshots.
 */
export async function savesDuring(place: Place, draft: Draft, hooks: Promise<unknown>): Promise<Change[]> {
  const ending = hooks.then(() => 'passed').catch(() => 'failed');
  const snapshots: string[] = [];
  while (!(await Promise.race([ending, sleep(WATCH_MS, '', { ref: false })])))
    snapshots.push(await takeSnapshot(place));
  if ((await ending) === 'passed') return [];

  // Hooks check out the draft and HEAD, and those are no saves.
  const known = [...(await unstagedBeside(place, draft)), ...(await uncommittedIn(place, draft.snapshot))];
  const checkedOut = new Set(known.map(({ before }) => before?.id));
  const saves = new Map<string, Change>();
  const seen = new Set<string>();
  for (const snapshot of snapshots) {
    for (const change of (await changesBetween(place, draft.snapshot, snapshot)) ?? []) {
      if (!change.before || !change.after || checkedOut.has(change.after.id)) continue;
      if (seen.has(change.after.id)) saves.set(change.path, change);
      seen.add(change.after.id);
    }
  }
  return [...saves.values()];
}

/** Runs one of the repository's hooks, if it has that one. Throws with the output if it fails. */
export async function runHook(place: Place, [name = '', ...args]: string[], seconds: number, env = {}): Promise<void> {
  const repo = usersOwn(await openRepo(place));
  const command = await gitHookCommand(repo.top, name);
  if (!command) return;
  const limits = { cwd: repo.top, seconds, env: { ...env, GIT_EDITOR: ':' } };
  const { exitCode, timedOut, output } = await runBounded([...command, ...args], limits);
  if (exitCode === 0) return;
  const ending = timedOut ? `was ended after ${seconds} s` : `exited with ${exitCode ?? 'a signal'}`;
  throw new Error(`${tail(output.trim(), 5000)} (the ${name} hook ${ending})`.trim());
}

async function rewritten(repo: Repo, tree: string, { path, edit }: Finish['rewrite'], temp: string): Promise<Change[]> {
  const before = (await filesOf(repo, '', tree)).get(path);
  if (!before?.mode.startsWith('100')) return [];
  const copy = join(temp, 'copy', basename(path));
  writeOwn(copy, await blobOf(repo, before), { durable: false });
  await edit(copy);
  const id = await ask(repo, ['hash-object', '-w', '--no-filters', '--stdin'], { input: readFileSync(copy) });
  return id === before.id ? [] : [{ path, repo: '', before, after: { ...before, id } }];
}
