/** Puts the comparisons into words. It names a lane only when chance is an unlikely reason for its lead. */
import { plural } from '../../../lib/text.ts';
import type { Lane } from './lanes.ts';
import { type Comparison, type Measure, MIN_RUNS, tasksNeeded } from './pairs.ts';

/** `winner` is the lane that succeeded more often than each of the others. */
export type Verdict = Record<'winner' | 'cheaper' | 'faster' | 'verdict', string | null>;

const NONE = { winner: null, cheaper: null, faster: null, verdict: null };

const sentences = (...parts: unknown[]): string => parts.filter(Boolean).join(' ');

export function verdictOf(lanes: Lane[], comparisons: Comparison[], hasTasks: boolean): Verdict {
  if (lanes.length < 2) return NONE;
  const pairs = (lanes.length * (lanes.length - 1)) / 2;
  const shared = comparisons.filter(({ measure }) => measure === 'success_rate').map(({ tasks }) => tasks);
  const tasks = shared.length < pairs ? 0 : Math.min(...shared);
  const [forWinner, forCost] = [tasksNeeded('success_rate', pairs), tasksNeeded('cost_usd', pairs)];
  const isShort = hasTasks ? tasks < forWinner : lanes.some(({ judged }) => judged < MIN_RUNS);
  const shortage = hasTasks
    ? `Too few tasks for any winner: ${lanes.length} lanes need at least ${forWinner} in common, and these have ${tasks}. More repeats cannot make up for that.`
    : `Too few runs to compare: each lane needs at least ${MIN_RUNS} with a known outcome.`;
  if (isShort) return { ...NONE, verdict: sentences(shortage, ...doubtsAboutCost(lanes)) };

  const leaderIn = (measure: Measure): Lane | undefined => {
    const wins = comparisons.filter((each) => each.measure === measure && each.is_clear).map(laneAhead);
    return lanes.find(({ lane }) => wins.filter((name) => name === lane).length === lanes.length - 1);
  };
  const winner = leaderIn('success_rate')?.lane ?? null;
  const lowestCost = leaderIn('cost_usd');
  const cheaper = lowestCost && isCostComparable(lowestCost, lanes) ? lowestCost.lane : null;
  const faster = leaderIn('active_seconds')?.lane ?? null;
  const leaner = leaderIn('tokens')?.lane;
  const verdict = sentences(
    winner ? `${winner} succeeded more often.` : 'No clear difference in success.',
    cheaper && `${cheaper} cost less per run.`,
    faster && `${faster} took less time.`,
    leaner && `${leaner} used fewer tokens.`,
    hasTasks && tasks < forCost && `It takes at least ${forCost} tasks to call a lane cheaper or faster.`,
    ...doubtsAboutCost(lanes),
    !hasTasks && 'All runs are of one task, so this holds for that task only.',
  );
  return { winner, cheaper, faster, verdict };
}

function laneAhead({ measure, lanes: [first, second], difference }: Comparison): string {
  const lead = measure === 'success_rate' ? difference : -difference;
  return lead > 0 ? first : second;
}

function isCostComparable(candidate: Lane, lanes: Lane[]): boolean {
  // A made-up price is at least the same for all runs of one model.
  if (lanes.some((each) => each.cost_guessed) && lanes.some((each) => each.model !== candidate.model)) return false;
  // The runs that time out are likely the dearest, so a lane must not look cheap by having more of them.
  return lanes.every(({ priced, runs }) => candidate.priced / candidate.runs >= priced / runs);
}

function doubtsAboutCost(lanes: Lane[]): (string | false)[] {
  if (lanes.every(({ priced }) => priced === 0)) return [];
  return lanes.flatMap(({ lane, runs, priced, cost_guessed }) => [
    runs > priced && `The cost of ${plural(runs - priced, 'run')} of ${lane} is unknown, and left out.`,
    cost_guessed && `The client does not know the prices for ${lane}, so those dollars are its guess.`,
  ]);
}
