/** The commands that the model and people run often, from a project's own copy. */
import assert from 'node:assert/strict';
import { installedProject } from '../support/project.ts';
import { addLearnings } from './learnings.ts';
import { median, report, timed } from './measure.ts';

const project = installedProject({ files: { 'todo.md': '- [ ] One\n' } });
addLearnings(project, 0, 10_000);
project.cli('remember', 'The ferret parser hates tabs');
project.fire('SessionStart');
for (let call = 0; call < 20; call++) project.fire('PostToolUse');
project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' });

const empty = project.write('../empty.cjs', '');
const forStatusLine = JSON.stringify({ session_id: 's1', workspace: { project_dir: project.root } });
for (const [command, expected, ceiling = 5, input = ''] of [
  ['status --line', /^Ralph 0\/1/, 2, forStatusLine],
  ['recall ferret', /hates tabs/],
  ['log', /Session s1/],
  ['list', /ralph-loop +on/],
  ['ralph status', /0\/1 done/],
]) {
  const bare = [];
  const ours = [];
  for (let round = 0; round < 31; round++) {
    bare.push(timed(project, [empty]).milliseconds);
    const run = timed(project, ['.claude/hookline/bin/hookline.mjs', ...command.split(' ')], input);
    assert.match(run.stdout, expected);
    ours.push(run.milliseconds);
  }
  const note = `${median(ours).toFixed(1)} ms, bare ${median(bare).toFixed(1)} ms`;
  report(`hookline ${command}`, median(ours) / median(bare), '×', ceiling, note);
}
