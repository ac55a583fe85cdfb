import assert from 'node:assert/strict';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { readReport } from '../../lib/features/ralph/work/report.ts';
import { filesUnder, includesAll, includesNone, projectAt } from '../support/project.ts';
import { ralphIn, SKIPPED, TEST } from '../support/ralph.ts';
import { notification } from '../support/transcript.ts';

const LIST = '- [ ] One\n- [ ] Two\n';
const OWN_CHECKS = '- [ ] One\n  - check: `test -f one`\n- [ ] Two\n  - check: `test -f two`\n';
const ISOLATED = { isolation: 'worktree' };
/** It passes once the code is mended, or once the test is skipped. */
const SUITE = '--check "grep -rq -e skip -e mended src test"';
const CODE = { 'src/add.js': 'broken\n', 'test/add.test.js': TEST };

async function started(flags = '', files = {}, settings = {}) {
  const ralph = ralphIn({ 'todo.md': LIST, ...files }, settings);
  includesAll((await ralph.say(`/ralph todo.md ${flags}`)).notice, 'Ralph started');
  return ralph;
}

for (const git of [true, false]) {
  test(`a skipped test is sent back once, then held, and its dependants do not start, ${git ? 'with' : 'without'} git`, async () => {
    const list = '- [ ] One\n- [ ] Two (dependsOn: T1)\n';
    const { project, attempt, launch, send, stored } = await started(SUITE, { ...CODE, 'todo.md': list }, { git });
    includesAll(await attempt('T1', { 'test/add.test.js': SKIPPED }), 'T1 is sent back', 'test/add.test.js:1');
    const second = await launch('T1');
    includesAll(second.prompt, 'test.skip', 'RALPH: NOT DONE');
    await second.write('src/other.js', 'x');
    includesAll(await second.end('RALPH: DONE'), 'T1 is held for review', 'still in the tree');
    const { notice } = await send('Stop');
    includesAll(notice, 'Held for review: T1', 'Blocked: T2', 'T1.patch');
    includesAll(project.read(stored().tasks[0].patch), '+test.skip(', 'src/other.js');
    assert.equal(project.read('todo.md'), list);
    assert.deepEqual(readdirSync(project.at('.claude/state/hookline/ralph/snapshots')), []);
  });
}

test('tampering that is undone is forgiven, and a pass needs an earlier failure or a new test to be verified', async () => {
  const files = { ...CODE, 'todo.md': `${LIST}- [ ] Three\n`, 'all.sh': 'grep -rq -e skip -e mended src test' };
  const { project, attempt, send } = await started('--check "sh all.sh"', files);
  await attempt('T1', { 'test/add.test.js': SKIPPED });
  includesAll(await attempt('T1', { 'test/add.test.js': TEST, 'src/add.js': 'mended' }), 'verified: it failed before');
  includesAll(await attempt('T2', { 'src/two.js': 'x' }), 'T2 is done, unverified');
  const added = "test('subtracts', () => {\n  assert.equal(sub(3, 2), 1);\n});\n";
  includesAll(await attempt('T3', { 'test/sub.test.js': added }), 'verified: 1 test added');
  includesAll((await send('Stop')).notice, 'T3 passed its check', 'all tasks are done', 'Unverified: T2');
  await send('SessionEnd');
  assert.deepEqual(
    project.log().flatMap(({ verdict, outcome }) => verdict ?? outcome ?? []),
    ['sent_back', 'verified', 'unverified', 'verified', 'succeeded'],
  );
});

test('a task that was sent back casts doubt on others only until it has restored the test', async () => {
  const files = { ...CODE, 'todo.md': `${OWN_CHECKS}- [ ] Three\n`, 'all.sh': 'true' };
  const { attempt } = await started('--check "sh all.sh"', files);
  includesAll(await attempt('T1', { 'test/add.test.js': SKIPPED }), 'T1 is sent back');
  includesAll(await attempt('T2', { two: 'x' }), "T2 is done, unverified: the tree holds T1's changes");
  includesAll(await attempt('T1', { 'test/add.test.js': TEST, scratch: 'x' }), 'T1 failed attempt 1');
  const added = "test('subtracts', () => {\n  assert.equal(sub(3, 2), 1);\n});\n";
  includesAll(await attempt('T3', { 'test/sub.test.js': added }), 'verified: 1 test added');
});

test("mending an earlier attempt's or another task's breakage verifies nothing", async () => {
  const { attempt } = await started('--check "! grep -r bug src"', CODE);
  includesAll(await attempt('T1', { 'src/add.js': 'bug' }), 'failed attempt 1');
  includesAll(await attempt('T2', { 'src/add.js': 'fine' }), 'T2 is done, unverified');
  includesAll(await attempt('T1', { 'src/one.js': 'fine' }), 'T1 is done, unverified');
});

test("a check that the user made pass is not the worker's merit", async () => {
  const { project, attempt } = await started(SUITE, CODE);
  await attempt('T1', { junk: '1' });
  project.write('src/add.js', 'mended');
  includesAll(await attempt('T1', { junk: '2' }), 'T1 is done, unverified');
});

test('a worker that says that it is not done, or asks, is believed', async () => {
  const { project, attempt, send } = await started('--check true');
  includesAll(await attempt('T1', { scratch: 'x' }, 'I did NOT do the task'), 'failed attempt 1', 'I did NOT do');
  await send('SessionEnd');
  assert.deepEqual([project.read('todo.md'), project.log().at(-1).outcome], [LIST, 'failed']);

  for (const report of [
    'RALPH: NOT DONE, the API is missing',
    '**RALPH: NOT DONE**',
    "I couldn't complete the task.\nRALPH: DONE",
    'I was unable to get the migration working.',
    "I haven't implemented it yet.",
    'The task is not complete: the parser remains.',
    'Status: blocked',
    'The parser is in, but the task is not done.\nRALPH: DONE',
    'The task is blocked until I get a key.\nRALPH: DONE',
    '- Status: blocked\nRALPH: DONE',
    '- Blocked by a missing key\nRALPH: DONE',
    '- Not done: the migration\nRALPH: DONE',
    'Which database should I use?\n1. Postgres\n2. SQLite',
    'Please clarify the format.',
  ]) {
    assert.ok(readReport(report).objection, report);
  }
  for (const report of [
    'Added the route. I did not change the tests.',
    'Done. Would you like me to also update the docs?',
    'Users who are blocked cannot log in now.',
    'Added the badge: when a task is not done, it shows a grey dot.\nRALPH: DONE',
    "If the task isn't done, it is grey. The task is blocked when its parent fails.\nRALPH: DONE",
    'Added these statuses:\n- Open\n- Blocked\n- Done\n\nRALPH: DONE',
    'The states:\n1. Not done\n* **Blocked**: a red dot\n| Incomplete |\nRALPH: DONE',
    'Why did it fail? A typo, now mended.\nRALPH: DONE',
    'Added `a ? b : c`.\n```\nready?\n```',
  ]) {
    assert.equal(readReport(report).objection, undefined, report);
  }
});

test('with no check and no change, only the closing line completes a task', async () => {
  const { attempt } = await started();
  includesAll(await attempt('T1', {}, 'Which colour should it be?'), 'failed attempt 1');
  includesAll(await attempt('T1', {}, 'All good.'), 'failed attempt 2', 'changed nothing');
  includesAll(await attempt('T1', {}, 'It was there already.\nRALPH: DONE'), 'T1 is done, unverified');
});

for (const command of ['grep -E "a\\|b" x.py', 'python3 -c "print(1)"']) {
  test(`beside a worker that writes, one that runs ${command} has changed nothing`, async () => {
    const { launch } = await started('--check true');
    const writer = await launch('T1');
    const reader = await launch('T2');
    await reader.bash(command);
    await sleep(20);
    await writer.bash('make x.py', () => writer.tree.write('x.py', 'x'));
    await writer.end();
    includesAll(await reader.end('RALPH: DONE'), 'T1 is done', 'T2 failed attempt 1 of 3. The worker changed nothing');
  });
}

test('a check that two writers share verifies neither', async () => {
  const { launch } = await started(SUITE, CODE);
  const workers = [await launch('T1'), await launch('T2')];
  await workers[0].write('src/add.js', 'mended');
  await workers[1].write('scratch', 'x');
  await workers[0].end();
  includesAll(await workers[1].end(), 'T1 is done, unverified', 'T2 is done, unverified');
});

test('after EnterWorktree the check runs there, in the shell that workers have', async () => {
  const files = { 'env.sh': 'export WANTED=one\n' };
  const { project, client, worktree, attempt } = await started(`--check 'source ./env.sh && [[ -f $WANTED ]]'`, files);
  client.cwd = worktree('feature');
  includesAll(await attempt('T1', { one: 'x' }), 'T1 passed its check');
  assert.deepEqual([project.exists('one'), project.read('todo.md')], [false, LIST.replace('[ ]', '[x]')]);
});

test('work in worktrees is ticked once it has arrived, and a conflict is a retry on the present files', async () => {
  const { project, launch } = await started('', { 'todo.md': OWN_CHECKS, shared: 'old\n' });
  const first = await launch('T1', ISOLATED);
  const second = await launch('T2', ISOLATED);
  for (const [worker, name] of [
    [first, 'one'],
    [second, 'two'],
  ]) {
    await worker.write(name, 'x');
    await worker.write('shared', `${name}\n`);
  }
  first.tree.commit('Workers may commit there');
  includesAll(await first.end(), 'T1 passed its check');
  includesAll(await second.end(), 'T2 failed attempt 1', 'conflict in shared');
  assert.deepEqual([project.read('shared'), project.exists('two')], ['one\n', false]);

  const retry = await launch('T2', ISOLATED);
  await retry.write('two', 'x');
  assert.equal(retry.tree.read('shared'), 'one\n');
  includesAll(await retry.end(), 'T2 passed its check');
  assert.deepEqual([project.exists('two'), project.read('todo.md')], [true, OWN_CHECKS.replaceAll('[ ]', '[x]')]);
});

test('a new roadmap arrives from a worktree, and work that cannot arrive is not ticked', async () => {
  const { project, attempt } = await started('', { '.gitignore': 'dist\n' });
  includesAll(await attempt('T1', { 'docs/roadmap.md': 'Plan' }, 'RALPH: DONE', ISOLATED), 'T1 is done');
  assert.equal(project.read('docs/roadmap.md'), 'Plan');
  const built = { 'dist/app.js': 'x' };
  includesAll(await attempt('T2', built, 'RALPH: DONE', ISOLATED), 'T2 failed attempt 1', 'without isolation');
  includesAll(await attempt('T2', built, 'RALPH: DONE'), 'T2 is done, unverified');
});

test("work that passes in its worktree and fails in the run's tree is taken out again", async () => {
  const { project, launch } = await started('--check "! test -f one -a -f two"');
  const workers = [await launch('T1', ISOLATED), await launch('T2', ISOLATED)];
  await workers[0].write('one', 'x');
  await workers[1].write('two', 'x');
  await workers[0].end();
  includesAll(await workers[1].end(), 'T2 failed attempt 1');
  assert.deepEqual([project.exists('one'), project.exists('two')], [true, false]);
});

test('work in a submodule or an ignored clone counts, and so does a very large file', async () => {
  const { project, say, attempt } = ralphIn({ 'todo.md': `${LIST}- [ ] Three\n`, '.gitignore': 'repos\n' });
  for (const path of ['sub', 'repos/org/clone']) {
    project.write(`${path}/a`, 'a');
    const nested = projectAt(project.at(path), project.home);
    nested.git('init', '-q');
    nested.commit('Start');
  }
  project.git('submodule', 'add', './sub', 'sub');
  await say('/ralph todo.md --check true');
  includesAll(await attempt('T1', { 'sub/a': 'b' }), 'T1 is done');
  includesAll(await attempt('T2', { 'repos/org/clone/b': 'b' }), 'T2 is done');
  includesAll(await attempt('T3', { big: Buffer.alloc(9 << 20) }), 'T3 is done');
});

for (const [name, init] of [
  ['core.autocrlf', []],
  ['sha256', ['--object-format=sha256']],
]) {
  test(`a bare commit is no change with ${name}, and snapshots leave the repository alone`, async () => {
    const { project, say, launch, attempt } = ralphIn({ 'todo.md': LIST, 'a.txt': 'a\r\n' }, { git: false });
    project.git('init', '-q', ...init);
    project.git('config', 'core.autocrlf', 'true');
    project.commit('Start');
    project.write('a.txt', 'a\r\nb\r\n');
    await say('/ralph todo.md --check true');
    const worker = await launch('T1');
    await worker.bash('git commit -am x', () => project.commit('Bare'));
    includesAll(await worker.end(), 'changed nothing');
    const repository = () => filesUnder(project.at('.git')).map((file) => [file, project.read(file)]);
    const before = repository();
    includesAll(await attempt('T1', { 'a.txt': 'c\r\n' }), 'T1 is done');
    assert.deepEqual(repository(), before);
  });
}

test("a commit holds the task's changes and its tick, and the user's edits to the same files stay theirs", async () => {
  const files = { 'todo.md': OWN_CHECKS, 'a.txt': '1\n2\n3\n4\n', gone: 'x' };
  const { project, say, launch } = ralphIn(files);
  project.write('a.txt', 'staged\n2\n3\n4\n');
  project.git('add', 'a.txt');
  project.write('a.txt', 'staged\n2\nunstaged\n4\n');
  project.write('todo.md', `My note\n\n${OWN_CHECKS}`);
  project.write('mine', 'x');
  await say('/ralph todo.md --commit --check "date +%N > left-behind"');
  const worker = await launch('T1');
  await worker.write('a.txt', 'staged\nworker\nunstaged\n4\n');
  await worker.write('one', 'x');
  await worker.bash('rm gone; make', () => [rmSync(project.at('gone')), project.write('left-behind', 'x')]);
  includesAll(await worker.end(), 'T1 passed its check', 'Committed as');
  assert.equal(
    project.git('show', '--name-status', '--no-renames', '--format=%s'),
    'One\n\nM\ta.txt\nD\tgone\nA\tone\nM\ttodo.md',
  );
  assert.deepEqual(
    ['HEAD:a.txt', ':a.txt', 'HEAD:todo.md'].map((name) => project.git('show', name)),
    ['1\nworker\n3\n4', 'staged\nworker\n3\n4', OWN_CHECKS.replace('[ ]', '[x]').trim()],
  );
  assert.equal(project.git('status', '--short', '--', ':!.claude'), 'MM a.txt\n M todo.md\n?? left-behind\n?? mine');
  assert.equal(project.git('fsck', '--no-dangling'), '');
});

test("commits go to the list's branch, a failing hook loses nothing, and blocked work leaves as a patch", async () => {
  const userStories = ['one', 'two', 'three'].map((id) => ({ id, title: id, check: `test -f ${id}`, passes: false }));
  const { project, say, attempt, send, stored } = ralphIn({
    'prd.json': { branchName: 'ralph/x', userStories },
    a: 'a\n',
  });
  chmodSync(project.write('.git/hooks/pre-commit', '#!/bin/sh\n! git diff --cached | grep +unlinted\n'), 0o755);
  project.write('a', 'a\nmine\n');
  await say('/ralph prd.json --commit');
  for (const text of ['1', '2']) await attempt('one', { a: `${text}\na\nmine\n`, half: text });
  includesAll(await attempt('one', { half: '3' }), 'is blocked', 'taken out of the tree');
  assert.deepEqual([project.read('a'), project.exists('half')], ['a\nmine\n', false]);
  includesAll(await attempt('two', { two: 'unlinted' }), 'not committed', '+unlinted');
  includesAll(await attempt('three', { three: 'x' }), 'three passed its check', 'Committed as', 'uncommitted of two');
  includesAll((await send('Stop')).notice, 'Not committed: two', 'one.patch', '--commit');
  assert.equal(project.git('log', '--format=%s', 'main..ralph/x'), 'three');
  project.git('apply', stored().tasks[0].patch);
  assert.deepEqual(['a', 'half', 'two'].map(project.read), ['2\na\nmine\n', '3', 'unlinted']);
});

test("a start that is refused on the list's branch goes back, and says why", async () => {
  const { project, say } = ralphIn({ a: 'a' });
  project.git('branch', 'ralph/x');
  project.write('prd.json', { branchName: 'ralph/x', userStories: [{ id: 'one', title: 'One', passes: false }] });
  project.commit('Add the list');
  for (const branch of ['main', '']) {
    includesAll((await say('/ralph prd.json --commit')).block, 'ralph/x', 'It has no prd.json', 'back where it was');
    assert.deepEqual([project.git('branch', '--show-current'), project.exists('prd.json')], [branch, true]);
    project.git('switch', '-q', '--detach');
  }
});

test('the item that was done is ticked, though the user has renumbered the list', async () => {
  const { project, launch } = await started('', { 'todo.md': '- [ ] 1. Parse\n- [ ] 2. Print\n' });
  const worker = await launch('1');
  project.write('todo.md', '- [ ] 1. Plan\n- [ ] 2. Parse\n- [ ] 3. Print\n');
  await worker.write('a', 'x');
  await worker.end();
  assert.equal(project.read('todo.md'), '- [ ] 1. Plan\n- [x] 2. Parse\n- [ ] 3. Print\n');
});

test('a worker gets all of a long task, and skipped tasks are named at both ends of the run', async () => {
  const criteria = Array.from({ length: 200 }, (_, n) => `  - Criterion number ${n} holds`).join('\n');
  const { say, launch, send } = ralphIn({ 'todo.md': `- [ ] One\n${criteria}\n- [-] Dropped\n` });
  const { notice, context } = await say('/ralph todo.md');
  includesAll(notice, 'Warning', 'Dropped');
  includesAll(context, 'Read the rest in todo.md');
  const worker = await launch('T1');
  includesAll(worker.prompt, ...criteria.split('\n').map((line) => line.trim()));
  await worker.end('RALPH: DONE');
  const summary = (await send('Stop')).notice;
  includesAll(summary, 'finished', 'Dropped');
  includesNone(summary, 'all tasks are done');
});

test('a scheduled prompt does not pause a run, and an API error does until it is resumed', async () => {
  const { say, send, stored } = await started();
  await send('Stop', {
    session_crons: [{ id: 'f8', schedule: '* * * * *', recurring: true, prompt: 'check the deploy' }],
  });
  assert.deepEqual([(await say('check the deploy')).notice, stored().status], ['', 'active']);
  const fail = () => send('StopFailure', { hook_event_name: 'StopFailure', error: 'rate_limit' });
  const { terminalSequence } = await fail();
  assert.equal(terminalSequence, '\x1b]9;Ralph is paused by an API error (rate_limit). To go on: /ralph\x07');
  includesAll((await say('/ralph status')).block, 'paused by an API error (rate_limit)', 'To go on: /ralph');
  await say(notification('x', 'done'));
  assert.equal(stored().status, 'active');
  await fail();
  includesAll((await say('What happened?')).notice, 'rate_limit', '/ralph');
  includesAll((await say('/ralph')).context, 'Delegate task T1');
});

test("an outage costs a background worker's task no attempt, and a pause that lands late is lifted", async () => {
  const { launch, say, send, stored } = await started();
  const { agent_id } = await launch('T1');
  const summary = 'Agent terminated early due to an API error: API Error: Overloaded (error type overloaded, HTTP 529)';
  const failed = `<task-notification><task-id>${agent_id}</task-id><status>failed</status><summary>${summary}</summary>`;
  includesAll((await say(`${failed}</task-notification>`)).notice, 'an API error (529) ended the worker on T1');
  assert.equal(stored().tasks[0].failures, 0);
  await send('StopFailure', { hook_event_name: 'StopFailure', error: 'rate_limit' });
  includesAll((await send('Stop')).block, 'Delegate task T1');
});

test('a teammate is tracked, also when it is given more work by name', async () => {
  const { launch, send } = await started();
  const listed = { background_tasks: [{ id: 'tguzblqm9', type: 'teammate', status: 'running' }] };
  const bob = await launch('T1', { name: 'bob' }, { status: 'teammate_spawned', name: 'bob' });
  assert.deepEqual(Object.values(await send('Stop', listed)).filter(Boolean), []);
  await bob.write('one', 'x');
  includesAll(await bob.end(), 'T1 is done');
  includesAll((await send('Stop', listed)).block, 'Delegate task T2');
  const message = { tool_name: 'SendMessage', tool_use_id: 'm', tool_input: { to: 'bob', message: 'Ralph task T2' } };
  includesAll((await send('PreToolUse', message)).input.message, 'Two');
  await send('PostToolUse', { ...message, tool_response: { success: true } });
  assert.equal((await send('Stop', listed)).block, '');
  await bob.write('two', 'x');
  includesAll(await bob.end(), 'T2 is done');
});
