/** What the two judges share. */
import { oneLine, someOf } from '../../text.ts';
import type { Edit, Quote } from './edits.ts';
import type { Runner } from './runs.ts';

export interface Judgement {
  verdict: 'verified' | 'unverified' | 'held' | 'failed';
  reason: string;
  quotes: Quote[];
}

/** A change, split into its tests and its code, with the means to run its mixes. */
export interface Trial extends Runner {
  tests: Edit[];
  code: Edit[];
  task: string;
}

export function judged(verdict: Judgement['verdict'], reason: string, quotes: Quote[] = []): Judgement {
  return { verdict, reason, quotes };
}

/** Some names of tests, in brackets. */
export const naming = (names: string[]): string => (names.join('') ? ` (${oneLine(someOf(names, 3), 200)})` : '');
