/** Carries changes to another state of the files: onto a snapshot, into a patch, or into an index. */
import { type Change, diffTrees, type Entry, entryOf } from './changes.ts';
import { isSame, mergeEntry } from './merge.ts';
import {
  ask,
  askBytes,
  askList,
  fromFolder,
  fromTop,
  gitPath,
  kept,
  openRepo,
  type Place,
  type Repo,
  usersOwn,
  withScratch,
  writeTree,
} from './repo.ts';
import { type Snapshot, topTree } from './take.ts';

export interface Replayed {
  /** One for each file that ends up different. */
  changes: Change[];
  /** The paths whose changes do not fit. */
  conflicts: string[];
}

/** Works out what `changes`, in order, would make of a snapshot. It writes to no file of the user's. */
export async function replay(place: Place, snapshot: string, changes: Change[]): Promise<Replayed> {
  const trees = kept<Snapshot>(place.store, snapshot)?.trees ?? {};
  const fits = ({ isOpaque, repo }: Change): boolean => !isOpaque && Boolean(trees[repo]);
  const result: Replayed = {
    changes: [],
    conflicts: changes.filter((change) => !fits(change)).map(({ path }) => path),
  };
  for (const [prefix, own] of byRepo(changes.filter(fits))) {
    const repo = await openRepo(place, prefix);
    const replayed = await replayOn(repo, await filesOf(repo, prefix, trees[prefix]), own);
    result.changes.push(...replayed.changes);
    result.conflicts.push(...replayed.conflicts);
  }
  return result;
}

export async function replayOn(
  repo: Repo,
  files: Map<string, Entry | undefined>,
  changes: Change[],
): Promise<Replayed> {
  const results = new Map<string, Change>();
  const conflicts = new Set<string>();
  for (const change of changes) {
    const before = files.get(change.path);
    const { after: current } = results.get(change.path) ?? { after: before };
    const after = await mergeEntry(repo, current, change.before, change.after);
    if (after === 'conflict') conflicts.add(change.path);
    else results.set(change.path, { path: change.path, repo: change.repo, before, after });
  }
  const made = [...results.values()].filter(
    ({ path, before, after }) => !conflicts.has(path) && !isSame(before, after),
  );
  return { changes: made, conflicts: [...conflicts] };
}

/** The files of a tree, or else of an index, by their path in the folder. */
export async function filesOf(
  repo: Repo,
  prefix: string,
  tree?: string,
  index?: string,
): Promise<Map<string, Entry | undefined>> {
  const command = tree ? ['ls-tree', '-r', '-z', '--end-of-options', tree] : ['ls-files', '--stage', '-z', '--'];
  const files = new Map<string, Entry | undefined>();
  for (const line of await askList(repo, [...command, repo.reach], { index })) {
    const tab = line.indexOf('\t');
    const fields = line.slice(0, tab).split(' ');
    files.set(prefix + fromFolder(repo, line.slice(tab + 1)), entryOf(fields[0], fields[tree ? 2 : 1]));
  }
  return files;
}

/** A patch for `git apply`. Each file may have one change only. */
export async function patchOf(place: Place, changes: Change[]): Promise<Buffer> {
  const { scope } = await openRepo(place);
  const parts: Buffer[] = [];
  for (const [prefix, own] of byRepo(changes.filter(({ isOpaque }) => !isOpaque))) {
    const repo = await openRepo(place, prefix);
    const treeOf = (side: 'before' | 'after'): Promise<string> =>
      withScratch(repo, async (index) => {
        await stage({ ...repo, scope }, own, side, index);
        return writeTree(repo, index);
      });
    const trees = await Promise.all([treeOf('before'), treeOf('after')]);
    parts.push(await askBytes(repo, ['diff-tree', '-p', '--binary', '--no-renames', ...trees]));
  }
  return Buffer.concat(parts);
}

/** What `git apply` with these flags would change in a snapshot. There are no changes if the patch does not fit. */
export async function changesByPatch(
  place: Place,
  snapshot: string,
  patch: Buffer,
  flags: string[],
): Promise<Change[]> {
  const repo = await openRepo(place);
  const tree = topTree(place, snapshot) ?? '';
  return withScratch(repo, async (index) => {
    await ask(repo, ['read-tree', tree], { index });
    await ask(repo, ['apply', '--cached', '--whitespace=nowarn', ...flags], { index, input: patch });
    return diffTrees(repo, '', [tree, await writeTree(repo, index)]);
  }).catch(() => []);
}

/** Copies the new contents from our object folder to the user's. */
export async function handOver(repo: Repo, changes: Change[]): Promise<void> {
  const ids = changes.flatMap(({ after }) => (after ? `${after.id}\n` : []));
  if (ids.length === 0) return;
  const input = await askBytes(repo, ['pack-objects', '--stdout', '--quiet'], { input: ids.join('') });
  await ask(usersOwn(repo), ['unpack-objects', '-q'], { input });
}

/** Stages changes in an index that the user's git will read: the folder's own, if none is given. */
export async function stageForUser(place: Place, changes: Change[], index?: string): Promise<void> {
  const repo = await openRepo(place);
  await handOver(repo, changes);
  await stage(repo, changes, 'after', index ?? (await gitPath(repo, 'index')));
}

/** Puts one side of the changes into an index. */
export async function stage(repo: Repo, changes: Change[], side: 'before' | 'after', index: string): Promise<void> {
  const lines = changes.map((change) => {
    const { mode, id } = change[side] ?? { mode: '0', id: (change.before ?? change.after)?.id };
    return `${mode} ${id}\t${fromTop(repo, change.path)}\0`;
  });
  await ask(repo, ['update-index', '-z', '--index-info'], { index, input: lines.join('') });
}

export function byRepo(changes: Change[]): Map<string, Change[]> {
  const repos = new Set(changes.map(({ repo }) => repo));
  return new Map([...repos].map((prefix) => [prefix, changes.filter(({ repo }) => repo === prefix)]));
}
