/**
 * How a shell call went. A check's result is an exit code that belongs to it, or else its runner's summary.
 * With neither, the result is unknown.
 */
import { isInBackground, type Result, shellCommand } from '../../clients/index.ts';
import { gitArguments, onlyReads, type SimpleCommand, simpleCommands } from '../../shell.ts';
import { memoize } from '../../text.ts';
import {
  type Check,
  checksAmong,
  ranNoTests,
  runnerNeverStarted,
  type TestResult,
  testResultIn,
  testsRunBy,
} from '../../toolchains/index.ts';
import { exitCodeOwners } from './exit-code.ts';

/** A shell call that ran to its end in the foreground. */
export interface ShellRun {
  command: string;
  parts: SimpleCommand[];
  /** The checks that it ran, by their result. Those that ran on stashed code are left out. */
  passing: Check[];
  failing: Check[];
  unknown: Check[];
  /** Absent if it exited 0, and the result of a check or of a command before a pipe is unknown. */
  passed?: boolean;
  /** Whether the work is in a stash after it. */
  isStashed: boolean;
}

/** `wasStashed` is the `isStashed` of the call before. */
export function shellRunOf(result: Result, wasStashed = false): ShellRun | undefined {
  const { call, status, text } = result;
  const command = shellCommand(call);
  if (!command || (status !== 'ok' && status !== 'failed')) return undefined;
  if (isInBackground(result)) return undefined;

  const { parts, named, owners } = parsed(command);
  const summary = named.size > 0 || parts.some(mayRunTests) ? testResultIn(text) : undefined;
  const mayHaveRunNothing = named.size > 0 && !summary && text.length < 2000;
  const checkedNothing = mayHaveRunNothing && (runnerNeverStarted(text) || ranNoTests(text));
  const checks = checkedNothing ? new Map<SimpleCommand, Check[]>() : withTests(named, parts, summary);
  const evidence = { parts, checks, owners, summary, output: text, exitedOk: status === 'ok' };
  const run = sortChecks(command, evidence, wasStashed);
  const hidesExitCode = parts.some((part) => part.next && !onlyReads(part) && !checks.has(part));
  if (status === 'failed' || run.failing.length > 0) run.passed = false;
  else if (!hidesExitCode && run.unknown.length === 0 && !checkedNothing) run.passed = true;
  return run;
}

function sortChecks(command: string, evidence: Evidence, isStashed: boolean): ShellRun {
  const run: ShellRun = { command, parts: evidence.parts, passing: [], failing: [], unknown: [], isStashed };
  for (const part of run.parts) {
    run.isStashed = isStashedAfter(part, run.isStashed);
    for (const check of run.isStashed ? [] : (evidence.checks.get(part) ?? [])) {
      const passed = resultOf(check, part, evidence);
      if (passed === undefined) run.unknown.push(check);
      else (passed ? run.passing : run.failing).push(check);
    }
  }
  return run;
}

type Checks = Map<SimpleCommand, Check[]>;

interface Parse {
  parts: SimpleCommand[];
  /** The checks that are known by their command. */
  named: Checks;
  owners: SimpleCommand[];
}

/** A session runs the same few commands again and again. */
const parsed = memoize(200, (command): Parse => {
  const parts = simpleCommands(command);
  const named = checksAmong(parts);
  return { parts, named, owners: named.size > 0 ? exitCodeOwners(command, parts) : [] };
});

function isStashedAfter(command: SimpleCommand, wasStashed: boolean): boolean {
  const [subcommand, action = 'push'] = gitArguments(command);
  if (subcommand !== 'stash') return wasStashed;
  return /^(?:pop|apply|branch)$/.test(action) ? false : wasStashed || /^(?:push|save|-)/.test(action);
}

/** The others only show what some other run printed. A commit's hooks may run tests, but a commit is no check. */
function mayRunTests(command: SimpleCommand): boolean {
  const shows = /^(?:git|gh|glab|curl|wget|jq|awk|sed|sort|uniq|cut|tr|tee|less|diff|printf|export|source|rm|mkdir)$/;
  const { program, args } = command;
  return !onlyReads(command) && !shows.test(program) && !args.includes('logs') && args[0] !== 'git';
}

const hasTests = (checks: Check[] = []): boolean => checks.some(({ kind }) => kind === 'test');

/** A summary shows that one of the commands ran tests, and in which language. */
function withTests(named: Checks, parts: SimpleCommand[], summary?: TestResult): Checks {
  if (!summary) return named;
  const inLanguage = (check: Check): Check =>
    check.kind === 'test' && !check.language ? { ...check, language: summary.language } : check;
  const checks: Checks = new Map([...named].map(([part, own]) => [part, own.map(inLanguage)]));
  if ([...named.values()].some(hasTests)) return checks;
  const runner = parts.findLast((part) => mayRunTests(part) && named.get(part)?.[0]?.kind !== 'lint');
  return runner ? checks.set(runner, [inLanguage(testsRunBy(runner))]) : checks;
}

interface Evidence extends Omit<Parse, 'named'> {
  checks: Checks;
  summary?: TestResult;
  output: string;
  exitedOk: boolean;
}

function resultOf({ kind }: Check, part: SimpleCommand, evidence: Evidence): boolean | undefined {
  const summary = kind === 'test' ? evidence.summary?.passed : undefined;
  const byExitCode = evidence.owners.includes(part) ? ownExitCode(part, evidence) : echoedExitCode(part, evidence);
  // Either a script hides the exit code, or passing tests print the failures of runs that they start themselves.
  if (byExitCode && summary === false) return undefined;
  if (byExitCode !== undefined) return byExitCode;
  return summary && (isCut(part, evidence.output) || isAmbiguous(part, evidence)) ? undefined : summary;
}

function ownExitCode(part: SimpleCommand, { owners, checks, summary, exitedOk }: Evidence): boolean | undefined {
  if (exitedOk) return true;
  const tests = owners.filter((owner) => hasTests(checks.get(owner)));
  // Tests that printed a summary show how far the line came.
  const reached = summary && tests[0] ? owners.indexOf(tests[0]) : 0;
  if (owners.indexOf(part) < reached) return true;
  const suspects = owners.slice(reached).filter(({ program }) => !NEVER_FAILS.test(program));
  const testsPassed = summary?.passed && tests.length === 1 && suspects.length > 1;
  const [suspect, another] = testsPassed ? suspects.filter((each) => each !== tests[0]) : suspects;
  // In `make test lint`, the exit code does not say which task failed.
  return suspect === part && !another && checks.get(part)?.length === 1 ? false : undefined;
}

/** A `cd` that fails is known by its error. */
const NEVER_FAILS = /^(?:cd|echo|tail|head|tee|export|true|)$/;

/** The line failed, and a passing summary may be that of the other tests in it. */
function isAmbiguous(part: SimpleCommand, { owners, checks, exitedOk }: Evidence): boolean {
  const tests = owners.flatMap((owner) => checks.get(owner) ?? []).filter(({ kind }) => kind === 'test');
  return !exitedOk && owners.includes(part) && tests.length > 1;
}

const pipeAfter = ({ next }: SimpleCommand): SimpleCommand[] => (next ? [next, ...pipeAfter(next)] : []);

/** For `npm test; echo "exit: $?"`, where the echo ends the line. */
function echoedExitCode(part: SimpleCommand, { parts, output }: Evidence): boolean | undefined {
  const echo = parts.at(-1);
  const isEchoed = echo?.program === 'echo' && parts.at(-2) === part && echo.args.join().includes('$?');
  const code = isEchoed ? /(\d+)\W*$/.exec(output.slice(-100))?.[1] : undefined;
  return code === undefined ? undefined : code === '0';
}

/** Whether a filter may have dropped the lines that tell of a failure. */
function isCut(part: SimpleCommand, output: string): boolean {
  return pipeAfter(part).some(({ program, args }) => {
    const line = args.join(' ');
    // The client trims blank lines from both ends.
    if (program === 'head') return output.split('\n').length + 2 >= Number(/\d+/.exec(line)?.[0] ?? 10);
    if (program === 'grep' || program === 'rg') return !/fail|(?:^| )-\w*v/i.test(line);
    return !/^(?:tail|tee|cat)$/.test(program);
  });
}
