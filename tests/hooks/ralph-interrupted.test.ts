/**
 * Interrupts a settle at its git calls: the hook is killed, or the user commits, pulls, stashes or switches.
 * `npm test` takes a seeded sample of the calls, and `npm run test:full` takes them all.
 */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { includesAll, REPO } from '../support/project.ts';
import { pullable, ralphIn, writeHook } from '../support/ralph.ts';

const IS_FULL = process.env.HOOKLINE_TEST_FULL === '1';
const GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
const FILES = { 'todo.md': '- [ ] One\n', 'a.txt': '1\n2\n3\n4\n5\n', 'mine.txt': 'old\n' };

/** Counts git's calls, and runs $ACTION before call number $AT. A lock keeps parallel calls in one order. */
const SHIM = `#!/bin/sh
until mkdir "$HOME/turn" 2>/dev/null; do sleep 0.01; done
echo "$*" >> "$HOME/calls"
if [ "$(wc -l < "$HOME/calls")" -eq "$AT" ]; then
  (cd "$CLAUDE_PROJECT_DIR" && env -i HOME="$HOME" PATH="\${PATH#*:}" HOOK="$HOOK" sh -c "$ACTION") </dev/null >/dev/null 2>&1
  echo $? > "$HOME/acted"
fi
rmdir "$HOME/turn"
exec '${GIT}' "$@"
`;

const reportOf = (kind) => (kind === 'blocked' ? 'RALPH: NOT DONE' : 'RALPH: DONE');

/** A worker that is about to end, beside an unstaged line of the user's in its file. It can be replayed from there. */
async function readyToSettle(kind) {
  const ralph = ralphIn(FILES);
  const { project, say, launch, attempt } = ralph;
  pullable(project, { 'mate.txt': 'mate\n' });
  project.write('a.txt', '1\n2\n3\n4\nmine\n');
  await say('/ralph todo.md --commit --check "test -f new.txt"');
  if (kind === 'blocked') for (const _ of [1, 2]) await attempt('T1', {}, 'RALPH: NOT DONE');
  const worker = await launch('T1', kind === 'worktree' ? { isolation: 'worktree' } : {});
  await worker.write('a.txt', 'task\n2\n3\n4\nmine\n');
  await worker.write('new.txt', 'task\n');
  const ending = { agent_id: worker.agent_id, cwd: worker.tree.root, last_assistant_message: reportOf(kind) };
  chmodSync(project.write(`${project.home}/bin/git`, SHIM), 0o755);

  /** Ends the worker in a process of its own, whose id is $HOOK. */
  function settle(env = {}, shell = '') {
    const args = ['-c', `${shell} HOOK=$$ exec "$@"`, 'sh', process.execPath, ...project.launchArgs('SubagentStop')];
    const { stdout } = spawnSync('sh', args, {
      cwd: project.root,
      encoding: 'utf8',
      input: JSON.stringify(project.event('SubagentStop', ending)),
      env: { ...project.env, CLAUDE_PROJECT_DIR: project.root, ...env },
    });
    return stdout;
  }

  // This compiles the scripts, so that the copy has them.
  project.fire('SubagentStop', { agent_id: 'other', agent_type: '' });
  const base = dirname(project.home);
  execFileSync('cp', ['-a', base, `${base}.saved`]);
  function replay(at, action) {
    rmSync(base, { recursive: true, maxRetries: 5 });
    execFileSync('cp', ['-a', `${base}.saved`, base]);
    return settle({ PATH: `${project.home}/bin:${project.env.PATH}`, AT: String(at), ACTION: action });
  }
  return { ...ralph, worker, settle, replay };
}

/** Runs `action` at each call in turn, and then `check`. */
async function atEachCall(ralph, action, seed, check) {
  const { project, replay } = ralph;
  replay(0, '');
  const calls = project.read(`${project.home}/calls`).trim().split('\n');
  assert.ok(calls.length > 20);
  const all = calls.map((_, index) => index + 1);
  const [sample] = fc.sample(fc.subarray(all, { minLength: 2, maxLength: 2 }), { seed, numRuns: 1 });
  for (const at of IS_FULL ? all : sample) {
    replay(at, action);
    assert.equal(project.read(`${project.home}/acted`), '0\n', `the action failed at call ${at}: ${calls[at - 1]}`);
    await check().catch((error) => assert.fail(`At call ${at} (${calls[at - 1]}): ${error.message}`));
  }
}

/** The tick, the commit and the index agree, and the user's line is still theirs. */
function assertSettled({ project, stored }, kind) {
  const isDone = kind !== 'blocked';
  assert.deepEqual([stored().tasks[0].status, stored().conclusions], [isDone ? 'done' : 'blocked', []]);
  assert.equal(project.read('todo.md'), isDone ? '- [x] One\n' : '- [ ] One\n');
  assert.equal(project.git('log', '--format=%s', '--grep=Ralph task'), isDone ? 'One' : '');
  assert.equal(project.git('show', 'HEAD:a.txt'), `${isDone ? 'task' : '1'}\n2\n3\n4\n5`);
  assert.equal(project.read('a.txt'), `${isDone ? 'task' : '1'}\n2\n3\n4\nmine\n`);
  assert.equal(project.git('status', '--short', '--', ':!.claude'), 'M a.txt');
  assert.equal(project.git('diff', '--cached'), '');
  assert.equal(project.exists('new.txt'), isDone);
  if (!isDone) includesAll(project.read(stored().tasks[0].patch), '+task', 'new.txt');
}

const KINDS = ['done', 'worktree', 'blocked'];
for (const [seed, kind] of KINDS.entries()) {
  test(`a settle that is killed at a git call is finished by /ralph: ${kind}`, async () => {
    const ralph = await readyToSettle(kind);
    await atEachCall(ralph, 'kill -9 $HOOK', seed, async () => {
      // The first calls come before the worker's end is stored. The client then reports it again.
      if (ralph.stored().workers.at(-1).state === 'running') await ralph.worker.end(reportOf(kind));
      await ralph.say('/ralph');
      assertSettled(ralph, kind);
    });
  });
}

/** What the user does, how they come back, and what must then be in HEAD. */
const USER = {
  commit: ['echo new > mine.txt && git commit -m Mine mine.txt', [], ['mine.txt', 'new']],
  pull: ['git pull --ff-only', [], ['mate.txt', 'mate']],
  stash: ['git stash', ['stash', 'pop'], ['mine.txt', 'old']],
  switch: ['git switch -c other', ['switch', 'main'], ['mine.txt', 'old']],
};
for (const [seed, [name, [action, back, [path, text]]]] of Object.entries(USER).entries()) {
  test(`the user's ${name} at a git call of a settle stands, and so does the task`, async () => {
    const ralph = await readyToSettle('done');
    const { project } = ralph;
    // Once Ralph has committed, the pull is no fast-forward.
    const orMerge = name === 'pull' ? ' || git pull --no-rebase --no-edit' : '';
    await atEachCall(ralph, action + orMerge, seed, async () => {
      if (back.length > 0) project.git(...back);
      await ralph.say('/ralph');
      assertSettled(ralph, 'done');
      assert.equal(project.git('show', `HEAD:${path}`), text);
    });
  });
}

for (const [how, task] of [
  ['times out', 'sleep 60'],
  ['is killed with Ralph', 'kill -9 $HOOK; sleep 60'],
]) {
  test(`the user's unstaged line is back after lint-staged ${how}`, async () => {
    const ralph = await readyToSettle('done');
    const { project } = ralph;
    project.write('.git/task.sh', `rm .git/hooks/pre-commit; grep -q mine a.txt || touch .git/was-hidden; ${task}\n`);
    project.write('.git/lint-staged.json', { 'a.txt': 'sh .git/task.sh' });
    const lintStaged = `'${process.execPath}' '${REPO}/node_modules/lint-staged/bin/lint-staged.js'`;
    writeHook(project, 'pre-commit', `${lintStaged} --cwd . --config .git/lint-staged.json`);
    if (how === 'times out') project.options({ 'ralph-task-monitor': { checkTimeoutSeconds: 8 } });
    ralph.settle();
    await ralph.send('Stop');
    assert.deepEqual([project.exists('.git/was-hidden'), project.read('a.txt')], [true, 'task\n2\n3\n4\nmine\n']);
    assert.equal(ralph.stored().ending, 'done');
  });
}

test('/ralph stop finishes a settle that was killed', async () => {
  const ralph = await readyToSettle('done');
  writeHook(ralph.project, 'pre-commit', 'rm "$0"; git checkout a.txt; kill -9 $HOOK');
  ralph.settle();
  await ralph.say('/ralph stop');
  assertSettled(ralph, 'done');
});

test('when a new file does not fit on the disk, no file changes and the cause is named', async () => {
  const { project, worker, settle } = await readyToSettle('worktree');
  await worker.write('large.txt', 'x'.repeat(1 << 20));
  includesAll(settle({}, 'ulimit -f 1200;'), 'T1 failed attempt 1', 'could not be brought', 'SIGXFSZ');
  assert.deepEqual(
    [project.git('status', '--short', '--', ':!.claude'), project.read('a.txt')],
    ['M a.txt', '1\n2\n3\n4\nmine\n'],
  );
});
