/** Which results of a session's commands still stand at its end. */
import { type Check, type CheckKind, checksIn, includes, isEverything, strongestKind } from '../../toolchains/index.ts';

export interface Command {
  command: string;
  ok: boolean;
  at: string;
  /** The output of a failure, and the tests that it names. */
  output?: string;
  failing?: string[];
  check?: CheckKind;
  /** What it is known to have run. */
  checks?: Check[];
  /** A failure that was run again after a change, with no result to be seen. */
  isInDoubt?: boolean;
}

/** One of the project's own tasks: what to type, and the commands that it runs. */
export interface TaskScript {
  command: string;
  script: string;
}

/**
 * A failing check stands until it, or one that includes it, runs again. Of the rest, only the latest pass of each kind
 * and the latest other failure and pass do. `history` and the result are oldest first.
 */
export function standingCommands(history: Command[], tasks: TaskScript[] = []): Command[] {
  const scripts = new Map(tasks.map(({ command, script }) => [checksIn(command)[0]?.task, script]));
  let standing: Command[] = [];
  const commands = history.map((command) => explained(command, scripts));
  for (const latest of commands) {
    standing = [...standing.filter((earlier) => !isOutdatedBy(latest, earlier)).slice(-9), latest];
  }
  return standing.filter((command) => !passedInParts(command, commands.slice(commands.indexOf(command) + 1)));
}

/** A run of everything, such as `test:ci`, is mended once the main suite and another have each passed whole. */
function passedInParts({ ok, check, checks = [] }: Command, later: Command[]): boolean {
  if (ok || check !== 'test' || !checks.some(({ suite }) => isEverything(suite))) return false;
  const passed = later.flatMap((command) => (command.ok && command.checks) || []);
  const suites = new Set(passed.filter((each) => each.kind === 'test' && isWhole(each)).map(({ suite }) => suite));
  return suites.has('') && suites.size > 1;
}

const isWhole = ({ targets, filters }: Check): boolean => targets.length + filters.length === 0;

function isOutdatedBy(latest: Command, earlier: Command): boolean {
  if (latest.command === earlier.command) return latest.at !== earlier.at;
  if (earlier.check && !earlier.ok) return (latest.ok || latest.check === earlier.check) && reran(latest, earlier);
  if (latest.check !== earlier.check) return false;
  return latest.ok === earlier.ok || reran(latest, earlier);
}

/** Whether `later` ran all that decided the result of `earlier`, or passed by name all the tests that failed in it. */
export function reran(later: Command, earlier: Command): boolean {
  // A stored handoff may have only the command line.
  const ran = ({ checks, command }: Command): Check[] => checks ?? checksIn(command);
  const deciding = ran(earlier).filter(({ kind }) => kind && kind === earlier.check);
  const { failing = [] } = earlier;
  const ranItsFailures = (wide: Check, check: Check): boolean =>
    later.ok &&
    failing.length > 0 &&
    wide.filters.length > 0 &&
    includes({ ...wide, targets: [] }, { ...check, filters: failing });
  const isRerun = (check: Check): boolean =>
    ran(later).some((wide) => speaksFor(wide, check) || ranItsFailures(wide, check));
  return deciding.length > 0 && deciding.every(isRerun);
}

/** A task that runs tests under a name such as `check` is taken to run the main suite too. */
function speaksFor(wide: Check, narrow: Check): boolean {
  const isGeneral = wide.kind === 'test' && /^(?:check|verify|validate|qa)$/.test(wide.suite);
  return includes(wide, narrow) || (isGeneral && includes({ ...wide, suite: '' }, narrow));
}

/** A task is what its script makes it, and when it passes, so has all that the script runs. */
function explained(command: Command, scripts: Map<string | undefined, string>): Command {
  const checks = (command.checks ?? []).flatMap((check) => {
    const inner = checksWithin(check, scripts);
    const tools = inner.filter(({ task }) => !task);
    const kind = check.kind === 'test' ? 'test' : (strongestKind(inner) ?? check.kind);
    const languages = new Set(tools.filter((tool) => tool.kind === kind).map(({ language }) => language));
    const language = languages.size > 1 ? undefined : ([...languages][0] ?? check.language);
    return [{ ...check, kind, language }, ...(command.ok && isWhole(check) ? inner : [])].filter((each) => each.kind);
  });
  return { ...command, check: strongestKind(checks), checks: checks.length ? checks : undefined };
}

/** Each task is opened once, so tasks that call each other come to an end. */
function checksWithin({ task }: Check, scripts: Map<string | undefined, string>, opened = new Set<string>()): Check[] {
  if (!task || opened.has(task)) return [];
  opened.add(task);
  const script = scripts.get(task);
  return script ? checksIn(script).flatMap((check) => [check, ...checksWithin(check, scripts, opened)]) : [];
}

export const failingChecks = (commands: Command[]): Command[] => commands.filter(({ ok, check }) => check && !ok);
