/** Ralph runs: task lists, their rules and their checks. */

import type { Session } from '../../session.ts';
import { end, type Run } from './run.ts';
import { changeRun, isBeingChecked, ownRun } from './store.ts';
import type * as Work from './work/index.ts';

export { testCommandIn } from '../../toolchains/index.ts';
export { delegationOf, treeAt } from './delegation.ts';
export {
  checkList,
  decisionLines,
  limitText,
  nextStep,
  progressLine,
  restartCommand,
  stateOf,
  summary,
  warningLines,
} from './describe.ts';
export { codeWrittenBy, NOTES } from './edits.ts';
export { dropPlan, notePlan, pendingPlan } from './plan.ts';
export { argumentsIn, parseRequest, type Request, USAGE } from './request.ts';
export { type Review, reviewOf, runsToReview, type TaskReview, withOtherWorktrees } from './review.ts';
export {
  type Activity,
  asTasks,
  atStop,
  attemptsOf,
  deadlineOf,
  editing,
  endWorker,
  launch,
  limitReached,
  needsDecision,
  type Reply,
  type Run,
  readyTasks,
  running,
  type Task,
  unsettled,
  type Verdict,
  type Worker,
} from './run.ts';
export {
  activeRun,
  changeEndedRun,
  changeRun,
  createRun,
  currentRuns,
  endedRuns,
  forgetRuns,
  hasLiveOwner,
  type LoggedVerdict,
  lastEndedRun,
  loggedVerdicts,
  openRuns,
  ownRun,
  RUN_FORMAT,
  takeOver,
} from './store.ts';
export { previewList, readList, type TaskList } from './task-list.ts';
export type { Attempt, Call } from './work/index.ts';

/** Only a run needs what is in work/, so the other events do not load it. */
const work = (): Promise<typeof Work> => import('./work/index.ts');

export const afterCall: typeof Work.afterCall = async (...args) => (await work()).afterCall(...args);
export const assignment: typeof Work.assignment = async (...args) => (await work()).assignment(...args);
export const beforeCall: typeof Work.beforeCall = async (...args) => (await work()).beforeCall(...args);
export const beforeLaunch: typeof Work.beforeLaunch = async (...args) => (await work()).beforeLaunch(...args);
export const briefing: typeof Work.briefing = async (...args) => (await work()).briefing(...args);
export const checksToEnd: typeof Work.checksToEnd = async (...args) => (await work()).checksToEnd(...args);
export const decide: typeof Work.decide = async (...args) => (await work()).decide(...args);
export const enterWorktree: typeof Work.enterWorktree = async (...args) => (await work()).enterWorktree(...args);
export const goOnAfterMove: typeof Work.goOnAfterMove = async (...args) => (await work()).goOnAfterMove(...args);
export const prepareCommits: typeof Work.prepareCommits = async (...args) => (await work()).prepareCommits(...args);
export const removeSpentWorktrees: typeof Work.removeSpentWorktrees = async (...args) =>
  (await work()).removeSpentWorktrees(...args);
export const settleWorkers: typeof Work.settleWorkers = async (...args) => (await work()).settleWorkers(...args);
export const tryDefaultCheck: typeof Work.tryDefaultCheck = async (...args) => (await work()).tryDefaultCheck(...args);

/** Finishes or undoes what a killed process left half done. It does not wait for a check that is running. */
export async function finishInterrupted(session: Session): Promise<void> {
  const run = ownRun(session);
  if (run?.checking ? !isBeingChecked(run) : run?.conclusions?.length) await (await work()).recoverRun(session);
}

export async function stopRun(session: Session): Promise<Run | undefined> {
  await finishInterrupted(session);
  return changeRun(session, (run) => end(run, 'stopped'));
}
