/** What a snapshot holds that no commit does, and whether later changes copy or undo it. */
import { join } from 'node:path';
import { filesOf, replay, stage } from './carry.ts';
import { blobOf, type Change, diffTrees, type Entry, reversed } from './changes.ts';
import { ask, askList, fromTop, kept, keptAt, openRepo, type Place, type Repo, withScratch } from './repo.ts';
import { ignoredPaths, type Snapshot, statOf } from './take.ts';

/** Two files can share this much by chance, as two empty `__init__.py` do. */
const MAX_CHANCE_CHARS = 15;
const MIN_SIMILARITY = '80%';
const MAX_IGNORED = { files: 200, bytes: 1 << 20 };

/** The changes from HEAD to a snapshot. Submodules and clones are left out. */
export async function uncommittedIn(place: Place, snapshot: string | undefined): Promise<Change[]> {
  const tree = kept<Snapshot>(place.store, snapshot)?.trees[''];
  const repo = await openRepo(place);
  return tree && repo.gitDir ? diffTrees(repo, '', [await headTree(repo), tree]) : [];
}

/** Before the first commit, it is the empty tree. */
export const headTree = (repo: Repo): Promise<string> =>
  ask(repo, ['rev-parse', '--verify', 'HEAD^{tree}']).catch(() => ask(repo, ['mktree']));

/** Those of `changes` of which a snapshot has nothing left, whatever else has happened to their files. */
export async function undoneIn(place: Place, snapshot: string, changes: Change[]): Promise<Change[]> {
  const rewrites = changes.filter(({ before, after }) => before?.id !== after?.id);
  const undoing = await replay(place, snapshot, reversed(rewrites));
  const remaining = new Set([...undoing.conflicts, ...undoing.changes.map(({ path }) => path)]);
  return rewrites.filter(({ path }) => !remaining.has(path));
}

/** Those of `changes` that added lines, of which a snapshot has none left in that file. */
export async function overwrittenIn(place: Place, snapshot: string, changes: Change[]): Promise<Change[]> {
  const tree = kept<Snapshot>(place.store, snapshot)?.trees[''];
  if (!tree || changes.length === 0) return [];
  const repo = await openRepo(place);
  const files = await filesOf(repo, '', tree);
  const overwritten: Change[] = [];
  for (const change of changes) {
    const added = [...(await linesAddedBy(repo, change))].filter(Boolean);
    const present = await linesAddedBy(repo, { ...change, after: files.get(change.path) });
    if (added.length > 0 && !added.some((line) => present.has(line))) overwritten.push(change);
  }
  return overwritten;
}

/** The ignored paths that have gone since the snapshot `start`, if `changes` bring a file that is older than that. */
export function movedOutOfHiding(place: Place, start: string | undefined, changes: Change[]): string[] {
  const gone = ignoredPaths(place, start).filter((path) => !statOf(join(place.root, path)));
  if (!start || gone.length === 0) return [];
  const startedAt = keptAt(place.store, start);
  const committed = new Set(changes.map(({ before }) => before?.id));
  const isMovedIn = ({ path, after }: Change): boolean =>
    Boolean(after && !committed.has(after.id)) && (statOf(join(place.root, path))?.mtimeMs ?? startedAt) < startedAt;
  return changes.some(isMovedIn) ? gone : [];
}

/** The files, uncommitted or ignored in the snapshot `start`, whose contents `changes` would commit under another name. */
export async function copiedBy(place: Place, start: string | undefined, changes: Change[]): Promise<string[]> {
  const repo = await openRepo(place);
  const uncommitted = [...(await uncommittedIn(place, start)), ...(await ignoredFiles(place, repo, start))];
  const copied: string[] = [];
  for (const [source, copy] of await similarFiles(repo, uncommitted, changes)) {
    if (source.path === copy.path) continue;
    const own = await linesAddedBy(repo, source);
    const shared = [...(await linesAddedBy(repo, copy))].filter((line) => own.has(line));
    if (shared.join('').length > MAX_CHANCE_CHARS) copied.push(source.path);
  }
  return copied;
}

/** Such as `.env`, each as a new file. Those in an ignored folder are too many to read. */
async function ignoredFiles(place: Place, repo: Repo, snapshot: string | undefined): Promise<Change[]> {
  const isSmallFile = (path: string): boolean => {
    const stat = statOf(join(place.root, path));
    return Boolean(stat?.isFile() && stat.size <= MAX_IGNORED.bytes);
  };
  const paths = ignoredPaths(place, snapshot).filter(isSmallFile).slice(0, MAX_IGNORED.files);
  if (paths.length === 0) return [];
  const args = ['hash-object', '-w', '--no-filters', '--', ...paths.map((path) => fromTop(repo, path))];
  // A container may have left a file that we cannot read.
  const ids = (await ask(repo, args).catch(() => '')).match(/\w+/g) ?? [];
  return ids.map((id, index) => ({ path: paths[index] as string, repo: '', after: { mode: '100644', id } }));
}

/** Has git pair each target with the source that it is most like. In the two trees, a file is named by its position. */
async function similarFiles(repo: Repo, sources: Change[], targets: Change[]): Promise<[Change, Change][]> {
  const treeOf = (changes: Change[], folder: string): Promise<string> =>
    withScratch(repo, async (index) => {
      const files = changes.flatMap((change, at) => (change.after ? { ...change, path: `${folder}/${at}` } : []));
      await stage({ ...repo, scope: '' }, files, 'after', index);
      return ask(repo, ['write-tree'], { index });
    });
  if (sources.length === 0) return [];
  const trees = [await treeOf(sources, 'source'), await treeOf(targets, 'target')];
  const flags = ['-r', '-z', '--name-status', `--find-copies=${MIN_SIMILARITY}`, '--diff-filter=CR'];
  const fields = await askList(repo, ['diff-tree', ...flags, ...trees]);
  const named = (changes: Change[], name = ''): Change => changes[Number(name.split('/')[1])] as Change;
  const pairs: [Change, Change][] = [];
  for (let at = 0; at < fields.length; at += 3)
    pairs.push([named(sources, fields[at + 1]), named(targets, fields[at + 2])]);
  return pairs;
}

async function linesAddedBy(repo: Repo, { before, after }: Change): Promise<Set<string>> {
  const linesOf = async (entry?: Entry): Promise<string[]> =>
    entry
      ? (await blobOf(repo, entry))
          .toString('latin1')
          .split('\n')
          .map((line) => line.trim())
      : [];
  const old = new Set(await linesOf(before));
  return new Set((await linesOf(after)).filter((line) => !old.has(line)));
}
