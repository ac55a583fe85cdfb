/** Records are redacted, and the user's own files and workers must get the words as they were. This finds them again. */
import { readRecords } from './files/records.ts';
import { type Call, type Step, stepsOf } from './transcript/steps.ts';

const MASK = '[REDACTED]';

export const isMasked = (text: string | undefined): boolean => Boolean(text?.includes(MASK));

/** Whether `stored` is `original`, or that with parts masked. It holds whichever release did the masking. */
export function isCopyOf(stored: string, original: string): boolean {
  const [first = '', ...rest] = stored.split(MASK);
  const last = rest.pop();
  if (last === undefined) return stored === original;
  if (!original.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = original.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return original.slice(position).endsWith(last);
}

/** The last thing that `pick` finds in a transcript, as the client wrote it. Only lines that hold `hint` are parsed. */
export function lastInTranscript(
  transcript: string,
  hint: RegExp,
  pick: (step: Step) => string | undefined,
): string | undefined {
  let found: string | undefined;
  const waiting: Call[] = [];
  for (const record of readRecords(transcript, undefined, (line) => waiting.length > 0 || hint.test(line))) {
    for (const step of stepsOf(record, waiting)) found = pick(step) ?? found;
  }
  return found;
}
