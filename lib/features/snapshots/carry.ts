/** Carries changes to another state of the files: onto a snapshot, into a patch, or into an index. */
import { type Change, diffTrees, type Files, filesOf, reversed, topTree } from './changes.ts';
import { isSame, mergeEntry } from './merge.ts';
import { ask, askBytes, fromTop, kept, openRepo, type Place, type Repo, withScratch, writeTree } from './repo.ts';
import type { Snapshot } from './take.ts';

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
  const result: Replayed = { changes: [], conflicts: changes.flatMap((change) => (fits(change) ? [] : change.path)) };
  for (const [prefix, own] of byRepo(changes.filter(fits))) {
    const repo = await openRepo(place, prefix);
    const replayed = await replayOn(repo, await filesOf(repo, prefix, trees[prefix]), own);
    result.changes.push(...replayed.changes);
    result.conflicts.push(...replayed.conflicts);
  }
  return result;
}

export async function replayOn(repo: Repo, files: Files, changes: Change[]): Promise<Replayed> {
  const results = new Map<string, Change>();
  const conflicts = new Set<string>();
  for (const change of changes) {
    const before = files.get(change.path);
    const { after: current } = results.get(change.path) ?? { after: before };
    const after = await mergeEntry(repo, current, change.before, change.after);
    if (after === 'conflict') conflicts.add(change.path);
    else results.set(change.path, { path: change.path, repo: change.repo, before, after });
  }
  const made = [...results.values()].filter((each) => !conflicts.has(each.path) && !isSame(each.before, each.after));
  return { changes: made, conflicts: [...conflicts] };
}

/** What `steps` come to together, without what others have done to the same files in between, if that can be told. */
export async function netOf(place: Place, snapshot: string, steps: Change[]): Promise<Change[]> {
  const undone = await replay(place, snapshot, reversed(steps));
  const rough = undone.conflicts.map((path): Change => {
    const ofFile = steps.filter((step) => step.path === path);
    return { ...(ofFile.at(-1) as Change), before: ofFile[0]?.before };
  });
  return [...reversed(undone.changes), ...rough];
}

/** A patch for `git apply`. Each file may have one change only. */
export async function patchOf(place: Place, changes: Change[]): Promise<Buffer> {
  const { scope } = await openRepo(place);
  const parts: Buffer[] = [];
  for (const [prefix, own] of byRepo(changes.filter(({ isOpaque }) => !isOpaque))) {
    const repo = { ...(await openRepo(place, prefix)), scope };
    const trees = await Promise.all([treeWith(repo, own, 'before'), treeWith(repo, own, 'after')]);
    parts.push(await askBytes(repo, ['diff-tree', '-p', '--binary', '--no-renames', ...trees]));
  }
  return Buffer.concat(parts);
}

/** How a snapshot stands to each file of a patch. */
export interface PatchState {
  /** The changes that it lacks, and those that it has. */
  missing: Change[];
  present: Change[];
  /** The files that have a part of their changes, or other edits to the same lines. */
  edited: string[];
}

export async function stateOfPatch(place: Place, snapshot: string, patch: Buffer): Promise<PatchState> {
  const repo = await openRepo(place);
  const tree = topTree(place, snapshot) ?? '';
  const apply = (section: string, ...flags: string[]): Promise<Change[]> =>
    withScratch(repo, async (index) => {
      await ask(repo, ['read-tree', tree], { index });
      const input = Buffer.from(section, 'latin1');
      await ask(repo, ['apply', '--cached', '--3way', '--whitespace=nowarn', ...flags], { index, input });
      return diffTrees(repo, '', [tree, await writeTree(repo, index)]);
    }).catch(() => []);
  const state: PatchState = { missing: [], present: [], edited: [] };
  for (const section of patch.toString('latin1').split(/(?<=\n)(?=diff --git )/)) {
    // Applying stores the file's new version, which the merge in the other direction needs.
    const [forward, backward] = [await apply(section), await apply(section, '--reverse')];
    if (forward.length === backward.length) state.edited.push(/ "?b\/(.*?)"?\n/.exec(section)?.[1] ?? '');
    else if (forward.length > 0) state.missing.push(...forward);
    else state.present.push(...reversed(backward));
  }
  return state;
}

/** A tree that holds one side of the changes, and no other file. */
export function treeWith(repo: Repo, changes: Change[], side: 'before' | 'after'): Promise<string> {
  return withScratch(repo, (index) => stage(repo, changes, side, index).then(() => writeTree(repo, index)));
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
