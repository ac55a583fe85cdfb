/** Settles the workers that have ended: gathers the evidence, has it judged, and acts on the verdict. */
import type { Session } from '../../../session.ts';
import { kept, takeSnapshot } from '../../snapshots/index.ts';
import { activityOf, completes, isIsolated, taskOf, unsettled, type Verdict, type Worker } from '../run.ts';
import { type Attempt, judgeAttempt } from './attempt.ts';
import { type Failures, noteChecks } from './checks.ts';
import { recoverCommit } from './commits.ts';
import { conclude, finishConclusions } from './conclude.ts';
import { acceptMove, haltIfMoved } from './moves.ts';
import { atSite, type Site, type Step, stepsOf, taskAt, update } from './site.ts';
import { assignCalls, joined } from './steps.ts';
import { carryIn, takeBack, worktreeOf } from './worktrees.ts';

export interface Rules {
  /** How long a check may take. */
  seconds: number;
  judge(attempt: Attempt): Promise<Verdict>;
  /** Set when the user has typed /ralph, which accepts a move of HEAD or the stash. */
  isResume?: boolean;
}

/** Gives what the user is to be told. While a worker is editing the run's tree, the others wait for it. */
export const settleWorkers = (session: Session, rules: Rules): Promise<string[]> =>
  atSite(session, rules.seconds, (site) => settleAll(site, rules));

/** For a run that is about to end. The user is waiting, so commit hooks get little time. */
export const recoverRun = (session: Session): Promise<string[]> => atSite(session, 45, recover);

/** Finishes or undoes what a killed process left half done. It judges nothing. */
export async function recover(site: Site, isResume = false): Promise<void> {
  await catchUp(site, isResume);
  await haltIfMoved(site);
  for (const { id } of site.run.tasks.filter(({ arrived }) => arrived)) await takeBack(site, id);
  await finishConclusions(site);
}

/** A move may reopen a task, so a resume has to know of it before it names the next one. */
export const goOnAfterMove = (session: Session): Promise<string[]> => atSite(session, 0, (site) => catchUp(site, true));

async function catchUp(site: Site, isResume: boolean): Promise<void> {
  await recoverCommit(site);
  if (sharingIn(site).length > 0) await assignCalls(site, sharingIn(site), await takeSnapshot(site.place));
  if (isResume) await acceptMove(site);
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
  const failures: Failures = new Map();
  const verdicts = new Map<string, Verdict>();
  for (const worker of workers) {
    const id = openTaskOf(site, worker);
    const earlier = id && verdicts.get(id);
    if (!id || worker.state === 'lost' || (earlier && completes(earlier))) continue;
    const work = { place, snapshot, steps: stepsOf(site, id) };
    verdicts.set(id, await judgeAttempt(site, worker, work, { judge, failures, isAlone: workers.length === 1 }));
  }
  await noteChecks(site, snapshot, failures);
  for (const id of verdicts.keys()) {
    const steps = await joined(site, stepsOf(site, id), snapshot, site.run.known.fingerprint);
    update(site, (run) => Object.assign(taskAt(run, id), { steps }));
  }
  await conclude(site, workers, verdicts);
}

/** Its work is brought into the run's tree for the check, and stays only if it is accepted. */
async function settleIsolated(site: Site, worker: Worker, { judge }: Rules): Promise<void> {
  const id = openTaskOf(site, worker);
  if (!id || worker.state === 'lost') return conclude(site, [worker], new Map());
  const worktree = await worktreeOf(site, worker);
  const failures: Failures = new Map();
  let snapshot = await takeSnapshot(site.place);
  const bringIn = async (): Promise<string | undefined> => {
    const obstacle = worktree?.objection ?? (await carryIn(site, worktree?.changes ?? [], id));
    snapshot = await takeSnapshot(site.place);
    return obstacle && `The work was not brought in: ${obstacle}. Redo it in a new agent, on the present files.`;
  };

  // The worktree began with what earlier attempts left in the run's tree.
  const steps = [...stepsOf(site, id), ...(worktree?.changes ?? [])];
  const work = { place: worktree?.place ?? site.place, snapshot: worktree?.snapshot ?? snapshot, steps };
  const verdict = await judgeAttempt(site, worker, work, { judge, failures, isAlone: true, bringIn }).catch(
    async (error) => {
      if (site.signal.aborted) await takeBack(site, id);
      throw error;
    },
  );
  await noteChecks(site, snapshot, failures);
  if (!completes(verdict)) {
    await takeBack(site, id);
    await noteChecks(site, await takeSnapshot(site.place), new Map());
    return conclude(site, [worker], new Map([[id, verdict]]), work);
  }

  const arrived = kept<Step[]>(site.place.store, taskAt(site.run, id).arrived) ?? [];
  const all = await joined(site, [...stepsOf(site, id), ...arrived], snapshot, site.run.known.fingerprint);
  const spent = worktree?.holdsOnlyWork ? worktree.snapshot : undefined;
  update(site, (run) => {
    Object.assign(taskAt(run, id), { steps: all, arrived: undefined });
    Object.assign(activityOf(run, worker) ?? {}, { base: worktree?.snapshot, spent });
  });
  await conclude(site, [worker], new Map([[id, verdict]]));
}
