import { resolve } from 'node:path';
import { stepsOf } from '../../lib/clients/claude-code/transcript.ts';
import { readRecords } from '../../lib/files/records.ts';
import { filesUnder } from '../support/project.ts';

/** The transcripts in a folder, each with its steps, oldest first. */
export function sessionsIn(folder) {
  const sessions = filesUnder(resolve(folder)).map((file) => {
    const waiting = [];
    return { file, steps: [...readRecords(file)].flatMap((record) => stepsOf(record, waiting)) };
  });
  return sessions.filter(({ steps }) => steps.length).sort((a, b) => a.steps[0].at.localeCompare(b.steps[0].at));
}
