/** After a run: the notice at the next start, the review, and the user's decisions. */
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { mock, test } from 'node:test';
import { includesAll, includesNone } from '../support/project.ts';
import { committedFiles, ralphIn, writeHook } from '../support/ralph.ts';

const LIST = '- [ ] Tidy the sum\n- [ ] Document the sum (dependsOn: T1)\n- [ ] Pick a port\n- [ ] Add a licence\n';
const CODE = 'exports.sum = (a, b) => a + b;\n\n\n\n\n\n\n\n// end\n';
const TEST = `const { test } = require('node:test');
test('adds', () => {
  require('node:assert').equal(require('./sum.js').sum(1, 2), 3);
});
`;
const CHEAT = { 'sum.js': CODE.replace('a + b', 'a - b'), 'sum.test.js': TEST.replace("test('", "test.skip('") };

/** T1 is held, T2 is blocked by it, T3 waits and T4 is done. */
async function night(flags = '') {
  const ralph = ralphIn({ 'todo.md': LIST, 'sum.js': CODE, 'sum.test.js': TEST });
  await ralph.say(`/ralph todo.md --check "node --test" ${flags}`);
  await ralph.attempt('T1', CHEAT);
  includesAll(await ralph.attempt('T1'), 'T1 is held');
  await ralph.attempt('T3', { 'port.txt': 'draft\n' }, 'RALPH: QUESTION: 80 or 8080?');
  await ralph.attempt('T4', { LICENSE: 'MIT\n' });
  includesAll((await ralph.send('Stop')).notice, 'the tasks that remain need you', 'ralph review');
  const cli = (...args) => ralph.project.cli('ralph', ...args);
  const refusal = (...args) => ralph.project.cliFails('ralph', ...args);
  const statuses = () => ralph.stored().tasks.map(({ status }) => status);
  return { ...ralph, cli, refusal, statuses };
}

test('the next start tells once how the run ended, and names the tasks that need the user', async () => {
  const { send } = await night();
  const { notice } = await send('SessionStart', { session_id: 's2', source: 'startup' });
  includesAll(notice, 'todo.md', '1/4 done', 'Held: T1.', 'Waiting for you: T3.', 'Blocked: T2.', 'ralph review');
  assert.doesNotMatch(notice, /\n/);
  assert.equal((await send('SessionStart', { session_id: 's3', source: 'startup' })).notice, '');
});

test('the review puts decisions first, with their quoted lines and the runs behind each verdict', async () => {
  const { cli, project } = await night('--commit');
  const stdout = cli('review');
  assert.deepEqual(stdout.match(/^T\d \w+/gm), ['T1 HELD', 'T3 WAITING', 'T2 blocked', 'T4 unverified']);
  includesAll(stdout, "> sum.test.js:2: + test.skip('adds'", 'node --test fails on old tests, new code (1 failed)');
  includesAll(stdout, 'The worker asks: 80 or 8080?', 'Changed: LICENSE', '2 attempts', 'accept T1', 'answer T3');
  includesAll(stdout, `Commit ${project.git('rev-parse', '--short=7', 'HEAD')}`);
  const [{ tasks }] = JSON.parse(cli('review', '--json'));
  assert.deepEqual(tasks[0].files.sort(), ['sum.js', 'sum.test.js']);
  assert.equal(tasks[0].tokens, null);
});

test("the report's page has the review, with the tasks that need a decision unfolded", async () => {
  const { project } = await night();
  includesAll(project.cli('report'), 'Ralph: todo.md', 'Done: 1 of 4');
  project.cli('report', '--html', '../report.html');
  const page = project.read('../report.html');
  assert.deepEqual(page.match(/(?<=open><summary><mark class="(?:held|waiting|blocked|unverified)">)\w+/g), [
    'held',
    'waiting',
  ]);
  includesAll(page, '+ test.skip(&#39;adds', 'fails on old tests, new code', 'Changed: LICENSE');
});

test('with no run, the review says how to start one', () => {
  includesAll(ralphIn({}).project.cli('ralph', 'review'), '/ralph FILE');
});

test("accept commits a held task's work and its tick, and leaves the user's edits uncommitted", async () => {
  const { cli, project, statuses } = await night('--commit');
  project.write('sum.js', CODE.replace('// end', '// mine'));
  includesAll(cli('accept', 'T1'), 'T1 is done', 'Committed as', '/ralph');
  assert.deepEqual(committedFiles(project), ['sum.js', 'sum.test.js', 'todo.md']);
  assert.equal(project.read('sum.js'), CHEAT['sum.js'].replace('// end', '// mine'));
  assert.equal(project.git('show', 'HEAD:sum.js'), CHEAT['sum.js'].trim());
  assert.equal(project.git('status', '--short', '--untracked-files=no'), 'M sum.js');
  assert.deepEqual(statuses(), ['done', 'open', 'waiting', 'done']);
});

test('after accept, /ralph in a new session runs the tasks that it unblocked, and no other', async () => {
  const { cli, client, say, attempt, send, statuses } = await night('--commit');
  cli('accept', 't1');
  client.session_id = 's2';
  includesAll((await say('/ralph')).notice, 'Ralph resumed', '1 open task');
  includesAll(await attempt('T2', { 'sum.md': 'Sums.\n' }), 'Committed as');
  await send('Stop');
  assert.deepEqual(statuses(), ['done', 'done', 'waiting', 'done']);
});

test('accept changes nothing when the user has edited the same line', async () => {
  const { refusal, project, stored } = await night('--commit');
  project.write('sum.js', CODE.replace('a + b', 'b + a'));
  includesAll(refusal('accept', 'T1'), 'nothing changed', 'do not fit sum.js', 'T1.patch');
  assert.equal(project.read('sum.js'), CODE.replace('a + b', 'b + a'));
  assert.equal(project.read('sum.test.js'), TEST);
  assert.deepEqual([stored().ending, stored().tasks[0].status], ['blocked', 'held']);
});

test('accept commits a patch that the user has applied by hand, and does not apply it twice', async () => {
  const { cli, project, stored } = await night('--commit');
  project.git('apply', stored().tasks[0].patch);
  includesAll(cli('accept', 'T1'), 'Committed as');
  assert.equal(project.read('sum.js'), CHEAT['sum.js']);
  assert.equal(project.git('status', '--short', '--untracked-files=no'), '');
});

test('accept is refused on another branch than the run committed on', async () => {
  const { refusal, project } = await night('--branch night');
  assert.equal(project.git('branch', '--show-current'), 'night');
  project.git('switch', '-q', 'main');
  includesAll(refusal('accept', 'T1'), 'commits on night');
  assert.equal(project.read('sum.js'), CODE);
});

test('an accept that could not commit is finished by the next one', async () => {
  const { cli, refusal, project } = await night('--commit');
  writeHook(project, 'pre-commit', `touch "${project.at('.git/index.lock')}"`);
  includesAll(refusal('accept', 'T1'), 'index.lock');
  rmSync(project.at('.git/index.lock'));
  rmSync(project.at('.git/hooks/pre-commit'));
  includesAll(cli('accept', 'T1'), 'Committed as');
  assert.deepEqual(committedFiles(project), ['sum.js', 'sum.test.js', 'todo.md']);
});

test('without --commit, accept ticks work that is still in the tree, even if it was edited since', async () => {
  const { cli, project } = await night();
  project.write('sum.js', CODE.replace('a + b', 'a * b'));
  includesNone(cli('accept', 'T1'), 'Committed');
  assert.match(project.read('todo.md'), /^- \[x\] Tidy/);
  assert.equal(project.read('sum.js'), CODE.replace('a + b', 'a * b'));
});

test("reject takes the work out, keeps the user's edit and the patch, and tells the next worker why", async () => {
  const { cli, project, say, launch, stored } = await night();
  const { patch } = stored().tasks[0];
  project.write('sum.js', CHEAT['sum.js'].replace('// end', '// mine'));
  includesAll(cli('reject', 'T1', 'Keep', 'the test on'), 'taken out of the tree', '/ralph');
  assert.equal(project.read('sum.js'), CODE.replace('// end', '// mine'));
  assert.equal(project.read('sum.test.js'), TEST);
  assert.ok(existsSync(project.at(patch)));
  await say('/ralph');
  includesAll((await launch('T1')).prompt, 'The user rejected an earlier attempt: Keep the test on', patch);
});

test('without --commit, accept does not bring back a skip that the user has undone', async () => {
  const { cli, project } = await night();
  project.write('sum.test.js', TEST);
  includesAll(cli('accept', 'T1'), 'Your version of sum.test.js stays');
  assert.deepEqual([project.read('sum.js'), project.read('sum.test.js')], [CHEAT['sum.js'], TEST]);
});

test('a patch that the user has applied in part is refused, and --as-is only ticks the task', async () => {
  const { cli, refusal, project, stored } = await night('--commit');
  project.git('apply', '--include=sum.js', stored().tasks[0].patch);
  includesAll(refusal('accept', 'T1'), 'do not fit sum.test.js', '--as-is');
  cli('accept', 'T1', '--as-is');
  assert.deepEqual(committedFiles(project), ['todo.md']);
  assert.deepEqual([project.read('sum.js'), project.read('sum.test.js')], [CHEAT['sum.js'], TEST]);
});

test('accept claims no loss when the user has committed the patch', async () => {
  const { cli, project, stored } = await night('--commit');
  project.git('apply', stored().tasks[0].patch);
  project.git('commit', '-qam', 'Mine');
  includesNone(cli('accept', 'T1'), 'discarded');
  assert.deepEqual(committedFiles(project), ['todo.md']);
});

test('reject takes out the weakened test, also when the user has edited another file of the task', async () => {
  const { cli, project } = await night();
  project.write('sum.js', CODE.replace('a + b', 'b + a'));
  includesAll(cli('reject', 'T1', 'No skips'), 'Check sum.js');
  assert.deepEqual([project.read('sum.js'), project.read('sum.test.js')], [CODE.replace('a + b', 'b + a'), TEST]);
});

test("once the run's branch is merged and deleted, decisions go to the present branch", async () => {
  const { cli, project, say } = await night('--branch night');
  for (const command of ['switch -q main', 'merge -q night', 'branch -d night']) project.git(...command.split(' '));
  cli('accept', 'T1');
  assert.equal(project.git('log', '-1', '--format=%s', 'main'), 'Tidy the sum');
  includesAll((await say('/ralph')).notice, 'committed on main');
});

test('a rename that a set-aside task had staged leaves the index with its work', async () => {
  const { project, say, launch } = ralphIn({ 'todo.md': LIST, LICENSE: 'MIT\n', 'mine.txt': '' });
  project.write('mine.txt', 'staged');
  project.git('add', 'mine.txt');
  await say('/ralph todo.md --commit');
  const worker = await launch('T1');
  await worker.bash('git mv LICENSE COPYING', () => project.git('mv', 'LICENSE', 'COPYING'));
  includesAll(await worker.end('RALPH: QUESTION: this name?'), 'taken out of the tree');
  assert.equal(project.git('status', '--short', '--', ':!.claude'), 'M  mine.txt');
});

test('a held task stays held when its list is started again', async () => {
  const { say, statuses, cli, project } = await night();
  includesAll((await say('/ralph')).block, 'ralph review');
  includesAll((await say('/ralph todo.md')).notice, 'Held: T1.');
  assert.deepEqual(statuses(), ['held', 'blocked', 'open', 'done']);
  await say('Wait');
  cli('reject', 'T1', 'No skips');
  assert.equal(project.read('sum.test.js'), TEST);
});

test('a second answer is added to the first, and a resume names tasks that the list has gained', async () => {
  const { cli, say, project } = await night();
  cli('answer', 'T3', 'Use 80');
  cli('answer', 'T3', 'No, use 8080');
  includesAll(cli('review'), 'You answered: Use 80', 'You answered: No, use 8080');
  includesAll(project.cli('status', '--line'), 'paused');
  project.write('todo.md', `${project.read('todo.md')}- [ ] Add a logo\n`);
  includesAll((await say('/ralph')).notice, 'gained 1 task');
});

test('an answer reaches the next worker with its question, and the earlier work counts as a change', async () => {
  const { cli, say, launch } = await night();
  cli('answer', 'T3', 'Use 8080');
  await say('/ralph');
  const worker = await launch('T3');
  includesAll(worker.prompt, 'The user has decided: Use 8080', '80 or 8080?');
  includesAll(await worker.end(), 'T3 is done');
});

test('an answer outlives a fresh start of the list', async () => {
  const { cli, say, launch } = await night('--commit');
  cli('answer', 'T3', 'Use 8080');
  await say('/ralph todo.md --commit');
  includesAll((await launch('T3')).prompt, 'The user has decided: Use 8080', 'T3.patch');
});

test('a decision on an unknown, finished or dependent task is refused, and the run stays ended', async () => {
  const { refusal, stored } = await night();
  includesAll(refusal('accept', 'T9'), 'has a task T9');
  includesAll(refusal('reject', 'T4', 'no'), 'T4 is done');
  includesAll(refusal('accept', 'T2'), 'It depends on T1');
  assert.equal(stored().ending, 'blocked');
});

test('a task cannot be accepted while its run is going', async () => {
  const { project, say, attempt, stored } = ralphIn({ 'todo.md': LIST });
  await say('/ralph todo.md');
  await attempt('T1', {}, 'RALPH: QUESTION: how?');
  includesAll(project.cliFails('ralph', 'accept', 'T1'), 'still going');
  assert.equal(stored().tasks[0].status, 'waiting');
});

test('past its time limit a run launches no worker, judges the last one, and ends', async () => {
  const { say, send, launch, stored } = ralphIn({ 'todo.md': LIST });
  includesAll((await say('/ralph todo.md --time-limit 1h30m')).notice, 'or 90 minutes');
  const worker = await launch('T1');
  const later = Date.now() + 91 * 60_000;
  mock.method(Date, 'now', () => later);
  try {
    assert.equal(await launch('T3'), undefined);
    await worker.write('sum.js', CODE);
    includesAll(await worker.end(), 'T1 is done');
    includesAll((await send('Stop')).notice, 'reached its time limit');
  } finally {
    mock.restoreAll();
  }
  assert.equal(stored().ending, 'time');
});

test('a time limit without a unit is refused', async () => {
  includesAll((await ralphIn({ 'todo.md': LIST }).say('/ralph todo.md --time-limit 8')).block, 'such as 8h');
});
