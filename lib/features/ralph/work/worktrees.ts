/** Workers in worktrees of their own: what they start from, how their work reaches the run's tree, and what is left. */

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findCheckout } from '../../../files/folders.cjs';
import { inTurn } from '../../../files/lock.ts';
import { removeOwn } from '../../../files/own.cjs';
import { git, gitHead } from '../../../git.ts';
import { redact } from '../../../redact.ts';
import type { Session } from '../../../session.ts';
import { someOf } from '../../../text.ts';
import { errorMessage } from '../../../values.ts';
import { openGate } from '../../permissions/index.ts';
import {
  applyChanges,
  type Change,
  changesBetween,
  contentOf,
  ignoredPaths,
  keep,
  kept,
  type Place,
  reversed,
  snapshotFailure,
  snapshotOfCommit,
  stageForUser,
  takeSnapshot,
  undoneIn,
  unstage,
} from '../../snapshots/index.ts';
import { isMadeFor, treeAt } from '../delegation.ts';
import { activityOf, type Run, type Worker } from '../run.ts';
import { changeRun, ownRun, snapshotDir } from '../store.ts';
import { haltIfMoved } from './moves.ts';
import { type Site, stepsOf, taskAt, update, workBetween } from './site.ts';

const WAIT_MS = 300_000;
/** The run's summary waits for the removal of worktrees. */
const REMOVAL_MS = 30_000;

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
    // If that fails, the worker starts from what is there. Its work is still merged, and checked again.
    const filled = keep(place.store, isMadeFor(agent, tree) ? await fill(session, run, place).catch(() => []) : []);
    const base = await takeSnapshot(place);
    changeRun(session, (latest) => Object.assign(latest.agents[agent] ?? {}, { base, filled }));
  };
  await inTurn(join(place.store, 'worktrees'), enter, WAIT_MS);
}

/** Gives the changes that it made. They are staged, or a worker that tidies its tree would discard them as strays. */
async function fill({ project }: Session, run: Run, place: Place): Promise<Change[]> {
  // On a detached HEAD, a commit that the worker makes puts the user's uncommitted files on no branch.
  await git(place.root, ['-c', 'core.hooksPath=', 'switch', '--detach', run.refs?.commit ?? 'HEAD'], {
    timeoutSeconds: 120,
  });
  const ruleAgainst = await openGate(project);
  const byTasks = new Set(run.tasks.flatMap(({ id }) => stepsOf({ run, place }, id).map(({ path }) => path)));
  const missing: Change[] = [];
  const head = await snapshotOfCommit(place, 'HEAD');
  for (const change of (await changesBetween(place, head, run.known.fingerprint)) ?? []) {
    if (change.repo !== '' || change.isOpaque || ruleAgainst('Read', change.path)) continue;
    // An untracked file of the user's that holds a secret stays in their checkout.
    const text = change.before || byTasks.has(change.path) ? '' : ((await contentOf(place, change, 'after')) ?? '');
    if (redact(text) === text) missing.push(change);
  }
  const { changes } = await applyChanges(place, missing);
  await stageForUser(place, changes);
  return changes;
}

export interface Worktree {
  place: Place;
  snapshot: string;
  changes: Change[];
  /** Whether `changes` are all that the worker left: no ignored file, and no edit to the list or the roadmap. */
  holdsOnlyWork: boolean;
  /** Why its changes must not be brought in. */
  objection?: string;
}

/** Nothing if the worktree is gone: the client removes one in which nothing changed. */
export async function worktreeOf(site: Site, worker: Worker): Promise<Worktree | undefined> {
  const activity = activityOf(site.run, worker);
  const root = activity?.tree && treeAt(site.place.root, activity.tree);
  if (!root || root === site.place.root) return undefined;
  const place = { ...site.place, root };
  const snapshot = await takeSnapshot(place);
  const base = activity.base ?? (await forkPoint(site, place));
  const changes = (await workBetween({ ...site, place }, base, snapshot, activity.files)) ?? [];
  const isAll = (await changesBetween(place, base, snapshot))?.length === changes.length;
  const holdsOnlyWork = isAll && ignoredPaths(place, snapshot).every((path) => isRebuildable(join(root, path)));
  const worktree = { place, snapshot, changes, holdsOnlyWork };
  const failure = snapshotFailure(place, base, snapshot);
  if (failure) return { ...worktree, objection: `a snapshot failed: ${failure}` };

  // A reset cannot be told from a removal that the task asks for, and it would cost the user's work or another task's.
  const changed = new Set(changes.map(({ path }) => path));
  const filled = kept<Change[]>(place.store, activity.filled)?.filter(({ path }) => changed.has(path)) ?? [];
  const undone = (await undoneIn(place, snapshot, filled)).map(({ path }) => path);
  const objection = `it discards what the run's tree has in ${someOf(undone, 5)}, which only a worker without isolation may do`;
  return undone.length > 0 ? { ...worktree, objection } : worktree;
}

/** Cargo, pytest, ruff, mypy and uv mark their folders with CACHEDIR.TAG. */
const isRebuildable = (path: string): boolean =>
  basename(path) === 'node_modules' || existsSync(join(path, 'CACHEDIR.TAG'));

async function forkPoint(site: Site, place: Place): Promise<string | undefined> {
  const head = (await gitHead(site.place.root))?.commit;
  const commit = head && (await git(place.root, ['merge-base', 'HEAD', head]));
  return commit ? snapshotOfCommit(place, commit) : undefined;
}

/** Makes all the changes in the run's tree, or none and says why. They are stored first as `arrived` for the task `id`. */
export async function carryIn(site: Site, changes: Change[], id?: string): Promise<string | undefined> {
  const ruleAgainst = await openGate(site.session.project);
  const denied = changes.find(({ path }) => ruleAgainst('Edit', path))?.path;
  if (denied) return `a permission rule denies ${denied}: ${ruleAgainst('Edit', denied)}`;
  try {
    await applyChanges(site.place, changes, async ({ changes: made, conflicts }) => {
      await haltIfMoved(site);
      if (conflicts.length > 0) throw new Error(`there is a conflict in ${someOf(conflicts, 5)}`);
      if (id) update(site, (run) => Object.assign(taskAt(run, id), { arrived: keep(site.place.store, made) }));
    });
    return undefined;
  } catch (error) {
    await haltIfMoved(site);
    return errorMessage(error);
  }
}

/** Undoes the changes in the run's tree and in the user's index, or does nothing and says why. */
export async function takeOut(site: Site, changes: Change[]): Promise<string | undefined> {
  const obstacle = await carryIn(site, reversed(changes));
  if (!obstacle) await unstage(site.place, changes);
  return obstacle;
}

/** Undoes what was brought in for a task, and keeps what was saved since. Where the two collide, the change stays. */
export async function takeBack(site: Site, id: string): Promise<void> {
  const { place } = site;
  const arrived = kept<Change[]>(place.store, taskAt(site.run, id).arrived);
  if (!arrived) return;
  const { conflicts } = await applyChanges(place, reversed(arrived), () => haltIfMoved(site));
  const stuck = arrived.filter(({ path }) => conflicts.includes(path));
  update(site, (run) => {
    const task = Object.assign(taskAt(run, id), { arrived: undefined });
    if (stuck.length > 0) task.steps = [...(task.steps ?? []), keep(place.store, stuck)];
  });
  const files = someOf(conflicts, 5);
  if (stuck.length > 0)
    site.notices.push(`Ralph: ${id}'s changes to ${files} were not taken out again: the same lines changed meanwhile.`);
}

/** Removes those that provably hold nothing of their own. Until the run ends, a message can resume a worker in one. */
export async function removeSpentWorktrees({ project }: Session, run: Run): Promise<void> {
  const deadline = Date.now() + REMOVAL_MS;
  const store = snapshotDir(project, run);
  for (const [agent, { tree, spent }] of Object.entries(run.agents)) {
    const top = tree && spent && existsSync(tree) && findCheckout(tree)?.top;
    if (!top || basename(top) !== `agent-${agent}` || Date.now() > deadline) continue;
    if ((await takeSnapshot({ root: tree, store })) !== spent) continue;
    // Git refuses a worktree that is locked, and a branch with commits of its own.
    await git(project.root, ['worktree', 'remove', '--force', top], { timeoutSeconds: 20 });
    await git(project.root, ['branch', '--delete', `worktree-agent-${agent}`]);
  }
  removeOwn(store);
}
