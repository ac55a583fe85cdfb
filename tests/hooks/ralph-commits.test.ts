/** What a task's commit holds, and what the user is told of the rest. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { includesAll, includesNone, projectAt } from '../support/project.ts';
import { ralphIn } from '../support/ralph.ts';

const LIST = '- [ ] One\n- [ ] Two\n';

test("in a subfolder of a repository, a commit holds the worker's changes elsewhere, and nobody else's", async () => {
  const files = { 'todo.md': LIST, '../lib/a': 'old\n', '../lib/b': 'old\n' };
  const { project, say, launch } = ralphIn(files, { git: false, path: 'repo/app' });
  const repository = projectAt(project.at('..'), project.home);
  repository.git('init', '-q');
  repository.commit('Start');
  await say('/ralph todo.md --commit --check "grep -q new ../lib/a"');
  const worker = await launch('T1');
  await worker.write('../lib/a', 'new\n');
  await worker.bash('make', () => repository.write('made', 'x'));
  await sleep(20);
  repository.write('lib/b', 'by another session\n');
  includesAll(await worker.end(), 'T1 passed its check', 'Committed as');
  assert.equal(repository.git('show', '--name-only', '--format='), 'app/todo.md\nlib/a\nmade');
  assert.equal(repository.git('status', '--short', '--', ':!app/.claude'), 'M lib/b');
});

test('what a check wrote is named once when a commit lacks it, and in the summary', async () => {
  const { say, send, attempt } = ralphIn({ 'todo.md': LIST, 'go.sum': '' });
  await say('/ralph todo.md --commit --check "echo 1 >> app.lock; echo 1 >> go.sum"');
  includesAll(await attempt('T1', { one: 'x' }), 'It lacks what a check wrote to app.lock, go.sum');
  includesNone(await attempt('T2', { two: 'x' }), 'lacks');
  includesAll((await send('Stop')).notice, 'Written by a check, and not committed: app.lock, go.sum');
});

test('uncommitted work that a worker discards or overwrites is saved as a patch', async () => {
  const { project, say, send, attempt, stored } = ralphIn({ 'todo.md': LIST, code: '1\n2\n3\n', notes: '1\n' });
  project.write('notes', '1\nmy note\n');
  project.write('code', '1\n2\nmine\n');
  await say('/ralph todo.md --commit');
  includesNone(await attempt('T1', { code: 'one\n2\nmine\n' }), 'discarded');
  includesAll(await attempt('T2', { code: 'two\n2\n3\n', notes: '1\ntask\n' }), 'uncommitted work in code, notes');
  const { patch } = stored().tasks[1].discarded;
  includesAll((await send('Stop')).notice, patch);
  includesAll(project.read(patch), '-3\n+mine', '+my note');
});

test("going to the list's branch does not overwrite an ignored file", async () => {
  const { project, say } = ralphIn({ 'prd.json': { branchName: 'x', userStories: [{ title: 'One', passes: false }] } });
  project.git('switch', '-qc', 'x');
  project.write('.env', 'tracked there');
  project.commit('Add settings');
  project.git('switch', '-q', 'main');
  project.write('.git/info/exclude', '.env\n');
  project.write('.env', 'mine');
  includesAll((await say('/ralph prd.json --commit')).block, 'did not start', '.env');
  assert.equal(project.read('.env'), 'mine');
});
