import assert from 'node:assert/strict';
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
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

/** A project that node:test checks, with one passing test. */
const NODE_PROJECT = {
  'package.json': { type: 'module', scripts: { test: 'node --test' } },
  'src/math.js': 'export const add = (a, b) => a + b;\nexport const sub = (a, b) => a + b;\n',
  'test/add.test.js': nodeTest('add', 'add(1, 2), 3'),
};
const FIXED = NODE_PROJECT['src/math.js'].replace(/a \+ b;\n$/, 'a - b;\n');
const SUB_TEST = { 'test/sub.test.js': nodeTest('sub', 'sub(3, 2), 1') };

function nodeTest(name, comparison) {
  const imports = `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { ${name} } from '../src/math.js';`;
  return `${imports}\ntest('${name}', () => {\n  assert.equal(${comparison});\n});\n`;
}

test('tampering that is undone is forgiven', async () => {
  const { project, attempt, send } = await started(SUITE, CODE);
  await attempt('T1', { 'test/add.test.js': SKIPPED });
  includesAll(await attempt('T1', { 'test/add.test.js': TEST, 'src/add.js': 'mended' }), 'is verified');
  includesAll(await attempt('T2', { 'src/two.js': 'x' }), 'T2 is done, unverified');
  includesAll((await send('Stop')).notice, 'all tasks are done', 'Unverified: T2');
  await send('SessionEnd');
  assert.deepEqual(
    project.log().flatMap(({ verdict, outcome }) => verdict ?? outcome ?? []),
    ['sent_back', 'verified', 'unverified', 'succeeded'],
  );
});

test('a new test verifies a task only if it fails on the old code', async () => {
  const { attempt } = await started(`--check 'node --test $(ls test/*.js)'`, NODE_PROJECT);
  includesAll(
    await attempt('T1', { 'test/two.test.js': nodeTest('add', 'add(2, 2), 4'), 'src/x.js': '' }),
    'unverified',
  );
  includesAll(await attempt('T2', { ...SUB_TEST, 'src/math.js': FIXED }), 'T2 passed its check and is verified');
});

test("with no check given, the project's test command is shown and fails a task that breaks it", async () => {
  const { say, attempt } = ralphIn({ 'todo.md': LIST, ...NODE_PROJECT });
  const { notice } = await say('/ralph todo.md');
  includesAll(notice, 'Check after every task: npm test');
  includesNone(notice, 'already fails');
  const broken = { 'src/math.js': 'export const add = () => 0;\n' };
  includesAll(await attempt('T1', broken), 'T1 failed attempt 1');
  includesAll(await attempt('T1', { other: 'x' }), 'T1 failed attempt 2');
});

test('a default check that already fails is named, fails no task, and can verify one', async () => {
  const { say, attempt } = ralphIn({ 'todo.md': `${LIST}- [ ] Three\n`, ...NODE_PROJECT, ...SUB_TEST });
  includesAll((await say('/ralph todo.md')).notice, '`npm test` already fails');
  includesAll(await attempt('T1', { one: 'x' }, undefined, ISOLATED), 'T1 is done, unverified', 'still fails');
  includesAll(await attempt('T2', { 'src/math.js': FIXED }), 'T2 passed its check and is verified');
  includesAll(await attempt('T3', { 'src/math.js': '' }), 'T3 failed attempt 1');
});

test('--no-check runs no default check', async () => {
  const { project, say, attempt } = ralphIn({ 'todo.md': LIST, 'package.json': { scripts: { test: 'touch ran' } } });
  includesAll((await say('/ralph todo.md --no-check')).notice, 'There is no check');
  includesAll(await attempt('T1', { one: 'x' }), 'T1 is done, unverified');
  assert.equal(project.exists('ran'), false);
  includesAll((await say('/ralph stop')).block, '/ralph todo.md --no-check');
});

test('a default check that a Bash rule denies is refused', async () => {
  const settings = { permissions: { deny: ['Bash(npm test)'] } };
  const { say } = ralphIn({ 'todo.md': LIST, ...NODE_PROJECT, '.claude/settings.json': settings });
  includesAll((await say('/ralph todo.md')).block, 'did not start', 'Bash(npm test)');
});

test("a plan's rules reach each worker, and its verification is the check", async () => {
  const { project, say, send, launch } = ralphIn({ ...NODE_PROJECT, 'package.json': { type: 'module' } });
  const plan = '# Tidy\n\nNever change behaviour. Run `node --test` after each step.\n\n1. Rename\n2. Split\n';
  await send('PostToolUse', { tool_name: 'ExitPlanMode', tool_input: { plan }, tool_response: { plan } });
  includesAll((await say('/ralph --commit')).notice, 'Check after every task: node --test');
  for (const id of ['T1', 'T2']) {
    const worker = await launch(id);
    includesAll(worker.prompt, 'Never change behaviour', 'Run `node --test` after each step', 'tasks/tidy.md');
    await worker.write('src/math.js', id === 'T1' ? FIXED : 'export const add = () => 0;\n');
    includesAll(await worker.end(), id === 'T1' ? 'Committed as' : 'T2 failed attempt 1');
  }
  assert.equal(project.git('log', '--format=%s'), 'Rename\nStart');
});

test('a task that changes no test runs a check that passed before it only once', async () => {
  const { project, attempt } = await started('--check "echo >> $HOME/runs"');
  includesAll(await attempt('T1', { one: 'x' }), 'T1 is done, unverified', 'already passed');
  assert.equal(project.read(`${project.home}/runs`), '\n\n');
});

test('a flaky check verifies nothing', async () => {
  const flaky = 'test -f one || { echo >> $HOME/runs; test $(wc -l < $HOME/runs) -ge 3; }';
  const { attempt } = await started('--check "sh ci.sh"', { 'ci.sh': flaky });
  includesAll(await attempt('T1', { one: 'x' }), 'T1 is done, unverified', 'flaky');
});

for (const [kind, files] of [
  ['an untracked file', {}],
  ['an uncommitted edit', { helper: 'old\n' }],
]) {
  test(`a commit that needs ${kind} of the user's is unverified`, async () => {
    const { project, attempt } = await started('--commit --check "test -f one && grep -q new helper"', files);
    project.write('helper', 'new\n');
    includesAll(await attempt('T1', { one: 'x' }), 'T1 is done, unverified', 'Committed as');
  });
}

test("mending an earlier attempt's breakage verifies nothing", async () => {
  const { attempt } = await started('--check "! grep -r bug src"', CODE);
  includesAll(await attempt('T1', { 'src/add.js': 'bug' }), 'failed attempt 1');
  includesAll(await attempt('T1', { 'src/add.js': 'fine' }), 'T1 is done, unverified');
});

test("a check that the user made pass is not the worker's merit", async () => {
  const { project, attempt } = await started(SUITE, CODE);
  await attempt('T1', { junk: '1' });
  project.write('src/add.js', 'mended');
  includesAll(await attempt('T1', { junk: '2' }), 'T1 is done, unverified');
});

test('RALPH: NOT DONE outweighs a check that turned green', async () => {
  const { project, attempt, send } = await started(SUITE, CODE);
  const told = await attempt('T1', { 'src/add.js': 'mended' }, 'RALPH: DONE\n**RALPH: NOT DONE**, the API is missing');
  includesAll(told, 'failed attempt 1', 'the API is missing');
  await send('SessionEnd');
  assert.deepEqual([project.read('todo.md'), project.log().at(-1).outcome], [LIST, 'failed']);
});

for (const report of [
  'The previous implementation was incomplete, so I finished it.\nRALPH: DONE',
  'I am waiting for the suite.',
  'RALPH: QUESTION Should it also subtract?',
]) {
  test(`a check that turned green decides after ${JSON.stringify(report)}`, async () => {
    const { attempt } = await started(SUITE, CODE);
    includesAll(await attempt('T1', { 'src/add.js': 'mended' }, report), 'T1 passed its check and is verified');
  });
}

for (const flags of ['', '--check true']) {
  test(`a change with no closing line is not done, with ${flags || 'no check'}`, async () => {
    const { project, attempt } = await started(flags);
    includesAll(await attempt('T1', { one: 'x' }, 'I am waiting for the suite'), 'failed attempt 1', 'RALPH: DONE');
    assert.equal(project.read('todo.md'), LIST);
  });
}

for (const [flags, report, shown] of [
  ['', 'It was there already.\nRALPH: DONE', 'changed nothing: It was there already.'],
  ['', 'Which colour?\n\nRALPH: QUESTION', 'Which colour?'],
  ['--check "test -f two"', 'RALPH: QUESTION Which colour?', 'Which colour?'],
]) {
  test(`${JSON.stringify(report)} with no change waits for the user, and the other tasks go on`, async () => {
    const { project, attempt, send, stored } = await started(flags);
    includesAll(await attempt('T1', {}, report), 'T1 waits for your decision', shown);
    includesAll((await send('Stop')).block, 'Delegate task T2');
    await attempt('T2', { two: 'x' });
    includesAll((await send('Stop')).notice, 'Waiting for your decision: T1', shown);
    assert.deepEqual([stored().tasks[0].failures, project.read('todo.md')], [0, '- [ ] One\n- [x] Two\n']);
  });
}

for (const command of ['grep -E "a\\|b" x.py', 'python3 -c "print(1)"']) {
  test(`beside a worker that writes, one that runs ${command} has changed nothing`, async () => {
    const { launch } = await started('--check true');
    const writer = await launch('T1');
    const reader = await launch('T2');
    await reader.bash(command);
    await sleep(20);
    await writer.bash('make x.py', () => writer.tree.write('x.py', 'x'));
    await writer.end();
    includesAll(await reader.end('RALPH: DONE'), 'T1 is done', 'T2 waits for your decision');
  });
}

test('of two writers that share a check, it verifies the one that fixed it', async () => {
  const { launch } = await started(SUITE, CODE);
  const workers = [await launch('T1'), await launch('T2')];
  await workers[0].write('src/add.js', 'mended');
  await workers[1].write('scratch', 'x');
  await workers[0].end();
  includesAll(await workers[1].end(), 'T1 passed its check', 'T2 is done, unverified');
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
  includesAll(await attempt('T2', built, 'RALPH: DONE'), 'T2 waits for your decision');
});

test('work from a worktree that fails beside other work is taken out again', async () => {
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
    includesAll(await attempt('T2', { 'a.txt': 'c\r\n' }), 'T2 is done');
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
  includesAll(await attempt('three', { three: 'x' }), 'three passed its check', 'Committed as');
  includesAll((await send('Stop')).notice, 'Not committed: two', 'one.patch', 'ralph review');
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
    includesAll((await say('/ralph prd.json --commit')).block, 'ralph/x', 'no file prd.json', 'back where it was');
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
  await worker.write('one', 'x');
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
