import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { CLI, fakeClient, includesAll, includesNone, installedProject, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const LIST = { 'todo.md': '- [x] One\n- [ ] Two\n- [ ] Three\n' };

function lineFor(project, session_id) {
  const input = JSON.stringify({ session_id, workspace: { project_dir: project.root } });
  const { stdout, stderr } = project.node([CLI, 'status', '--line'], { input, cwd: project.home });
  assert.equal(stderr, '');
  return stdout;
}

/** Ends the run of s1 with its second task held. */
function endWithHeldTask(project, updated_at = new Date().toISOString()) {
  project.cli('ralph', 'stop');
  const folder = '.claude/state/hookline/ralph/ended';
  const file = `${folder}/${readdirSync(project.at(folder))[0]}`;
  const run = JSON.parse(project.read(file));
  run.tasks[1].status = 'held';
  project.write(file, { ...run, updated_at, ended_at: updated_at });
}

test('status shows sessions, the run, unfinished work, learnings and problems in 80 columns', () => {
  const project = installedProject({ files: LIST });
  project.fire('SessionStart', { session_id: 'old' });
  transcript(project, 'old').prompt('Fix the parser').fail('npm test');
  project.fire('SessionEnd', { session_id: 'old' });
  const client = fakeClient();
  project.fire('SessionStart', {}, client);
  transcript(project).prompt(`Rename the billing module ${'and more '.repeat(30)}`);
  project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' }, client);
  project.cli('remember', 'Indent with tabs');

  const screen = project.cli('status');
  includesAll(screen, 'Rename the billing', 'live on main', 'todo.md: 1/3 done (active)', 'Indent with tabs');
  includesAll(screen, 'Fix the parser', '1 failing check', 'Hookline is working');
  assert.ok(
    screen.split('\n').every((line) => line.length <= 80),
    screen,
  );
  project.options({ 'session-registr': {} });
  includesAll(project.cli('status'), 'Did you mean "session-register"?', '1 problem to fix');
});

test('status points to the review when a task needs a decision', () => {
  const project = makeProject({ files: LIST });
  project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' });
  endWithHeldTask(project);
  includesAll(project.cli('status'), '1/3 done, 1 held (ended just now)', 'ralph review');
  assert.equal(lineFor(project, 's2'), 'Ralph 1/3 ended, 1 held\n');
});

test('the status line drops a run that ended long ago', () => {
  const project = makeProject({ files: LIST });
  project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' });
  endWithHeldTask(project, '2020-01-01T00:00:00.000Z');
  assert.equal(lineFor(project, 's2'), '\n');
});

test('the status line follows the run and the other sessions', async () => {
  const project = makeProject({ files: LIST });
  const client = fakeClient();
  project.fire('SessionStart', {}, client);
  assert.equal(lineFor(project, 's1'), '\n');
  project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' }, client);
  assert.equal(lineFor(project, 's1'), 'Ralph 1/3\n');
  assert.equal(lineFor(project, 's2'), 'Ralph 1/3 · 1 other session\n');
  await client.kill();
  assert.equal(lineFor(project, 's2'), 'Ralph 1/3 interrupted\n');
});

test("the status line counts the session's own hook faults", () => {
  const project = makeProject();
  project.options({ 'session-register': { maxOthers: 'many' } });
  project.fire('SessionStart', {}, { faulty: true });
  assert.equal(lineFor(project, 's1'), '1 hook fault\n');
});

test('doctor says "working" only after an event under the present settings', () => {
  const project = installedProject({ init: ['--only', 'capture-session-event'] });
  includesAll(project.cli('doctor'), 'No hook has run here yet', 'Not confirmed');
  project.cli('replay', project.write('../events.jsonl', project.event('SessionStart')));
  includesAll(project.cli('doctor'), 'Not confirmed');
  project.fire('PostToolUse');
  includesAll(project.cli('doctor'), 'Hookline is working');
  utimesSync(project.at('.claude/settings.json'), new Date(), new Date());
  const report = project.cli('doctor');
  includesAll(report, 'since .claude/settings.json changed');
  includesNone(report, 'is working');
});
