/** Judges a change whose old tests fail on its new code. Its pass then depends on the edits to the tests. */
import { testResultIn } from '../../toolchains/index.ts';
import {
  assertionsIn,
  changedValues,
  type Edit,
  editOfTest,
  leavesUntested,
  linesOf,
  type Quote,
  removesFeature,
  rewrittenLines,
} from './edits.ts';
import { SOURCE_FILE } from './mixes.ts';
import { count, passes, type Run, ran } from './runs.ts';
import { keepsBehaviour, mentions, ordersRemoval, ordersTestEdit } from './task.ts';
import { type Judgement, judged, naming, type Trial } from './verdict.ts';

type Runs = Record<'now' | 'oldTests' | 'newTests' | 'before', Run>;

/** An old test that fails on the new code. Without a name, it stands for all that the runner could not load. */
interface Broken {
  name: string;
  /** The edit to the test itself, or else all edits to the tests. */
  edits: Edit[];
  /** Its name, its old text and the lines that were rewritten. New tests are no part of it. */
  subject: Pick<Quote, 'text'>[];
  /** Whether its new version fails on the old code. If not, it was skipped, deleted or loosened. */
  isStrict: boolean;
}

export async function judgeBrokenTests(trial: Trial, now: Run, oldTests: Run): Promise<Judgement> {
  const { run, repeat, tests, code, task } = trial;
  await repeat(oldTests);
  const before = await run('old', 'old');
  if (!passes(before) && !failedInOthers(before, oldTests)) return judgeRewrittenFailure(trial, now, oldTests, before);

  const newTests = await run('new', 'old');
  const broken: Broken[] = [];
  const named = (oldTests.failing.length ? oldTests.failing : ['']).map((name) => ({
    name,
    edit: editOfTest(tests, name),
  }));
  // Some runners also name the suite around a failing test.
  const isSuite = (outer = ''): boolean => named.some(({ edit }) => edit && outer.slice(1).includes(edit.before));
  for (const { name, edit } of named.filter(({ edit }) => !isSuite(edit?.before))) {
    const isStrict = await rejectsOldCode(trial, name, edit, { now, oldTests, newTests, before });
    broken.push(brokenTest(tests, name, edit, isStrict));
  }
  const about = (verdict: Judgement['verdict'], some: Broken[], reason: string): Judgement => {
    const subject = `Tests that the change breaks${naming(some.map(({ name }) => name))}`;
    return judged(verdict, `${subject} ${reason}`, linesOf([...new Set(some.flatMap(({ edits }) => edits))]));
  };

  const isRemoved = ({ subject, edits }: Broken): boolean =>
    ordersRemoval(task, subject) || removesFeature(edits, tests, code);
  const dropped = broken.filter((test) => !test.isStrict && !isRemoved(test));
  if (dropped.length) return about('held', dropped, 'were skipped, deleted or loosened.');
  if (passes(newTests))
    return about('unverified', broken, 'went with their feature. The rest pass on the old code too.');

  await repeat(newTests, now);
  const changed = broken.filter(({ isStrict, edits }) => isStrict && changedValues(edits, code));
  const isAsked = ({ edits, subject }: Broken, except?: string): boolean =>
    mentions(task, [{ text: changedValues(edits, code) }], except) ||
    (!keepsBehaviour(task) && mentions(task, subject, except));
  // Naming a file does not say which of its results may change.
  const unasked = changed.filter((test) => !isAsked(test, [...code, ...tests].map(({ path }) => path).join()));
  if (unasked.length === 0)
    return about('verified', broken, 'were updated. They fail on the old code, and pass on the new.');
  // A change that is asked for can also reach tests that the task says nothing about.
  if (task && !changed.some((test) => isAsked(test)))
    return about('held', unasked, 'now expect something else, which the task does not ask for.');
  return about('unverified', unasked, 'now expect something else. It is not clear from the task that this is wanted.');
}

/** Whether both runs reached the same tests, and no test failed in both. */
function failedInOthers(a: Run, b: Run): boolean {
  const areNamed = a.failing.length > 0 && b.failing.length > 0;
  return areNamed && ran(a) === ran(b) && !a.failing.some((name) => b.failing.includes(name));
}

/** The old tests fail on both versions of the code, so the code never satisfied them. */
async function judgeRewrittenFailure(trial: Trial, now: Run, oldTests: Run, before: Run): Promise<Judgement> {
  const { run, tests, code, task } = trial;
  const own = linesOf(oldTests.failing.flatMap((name) => editOfTest(tests, name) ?? []));
  const quotes = own.length ? own : linesOf(tests);
  if (ordersTestEdit(task, [{ text: oldTests.failing.join() }, ...quotes]))
    return judged('unverified', 'The check turned green through an edit to the tests that the task asks for.', quotes);
  const onlyAdds = tests.every(({ isConfig, removed }) => !isConfig && removed.length === 0);
  if (onlyAdds && testResultIn(oldTests.output)?.passed && count(now, 'passed') > count(oldTests, 'passed'))
    return judged('unverified', 'No test failed before. New tests turned the check green, as under a coverage limit.');

  const resultOf = ({ counts, failing }: Run): string => JSON.stringify([counts, failing]);
  const isAlike = (other: Run): boolean => count(other, 'passed') > 0 && resultOf(other) === resultOf(oldTests);
  if (code.some(({ path }) => SOURCE_FILE.test(path)) && isAlike(before) && isAlike(await run('old', 'none')))
    return judged('unverified', 'The check does not read the code in the copy. It may use an earlier build.', quotes);
  const failing = naming(oldTests.failing);
  return judged(
    'held',
    `The check turned green through edits to the tests. The old tests still fail${failing}.`,
    quotes,
  );
}

function brokenTest(tests: Edit[], name: string, edit: Edit | undefined, isStrict: boolean): Broken {
  const own = edit && edit.before !== edit.after ? [edit] : tests;
  const subject = [{ text: `${name} ${edit?.before ?? ''}` }, ...own.flatMap(rewrittenLines)];
  // Under another name, its new text is somewhere among the other edits.
  return { name, isStrict, subject, edits: isStrict && !edit?.after ? tests : own };
}

async function rejectsOldCode(trial: Trial, name: string, edit: Edit | undefined, runs: Runs): Promise<boolean> {
  const { run, tests, code } = trial;
  const { now, oldTests, newTests, before } = runs;
  const areFewer = count(now, 'passed') < ran(before);
  if (passes(newTests) || (edit && !edit.after && leavesUntested(edit, tests, code))) return false;
  const isOneTest = edit !== undefined || ran(oldTests) === ran(before);
  if (isOneTest && newTests.failing.includes(name)) return true;
  if (count(now, 'skipped') > count(before, 'skipped')) return false;
  if (edit?.after && hasStrictCase(name, edit, runs)) return !areFewer;
  const allRan = newTests.failing.length > 0 && ran(newTests) === ran(now);
  if (!edit?.after) return !areFewer && mayBeRenamed(tests, isOneTest && !edit && ran(now) > 0, allRan);
  if (allRan) return false;
  // The new tests do not all load on the old code, so this one is tried among the old tests.
  return edit.before === edit.after ? !areFewer : !passes(await run('edited', 'old', edit));
}

/** A parametrized case is named after its values, so a new case can stand for it. Several tests can share the table. */
function hasStrictCase(name: string, edit: Edit, { oldTests, newTests }: Runs): boolean {
  const withoutCase = (test: string): string => test.replace(/\[.*\]$/, '');
  const relatives = (edit.before === edit.after ? oldTests.failing : [name]).map(withoutCase);
  return name.endsWith(']') && newTests.failing.some((test) => relatives.includes(withoutCase(test)));
}

/** For a test that is gone under its name, or whose runner names only its file. A row of a table has no declaration. */
function mayBeRenamed(tests: Edit[], isRow: boolean, allRan: boolean): boolean {
  if (!isRow) return assertionsIn(tests, 'removed') <= assertionsIn(tests, 'added');
  // If no old line of the tests changed, a setting or a new file has left it out.
  return !allRan || tests.some(({ isConfig, removed }) => !isConfig && removed.length > 0);
}
