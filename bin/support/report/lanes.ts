/** Compares lanes, and names a winner only when chance is an unlikely reason for the difference. */
import type { SessionRow } from './sessions.ts';

/** A 95% confidence interval. One value gives no bounds. */
export interface Estimate {
  value: number;
  low: number | null;
  high: number | null;
}

export interface Lane {
  lane: string;
  model: string | null;
  runs: number;
  /** Runs whose outcome is known, which the success rate is taken over. */
  judged: number;
  succeeded: number;
  success_rate: Estimate | null;
  active_seconds: Estimate | null;
  tokens: Estimate | null;
}

const MIN_RUNS = 5;
const Z = 1.959964;

export function compareLanes(sessions: SessionRow[]): { lanes: Lane[]; winner: string | null; verdict: string | null } {
  const names = [...new Set(sessions.flatMap(({ lane }) => lane ?? []))].sort();
  const lanes = names.map((lane): Lane => {
    const own = sessions.filter((session) => session.lane === lane);
    const judged = own.filter(({ outcome }) => outcome !== 'unknown').length;
    const succeeded = own.filter(({ outcome }) => outcome === 'succeeded').length;
    return {
      lane,
      model: own.findLast(({ model }) => model)?.model ?? null,
      runs: own.length,
      judged,
      succeeded,
      success_rate: wilson(succeeded, judged),
      active_seconds: mean(own.map(({ active_seconds }) => active_seconds)),
      tokens: mean(own.flatMap(({ tokens }) => tokens ?? [])),
    };
  });

  const [best, ...rest] = lanes.toSorted((a, b) => (b.success_rate?.value ?? 0) - (a.success_rate?.value ?? 0));
  if (!best || rest.length === 0) return { lanes, winner: null, verdict: null };
  if (lanes.some(({ judged }) => judged < MIN_RUNS)) {
    return {
      lanes,
      winner: null,
      verdict: `Too few runs to compare: each lane needs at least ${MIN_RUNS} with a known outcome.`,
    };
  }
  // The best of several lanes was picked after the fact, so every pair counts as a comparison.
  const p = Math.min(1, (Math.max(...rest.map((other) => fisher(best, other))) * lanes.length * rest.length) / 2);
  const test = `Fisher's exact test, p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`}`;
  const lowest = (measure: 'active_seconds' | 'tokens'): Lane | undefined =>
    lanes.find((lane) =>
      lanes.every((other) => other === lane || (lane[measure]?.high ?? Infinity) < (other[measure]?.low ?? 0)),
    );
  const verdict = [
    p < 0.05 ? `${best.lane} succeeded more often (${test}).` : `No clear difference in success (${test}).`,
    lowest('active_seconds') && `${lowest('active_seconds')?.lane} took less time.`,
    lowest('tokens') && `${lowest('tokens')?.lane} used fewer tokens.`,
  ];
  return { lanes, winner: p < 0.05 ? best.lane : null, verdict: verdict.filter(Boolean).join(' ') };
}

const rounded = (value: number): number => Math.round(value * 1e4) / 1e4;

/** Wilson's interval stays sensible at 0% and 100%. */
function wilson(hits: number, count: number): Estimate | null {
  if (count === 0) return null;
  const middle = (hits + Z ** 2 / 2) / (count + Z ** 2);
  const margin = (Z / (count + Z ** 2)) * Math.sqrt((hits * (count - hits)) / count + Z ** 2 / 4);
  return { value: rounded(hits / count), low: Math.abs(rounded(middle - margin)), high: rounded(middle + margin) };
}

function mean(values: number[]): Estimate | null {
  if (values.length === 0) return null;
  const value = values.reduce((sum, each) => sum + each) / values.length;
  const freedom = values.length - 1;
  if (freedom === 0) return { value, low: null, high: null };
  // Student's t: a table for the smallest samples, and the Cornish-Fisher series beyond.
  const t =
    [12.706, 4.303, 3.182, 2.776, 2.571, 2.447][freedom - 1] ??
    Z + 2.37227 / freedom + 2.8225 / freedom ** 2 + 2.55585 / freedom ** 3;
  const margin = t * Math.sqrt(values.reduce((sum, each) => sum + (each - value) ** 2, 0) / freedom / values.length);
  return { value: rounded(value), low: rounded(Math.max(0, value - margin)), high: rounded(value + margin) };
}

/** Two-sided: the chance of a split of the successes that is as unlikely as this one, if the lanes are alike. */
function fisher(a: Lane, b: Lane): number {
  const logFactorials = [0];
  for (let n = 1; n <= a.judged + b.judged; n++) logFactorials.push((logFactorials[n - 1] as number) + Math.log(n));
  const logChoose = (n: number, k: number): number =>
    (logFactorials[n] as number) - (logFactorials[k] ?? Infinity) - (logFactorials[n - k] ?? Infinity);
  const total = a.succeeded + b.succeeded;
  const chance = (k: number): number =>
    Math.exp(logChoose(a.judged, k) + logChoose(b.judged, total - k) - logChoose(a.judged + b.judged, total));
  const chances = Array.from({ length: a.judged + 1 }, (_, k) => chance(k));
  return chances.filter((each) => each <= chance(a.succeeded) * (1 + 1e-9)).reduce((sum, each) => sum + each);
}
