/** Counts tokens once for each message id. A message spans several lines, and a forked subagent repeats its parent's. */
import { readSteps, TOKEN_FIELDS, type Usage } from '../../clients/index.ts';

/** Older messages are kept only as a sum, which bounds the memory used. */
const MAX_MESSAGES = 2000;

export interface Tally {
  /** The counts of the latest messages by their id, and those of as many messages before them. */
  recent: Record<string, number[]>;
  earlier: Record<string, number[]>;
  count: number;
  older: number[];
}

export const newTally = (): Tally => ({ recent: {}, earlier: {}, count: 0, older: [] });

export function addUsage(tally: Tally, messageId: string, counts: number[]): void {
  const id = messageId || `unnamed ${tally.count}`;
  const messages = tally.earlier[id] ? tally.earlier : tally.recent;
  const isNew = !messages[id];
  // Only a message's last line has its true usage.
  messages[id] = counts;
  if (!isNew || ++tally.count % MAX_MESSAGES !== 0) return;
  Object.assign(tally, {
    older: sum([tally.older, ...Object.values(tally.earlier)]),
    earlier: tally.recent,
    recent: {},
  });
}

/** Nothing if no message has its usage. The main thread's tally comes first, and its copy of a message counts. */
export function sumUsage(tallies: Tally[]): Usage | undefined {
  const messages = new Map(
    tallies.toReversed().flatMap(({ earlier, recent }) => Object.entries({ ...earlier, ...recent })),
  );
  if (messages.size === 0) return undefined;
  const totals = sum([...messages.values(), ...tallies.map(({ older }) => older)]);
  return Object.fromEntries(TOKEN_FIELDS.map((name, field) => [name, totals[field]])) as Usage;
}

/** The tokens that a transcript's messages used between two times. Nothing if it has no such message. */
export function tokensBetween(file: string, from: number, to: number): number | undefined {
  const tally = newTally();
  for (const { steps } of readSteps(file, { only: /"usage"/ })) {
    for (const step of steps.filter(({ at }) => Date.parse(at) >= from && Date.parse(at) <= to))
      if (step.kind === 'usage') addUsage(tally, step.messageId, step.tokens);
  }
  const usage = sumUsage([tally]);
  return usage && Object.values(usage).reduce((total, count) => total + count);
}

const sum = (rows: number[][]): number[] =>
  TOKEN_FIELDS.map((_, field) => rows.reduce((total, row) => total + (row[field] ?? 0), 0));
