/** How a shell call went. A check's exit code may be that of a pipe or of the command after it, so its output counts too. */
import { isInBackground } from '../../clients/claude-code/results.ts';
import { isShellTool } from '../../clients/claude-code/tools.ts';
import type { Result } from '../../clients/claude-code/transcript.ts';
import { onlyReads, type SimpleCommand, simpleCommands } from '../../shell.ts';
import {
  type Check,
  type CheckKind,
  checkOf,
  checksAmong,
  checksIn,
  ranNoTests,
  runnerNeverStarted,
  strongestKind,
  testsPassedIn,
} from '../../toolchains/index.ts';
import { asText } from '../../values.ts';
import { sequelOf } from './sequel.ts';

/** A shell call that ran to its end in the foreground. */
export interface ShellRun {
  command: string;
  parts: SimpleCommand[];
  /** The checks that `passed` speaks of, and the strongest kind among them. */
  checks: Check[];
  check?: CheckKind;
  /** Absent if nothing tells. */
  passed?: boolean;
  /** Tests that passed before another check of the same call failed. */
  passedFirst?: Check[];
}

const FAILURE =
  /\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:--- )?(?:FAIL(?:ED)?|ERROR)\b|\bERROR task failed|^error: |^make.*\*\*\* |\berror(?: TS\d+|\[E\d+\]):|^\S+\.go:\d+:\d+: /m;
const SUCCESS = /\b(?:pass(?:ed|ing)?|ok|success(?:ful(?:ly)?)?|0 fail\w*)\b|[✓✔]/i;
const FILTERS = ['tail', 'head', 'grep', 'rg', 'tee', 'cat', 'sed'];

export function shellRunOf(result: Result): ShellRun | undefined {
  const { call, status, text } = result;
  const command = asText(call.input.command);
  if (!isShellTool(call.name) || !command || (status !== 'ok' && status !== 'failed')) return undefined;
  if (isInBackground(result)) return undefined;

  const { parts, named } = parsed(command);
  const testsPassed = named.length > 0 || parts.some(mayRunTests) ? testsPassedIn(text) : undefined;
  const checks = testsPassed === undefined ? named : withTests(named, parts);
  const run: ShellRun = { command, parts, checks, passed: status === 'ok' };
  if (checks.length === 0) return run;
  const excuse = testsPassed === undefined && text.length < 2000 ? text : '';
  if (runnerNeverStarted(excuse)) return { ...run, checks: [], passed: false };
  if (ranNoTests(excuse)) return { ...run, checks: [] };

  if (status === 'ok') run.passed = reallyPassed(run, text, testsPassed);
  else Object.assign(run, blame(run, text, testsPassed));
  if (testsPassed === false) run.checks = checks.filter(({ kind }) => kind === 'test');
  run.check = strongestKind(run.checks);
  return run;
}

interface Parse {
  parts: SimpleCommand[];
  named: Check[];
  /** The last of the parts that is a known check. */
  lastCheck?: SimpleCommand;
}

const MAX_PARSED = 200;
const parses = new Map<string, Parse>();

/** A session runs the same few commands again and again. */
function parsed(command: string): Parse {
  const known = parses.get(command);
  if (known) return known;
  if (parses.size >= MAX_PARSED) parses.clear();
  const parts = simpleCommands(command);
  const named = checksAmong(parts);
  const lastCheck = named.length ? parts.findLast((part) => checksAmong([part]).length > 0) : undefined;
  const parse = { parts, named, lastCheck };
  parses.set(command, parse);
  return parse;
}

/** These only show what some other run printed. */
function mayRunTests(command: SimpleCommand): boolean {
  const shows =
    /^(?:git|gh|glab|curl|wget|jq|awk|sed|sort|uniq|cut|tr|tee|less|diff|printf|export|source|rm|mkdir|chmod)$/;
  return !onlyReads(command) && !shows.test(command.program) && !command.args.includes('logs');
}

/** The output is that of tests, so one of the commands ran them. */
function withTests(checks: Check[], parts: SimpleCommand[]): Check[] {
  if (strongestKind(checks) === 'test') return checks;
  const wrapper = parts.findLast((part) => mayRunTests(part) && checksAmong([part]).length === 0);
  const last = checks.at(-1);
  if (wrapper) return [...checks, wrappedBy(wrapper)];
  return last ? [...checks.slice(0, -1), { ...last, kind: 'test' }] : [];
}

/** The tests that a wrapper's arguments name, as in `nix develop -c go test`. Else the wrapper is a suite of its own. */
function wrappedBy(wrapper: SimpleCommand): Check {
  const { program, args } = wrapper;
  for (const [index, arg] of args.slice(0, 30).entries()) {
    const inner = arg.includes(' ')
      ? checksIn(arg)
      : [checkOf({ ...wrapper, program: arg, args: args.slice(index + 1) })];
    const tests = inner.find((check) => check?.kind === 'test');
    if (tests) return tests;
  }
  const script = /^(?:(?:ba|z)?sh|python[\d.]*|node)$/.test(program) ? (args[0] ?? program) : program;
  return {
    kind: 'test',
    suite: script.replace(/^.*\/|\.\w+$/g, ''),
    task: `script ${script}`,
    targets: [],
    filters: [],
  };
}

/** For a call that exited 0. In `npm test | tail` that is the code of `tail`, so only the output tells, if anything does. */
function reallyPassed(
  { command, parts, checks }: ShellRun,
  output: string,
  testsPassed?: boolean,
): boolean | undefined {
  const last = parsed(command).lastCheck ?? parts.findLast(mayRunTests);
  if (!last) return testsPassed;
  const { keepsExitCode, echoedCode, isUnheard, isCut } = sequelOf(last, parts, command, output);
  // Passing tests may print the failures of runs that they start themselves, but not as their last word.
  if (!/[|;\n]/.test(command) && keepsExitCode)
    return testsPassed !== false || testsPassedIn(lastLines(output)) === true;
  if (testsPassed === false) return false;
  if (echoedCode !== undefined && checks.length === 1) return echoedCode === 0;

  const end = output.slice(-4000);
  if (!testsPassed && FAILURE.test(end)) return false;
  if (isCut) return undefined;
  // A build or a linter that has nothing to say has passed.
  const isQuietPass = strongestKind(checks) !== 'test' && !isUnheard;
  return testsPassed || keepsExitCode || isQuietPass || SUCCESS.test(end) || undefined;
}

function lastLines(output: string): string {
  const summary = output.trimEnd().split('\n').slice(-6).join('\n');
  // Go ends with a line for each package, and a passing one does not speak for the others.
  return summary.replace(/^ok\s.*/gm, '');
}

/** For a call that failed: which of its commands did. */
function blame({ parts, checks }: ShellRun, output: string, testsPassed?: boolean): Partial<ShellRun> {
  if (testsPassed === false || parts.length === 1) return {};
  const tests = checks.filter(({ kind }) => kind === 'test');
  const others = checks.filter(({ kind }) => kind !== 'test');
  const lastCheck = parts.findLastIndex((part) => checksAmong([part]).length > 0);
  const after = lastCheck < 0 ? [] : parts.slice(lastCheck + 1);
  const isSilent = /^(?:Exit code \d+)?\s*0?\s*$/.test(output);
  const foundNothing = isSilent && after.some(({ program }) => program === 'grep' || program === 'rg');
  const seemsFine =
    testsPassed || (tests.length === 0 && !FAILURE.test(output) && !/\w:\d+|\d:\d+ +error/.test(output));
  const failedLater = seemsFine && after.some(({ program }) => !FILTERS.includes(program));
  if (foundNothing || failedLater) return { passed: undefined };

  if (testsPassed && tests.length === 1 && checks.at(-1)?.kind !== 'test')
    return { checks: others, passedFirst: tests };
  const linters = checks.filter(({ kind }) => kind === 'lint');
  const stoppedAtLinter =
    !testsPassed &&
    linters.length > 0 &&
    /lint|\b\d+ (?:issues|problems)/.test(output) &&
    !/\b0 issues|\btest/i.test(output.replace(/\S*[./]\S*/g, ''));
  return stoppedAtLinter ? { checks: linters } : {};
}
