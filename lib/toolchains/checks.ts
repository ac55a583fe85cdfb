/** Recognises commands that test, build or lint, and tells how much of the project each one looks at. */
import { onlyReads, type SimpleCommand, simpleCommands } from '../shell.ts';
import {
  commandText,
  type Invocation,
  interpreterOf,
  type TaskCall,
  TOOLCHAINS,
  taskCallOf,
  toolchainFor,
  toolOf,
  withoutLaunchers,
} from './lookup.ts';
import type { CheckKind, Tool, Toolchain } from './toolchain.ts';

export interface Check {
  /** Absent for a task whose name does not tell. */
  kind?: CheckKind;
  /** Empty for the main suite. `e2e` for `npm run test:e2e`, which a pass of the main suite says nothing about. */
  suite: string;
  /** Set for a suite that a flag adds, as a tag does in Go. */
  addsToMainSuite?: boolean;
  /** Absent where it could be any. */
  language?: string;
  /** The files and folders that it was limited to. None means everything. */
  targets: string[];
  /** The same for the names of tests. */
  filters: string[];
}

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
export const strongestKind = (checks: Pick<Check, 'kind'>[]): CheckKind | undefined =>
  PURPOSES.find(([kind]) => checks.some((check) => check.kind === kind))?.[0];

export function checkOf(command: SimpleCommand): Check | undefined {
  const checks = checksOf(command);
  const kind = strongestKind(checks);
  return kind && checks.find((check) => check.kind === kind);
}

export const checksIn = (script: string): Check[] => [...checksAmong(simpleCommands(script)).values()].flat();

/** The checks of each command that has some. A check that follows a `cd` into a subfolder is limited to it. */
export function checksAmong(commands: SimpleCommand[]): Map<SimpleCommand, Check[]> {
  const checks = new Map<SimpleCommand, Check[]>();
  let folder = '';
  for (const command of commands) {
    if (command.program === 'cd')
      folder = /^(?:[/~$-]|\.\.|\w:)/.test(command.args[0] ?? '~') ? '' : `${command.args[0]}`;
    const own = onlyReads(command) ? [] : checksOf(command).map((check) => limitedTo(folder, check));
    if (own.length > 0) checks.set(command, own);
  }
  return checks;
}

/** The tests of a command that printed a summary, though its name does not say that it runs any. */
export function testsRunBy(command: Invocation): Check {
  const { program, args } = command;
  // A wrapper's arguments may name them, as in `nix develop -c go test`.
  const wrapped = args
    .slice(0, 30)
    .flatMap((arg, index) =>
      arg.includes(' ') ? checksIn(arg) : checksOf({ program: arg, args: args.slice(index + 1) }),
    );
  const tests = wrapped.find(({ kind }) => kind === 'test');
  if (tests) return tests;
  // A task such as `make check` is taken to run the main suite. Any other program is a suite of its own.
  const [task] = checksOf(command);
  const script = interpreterOf(program) || SHELL.test(program) ? (args[0] ?? program) : program;
  if (task) return { ...task, kind: 'test', suite: '' };
  return { kind: 'test', suite: script.replace(/^.*\/|\.\w+$/g, ''), targets: [], filters: [] };
}

function limitedTo(folder: string, check: Check): Check {
  const base = plainPath(folder);
  if (!base) return check;
  return { ...check, targets: check.targets.length ? check.targets.map((path) => `${base}/${path}`) : [base] };
}

const SHELL = /^(?:ba|z)?sh$/;
const CHECKS_NOTHING =
  /^\S+ (?:install|add|i|ci)(?: |$)(?<!^(?:make|just|task|mise|biome) ci ?)| (?:-h|--(?:version|help|list|listTests|collect-only|dry-run|init|showConfig|print-config))(?: |$)/;

function checksOf(launched: Invocation): Check[] {
  const command = withoutLaunchers(launched);
  const { program, args } = command;
  if (SHELL.test(program) && /^-\w*c$/.test(args[0] ?? '')) return checksIn(args[1] ?? '');
  const line = commandText(command);
  const tool = toolOf(command);
  if (CHECKS_NOTHING.test(line) || (tool && !tool.kind)) return [];

  const direct = tool ? toolCheck(tool, line) : (scriptCheck(command) ?? subcommandCheck(command));
  const call = taskCallOf(command);
  // tox and nox are test runners when no task is named.
  const tasks = call && (!direct || call.runner.testTasks) ? taskChecks(call) : [];
  const checks = tasks.length > 0 || !direct ? tasks : [direct];
  return checks.map((check) => ({ suite: '', ...limitsIn(line.split(' ')), ...check }));
}

function toolCheck(tool: Tool & { toolchain: Toolchain }, line: string): Partial<Check> {
  const { kind, suite = '', suiteFlag, toolchain } = tool;
  const added = suiteFlag && line.split(` ${suiteFlag}`)[1]?.split(/[= ]/)[1];
  return { kind, suite: added || suite, addsToMainSuite: added ? true : undefined, language: toolchain.language };
}

const TEST_SCRIPT = /(?:^|\/)(((?:[\w-]*[_.-]|run)?tests?(?:[_.-][\w-]*)?)\.(?:py|sh|[cm]?[jt]s|rb))$/;

function scriptCheck({ program, args }: Invocation): Partial<Check> | undefined {
  const interpreter = interpreterOf(program);
  const [script] = interpreter || SHELL.test(program) ? args.filter((arg) => !/^-[eux]+$/.test(arg)) : [program];
  const [, file, name = ''] = TEST_SCRIPT.exec(script?.slice(-200) ?? '') ?? [];
  if (!file) return undefined;
  // `run_tests.sh` is the suite, and `test_cart.py` is a part of it.
  const isSuite = /^(?:run[_-]?)?(?:all[_-])?tests?$/.test(name);
  return { kind: 'test', language: interpreter?.language, targets: isSuite ? [] : [file] };
}

function subcommandCheck({ program, args }: Invocation): Partial<Check> | undefined {
  const toolchain = TOOLCHAINS.find(({ buildTools }) => buildTools?.includes(program));
  if (!toolchain || /^(?:run|task|mod|doc|get|new|help|list|tool)$/.test(args[0] ?? '')) return undefined;
  const kind = args
    .slice(0, 5)
    .map((arg) => purposeOf(arg.slice(0, 200)))
    .find(Boolean);
  return kind && { kind, language: toolchain.language };
}

function taskChecks({ toolchain, runner, names }: TaskCall): Partial<Check>[] {
  const plainNames = names.filter((name) => /^[a-z][\w:.-]{0,200}$/i.test(name));
  return plainNames.slice(0, runner.takesManyTasks ? 5 : 1).map((name) => {
    const isMainSuite = runner.testTasks?.test(name);
    return {
      kind: isMainSuite ? 'test' : purposeOf(name),
      suite: isMainSuite ? '' : suiteOf(name),
      language: toolchain.language,
    };
  });
}

/** What is left of a task's name without the words that only say how the main suite is run. */
function suiteOf(name: string): string {
  const usual = /^(?:tests?|spec|check|verify|unit|cov|coverage|run|once|verbose|race|build|lint|fix)$/;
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

const isEverything = (suite: string): boolean => /^(?:all|ci|full)$/.test(suite);

/** Whether `wide` ran all that `narrow` did, so that its result replaces that one. */
export function includes(wide: Check, narrow: Check): boolean {
  if (wide.language && narrow.language && wide.language !== narrow.language) return false;
  const isInTargets = (path: string): boolean =>
    wide.targets.some((other) => path.includes(other) || other.endsWith(`/${path}`));
  if (wide.targets.length > 0 && !(narrow.targets.length > 0 && narrow.targets.every(isInTargets))) return false;
  if (wide.kind === 'test' && narrow.kind === 'build') return Boolean(toolchainFor(narrow.language).testsCompile);

  const isInFilters = (name: string): boolean => wide.filters.some((other) => name.includes(other));
  if (wide.filters.length > 0 && !(narrow.filters.length > 0 && narrow.filters.every(isInFilters))) return false;
  const isTagged = Boolean(wide.addsToMainSuite) && narrow.suite === '';
  return wide.kind === narrow.kind && (wide.suite === narrow.suite || isTagged || isEverything(wide.suite));
}
