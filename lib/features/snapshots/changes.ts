/** Reads snapshots: what one holds, and what differs between two. */
import { join } from 'node:path';
import { askBytes, askList, fromFolder, keep, kept, openRepo, type Place, type Repo, treeOf } from './repo.ts';
import { foldersAbove, type Snapshot, statOf } from './take.ts';

export interface Entry {
  mode: string;
  id: string;
}

export interface Change {
  /** From the folder's root. Elsewhere in its repository, it starts with `../`. */
  path: string;
  /** The path of the submodule or clone that the file is in, or an empty string. */
  repo: string;
  before?: Entry;
  after?: Entry;
  /** Known to have changed, but not how: a very large file, or a whole repository that came or went. */
  isOpaque?: boolean;
}

/** The files of a tree or an index, by their path in the folder. */
export type Files = Map<string, Entry | undefined>;

export async function snapshotOfCommit(place: Place, commit: string): Promise<string> {
  return keep(place.store, { trees: { '': await treeOf(await openRepo(place), commit) }, stamps: {} });
}

export const snapshotFailure = ({ store }: Place, ...snapshots: (string | undefined)[]): string | undefined =>
  snapshots.map((snapshot) => kept<Snapshot>(store, snapshot)?.failure).find(Boolean);

/** The tree of the folder's own repository. */
export const topTree = ({ store }: Place, snapshot: string | undefined): string | undefined =>
  kept<Snapshot>(store, snapshot)?.trees[''];

/** What an ignore rule hid from a snapshot. A folder ends in a slash. */
export function ignoredPaths({ store }: Place, snapshot: string | undefined): string[] {
  return Object.values(kept<Snapshot>(store, snapshot)?.ignored ?? {}).flat();
}

/** Nothing if a snapshot is unknown, or if git worked for only one of them. */
export async function changesBetween(place: Place, from?: string, to?: string): Promise<Change[] | undefined> {
  const before = kept<Snapshot>(place.store, from);
  const after = kept<Snapshot>(place.store, to);
  if (!before || !after || Boolean(before.trees['']) !== Boolean(after.trees[''])) return undefined;

  const changes = new Map<string, Change>();
  for (const prefix of differing(before.trees, after.trees)) {
    const trees = [before.trees[prefix], after.trees[prefix]].filter((tree) => tree !== undefined);
    const found = trees.length === 2 ? await diffTrees(await openRepo(place, prefix), prefix, trees) : undefined;
    for (const change of found ?? [{ path: prefix, repo: prefix, isOpaque: true }]) changes.set(change.path, change);
  }
  for (const path of differing(before.stamps, after.stamps)) changes.set(path, { path, repo: '', isOpaque: true });

  // A file that only began or ceased to be ignored has not changed. A repository is seen whether it is ignored or not.
  const [wasIgnored, isIgnored] = [ignoredIn(before), ignoredIn(after)];
  const isOnlyApparent = (path: string) => wasIgnored(path) || (isIgnored(path) && statOf(join(place.root, path)));
  return [...changes.values()].filter(({ path, repo }) => path === repo || !isOnlyApparent(path));
}

/** Tells whether a file was hidden from a snapshot, by the rules of the innermost repository that holds it. */
function ignoredIn(snapshot: Snapshot): (path: string) => boolean {
  const repos = Object.entries(snapshot.ignored ?? {})
    .map(([prefix, paths]) => ({ prefix, hidden: new Set(paths) }))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  return (path) => {
    const repo = repos.find(({ prefix }) => path.startsWith(prefix));
    return repo !== undefined && [path, ...foldersAbove(path)].some((each) => repo.hidden.has(each));
  };
}

function differing(a: Record<string, string>, b: Record<string, string>): string[] {
  return Object.keys({ ...a, ...b }).filter((key) => a[key] !== b[key]);
}

export async function diffTrees(repo: Repo, prefix: string, trees: string[]): Promise<Change[]> {
  const args = ['diff-tree', '-r', '-z', '--no-renames', '--end-of-options', ...trees, '--', repo.reach];
  const fields = await askList(repo, args);
  const changes: Change[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] as string).slice(1).split(' ');
    const path = prefix + fromFolder(repo, fields[at + 1] as string);
    const change = { path, repo: prefix, before: entryOf(oldMode, oldId), after: entryOf(newMode, newId) };
    if (change.before || change.after) changes.push(change);
  }
  return changes;
}

/** Without a tree, it reads the index. */
export async function filesOf(repo: Repo, prefix: string, tree?: string, index?: string): Promise<Files> {
  const command = tree ? ['ls-tree', '-r', '-z', '--end-of-options', tree] : ['ls-files', '--stage', '-z', '--'];
  const files: Files = new Map();
  for (const line of await askList(repo, [...command, repo.reach], { index })) {
    const tab = line.indexOf('\t');
    const fields = line.slice(0, tab).split(' ');
    files.set(prefix + fromFolder(repo, line.slice(tab + 1)), entryOf(fields[0], fields[tree ? 2 : 1]));
  }
  return files;
}

/** A submodule's commit is no file: its files are in a tree of their own. */
function entryOf(mode = '', id = ''): Entry | undefined {
  return /^1[02]/.test(mode) ? { mode, id } : undefined;
}

export const blobOf = (repo: Repo, { id }: Entry): Promise<Buffer> => askBytes(repo, ['cat-file', 'blob', id]);

/** Each has its line break. Latin-1 keeps every byte, whatever the file's encoding. */
export async function linesOf(repo: Repo, entry: Entry | undefined): Promise<string[]> {
  return (entry && (await blobOf(repo, entry)).toString('latin1').match(/[^\n]*\n|[^\n]+/g)) ?? [];
}

export async function contentOf(place: Place, change: Change, side: 'before' | 'after'): Promise<string | undefined> {
  const entry = change[side];
  return entry && (await blobOf(await openRepo(place, change.repo), entry)).toString();
}

/** The changes that undo these. */
export function reversed(changes: Change[]): Change[] {
  return changes.map((change) => ({ ...change, before: change.after, after: change.before })).reverse();
}
