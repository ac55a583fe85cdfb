/** A run with `--commit` while the user edits, commits, pulls, stashes and switches in the same checkout. */
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { openRuns, takeOver } from '../../lib/features/ralph/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { includesAll, includesNone } from '../support/project.ts';
import { committedFiles, pullable, ralphIn, writeHook } from '../support/ralph.ts';

const FILES = { 'todo.md': '- [ ] One\n- [ ] Two\n', 'a.txt': '1\n2\n3\n4\n5\n', 'mine.txt': 'old\n' };
const EDITED = 'task\n2\n3\n4\n5\n';
const NOT_DONE = 'RALPH: NOT DONE';

async function workerAtWork(prepare = (_project) => {}, flags = '--commit') {
  const ralph = ralphIn(FILES);
  prepare(ralph.project);
  await ralph.say(`/ralph todo.md ${flags}`);
  const worker = await ralph.launch('T1');
  await worker.write('a.txt', EDITED);
  return { ...ralph, worker };
}

for (const when of ['between calls', 'during a command']) {
  test(`after a pull ${when}, only the worker's file leaves the tree with a blocked task`, async () => {
    const { project, say, attempt, worker } = await workerAtWork((project) =>
      pullable(project, { 'mate.txt': 'x', 'mine.txt': 'new\n' }),
    );
    const pull = () => project.git('pull', '-q', '--ff-only');
    await (when === 'between calls' ? pull() : worker.bash('make', pull));
    includesAll(await worker.end(NOT_DONE), 'Ralph is paused', 'HEAD moved', 'type /ralph');
    assert.equal(project.git('status', '--short'), 'M a.txt');
    includesAll((await say('/ralph')).notice, 'T1 failed attempt 1');
    await attempt('T1', {}, NOT_DONE);
    includesAll(await attempt('T1', {}, NOT_DONE), 'is blocked', 'taken out of the tree');
    assert.deepEqual([project.git('status', '--short'), project.read('mate.txt')], ['', 'x']);
  });
}

test("a stash that the user pops is not committed as the task's", async () => {
  const { project, say, worker } = await workerAtWork((project) => [
    project.write('mine.txt', 'mine\n'),
    project.git('stash'),
  ]);
  project.git('stash', 'pop');
  includesAll(await worker.end(), 'the stash changed');
  assert.equal(project.git('log', '--format=%s'), 'Start');
  await say('/ralph');
  assert.deepEqual([committedFiles(project), project.git('status', '--short')], [['a.txt', 'todo.md'], 'M mine.txt']);
});

test("a stash entry that a commit hook pops can be applied from the pause's message", async () => {
  const { project, worker } = await workerAtWork((project) => [
    project.write('mine.txt', 'mine\n'),
    project.git('stash'),
  ]);
  writeHook(project, 'pre-commit', 'git stash pop');
  const [, hash] = /no longer has (\w+)/.exec(await worker.end());
  project.git('stash', 'apply', hash);
  assert.equal(project.read('mine.txt'), 'mine\n');
});

test("the user's earlier stash of the same changes is not called a failed hook's backup", async () => {
  const { project, worker } = await workerAtWork((project) => {
    project.write('a.txt', EDITED);
    project.git('add', 'a.txt');
    project.git('stash');
  });
  writeHook(project, 'pre-commit', 'exit 1');
  const notice = await worker.end();
  includesAll(notice, 'not committed');
  includesNone(notice, 'backup');
});

test('work that the user stashes is done again, and costs no attempt', async () => {
  const { project, say, worker, attempt, stored } = await workerAtWork();
  await worker.write('new.txt', 'x');
  project.git('stash');
  await worker.end();
  const { notice, context } = await say('/ralph');
  includesAll(notice, "some of T1's work has left the tree");
  includesAll(context, 'Delegate task T1');
  assert.deepEqual([stored().tasks[0].status, stored().tasks[0].failures], ['open', 0]);
  await attempt('T1', { 'a.txt': EDITED });
  assert.deepEqual(committedFiles(project), ['a.txt', 'new.txt', 'todo.md']);
});

test('no commit lands on a branch that the user switched to', async () => {
  const { project, say, worker, launch } = await workerAtWork();
  project.git('switch', '-qc', 'other');
  includesAll(await worker.end(), 'the branch changed from main to other');
  includesAll((await say('/ralph')).block, 'Switch back', '/ralph todo.md --commit');
  assert.equal(await launch('T2'), undefined);
  project.git('switch', '-q', 'main');
  await say('/ralph');
  assert.deepEqual(
    [project.git('log', '--format=%s'), project.git('log', '--format=%s', 'other')],
    ['One\nStart', 'Start'],
  );
});

test('work that the user has committed is not taken out of the tree', async () => {
  const { project, say, attempt, worker } = await workerAtWork();
  project.commit('Mine');
  await worker.end(NOT_DONE);
  await say('/ralph');
  await attempt('T1', {}, NOT_DONE);
  includesAll(await attempt('T1', {}, NOT_DONE), 'is blocked', 'except in a.txt');
  assert.equal(project.git('status', '--short'), '');
});

test("a commit that the user makes during Ralph's commit hook stands", async () => {
  const { project, say, worker } = await workerAtWork();
  writeHook(
    project,
    'pre-commit',
    `cd "${project.root}"; rm .git/hooks/pre-commit; unset GIT_INDEX_FILE; echo mine > mine.txt; git commit -qm Mine mine.txt`,
  );
  includesAll(await worker.end(), 'HEAD moved');
  includesAll(project.read('todo.md'), '[ ] One');
  includesNone((await say('/ralph')).notice, 'is paused');
  assert.deepEqual(
    [project.git('log', '--format=%s'), project.git('show', 'HEAD:mine.txt'), project.git('status', '--short')],
    ['One\nMine\nStart', 'mine', ''],
  );
});

/** A worker has ended, and its commit is in a slow pre-commit hook. */
async function inSlowHook() {
  const ralph = await workerAtWork();
  const { project, worker } = ralph;
  writeHook(project, 'pre-commit', 'rm .git/hooks/pre-commit; touch "$HOME/began"; sleep 60; touch "$HOME/ended"');
  const settling = worker.end();
  while (!project.exists(`${project.home}/began`)) await sleep(50);
  return { ...ralph, settling };
}

test('/ralph stop ends a commit hook, and the review says that the task is not committed', async () => {
  const { project, say, settling } = await inSlowHook();
  await say('/ralph stop');
  await settling;
  assert.equal(project.exists(`${project.home}/ended`), false);
  includesAll(project.cli('ralph', 'review'), 'Not committed');
});

test("a session that takes the run over during a commit hook makes the task's commit", async () => {
  const { project, client, send, say, settling } = await inSlowHook();
  await send('SessionEnd');
  client.session_id = 's2';
  await takeOver(openSession(openProject(project.root), 's2'), openRuns(openProject(project.root))[0]);
  await settling;
  includesAll((await say('/ralph')).notice, 'Committed as');
});

test('a commit between two tasks does not pause the run', async () => {
  const { project, worker, attempt } = await workerAtWork();
  await worker.end();
  project.commit('Mine');
  includesAll(await attempt('T2', { two: 'x' }), 'Committed as');
});

test("a worker's own stash and commit do not pause the run", async () => {
  const { project, worker } = await workerAtWork();
  await worker.bash('git stash', () => project.git('stash'));
  await worker.bash('git stash pop', () => project.git('stash', 'pop'));
  await worker.bash('git commit -am Worker', () => project.git('commit', '-am', 'Worker'));
  includesAll(await worker.end(), 'T1 is done', 'Committed as');
  assert.deepEqual([committedFiles(project), project.git('status', '--short')], [['todo.md'], '']);
});

test("the user's edits beside a worker are not committed, even in its file or during its test run", async () => {
  const { project, worker } = await workerAtWork();
  project.write('a.txt', EDITED.replace('5', 'mine'));
  await worker.write('a.txt', project.read('a.txt').replace('3', 'more'));
  await worker.bash('npm test', () => [project.write('mine.txt', 'mine\n'), project.write('test/a.snap', 'x')]);
  project.write('draft.txt', 'mine\n');
  await worker.bash('make', () => project.write('made.txt', 'x'));
  includesAll(await worker.end(), 'someone else wrote to draft.txt, mine.txt');
  assert.deepEqual(committedFiles(project), ['a.txt', 'made.txt', 'test/a.snap', 'todo.md']);
  assert.equal(project.git('show', 'HEAD:a.txt'), 'task\n2\nmore\n4\n5');
  includesAll(project.read('a.txt'), 'mine');
});

test("what the user saves to their own files during a worker's build is not the task's", async () => {
  const { project, worker } = await workerAtWork((project) => project.write('mine.txt', 'draft\n'));
  project.write('mine.test.js', 'draft\n');
  await worker.bash('npm run build && npm test', () => {
    for (const path of ['mine.txt', 'mine.test.js']) project.write(path, 'saved\n');
    project.write('generated.txt', 'x');
    project.edit('a.txt', 'task', 'fixed');
  });
  includesNone(await worker.end(), 'discarded', 'not committed');
  assert.deepEqual(committedFiles(project), ['a.txt', 'generated.txt', 'todo.md']);
  assert.equal(project.git('status', '--short'), 'M mine.txt\n?? mine.test.js');
});

test("the user's edits beside a worker stay when its task is blocked", async () => {
  const { project, worker, attempt } = await workerAtWork();
  project.write('a.txt', EDITED.replace('5', 'mine'));
  project.write('draft.txt', 'mine\n');
  await worker.end(NOT_DONE);
  for (const _ of [2, 3]) await attempt('T1', {}, NOT_DONE);
  assert.deepEqual([project.read('a.txt'), project.read('draft.txt')], ['1\n2\n3\n4\nmine\n', 'mine\n']);
});

test("the user's edit does not complete the task of a worker that changed nothing", async () => {
  const { project, say, launch } = ralphIn(FILES);
  await say('/ralph todo.md --commit');
  const worker = await launch('T1');
  await worker.bash('ls');
  project.write('mine.txt', 'mine\n');
  includesAll(await worker.end(), 'changed nothing');
});

test("what a formatter does to the worker's file after its call is committed with the task", async () => {
  const { project, worker } = await workerAtWork();
  await worker.write('b.js', "import z from 'z'\nimport a from 'a'\n");
  project.write('b.js', 'import a from "a";\nimport z from "z";\n');
  await worker.write('b.js', 'import a from "a";\nimport y from "y"\n');
  project.write('b.js', 'import a from "a";\nimport y from "y";\n');
  await worker.end();
  assert.equal(project.git('status', '--short'), '');
});

test("a worker that reverts one of the user's two hunks leaves a patch that restores it", async () => {
  const { project, worker, stored } = await workerAtWork(
    (project) => project.write('a.txt', '1\n2\nmine\n4\nmine too\n'),
    '',
  );
  await worker.write('a.txt', 'task\n2\nmine\n4\n5\n');
  includesAll(await worker.end(), 'uncommitted work in a.txt');
  project.git('apply', stored().tasks[0].discarded.patch);
  assert.equal(project.read('a.txt'), 'task\n2\nmine\n4\nmine too\n');
});

test('an index.lock that is held for a moment is waited for', async () => {
  const { project, worker } = await workerAtWork();
  writeHook(project, 'commit-msg', 'touch .git/index.lock');
  const release = setInterval(() => rmSync(project.at('.git/index.lock'), { force: true }), 700);
  includesAll(await worker.end().finally(() => clearInterval(release)), 'Committed as');
  assert.equal(project.git('status', '--short'), '');
});

test('an index.lock that stays is named, and the commit is made at a later event', async () => {
  const { project, worker, send } = await workerAtWork();
  project.write('.git/index.lock', '');
  const notice = await worker.end();
  includesAll(notice, 'index.lock exists');
  includesNone(project.read('todo.md') + project.git('log', '--format=%s'), '[x]', 'One\nStart');
  rmSync(project.at('.git/index.lock'));
  includesAll((await send('Stop')).notice, 'Committed as');
  assert.equal(project.git('status', '--short'), '');
});

test('a worker that ends during a pause is judged', async () => {
  const { say, worker, stored } = await workerAtWork();
  await say('One moment');
  includesAll(await worker.end(), 'T1 is done');
  assert.equal(stored().status, 'paused');
  includesAll((await say('/ralph')).context, 'Delegate task T2');
});

test("a pull during a worker's git command that moves nothing is not the worker's", async () => {
  const { project, worker, say } = await workerAtWork((project) => pullable(project, { 'mate.txt': 'x' }));
  await worker.bash('git checkout -- mine.txt && make', () => project.git('pull', '-q', '--ff-only'));
  includesAll(await worker.end(), 'HEAD moved');
  await say('/ralph');
  assert.deepEqual([committedFiles(project), project.git('status', '--short')], [['a.txt', 'todo.md'], '']);
});

test("a stash that the user makes between calls and pops during a command is not the task's", async () => {
  const { project, worker } = await workerAtWork();
  project.write('mine.txt', 'mine\n');
  project.git('stash', 'push', 'mine.txt');
  await worker.bash('make', () => project.git('stash', 'pop'));
  await worker.end();
  assert.deepEqual([committedFiles(project), project.git('status', '--short')], [['a.txt', 'todo.md'], 'M mine.txt']);
});

test("a worktree worker's stash does not pause the run while its command is running", async () => {
  const { say, launch } = ralphIn(FILES);
  await say('/ralph todo.md --commit');
  const [first, second] = [await launch('T1'), await launch('T2', { isolation: 'worktree' })];
  await first.write('one', 'x');
  await second.write('a.txt', EDITED);
  await second.bash('git stash && make; git stash pop', async () => {
    second.tree.git('stash');
    includesAll(await first.end(), 'Committed as');
    second.tree.git('stash', 'pop');
  });
  includesAll(await second.end(), 'Committed as');
});

test("the user's reordering of code is not taken for formatting", async () => {
  const { project, worker } = await workerAtWork((project) => [
    project.write('b.js', 'a\n\nx - y\n'),
    project.commit('B'),
  ]);
  await worker.write('b.js', 'b\n\nx - y\n');
  project.write('b.js', 'b\n\ny - x\n');
  await worker.end();
  assert.equal(project.git('show', 'HEAD:b.js'), 'b\n\nx - y');
});

test('an older version that the worker staged does not stay in the index', async () => {
  const { project, worker } = await workerAtWork();
  await worker.bash('git mv mine.txt moved.txt', () => project.git('mv', 'mine.txt', 'moved.txt'));
  await worker.write('moved.txt', 'new\n');
  includesAll(await worker.end(), 'Committed as');
  assert.equal(project.git('status', '--short'), '');
});

test('a file that appeared during a check is saved as a patch when a worker deletes it', async () => {
  const { project, worker, launch, stored } = await workerAtWork(
    undefined,
    '--commit --check "mkdir .git/once && echo mine > draft; true"',
  );
  await worker.end();
  const second = await launch('T2');
  await second.bash('git clean -f', () => project.git('clean', '-f'));
  await second.write('two', 'x');
  includesAll(await second.end(), 'uncommitted work in draft', 'Committed as');
  includesAll(project.read(stored().tasks[1].discarded.patch), '+mine');
});

test('a line that the user saves during a hook that stages its file stays out of the commit', async () => {
  const { project, worker } = await workerAtWork();
  writeHook(project, 'pre-commit', `echo mine >> "${project.at('a.txt')}"; sed -i s/task/TASK/ a.txt; git add a.txt`);
  includesAll(await worker.end(), 'Committed as');
  assert.deepEqual(
    [project.git('show', 'HEAD:a.txt'), project.read('a.txt'), project.git('diff', '--cached')],
    ['TASK\n2\n3\n4\n5', 'TASK\n2\n3\n4\n5\nmine\n', ''],
  );
});

test("a hook's formatting does not replace a line that the user saves meanwhile", async () => {
  const { project, worker } = await workerAtWork();
  writeHook(
    project,
    'pre-commit',
    `sed -i s/task/mine/ "${project.at('a.txt')}"; sed -i s/task/TASK/ a.txt; git add a.txt`,
  );
  includesAll(await worker.end(), 'Committed as', 'not in your files', 'conflict in a.txt');
  assert.deepEqual(
    [project.git('show', 'HEAD:a.txt'), project.read('a.txt')],
    ['TASK\n2\n3\n4\n5', 'mine\n2\n3\n4\n5\n'],
  );
});

test("lines that the user's own commit changed are not said to be discarded", async () => {
  const { project, say, worker } = await workerAtWork();
  project.edit('a.txt', '5', 'five');
  project.commit('Mine');
  await worker.end();
  const { notice } = await say('/ralph');
  includesAll(notice, 'T1 is done');
  includesNone(notice, 'discarded');
});

test('a pulled file is not said to be lacking from the commit', async () => {
  const { project, say, worker } = await workerAtWork((project) => pullable(project, { 'mate.txt': 'x' }));
  project.git('pull', '-q', '--ff-only');
  await worker.end();
  const { notice } = await say('/ralph');
  includesAll(notice, 'Committed as');
  includesNone(notice, 'It lacks');
});

test("a commit hook's output is left out if it names a denied file", async () => {
  const { project, worker, stored } = await workerAtWork((project) =>
    project.write('.claude/settings.json', { permissions: { deny: ['Read(./mine.txt)'] } }),
  );
  writeHook(project, 'pre-commit', 'grep -H old mine.txt; exit 1');
  includesAll(await worker.end(), 'not committed', 'Read(./mine.txt) denies');
  includesNone(JSON.stringify(stored()), 'mine.txt:old');
});
