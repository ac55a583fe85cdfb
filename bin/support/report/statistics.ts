/** Intervals and exact tests. */

/** A 95% confidence interval. One value gives no bounds. */
export interface Estimate {
  value: number;
  low: number | null;
  high: number | null;
}

const Z = 1.959964;

export const rounded = (value: number): number => Math.round(value * 1e4) / 1e4;
export const sum = (values: number[]): number => values.reduce((total, each) => total + each, 0);
export const average = (values: number[]): number => sum(values) / values.length;

/** Wilson's interval stays sensible at 0% and 100%. Each unit's share is from 0 to 1. */
export function wilson(shares: number[]): Estimate | null {
  const count = shares.length;
  if (count === 0) return null;
  const hits = sum(shares);
  const middle = (hits + Z ** 2 / 2) / (count + Z ** 2);
  const margin = (Z / (count + Z ** 2)) * Math.sqrt((hits * (count - hits)) / count + Z ** 2 / 4);
  return { value: rounded(hits / count), low: Math.abs(rounded(middle - margin)), high: rounded(middle + margin) };
}

export function student(values: number[]): Estimate | null {
  if (values.length === 0) return null;
  const value = average(values);
  const freedom = values.length - 1;
  if (freedom === 0) return { value, low: null, high: null };
  // A table for the smallest samples, and the Cornish-Fisher series beyond.
  const t =
    [12.706, 4.303, 3.182, 2.776, 2.571, 2.447][freedom - 1] ??
    Z + 2.37227 / freedom + 2.8225 / freedom ** 2 + 2.55585 / freedom ** 3;
  const margin = t * Math.sqrt(sum(values.map((each) => (each - value) ** 2)) / freedom / values.length);
  return { value: rounded(value), low: rounded(Math.max(0, value - margin)), high: rounded(value + margin) };
}

/** Two-sided: the chance of a split of the successes (the 1s) that is as unlikely as this one, if the lanes are alike. */
export function fisher(a: number[], b: number[]): number {
  const logFactorials = [0];
  for (let n = 1; n <= a.length + b.length; n++) logFactorials.push((logFactorials[n - 1] as number) + Math.log(n));
  const logChoose = (n: number, k: number): number =>
    (logFactorials[n] as number) - (logFactorials[k] ?? Infinity) - (logFactorials[n - k] ?? Infinity);
  const total = sum(a) + sum(b);
  const chance = (k: number): number =>
    Math.exp(logChoose(a.length, k) + logChoose(b.length, total - k) - logChoose(a.length + b.length, total));
  const seen = chance(sum(a));
  const chances = Array.from({ length: a.length + 1 }, (_, k) => chance(k));
  return sum(chances.filter((each) => each <= seen * (1 + 1e-9)));
}

/** The largest difference counts as this many steps. Halves, thirds, quarters, fifths and sixths of it are whole. */
const STEPS = 120;
const NOISE = 1e-9;

/**
 * The paired permutation test, two-sided. If two lanes are alike, each task's difference is as likely to have the other
 * sign, so this is the share of all choices of signs whose sum is as far from 0. Sizes are rounded up to whole steps,
 * which lets the choices be counted without listing them. The test stays exact, since rounding ignores the signs.
 */
export function signFlip(differences: number[]): number {
  const real = differences.filter((each) => Math.abs(each) > NOISE);
  const largest = Math.max(...real.map(Math.abs));
  const sizeOf = (difference: number): number => Math.ceil((Math.abs(difference) / largest) * STEPS - NOISE);
  const sizes = real.map(sizeOf);
  const total = sum(sizes);

  // By index, the chance that the positive differences add up to it.
  const chances = new Float64Array(total + 1).fill(1, 0, 1);
  let reach = 0;
  for (const size of sizes) {
    reach += size;
    for (let at = reach; at >= 0; at--) {
      const ifPositive = at >= size ? (chances[at - size] as number) : 0;
      chances[at] = ((chances[at] as number) + ifPositive) / 2;
    }
  }
  const positive = sum(real.filter((each) => each > 0).map(sizeOf));
  const tail = chances.subarray(0, Math.min(positive, total - positive) + 1);
  return Math.min(1, 2 * tail.reduce((all, each) => all + each));
}
