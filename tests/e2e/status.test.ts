import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { clientPath, runClient } from '../support/client.ts';
import { bash, call } from '../support/model.ts';
import { includesAll, includesNone, installedProject, makeProject } from '../support/project.ts';

test('a session that edits the file of another live one is told of its goal', async () => {
  const project = installedProject();
  const write = (content) => call('Write', { file_path: project.at('billing.py'), content });
  const read = call('Read', { file_path: project.at('billing.py') });
  let second;
  const meanwhile = async () => {
    second = await runClient(project, 'Add a discount', { main: [read, write('b = 2\n'), write('c = 3\n')] });
  };
  await runClient(project, 'Rename the billing module', { main: [write('a = 1\n'), bash('sleep 1'), meanwhile] });
  includesAll(second.main[2].latest, 'billing.py was also edited', 'Rename the billing module');
  includesNone(second.main[3].latest, 'also edited');
  assert.equal(second.notices.length, 1);
});

test('the rules that init prints allow the read-only commands that the model is told of, and no other', async () => {
  const project = makeProject();
  const allow = JSON.parse(`[${project.install().match(/"Bash\(.*\)"/g)}]`);
  project.write(join(project.home, '.claude/settings.json'), { permissions: { allow } });
  await runClient(project, 'Fix the parser', { main: [call('Write', { file_path: project.at('a.py'), content: '' })] });

  const commands = ['history "the parser"', 'handoff show', 'handoff show 1a2b', 'learnings', 'handoff dismiss'];
  const asked = [];
  const permit = ({ input }) => void asked.push(input.command);
  const main = commands.map((command) => bash(`hookline ${command}`));
  const run = await runClient(project, 'Look', { main }, { tools: 'Read', mode: 'default', permit });
  assert.deepEqual(asked, ['hookline handoff dismiss']);
  includesAll(run.main[0].text, ': hookline history "WORDS"');
  includesAll(run.main[1].latest, 'Fix the parser');
});

/** A project in which `claude` is the client under test. */
function withClientOnPath() {
  const project = installedProject();
  mkdirSync(join(project.home, 'bin'));
  symlinkSync(clientPath(), join(project.home, 'bin', 'claude'));
  project.env.PATH = join(project.home, 'bin') + delimiter + project.env.PATH;
  return project;
}

test('doctor names the invalid setting for which the client runs no hook', async () => {
  const project = withClientOnPath();
  await runClient(project, 'Hello');
  includesAll(project.cli('doctor'), 'Hookline is working');
  project.edit('.claude/settings.json', '{', '{ "cleanupPeriodDays": "30",');
  assert.deepEqual((await runClient(project, 'Hello')).hooks, []);
  includesAll(project.cliFails('doctor'), 'Claude Code ignores .claude/settings.json: cleanupPeriodDays');
});

test('a permission rule that the client skips is no error of an install that has not run', () => {
  const project = withClientOnPath();
  project.edit('.claude/settings.json', '{', '{ "permissions": { "allow": ["bash("] },');
  includesAll(project.cli('doctor'), 'Not confirmed');
});
