/** Runs a project's compilers and linters, and tells their new errors from the old. */
export { checkDeferred, checkEdit, takeBaseline, type Verdict } from './baseline.ts';
export type { Diagnostic, Job, Report } from './checker.ts';
export { type Plan, planChecks } from './choose.ts';
export { noteWrites, takeWrites } from './pending-writes.ts';
export { writesOf } from './shell-writes.ts';
export { describeErrors, describeVerdict } from './wording.ts';
