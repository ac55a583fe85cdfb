import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { denyingRule } from '../../lib/features/permissions/index.ts';
import { openProject } from '../../lib/project.ts';
import { makeProject } from '../support/project.ts';
import { CASES, projectWithRules } from '../support/rule-cases.ts';

function ask({ root, home }, tool, subject) {
  Object.assign(process.env, { HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude` });
  return denyingRule(openProject(root), tool, subject);
}

const withSettings = (settings) => makeProject({ files: { '.claude/settings.json': settings } });

test('the gate names the rule that denies each call', async () => {
  const project = projectWithRules();
  for (const { tool, subject, rule } of CASES) assert.equal(await ask(project, tool, subject), rule, subject);
});

test('an ask rule denies, because a hook cannot prompt', async () => {
  const project = withSettings({ permissions: { ask: ['Bash(git push *)'] } });
  assert.equal(await ask(project, 'Bash', 'npm test && git push'), 'Bash(git push *)');
});

test('a rule without a pattern covers every use of its tool', async () => {
  const project = withSettings({ permissions: { deny: ['Edit', 'Bash(*)'] } });
  assert.equal(await ask(project, 'Edit', 'ROADMAP.md'), 'Edit');
  assert.equal(await ask(project, 'Bash', 'true'), 'Bash(*)');
  assert.equal(await ask(project, 'Read', 'ROADMAP.md'), undefined);
});

test('a file that does not exist yet is denied through a symlinked folder', async () => {
  const project = withSettings({ permissions: { deny: ['Edit(/private/**)'] } });
  project.write('private/a.txt', '');
  symlinkSync('private', project.at('docs'));
  assert.equal(await ask(project, 'Edit', 'docs/new.md'), 'Edit(/private/**)');
});

test("the main checkout's local rules hold in a linked worktree", async () => {
  const project = makeProject();
  project.git('worktree', 'add', '-q', '../linked');
  project.write('.claude/settings.local.json', { permissions: { deny: ['Read(/ROADMAP.md)'] } });
  assert.equal(await ask({ ...project, root: project.at('../linked') }, 'Read', 'ROADMAP.md'), 'Read(/ROADMAP.md)');
});

test('a sandbox that hides the home folder but allows the project denies only its narrower paths', async () => {
  const inside = withSettings({ sandbox: { filesystem: { denyRead: ['~/', './keys'], allowRead: ['.'] } } });
  const project = { root: inside.root, home: inside.at('..') };
  assert.equal(await ask(project, 'Read', 'README.md'), undefined);
  assert.equal(await ask(project, 'Read', 'keys/a'), 'sandbox: ./keys');
});

test("a rule of the organisation's settings denies", async () => {
  const project = makeProject();
  project.write(`${project.home}/.claude/remote-settings.json`, { permissions: { deny: ['Bash(curl *)'] } });
  assert.equal(await ask(project, 'Bash', 'curl --version'), 'Bash(curl *)');
});

test('settings with a BOM and CRLF are read', async () => {
  const project = withSettings('\ufeff{\r\n"permissions": { "deny": ["Read(a.txt)"] }\r\n}\r\n');
  assert.equal(await ask(project, 'Read', 'a.txt'), 'Read(a.txt)');
});

test('settings that cannot be parsed deny everything, and name their line', async () => {
  assert.match(await ask(withSettings('{\n not json'), 'Read', 'a.txt'), /settings\.json:2 is not valid JSON/);
});
