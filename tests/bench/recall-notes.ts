/**
 * `npx tsx tests/bench/recall-notes.ts NOTES TRANSCRIPTS` stores each line of NOTES, such as recall-notes.txt, as a
 * remembered note. It plays the transcripts' prompts, and archives each session at its end. It prints the notes that
 * were recalled, each with the numbers of its session and prompt, for a reader to judge.
 */
import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import awareness from '../../hooks/memory-awareness.ts';
import archive from '../../hooks/session-archive.ts';
import { learn } from '../../lib/features/memory/index.ts';
import { requestIn } from '../../lib/features/words/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { oneLine } from '../../lib/text.ts';
import { makeProject } from '../support/project.ts';
import { sessionsIn } from './sessions.ts';

const project = openProject(makeProject({ git: false }).root);
const defaultsOf = (hook) => z.parse(z.object(hook.options), {});
const notes = readFileSync(process.argv[2], 'utf8').trim().split(/\r?\n/);
await learn(
  project,
  notes.map((text) => ({ text, kind: 'preference', origin: 'request', evidence: '' })),
);

const totals = { prompts: 0, promptsWithNotes: 0, notes: 0 };
for (const [index, { file, steps }] of sessionsIn(process.argv[3]).entries()) {
  const session = openSession(project, `s${index}`, file);
  for (const { text } of steps.filter(({ kind, inSubagent }) => kind === 'prompt' && !inSubagent)) {
    const answer = await awareness.UserPromptSubmit(
      { prompt: text },
      { project, session, options: defaultsOf(awareness) },
    );
    const told = notes.filter((note) => answer?.render(9000).includes(note));
    totals.prompts++;
    if (told.length > 0) totals.promptsWithNotes++;
    for (const note of told)
      console.log(
        `${++totals.notes} [${index}:${totals.prompts}] ${oneLine(note, 40)} <- ${oneLine(requestIn(text), 170)}`,
      );
  }
  await archive.SessionEnd({ reason: 'other' }, { project, session, options: defaultsOf(archive) });
}
console.log(totals);
