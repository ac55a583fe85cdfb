/** Gives one process at a time the run's tree, while no worker is editing it. */
import { relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { removeOwn } from '../../../files/own.cjs';
import { isSameProcess, processId } from '../../../processes.ts';
import type { Session } from '../../../session.ts';
import { findRoadmap } from '../../plans/index.ts';
import { type Change, changesBetween, kept, type Place } from '../../snapshots/index.ts';
import { treeAt } from '../delegation.ts';
import { withOriginals } from '../originals.ts';
import { checksOf, editing, type Run, type Task, taskOf } from '../run.ts';
import { changeRun, isBeingChecked, openRuns, ownRun, runId, snapshotDir } from '../store.ts';

export interface Site {
  session: Session;
  /** As it was last stored. Change it with `update`. */
  run: Run;
  /** A copy with the user's own words. */
  originals: Run;
  /** The run's tree. */
  place: Place;
  /** How long a check or a commit hook may take. */
  seconds: number;
  /** Aborted when the user stops the run. */
  signal: AbortSignal;
  /** What the user is to be told. */
  notices: string[];
}

const POLL_MS = 100;

const isChecking = (run: Run | undefined): boolean =>
  Boolean(run?.checking && !isSameProcess(run.checking, processId(process.pid)) && isBeingChecked(run));

export async function checksToEnd(session: Session): Promise<void> {
  while (isChecking(ownRun(session))) await sleep(POLL_MS);
}

/** Pauses the run where it is. The message says why, and how to go on. */
export class Halt extends Error {}

export const placeOf = ({ project }: Session, run: Run): Place => ({
  root: treeAt(project.root, run.tree),
  store: snapshotDir(project, run),
});

/** Gives what the user is to be told. It does nothing while a worker is editing. */
export async function atSite(
  session: Session,
  seconds: number,
  action: (site: Site) => Promise<void>,
): Promise<string[]> {
  const run = await claim(session);
  if (!run) return [];
  const isOver = (): boolean => ownRun(session)?.started_at !== run.started_at;
  const stopping = new AbortController();
  const watch = setInterval(() => isOver() && stopping.abort(), POLL_MS);
  const place = placeOf(session, run);
  const notices: string[] = [];
  try {
    const originals = await withOriginals(session.project.root, run);
    await action({ session, run, originals, place, seconds, signal: stopping.signal, notices });
  } catch (error) {
    if (isOver()) return notices;
    if (!(error instanceof Halt)) throw error;
    const halted = error.message;
    changeRun(session, (latest) => Object.assign(latest, { status: 'paused', halted, error: undefined }));
    if (halted !== run.halted) notices.push(`Ralph is paused, and has left the tree as it is: ${halted}`);
  } finally {
    clearInterval(watch);
    if (!isOver()) changeRun(session, (latest) => Object.assign(latest, { checking: null }));
    // Another session may have taken the run over, and then it needs the snapshots.
    else if (!openRuns(session.project).some((other) => runId(other) === runId(run))) removeOwn(place.store);
  }
  return notices;
}

async function claim(session: Session): Promise<Run | undefined> {
  await checksToEnd(session);
  const claimed = changeRun(session, (run) => {
    if (editing(run).length > 0) return undefined;
    if (isChecking(run)) return 'busy';
    run.checking = processId(process.pid);
    return run;
  });
  return claimed === 'busy' ? claim(session) : claimed;
}

/** Changes the stored run. Throws if it has been stopped. */
export function update(site: Site, change: (run: Run) => unknown): void {
  const changed = changeRun(site.session, (run) => {
    if (runId(run) !== runId(site.run)) return undefined;
    change(run);
    return run;
  });
  if (!changed) throw new Error('The run was stopped.');
  site.run = changed;
}

export const taskAt = (run: Run, id: string): Task => taskOf(run, id) as Task;
export const checksFor = ({ originals }: Site, id: string): string[] => checksOf(originals, taskAt(originals, id));

/** A change that a task has made. A shared one may be another worker's too, or be in a commit of the user's. */
export type Step = Change & { isShared?: boolean };

export function stepsOf({ run, place }: Pick<Site, 'run' | 'place'>, id: string): Step[] {
  return (taskAt(run, id).steps ?? []).flatMap((step) => kept<Step[]>(place.store, step) ?? []);
}

/** The path that a change to a file has. A run's records name a file outside the project in full. */
export const changePath = (root: string, file: string): string =>
  relative(root, resolve(root, file)).replaceAll(sep, '/');

/** The changes that count as work: not the list's ticks, not edits to the roadmap, and not what a check leaves behind. */
export async function workBetween(
  { session, run, place }: Pick<Site, 'session' | 'run' | 'place'>,
  from: string | undefined,
  to: string,
  edited: string[] = [],
): Promise<Change[] | undefined> {
  const editedPaths = edited.map((file) => changePath(place.root, file));
  const litter = new Set(run.litter?.filter((path) => !editedPaths.includes(path)));
  const list = changePath(session.project.root, run.file);
  const changes = await changesBetween(place, from, to);
  const roadmap = findRoadmap(session.project.root);
  const editsRoadmap = ({ path, before }: Change): boolean => path === roadmap && Boolean(before);
  // The user may have created a file during a check, so its deletion is noticed.
  const isLitter = ({ path, after }: Change): boolean => litter.has(path) && Boolean(after);
  return changes?.filter((change) => change.path !== list && !isLitter(change) && !editsRoadmap(change));
}
