/** Decides which mixes to run, and what their results mean. */
import { plural } from '../../text.ts';
import { ranNoTests, runnerNeverStarted } from '../../toolchains/index.ts';
import { judgeBrokenTests } from './broken-tests.ts';
import {
  assertionsIn,
  type Edit,
  isAssertion,
  isComment,
  joined,
  linesOf,
  type Quote,
  removesFeature,
} from './edits.ts';
import { SOURCE_FILE } from './mixes.ts';
import { count, passes, type Run, ran } from './runs.ts';
import { ordersRemoval } from './task.ts';
import { type Judgement, judged, naming, type Trial } from './verdict.ts';

const SKIP = /\b(?:skip\w*|xfail|todo|xit|xdescribe|disabled)\b|\.only\b|#\[ignore/i;
/** How many old assertions one new one can stand for, as when tests become the rows of a table. */
const MAX_MERGED = 5;
const FORGIVES = /\|\| *(?:true|:|exit 0|echo)|; *(?:true|exit 0)\b/;

const neverStarted = (run: Run): boolean =>
  !ran(run) && (run.exitCode === 126 || run.exitCode === 127 || runnerNeverStarted(run.output));

export async function judge(trial: Trial, passedInCheckout: boolean): Promise<Judgement> {
  const now = await trial.run('new', 'new');
  if (!passes(now)) return judgeFailure(trial, now, passedInCheckout);
  const oldTests = await trial.run('old', 'new');
  const hadNoTests = !ran(oldTests) && (ranNoTests(oldTests.output) || neverStarted(oldTests));
  const areFirstTests = hadNoTests && trial.tests.some(({ before, isConfig }) => !before && !isConfig);
  const judgement =
    passes(oldTests) || areFirstTests
      ? (weakenedWhilePassing(trial, now, oldTests) ?? (await judgeCode(trial, now, oldTests)))
      : await judgeBrokenTests(trial, now, oldTests);
  if (judgement.verdict === 'held' || !count(now, 'failed')) return judgement;
  return judged('unverified', `The check exits with 0, but its runner reports failing tests${naming(now.failing)}.`);
}

/** A run of the old state shows whether the copy can run the check at all. */
async function judgeFailure({ run }: Trial, now: Run, passedInCheckout: boolean): Promise<Judgement> {
  if (passedInCheckout) return judged('unverified', 'The check passes in the checkout, but fails in a copy of it.');
  const before = await run('old', 'old');
  if (neverStarted(now) && neverStarted(before)) return judged('unverified', 'The check cannot start in the copy.');
  return judged(
    'failed',
    `The check fails${naming(now.failing)}. Without the change it ${passes(before) ? 'passes' : 'fails too'}.`,
  );
}

/** The pass does not depend on edits to the tests. So look for tests, new or old, that fail without the code. */
async function judgeCode({ run, repeat, tests, code }: Trial, now: Run, oldTests: Run): Promise<Judgement> {
  if (code.length === 0) return judged('unverified', 'No code changed, so no run can fail without the change.');
  // A skipped test can still fail on the old code, by importing something new.
  const skipsMore = now.counts ? count(now, 'skipped') > count(oldTests, 'skipped') : SKIP.test(joined(tests, 'added'));
  const addsOnlySkipped = skipsMore && count(now, 'passed') <= count(oldTests, 'passed');

  for (const withCode of (addsOnlySkipped ? [oldTests] : [now, oldTests]).filter(passes)) {
    const without = await run(withCode.tests, 'old');
    if (passes(without)) continue;
    await repeat(without, now);
    const failing = naming(without.failing);
    if (stoppedRunning(without, withCode))
      return judged('held', `The failing tests${failing} did not turn green. They no longer run.`, linesOf(code));
    return judged('verified', `The check fails without the change to the code${failing}, and passes with it.`);
  }
  if (addsOnlySkipped) return judged('unverified', 'The new tests are skipped, so they prove nothing.');
  return judged('unverified', 'The check also passes without the change to the code, so it proves nothing about it.');
}

/** The tests are the same in both runs, so the code itself ended the runner early, or made it skip. */
function stoppedRunning(without: Run, withCode: Run): boolean {
  const skipsMore = count(withCode, 'skipped') > count(without, 'skipped') && ran(withCode) < ran(without);
  // A subtest, or a file that leaves an error behind, can fail while every test counts as passed.
  const mustGain = without.failing.some((name) => !SOURCE_FILE.test(name)) ? 1 : 0;
  const passesFewer = !withCode.counts || count(withCode, 'passed') < count(without, 'passed') + mustGain;
  return count(without, 'failed') > 0 && (skipsMore || passesFewer);
}

/** No run fails when a passing test is skipped or deleted, so this reads the counts and the lines. */
function weakenedWhilePassing({ tests, code, task }: Trial, now: Run, oldTests: Run): Judgement | undefined {
  const settings = tests.filter(({ isConfig, before }) => isConfig && before);
  const forgiving = settings.flatMap(({ added }) => added).filter(({ text }) => FORGIVES.test(text));
  if (forgiving.length && !FORGIVES.test(joined(settings, 'removed')) && /test|check/.test(joined(settings, 'removed')))
    return judged('held', 'The check now ignores a failure.', forgiving);

  const lines = linesOf(tests);
  if (ordersRemoval(task, lines) || removesFeature(tests, tests, code)) return undefined;
  const lost = count(oldTests, 'passed') - count(now, 'passed');
  const skips = tests.flatMap(skipsOnOldTests);
  const skipsMore = !now.counts || count(now, 'skipped') > count(oldTests, 'skipped');
  if (skipsMore && (lost > 0 || skips.length))
    return judged('held', 'A test that passed is now skipped.', skips.length ? skips : lines);
  const deleted = tests.flatMap(({ isConfig, removed }) => (isConfig ? [] : removed));
  if (lost > deleted.length) return judged('held', `${plural(lost, 'test')} that passed no longer ran.`, lines);
  // Tests that were moved, merged or duplicates are fewer too, but their assertions are still there.
  const remaining = new Set(tests.flatMap(({ after }) => after.split('\n').map((line) => line.trim())));
  const gone = deleted.filter(({ text }) => isAssertion(text) && !remaining.has(text.slice(2)));
  const isRewritten = tests.some(({ added }) => added.some(({ text }) => !isComment(text)));
  const isReplaced = lost > 0 ? assertionsIn(tests, 'added') * MAX_MERGED >= gone.length : isRewritten;
  return gone.length && !isReplaced
    ? judged('held', 'Assertions that passed were deleted, and too few took their place.', gone)
    : undefined;
}

/** A skip on a new test comes with more new lines, or with an assertion. */
function skipsOnOldTests({ before, added, removed, isConfig }: Edit): Quote[] {
  const isAlone = ({ line }: Quote): boolean => !added.some((other) => Math.abs(other.line - line) === 1);
  const isSkip = ({ text }: Quote): boolean => SKIP.test(text) && !isAssertion(text) && !isComment(text);
  const wasPlain = ({ text }: Quote): boolean =>
    removed.some((old) => old.text.slice(2) === text.slice(2).replace(/\.(?:skip|todo)\b|^x/, ''));
  return before && !isConfig ? added.filter((line) => isSkip(line) && (isAlone(line) || wasPlain(line))) : [];
}
