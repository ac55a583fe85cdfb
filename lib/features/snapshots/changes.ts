/** What differs between two snapshots. */
import { join } from 'node:path';
import { askBytes, askList, fromFolder, kept, openRepo, type Place, type Repo } from './repo.ts';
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

/** The differences, without the files that only began or ceased to be ignored. */
export async function changesBetween(place: Place, from?: string, to?: string): Promise<Change[] | undefined> {
  const differences = await differencesBetween(place, from, to);
  if (!differences?.length) return differences;
  const wasIgnored = ignoredIn(kept<Snapshot>(place.store, from));
  const isIgnored = ignoredIn(kept<Snapshot>(place.store, to));
  const isStillThere = (path: string): boolean => statOf(join(place.root, path)) !== undefined;
  const isOnlyApparent = (path: string): boolean => wasIgnored(path) || (isIgnored(path) && isStillThere(path));
  // A repository is seen whether it is ignored or not.
  return differences.filter(({ path, repo }) => path === repo || !isOnlyApparent(path));
}

/** Tells whether a file was hidden from a snapshot, by the rules of the innermost repository that holds it. */
function ignoredIn(snapshot: Snapshot | undefined): (path: string) => boolean {
  const repos = Object.entries(snapshot?.ignored ?? {})
    .map(([prefix, paths]) => ({ prefix, hidden: new Set(paths) }))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  return (path) => {
    const repo = repos.find(({ prefix }) => path.startsWith(prefix));
    return repo !== undefined && [path, ...foldersAbove(path)].some((each) => repo.hidden.has(each));
  };
}

/** Nothing if a snapshot is unknown, or if git worked for only one of them. */
async function differencesBetween(place: Place, from?: string, to?: string): Promise<Change[] | undefined> {
  const before = kept<Snapshot>(place.store, from);
  const after = kept<Snapshot>(place.store, to);
  if (!before || !after || Boolean(before.trees['']) !== Boolean(after.trees[''])) return undefined;

  const changes = new Map<string, Change>();
  for (const prefix of differing(before.trees, after.trees)) {
    const trees = [before.trees[prefix], after.trees[prefix]].filter((tree) => tree !== undefined);
    if (trees.length === 1) {
      changes.set(prefix, { path: prefix, repo: prefix, isOpaque: true });
      continue;
    }
    for (const change of await diffTrees(await openRepo(place, prefix), prefix, trees))
      changes.set(change.path, change);
  }
  for (const path of differing(before.stamps, after.stamps)) changes.set(path, { path, repo: '', isOpaque: true });
  return [...changes.values()];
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

/** A submodule's commit is no file: its files are in a tree of their own. */
export function entryOf(mode = '', id = ''): Entry | undefined {
  return /^1[02]/.test(mode) ? { mode, id } : undefined;
}

export const blobOf = (repo: Repo, { id }: Entry): Promise<Buffer> => askBytes(repo, ['cat-file', 'blob', id]);

export async function contentOf(place: Place, change: Change, side: 'before' | 'after'): Promise<string | undefined> {
  const entry = change[side];
  return entry && (await blobOf(await openRepo(place, change.repo), entry)).toString();
}

/** The changes that undo these. */
export function reversed(changes: Change[]): Change[] {
  return changes.map((change) => ({ ...change, before: change.after, after: change.before })).reverse();
}
