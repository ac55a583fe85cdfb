import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { agent, bash, call } from '../support/model.ts';
import { includesAll, includesNone, installedProject, readJsonl } from '../support/project.ts';

const GOAL = 'Make add() handle negative numbers';
const write = (project, path, content) => call('Write', { file_path: project.at(path), content });

/** What our hooks added to a request. The client keeps some of the conversation through a compaction by itself. */
const injected = (request) => request.text.slice(request.text.lastIndexOf('SessionStart'));

test('work survives three compactions and a restart, and the log covers the session', async () => {
  const project = installedProject({ files: { 'test_calc.sh': 'echo "expected -1, got 3"; exit 1' } });
  project.commit('Install');
  const first = await runClient(
    project,
    [GOAL, '/compact', 'Go on', '/compact', 'And on', '/compact', 'Where were we?'],
    {
      main: [
        write(project, 'src/calc.py', 'x = 1\n'),
        bash('sh test_calc.sh'),
        agent('SLEUTH: find the cause', { run_in_background: false }),
      ],
      agents: { SLEUTH: [bash('cd src && ls'), 'abs() drops the sign'] },
    },
  );
  assert.equal(first.requests.filter(({ thread }) => thread === 'summary').length, 3);
  for (const request of first.main.slice(-3)) {
    includesAll(
      injected(request),
      GOAL,
      'src/calc.py',
      'failed: `sh test_calc.sh`',
      'expected -1, got 3',
      'abs() drops the sign',
    );
  }
  assert.deepEqual(first.notices, []);

  const log = project.log(first.id);
  assert.deepEqual([log[0].type, log.at(-2).outcome, log.at(-1).type], ['session_start', 'failed', 'session_end']);
  const tools = log
    .filter(({ type }) => type === 'tool_use')
    .map(({ tool_name, ok, agent_type }) => [tool_name, ok, agent_type]);
  assert.deepEqual(tools, [
    ['Write', true, undefined],
    ['Bash', false, undefined],
    ['Bash', true, 'general-purpose'],
    ['Agent', true, undefined],
  ]);
  const replies = first.requests.filter(({ thread }) => thread === 'main' || thread === 'SLEUTH').length;
  assert.deepEqual([log.at(-2).usage.input_tokens, log.at(-2).usage.output_tokens], [100 * replies, 20 * replies]);
  assert.equal(project.git('status', '--porcelain', '-uall'), '?? src/calc.py');

  const second = await runClient(project, 'Good morning');
  includesAll(second.main[0].text, 'Unfinished work', GOAL, 'sh test_calc.sh', 'uncommitted: src/calc.py');
  assert.equal(second.notices.length, 1);
  assert.match(second.notices[0], /^Unfinished work from [^\n]*Make add\(\)[^\n]*1 failing check[^\n]*$/);
});

test("a handoff leaves out what the client's summary says, and the next session on the branch hears of the work", async () => {
  const project = installedProject({
    files: { Makefile: 'gate:\n\t@sh test.sh\n', 'test.sh': 'echo 1 passed in 0.1s' },
  });
  project.commit('Install');
  project.git('checkout', '-q', '-b', 'negatives');
  const generate = `node -e "require('fs').writeFileSync('table' + '.py', '')"`;
  const first = await runClient(project, [GOAL, '/compact', 'Thanks'], {
    main: [
      write(project, 'src/calc.py', 'x = 1\n'),
      bash(generate),
      bash('make gate'),
      'Next step: cover subtraction.',
    ],
    summary: `The user asked: "${GOAL}". We changed src/calc.py.`,
  });
  const handoff = /# This session before the compaction[\s\S]*?make gate/.exec(injected(first.main.at(-1)))[0];
  includesAll(handoff, 'table.py', "the model's own words", 'Next step: cover subtraction.');
  includesNone(handoff, GOAL, 'src/calc.py');
  assert.equal(project.log(first.id).at(-2).outcome, 'succeeded');

  project.commit('Negatives');
  const second = await runClient(project, 'Good morning');
  includesAll(
    second.main[0].text,
    'Earlier sessions on negatives',
    GOAL,
    'table.py, src/calc.py',
    'Its last check passed',
  );
  assert.deepEqual(second.notices, []);
});

test('an automatic compaction keeps the goal too', async () => {
  const project = installedProject();
  const full = Object.assign([bash('echo filling')], { inputTokens: 990_000 });
  const { main, messages } = await runClient(project, GOAL, { main: [bash('true'), bash('true'), full] });
  assert.equal(messages.find(({ subtype }) => subtype === 'compact_boundary').compact_metadata.trigger, 'auto');
  includesAll(injected(main.at(-1)), 'This session before the compaction', GOAL);
});

test('after /clear the model gets a pointer and the ledger, but not the old work', async () => {
  const project = installedProject({ files: { 'thoughts/ledgers/CONTINUITY_calc.md': '## Next\nAdd subtraction' } });
  const { main } = await runClient(project, [GOAL, '/clear', 'Something new']);
  includesAll(main[1].text, 'The work from before /clear is saved', 'Add subtraction');
  includesNone(main[1].text, GOAL, 'other live');
});

test('a second session hears of a live one, and of its work once it is killed', async () => {
  const project = installedProject();
  let client;
  let meanwhile;
  const killAfterAnother = async () => {
    meanwhile = await runClient(project, 'Hello');
    client.kill('SIGKILL');
  };
  const killed = await runClient(
    project,
    GOAL,
    { main: [bash('git checkout -b feature'), write(project, 'calc.py', 'x'), bash('sleep 0.2'), killAfterAnother] },
    { onStart: (child) => (client = child) },
  );
  includesAll(meanwhile.main[0].text, '1 other live session', GOAL);

  const next = await runClient(project, 'Hello');
  includesAll(next.main[0].text, 'Unfinished work', GOAL, 'calc.py');
  await runClient(project, 'Hello');
  assert.deepEqual(
    project.log(killed.id).flatMap(({ reason }) => reason ?? []),
    ['killed'],
  );
});

test("in a lane, the log lands in the lane's folder", async () => {
  const project = installedProject({ path: 'an experiment/model_b', files: { 'sub/x': '' } });
  project.write('../manifest.json', { task_id: 'TASK_3447', assignments: { model_a: 'one', model_b: 'two' } });
  const { id } = await runClient(project, GOAL, { main: [bash('cd sub'), bash('ls')] });
  const log = readJsonl(project.at(`../logs/model_b/session_${id}.jsonl`));
  assert.deepEqual(
    log.map(({ type }) => type).filter((type) => type !== 'hook'),
    ['session_start', 'tool_use', 'tool_use', 'session_outcome', 'session_end'],
  );
  assert.ok(
    log.every((entry) => entry.task_id === 'TASK_3447' && entry.model_lane === 'model_b' && entry.model_name === 'two'),
  );
  assert.ok(!project.exists('.claude/logs') && !project.exists('sub/.claude'));
});

test('an edit to a script reaches the model at the next event, and a broken one leaves the others working', async () => {
  const project = installedProject();
  project.cli('new', 'mine', '--event', 'PostToolUse');
  const editing = (from, to) => () => {
    project.edit('.claude/hookline/hooks/mine.ts', from, to);
    return bash('true');
  };
  const { id, main, notices } = await runClient(project, GOAL, {
    main: [
      bash('true'),
      editing('Hello from', 'Goodbye from'),
      editing('return context(', 'return context(;'),
      bash('true'),
    ],
  });
  includesAll(main[1].latest, 'Hello from mine.');
  includesAll(main[2].latest, 'Goodbye from mine.');
  assert.equal(notices.length, 1);
  assert.match(notices[0], /mine\.ts:\d+/);
  assert.equal(project.log(id).filter(({ type }) => type === 'tool_use').length, 4);
});

test('with a user-wide and a local install, each event fires once, in a worktree too', async () => {
  const project = installedProject({ init: ['--user'] });
  const starts = async (args = []) =>
    project.log((await runClient(project, 'Hello', {}, { args })).id).filter(({ type }) => type === 'session_start')
      .length;
  assert.equal(await starts(), 1);
  project.install('--local');
  assert.deepEqual([await starts(), await starts(['--worktree', 'side'])], [1, 1]);
});

test('a session that is told "continue" and ends red hands on the original goal', async () => {
  const project = installedProject({ files: { 'test_calc.sh': 'exit 1' } });
  project.commit('Install');
  await runClient(project, GOAL, { main: [write(project, 'calc.py', 'x'), bash('sh test_calc.sh')] });
  const second = await runClient(project, 'continue', {
    main: [write(project, 'sign.py', 'x'), bash('sh test_calc.sh')],
  });
  const { main, notices } = await runClient(project, 'Good morning');
  includesAll(main[0].text, `- Goal: ${GOAL}`, `handoff show ${second.id}`);
  includesAll(notices.join(), GOAL);
});

test('a fork that is made after a compaction inherits the goal', async () => {
  const project = installedProject();
  const parent = await runClient(project, [GOAL, '/compact', 'Go on'], { main: [write(project, 'calc.py', 'x')] });
  const fork = await runClient(project, 'continue', {}, { args: ['--resume', parent.id, '--fork-session'] });
  assert.equal(JSON.parse(project.cli('handoff', 'show', fork.id, '--json')).current, GOAL);
});

test("a fork does not count its parent's tokens", async () => {
  const project = installedProject({ init: ['--only', 'session-outcome'] });
  const parent = await runClient(project, GOAL, { main: [bash('true')] });
  const fork = await runClient(project, 'Another way', {}, { args: ['--resume', parent.id, '--fork-session'] });
  assert.deepEqual(
    [parent, fork].map(({ id }) => project.log(id).at(-1).usage.input_tokens),
    [200, 100],
  );
});
