/** Counts tokens. One message spans several transcript lines, and only the last has its true usage. */
import { asNumber, type Fields } from '../../values.ts';

const FIELDS = ['input_tokens', 'output_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens'] as const;
export type Usage = Record<(typeof FIELDS)[number], number>;

/** How many other messages may come between two lines of one message. It bounds the memory used. */
const WINDOW = 500;

export interface Tally {
  totals: number[];
  ids: string[];
  counts: number[][];
}

export const newTally = (): Tally => ({ totals: FIELDS.map(() => 0), ids: [], counts: [] });

export function addUsage(tally: Tally, messageId: string, usage: Fields): void {
  const counts = FIELDS.map((field) => asNumber(usage[field]));
  const index = messageId ? tally.ids.lastIndexOf(messageId) : -1;
  tally.totals = tally.totals.map((total, field) => total + (counts[field] ?? 0) - (tally.counts[index]?.[field] ?? 0));
  if (index >= 0) {
    tally.counts[index] = counts;
    return;
  }
  tally.ids.push(messageId);
  tally.counts.push(counts);
  if (tally.counts.length <= WINDOW) return;
  tally.ids.shift();
  tally.counts.shift();
}

export function sumUsage(tallies: Tally[]): Usage {
  const sum = (field: number): number => tallies.reduce((total, { totals }) => total + (totals[field] ?? 0), 0);
  return Object.fromEntries(FIELDS.map((name, field) => [name, sum(field)])) as Usage;
}
