/**
 * `npx tsx tests/bench/recall-notes.ts NOTES TRANSCRIPTS` stores each line of NOTES, such as recall-notes.txt, as a
 * remembered note. It prints which of them the transcripts' prompts recall, for a reader to judge.
 */
import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import awareness from '../../hooks/memory-awareness.ts';
import { learn } from '../../lib/features/memory/index.ts';
import { requestIn } from '../../lib/features/words/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { oneLine } from '../../lib/text.ts';
import { makeProject } from '../support/project.ts';
import { sessionsIn } from './sessions.ts';

const project = openProject(makeProject({ git: false }).root);
const options = z.parse(z.object(awareness.options), {});
const notes = readFileSync(process.argv[2], 'utf8').trim().split(/\r?\n/);
await learn(
  project,
  notes.map((text) => ({ text, kind: 'preference', origin: 'request', evidence: '' })),
);

const totals = { prompts: 0, promptsWithNotes: 0, notes: 0 };
for (const [index, { steps }] of sessionsIn(process.argv[3]).entries()) {
  const session = openSession(project, `s${index}`);
  for (const { text } of steps.filter(({ kind, inSubagent }) => kind === 'prompt' && !inSubagent)) {
    const answer = await awareness.UserPromptSubmit({ prompt: text }, { project, session, options });
    const told = notes.filter((note) => answer?.render(9000).includes(note));
    totals.prompts++;
    if (told.length > 0) totals.promptsWithNotes++;
    for (const note of told)
      console.log(`${++totals.notes} [${index}] ${oneLine(note, 40)} <- ${oneLine(requestIn(text), 170)}`);
  }
}
console.log(totals);
