/** What a run does with the project: it takes snapshots, runs checks, verifies changes and commits them. */
export type { Attempt } from './attempt.ts';
export { beforeLaunch, tryDefaultCheck } from './baseline.ts';
export { assignment, briefing } from './briefing.ts';
export { afterCall, beforeCall, type Call } from './calls.ts';
export { prepareCommits } from './commits.ts';
export { decide } from './decide.ts';
export { goOnAfterMove, recoverRun, settleWorkers } from './settle.ts';
export { checksToEnd } from './site.ts';
export { enterWorktree, removeSpentWorktrees } from './worktrees.ts';
