/** Workers in worktrees of their own: what they start from, and how their work reaches the run's tree. */
import { join } from 'node:path';
import { inTurn } from '../../../files/lock.ts';
import { git, gitHead } from '../../../git.ts';
import type { Session } from '../../../session.ts';
import { someOf } from '../../../text.ts';
import { errorMessage } from '../../../values.ts';
import {
  applyChanges,
  type Change,
  changesBetween,
  commitDetached,
  keep,
  kept,
  type Place,
  replay,
  reversed,
  snapshotOfCommit,
  takeSnapshot,
  undoneIn,
} from '../../snapshots/index.ts';
import { isMadeFor, treeAt } from '../delegation.ts';
import { activityOf, type Worker } from '../run.ts';
import { changeRun, ownRun, snapshotDir } from '../store.ts';
import { type Site, workBetween } from './site.ts';

const WAIT_MS = 300_000;

/**
 * Called before an agent's first tool call in a worktree. The client makes one from a commit, so it would lack the
 * tasks that are done but not committed. It is given the run's files as they were last seen at rest.
 */
export async function enterWorktree(session: Session, agent: string, tree: string): Promise<void> {
  const run = ownRun(session);
  if (!run) return;
  const place = { root: tree, store: snapshotDir(session.project, run) };
  const enter = async (): Promise<void> => {
    if (ownRun(session)?.agents[agent]?.base) return;
    const filled = keep(place.store, isMadeFor(agent, tree) ? await fill(place, run.known.fingerprint) : []);
    const base = await takeSnapshot(place);
    changeRun(session, (latest) => Object.assign(latest.agents[agent] ?? {}, { base, filled }));
  };
  await inTurn(join(place.store, 'worktrees'), enter, WAIT_MS);
}

/** Gives the changes that it made. They are committed, or a worker that tidies its tree would discard them as strays. */
async function fill(place: Place, wanted: string): Promise<Change[]> {
  let filled: Change[] = [];
  try {
    const differences = (await changesBetween(place, await snapshotOfCommit(place, 'HEAD'), wanted)) ?? [];
    const missing = differences.filter(({ repo, isOpaque }) => repo === '' && !isOpaque);
    await applyChanges(place, missing);
    filled = missing;
    if (filled.length > 0) await commitDetached(place, filled, "Start from the Ralph run's files");
  } catch {
    // The worker starts from what is there. Its work is still merged, and checked again.
  }
  return filled;
}

export interface Worktree {
  place: Place;
  snapshot: string;
  changes: Change[];
  /** The files that have lost all that the run's tree gave them. */
  reverted: string[];
  /** The snapshot that the worker started from. */
  base?: string;
}

/** Nothing if the worktree is gone: the client removes one in which nothing changed. */
export async function worktreeOf(site: Site, worker: Worker): Promise<Worktree | undefined> {
  const activity = activityOf(site.run, worker);
  const root = activity?.tree && treeAt(site.place.root, activity.tree);
  if (!root || root === site.place.root) return undefined;
  const place = { ...site.place, root };
  const snapshot = await takeSnapshot(place);
  const base = activity.base ?? (await forkPoint(site, place));
  const changes = (await workBetween(site, base, snapshot, { place, edited: activity.files })) ?? [];
  const filled = kept<Change[]>(place.store, activity.filled) ?? [];
  const changed = new Set(changes.map(({ path }) => path));
  const undone = await undoneIn(
    place,
    snapshot,
    filled.filter(({ path }) => changed.has(path)),
  );
  return { place, snapshot, changes, base, reverted: undone.map(({ path }) => path) };
}

async function forkPoint(site: Site, place: Place): Promise<string | undefined> {
  const head = (await gitHead(site.place.root))?.commit;
  const commit = head && (await git(place.root, ['merge-base', 'HEAD', head]));
  return commit ? snapshotOfCommit(place, commit) : undefined;
}

/** Makes the changes in the run's tree. Gives what that came to there, or why nothing was changed. */
export async function carryIn({ place }: Site, snapshot: string, changes: Change[]): Promise<Change[] | string> {
  try {
    const replayed = await replay(place, snapshot, changes);
    if (replayed.conflicts.length > 0) return `there is a conflict in ${someOf(replayed.conflicts, 5)}`;
    await applyChanges(place, replayed.changes);
    return replayed.changes;
  } catch (error) {
    return errorMessage(error);
  }
}

/** Undoes what was carried in, and keeps what was saved since. Gives the changes that stay, because the two collide. */
export async function takeBack({ place }: Site, arrived: Change[]): Promise<Change[]> {
  if (arrived.length === 0) return [];
  const { changes, conflicts } = await replay(place, await takeSnapshot(place), reversed(arrived));
  await applyChanges(place, changes);
  return arrived.filter(({ path }) => conflicts.includes(path));
}
