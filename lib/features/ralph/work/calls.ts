/** A worker's changes are those that its tool calls make. A snapshot before and after each call shows them. */
import { join } from 'node:path';
import type { Session } from '../../../session.ts';
import type { SimpleCommand } from '../../../shell.ts';
import { isTestPath } from '../../../toolchains/index.ts';
import { keep, refsOf, snapshotFailure, takeSnapshot } from '../../snapshots/index.ts';
import { isSamePath } from '../delegation.ts';
import { editing, type Run } from '../run.ts';
import { changeRun, ownRun } from '../store.ts';
import { followWorker, mayMoveRefs, pathsMoved } from './moves.ts';
import { placeOf, type Step, workBetween } from './site.ts';

/** A call of an agent that can change files. */
export interface Call {
  agent: string;
  /** The absolute path, for an edit tool. */
  file?: string;
  /** The commands, for a shell tool. */
  commands: SimpleCommand[];
  /** Test runs are long, and the user goes on working. Only test files, such as snapshots, count as their changes. */
  isTestRun: boolean;
}

/** All that changes in a worker's own worktree is its work, so its calls need no snapshots. */
const isInRunsTree = (run: Run, agent: string): boolean => editing(run).length > 0 && !run.agents[agent]?.tree;

export async function beforeCall(session: Session, { agent, commands }: Call): Promise<void> {
  const run = ownRun(session);
  if (!run) return;
  const place = placeOf(session, run);
  const refs = mayMoveRefs(commands) ? await refsOf(place) : undefined;
  const snapshot = isInRunsTree(run, agent) ? await takeSnapshot(place) : undefined;
  changeRun(session, (latest) => Object.assign(latest.agents[agent] ?? {}, { refs, snapshot, in_call: true }));
}

export async function afterCall(session: Session, call: Call): Promise<void> {
  const { agent, file } = call;
  const run = await withWorkersMove(session, call);
  if (!run || !isInRunsTree(run, agent)) return;
  const place = placeOf(session, run);
  const before = run.agents[agent]?.snapshot ?? run.known.fingerprint;
  const snapshot = await takeSnapshot(place);
  const changes = await workBetween({ session, run, place }, before, snapshot, { edited: file ? [file] : [] });

  let own: Step[] | undefined;
  if (file) {
    own = changes?.filter(({ path }) => isSamePath(join(place.root, path), file));
  } else {
    const moved = changes?.length ? await pathsMoved({ run, place }) : new Set();
    own = changes?.filter(({ path }) => !moved.has(path) && (!call.isTestRun || isTestPath(path)));
  }
  const failure = snapshotFailure(place, before) ?? snapshotFailure(place, snapshot);
  changeRun(session, (latest) => {
    Object.assign(latest.agents[agent] ?? {}, { snapshot, in_call: undefined });
    if (own?.length === 0 && !failure) return;
    latest.calls = [...(latest.calls ?? []), { agent, changes: own && keep(place.store, own), failure }];
  });
}

/** Gives the run, once it knows what this call did to HEAD and the stash. */
async function withWorkersMove(session: Session, { agent, commands }: Call): Promise<Run | undefined> {
  const run = ownRun(session);
  const { refs: before, tree } = run?.agents[agent] ?? {};
  const after = run && before && (await refsOf(placeOf(session, run)));
  if (!before || !after) return run;
  return changeRun(session, (latest) => {
    // A worktree has a HEAD of its own, and shares only the stash.
    followWorker(latest, commands, before, tree ? { ...before, stash: after.stash } : after);
    Object.assign(latest.agents[agent] ?? {}, { refs: undefined });
    return latest;
  });
}
