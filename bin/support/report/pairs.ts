/** Sets two lanes against each other on one measure. */
import type { SessionRow } from './sessions.ts';
import { average, fisher, rounded, signFlip, student } from './statistics.ts';
import { compact, dollars, duration, percent } from './units.ts';

export const MEASURES = {
  success_rate: { heading: 'Success rate', format: percent },
  cost_usd: { heading: 'Cost per run', format: dollars },
  active_seconds: { heading: 'Time per run', format: duration },
  tokens: { heading: 'Tokens per run', format: compact },
};
export type Measure = keyof typeof MEASURES;

/** A lane's runs for each task, oldest first. */
type Runs = SessionRow[][];

export interface Comparison {
  measure: Measure;
  lanes: [string, string];
  /** The tasks for which both lanes have the measure. */
  tasks: number;
  /** The first lane's mean less the second's. */
  difference: number;
  /** Corrected for the number of comparisons. One task has none but for success. */
  p: number | null;
  /** Whether chance is an unlikely reason for the difference. */
  is_clear: boolean;
}

const ALPHA = 0.05;
export const MIN_RUNS = 5;

/** Those that are known. A success is 1, and any other outcome is 0. */
export function valuesOf(runs: SessionRow[], measure: Measure): number[] {
  if (measure !== 'success_rate') return runs.flatMap((run) => run[measure] ?? []);
  return runs.flatMap(({ outcome }) => (outcome === 'unknown' ? [] : Number(outcome === 'succeeded')));
}

type Test = Omit<Comparison, 'measure' | 'lanes'> | undefined;

/** The best of several lanes is picked after the fact, so every pair counts as a comparison. */
function corrected(p: number, measure: Measure, pairs: number): number {
  // "Cheaper" and "faster" are two chances to be called thrifty, so they share one allowance for error.
  const claims = measure === 'success_rate' ? 1 : 2;
  return Math.min(1, p * pairs * claims);
}

/** Each task gives one difference, however often it was repeated. */
export function acrossTasks(a: Runs, b: Runs, measure: Measure, pairs: number): Test {
  const differences = a.flatMap((runs, task) => {
    const ours = valuesOf(runs, measure);
    const theirs = valuesOf(b[task] ?? [], measure);
    // With more repeats on one side, the difference of equal lanes would be lopsided.
    const repeats = Math.min(ours.length, theirs.length);
    return repeats ? average(ours.slice(0, repeats)) - average(theirs.slice(0, repeats)) : [];
  });
  if (differences.length === 0) return undefined;
  const p = corrected(signFlip(differences), measure, pairs);
  return { tasks: differences.length, difference: rounded(average(differences)), p, is_clear: p < ALPHA };
}

/** With one task, the runs are the units. */
export function withinTask(a: Runs, b: Runs, measure: Measure, pairs: number): Test {
  const ours = valuesOf(a.flat(), measure);
  const theirs = valuesOf(b.flat(), measure);
  if (ours.length === 0 || theirs.length === 0) return undefined;
  const isEnough = Math.min(ours.length, theirs.length) >= MIN_RUNS;
  const p = measure === 'success_rate' ? corrected(fisher(ours, theirs), measure, pairs) : null;
  const isApart = p === null ? isBelow(ours, theirs) || isBelow(theirs, ours) : p < ALPHA;
  return { tasks: 1, difference: rounded(average(ours) - average(theirs)), p, is_clear: isEnough && isApart };
}

const isBelow = (lower: number[], higher: number[]): boolean =>
  (student(lower)?.high ?? Infinity) < (student(higher)?.low ?? 0);

/** The fewest tasks with which a lane can win, by doing better on every one. */
export function tasksNeeded(measure: Measure, pairs: number): number {
  let tasks = 1;
  while (corrected(2 / 2 ** tasks, measure, pairs) >= ALPHA) tasks++;
  return tasks;
}
