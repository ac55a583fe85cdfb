/** Sums up each lane, and compares the lanes in pairs. */
import { acrossTasks, type Comparison, type Measure, valuesOf, withinTask } from './pairs.ts';
import type { SessionRow } from './sessions.ts';
import { average, rounded, student, sum, wilson } from './statistics.ts';
import { verdictOf } from './verdict.ts';

export type Compared = ReturnType<typeof compareLanes>;
export type Tally = ReturnType<typeof tallyOf>;
export type Lane = ReturnType<typeof laneOf>;

/** `sessions` are oldest first. `tasks` is empty unless there are several. */
export function compareLanes(sessions: SessionRow[]) {
  const inLanes = sessions.filter(({ lane }) => lane);
  const taskNames = distinct(inLanes.map(({ task }) => task));
  const hasTasks = taskNames.length > 1;
  const entrants = distinct(inLanes.map(({ lane }) => lane)).map((name) => {
    const own = inLanes.filter(({ lane }) => lane === name);
    // A session of no task, such as one that is still running, has nothing to be paired with.
    return { name, byTask: hasTasks ? taskNames.map((task) => own.filter((run) => run.task === task)) : [own] };
  });
  const lanes = entrants.map(({ name, byTask }) => laneOf(name, byTask));

  // Models differ in how they count tokens and in what a token costs, and dollars say more where there are any.
  const isOneModel = inLanes.every(({ model }) => model && model === inLanes[0]?.model);
  const measures: Measure[] = ['success_rate', 'cost_usd', 'active_seconds'];
  if (isOneModel && lanes.every(({ priced }) => priced === 0)) measures.push('tokens');

  const pairs = entrants.flatMap((a, index) => entrants.slice(index + 1).map((b) => ({ a, b })));
  const comparisons = measures.flatMap((measure) =>
    pairs.flatMap(({ a, b }): Comparison[] => {
      const test = (hasTasks ? acrossTasks : withinTask)(a.byTask, b.byTask, measure, pairs.length);
      return test ? [{ measure, lanes: [a.name, b.name], ...test }] : [];
    }),
  );
  const tasks = (hasTasks ? taskNames : []).map((task, index) => ({
    task,
    lanes: entrants.map(({ name, byTask }) => ({ lane: name, ...tallyOf(byTask[index] ?? []) })),
  }));
  return { lanes, ...verdictOf(lanes, comparisons, hasTasks), tasks, comparisons };
}

const distinct = (names: (string | null)[]): string[] => [...new Set(names.flatMap((name) => name || []))].sort();

/** `judged` are the runs whose outcome is known, and `priced` those whose cost is. */
function tallyOf(runs: SessionRow[]) {
  const outcomes = valuesOf(runs, 'success_rate');
  const costs = valuesOf(runs, 'cost_usd');
  return {
    runs: runs.length,
    judged: outcomes.length,
    succeeded: sum(outcomes),
    priced: costs.length,
    total_cost_usd: costs.length ? Math.round(sum(costs) * 1e6) / 1e6 : null,
    weakened: runs.filter(({ tests_weakened }) => tests_weakened).length,
  };
}

function laneOf(lane: string, byTask: SessionRow[][]) {
  const all = byTask.flat();
  // Repeats of one task resemble each other, so with several tasks an interval is taken over the tasks' means.
  const unitsOf = (measure: Measure): number[] => {
    const known = byTask.map((runs) => valuesOf(runs, measure)).filter((values) => values.length);
    return byTask.length > 1 ? known.map(average) : known.flat();
  };
  const tally = tallyOf(all);
  const { runs, succeeded, priced, total_cost_usd } = tally;
  return {
    lane,
    model: all.findLast(({ model }) => model)?.model ?? null,
    ...tally,
    success_rate: wilson(unitsOf('success_rate')),
    active_seconds: student(unitsOf('active_seconds')),
    tokens: student(unitsOf('tokens')),
    cost_usd: student(unitsOf('cost_usd')),
    cost_per_success_usd: priced === runs && succeeded ? rounded((total_cost_usd ?? 0) / succeeded) : null,
    cost_guessed: all.some(({ cost_guessed }) => cost_guessed),
  };
}
