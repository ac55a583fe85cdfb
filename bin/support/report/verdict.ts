/** Puts the comparisons into words. It names a lane only when chance is an unlikely reason for its lead. */
import { plural } from '../../../lib/text.ts';
import type { Lane } from './lanes.ts';
import { type Comparison, type Measure, MIN_RUNS, tasksNeeded } from './pairs.ts';
import { chance, dollars, percent } from './units.ts';

export interface Verdict {
  /** The lane that succeeded more often than each of the others. */
  winner: string | null;
  cheaper: string | null;
  faster: string | null;
  verdict: string | null;
}

export function verdictOf(lanes: Lane[], comparisons: Comparison[], hasTasks: boolean): Verdict {
  const none = { winner: null, cheaper: null, faster: null };
  if (lanes.length < 2) return { ...none, verdict: null };
  const shortage = hasTasks ? tooFewTasks(lanes, comparisons) : tooFewRuns(lanes);
  if (shortage) return { ...none, verdict: sentences(shortage, observed(lanes), doubtsAboutCost(lanes)) };

  const leaderIn = (measure: Measure): Lane | undefined =>
    lanes.find((lane) => {
      const wins = meetings(lane, measure, comparisons).filter((each) => each.is_clear && isAhead(lane, each));
      return wins.length === lanes.length - 1;
    });
  const winner = leaderIn('success_rate')?.lane ?? null;
  const lowestCost = leaderIn('cost_usd');
  const cheaper = lowestCost && isCostComparable(lowestCost, lanes) ? lowestCost.lane : null;
  const faster = leaderIn('active_seconds')?.lane ?? null;
  const leaner = leaderIn('tokens')?.lane;

  const test = describeTest(lanes, winner, comparisons, hasTasks);
  const verdict = sentences(
    winner ? `${winner} succeeded more often (${test}).` : `No clear difference in success (${test}).`,
    cheaper && `${cheaper} cost less per run.`,
    faster && `${faster} took less time.`,
    leaner && `${leaner} used fewer tokens.`,
    hasTasks && tooFewForCost(lanes, comparisons),
    observed(lanes),
    doubtsAboutCost(lanes),
    !hasTasks && 'All runs are of one task, so this holds for that task only.',
  );
  return { winner, cheaper, faster, verdict };
}

const sentences = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(' ');

const meetings = ({ lane }: Lane, measure: Measure, comparisons: Comparison[]): Comparison[] =>
  comparisons.filter((each) => each.measure === measure && each.lanes.includes(lane));

function isAhead({ lane }: Lane, { measure, lanes, difference }: Comparison): boolean {
  const lead = lanes[0] === lane ? difference : -difference;
  return measure === 'success_rate' ? lead > 0 : lead < 0;
}

function tooFewRuns(lanes: Lane[]): string | undefined {
  if (lanes.every(({ judged }) => judged >= MIN_RUNS)) return undefined;
  return `Too few runs to compare: each lane needs at least ${MIN_RUNS} with a known outcome.`;
}

/** How many tasks each pair of lanes has in common, and how many a lead in `measure` takes. */
function taskCounts(lanes: Lane[], comparisons: Comparison[], measure: Measure): { tasks: number; needed: number } {
  const pairs = (lanes.length * (lanes.length - 1)) / 2;
  const shared = comparisons.filter((each) => each.measure === 'success_rate').map(({ tasks }) => tasks);
  return { tasks: shared.length < pairs ? 0 : Math.min(...shared), needed: tasksNeeded(measure, pairs) };
}

function tooFewTasks(lanes: Lane[], comparisons: Comparison[]): string | undefined {
  const { tasks, needed } = taskCounts(lanes, comparisons, 'success_rate');
  if (tasks >= needed) return undefined;
  return `Too few tasks for any winner: ${lanes.length} lanes need at least ${needed} in common, and these have ${tasks}. More repeats cannot make up for that.`;
}

function tooFewForCost(lanes: Lane[], comparisons: Comparison[]): string | undefined {
  const { tasks, needed } = taskCounts(lanes, comparisons, 'cost_usd');
  return tasks < needed ? `It takes at least ${needed} tasks to call a lane cheaper or faster.` : undefined;
}

/** The p is that of the best lane against its closest rival. */
function describeTest(lanes: Lane[], winner: string | null, comparisons: Comparison[], hasTasks: boolean): string {
  const byRate = lanes.toSorted((a, b) => (b.success_rate?.value ?? 0) - (a.success_rate?.value ?? 0));
  const best = lanes.find(({ lane }) => lane === winner) ?? (byRate[0] as Lane);
  const own = meetings(best, 'success_rate', comparisons);
  const p = Math.max(...own.map((each) => (isAhead(best, each) || lanes.length === 2 ? (each.p ?? 1) : 1)));
  const tasks = Math.min(...own.map((each) => each.tasks));
  return `${hasTasks ? `permutation test over ${tasks} tasks` : "Fisher's exact test"}, ${chance(p)}`;
}

function observed(lanes: Lane[]): string | undefined {
  const figures = lanes.flatMap(({ lane, success_rate, cost_usd }) => {
    const cost = cost_usd ? ` at ${dollars(cost_usd.value)} a run` : '';
    return success_rate ? `${lane} had ${percent(success_rate.value)} success${cost}` : [];
  });
  return figures.length ? `Observed: ${figures.join('; ')}.` : undefined;
}

/** The runs that time out are likely the dearest, so a lane must not look cheap by having more of them. */
function isCostComparable(candidate: Lane, lanes: Lane[]): boolean {
  const knownShare = ({ priced, runs }: Lane): number => priced / runs;
  return !hasGuessedPrices(lanes) && lanes.every((other) => knownShare(candidate) >= knownShare(other));
}

/** A made-up price is at least the same for all runs of one model. */
function hasGuessedPrices(lanes: Lane[]): boolean {
  return lanes.some(({ cost_guessed }) => cost_guessed) && new Set(lanes.map(({ model }) => model)).size > 1;
}

function doubtsAboutCost(lanes: Lane[]): string | undefined {
  if (lanes.every(({ priced }) => priced === 0)) return undefined;
  const unknown = lanes.flatMap(({ lane, runs, priced }) =>
    runs > priced ? `${plural(runs - priced, 'run')} of ${lane}` : [],
  );
  const guessed = lanes.filter(({ cost_guessed }) => cost_guessed).map(({ lane }) => lane);
  return sentences(
    unknown.length > 0 && `The cost of ${unknown.join(' and ')} is unknown, and left out.`,
    guessed.length > 0 &&
      `The client does not know the prices for ${guessed.join(' and ')}, so those dollars are its guess.`,
  );
}
