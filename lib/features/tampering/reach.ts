/** Tells whether a check can have run a test. A program that is not known here may run any. */
import type { SimpleCommand } from '../../shell.ts';
import { interpreterOf, isTestPath, taskCallOf, toolOf } from '../../toolchains/index.ts';
import { covers } from './arguments.ts';
import type { Test } from './find-tests.ts';
import { frameworkOf } from './frameworks.ts';
import { isAt, leavesOut } from './runners.ts';
import { isTestFile, type Step } from './steps.ts';

const SHELL_UTILITY =
  /^(?:|cd|set|export|exit|echo|printf|true|false|:|test|\[\[?|grep|cat|head|tail|tee|ls|mkdir|rm|touch|sleep|git)$/;
const STATIC_TASK = /^(?:lint|format|fmt|type-?check)(?::|$)/;

/** Flags whose value is a file or folder that is not run as a test. */
const NOT_A_TARGET = /^--(?:ignore|exclude|deselect|import|require|test-dir)$/;
const TEST_SUBFOLDER = /^(?:\.\/)?(?:tests?|specs?)\/[\w/-]+$/;

export function reaches(steps: Step[], test: Test): boolean {
  const { path } = test;
  const commands = steps.flatMap((step) => step.commands);
  const runners = commands.filter((command) => mayRunTests(command) && !leavesOut(command, test));
  const targets = runners.flatMap(targetsOf);
  // The check starts in the project, so it runs a test elsewhere in the repository only if it names it.
  if (path.startsWith('../')) return targets.some((target) => target.startsWith('../') && covers(target, path));
  if (targets.some((target) => isAt(target.replace(/::.*/, ''), path))) return true;

  // In `npm test -- a.test.js`, one command names the files that another runs.
  if (targets.some((target) => isTestFile(target) && frameworkOf(target) === frameworkOf(path))) return false;
  const hasUnreadScript = steps.some(({ isShell }) => !isShell);
  return hasUnreadScript || runners.some((runner) => !targetsOf(runner).some(namesTests));
}

function mayRunTests(command: SimpleCommand): boolean {
  const { program, args } = command;
  const tool = toolOf(command);
  // A build tool that serves any language, such as Make, may have tests among its targets.
  if (tool) return tool.kind === 'test' || (tool.kind === 'build' && !tool.toolchain.language);
  const tasks = taskCallOf(command)?.names ?? [];
  if (tasks.length > 0 && tasks.every((name) => STATIC_TASK.test(name))) return false;
  const [script = ''] = args;
  const runsProduct = interpreterOf(program) && args.length === 1 && frameworkOf(script) && !isTestPath(script);
  return !runsProduct && !SHELL_UTILITY.test(program);
}

const targetsOf = ({ args }: SimpleCommand): string[] =>
  args.filter((arg, index) => !arg.startsWith('-') && !NOT_A_TARGET.test(args[index - 1] ?? ''));

const namesTests = (target: string): boolean => isTestFile(target.replace(/::.*/, '')) || TEST_SUBFOLDER.test(target);
