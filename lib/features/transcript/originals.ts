/** Records are redacted. Where the user's own words are needed, this finds them again in the transcript. */

import { type Call, type Step, stepsOf } from '../../clients/claude-code/transcript.ts';
import { readRecords } from '../../files/records.ts';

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
