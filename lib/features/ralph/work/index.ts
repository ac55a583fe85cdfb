/** What a run does with the project: it takes snapshots, runs checks, reviews changes and commits them. */
export { digestOf, withOriginals } from '../originals.ts';
export type { Attempt } from './attempt.ts';
export { beforeLaunch } from './baseline.ts';
export { assignment, briefing, nextStep } from './briefing.ts';
export { afterCall, beforeCall, type Call } from './calls.ts';
export { prepareCommits } from './commits.ts';
export { recoverCommitOf, recoverRun, settleWorkers } from './settle.ts';
export { checksToEnd } from './site.ts';
export { removeSpentWorktrees } from './tidy.ts';
export { enterWorktree } from './worktrees.ts';
