/** A prompt that recalls a learning and gets a skill hint, each time in a new session of a project with a history. */
import { installedProject } from '../support/project.ts';
import { addLearnings, sentence } from './learnings.ts';
import { reportEvent } from './measure.ts';

const skills = Array.from({ length: 100 }, (_, n) => {
  const description = n ? sentence(40) : 'Copies production data to the staging replica';
  return [`.claude/skills/skill-${n}/SKILL.md`, `---\nname: skill-${n}\ndescription: ${description}\n---\n`];
});
const project = installedProject({ files: Object.fromEntries(skills) });
for (let session = 0; session < 1000; session++) {
  const entry = { v: 1, key: 'k', at: new Date().toISOString(), kind: 'prompt', text: sentence(500) };
  project.write(`.claude/state/hookline/history/s${session}.jsonl`, `${JSON.stringify(entry)}\n`);
}
// A search builds the index, which the hook then asks for the frequent words.
project.cli('history', 'deploy');
const prompt =
  'The deploy fails with an error in the database migration on the staging replica, can you fix the config?';

for (const [from, to, ceiling] of [
  [0, 10_000, 2.5],
  [10_000, 100_000, 3.5],
]) {
  addLearnings(project, from, to);
  await reportEvent(project, `UserPromptSubmit, ${to.toLocaleString('en')} learnings and 100 skills`, ceiling, {
    event: 'UserPromptSubmit',
    fields: (round) => ({ prompt, session_id: `p${to}-${round}` }),
    expect: /skill-0 skill.*against the staging replica/,
  });
}
