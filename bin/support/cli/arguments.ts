import { InvalidArgumentError } from 'commander';
import { DAY_MS } from '../../../lib/text.ts';

export function positiveNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number of at least 1.');
  return Number(text);
}

/** The first millisecond of a day, in UTC. */
export function startOfDate(text: string): number {
  const time = Date.parse(`${text}T00:00:00Z`);
  // Date.parse takes the 31st of any month.
  if (Number.isNaN(time) || !new Date(time).toISOString().startsWith(`${text}T`)) {
    throw new InvalidArgumentError('Expected a date such as 2026-01-31.');
  }
  return time;
}

export const endOfDate = (text: string): number => startOfDate(text) + DAY_MS - 1;
