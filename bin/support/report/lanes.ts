/** Sums up each lane, and compares the lanes in pairs. */
import { acrossTasks, type Comparison, type Measure, type Runs, valuesOf, withinTask } from './pairs.ts';
import type { SessionRow } from './sessions.ts';
import { average, type Estimate, rounded, student, sum, wilson } from './statistics.ts';
import { type Verdict, verdictOf } from './verdict.ts';

export interface Tally {
  runs: number;
  /** Runs whose outcome is known, which the success rate is taken over. */
  judged: number;
  succeeded: number;
  /** Runs whose cost is known, and what they cost together. */
  priced: number;
  total_cost_usd: number | null;
  /** Runs that weakened the tests. */
  weakened: number;
}

export interface Lane extends Tally, Record<Measure, Estimate | null> {
  lane: string;
  model: string | null;
  /** `null` without a success, or if the cost of any run is unknown. */
  cost_per_success_usd: number | null;
  /** Whether the client made up the price of a model that it does not know. */
  cost_guessed: boolean;
}

export interface Compared extends Verdict {
  lanes: Lane[];
  /** Empty unless there are several. */
  tasks: { task: string; lanes: (Tally & { lane: string })[] }[];
  comparisons: Comparison[];
}

/** `sessions` are oldest first. */
export function compareLanes(sessions: SessionRow[]): Compared {
  const inLanes = sessions.filter(({ lane }) => lane);
  const names = distinct(inLanes.map(({ lane }) => lane));
  const taskNames = distinct(inLanes.map(({ task }) => task));
  const hasTasks = taskNames.length > 1;
  const entrants = names.map((name) => {
    const own = inLanes.filter(({ lane }) => lane === name);
    const byTask: Runs = hasTasks ? groupByTask(own) : new Map([['', own]]);
    return { name, byTask, lane: laneOf(name, [...byTask.values()], hasTasks) };
  });
  const lanes = entrants.map(({ lane }) => lane);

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
  const tasks = (hasTasks ? taskNames : []).map((task) => ({
    task,
    lanes: entrants.map(({ name, byTask }) => ({ lane: name, ...tallyOf(byTask.get(task) ?? []) })),
  }));
  return { lanes, ...verdictOf(lanes, comparisons, hasTasks), tasks, comparisons };
}

const distinct = (names: (string | null)[]): string[] => [...new Set(names.flatMap((name) => name || []))].sort();

/** A session of no task, such as one that is still running, has nothing to be paired with. */
function groupByTask(sessions: SessionRow[]): Runs {
  const groups: Runs = new Map();
  for (const session of sessions) {
    if (session.task) groups.set(session.task, [...(groups.get(session.task) ?? []), session]);
  }
  return groups;
}

function tallyOf(runs: SessionRow[]): Tally {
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

function laneOf(lane: string, groups: SessionRow[][], hasTasks: boolean): Lane {
  const all = groups.flat();
  // Repeats of one task resemble each other, so with several tasks an interval is taken over the tasks' means.
  const unitsOf = (measure: Measure): number[] => {
    const known = groups.map((runs) => valuesOf(runs, measure)).filter((values) => values.length);
    return hasTasks ? known.map(average) : known.flat();
  };
  const tally = tallyOf(all);
  const { runs, succeeded, priced, total_cost_usd } = tally;
  const isAllPriced = total_cost_usd !== null && priced === runs;
  return {
    lane,
    model: all.findLast(({ model }) => model)?.model ?? null,
    ...tally,
    success_rate: wilson(unitsOf('success_rate')),
    active_seconds: student(unitsOf('active_seconds')),
    tokens: student(unitsOf('tokens')),
    cost_usd: student(unitsOf('cost_usd')),
    cost_per_success_usd: isAllPriced && succeeded ? rounded(total_cost_usd / succeeded) : null,
    cost_guessed: all.some(({ cost_guessed }) => cost_guessed),
  };
}
