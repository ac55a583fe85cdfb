/** Each event as the client starts it, in an installed project that has been in use. */
import { installedProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';
import { addLearnings } from './learnings.ts';
import { reportEvent } from './measure.ts';

const sources = Array.from({ length: 500 }, (_, n) => [
  `src/part${n % 20}/file${n}.ts`,
  `export const value${n} = ${n};\n`,
]);
const project = installedProject({
  files: { ...Object.fromEntries(sources), 'package.json': { scripts: { test: 'node --test' } } },
});
project.commit('Install');
addLearnings(project, 0, 10_000);
for (let n = 0; n < 30; n++) {
  transcript(project, `past${n}`).prompt(`Earlier goal ${n}`).edit(`src/part0/file${n}.ts`).fail('npm test');
  for (const event of ['SessionStart', 'SessionEnd']) project.fire(event, { session_id: `past${n}` });
}
// Files that were written in the second of the commit are read again by every `git status`, until one saves the index.
project.git('status');

await reportEvent(project, 'SessionStart, with unfinished work to offer', 4, {
  event: 'SessionStart',
  fields: (round) => ({ session_id: `new${round}` }),
  expect: /Unfinished work/,
  after: (round) => project.fire('SessionEnd', { session_id: `new${round}` }),
});

project.fire('SessionStart');
const shellCall = { tool_name: 'Bash', tool_input: { command: 'git status --short' } };
await reportEvent(project, 'PostToolUse, logged and fsynced', 1.8, { event: 'PostToolUse', fields: shellCall });
await reportEvent(project, 'PreToolUse, nothing acts', 1.5, { event: 'PreToolUse', fields: shellCall });
transcript(project).prompt('The goal');
await reportEvent(project, 'Stop, nothing to do', 1.8, {
  event: 'Stop',
  expect: /approve/,
  after: () => transcript(project).pass('ls'),
});

// The same events, in a session that has made 10,000 calls.
const [entry] = project.read('.claude/logs/session_s1.jsonl').split('\n').slice(-2);
project.write('.claude/logs/session_long.jsonl', `${entry}\n`.repeat(10_000));
const long = transcript(project, 'long').prompt('The goal');
for (let call = 0; call < 10_000; call++) long.pass(`ls ${call}`, 'a file\n'.repeat(100));
const late = { fields: { ...shellCall, session_id: 'long' }, withTsx: false };
project.fire('Stop', late.fields);
await reportEvent(project, 'PostToolUse, 10,000th call', 1.8, { event: 'PostToolUse', ...late });
await reportEvent(project, 'PreToolUse, 10,000th call', 1.5, { event: 'PreToolUse', ...late });
await reportEvent(project, 'Stop, after 10,000 calls', 1.8, {
  event: 'Stop',
  ...late,
  expect: /approve/,
  after: () => long.pass('ls'),
});

const items = Array.from({ length: 300 }, (_, n) => `- [ ] UI-${n} Add a filter for column${n} to the report\n`);
const planned = installedProject({ files: { 'ROADMAP.md': `## Current Focus\n\n## Planned\n${items.join('')}` } });
const pull = (round) => {
  for (let n = 0; n < 200; n++)
    planned.git('commit', '--allow-empty', '-qm', n ? `Tidy up module${n}` : `Closes UI-${round + 1}`);
};
planned.fire('UserPromptSubmit');
pull(-1);
await reportEvent(planned, 'UserPromptSubmit, 300 roadmap items and 200 new commits', 6, {
  event: 'UserPromptSubmit',
  rounds: 11,
  expect: /ticked/,
  after: pull,
  withTsx: false,
});
