/** The real lint-staged as a commit hook loses none of the user's lines. */
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { assertSettled, readyToSettle } from '../support/interrupt.ts';
import { includesAll, REPO } from '../support/project.ts';
import { writeHook } from '../support/ralph.ts';

/** The hook runs in a copy. A task saves files through this link, as the user would in their checkout. */
const CHECKOUT = '"$HOME/checkout"';

/** The real lint-staged runs `task` on the worker's file, which also has an unstaged line of the user's. */
async function withLintStaged(task) {
  const ralph = await readyToSettle('done');
  const { project } = ralph;
  project.write('.git/task.sh', `grep -q mine a.txt || touch "$HOME/was-hidden"; ${task}\n`);
  project.write('.git/lint-staged.json', { 'a.txt': 'sh .git/task.sh' });
  symlinkSync(project.root, `${project.home}/checkout`);
  const lintStaged = `'${process.execPath}' '${REPO}/node_modules/lint-staged/bin/lint-staged.js'`;
  writeHook(project, 'pre-commit', `${lintStaged} --cwd . --config .git/lint-staged.json`);
  return ralph;
}

const WITH_USERS_LINE = 'task\n2\n3\n4\nmine\n';

test("when lint-staged times out, the user's unstaged line is untouched and the run goes on", async () => {
  const { project, settle, send, stored } = await withLintStaged('sleep 60');
  project.options({ 'ralph-task-monitor': { checkTimeoutSeconds: 8 } });
  includesAll(settle(), 'its backup in the stash', 'was ended after 8 s');
  assert.ok(project.exists(`${project.home}/was-hidden`));
  assert.equal(project.read('a.txt'), WITH_USERS_LINE);
  await send('Stop');
  assert.equal(stored().ending, 'done');
});

test("the user's unstaged line is untouched when lint-staged is killed with Ralph", async () => {
  const ralph = await withLintStaged(`rm ${CHECKOUT}/.git/hooks/pre-commit; kill -9 $HOOK; sleep 60`);
  const { project, settle, say } = ralph;
  settle();
  assert.deepEqual([project.exists(`${project.home}/was-hidden`), project.read('a.txt')], [true, WITH_USERS_LINE]);
  await say('/ralph');
  assertSettled(ralph, 'done');
});

test('what the user saves just before lint-staged fails is kept', async () => {
  const { project, settle } = await withLintStaged(
    `echo saved | tee -a ${CHECKOUT}/mine.txt >> ${CHECKOUT}/a.txt; exit 1`,
  );
  includesAll(settle(), 'not committed');
  assert.deepEqual([project.read('mine.txt'), project.read('a.txt')], ['old\nsaved\n', `${WITH_USERS_LINE}saved\n`]);
});

test("what lint-staged formats is committed without the user's line in that file", async () => {
  const { project, settle } = await withLintStaged('sed -i s/task/TASK/ a.txt');
  includesAll(settle(), 'Committed as');
  assert.deepEqual(
    [project.git('show', 'HEAD:a.txt'), project.read('a.txt')],
    ['TASK\n2\n3\n4\n5', 'TASK\n2\n3\n4\nmine\n'],
  );
});
