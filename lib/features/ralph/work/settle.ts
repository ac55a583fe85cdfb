/** Settles the workers that have ended: gathers the evidence, has it judged, and acts on the verdict. */
import { redact } from '../../../redact.ts';
import type { Session } from '../../../session.ts';
import { takeSnapshot } from '../../snapshots/index.ts';
import { activityOf, completes, isIsolated, taskOf, unsettled, type Verdict, type Worker } from '../run.ts';
import { type Attempt, attemptOf } from './attempt.ts';
import { afterChecks, couldNotStart, failureOf } from './checks.ts';
import { recoverCommit } from './commit-recovery.ts';
import { conclude, finishConclusions } from './conclude.ts';
import { acceptMove, haltIfMoved } from './moves.ts';
import { atSite, checksFor, type Site, stepsOf, taskAt, update } from './site.ts';
import { assignCalls, joined } from './steps.ts';
import { holdsOnlyWork } from './tidy.ts';
import { carryIn, takeBack, worktreeOf } from './worktrees.ts';

export interface Rules {
  /** How long a check may take. */
  seconds: number;
  judge(attempt: Attempt): Promise<Verdict>;
  /** Set when the user has typed /ralph, which accepts a move of HEAD or the stash. */
  isResume?: boolean;
}

const LACKS_IGNORED = 'A worktree has no ignored files. If the check needs some, retry without isolation.';
const REDO = 'Redo it in a new agent, on the present files.';
const FAILS_WITH_OTHERS = "It passed in its worktree, but not with the other tasks' work:";

/** Gives what the user is to be told. While a worker is editing the run's tree, the others wait for it. */
export const settleWorkers = (session: Session, rules: Rules): Promise<string[]> =>
  atSite(session, rules.seconds, (site) => settleAll(site, rules));

export const recoverCommitOf = (session: Session): Promise<string[]> => atSite(session, 0, recoverCommit);

/** For a run that is about to end. The user is waiting, so commit hooks get little time. */
export const recoverRun = (session: Session): Promise<string[]> => atSite(session, 45, recover);

/** Finishes or undoes what a killed process left half done. It judges nothing. */
async function recover(site: Site, isResume = false): Promise<void> {
  await recoverCommit(site);
  if (sharingIn(site).length > 0) await assignCalls(site, sharingIn(site), await takeSnapshot(site.place));
  if (isResume) await acceptMove(site);
  await haltIfMoved(site);
  for (const { id } of site.run.tasks.filter(({ arrived }) => arrived)) await takeBack(site, id);
  await finishConclusions(site);
}

export async function settleAll(site: Site, rules: Rules): Promise<void> {
  await recover(site, rules.isResume);
  if (sharingIn(site).length > 0) await settleTogether(site, sharingIn(site), rules);
  // A worker in a worktree can end while another is being checked.
  for (let [worker] = endedIn(site); worker; [worker] = endedIn(site)) await settleIsolated(site, worker, rules);
}

const endedIn = ({ run }: Site): Worker[] => unsettled(run).filter(({ state }) => state !== 'running');
const sharingIn = (site: Site): Worker[] => endedIn(site).filter((worker) => !isIsolated(site.run, worker));
const openTaskOf = ({ run }: Site, { task }: Worker): string | undefined =>
  taskOf(run, task)?.status === 'open' ? task : undefined;

/** Workers that shared the run's tree share one run of each check too. */
async function settleTogether(site: Site, workers: Worker[], { judge }: Rules): Promise<void> {
  const { place } = site;
  const snapshot = await takeSnapshot(place);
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
  await conclude(site, workers, verdicts);
}

/** Its work is checked where it is, then brought into the run's tree and checked again. It stays only if it is accepted. */
async function settleIsolated(site: Site, worker: Worker, { judge }: Rules): Promise<void> {
  const id = openTaskOf(site, worker);
  if (!id || worker.state === 'lost') return conclude(site, [worker], new Map());
  const worktree = await worktreeOf(site, worker);
  const failures = new Map<string, string | undefined>();
  let snapshot = await takeSnapshot(site.place);
  /** The worktree's snapshot after its check. */
  let leftThere = worktree?.snapshot;

  const check = async (): Promise<string | undefined> => {
    if (worktree?.objection) return `The work was not brought in: ${worktree.objection}`;
    if (!worktree?.changes.length) return firstFailure(site, id, site.place.root, failures);
    const failureThere = await firstFailure(site, id, worktree.place.root, new Map());
    leftThere = await afterChecks(site, worktree.place, worktree.snapshot);
    // The program may be in an ignored folder, which only the run's tree has.
    if (failureThere && !couldNotStart(failureThere)) return `${LACKS_IGNORED}\n${failureThere}`;
    const obstacle = await carryIn(site, worktree.changes, id);
    if (obstacle) return `The work could not be brought into the run's tree: ${obstacle}. ${REDO}`;
    snapshot = await takeSnapshot(site.place);
    const failure = await firstFailure(site, id, site.place.root, failures);
    return failure && !failureThere ? `${FAILS_WITH_OTHERS}\n${failure}` : failure;
  };

  // The worktree began with what earlier attempts left in the run's tree.
  const steps = [...stepsOf(site, id), ...(worktree?.changes ?? [])];
  const work = { place: worktree?.place ?? site.place, snapshot: worktree?.snapshot ?? snapshot, steps };
  let verdict: Verdict;
  try {
    verdict = await judge(await attemptOf(site, worker, work, { check, now: () => snapshot }));
  } catch (error) {
    if (site.signal.aborted) await takeBack(site, id);
    throw error;
  }

  await noteChecks(site, snapshot, failures, [id]);
  if (completes(verdict)) {
    const spent = worktree && (await holdsOnlyWork(worktree)) ? leftThere : undefined;
    update(site, (run) => {
      const task = taskAt(run, id);
      Object.assign(task, { steps: [task.steps ?? [], task.arrived ?? []].flat(), arrived: undefined });
      Object.assign(activityOf(run, worker) ?? {}, { base: worktree?.snapshot, spent });
    });
  } else {
    await takeBack(site, id);
    await noteChecks(site, await takeSnapshot(site.place), new Map(), [id]);
  }
  await conclude(site, [worker], new Map([[id, verdict]]), completes(verdict) ? undefined : work);
}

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

/** Remembers the results, unless the tree moved under the checks. */
async function noteChecks(
  site: Site,
  before: string,
  failures: Map<string, string | undefined>,
  ids: string[],
): Promise<void> {
  if (failures.size === 0) await haltIfMoved(site);
  const snapshot = failures.size > 0 ? await afterChecks(site, site.place, before) : before;
  const results = Object.fromEntries([...failures].map(([check, failure]) => [redact(check), failure === undefined]));
  update(site, (run) => Object.assign(run, { known: { fingerprint: snapshot, results } }));
  for (const id of ids) {
    const steps = await joined(site, stepsOf(site, id), before, snapshot);
    update(site, (run) => Object.assign(taskAt(run, id), { steps, left: snapshot }));
  }
}
