/** Keeps an agent's baseline for each job, and compares later runs with it. */
import { existsSync, realpathSync } from 'node:fs';
import type { Memo, Session } from '../../session.ts';
import { awaitRuns, healthOf, isBusy, queueOf, requestRun } from './background.ts';
import type { Diagnostic, Job } from './checker.ts';
import { type Keyed, type Known, newErrors } from './new-errors.ts';
import { commitOf, type Findings, idOf, type Result } from './run.ts';
import { withholdErrors, withholdReason } from './withhold.ts';

export interface Verdict {
  /** Those that the agent has not heard of. */
  errors: Diagnostic[];
  /** Set if no whole run before the edit shows that the errors are new. */
  mayBeOld?: boolean;
  /** Why there was no whole check. It follows the checker's name. */
  reason?: string;
  /** Whether the reason holds for the rest of the session. */
  isOff?: boolean;
  /** An error that kept the checker from looking for others. */
  blocker?: Diagnostic;
  /** The edited files that the checker's configuration does not cover, and those that it had to skip. */
  leftOut?: string[];
  /** Set while the latest edit is still being checked. Any errors are then those of earlier edits. */
  isRunning?: boolean;
}

interface State extends Known {
  /** The commit at which the known errors were found. A pull or a switch of branch brings others. */
  commit?: string;
  /** Whether the baseline's run stopped early, so that its errors hide others. */
  isPartial?: boolean;
  /** The files that were edited since the last verdict. */
  edited: string[];
}

const stateOf = (job: Job, session: Session): Memo<State> =>
  session.memo<State>(`errors-${idOf(job)}-${job.agent}`, { old: [], told: [], edited: [] });

const asBaseline = ({ errors, blocker, commit }: Findings): Known & Partial<State> => ({
  old: errors.map(({ keys }) => keys),
  told: [],
  commit,
  isPartial: Boolean(blocker),
});

/** Notes the errors that are there before an edit. A run that passes `deadline` may see the edit, so it is no baseline. */
export async function takeBaseline(job: Job, session: Session, deadline: number): Promise<void> {
  const memo = stateOf(job, session);
  const state = memo.read();
  // Errors that are yet to be told must not become part of a new baseline.
  if (state.edited.length || (state.commit === (await commitOf(job)) && !state.isPartial)) return;
  requestRun('baseline', job, session);
  const { baseline, worker } = await awaitRuns(job, session, deadline);
  if (!worker && baseline && 'errors' in baseline) memo.update((old) => ({ ...old, ...asBaseline(baseline) }));
}

/** Starts a check of the edit to `files`. */
export function startCheck(job: Job, files: string[], session: Session): void {
  stateOf(job, session).update((state) => ({ ...state, edited: [...new Set([...state.edited, ...files])] }));
  requestRun('check', job, session);
}

/** What the checks have found by `deadline`. Each error is given once. */
export async function takeVerdict(job: Job, session: Session, deadline: number): Promise<Verdict> {
  const queue = await awaitRuns(job, session, deadline);
  const isRunning = isBusy(queue);
  const { edited } = stateOf(job, session).read();
  if (!isRunning) {
    stateOf(job, session).update((state) => ({ ...state, edited: [] }));
    const emptied = { due: [], check: undefined, baseline: undefined, worker: undefined };
    queueOf(job, session).update((latest) => (isBusy(latest) ? undefined : emptied));
  }
  const { offBecause } = healthOf(job, session).read();
  if (offBecause) return { errors: [], reason: await withholdReason(offBecause, job, session.project), isOff: true };
  if (queue.worker && !isRunning) return { errors: [], reason: 'was killed.' };
  const { check, baseline } = queue;
  if (!check) return { errors: [], isRunning };
  if ('reason' in check)
    return { errors: [], reason: await withholdReason(check.reason, job, session.project), isRunning };

  const { fresh, mayBeOld } = learnFrom(check, stateOf(job, session));
  const errors = await withholdErrors(
    mayBeOld ? likeliestFirst(fresh, edited, baseline) : fresh,
    check,
    job,
    session.project,
  );
  const leftOut = check.blocker
    ? []
    : [...edited.filter((file) => isLeftOut(file, check, job)), ...(check.skipped ?? [])];
  return { errors, mayBeOld, blocker: check.blocker, leftOut, isRunning };
}

/** Picks the errors that are news, and notes them as told. A run that had no baseline becomes one. */
function learnFrom(check: Findings, memo: Memo<State>): { fresh: Keyed[]; mayBeOld: boolean } {
  const state = memo.read();
  const { fresh, known, hasLostOld } = newErrors(check.errors, state);
  // When an error that stopped the checker is mended, those behind it appear.
  const mayBeOld = state.commit !== check.commit || Boolean(state.isPartial && hasLostOld);
  memo.update((latest) => ({ ...latest, ...(mayBeOld ? asBaseline(check) : known) }));
  return { fresh, mayBeOld };
}

/** An error is probably the agent's if a baseline that came too late lacks it, or if it is in an edited file. */
function likeliestFirst(errors: Keyed[], edited: string[], late?: Result): Keyed[] {
  const absent = late && 'errors' in late ? newErrors(errors, asBaseline(late)).fresh : [];
  return [...new Set([...absent, ...errors.filter(({ file }) => edited.includes(file)), ...errors])];
}

/** tsc lists its files in lower case where the file system ignores case. */
function isLeftOut(file: string, { covered }: Findings, { isExtra }: Job): boolean {
  if (!covered?.length || isExtra || !existsSync(file)) return false;
  const spellings = [file, realpathSync(file)].flatMap((path) => [path, path.toLowerCase()]);
  return !covered.some((path) => spellings.includes(path));
}
