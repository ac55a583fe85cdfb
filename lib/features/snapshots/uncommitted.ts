/** What a snapshot holds that no commit does, and whether later changes copy or undo it. */
import { join } from 'node:path';
import { netOf, replay, replayOn, treeWith } from './carry.ts';
import {
  type Change,
  diffTrees,
  type Files,
  filesOf,
  ignoredPaths,
  linesOf,
  snapshotOfCommit,
  topTree,
} from './changes.ts';
import { ask, askList, fromTop, keptAt, openRepo, type Place, type Repo, resolveName, treeOf } from './repo.ts';
import { statOf } from './take.ts';

/** Two files can share this much by chance, as two empty `__init__.py` do. */
const MAX_CHANCE_CHARS = 15;
const MIN_SIMILARITY = '80%';
const MAX_IGNORED = { files: 200, bytes: 1 << 20 };

/** The changes from HEAD to a snapshot. Submodules and clones are left out. */
export async function uncommittedIn(place: Place, snapshot: string | undefined): Promise<Change[]> {
  const tree = topTree(place, snapshot);
  const repo = await openRepo(place);
  return tree && repo.gitDir ? diffTrees(repo, '', [await treeOf(repo, 'HEAD'), tree]) : [];
}

/** The changes to a snapshot from HEAD with `own` committed. */
export async function leftOutOfCommit(place: Place, snapshot: string, own: Change[]): Promise<Change[]> {
  const { changes } = await replay(place, await snapshotOfCommit(place, 'HEAD'), own);
  const committed = new Map(changes.map(({ path, after }) => [path, after]));
  const all = await uncommittedIn(place, snapshot);
  return all.map((change) => (committed.has(change.path) ? { ...change, before: committed.get(change.path) } : change));
}

/** Those of `changes` of which a snapshot has nothing left, whatever else has happened to their files. */
export async function undoneIn(place: Place, snapshot: string, changes: Change[]): Promise<Change[]> {
  const rewrites = changes.filter(({ before, after }) => before?.id !== after?.id);
  const remaining = new Set((await netOf(place, snapshot, rewrites)).map(({ path }) => path));
  return rewrites.filter(({ path }) => !remaining.has(path));
}

/** The changes from the commit `base` to the versions of files that `changes` replaced. A file that was moved is not replaced. */
async function replacedBy(repo: Repo, changes: Change[], base: string): Promise<Change[]> {
  const moved = new Set(changes.map(({ after }) => after?.id));
  const own = changes.filter((change) => change.repo === '' && change.before && !moved.has(change.before.id));
  if (own.length === 0 || !repo.gitDir) return [];
  const committed = await filesOf(repo, '', await treeOf(repo, base));
  const all = own.map(({ path, before }) => ({ path, repo: '', before: committed.get(path), after: before }));
  return all.filter(({ before, after }) => before?.id !== after?.id);
}

/** For each file in which `own` undid uncommitted work, a change that has it. Lines that `others` added are not missed. */
export async function discardedBy(
  place: Place,
  snapshot: string,
  own: Change[],
  others: Change[],
  base: string,
): Promise<Change[]> {
  const tree = topTree(place, snapshot);
  const repo = tree && (await openRepo(place));
  const changes = repo ? await replacedBy(repo, own, base) : [];
  if (!repo || changes.length === 0) return [];
  const files = await filesOf(repo, '', tree);
  const discarded = new Map<string, Change>();
  for (const change of changes) {
    const byOthers = others.filter(({ path }) => path === change.path);
    const present = { ...change, after: files.get(change.path) };
    const spared = await Promise.all([present, ...byOthers].map((each) => linesAddedBy(repo, each)));
    const added = [...(await linesAddedBy(repo, change))].filter(Boolean);
    const [restoring] = (await replayOn(repo, files, [change])).changes;
    const isLost = added.some((line) => !spared.some((lines) => lines.has(line))) || (restoring && !byOthers.length);
    if (isLost && !discarded.has(change.path)) discarded.set(change.path, restoring ?? change);
  }
  return [...discarded.values()];
}

export const ignoredGoneSince = (place: Place, snapshot: string | undefined): string[] =>
  ignoredPaths(place, snapshot).filter((path) => !statOf(join(place.root, path)));

/** The files that `changes` bring from somewhere that no snapshot covers. `mv` keeps a file's modification time. */
export function movedInSince(place: Place, snapshot: string | undefined, changes: Change[]): string[] {
  const since = snapshot ? keptAt(place.store, snapshot) : 0;
  const seen = new Set(changes.map(({ before }) => before?.id));
  const isOlder = (path: string): boolean => (statOf(join(place.root, path))?.mtimeMs ?? since) < since;
  return changes.filter(({ path, after }) => after && !seen.has(after.id) && isOlder(path)).map(({ path }) => path);
}

/** A file of which `changes` may hold the only copy, because no snapshot covers where it was. */
export function onlyCopyIn(place: Place, start: string | undefined, changes: Change[]): string | undefined {
  return ignoredGoneSince(place, start).find((path) => !path.endsWith('/')) ?? movedInSince(place, start, changes)[0];
}

/** The deleted files that were never committed. One that was moved would have its contents committed under the new name. */
export async function uncommittedDeletions(repo: Repo, committed: Files, changes: Change[]): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, before, after } of changes) {
    if (!before || after || committed.get(path)) continue;
    // A worker's own commit may have deleted it.
    const deletion = await ask(repo, ['rev-list', '-1', 'HEAD', '--', fromTop(repo, path)]).catch(() => '');
    if (before.id !== (await resolveName(repo, `${deletion}^:${fromTop(repo, path)}`))) paths.push(path);
  }
  return paths;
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
  if (sources.length === 0) return [];
  const numbered = (changes: Change[], folder: string): Change[] =>
    changes.map((change, at) => ({ ...change, path: `${folder}/${at}` }));
  const sides = [numbered(sources, 'source'), numbered(targets, 'target')];
  const trees = await Promise.all(sides.map((files) => treeWith({ ...repo, scope: '' }, files, 'after')));
  const flags = ['-r', '-z', '--name-status', `--find-copies=${MIN_SIMILARITY}`, '--diff-filter=CR'];
  const fields = await askList(repo, ['diff-tree', ...flags, ...trees]);
  const named = (changes: Change[], name = ''): Change => changes[Number(name.split('/')[1])] as Change;
  const pairs: [Change, Change][] = [];
  for (let at = 0; at < fields.length; at += 3)
    pairs.push([named(sources, fields[at + 1]), named(targets, fields[at + 2])]);
  return pairs;
}

async function linesAddedBy(repo: Repo, { before, after }: Change): Promise<Set<string>> {
  const old = new Set((await linesOf(repo, before)).map((line) => line.trim()));
  return new Set((await linesOf(repo, after)).map((line) => line.trim()).filter((line) => !old.has(line)));
}
