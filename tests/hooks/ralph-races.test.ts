/** The user runs git in the middle of a settle. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertSettled, atEachCall, readyToSettle } from '../support/interrupt.ts';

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
