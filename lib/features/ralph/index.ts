/** Ralph runs: task lists, their rules and their checks. */
export { checksToEnd, fingerprintOf, whileQuiet } from './checks.ts';
export { delegationOf } from './delegation.ts';
export { briefing, checkList, progressLine, restartCommand, retryNote, summary } from './describe.ts';
export { codeWrittenBy, NOTES } from './edits.ts';
export { digestOf, withOriginals } from './originals.ts';
export { dropPlan, notePlan, originalPlan, type PendingPlan, pendingPlan } from './plan.ts';
export { argumentsIn, parseRequest, type Request, USAGE } from './request.ts';
export {
  type Activity,
  asTask,
  atStop,
  changedBy,
  checksOf,
  end,
  endWorker,
  launch,
  limitOf,
  MAX_ATTEMPTS,
  newRun,
  type Run,
  readyTasks,
  running,
  settle,
  type Task,
  taskOf,
  unsettled,
  type Worker,
} from './run.ts';
export { activeRun, changeRun, createRun, endedRuns, hasLiveOwner, openRuns, ownRun, takeOver } from './store.ts';
export { hasKey, type ListedTask, previewList, readList, readTaskList, tick } from './task-list.ts';
