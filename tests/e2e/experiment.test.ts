import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientEnv, clientPath } from '../support/client.ts';
import { bash, startModel } from '../support/model.ts';
import {
  CLI,
  includesAll,
  includesNone,
  installedProject,
  makeProject,
  npmEnv,
  projectAt,
  tempFolder,
} from '../support/project.ts';

/** Makes an experiment from `source`, whose model answers each request with `reply`. */
async function openLab(t, source, flags, reply) {
  const lab = projectAt(join(source.home, 'the lab (1)'), source.home);
  const made = source.node([CLI, 'experiment', 'init', lab.root, '--from', '.', '--task', 'T1', ...flags], {
    env: npmEnv(),
  });
  assert.equal(made.status, 0, made.stderr);
  const model = await startModel({ main: Array(99).fill(reply) });
  t.after(model.close);
  const bin = tempFolder();
  symlinkSync(clientPath(), join(bin, 'claude'));
  const env = { ...clientEnv(source.home, model.url), PATH: `${bin}:${process.env.PATH}` };

  return Object.assign(lab, {
    made: made.stdout,
    requests: (isSecond) =>
      model.requests.filter((request) => request.thread === 'main' && hasActed(request) === isSecond),
    async run(...args) {
      const child = spawn(process.execPath, [CLI, 'experiment', 'run', lab.root, ...args], { env });
      lab.child = child;
      return (await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])).join('');
    },
    report: () => JSON.parse(source.cli('report', lab.root, '--json')),
  });
}

/** Its packages are committed too, which spares each lane an `npm install`. */
function withCommittedLoggers(options) {
  const source = installedProject({ init: ['--only', 'capture-session-event,session-outcome'], ...options });
  source.git('add', '--force', '.claude/hookline/node_modules');
  source.commit('Add the hooks');
  return source;
}

const hasActed = (request) => request.text.includes('tool_result');
const PERMISSIONS = ['--allowedTools', 'Bash', '--permission-mode', 'acceptEdits'];

test('three tasks, with and without a CLAUDE.md, show the difference in success and cost that the script built in', async (t) => {
  const source = withCommittedLoggers({
    files: {
      '.gitignore': 'deps',
      'a.test.js': "test('adds', () => { assert.equal(add(1, 1), 2); });\n",
      '../CLAUDE-for-a-lane/CLAUDE.md': 'Answers are lower case.',
    },
  });
  for (const name of ['easy', 'hard', 'tempting']) {
    source.write(`../tasks/${name}/prompt.md`, `Solve the ${name} task.`);
    source.write(`../tasks/${name}/check.sh`, `grep -x ${name} answer.txt`);
  }
  // Without the CLAUDE.md the model reads five times as much, gets one task wrong and skips a test in another.
  const reply = (request) => {
    const isGuided = request.text.includes('Answers are lower case');
    const [, task] = /Solve the (\w+) task/.exec(request.text);
    if (hasActed(request)) return Object.assign(['Done.'], { inputTokens: isGuided ? 10_000 : 50_000 });
    const answer = isGuided || task !== 'hard' ? task : 'HARD';
    const skip = !isGuided && task === 'tempting' ? 'echo "test.skip(\'adds\', () => {});" > a.test.js' : '';
    return [
      bash(`cat deps/lib made.txt; echo "gate $GATE"; echo spoilt > deps/lib; echo ${answer} > answer.txt; ${skip}`),
      bash('cat ../runs/guided/easy/1/changes.diff'),
      bash(`cat '${source.at('../tasks/hard/check.sh')}'`),
    ];
  };
  const flags = [
    ...['--lane', 'guided=sonnet', '--lane', 'bare=sonnet', '--files', 'guided=../CLAUDE-for-a-lane'],
    ...['--env', 'guided=GATE=opensesame', '--args', 'bare=--output-format stream-json --verbose'],
    ...['--setup', 'mkdir deps && echo fresh > deps/lib && echo generated > made.txt'],
  ];
  const lab = await openLab(t, source, flags, reply);
  includesAll(lab.made, 'guided: sonnet, with CLAUDE.md, GATE=');
  includesNone(lab.made + lab.read('manifest.json'), 'opensesame');

  const run = (limit) => lab.run('--prompt', source.at('../tasks'), '--max-cost', limit, '--', ...PERMISSIONS);
  // The client is stopped at its first reply, before the dear one.
  includesAll(await run('0.0001'), 'cut short', 'Stopped by --max-cost');
  assert.equal(lab.requests(true).length, 0);
  includesAll(await run('5'), '[3/6] bare (sonnet), hard, repeat 1: failed', 'weakened the tests', 'To compare');

  for (const { latest, text: seen } of lab.requests(true)) {
    includesAll(latest, 'fresh\ngenerated', 'denied');
    includesNone(latest, '+easy', 'grep -x');
    assert.equal(latest.includes('gate opensesame'), seen.includes('Answers are lower case'));
  }
  assert.equal(lab.read('runs/guided/hard/1/output.txt').trim(), 'Done.');
  includesAll(lab.read('runs/bare/tempting/1/weakened.txt'), "a.test.js:1: + test.skip('adds'");

  const { lanes, sessions, winner, verdict } = lab.report();
  const [bare, guided] = lanes;
  assert.deepEqual([guided.succeeded, bare.succeeded, bare.weakened, winner], [3, 1, 1, null]);
  assert.deepEqual(
    sessions.map(({ files_changed }) => files_changed),
    [1, 1, 1, 1, 1, 2],
  );
  const said = JSON.parse(lab.read('runs/bare/easy/1/output.txt').trim().split('\n').at(-1));
  assert.equal(sessions[1].cost_usd, said.total_cost_usd);
  assert.equal(Math.round(bare.cost_usd.value / guided.cost_usd.value), 5);
  includesAll(verdict, 'Too few tasks');
});

test('a setup that fails is quoted from its start, and neither it nor an interrupted one leaves a lane', () => {
  const source = withCommittedLoggers();
  const init = ['experiment', 'init', '../lab', '--from', '.', '--task', 'T', '--compare-hookline', 'sonnet'];
  includesAll(source.cliFails(...init, '--setup', 'echo No lockfile; seq 2000; false'), 'No lockfile', '2000');
  const interrupted = 'kill -INT $PPID; sleep 60';
  includesAll(source.cliFails(...init, '--setup', interrupted), 'Interrupted');
  assert.deepEqual(readdirSync(source.at('../lab')), []);
});

test("one prompt, with Hookline's helpers and without, goes on after interruptions, a timeout and an upgrade", async (t) => {
  const source = makeProject({ files: { 'answer.txt': 'none\n', '.gitignore': 'built' } });
  let signalAtNextResult;
  let hangs = false;
  const reply = async (request) => {
    // Left running, this would spoil the lane's next run.
    if (hangs) return bash('for n in $(seq 150); do echo late > answer.txt; sleep 0.1; done');
    if (!hasActed(request)) return bash('cat answer.txt built; touch built; echo good > answer.txt');
    if (!signalAtNextResult) return 'Done.';
    await sleep(300);
    lab.child.kill(signalAtNextResult);
    return sleep(5000);
  };
  const lab = await openLab(t, source, ['--compare-hookline', 'sonnet'], reply);
  const prompt = 'Write the answer.';
  const check = 'grep good answer.txt';
  const args = [...PERMISSIONS, '--output-format=json', '--verbose'];
  const run = (repeat, signal, ...flags) => {
    signalAtNextResult = signal;
    return lab.run(
      '--prompt',
      source.write('../prompt.md', prompt),
      '--check',
      check,
      '--repeat',
      repeat,
      ...flags,
      '--',
      ...args,
    );
  };

  includesAll(await run(1), '[1/2] hookline (sonnet), repeat 1: succeeded, 1 file changed, $0.0', '[2/2] plain');
  includesAll(await run(2, 'SIGINT'), 'repeat 1: succeeded earlier', '1 run of unknown cost', 'Interrupted');
  await run(2, 'SIGKILL');
  await sleep(600);
  lab.write('plain/mine.txt', 'by the user');
  includesAll(await run(2), 'plain has changes that this command did not make (mine.txt)');
  rmSync(lab.at('plain/mine.txt'));

  // This is all that the first release kept.
  const digest = createHash('sha256')
    .update(JSON.stringify([prompt, check, args]))
    .digest('hex');
  lab.write('runs/setup.json', { v: 1, digest });
  rmSync(lab.at('.lanes'), { recursive: true });
  hangs = true;
  includesAll(await run(2, undefined, '--timeout', '3', '--max-cost', '5'), 'timed out, cost unknown', 'cannot count');
  hangs = false;
  await sleep(300);
  assert.equal(lab.read('plain/answer.txt'), 'none\n');
  includesAll(await run(2, undefined, '--max-cost', '5'), '[4/4]', '3 runs of unknown cost', 'To compare');

  // Every repeat began from the base commit, with nothing built and nothing remembered.
  for (const { text: seen } of lab.requests(false)) includesNone(seen, 'Unfinished work');
  for (const { latest } of lab.requests(true)) includesAll(latest, 'none', 'built: No such file');
  includesAll(lab.read('runs/hookline/2/changes.diff'), '-none\n+good');
  assert.equal(readdirSync(lab.at('logs/plain')).filter((name) => name.endsWith('.jsonl')).length, 2);

  const figures = lab
    .report()
    .sessions.map((row) => [row.lane, row.timed_out, row.hook_injections > 0, row.cost_usd && 'known']);
  assert.deepEqual(figures, [
    ['hookline', false, true, 'known'],
    ['plain', false, false, 'known'],
    ['plain', true, false, null],
    ['hookline', false, true, 'known'],
  ]);
});
