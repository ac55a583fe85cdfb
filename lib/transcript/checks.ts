/** Recognises commands that test, build or lint: their results are the evidence of how work stands. */

export type CheckKind = 'test' | 'build' | 'lint';

/** What may stand before the program itself: variables, runners and a path. */
const PREFIX =
  /^(?:\w+=\S*\s+|(?:time|env|sudo|npx|bunx|uvx|bash|sh|timeout \S+|(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm|yarn) exec|\S*python[\d.]* -m)\s+(?:-\S+\s+)*|\S*\/)*/;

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

export function checkKind(command: string): CheckKind | undefined {
  const unquoted = (command.slice(0, 2000).split('<<')[0] ?? '').replace(/"[^"]*"|'[^']*'/g, '""');
  const programs = unquoted
    .split(/[;|&\n()]+/)
    .map((part) => part.replace(/\s+/g, ' ').trim().replace(PREFIX, ''))
    .filter((part) => !/ (?:--version|--help|install|add|--collect-only)(?: |$)/.test(part));
  return KINDS.find(([, pattern]) => programs.some((program) => pattern.test(program)))?.[0];
}

/** In `npm test | tail` the exit code is that of `tail`, so only the output tells of a failure. */
export function hidesFailure(command: string, output: string): boolean {
  const failure =
    /\b[1-9]\d* (?:failed|failing|errors?)\b|^(?:#|ℹ) fail [1-9]|^(?:--- )?FAIL(?:ED)?\b|\berror(?: TS\d+|\[E\d+\]):/m;
  return /[|;\n]/.test(command) && failure.test(output.slice(-4000));
}
