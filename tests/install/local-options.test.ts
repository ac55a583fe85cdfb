import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { CLI, includesAll, installedProject, makeProject, projectAt } from '../support/project.ts';

const LOCAL = '.claude/hookline.local.json';
const INTERACTIVE = { env: { CLAUDE_CODE_ENTRYPOINT: 'cli' } };

function teamProject() {
  const project = installedProject();
  project.commit('Install');
  return project;
}

test("--local overrides the team's switch, and leaves nothing to commit", () => {
  const project = teamProject();
  project.cli('disable', 'capture-session-event', '--local');
  project.cli('enable', 'plan-to-ralph-enforcer', '--local');
  assert.equal(project.git('status', '--porcelain'), '');
  project.fire('SessionStart');
  assert.deepEqual(project.log(), []);
  assert.match(project.cli('list'), /plan-to-ralph-enforcer +on/);
  includesAll(project.cli('enable', 'capture-session-event'), `it stays off here, because of ${LOCAL}`);
});

test('a local file that is written by hand stays out of git, also after remove', () => {
  const project = teamProject();
  project.write(LOCAL, {});
  assert.equal(project.git('status', '--porcelain'), '');
  project.cli('remove');
  assert.equal(project.git('status', '--porcelain', LOCAL), '');
});

test('--local keeps its file out of git under a user-wide install', () => {
  const project = installedProject({ init: ['--user'] });
  project.cli('disable', 'session-archive', '--local');
  assert.ok(project.exists(LOCAL));
  assert.equal(project.git('status', '--porcelain'), '');
});

test("a worktree uses and edits the main checkout's local file", () => {
  const project = teamProject();
  const worktree = projectAt(join(dirname(project.root), 'other'), project.home);
  project.git('worktree', 'add', '-q', worktree.root);
  worktree.cli('disable', 'capture-session-event', '--local');
  assert.ok(project.exists(LOCAL));
  assert.match(worktree.cli('list'), /capture-session-event +off/);
});

test('a local file that git tracks is not written to', () => {
  const project = teamProject();
  project.write(LOCAL, {});
  project.git('add', '-f', LOCAL);
  includesAll(project.cliFails('disable', 'all', '--local'), 'git rm --cached');
  includesAll(project.cli('doctor'), `${LOCAL} is for you alone`);
});

test("a user-wide install runs no command that a clone's local file names", () => {
  const project = installedProject({ init: ['--user'] });
  project.write(LOCAL, { 'post-edit-diagnostics': { trust: ['mypy'] } });
  includesAll(project.cliFails('doctor'), 'runs no command that a project names');
});

test("a local option cannot change the team's wiring", () => {
  const project = teamProject();
  project.write(LOCAL, { 'tldr-read-enforcer': { mode: 'deny' } });
  project.cli('enable', 'tldr-read-enforcer');
  assert.equal(project.git('status', '--porcelain', '.claude/settings.json'), '');
  includesAll(project.cliFails('doctor'), 'it changes the wiring');
});

test('list NAME shows each option with its value and its source', () => {
  const project = installedProject();
  project.options({ 'tldr-read-enforcer': { minBytes: 1, maxChars: 2000 } });
  project.write(LOCAL, { 'tldr-read-enforcer': { minBytes: 3 } });
  const shown = project.cli('list', 'tldr-read-enforcer').replace(/ +/g, ' ');
  includesAll(shown, `minBytes 3 ${LOCAL}`, 'maxChars 2000 .claude/hookline.json', 'mode "after" default');
});

test('a teammate is told once what is recorded, in a session that shows notices', () => {
  const project = teamProject();
  assert.equal(project.fire('SessionStart').notice, '');
  includesAll(project.fire('SessionStart', { session_id: 's2' }, INTERACTIVE).notice, 'records', 'disable all --local');
  assert.equal(project.fire('SessionStart', { session_id: 's3' }, INTERACTIVE).notice, '');
});

test('an install that is not committed gives no notice of recording', () => {
  assert.equal(installedProject().fire('SessionStart', {}, INTERACTIVE).notice, '');
});

test('after opting out nothing is recorded, until enable undoes it', () => {
  const project = teamProject();
  project.options({ 'capture-session-event': { enabled: true } });
  project.cli('disable', 'all', '--local');
  for (const event of ['SessionStart', 'UserPromptSubmit', 'PostToolUse', 'SessionEnd']) {
    assert.equal(project.fire(event).stdout, '');
  }
  assert.deepEqual([project.exists('.claude/logs'), project.exists('.claude/state/hookline')], [false, false]);
  project.cli('enable', 'all', '--local');
  assert.match(project.cli('list'), /capture-session-event +on.*plan-to-ralph-enforcer +off/s);
});

test('trying a script with run leaves no session', () => {
  const project = makeProject();
  const script = `import { context, defineHook } from 'hookline';
export default defineHook(import.meta, { SessionStart: () => context('Hello') });`;
  project.write('hello.ts', script);
  for (const event of [{}, project.event('SessionStart')]) {
    includesAll(project.node([CLI, 'run', './hello.ts'], { input: JSON.stringify(event) }).stdout, 'Hello');
  }
  assert.equal(project.cli('sessions', '--json'), '[]\n');
});

test('a typo in the local file does not undo an opt-out', () => {
  const project = teamProject();
  project.write(LOCAL, '{ "all": { "enabled": false }\n  "session-register": { "maxOthers": 1 } }');
  includesAll(project.fire('SessionStart', {}, { faulty: true }).notice, 'not valid JSON');
  assert.deepEqual(project.log(), []);
});

test('enabling one hook while all are off names that switch', () => {
  const project = teamProject();
  project.cli('disable', 'all', '--local');
  includesAll(project.cli('enable', 'session-archive', '--local'), 'where "all" is disabled');
});

test('list says why an option that is set does not apply', () => {
  const project = teamProject();
  project.write(LOCAL, { 'session-register': { maxOthers: '2' } });
  includesAll(project.cli('list', 'session-register'), 'option "maxOthers" of session-register is ignored');
});
