import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { clientEnv, clientPath } from '../support/client.ts';
import { bash, startModel } from '../support/model.ts';
import { CLI, includesAll, includesNone, makeProject, npmEnv, projectAt, tempFolder } from '../support/project.ts';

test('two lanes with repeats, interrupted twice, show the difference that the script built in', async (t) => {
  const source = makeProject({ files: { 'answer.txt': 'none\n', '.gitignore': 'built' } });
  const lab = projectAt(join(source.home, 'the lab'), source.home);
  const made = source.node(
    [
      CLI,
      'experiment',
      'init',
      lab.root,
      '--from',
      '.',
      '--task',
      'T1',
      '--lane',
      'model_a=good-model',
      '--lane',
      'model_b=poor-model',
    ],
    { env: npmEnv() },
  );
  includesAll(made.stdout + made.stderr, 'claude --model good-model');

  let [child, signalAtNextResult] = [];
  const reply = ({ body, text: seen }) => {
    if (!seen.includes('tool_result'))
      return bash(`cat answer.txt built; touch built; echo ${body.model.split('-')[0]} > answer.txt`);
    if (signalAtNextResult)
      return sleep(300)
        .then(() => void child.kill(signalAtNextResult))
        .then(() => sleep(500));
    return body.model === 'good-model' ? 'Done.' : Object.assign(['Done.'], { inputTokens: 5000 });
  };
  const model = await startModel({ main: Array(99).fill(reply) });
  t.after(model.close);
  const bin = tempFolder();
  symlinkSync(clientPath(), join(bin, 'claude'));
  const prompt = source.write('../prompt.md', 'Remember that ferrets are fine.\n\nWrite the answer.');

  async function run(repeat, signal) {
    signalAtNextResult = signal;
    const args = [
      'experiment',
      'run',
      lab.root,
      '--prompt',
      prompt,
      '--check',
      'grep good answer.txt',
      '--repeat',
      repeat,
      '--',
      '--allowedTools',
      'Bash',
      '--permission-mode',
      'acceptEdits',
    ];
    child = spawn(process.execPath, [CLI, ...args], {
      env: { ...clientEnv(source.home, model.url), PATH: `${bin}:${process.env.PATH}` },
    });
    return (await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])).join('');
  }

  includesAll(
    await run(1),
    '[1/2] model_a (good-model), repeat 1: passed',
    '[2/2] model_b (poor-model), repeat 1: failed',
  );
  includesAll(await run(5, 'SIGINT'), 'repeat 1: passed earlier', 'Interrupted');
  await run(5, 'SIGKILL');
  await sleep(600);
  lab.write('model_b/mine.txt', 'by the user');
  includesAll(await run(5), 'model_b has changes that this command did not make (mine.txt)');
  projectAt(lab.at('model_b'), source.home).git('clean', '-fq', 'mine.txt');
  includesAll(await run(5), '[10/10]');

  // Every repeat began from the base commit, with nothing built and nothing remembered.
  const [openings, results] = [false, true].map((isSecond) =>
    model.requests.filter(({ thread, text: seen }) => thread === 'main' && seen.includes('tool_result') === isSecond),
  );
  for (const { text: seen } of openings) includesNone(seen, 'Standing notes', 'Unfinished work');
  for (const { latest } of results) includesAll(latest, 'none', 'built: No such file');
  includesAll(lab.read('runs/model_a/5/changes.diff'), '-none\n+good');
  assert.equal(readdirSync(lab.at('logs/model_b')).filter((name) => name.endsWith('.jsonl')).length, 5);

  const { lanes, winner, verdict, sessions } = JSON.parse(source.cli('report', lab.root, '--json'));
  assert.deepEqual(
    [lanes.map(({ succeeded, runs }) => [succeeded, runs]), winner, sessions[0].lines_added],
    [
      [
        [5, 5],
        [0, 5],
      ],
      'model_a',
      1,
    ],
  );
  includesAll(verdict, 'model_a used fewer tokens');
});
