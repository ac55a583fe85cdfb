import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { compareLanes } from '../../bin/support/report/lanes.ts';
import { signFlip, sum } from '../../bin/support/report/statistics.ts';
import { includesAll, includesNone } from '../support/project.ts';
import { simulate } from '../support/simulation.ts';

const runs = (lane, wins, losses, fields) =>
  Array.from({ length: wins + losses }, (_, n) => ({
    lane,
    outcome: n < wins ? 'succeeded' : 'failed',
    active_seconds: n + 1,
    tokens: null,
    cost_usd: null,
    ...fields,
  }));

/** On every task, `a` always succeeds for $1, and the others always fail for $2. */
const sweep = (tasks, repeats, others = ['b']) =>
  Array.from({ length: tasks }, (_, n) => [
    ...runs('a', repeats, 0, { task: `t${n}`, cost_usd: 1, model: 'large' }),
    ...others.flatMap((lane) => runs(lane, 0, repeats, { task: `t${n}`, cost_usd: 2, model: 'small' })),
  ]).flat();

test('with one task, the intervals and the test agree with textbook values, and few runs name no winner', () => {
  const { lanes, comparisons, verdict, winner } = compareLanes([...runs('a', 8, 2), ...runs('b', 1, 5)]);
  assert.deepEqual([lanes[0].success_rate, winner], [{ value: 0.8, low: 0.4902, high: 0.9433 }, 'a']);
  assert.equal(lanes[0].active_seconds.high.toFixed(2), '7.67');
  assert.equal(comparisons[0].p.toFixed(3), '0.035');
  includesAll(verdict, 'holds for that task only');
  assert.equal(compareLanes([...runs('a', 4, 1), ...runs('b', 2, 3)]).winner, null);
  assert.match(compareLanes([...runs('a', 4, 0), ...runs('b', 0, 40)]).verdict, /^Too few runs/);
});

test('the permutation test gives what listing every choice of signs gives', () => {
  const differences = fc.array(fc.integer({ min: -6, max: 6 }), { maxLength: 9 });
  const agrees = (values) => {
    const sums = values.reduce((all, value) => all.flatMap((each) => [each + value, each - value]), [0]);
    const listed = sums.filter((each) => Math.abs(each) >= Math.abs(sum(values))).length / sums.length;
    return Math.abs(signFlip(values.map((value) => value / 7)) - listed) < 1e-12;
  };
  fc.assert(fc.property(differences, agrees), { seed: 16, numRuns: 300 });
});

test('no number of repeats makes up for too few tasks, and the difference is still shown', () => {
  const few = compareLanes(sweep(5, 30));
  assert.deepEqual([few.winner, few.cheaper, few.comparisons[0].difference], [null, null, 1]);
  includesAll(few.verdict, 'Too few tasks', 'at least 6');
  assert.deepEqual(few.lanes[0].success_rate, compareLanes(sweep(5, 1)).lanes[0].success_rate);

  assert.equal(compareLanes(sweep(6, 1)).comparisons[0].p.toFixed(3), '0.031');
  includesAll(compareLanes(sweep(6, 1)).verdict, 'a succeeded more often', '7 tasks to call a lane cheaper');
  assert.equal(compareLanes(sweep(7, 1)).cheaper, 'a');
  includesAll(compareLanes(sweep(6, 1, ['b', 'c'])).verdict, '3 lanes need at least 7');
  assert.equal(compareLanes(sweep(7, 1, ['b', 'c'])).winner, 'a');
});

test('a lane is not called cheaper from unknown costs, guessed prices or tokens across models', () => {
  const withFirst = (fields) => compareLanes(sweep(8, 1).map((run, n) => (n ? run : { ...run, ...fields })));
  const { cheaper, lanes, verdict } = withFirst({ cost_usd: null });
  assert.deepEqual([cheaper, lanes[0].cost_usd.value, lanes[0].cost_per_success_usd], [null, 1, null]);
  includesAll(verdict, 'The cost of 1 run of a is unknown');
  assert.equal(withFirst({ cost_guessed: true }).cheaper, null);
  assert.equal(withFirst({ cost_usd: 1.8 }).lanes[0].cost_per_success_usd, 1.1);

  const onTokens = (model) =>
    compareLanes([...runs('a', 5, 0, { tokens: 1, model: 'large' }), ...runs('b', 5, 0, { tokens: 9, model })]).verdict;
  includesAll(onTokens('large'), 'a used fewer tokens');
  includesNone(onTokens('small'), 'tokens');
});

test('equal lanes are seldom told apart, though pooling their repeats would do so, and a real lead is found', () => {
  const designs = [
    { lanes: 2, tasks: 12, repeats: 5 },
    { lanes: 2, tasks: 8, repeats: [1, 6], timeouts: 0.05 },
    { lanes: 3, tasks: 10, repeats: 3 },
    { lanes: 3, tasks: 1, repeats: 10, knack: 0 },
  ];
  for (const design of designs) {
    const rates = simulate(design, 1000);
    assert.ok(Math.max(...Object.values(rates)) <= 0.05, JSON.stringify([design, rates]));
  }
  assert.ok(simulate({ lanes: 2, tasks: 6, repeats: 10, pooled: true }, 200).winner > 0.15);
  assert.ok(Math.min(...Object.values(simulate({ lanes: 2, tasks: 20, repeats: 3, edge: 3 }, 100))) > 0.8);
});
