/** A settle that is killed, or that runs out of time or space, loses nothing. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertSettled, atEachCall, readyToSettle, reportOf } from '../support/interrupt.ts';
import { includesAll } from '../support/project.ts';
import { writeHook } from '../support/ralph.ts';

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

test("a settle that is killed at a git call leaves a hook's formatting in both the commit and the file", async () => {
  const ralph = await readyToSettle('done', 'sed -i s/task/TASK/ new.txt; git add new.txt');
  await atEachCall(ralph, 'kill -9 $HOOK', KINDS.length, async () => {
    if (ralph.stored().workers.at(-1).state === 'running') await ralph.worker.end();
    await ralph.say('/ralph');
    assertSettled(ralph, 'done');
    assert.equal(ralph.project.read('new.txt'), 'TASK\n');
  });
});

test('/ralph stop finishes a settle that was killed', async () => {
  const ralph = await readyToSettle('done');
  writeHook(
    ralph.project,
    'pre-commit',
    `rm "${ralph.project.at('.git/hooks/pre-commit')}"; git checkout a.txt; kill -9 $HOOK`,
  );
  ralph.settle();
  await ralph.say('/ralph stop');
  assertSettled(ralph, 'done');
});

test('when a new file does not fit on the disk, no file changes and the cause is named', async () => {
  const { project, worker, settle } = await readyToSettle('worktree');
  await worker.write('large.txt', 'x'.repeat(1 << 20));
  includesAll(settle({}, 'ulimit -f 1200;'), 'T1 failed attempt 1', 'was not brought', 'SIGXFSZ');
  assert.deepEqual(
    [project.git('status', '--short', '--', ':!.claude'), project.read('a.txt')],
    ['M a.txt', '1\n2\n3\n4\nmine\n'],
  );
});
