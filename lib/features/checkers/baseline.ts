/** Keeps a session's baseline for each job, and holds later runs against it. */
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isInside, projectPath } from '../../files/folders.cjs';
import { gitHead, type Head } from '../../git.ts';
import { now } from '../../processes.ts';
import type { Memo, Session } from '../../session.ts';
import type { Diagnostic, Job, Report } from './checker.ts';
import { doubtAbout } from './doubts.ts';
import { baselineOf, type Known, newErrors } from './new-errors.ts';
import { idOf, runChecker, TOO_SLOW, whenFree } from './run.ts';
import { withholdErrors, withholdReason } from './withhold.ts';

export interface Limits {
  editSeconds: number;
  timeoutSeconds: number;
}

export type Verdict =
  /** `leftOut` has the edited files that the checker's configuration does not cover. */
  | { kind: 'checked'; errors: Diagnostic[]; leftOut: string[] }
  /** `reason` follows the checker's name. A lasting one holds for later edits too. */
  | { kind: 'unchecked'; reason: string; isLasting?: boolean }
  | { kind: 'deferred' };

interface State extends Known {
  /** Where the checkout stood when the baseline was taken. Absent before that. */
  taken?: Head;
  /** Why there is no baseline. */
  problem?: string;
  /** Whether another try would end the same way. */
  isLasting?: boolean;
  isSlow?: boolean;
  /** Whether a check waits for the Stop. */
  isDeferred?: boolean;
}

const stateOf = (job: Job, session: Session): Memo<State> =>
  session.memo<State>(`errors-${idOf(job)}`, { old: [], told: [] });

const BUSY: Verdict = { kind: 'unchecked', reason: 'was kept waiting by another run of it.' };

/** Notes the errors that are there before an edit, unless that is done already. */
export async function takeBaseline(job: Job, limits: Limits, session: Session): Promise<void> {
  const memo = stateOf(job, session);
  const head = await headOf(job, session);
  if (serves(memo.read(), head)) return;
  await whenFree(job, limits.timeoutSeconds, session.project, async () => {
    if (serves(memo.read(), head)) return;
    const started = now();
    const result = await believableRun(job, limits.timeoutSeconds, session);
    // A first run is cold, so only one that is far too slow decides by itself.
    const isSlow = now() - started > 3000 * limits.editSeconds;
    const state = { taken: head, old: [], told: [], isSlow };
    if ('reason' in result) memo.update(() => ({ ...state, problem: result.reason, isLasting: result.isLasting }));
    else memo.update(() => ({ ...state, old: baselineOf(result.diagnostics), problem: blockedBy(result, job) }));
  });
}

function serves({ taken, problem, isLasting, isSlow, isDeferred }: State, head: Head): boolean {
  // Errors that wait for the Stop must not become part of a new baseline.
  if (isDeferred) return true;
  if (!taken || isSwitch(taken, head)) return false;
  // A checker that could not run may have been mended since.
  if (problem) return Boolean(isLasting);
  // A pull, a merge or a reset brings errors that are not the model's. A slow checker is spared a run for each commit.
  return Boolean(isSlow) || taken.commit === head.commit;
}

/** Checks after an edit to `files`. A checker that is too slow for that is left for `checkDeferred`. */
export async function checkEdit(job: Job, files: string[], limits: Limits, session: Session): Promise<Verdict> {
  const memo = stateOf(job, session);
  const check = async (): Promise<Verdict> => {
    const { taken, problem, isLasting, isSlow } = memo.read();
    if (problem) {
      const reason = `(before this edit) ${await withholdReason(problem, job, session.project)}`;
      return { kind: 'unchecked', reason, isLasting };
    }
    if (!taken) return { kind: 'unchecked', reason: 'did not run before the edit.' };
    const verdict = isSlow ? undefined : await compare(job, files, limits.editSeconds, session);
    const isTooSlow = verdict?.kind === 'unchecked' && verdict.reason.startsWith(TOO_SLOW);
    if (verdict && !isTooSlow) return verdict;
    memo.update((state) => ({ ...state, isSlow: true, isDeferred: true }));
    return { kind: 'deferred' };
  };
  return (await whenFree(job, limits.timeoutSeconds, session.project, check)) ?? BUSY;
}

/** Nothing if no check of this job was put off. */
export async function checkDeferred(job: Job, limits: Limits, session: Session): Promise<Verdict | undefined> {
  const memo = stateOf(job, session);
  if (!memo.read().isDeferred) return undefined;
  const check = (): Promise<Verdict> => compare(job, [], limits.timeoutSeconds, session);
  const verdict = await whenFree(job, limits.timeoutSeconds, session.project, check);
  memo.update((state) => ({ ...state, isDeferred: false }));
  return verdict ?? BUSY;
}

async function compare(job: Job, files: string[], seconds: number, session: Session): Promise<Verdict> {
  const memo = stateOf(job, session);
  const { taken } = memo.read();
  if (taken && isSwitch(taken, await headOf(job, session))) {
    return { kind: 'unchecked', reason: 'did not run on this branch before the edit.' };
  }
  const report = await believableRun(job, seconds, session);
  if ('reason' in report)
    return { kind: 'unchecked', reason: await withholdReason(report.reason, job, session.project) };

  const { fresh, known } = newErrors(report.diagnostics, memo.read());
  memo.update((state) => ({ ...state, ...known }));
  const blocked = blockedBy(report, job);
  if (blocked && fresh.length === 0) return { kind: 'unchecked', reason: blocked };
  const errors = await withholdErrors(fresh, report, job, session.project);
  return { kind: 'checked', errors, leftOut: blocked ? [] : files.filter((file) => isLeftOut(file, report)) };
}

async function believableRun(
  job: Job,
  seconds: number,
  { project }: Session,
): Promise<Report | { reason: string; isLasting: boolean }> {
  const report = await runChecker(job, seconds, project);
  if (typeof report === 'string') return { reason: report, isLasting: report.startsWith(TOO_SLOW) };
  // A checker that walks the whole tree also finds the worktrees of other agents.
  const clientFolder = join(job.site?.root ?? project.root, '.claude');
  const own = {
    ...report,
    diagnostics: report.diagnostics.filter(({ file }) => !file || !isInside(clientFolder, file)),
  };
  const doubt = doubtAbout(own, job);
  return doubt ? { reason: doubt, isLasting: true } : own;
}

/** Only git knows: a repository with reftables keeps a dummy in its HEAD file. */
async function headOf({ cwd }: Job, session: Session): Promise<Head> {
  const head = await session.cached(`head-of-${cwd}`, () => gitHead(cwd));
  if (!head) return { branch: '', commit: null };
  return head.branch === 'HEAD' ? { ...head, branch: String(head.commit) } : head;
}

/** A new branch at the same commit has the same errors. */
const isSwitch = (from: Head, to: Head): boolean => from.branch !== to.branch && from.commit !== to.commit;

function blockedBy({ blocker }: Report, { site, cwd }: Job): string | undefined {
  return blocker && `cannot see past the error at ${projectPath(site?.root ?? cwd, blocker.file)}:${blocker.line}.`;
}

function isLeftOut(file: string, { covered }: Report): boolean {
  if (!covered || !existsSync(file)) return false;
  return !covered.has(file) && !covered.has(realpathSync(file));
}
