/** `runBounded`, on real processes. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning } from '../../lib/processes.ts';
import { runBounded } from '../../lib/time-limit.ts';
import { makeProject, REPO } from '../support/project.ts';

const files = {
  'slow.sh': 'echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 60\n',
  'detach.cjs': `require('node:child_process').spawn('sh', ['slow.sh'], { detached: true, stdio: 'ignore' }).unref();`,
};
const slowProcess = (project) => ({ pid: Number(project.read('pid')), start: '' });

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 1000, `Never true: ${condition}`);
    await sleep(20);
  }
}

/** Stops the command once slow.sh runs, as the time limit would. */
async function runAndStop(project, command, limits = {}) {
  const controller = new AbortController();
  const running = runBounded(command, { cwd: project.root, seconds: 60, signal: controller.signal, ...limits });
  await until(() => project.exists('pid'));
  controller.abort();
  return running;
}

for (const [kind, command] of Object.entries({
  'in a process group of its own': 'timeout 600 sh slow.sh; true',
  'that is detached and has lost its parent': 'node detach.cjs; sleep 60',
  'in a session of its own, with an empty environment': 'env -i setsid sh slow.sh & wait',
  'that has lost its parent, its group and its environment': '(env -i timeout 600 sh slow.sh &); sleep 60',
  'that ignores SIGTERM': `trap '' TERM; setsid sh slow.sh & wait`,
})) {
  test(`stopping a command ends a descendant ${kind}`, async () => {
    const project = makeProject({ git: false, files });
    await runAndStop(project, command, { graceSeconds: kind.includes('SIGTERM') ? 0.2 : 0 });
    assert.equal(isRunning(slowProcess(project)), false);
  });
}

test('the time limit ends the tree before runBounded returns', async () => {
  const project = makeProject({ git: false, files });
  const outcome = await runBounded('echo started; timeout 600 sh slow.sh; true', { cwd: project.root, seconds: 2 });
  assert.deepEqual(outcome, { exitCode: undefined, timedOut: true, output: 'started\n' });
  assert.equal(isRunning(slowProcess(project)), false);
});

test('a descendant gets the grace period to clean up, even after its parent has exited', async () => {
  const project = makeProject({ git: false, files });
  project.write('careful.sh', `trap 'sleep 0.3; touch cleaned; exit' TERM; sh slow.sh & wait\n`);
  await runAndStop(project, 'sh careful.sh; true', { graceSeconds: 30 });
  assert.ok(project.exists('cleaned'));
});

test("stopping one command leaves another command's processes running", async () => {
  const other = makeProject({ git: false, files });
  const controller = new AbortController();
  const running = runBounded('node detach.cjs; sleep 60', { cwd: other.root, seconds: 60, signal: controller.signal });
  await until(() => other.exists('pid'));
  await runAndStop(makeProject({ git: false, files }), 'sh slow.sh');
  assert.equal(isRunning(slowProcess(other)), true);
  controller.abort();
  await running;
});

test('a daemon outlives a command that exits in time', async () => {
  const project = makeProject({ git: false, files });
  assert.equal((await runBounded('node detach.cjs', { cwd: project.root, seconds: 60 })).exitCode, 0);
  await until(() => project.exists('pid'));
  assert.equal(isRunning(slowProcess(project)), true);
  process.kill(slowProcess(project).pid);
});

test('the tree ends when the hook that started it gets SIGKILL', async () => {
  const project = makeProject({ git: false, files });
  const script = `import { runBounded } from './lib/time-limit.ts';
    await runBounded('node detach.cjs; sleep 60', { cwd: process.argv[1], seconds: 60 });`;
  const args = ['--import', 'tsx', '--input-type=module', '-e', script, project.root];
  const hook = spawn(process.execPath, args, { cwd: REPO, stdio: 'ignore' });
  await until(() => project.exists('pid'));
  hook.kill('SIGKILL');
  await once(hook, 'exit');
  await until(() => !isRunning(slowProcess(project)));
});
