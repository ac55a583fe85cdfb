/** Gives each task the changes of its workers' calls. */
import { type Change, changesBetween, contentOf, keep, kept, snapshotFailure } from '../../snapshots/index.ts';
import { activityOf, type Run, type Task, type Worker } from '../run.ts';
import { pathsMoved } from './moves.ts';
import { changePath, type Site, type Step, stepsOf, taskAt, update, workBetween } from './site.ts';

/** `workers` shared the run's tree, and have all ended. `snapshot` is that tree now. */
export async function assignCalls(site: Site, workers: Worker[], snapshot: string): Promise<void> {
  await noteUnobserved(site, workers, snapshot);
  const { run, place } = site;
  const learned = new Map<string, Partial<Task>>();
  for (const { id, start, earned, snapshot_failure } of run.tasks.filter(({ status }) => status === 'open')) {
    const own = workers.filter(({ task }) => task === id);
    if (own.length === 0) continue;
    const steps = [...stepsOf(site, id), ...own.flatMap((worker) => stepsBy(site, worker, workers))];
    const calls = own.flatMap((worker) => callsOf(run, worker, workers));
    const unseen = await Promise.all(own.map((worker) => hasUnseenChanges(site, worker, snapshot)));
    const failures = [snapshotFailure(place, start?.snapshot, snapshot), ...calls.map(({ failure }) => failure)];
    learned.set(id, {
      steps: await joined(site, steps, start?.snapshot, snapshot),
      earned: earned || calls.some(({ changes }) => !changes) || unseen.includes(true),
      snapshot_failure: snapshot_failure ?? failures.find(Boolean),
    });
  }
  update(site, (latest) => {
    latest.calls = undefined;
    for (const [id, fields] of learned) Object.assign(taskAt(latest, id), fields);
  });
}

/** A replay may hold only a worker's launch and its end. With no other worker, that span is then its one call. */
async function noteUnobserved(site: Site, [worker, other]: Worker[], snapshot: string): Promise<void> {
  if (worker?.state !== 'ended' || other || (site.run.observed_at ?? 0) >= worker.launched_at) return;
  const moved = await pathsMoved(site);
  const changes = (await workBetween(site, site.run.known.fingerprint, snapshot))?.filter(
    ({ path }) => !moved.has(path),
  );
  const calls = [{ agent: '', changes: changes && keep(site.place.store, changes) }];
  update(site, (run) => Object.assign(run, { calls, observed_at: Date.now() }));
}

/** An agent that is no worker, such as one that a worker launched, may have acted for any of them. */
function callsOf({ calls = [] }: Run, worker: Worker, workers: Worker[]): NonNullable<Run['calls']> {
  return calls.filter(({ agent }) => agent === worker.agent || !workers.some((other) => other.agent === agent));
}

/** Calls can overlap, so that two workers see one change. An edit tool names its file, and a command does not. */
function stepsBy({ run, place }: Site, worker: Worker, workers: Worker[]): Step[] {
  const seenBy = (each: Worker): Step[] =>
    callsOf(run, each, workers).flatMap(({ changes }) => kept<Step[]>(place.store, changes) ?? []);
  const edited = (each: Worker, path: string): boolean =>
    Boolean(activityOf(run, each)?.files?.some((file) => changePath(place.root, file) === path));
  const others = workers.filter((other) => other !== worker);
  const seenByOthers = new Set(others.flatMap(seenBy).map(({ path, after }) => `${path} ${after?.id}`));
  return seenBy(worker).flatMap((step) => {
    if (edited(worker, step.path) || !seenByOthers.has(`${step.path} ${step.after?.id}`)) return step;
    return others.some((other) => edited(other, step.path)) ? [] : { ...step, isShared: true };
  });
}

/** A worker may have changes that no call shows: it was lost in the middle of one, or there was no snapshot before it. */
async function hasUnseenChanges(site: Site, worker: Worker, snapshot: string): Promise<boolean> {
  const { snapshot: lastSeen, in_call, wrote } = activityOf(site.run, worker) ?? {};
  const since = await workBetween(site, lastSeen ?? site.run.known.fingerprint, snapshot);
  const wasUnwatched = lastSeen ? in_call && worker.state === 'lost' : wrote;
  return !since || Boolean(wasUnwatched && since.length > 0);
}

/**
 * Stores the steps, and joins those of one file unless someone else edited it in between. A formatter is not someone
 * else: hooks and checks run them after a call has ended.
 */
export async function joined(site: Site, steps: Step[], start: string | undefined, now: string): Promise<string[]> {
  const { place } = site;
  const result: Step[] = [];
  const lastOf = new Map<string, Step>();
  for (const step of steps) {
    const last = lastOf.get(step.path);
    if (last && (await isOnlyReformatted(site, { ...last, before: last.after, after: step.before }))) {
      Object.assign(last, step, { before: last.before });
    } else {
      result.push({ ...step });
      lastOf.set(step.path, result.at(-1) as Step);
    }
  }
  for (const { path, after } of (await changesBetween(place, start, now)) ?? []) {
    const last = lastOf.get(path);
    if (last && (await isOnlyReformatted(site, { ...last, before: last.after, after }))) last.after = after;
  }
  const changing = result.filter(({ before, after, isOpaque }) => before || after || isOpaque);
  return changing.length > 0 ? [keep(place.store, changing)] : [];
}

/** A formatter changes spacing, quotes, separators and the order of imports. It may also have emptied the file just then. */
async function isOnlyReformatted({ place }: Site, change: Change): Promise<boolean> {
  if (!change.before || !change.after || change.before.id === change.after.id)
    return change.before?.id === change.after?.id;
  const [before, after] = await Promise.all([contentOf(place, change, 'before'), contentOf(place, change, 'after')]);
  return before === '' || withoutFormatting(before) === withoutFormatting(after);
}

/** The tokens of a file, with those up to its last import in sorted order. */
function withoutFormatting(text = ''): string {
  const tokensOf = (part: string): string[] => part.match(/\w+|[^\s\w'"`,;()]/g) ?? [];
  const lines = text.split('\n');
  const end = lines.findLastIndex((line) => /^(import|from|use|\} from) /.test(line)) + 1;
  return [...tokensOf(lines.slice(0, end).join('\n')).sort(), ...tokensOf(lines.slice(end).join('\n'))].join(' ');
}
