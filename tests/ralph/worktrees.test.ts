import assert from 'node:assert/strict';
import { chmodSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { includesAll, includesNone } from '../support/project.ts';
import { ralphIn, SKIPPED, TEST } from '../support/ralph.ts';

const ISOLATED = { isolation: 'worktree' };
const LIST = '- [ ] One\n  - check: `test -f one`\n';

/** The user has an uncommitted edit and an untracked file, and the worker runs git commands before its work. */
async function afterTidying(...commands: string[][]) {
  const { project, say, launch } = ralphIn({ 'todo.md': LIST, code: 'old\n' });
  project.write('code', 'mine\n');
  project.write('draft', 'mine\n');
  const start = project.git('rev-parse', 'HEAD');
  project.git('tag', 'start');
  project.git('config', 'commit.gpgSign', 'true');
  await say('/ralph todo.md');
  const worker = await launch('T1', ISOLATED);
  for (const args of commands) await worker.bash(`git ${args.join(' ')}`, () => worker.tree.git(...args));
  await worker.write('one', 'x');
  const notice = await worker.end();
  assert.deepEqual([project.read('code'), project.read('draft')], ['mine\n', 'mine\n']);
  assert.equal(project.git('rev-list', '--branches', `^${start}`), '');
  return { project, notice };
}

test("a worker that tidies its worktree discards nothing of the user's", async () => {
  const { project, notice } = await afterTidying(['restore', '.'], ['clean', '-fd']);
  includesAll(notice, 'T1 passed its check');
  assert.ok(project.exists('one'));
});

test('work that resets its worktree to the first commit is not brought in', async () => {
  const { project, notice } = await afterTidying(['reset', '--hard', 'start']);
  includesAll(notice, 'T1 failed attempt 1', 'code', 'draft', 'without isolation');
  assert.ok(!project.exists('one'));
});

test('taking work out again keeps what was saved during the check, and names a file where the two collide', async () => {
  const save = 'echo mine >> apart; echo mine > same';
  const check = `test -f .git || { test -f one && { ${save}; }; false; }`;
  const { project, say, attempt } = ralphIn({ 'todo.md': '- [ ] One\n', apart: '1\n2\n', same: 'old\n' });
  await say(`/ralph todo.md --check "${check}"`);
  const notice = await attempt('T1', { one: 'x', apart: 'task\n2\n', same: 'task\n' }, undefined, ISOLATED);
  includesAll(notice, 'T1 failed attempt 1', 'changes to same were not taken out');
  assert.deepEqual(
    [project.exists('one'), project.read('apart'), project.read('same')],
    [false, '1\n2\nmine\n', 'mine\n'],
  );
});

test('a check that needs an ignored file verifies work from a worktree', async () => {
  const { project, say, attempt } = ralphIn({ 'todo.md': '- [ ] One\n', '.gitignore': '.venv\n' });
  chmodSync(project.write('.venv/check', '#!/bin/sh\ntest -f one\n'), 0o755);
  await say('/ralph todo.md --check "test -f .venv/check && .venv/check"');
  includesAll(await attempt('T1', { one: 'x' }, undefined, ISOLATED), 'T1 passed its check');
});

test("work that drops the user's lines from a file that it also edits is not brought in", async () => {
  const { project, say, attempt } = ralphIn({ 'todo.md': LIST, code: '1\n2\n3\n' });
  project.write('code', '1\n2\nmine\n');
  await say('/ralph todo.md');
  includesAll(await attempt('T1', { one: 'x', code: 'task\n2\n3\n' }, undefined, ISOLATED), 'discards', 'code');
  assert.equal(project.read('code'), '1\n2\nmine\n');
});

test('at the end, a worktree is removed if it holds nothing of its own, and named otherwise', async () => {
  const files = { 'todo.md': '- [ ] One\n- [ ] Two\n- [ ] Three\n', '.gitignore': '.env\nnode_modules\n' };
  const { project, say, send, attempt } = ralphIn(files);
  await say('/ralph todo.md --check "touch report"');
  await attempt('T1', { one: 'x', 'node_modules/a': 'x' }, undefined, ISOLATED);
  await attempt('T2', { two: 'x', '.env': 'x' }, undefined, ISOLATED);
  await attempt('T3', { three: 'x' }, undefined, ISOLATED);
  project.write('.claude/worktrees/agent-a3/three', 'saved afterwards');
  const { notice } = await send('Stop');
  includesAll(notice, 'all tasks are done', 'Worktrees kept', 'agent-a2, agent-a3');
  includesNone(notice + project.git('worktree', 'list') + project.git('branch'), 'agent-a1');
  assert.ok(project.exists('.claude/worktrees/agent-a2/.env'));
});

test('after EnterWorktree, the user is told where the work is, and attempts in the old tree count for nothing', async () => {
  const { project, say, send, attempt, client, worktree } = ralphIn({ 'todo.md': `${LIST}- [ ] Two\n` });
  await say('/ralph todo.md --commit');
  await attempt('T1', { one: 'x' });
  await attempt('T2', { half: 'x' }, 'RALPH: NOT DONE');
  client.cwd = worktree('feature');
  await attempt('T2', { two: 'x' });
  assert.equal(project.git('show', '--name-only', '--format=', 'worktree-feature'), 'todo.md\ntwo');
  includesAll((await send('Stop')).notice, `T1 was done in ${project.root},`, `The run's tree is ${client.cwd}`);
});

test("the user's untracked files enter no commit, and one with a secret does not enter the worktree", async () => {
  const { project, say, launch } = ralphIn({ 'todo.md': LIST });
  project.write('prod.env', 'DB_PASSWORD=hunter2-mauve-41\n');
  project.write('draft', 'a draft\n');
  await say('/ralph todo.md --commit');
  const worker = await launch('T1', ISOLATED);
  await worker.write('one', 'x');
  assert.deepEqual([worker.tree.exists('prod.env'), worker.tree.exists('draft')], [false, true]);
  includesAll(await worker.end(), 'Committed as');
  includesNone(project.git('log', '--all', '--reflog', '-p'), 'hunter2', 'a draft');
});

test('work is brought in with the modes and line endings that the files had', async () => {
  const files = {
    'todo.md': LIST,
    '.gitattributes': '* text=auto\n',
    private: '1\n',
    windows: '1\r\n2\r\n',
    run: '1\n',
  };
  const { project, say, launch } = ralphIn(files);
  for (const path of ['private', 'run']) chmodSync(project.at(path), 0o600);
  await say('/ralph todo.md');
  const worker = await launch('T1', ISOLATED);
  for (const path of ['one', 'private', 'windows']) await worker.write(path, '1\nnew\n');
  await worker.bash('chmod +x run', () => chmodSync(worker.tree.at('run'), 0o755));
  await worker.end();
  const modes = ['private', 'run'].map((path) => statSync(project.at(path)).mode & 0o777);
  assert.deepEqual(
    [modes, project.read('private'), project.read('windows')],
    [[0o600, 0o700], '1\nnew\n', '1\r\nnew\r\n'],
  );
});

test('work is not brought into a file that an Edit rule denies', async () => {
  const rules = { permissions: { deny: ['Edit(/locked)'] } };
  const { project, say, attempt } = ralphIn({ 'todo.md': LIST, locked: 'old', '.claude/settings.json': rules });
  await say('/ralph todo.md');
  includesAll(await attempt('T1', { one: 'x', locked: 'new' }, undefined, ISOLATED), 'Edit(/locked)');
  assert.equal(project.git('status', '--short', '--', ':!.claude'), '');
});

test('a line of a file that a Read rule denies is not quoted as tampering', async () => {
  const rules = { permissions: { deny: ['Read(./add.test.js)'] } };
  const { say, attempt } = ralphIn({ 'todo.md': LIST, 'add.test.js': TEST, '.claude/settings.json': rules });
  await say('/ralph todo.md');
  const notice = await attempt('T1', { one: 'x', 'add.test.js': SKIPPED });
  includesAll(notice, 'is sent back', 'add.test.js:1');
  includesNone(notice, 'adds');
});
