/** The runtime under many processes, kills, and a cache that is corrupt or cannot be written. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { filesUnder, includesAll, installedProject } from '../support/project.ts';

const project = installedProject();

test('50 hooks at once give 50 whole records and a count of 50', async () => {
  project.write(
    '.claude/hookline/hooks/counter.ts',
    `import { notice } from 'hookline';
    export default {
      PostToolUse(_, { session }) { session.memo('count', { n: 0 }).update(({ n }) => ({ n: n + 1 })); },
      Stop: (_, { session }) => notice(String(session.memo('count', { n: 0 }).read().n)),
    };`,
  );
  const options = { only: ['capture-session-event', 'counter'] };
  project.fire('Stop', {}, options);
  await Promise.all(
    Array.from(
      { length: 50 },
      (_, n) => project.start('PostToolUse', { session_id: 'many', tool_use_id: `t${n}` }, options).answer,
    ),
  );
  assert.equal(new Set(project.log('many').map((entry) => entry.tool_use_id)).size, 50);
  assert.equal(project.fire('Stop', { session_id: 'many' }, options).notice, '50');
});

test('hooks killed midway, 50 times, leave no process and no lock in the way', {
  skip: process.platform !== 'linux',
}, async () => {
  for (let round = 0; round < 50; round++) {
    // Every other round is killed while it compiles.
    if (round % 2) fs.utimesSync(project.at('.claude/hookline/hooks/session-register.ts'), new Date(), new Date());
    const { child, answer } = project.start(
      'SessionStart',
      { session_id: 'killed' },
      { env: { MARK: project.root }, faulty: true },
    );
    await sleep(25 + ((round * 37) % 130));
    child.kill('SIGKILL');
    await answer;
  }
  const isOurs = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`MARK=${project.root}`);
    } catch {
      return false;
    }
  };
  const left = () => fs.readdirSync('/proc').filter(isOurs);
  for (let wait = 0; wait < 100 && left().length; wait++) await sleep(50);
  assert.deepEqual(left(), []);
  project.fire('SessionStart', { session_id: 'killed' });
  assert.equal(project.log('killed').findLast(({ type }) => type !== 'hook').type, 'session_start');
});

test('a corrupt cache and database are rebuilt, and doctor names them until then', () => {
  const own = installedProject();
  own.fire('SessionStart');
  for (const file of filesUnder(own.at('.claude/state/cache')))
    if (!file.endsWith('.gitignore')) fs.writeFileSync(file, 'garbage '.repeat(600));
  includesAll(own.cliFails('doctor'), 'sessions.db is corrupt', 'tree.json is damaged');
  includesAll(own.fire('SessionStart', { session_id: 's2' }).context, '1 other live session');
  includesAll(own.cli('doctor'), 'Hookline is working');
});

test('when nothing can be written, events still go through and doctor names the fault', () => {
  const own = installedProject();
  fs.rmSync(own.at('.claude/state'), { recursive: true });
  for (const path of ['.claude/state', '.claude/logs']) own.write(path, 'in the way');
  includesAll(own.fire('SessionStart', {}, { faulty: true }).notice, 'capture-session-event was skipped');
  for (const event of ['UserPromptSubmit', 'PostToolUse'])
    assert.equal(own.fire(event, {}, { faulty: true }).stdout, '');
  includesAll(own.cliFails('doctor'), 'Cannot write to .claude/logs');
});
