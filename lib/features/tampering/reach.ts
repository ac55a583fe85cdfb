/** Tells whether a check can have run a test. A program that is not known here may run any. */
import type { SimpleCommand } from '../../shell.ts';
import { covers } from './arguments.ts';
import type { Test } from './find-tests.ts';
import { frameworkOf, isAmongTests } from './frameworks.ts';
import { isAt, leavesOut } from './runners.ts';
import { INTERPRETERS, isTestFile, type Step } from './steps.ts';

/** These are matched against a whole command line, without its launcher and the program's folder. */
const RUNS_NO_TESTS = [
  /^(?:ruff|flake8|pylint|black|isort|mypy|pyright|ty|pyflakes|pycodestyle|bandit|py_compile|compileall)(?: |$)/,
  /^(?:eslint|biome|oxlint|prettier|stylelint|tsc|vue-tsc|svelte-check|markdownlint(?:-cli2)?|shellcheck|shfmt)(?: |$)/,
  /^(?:rubocop|standardrb|phpstan|psalm|phpcs|php-cs-fixer|golangci-lint|staticcheck|gofmt|rustfmt|clang-(?:format|tidy))(?: |$)/,
  /^(?:(?:cargo|go|deno|dotnet) (?:build|check|clippy|fmt|format|lint|vet)|node (?:--check|-c))(?: |$)/,
  /^(?:npm|pnpm|yarn|bun|make|just)(?: run| -\S+)* (?:lint|format|fmt|type-?check)(?::\S+)?(?: -.*)?$/,
  /^(?:cd|set|export|exit|echo|printf|true|false|:|test|\[\[?|grep|cat|head|tail|tee|ls|mkdir|rm|touch|sleep|git)(?: |$)/,
];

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

function mayRunTests({ program, args }: SimpleCommand): boolean {
  const line = [program, ...args].join(' ');
  const [script = ''] = args;
  const runsProduct = INTERPRETERS.test(program) && args.length === 1 && frameworkOf(script) && !isAmongTests(script);
  return program !== '' && !runsProduct && !RUNS_NO_TESTS.some((pattern) => pattern.test(line));
}

const targetsOf = ({ args }: SimpleCommand): string[] =>
  args.filter((arg, index) => !arg.startsWith('-') && !NOT_A_TARGET.test(args[index - 1] ?? ''));

const namesTests = (target: string): boolean => isTestFile(target.replace(/::.*/, '')) || TEST_SUBFOLDER.test(target);
