/** Runs a project's compilers and linters in the background, and tells their new errors from the old. */
export { expectedMs } from './background.ts';
export { changedSince, type Stamps, stampsOf } from './changes.ts';
export type { Diagnostic, Job } from './checker.ts';
export { type Plan, planChecks } from './choose.ts';
export { idOf } from './run.ts';
export { startCheck, takeBaseline, takeVerdict, type Verdict } from './verdicts.ts';
