/** Git says what changed in a tree. When workers shared it, their calls say whose each change is. */
import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Change } from '../../snapshots/index.ts';
import { activityOf, type Run, type Worker } from '../run.ts';
import { changePath, type Site, type Step } from './site.ts';

/** File systems round their times, some of them to two seconds. */
const ROUNDING_MS = 2000;
/** The kernel's clock for files lags a tick behind ours. */
const TICK_MS = 10;
/** A worker that was lost may have been in the middle of a command. */
const LOST_MS = 60_000;

/** The part of `changes` that is this worker's. `workers` are all who were in the tree, itself included. */
export function shareOf(site: Site, worker: Worker, workers: Worker[], changes: Change[]): Step[] {
  return changes.flatMap((change) => {
    const authors = authorsOf(site, workers, change.path);
    if (!authors.includes(worker)) return [];
    return authors.length > 1 ? { ...change, isShared: true } : change;
  });
}

function authorsOf({ run, place }: Site, workers: Worker[], path: string): Worker[] {
  const editors = workers.filter((worker) =>
    activityOf(run, worker)?.files?.some((file) => changePath(place.root, file) === path),
  );
  if (editors.length > 0) return editors;
  const time = changedAt(join(place.root, path));
  // What changed after a worker had gone, as in a pause, is the user's.
  const present = workers.filter((worker) => time <= lastMoment(run, worker) + ROUNDING_MS);
  const busy = present.filter((worker) =>
    activityOf(run, worker)?.spans?.some(([from, to]) => from - TICK_MS <= time && time <= to),
  );
  // Other people and sessions may be at work in the rest of the repository.
  if (path.startsWith('../')) return busy;
  if (workers.length === 1) return present;
  return busy.length > 0 ? busy : present.filter((worker) => activityOf(run, worker)?.spans?.length);
}

function lastMoment(run: Run, worker: Worker): number {
  if (worker.state !== 'lost') return worker.ended_at ?? Date.now();
  const seen = worker.agent ? [activityOf(run, worker)] : Object.values(run.agents);
  const times = seen.map((activity) => activity?.seen_at ?? 0);
  return Math.max(worker.launched_at, ...times) + LOST_MS;
}

/** A deletion shows in the time of the folder. */
function changedAt(path: string): number {
  try {
    return Math.floor(lstatSync(path).ctimeMs);
  } catch {
    return dirname(path) === path ? 0 : changedAt(dirname(path));
  }
}
