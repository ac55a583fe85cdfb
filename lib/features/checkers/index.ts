/** Runs a project's compilers and linters, and tells their new errors from the old. */
export type { Diagnostic, Job, Report } from './checker.ts';
export { chooseCheckers, type Gap } from './choose.ts';
export { baselineOf, type Known, newErrors } from './new-errors.ts';
export { idOf, runChecker, TOO_SLOW, whenFree } from './run.ts';
