/** Recognises commands that test, build or lint, and tells how much of the project each one looks at. */
import { type SimpleCommand, simpleCommands } from '../../shell.ts';

export type CheckKind = 'test' | 'build' | 'lint';

export interface Check {
  /** Absent for a task whose name does not tell. */
  kind?: CheckKind;
  /** The runner and the name of one of the project's tasks, as in `mise test:ci`. */
  task?: string;
  /** Empty for the main suite. `e2e` for `npm run test:e2e`, which a pass of the main suite says nothing about. */
  suite: string;
  /** Absent where it could be any. */
  language?: string;
  /** The files and folders that it was limited to. None means everything. */
  targets: string[];
  /** The same for the names of tests. */
  filters: string[];
}

/** What may stand before the program itself: runners and a path. */
const PREFIX =
  /^(?:\w+=\S*\s+|(?:npx|bunx|uvx|bash|sh|(?:uv|poetry|pipenv|pdm|hatch) run(?: --(?:with|extra|group|python) \S+)*|docker[ -]compose (?:exec|run)(?: -\S+)* \S+|mise (?:exec|x)(?: \S+)*? --|(?:bundle|pnpm|npm|yarn) exec|\S*python[\d.]* -m)\s+(?:-\S+\s+)*|\S*\/)*/;

const TOOLS: [CheckKind, RegExp][] = [
  [
    'test',
    /^(?:pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|ctest|bats|gotestsum|playwright test|cypress run|rails test|(?:bun|deno) test(?!\S))\b|^(?:node|tsx) (?:\S+ )*--test\b|manage\.py test\b/,
  ],
  [
    'build',
    /^(?:tsc|vue-tsc|mypy|pyright|ty check|ninja|cmake --build|(?:vite|next) build|make(?: -j ?\d*| all)?$)(?![\w-])/,
  ],
  ['lint', /^(?:eslint|ruff check|flake8|pylint|biome (?:check|lint)|rubocop|golangci-lint)\b/],
];

/** These take their purpose as a subcommand. */
const BUILD_TOOL = /^(?:mix|cargo|go|dotnet|swift|zig|bazel|sbt|mvnw?|gradlew?|flutter|deno) /;
const TEST_SCRIPT =
  /^(?:(?:python[\d.]*|node|tsx|ruby) (?:\S*\/)?)?((?:[\w-]*[_.-]|run)?tests?(?:[_.-][\w-]*)?)\.(?:py|sh|[cm]?[jt]s|rb)\b/;

const LANGUAGES: [string, RegExp][] = [
  ['js', /^(?:npm|pnpm|yarn|bun|node|tsx|jest|vitest|mocha|ava|playwright|cypress|tsc|vue-tsc|eslint|biome)\b/],
  ['python', /^(?:python|pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint)/],
  ['go', /^(?:go|gotestsum|golangci-lint)\b/],
  ['rust', /^cargo\b/],
];

const PURPOSES: [CheckKind, RegExp][] = [
  [
    'test',
    /^(?!(?:build|clean|setup|install|lint|gen\w*)[:_-])(?:\S*[:_-])?(?:tests?|nextest|spec|verify|e2e)(?:[:_.-]|$)/,
  ],
  ['build', /^(?:\S*:)?(?:build|compile|check|type-?check|vet)(?::|$)/],
  ['lint', /^(?:\S*:)?(?:lint|clippy)(?:[:_-]|$)/],
];
const purposeOf = (name: string): CheckKind | undefined => PURPOSES.find(([, pattern]) => pattern.test(name))?.[0];

/** Of several checks, a test says more than a build, and a build more than a linter. */
export const weightiest = (checks: Pick<Check, 'kind'>[]): CheckKind | undefined =>
  PURPOSES.find(([kind]) => checks.some((check) => check.kind === kind))?.[0];

export function checkOf(command: SimpleCommand): Check | undefined {
  const checks = checksOf(command);
  const kind = weightiest(checks);
  return kind && checks.find((check) => check.kind === kind);
}

export const checkKind = (script: string): CheckKind | undefined => weightiest(checksIn(script));
export const checksIn = (script: string): Check[] => checksAmong(simpleCommands(script));

/** A check that follows a `cd` into a subfolder is limited to it. */
export function checksAmong(commands: SimpleCommand[]): Check[] {
  const checks: Check[] = [];
  let folder = '';
  for (const command of commands) {
    if (command.program === 'cd')
      folder = /^(?:[/~$-]|\.\.|\w:)/.test(command.args[0] ?? '~') ? '' : `${command.args[0]}`;
    checks.push(...checksOf(command).map((check) => limitedTo(folder, check)));
  }
  return checks;
}

function limitedTo(folder: string, check: Check): Check {
  const base = plainPath(folder);
  if (!base) return check;
  return { ...check, targets: check.targets.length ? check.targets.map((path) => `${base}/${path}`) : [base] };
}

function checksOf({ program, args }: SimpleCommand): Check[] {
  if (/^(?:ba|z)?sh$/.test(program) && /^-\w*c$/.test(args[0] ?? '')) return checksIn(args[1] ?? '');
  // The patterns go by spaces, so an argument must have none of its own.
  const line = [program, ...args.slice(0, 200)].map((word) => word.slice(0, 200).replace(/\s/g, '_')).join(' ');
  const bare = line.replace(PREFIX, '');
  if (
    /^\S+ (?:install|add|i|ci)(?: |$)(?<!^(?:make|just|task|mise) ci ?)| (?:--version|--help|--collect-only)(?: |$)/.test(
      bare,
    )
  )
    return [];
  const words = bare.split(' ');
  const found = toolCheck(bare, words);
  const tasks = found && !/^[tn]ox /.test(bare) ? [] : tasksCalled(words);
  if (!found && tasks.length === 0) return [];

  const language = LANGUAGES.find(([, pattern]) => pattern.test(bare))?.[0];
  const { targets, filters } = limitsIn(words);
  const checks = tasks.length ? tasks : [found];
  return checks.map((check) => ({ suite: '', language, targets, filters, ...check }));
}

function toolCheck(line: string, words: string[]): Partial<Check> | undefined {
  const script = TEST_SCRIPT.exec(line);
  // `run_tests.sh` is the suite, and `test_cart.py` is a part of it.
  if (script?.[1] && /^(?:run[_-]?)?(?:all[_-])?tests?$/.test(script[1])) return { kind: 'test' };
  if (script) return { kind: 'test', targets: [script[0].replace(/^.*[ /]/, '')] };

  const subcommands =
    BUILD_TOOL.test(line) && !/^\S+ (?:run|task|mod|doc|get|new|help|list|tool) /.test(line) ? words.slice(1, 6) : [];
  const kind =
    TOOLS.find(([, pattern]) => pattern.test(line))?.[0] ??
    subcommands.map(purposeOf).find((purpose) => purpose !== undefined);
  if (!kind) return undefined;
  if (/^go test .*-c |^cargo test .*--no-run/.test(`${line} `)) return { kind: 'build' };
  if (/^(?:playwright|cypress) /.test(line)) return { kind, suite: 'e2e' };
  // Go leaves out tagged tests unless it is asked for them.
  return { kind, suite: (kind === 'test' && / -tags[= ](\S+)/.exec(line)?.[1]) || '' };
}

const RUNNER = /^(?:npm|pnpm|yarn|bun|deno|make|just|task|mise|rake|composer|turbo|nx|poe|tox|nox)$/;
/** The word after one of these is no task. */
const TAKES_VALUE = /^(?:-[CFfw]|--(?:prefix|filter|workspace|cwd|dir|directory|file)|workspace)$/;

function tasksCalled([program = '', ...args]: string[]): Partial<Check>[] {
  if (!RUNNER.test(program)) return [];
  const runner = /^(?:pnpm|yarn|bun)$/.test(program) ? 'npm' : program;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const isName = (word: string, index: number): boolean =>
    /^[a-z][\w:.-]*$/i.test(word) &&
    !/^(?:run|run-script|r|task)$/.test(word) &&
    !TAKES_VALUE.test(word) &&
    !TAKES_VALUE.test(own[index - 1] ?? '');
  const names = own.filter(isName).map((name) => (runner === 'npm' && name === 't' ? 'test' : name));
  // `yarn jest` runs the program.
  const tool = runner === 'npm' && TOOLS.find(([, pattern]) => pattern.test(names.join(' ')));
  if (tool) return [{ kind: tool[0] }];

  return names.slice(0, /^(?:make|just|task|rake|turbo)$/.test(runner) ? 5 : 1).map((name) => {
    const isEnvironment = /^[tn]ox$/.test(runner) && /^py/.test(name);
    return {
      task: `${runner} ${name}`,
      kind: isEnvironment ? 'test' : purposeOf(name),
      suite: isEnvironment ? '' : suiteOf(name),
    };
  });
}

/** What is left of a task's name without the words that only say how the main suite is run. */
function suiteOf(name: string): string {
  const usual = /^(?:tests?|spec|unit|cov|coverage|run|once|verbose|race|build|lint|fix)$/;
  return name
    .split(/[:_.-]/)
    .filter((word) => !usual.test(word))
    .join(':');
}

const FILTER_FLAG = /^(?:-[kmtg]|-run|--grep|--filter|--tests|--test-name-pattern|--testNamePattern)$/;
const FOLDER_FLAG = /^(?:-[CFw]|--(?:prefix|workspace|package|cwd|dir|directory)|workspace)$/;
/** What follows these is written, or configures the run. */
const OTHER_FLAG = /^(?:-o|--?(?:config|coverprofile|junitxml|cov|import|require|timeout|tags))$/;

function limitsIn([program = '', ...args]: string[]): Pick<Check, 'targets' | 'filters'> {
  const words = args.flatMap((arg) => /^(-[\w-]+)=(.*)/.exec(arg)?.slice(1) ?? arg);
  const namesFolder = (flag: string): boolean => FOLDER_FLAG.test(flag) || (program === 'cargo' && flag === '-p');
  // In `cargo test parser` the last word picks tests, and in `make test lint` it is another task.
  const takesNames = /^(?:cargo|npm|pnpm|yarn|bun)$/.test(program);
  const targets: string[] = [];
  const filters: string[] = [];
  for (const [index, word] of words.entries()) {
    const before = words[index - 1] ?? '';
    if (/^-|^\w+=/.test(word) || OTHER_FLAG.test(before) || /\.(?:ini|toml|json|config\.\w+)$/.test(word)) continue;
    if (FILTER_FLAG.test(before)) filters.push(...word.replace(/[$^()]|\.\*$/g, '').split('|'));
    else if (before === '--' || namesFolder(before) || /\w\/|\/[\w.]|\w\.[a-z]|::/i.test(word))
      targets.push(plainPath(word));
    else if (takesNames && /^(?:test|nextest)$/.test(before) && word !== 'run' && word !== '.') filters.push(word);
  }
  return { targets: targets.includes('') ? [] : targets, filters: filters.filter(Boolean) };
}

/** `./cart/...` is `cart`, and `./...` is everything. */
const plainPath = (path: string): string => path.replace(/^\.(?:\/|$)/, '').replace(/\/?(?:\.\.\.)?$/, '');

export const isEverything = (suite: string): boolean => /^(?:all|ci|full)$/.test(suite);

/** Whether `wide` ran all that `narrow` did, so that its result replaces that one. */
export function includes(wide: Check, narrow: Check): boolean {
  if (wide.language && narrow.language && wide.language !== narrow.language) return false;
  const isInTargets = (path: string): boolean =>
    wide.targets.some((other) => path.includes(other) || other.endsWith(`/${path}`));
  if (wide.targets.length > 0 && !(narrow.targets.length > 0 && narrow.targets.every(isInTargets))) return false;
  // The tests of these languages are compiled with the code.
  if (wide.kind === 'test' && narrow.kind === 'build') return /^(?:go|rust)$/.test(narrow.language ?? '');

  const isInFilters = (name: string): boolean => wide.filters.some((other) => name.includes(other));
  if (wide.filters.length > 0 && !(narrow.filters.length > 0 && narrow.filters.every(isInFilters))) return false;
  // A tag adds to Go's main suite.
  const isTagged = wide.language === 'go' && !wide.task && narrow.suite === '';
  return wide.kind === narrow.kind && (wide.suite === narrow.suite || isTagged || isEverything(wide.suite));
}

/** The same for two command lines. */
export function covers(later: string, earlier: string): boolean {
  const wide = checksIn(later);
  const narrow = checksIn(earlier);
  const kind = weightiest(narrow);
  const deciding = narrow.filter((check) => check.kind === kind);
  return Boolean(kind) && deciding.every((check) => wide.some((other) => includes(other, check)));
}
