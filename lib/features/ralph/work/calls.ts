/** A worker's changes are those that its tool calls make. A snapshot before and after each call shows them. */
import { join } from 'node:path';
import type { Session } from '../../../session.ts';
import { gitArguments, type SimpleCommand } from '../../../shell.ts';
import { isTestPath } from '../../../toolchains/index.ts';
import {
  type Change,
  commandsSince,
  keep,
  kept,
  type Place,
  pathsMovedBetween,
  refsOf,
  snapshotFailure,
  takeSnapshot,
  uncommittedIn,
} from '../../snapshots/index.ts';
import { isSamePath } from '../delegation.ts';
import { editing, type Run } from '../run.ts';
import { changeRun, ownRun } from '../store.ts';
import { placeOf, stepsOf, workBetween } from './site.ts';

/** A call of an agent that can change files. */
export interface Call {
  agent: string;
  /** The absolute path, for an edit tool. */
  file?: string;
  /** The commands, for a shell tool. */
  commands: SimpleCommand[];
  /** Tests, builds and linters take long, and the user goes on working. The user's own files do not count as their changes. */
  isCheck: boolean;
  /** Of a test run's changes, only test files such as snapshots count. */
  isTestRun: boolean;
}

/** All that changes in a worker's own worktree is its work, so its calls need no snapshots. */
const isInRunsTree = (run: Run, agent: string): boolean => editing(run).length > 0 && !run.agents[agent]?.tree;

const gitSubcommands = ({ commands }: Call): string[] => commands.flatMap((command) => gitArguments(command)[0] ?? []);

export async function beforeCall(session: Session, call: Call): Promise<void> {
  const run = ownRun(session);
  if (!run) return;
  const place = placeOf(session, run);
  const in_call = gitSubcommands(call).includes('stash') ? 'stash' : 'other';
  const isWatched = isInRunsTree(run, call.agent);
  const refs = in_call === 'stash' || (isWatched && !call.file) ? await refsOf(place) : undefined;
  const snapshot = isWatched ? await takeSnapshot(place) : undefined;
  changeRun(session, (latest) => Object.assign(latest.agents[call.agent] ?? {}, { refs, snapshot, in_call }));
}

export async function afterCall(session: Session, call: Call): Promise<void> {
  const { agent, file } = call;
  const run = ownRun(session);
  if (!run) return;
  const place = placeOf(session, run);
  const snapshot = isInRunsTree(run, agent) ? await takeSnapshot(place) : undefined;
  const movedByOthers = await followRefs(session, run, call);
  changeRun(session, (latest) => Object.assign(latest.agents[agent] ?? {}, { refs: undefined, in_call: undefined }));
  if (!snapshot) return;

  const before = run.agents[agent]?.snapshot ?? run.known.fingerprint;
  const changes = await workBetween({ session, run, place }, before, snapshot, file ? [file] : []);
  const users = call.isCheck && changes?.length ? await usersFilesIn(place, run, before) : [];
  const own = changes?.filter(({ path }) => {
    if (file) return isSamePath(join(place.root, path), file);
    return !movedByOthers.has(path) && !users.includes(path) && (!call.isTestRun || isTestPath(path));
  });
  const failure = snapshotFailure(place, before, snapshot);
  changeRun(session, (latest) => {
    Object.assign(latest.agents[agent] ?? {}, { snapshot });
    if (own?.length === 0 && !failure) return;
    latest.calls = [...(latest.calls ?? []), { agent, changes: own && keep(place.store, own), failure }];
  });
}

/** The files that have uncommitted changes in a snapshot, and that no worker has changed. */
async function usersFilesIn(place: Place, run: Run, snapshot: string): Promise<string[]> {
  const byTasks = run.tasks.flatMap(({ id }) => stepsOf({ run, place }, id));
  const byCalls = (run.calls ?? []).flatMap(({ changes }) => kept<Change[]>(place.store, changes) ?? []);
  const byWorkers = new Set([...byTasks, ...byCalls].map(({ path }) => path));
  return (await uncommittedIn(place, snapshot)).map(({ path }) => path).filter((path) => !byWorkers.has(path));
}

/** Notes what the call's own git commands did to HEAD and the stash. Gives the files that any other move changed meanwhile. */
async function followRefs(session: Session, run: Run, call: Call): Promise<Set<string>> {
  const place = placeOf(session, run);
  const { refs: before, tree } = run.agents[call.agent] ?? {};
  const after = before && (await refsOf(place));
  if (!before || !after) return new Set();

  // The reflog calls `git switch` a checkout. A worktree has a HEAD of its own, and shares only the stash.
  const subcommands = gitSubcommands(call).flatMap((name) => (name === 'switch' ? 'checkout' : name));
  const hasMoved = !tree && (before.branch !== after.branch || before.commit !== after.commit);
  const isOwnMove = hasMoved && (await commandsSince(place, before.commit)).every((name) => subcommands.includes(name));
  const { branch, commit } = isOwnMove ? after : before;
  const { stash } = subcommands.includes('stash') ? after : before;
  changeRun(session, (latest) => {
    const { refs, own_stash = [] } = latest;
    if (refs?.branch === before.branch && refs.commit === before.commit) Object.assign(refs, { branch, commit });
    latest.own_stash = [...own_stash, ...stash.filter((entry) => !before.stash.includes(entry))];
  });
  return pathsMovedBetween(place, { branch, commit, stash }, after);
}
