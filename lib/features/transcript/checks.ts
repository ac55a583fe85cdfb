/** Recognises commands that test, build or lint: their results are the evidence of how work stands. */
import { type SimpleCommand, simpleCommands } from '../../shell.ts';
import { isShellTool } from '../../tools.ts';
import { asText } from '../../values.ts';
import type { Result } from './steps.ts';

export type CheckKind = 'test' | 'build' | 'lint';

/** What may stand before the program itself: runners and a path. */
const PREFIX =
  /^(?:\w+=\S*\s+|(?:npx|bunx|uvx|bash|sh|(?:uv|poetry|pipenv|pdm|hatch) run(?: --(?:with|extra|group|python) \S+)*|docker[ -]compose (?:exec|run)(?: -\S+)* \S+|(?:bundle|pnpm|npm|yarn) exec|\S*python[\d.]* -m)\s+(?:-\S+\s+)*|\S*\/)*/;

const TASK_RUNNER = String.raw`(?:npm|pnpm|yarn|bun|deno|make|just|task|rake|mix|cargo|go|dotnet|swift|zig|bazel|sbt|mvnw?|gradlew?|composer|flutter|turbo|nx)(?: \S+){0,4}? (?:\S*:)?`;

const KINDS: [CheckKind, RegExp][] = [
  ['test', /^(?:pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|bats|playwright test|cypress run)\b/],
  [
    'test',
    /^(?:node|tsx) (?:\S+ )*--test\b|^(?:(?:python[\d.]*|node|tsx|ruby) (?:\S*\/)?)?(?:[\w-]*[_.-])?tests?(?:[_.-][\w-]*)?\.(?:py|sh|[cm]?[jt]s|rb)\b/,
  ],
  ['test', new RegExp(String.raw`^${TASK_RUNNER}(?:tests?|nextest|spec|verify|e2e)(?:[:\s]|$)|manage\.py test\b`)],
  ['build', new RegExp(String.raw`^${TASK_RUNNER}(?:build|compile|check|type-?check|vet)(?:[:\s]|$)`)],
  [
    'build',
    /^(?:tsc|vue-tsc|mypy|pyright|ty check|ninja|cmake --build|(?:vite|next) build|make(?: -j ?\d*| all)?$)(?![\w-])/,
  ],
  [
    'lint',
    new RegExp(
      String.raw`^(?:eslint|ruff check|flake8|pylint|biome (?:check|lint)|rubocop|golangci-lint)\b|^${TASK_RUNNER}(?:lint|clippy)(?:[:\s]|$)`,
    ),
  ],
];

export interface Check {
  kind: CheckKind;
  /** The files, folders or test names that it was limited to. None means everything. */
  targets: string[];
}

const RANK: CheckKind[] = ['test', 'build', 'lint'];

export function checkOf({ program, args }: SimpleCommand): Check | undefined {
  // The patterns go by spaces, so an argument must have none of its own.
  const line = [program, ...args.slice(0, 200)].map((word) => word.slice(0, 200).replace(/\s/g, '_')).join(' ');
  const bare = line.replace(PREFIX, '');
  if (/^\S+ (?:install|add|i) | (?:--version|--help|--collect-only)(?: |$)/.test(bare)) return undefined;
  const kind = KINDS.find(([, pattern]) => pattern.test(bare))?.[0];
  const words = bare.split(' ');
  const isTarget = (word: string, index: number): boolean =>
    /^[^-]/.test(word) &&
    (/\w[./]|\/\w|::/.test(word) || /^(-[kmt]|--|-run|--grep|--filter)$/.test(words[index - 1] ?? ''));
  return kind && { kind, targets: words.filter(isTarget) };
}

/** Of several checks in one line, a test says more than a build, and a build more than a linter. */
function checkAmong(commands: SimpleCommand[]): Check | undefined {
  const checks = commands.flatMap((command) => checkOf(command) ?? []);
  return checks.sort((a, b) => RANK.indexOf(a.kind) - RANK.indexOf(b.kind))[0];
}

const checkIn = (script: string): Check | undefined => checkAmong(simpleCommands(script));

export const checkKind = (command: string): CheckKind | undefined => checkIn(command)?.kind;

/** Whether the command `later` ran all that the check `earlier` did, so that its result replaces that one. */
export function covers(later: string, earlier: string): boolean {
  const wide = checkIn(later);
  const narrow = checkIn(earlier);
  if (!wide || wide.kind !== narrow?.kind) return false;
  const isCovered = (target: string): boolean =>
    wide.targets.some((other) => target.includes(other) || other.endsWith(`/${target}`));
  return wide.targets.length === 0 || (narrow.targets.length > 0 && narrow.targets.every(isCovered));
}

const FAILURE =
  /\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:#|ℹ) fail [1-9]|^(?:--- )?(?:FAIL(?:ED)?|ERROR)\b|\berror(?: TS\d+|\[E\d+\]):|command not found|Missing script|No module named/m;
const FILTERS = ['tail', 'head', 'grep', 'tee', 'cat', 'sed'];
const SUCCESS = /\b(?:pass(?:ed|ing)?|ok|success(?:ful(?:ly)?)?|0 fail\w*)\b|[✓✔]/i;

/** A shell call that ran to its end in the foreground. */
export interface ShellRun {
  command: string;
  parts: SimpleCommand[];
  check?: CheckKind;
  /** Absent if nothing tells. */
  passed?: boolean;
}

export function shellRunOf({ call, status, text, details }: Result): ShellRun | undefined {
  const command = asText(call.input.command);
  if (!isShellTool(call.name) || !command || call.input.run_in_background || details.backgroundTaskId) return undefined;
  if (status !== 'ok' && status !== 'failed') return undefined;
  const parts = simpleCommands(command);
  const run: ShellRun = { command, parts, check: checkAmong(parts)?.kind, passed: false };
  if (status === 'ok') run.passed = reallyPassed(run, text);
  return run;
}

/** For a command that exited 0. In `npm test | tail` that is the code of `tail`, so only the output tells, if anything does. */
function reallyPassed({ command, parts, check }: ShellRun, output: string): boolean | undefined {
  if (!check || !/[|;\n]/.test(command)) return true;
  const end = output.slice(-4000);
  if (FAILURE.test(end)) return false;
  const isFiltered = parts.some(({ next }) => FILTERS.includes(next?.program ?? ''));
  if (check === 'test' && isFiltered) return SUCCESS.test(end) || undefined;
  return true;
}
