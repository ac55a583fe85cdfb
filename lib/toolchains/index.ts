/** All that Hookline knows about launchers, task files, test runners, their summaries and test paths. */
export {
  type Check,
  checkOf,
  checksAmong,
  checksIn,
  includes,
  strongestKind,
  testsRunBy,
} from './checks.ts';
export { commandsIn, type ProjectCommand, testCommandIn } from './commands.ts';
export { envForCopy } from './copy-env.ts';
export {
  isManifest,
  isTestPath,
  packageManagerOf,
  TASK_FILES,
} from './lookup.ts';
export {
  failingTestsIn,
  firstAssertionIn,
  ranNoTests,
  runnerNeverStarted,
  type TestCounts,
  type TestResult,
  testCountsIn,
  testResultIn,
} from './summaries.ts';
export { tasksIn } from './tasks.ts';
export { isAllTests, isCheckConfig, withTestParts } from './test-parts.ts';
export type { CheckKind } from './toolchain.ts';
