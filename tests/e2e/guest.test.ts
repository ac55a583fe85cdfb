/** Our entries in the settings, as the real clients read them. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { runCopilot } from '../support/copilot.ts';
import { bash } from '../support/model.ts';
import { includesAll, installedProject, projectAt } from '../support/project.ts';

const SETTINGS = '.claude/settings.json';
const LOCAL = '.claude/settings.local.json';
const ONLY = ['--only', 'capture-session-event,plan-to-ralph-enforcer'];
const asFirstReleased = (project, file) => project.edit(file, /,\s*"(bash|powershell)": "exit 0"/g, '');

test('Copilot CLI runs its tool calls, once update has brought older entries up to date', async () => {
  const project = installedProject({ init: ONLY });
  const wired = project.read(SETTINGS);
  asFirstReleased(project, SETTINGS);
  assert.match(await runCopilot(project, 'touch ran'), /denied/i);
  includesAll(project.cli('doctor'), 'Copilot CLI');

  includesAll(project.cli('update'), 'Updated our entries');
  assert.equal(project.read(SETTINGS), wired);
  const result = await runCopilot(project, 'touch ran');
  assert.ok(project.exists('ran'), result);
});

test("a local install that a pull covers with a teammate's handles each event once, and update mends it", async () => {
  const theirs = installedProject({ init: ONLY });
  const mine = projectAt(theirs.at('../mine'), theirs.home);
  theirs.git('clone', '-q', '.', mine.root);
  mine.install('--local', ...ONLY);
  mine.cli('new', 'my-own');
  asFirstReleased(mine, LOCAL);
  theirs.commit('Add Hookline');
  mine.git('pull', '-q');

  const { id, hooks } = await runClient(mine, 'Hello', { main: [bash('echo one'), bash('echo one')] });
  assert.deepEqual(
    mine.log(id).flatMap(({ type }) => (type === 'hook' ? [] : type)),
    ['session_start', 'tool_use', 'tool_use', 'session_end'],
  );
  assert.equal(hooks.filter(({ stdout }) => stdout.includes('Hello from my-own')).length, 1);
  includesAll(mine.cli('doctor'), 'wired twice', 'hookline.mjs update');

  includesAll(mine.cli('update'), 'wired twice');
  const { hooks: left } = JSON.parse(mine.read(LOCAL));
  assert.deepEqual(Object.keys(left), ['SessionStart']);
  assert.deepEqual(left.SessionStart[0].hooks[0].args.slice(3), ['my-own']);
  assert.equal(mine.git('status', '--porcelain'), '?? .claude/hookline/hooks/my-own.ts');
});
