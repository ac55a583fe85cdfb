/**
 * Interrupts a settle at its git calls.
 * `npm test` takes a seeded sample of the calls, and `npm run test:full` takes them all.
 */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { includesAll } from './project.ts';
import { pullable, ralphIn, writeHook } from './ralph.ts';

const IS_FULL = process.env.HOOKLINE_TEST_FULL === '1';
const GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
const FILES = { 'todo.md': '- [ ] One\n', 'a.txt': '1\n2\n3\n4\n5\n', 'mine.txt': 'old\n' };

/**
 * Logs git's calls, and runs $ACTION before call number $AT. `busy` has a line for each call that starts or ends.
 * Calls in a copy of the checkout are left out, since they change nothing of the user's.
 */
const SHIM = `#!/bin/sh
case "$PWD $*" in */hookline-copy-*) exec '${GIT}' "$@" ;; esac
echo start >> "$HOME/busy"
echo "$$ $*" >> "$HOME/calls"
count=0
while read -r pid _; do
  count=$((count + 1))
  if [ "$count $pid" = "$AT $$" ]; then
    (cd "$CLAUDE_PROJECT_DIR" && env -i HOME="$HOME" PATH="\${PATH#*:}" HOOK="$HOOK" sh -c "$ACTION") </dev/null >/dev/null 2>&1
    echo $? > "$HOME/acted"
  fi
done < "$HOME/calls"
'${GIT}' "$@"
status=$?
echo end >> "$HOME/busy"
exit $status
`;

export const reportOf = (kind) => (kind === 'blocked' ? 'RALPH: NOT DONE' : 'RALPH: DONE');

/** A worker that is about to end, beside an unstaged line of the user's in its file. It can be replayed from there. */
export async function readyToSettle(kind, preCommit = '') {
  const ralph = ralphIn(FILES);
  const { project, say, launch, attempt } = ralph;
  pullable(project, { 'mate.txt': 'mate\n' });
  if (preCommit) writeHook(project, 'pre-commit', preCommit);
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
  async function replay(at, action) {
    rmSync(base, { recursive: true, maxRetries: 5 });
    execFileSync('cp', ['-a', `${base}.saved`, base]);
    settle({ PATH: `${project.home}/bin:${project.env.PATH}`, AT: String(at), ACTION: action });
    // A git call outlives the hook that was killed.
    const count = (word) => project.read(`${project.home}/busy`).split(word).length;
    for (let waits = 0; count('start') > count('end') && waits < 250; waits++) await sleep(20);
  }
  return { ...ralph, worker, settle, replay };
}

/** Runs `action` at each call in turn, and then `check`. */
export async function atEachCall(ralph, action, seed, check) {
  const { project, replay } = ralph;
  const callsMade = () => project.read(`${project.home}/calls`).trim().split('\n');
  await replay(0, '');
  const calls = callsMade();
  assert.ok(calls.length > 20);
  const all = calls.map((_, index) => index + 1);
  const [sample] = fc.sample(fc.subarray(all, { minLength: 1, maxLength: 1 }), { seed, numRuns: 1 });
  for (const at of IS_FULL ? all : sample) {
    await replay(at, action);
    assert.equal(project.read(`${project.home}/acted`), '0\n', `the action failed at call ${at}: ${calls[at - 1]}`);
    await check().catch((error) => assert.fail(`At call ${at} (${calls[at - 1]}): ${error.message}`));
  }
}

/** The tick, the commit and the index agree, and the user's line is still theirs. */
export function assertSettled({ project, stored }, kind) {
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
