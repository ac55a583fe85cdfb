/** The evidence on one attempt at a task, as the script that judges it gets it. */
import { knownSecretIn } from '../../../redact.ts';
import { type Change, type Place, patchOf, replay, reversed } from '../../snapshots/index.ts';
import { activityOf, isIsolated, type Task, unfinishedBeside, type Worker } from '../run.ts';
import { type Report, readReport } from './report.ts';
import { review } from './review.ts';
import { checksFor, type Site, type Step, stepsOf, taskAt, workBetween } from './site.ts';

export interface Attempt extends Report {
  /** False if the worker failed or was killed. */
  hasFinished: boolean;
  /** Whether the task's attempts, taken together, have changed the project. */
  hasChanged: boolean;
  /** Whether the worker made a call that can write, if only to files that git ignores. */
  mayHaveWritten: boolean;
  /** Whether the project has changed since the task began, by whoever's hand. */
  hasTreeChanged: boolean;
  /** Whether it had a worktree of its own, from which only the changes that count are brought in. */
  isIsolated: boolean;
  /** The lines that weaken the tests or the check, over all the task's attempts. */
  tampering?: string;
  wasSentBack: boolean;
  /** With `--commit`: whether its commit would add the value of a known secret. */
  addsSecret: boolean;
  testsAdded: number;
  hasCheck: boolean;
  /** Whether a check failed before the first attempt, and no other task can have broken or mended it. */
  failedBefore: boolean;
  /** Runs the checks, and says why one did not pass. Work in a worktree is also brought in, and checked again. */
  check(): Promise<string | undefined>;
  /** After `check`: why a pass cannot be trusted, if there is a reason. */
  doubt(): Promise<string | undefined>;
}

/** A task's changes, and the tree that holds them. */
export interface Work {
  place: Place;
  snapshot: string;
  steps: Step[];
}

/** `now` gives the latest snapshot of the run's tree. */
export async function attemptOf(
  site: Site,
  worker: Worker,
  work: Work,
  { check, now }: { check: Attempt['check']; now(): string },
): Promise<Attempt> {
  const task = taskAt(site.run, worker.task as string);
  const activity = activityOf(site.run, worker);
  const { changes, isExact } = await netOf(work);
  const findings = await review(site, work.place, task.id, changes);
  const isOwn = isExact && !work.steps.some(({ isShared }) => isShared);

  async function doubt(): Promise<string | undefined> {
    if (task.snapshot_failure) return 'a snapshot failed';
    const since = await workBetween(site, task.start?.snapshot, now());
    if (!since || task.earned) return 'what the project held before it is not known';
    if (work.steps.every(({ isShared }) => isShared)) return 'no change can be seen that is surely its own';
    const suspect = await weakenerBeside(site, task.id, now());
    if (suspect) return `the tree holds ${suspect.id}'s changes, which may weaken the check`;
    // Other tasks, agents without one and the user may have been at the tests too.
    const all = await review(site, site.place, task.id, since);
    if (all.tampering) return `the tests or the check were changed beside it: ${all.tampering.split('\n')[0]}`;
    return all.isComplete && since.every(isKnown) ? undefined : 'some of the changes could not be reviewed';
  }

  return {
    ...readReport(activity?.report),
    hasFinished: worker.state === 'ended',
    hasChanged: changes.length > 0 || Boolean(task.earned),
    mayHaveWritten: Boolean(activity?.wrote),
    hasTreeChanged: Boolean((await workBetween(site, task.start?.snapshot, now()))?.length),
    isIsolated: isIsolated(site.run, worker),
    tampering: findings.tampering,
    wasSentBack: Boolean(task.sent_back),
    addsSecret: Boolean(site.run.commit) && (await addsSecret(site, changes)),
    testsAdded: isOwn ? findings.testsAdded : 0,
    hasCheck: checksFor(site, task.id).length > 0,
    failedBefore: Boolean(task.start?.failing.length),
    check,
    doubt,
  };
}

async function addsSecret({ session, place }: Site, changes: Change[]): Promise<boolean> {
  const lines = (await patchOf(place, changes)).toString().split('\n');
  const added = lines.filter((line) => line.startsWith('+')).map((line) => line.slice(1));
  return knownSecretIn(session.project, added.join('\n'));
}

/** Another task that was sent back, and has not undone what it was sent back for. */
async function weakenerBeside(site: Site, id: string, snapshot: string): Promise<Task | undefined> {
  const { place } = site;
  for (const other of unfinishedBeside(site.run, id).filter(({ sent_back }) => sent_back)) {
    const { changes } = await netOf({ place, snapshot, steps: stepsOf(site, other.id) });
    const { tampering, isComplete } = await review(site, place, other.id, changes);
    if (tampering || !isComplete || other.earned) return other;
  }
  return undefined;
}

/** A repository that came or went may have held tests. */
const isKnown = ({ path }: Change): boolean => !path.endsWith('/');

/** What the steps come to together, without what others have done to the same files in between, if that can be told. */
export async function netOf({ place, snapshot, steps }: Work): Promise<{ changes: Change[]; isExact: boolean }> {
  const undone = await replay(place, snapshot, reversed(steps));
  const rough = undone.conflicts.map((path): Change => {
    const ofFile = steps.filter((step) => step.path === path);
    return { ...(ofFile.at(-1) as Step), before: ofFile[0]?.before };
  });
  return { changes: [...reversed(undone.changes), ...rough], isExact: rough.every(({ isOpaque }) => isOpaque) };
}
