/** Settles the workers that have ended: gathers the evidence, has it judged, and acts on the verdict. */
import { redact } from '../../../redact.ts';
import type { Session } from '../../../session.ts';
import { someOf } from '../../../text.ts';
import { type Change, keep, takeSnapshot } from '../../snapshots/index.ts';
import {
  activityOf,
  checksOf,
  completes,
  isIsolated,
  type Run,
  type Task,
  taskOf,
  unsettled,
  type Verdict,
  type Worker,
} from '../run.ts';
import { type Attempt, attemptOf } from './attempt.ts';
import { shareOf } from './authors.ts';
import { afterChecks, couldNotStart, failureOf } from './checks.ts';
import { conclude } from './conclude.ts';
import { atSite, checksFor, type Site, type Step, stepsOf, taskAt, update, workBetween } from './site.ts';
import { holdsOnlyWork } from './tidy.ts';
import { carryIn, takeBack, worktreeOf } from './worktrees.ts';

export interface Rules {
  /** How long a check may take. */
  seconds: number;
  judge(attempt: Attempt): Promise<Verdict>;
}

const LACKS_IGNORED = 'A worktree has no ignored files. If the check needs some, retry without isolation.';

/** Gives what the user is to be told. While a worker is editing the run's tree, the others wait for it. */
export async function settleWorkers(session: Session, rules: Rules): Promise<string[]> {
  return (await atSite(session, rules.seconds, (site) => settleAll(site, rules))) ?? [];
}

export async function settleAll(site: Site, rules: Rules): Promise<string[]> {
  const notices: string[] = [];
  // A worker in a worktree can end while another is being checked.
  for (let ended = endedIn(site); ended.length > 0; ended = endedIn(site)) {
    const together = ended.filter((worker) => !isIsolated(site.run, worker));
    if (together.length > 0) notices.push(...(await settleTogether(site, together, rules)));
    else notices.push(...(await settleIsolated(site, ended[0] as Worker, rules)));
  }
  return notices;
}

const endedIn = ({ run }: Site): Worker[] => unsettled(run).filter(({ state }) => state !== 'running');
const openTaskOf = ({ run }: Site, { task }: Worker): string | undefined =>
  taskOf(run, task)?.status === 'open' ? task : undefined;

/** Workers that shared the run's tree share one run of each check too. */
async function settleTogether(site: Site, workers: Worker[], { judge }: Rules): Promise<string[]> {
  const { place } = site;
  const snapshot = await takeSnapshot(place);
  await noteShares(site, workers, snapshot);

  const failures = new Map<string, string | undefined>();
  const verdicts = new Map<string, Verdict>();
  for (const worker of workers) {
    const id = openTaskOf(site, worker);
    const earlier = id && verdicts.get(id);
    if (!id || worker.state === 'lost' || (earlier && completes(earlier))) continue;
    const check = (): Promise<string | undefined> => firstFailure(site, id, place.root, failures);
    const work = { place, snapshot, steps: stepsOf(site, id) };
    verdicts.set(id, await judge(await attemptOf(site, worker, work, { check, now: () => snapshot })));
  }
  await noteChecks(site, snapshot, failures, [...verdicts.keys()]);
  return conclude(site, workers, verdicts);
}

/** Adds each worker's changes to its task. */
async function noteShares(site: Site, workers: Worker[], snapshot: string): Promise<void> {
  const shares = new Map<Worker, Step[] | undefined>();
  for (const worker of workers) {
    const changes = await workBetween(site, worker.before, snapshot, { edited: activityOf(site.run, worker)?.files });
    shares.set(worker, changes && shareOf(site, worker, workers, changes));
  }
  const writers = workers.filter((worker) => shares.get(worker)?.length);
  update(site, (run) => {
    for (const [worker, steps] of shares) {
      const task = taskOf(run, openTaskOf(site, worker));
      if (!task) continue;
      addStep(site, task, steps);
      forgetSharedChecks(run, task, writers);
    }
  });
}

/** `steps` is absent if there was no snapshot to compare with. */
function addStep({ place }: Site, task: Task, steps: Step[] | undefined): void {
  if (!steps) task.earned = true;
  if (!steps?.length) return;
  const step = keep(place.store, steps);
  // A process that was killed in the check has added it already.
  if (step !== task.steps?.at(-1)) task.steps = [...(task.steps ?? []), step];
}

/** A check that two writers share cannot tell which of them mended it. */
function forgetSharedChecks(run: Run, task: Task, writers: Worker[]): void {
  const others = writers.filter((other) => other.task !== task.id).map((other) => taskOf(run, other.task));
  const shared = others.flatMap((other) => (other ? checksOf(run, other) : (run.check ?? [])));
  if (task.start) task.start.failing = task.start.failing.filter((check) => !shared.includes(check));
}

/** Its work is checked where it is, then brought into the run's tree and checked again. It stays only if it is accepted. */
async function settleIsolated(site: Site, worker: Worker, { judge }: Rules): Promise<string[]> {
  const id = openTaskOf(site, worker);
  if (!id || worker.state === 'lost') return conclude(site, [worker], new Map());
  const worktree = await worktreeOf(site, worker);
  const failures = new Map<string, string | undefined>();
  const before = await takeSnapshot(site.place);
  let snapshot = before;
  let arrived: Change[] = [];
  let passedThere = false;
  /** The worktree's snapshot after its check, once its work has been brought in. */
  let leftThere = worktree?.changes.length ? undefined : worktree?.snapshot;

  const check = async (): Promise<string | undefined> => {
    if (worktree?.reverted.length) return revertNote(worktree.reverted);
    if (worktree?.changes.length) {
      const failure = await firstFailure(site, id, worktree.place.root, new Map());
      const checked = await afterChecks(site, worktree.place, worktree.snapshot);
      // The program may be in an ignored folder, which only the run's tree has.
      if (failure && !couldNotStart(failure)) return `${LACKS_IGNORED}\n${failure}`;
      passedThere = !failure;
      const carried = await carryIn(site, snapshot, worktree.changes);
      if (typeof carried === 'string')
        return `The work could not be brought into the run's tree: ${carried}. Redo it in a new agent, on the present files.`;
      arrived = carried;
      leftThere = checked.snapshot;
      snapshot = await takeSnapshot(site.place);
    }
    const failure = await firstFailure(site, id, site.place.root, failures);
    return failure && passedThere && arrived.length
      ? `It passed in its worktree, but not with the other tasks' work:\n${failure}`
      : failure;
  };

  // The worktree began with what earlier attempts left in the run's tree.
  const steps = [...stepsOf(site, id), ...(worktree?.changes ?? [])];
  const work = { place: worktree?.place ?? site.place, snapshot: worktree?.snapshot ?? snapshot, steps };
  let verdict: Verdict | undefined;
  let stuck: Change[] = [];
  try {
    verdict = await judge(await attemptOf(site, worker, work, { check, now: () => snapshot }));
  } finally {
    if (!verdict || !completes(verdict)) stuck = await takeBack(site, arrived);
  }

  if (completes(verdict)) {
    const isSpent = worktree && (await holdsOnlyWork(worktree));
    update(site, (run) => {
      const task = taskAt(run, id);
      task.steps = [...(task.steps ?? []), keep(site.place.store, arrived)];
      Object.assign(activityOf(run, worker) ?? {}, {
        base: worktree?.snapshot,
        spent: isSpent ? leftThere : undefined,
      });
    });
  }
  await noteChecks(site, completes(verdict) ? snapshot : before, failures, [id]);
  // The results are those of a tree that is no more.
  if (!completes(verdict)) update(site, (run) => Object.assign(run.known, { results: {} }));
  const notices = noteStuck(site, id, stuck);
  return [...(await conclude(site, [worker], new Map([[id, verdict]]), worktree && work)), ...notices];
}

/** What could not be taken out again is the task's unfinished work in the run's tree. Gives what the user is told. */
function noteStuck(site: Site, id: string, stuck: Change[]): string[] {
  if (stuck.length === 0) return [];
  const paths = stuck.map(({ path }) => path);
  update(site, (run) => {
    addStep(site, taskAt(run, id), stuck);
    run.litter = run.litter?.filter((path) => !paths.includes(path));
  });
  return [
    `Ralph: ${id}'s changes to ${someOf(paths, 5)} were not taken out again: the same lines changed during the check.`,
  ];
}

/** A reset cannot be told from a removal that the task asks for, and it would cost the user's work or another task's. */
const revertNote = (paths: string[]): string =>
  `The work was not brought in: it discards what the run's tree has in ${someOf(paths, 5)}. If the task asks for that, retry without isolation.`;

async function firstFailure(
  site: Site,
  id: string,
  cwd: string,
  failures: Map<string, string | undefined>,
): Promise<string | undefined> {
  for (const check of checksFor(site, id)) {
    if (!failures.has(check)) failures.set(check, await failureOf(site, check, cwd));
    if (failures.get(check)) return failures.get(check);
  }
  return undefined;
}

/** Remembers the results. What a check does to a task's own files, as a formatter would, is part of the task. */
async function noteChecks(
  site: Site,
  before: string,
  failures: Map<string, string | undefined>,
  ids: string[],
): Promise<void> {
  const { snapshot, rewritten } = failures.size
    ? await afterChecks(site, site.place, before)
    : { snapshot: before, rewritten: [] };
  const results = Object.fromEntries([...failures].map(([check, failure]) => [redact(check), failure === undefined]));
  update(site, (run) => {
    run.known = { fingerprint: snapshot, results };
    for (const id of ids) {
      const task = taskAt(run, id);
      const paths = new Set(stepsOf(site, id).map(({ path }) => path));
      const own = rewritten.filter(({ path }) => paths.has(path));
      if (own.length > 0) task.steps?.push(keep(site.place.store, own));
      task.left = snapshot;
    }
  });
}
