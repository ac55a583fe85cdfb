/** The evidence on one attempt at a task, as the script that judges it gets it. */
import { bashToolShell } from '../../../clients/index.ts';
import { knownSecretIn, redact } from '../../../redact.ts';
import { openGate } from '../../permissions/index.ts';
import { type Change, leftOutOfCommit, netOf, type Place, patchOf, takeSnapshot } from '../../snapshots/index.ts';
import { quoteLine, type Verification, verifyChange } from '../../verify/index.ts';
import { activityOf, type CheckRun, type Verdict, type Worker } from '../run.ts';
import { type Failures, failureOf } from './checks.ts';
import { checksFor, type Site, type Step, taskAt } from './site.ts';

const STILL_FAILS: Verdict = { kind: 'unverified', reason: 'The check failed before this task, and still fails.' };

export interface Attempt {
  /** False if the worker failed or was killed. */
  hasFinished: boolean;
  /** The worker's last words. */
  report: string;
  /** Whether the task's attempts, taken together, have changed the project. */
  hasChanged: boolean;
  /** Whether it wrote in a worktree of its own, and only to files that are not brought in. */
  isStranded: boolean;
  wasSentBack: boolean;
  /** With `--commit`: whether its commit would add the value of a known secret. */
  addsSecret: boolean;
  /** Brings in work from a worktree, runs the checks, and says why one did not pass. */
  check(): Promise<string | undefined>;
  /** After `check`: whether a check that failed before the task passes, and this worker alone can be the cause. */
  hasTurnedGreen(): boolean;
  /** After `check`: runs the checks on the old and new tests and code, within `seconds`. */
  verify(seconds: number): Promise<Verdict>;
}

/** A task's changes, and the tree that holds them. */
export interface Work {
  place: Place;
  snapshot: string;
  steps: Step[];
}

interface Setting {
  judge(attempt: Attempt): Promise<Verdict>;
  failures: Failures;
  /** False beside other workers in the same tree. */
  isAlone: boolean;
  /** Gives the obstacle, if there is one. */
  bringIn?(): Promise<string | undefined>;
}

/** Gives the judge's verdict, with the runs of checks that are behind it. */
export async function judgeAttempt(site: Site, worker: Worker, work: Work, setting: Setting): Promise<Verdict> {
  const { judge, failures, isAlone, bringIn } = setting;
  const { id, start, earned, sent_back } = taskAt(site.run, worker.task as string);
  const { report = '', wrote = false } = activityOf(site.run, worker) ?? {};
  const changes = await netOf(work.place, work.snapshot, work.steps);
  const hasChanged = changes.length > 0 || Boolean(earned);
  const checks = checksFor(site, id);
  const stillFails = (): boolean => checks.some((check) => failures.get(check));
  const inCopy: CheckRun[] = [];
  const verdict = await judge({
    hasFinished: worker.state === 'ended',
    report,
    hasChanged,
    isStranded: Boolean(bringIn) && wrote && !hasChanged,
    wasSentBack: Boolean(sent_back),
    addsSecret: Boolean(site.run.commit) && (await addsSecret(site, changes)),
    check: async () => (await bringIn?.()) ?? firstFailure(site, id, failures),
    hasTurnedGreen: () => Boolean(start?.failing.length) && !stillFails() && isAlone && (hasChanged || wrote),
    verify: async (seconds) => (stillFails() ? STILL_FAILS : verify(site, id, work.steps, seconds, inCopy)),
  });
  const inCheckout = checks.filter((check) => failures.has(check));
  const runs = inCheckout.map((check) => ({ check: redact(check), on: 'the checkout', passed: !failures.get(check) }));
  return { ...verdict, runs: checks.length > 0 ? [...runs, ...inCopy] : [] };
}

/** The default check fails no task that it failed before. */
async function firstFailure(site: Site, id: string, failures: Failures): Promise<string | undefined> {
  for (const check of checksFor(site, id)) {
    if (!failures.has(check)) failures.set(check, await failureOf(site, check));
    const mayFail = check === site.run.default_check && taskAt(site.run, id).start?.failing.includes(check);
    if (failures.get(check) && !mayFail) return failures.get(check);
  }
  return undefined;
}

export async function addsSecret({ session, place }: Site, changes: Change[]): Promise<boolean> {
  const lines = (await patchOf(place, changes)).toString().split('\n');
  const added = lines.filter((line) => line.startsWith('+')).map((line) => line.slice(1));
  return knownSecretIn(session.project, added.join('\n'));
}

/** Any one of the task's checks can hold it, or verify it. Each run in the copy is added to `runs`. */
async function verify(site: Site, id: string, steps: Step[], limit: number, runs: CheckRun[]): Promise<Verdict> {
  const deadline = Date.now() + limit * 1000;
  const { run, place, seconds, signal } = site;
  // The stored text, because a worker could write its own permission into the list.
  const { title, details, replies = [], start, earned, snapshot_failure } = taskAt(run, id);
  const task = [title, details, ...replies.flatMap(({ kind, text }) => (kind === 'answer' ? text : []))].join('\n');
  if (snapshot_failure) return { kind: 'unverified', reason: 'A snapshot failed.' };
  const snapshot = await takeSnapshot(place);
  const changes = await netOf(place, snapshot, steps);
  const undo = run.commit ? await leftOutOfCommit(place, snapshot, changes) : [];
  const shared = { place, changes, undo, seconds, deadline, signal, shell: bashToolShell(), passedInCheckout: true };
  const results: Verification[] = [];
  const checks = checksFor(site, id);
  // With no check, a test that is skipped or deleted still shows in the changed lines.
  for (const check of checks.length > 0 ? checks : ['exit 0']) {
    const passedBefore = checks.length === 0 || start?.passing?.includes(redact(check));
    const result = await verifyChange({ ...shared, check, passedBefore, task });
    results.push(result);
    for (const { tests, code, exitCode, counts } of result.runs)
      runs.push({ check: redact(check), on: `${tests} tests, ${code} code`, passed: exitCode === 0, counts });
  }

  const held = results.find(({ verdict }) => verdict === 'held');
  if (held) return { kind: 'held', reason: [held.reason, ...(await quotesOf(site, held))].join('\n') };
  const verified = results.find(({ verdict }) => verdict === 'verified');
  if (!verified) return { kind: 'unverified', reason: (checks[0] && results[0]?.reason) || 'It has no check.' };
  if (earned || steps.some(({ isShared }) => isShared))
    return { kind: 'unverified', reason: "Its changes cannot be told from another's." };
  return { kind: 'verified', reason: verified.reason };
}

async function quotesOf({ session }: Site, { quotes }: Verification): Promise<string[]> {
  const ruleAgainst = await openGate(session.project);
  return quotes.map((quote) => (ruleAgainst('Read', quote.path) ? `${quote.path}:${quote.line}` : quoteLine(quote)));
}
