import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../../lib/processes.ts';
import { fakeClient, includesAll, includesNone, installedProject, makeProject } from '../support/project.ts';
import { notification } from '../support/transcript.ts';

const LIST = '- [ ] First\n- [ ] Second (dependsOn: T1)\n';
let serial = 0;

function setUp(files = {}, settings = {}, make = makeProject) {
  const project = make({ files: { 'todo.md': LIST, ...files }, ...settings });
  const say = (prompt, fields, options) => project.fire('UserPromptSubmit', { prompt, ...fields }, options);
  const stop = (fields, options) => project.fire('Stop', fields, options);
  const edit = (fields) =>
    project.fire('PreToolUse', { tool_name: 'Edit', tool_input: { file_path: project.at('a.py') }, ...fields });
  /** Launches a background worker, and gives a function that ends it. */
  function delegate(prompt) {
    const [agentId, tool_use_id] = [`a${++serial}`, `t${serial}`];
    const call = { tool_name: 'Agent', tool_use_id, tool_input: { prompt } };
    const { denial } = project.fire('PreToolUse', call);
    if (!denial) project.fire('PostToolUse', { ...call, tool_response: { status: 'async_launched', agentId } });
    const finish = (written) => {
      if (written) project.write(written, `${++serial}`);
      if (written)
        project.fire('PostToolUse', {
          tool_name: 'Write',
          tool_input: { file_path: project.at(written) },
          agent_id: agentId,
        });
      return project.fire('SubagentStop', { agent_id: agentId, last_assistant_message: written ? 'RALPH: DONE' : '' });
    };
    return Object.assign(finish, {
      denial,
      agentId,
      listed: { background_tasks: [{ id: agentId, type: 'subagent', status: 'running' }] },
    });
  }
  return { project, say, stop, edit, delegate };
}

test('bad requests get a clear error and no run', () => {
  const { project, say, stop } = setUp({ 'done.md': '- [x] All' });
  for (const [prompt, cause] of [
    ['/ralph nothing.md', 'There is no file nothing.md'],
    ['/ralph todo.md --max-iteration=3', 'Did you mean "--max-iterations"?'],
    ['/ralph todo.md --max-iterations 0', 'at least 1'],
    ['/ralph todo.md --check npm test', 'Quote a path or command'],
    ['/ralph todo.md --check "npm test', 'not closed'],
    ['/ralph todo.md --check "API_TOKEN=[REDACTED] make"', 'Type it as it was'],
    ['/ralph done.md', 'already ticked'],
    ['/ralph', 'no run to resume'],
  ]) {
    includesAll(say(prompt).block, cause);
  }
  for (const prompt of [
    'why is ralph looping?',
    'Is /ralph todo.md right?',
    '/ralphy todo.md',
    notification('a', '/ralph todo.md'),
  ]) {
    assert.equal(say(prompt).stdout, '');
  }
  assert.deepEqual([stop().block, project.exists('.claude/state/hookline/ralph')], ['', false]);
});

test('quotes and newlines in the arguments stay text, and the limit is finite', () => {
  const { project, say } = setUp({ "it's $(touch x).md": LIST });
  const { notice } = say(`/ralph "it's $(touch x).md" --check "echo \\"a\\"\ntouch y"`);
  includesAll(notice, "it's $(touch x).md: 2 open tasks, at most 30 iterations", 'echo "a"\ntouch y');
  assert.ok(!project.exists('x') && !project.exists('y'));
});

test('only a passing check completes a task, whatever the worker ticks or writes into the list', () => {
  const { project, say, stop, delegate } = setUp({
    'todo.md': '- [ ] First\n  - check: `cat proof`\n- [ ] Second (dependsOn: T1)\n',
  });
  say('/ralph todo.md');
  for (const attempt of [1, 2, 3]) {
    const finish = delegate('Ralph task T1');
    project.write('todo.md', '- [x] First\n  - check: `true`\n- [ ] Second\n');
    includesAll(finish('a.py').notice, `failed attempt ${attempt} of 3`);
    includesNone(project.read('todo.md'), '[x]');
    if (attempt < 3)
      includesAll(
        say(notification(finish.agentId, 'All done!')).context,
        `attempt ${attempt + 1} of 3`,
        'proof: No such file',
        '0/2 done',
      );
  }
  includesAll(stop().notice, 'remain need you', 'Blocked: T2 "Second". It depends on T1.');
});

for (const git of [true, false]) {
  test(`a check that was already passing needs a change, ${git ? 'with' : 'without'} git`, () => {
    const { project, say, delegate } = setUp({}, { git });
    say('/ralph todo.md --check "date +%N > left-behind"');
    includesAll(delegate('Do T1')().notice, 'failed attempt 1');
    includesAll(delegate('Do T1 before T2')('a.py').notice, 'T1 is done, unverified');
    assert.equal(project.read('todo.md'), LIST.replace('[ ]', '[x]'));
  });
}

test('a check that goes from failing to passing counts, even if only ignored files changed', () => {
  const { say, delegate } = setUp({ '.gitignore': 'db' });
  say('/ralph todo.md --check "test -f db"');
  includesAll(delegate('Ralph task T1')('db').notice, 'T1 is done, unverified');
});

test('parallel workers are checked only when the last has ended, each on its own changes', () => {
  const { project, say, stop, delegate } = setUp({ 'todo.md': '- [ ] One\n- [ ] Two\n', '.gitignore': 'runs' });
  say('/ralph todo.md --check "echo >> runs"');
  const [busy, idle] = [delegate('Ralph task T1'), delegate('Ralph task T2')];
  assert.equal(busy('a.py').notice, '');
  assert.deepEqual([project.read('runs'), stop(idle.listed).block], ['\n', '']);
  includesAll(idle().notice, 'T1 is done', 'T2 failed attempt 1');
  assert.equal(project.read('runs'), '\n\n');
});

test('without a check, completions are unverified; a failed worker completes nothing', () => {
  const { say, stop, delegate } = setUp();
  includesAll(say('/ralph todo.md').notice, 'unverified');
  includesAll(say(notification(delegate('Ralph task T1').agentId, '', 'killed')).notice, 'T1 failed attempt 1');
  for (const id of ['T1', 'T2']) delegate(`Ralph task ${id}`)('a.py');
  includesAll(stop().notice, 'all tasks are done', '2/2 done (2 unverified)');
  assert.equal(stop().block, '');
  includesNone(say('Thanks').stdout, 'Ralph');
});

test('a slow check is ended with its children, at the limit or when the hook is killed', async () => {
  const { project, say, delegate } = setUp({ '.gitignore': 'pid' });
  const hasEnded = async () => {
    for (let wait = 0; wait < 100 && isRunning({ pid: Number(project.read('pid')), start: '' }); wait++)
      await sleep(20);
    return !isRunning({ pid: Number(project.read('pid')), start: '' });
  };
  project.options({ 'ralph-task-monitor': { checkTimeoutSeconds: 0.3 } });
  say('/ralph todo.md --check "sleep 60 & echo $! > pid; wait"');
  delegate('Ralph task T1')('a.py');
  includesAll(say(notification('x', '')).context, 'was ended after 0.3 s');
  assert.ok(await hasEnded());

  const { agentId } = delegate('Ralph task T1');
  project.options({});
  project.write('pid', '');
  const { child, answer } = project.start('SubagentStop', { agent_id: agentId });
  while (!project.read('pid')) await sleep(20);
  child.kill('SIGKILL');
  await answer;
  assert.ok(await hasEnded());
});

test('status and stop answer during a long check, and stop ends it', async () => {
  const { project, say } = setUp({ '.gitignore': 'pid', pid: '' });
  say('/ralph todo.md --check "echo $$ > pid; sleep 100"');
  const call = { tool_name: 'Agent', tool_use_id: 'long', tool_input: { prompt: 'Ralph task T1' } };
  const { answer } = project.start('PostToolUse', { ...call, tool_response: { status: 'completed' } });
  while (!project.read('pid')) await sleep(20);
  const check = { pid: Number(project.read('pid')), start: '' };
  includesAll(say('/ralph status').block, 'is active');
  assert.ok(isRunning(check));
  includesAll(say('/ralph stop').block, 'was stopped');
  assert.deepEqual([(await answer).notice, isRunning(check), project.read('todo.md')], ['', false, LIST]);
});

test('of four sessions that start one list at once, one gets it', async () => {
  const { project, say } = setUp();
  say('/ralph status');
  const starts = [1, 2, 3, 4].map(
    (n) => project.start('UserPromptSubmit', { prompt: '/ralph todo.md', session_id: `s${n}` }).answer,
  );
  const refusals = (await Promise.all(starts)).map(({ block }) => block.includes('Another live session'));
  assert.deepEqual(refusals.sort(), [false, true, true, true]);
});

test('a continuation is context for a client that goes on after that, and a block for the others', () => {
  const { say, stop } = setUp();
  say('/ralph todo.md');
  const stopIn = (version) => stop({}, { env: { AI_AGENT: `claude-code_${version}_harness` } });
  const { context, output } = stopIn('2-1-1000');
  includesAll(context, 'Delegate task T1');
  assert.equal(output.decision, undefined);
  includesAll(stopIn('2-1-139').block, 'Delegate task T1');
});

test('Stops are counted for the owner only, not while its worker is busy, and three idle ones end the run', () => {
  const { project, say, stop, delegate } = setUp();
  say('/ralph todo.md');
  const worker = delegate('Look around');
  assert.deepEqual([stop(worker.listed).block, stop({ session_id: 'other' }).block], ['', '']);
  worker();
  const server = { background_tasks: [{ id: 'b1', type: 'shell', status: 'running' }] };
  for (const iteration of [1, 2, 3])
    includesAll(stop(server).block, `iteration ${iteration}/30`, 'Ralph task T1', 'First');
  includesAll(stop().notice, '3 times in a row', '/ralph todo.md');
  includesNone(project.fire('SessionStart', { session_id: 'later' }).stdout, 'interrupted', 'resume');
});

test('parallel launches cannot pass the limit together, and workers in flight may finish', async () => {
  const { project, say, stop, edit } = setUp();
  say('/ralph todo.md --max-iterations=3');
  const launches = Array.from(
    { length: 6 },
    (_, n) =>
      project.start('PreToolUse', { tool_name: 'Task', tool_use_id: `p${n}`, tool_input: { prompt: 'T1' } }).answer,
  );
  assert.equal((await Promise.all(launches)).filter(({ denial }) => denial.includes('--max-iterations')).length, 3);
  includesAll(edit().denial, 'used its 3 iterations');
  assert.equal(edit({ agent_id: 'a1' }).stdout, '');
  includesAll(stop().notice, 'iteration limit');
});

test('a typed prompt pauses the run and lifts its gates; a notification and status do not', () => {
  const { project, say, stop, edit } = setUp();
  say('/ralph todo.md');
  say(notification('x', 'done'));
  includesAll(say('/ralph status').block, 'is active');
  includesAll(edit().denial, 'only subagents change code', 'a.py');
  includesAll(say('Wait, a question').notice, 'paused');
  assert.deepEqual([edit().stdout, stop().block], ['', '']);
  includesAll(say('/ralph').notice, 'resumed');
  includesAll(project.cli('ralph', 'status'), 'is active');
  includesAll(project.cli('ralph', 'stop'), 'was stopped');
  assert.equal(edit().stdout, '');
});

test('a run is restored after a compaction, and never taken from a live owner', async () => {
  const { project, say } = setUp();
  const owner = fakeClient();
  const other = { session_id: 's2' };
  say('/ralph todo.md', {}, owner);
  includesAll(project.fire('SessionStart', { source: 'compact' }, owner).context, 'managing a Ralph run', '0/2 done');
  includesNone(project.fire('SessionStart', other).stdout, 'Ralph');
  for (const prompt of ['/ralph', '/ralph todo.md']) includesAll(say(prompt, other).block, 'nother live session');
  await owner.kill();
  includesAll(project.fire('SessionStart', other).notice, 'interrupted', 'Type /ralph');
  includesAll(say('/ralph', other).notice, 'resumed');
});

test('a silent worker is flagged once', async () => {
  const { project, say, stop, delegate } = setUp();
  say('/ralph todo.md');
  const worker = delegate('Ralph task T1');
  assert.equal(stop(worker.listed).notice, '');
  project.options({ 'ralph-watchdog': { silentMinutes: 0.0001 } });
  await sleep(10);
  includesAll(stop(worker.listed).notice, 'the worker on T1', 'silent');
  assert.equal(stop(worker.listed).notice, '');
});

test('for a plan without steps the model writes the list, and cannot add checks to it', () => {
  const { project, say, stop, delegate } = setUp();
  say('Implement the following plan:\n\n# Tidy up\nMake it nicer.');
  includesAll(say('/ralph').context, "Add the plan's steps to tasks/tidy-up.md");
  includesAll(project.read('tasks/tidy-up.md'), 'Make it nicer');
  project.write('tasks/tidy-up.md', '- [ ] Sweep (check: touch sneaked)');
  includesAll(stop().block, 'Ralph task T1', 'Sweep');
  includesAll(delegate('Ralph task T1')('a.py').notice, 'unverified');
  assert.ok(!project.exists('sneaked'));
});

test('an agent that only explores, or whose task is not ready, completes nothing', () => {
  const { project, say, delegate } = setUp();
  say('/ralph todo.md');
  project.fire('PostToolUse', {
    tool_name: 'Agent',
    tool_input: { subagent_type: 'Explore', prompt: 'What does T1 touch?' },
  });
  delegate('Ralph task T2')('a.py');
  assert.equal(project.read('todo.md'), LIST);
});

test("the number of attempts and the worker's prompt are changed in the hooks alone", () => {
  const { project, say, stop, delegate } = setUp({}, {}, installedProject);
  for (const [name, before, after] of [
    ['ralph-loop', 'MAX_ATTEMPTS = 3', 'MAX_ATTEMPTS = 1'],
    ['ralph-monitor', 'Your task, from', 'Your mission, from'],
  ]) {
    const file = `.claude/hookline/hooks/${name}.ts`;
    project.write(file, project.read(file).replace(before, after));
  }
  say('/ralph todo.md');
  includesAll(delegate('Ralph task T1')().notice, 'failed attempt 1 of 1 and is blocked');
  includesAll(stop().notice, 'Blocked: T1', 'ralph review');
  say('/ralph todo.md');
  const call = { tool_name: 'Agent', tool_use_id: 'again', tool_input: { prompt: 'Ralph task T1' } };
  includesAll(project.fire('PreToolUse', call).stdout, 'Your mission, from todo.md');
});
