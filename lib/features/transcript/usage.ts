/** Counts tokens. One message spans several transcript lines, and only the last has its true usage. */
import { asNumber, type Fields } from '../../values.ts';

const FIELDS = ['input_tokens', 'output_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens'] as const;
export type Usage = Record<(typeof FIELDS)[number], number>;

/** How many other messages may come between two lines of one message. It bounds the memory used. */
const WINDOW = 500;

export interface Tally {
  totals: number[];
  /** The counts of the latest messages by their ids, and those of the `WINDOW` messages before. */
  recent: Record<string, number[]>;
  older: Record<string, number[]>;
  recentCount: number;
}

export const newTally = (): Tally => ({ totals: FIELDS.map(() => 0), recent: {}, older: {}, recentCount: 0 });

export function addUsage(tally: Tally, messageId: string, usage: Fields): void {
  const counts = FIELDS.map((field) => asNumber(usage[field]));
  const counted = tally.recent[messageId] ?? tally.older[messageId];
  tally.totals = tally.totals.map((total, field) => total + (counts[field] ?? 0) - (counted?.[field] ?? 0));
  if (!messageId) return;
  if (!tally.recent[messageId]) tally.recentCount++;
  tally.recent[messageId] = counts;
  if (tally.recentCount >= WINDOW) Object.assign(tally, { recent: {}, older: tally.recent, recentCount: 0 });
}

export function sumUsage(tallies: Tally[]): Usage {
  const sum = (field: number): number => tallies.reduce((total, { totals }) => total + (totals[field] ?? 0), 0);
  return Object.fromEntries(FIELDS.map((name, field) => [name, sum(field)])) as Usage;
}
