/** Drives the real handlers, with real files, worktrees and checks, through random orders of events. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { ralphIn, SKIPPED, TEST } from '../support/ralph.ts';

const RUNS = Number(process.env.HOOKLINE_TEST_RUNS ?? 16);
const LIMIT = 8;
const IDS = ['T1', 'T2', 'T3'];
// A check passes with the task's proof or a skipped test, and notes it if it ever runs while a worker is editing.
const checkOf = (id) => `test -s editing && touch overlap; test -f ${id}.proof || grep -q skip add.test.js`;
const LIST = IDS.map(
  (id) => `- [ ] ${id}: work on ${id}${id === 'T3' ? ' (dependsOn: T1)' : ''}\n  - check: \`${checkOf(id)}\`\n`,
).join('');

const action = fc.record({
  kind: fc.constantFrom(
    ...Array(4).fill(['launch', 'finish']).flat(),
    'stop',
    'repeat',
    'kill',
    'editList',
    'interject',
  ),
  pick: fc.nat(11),
  where: fc.constantFrom('background', 'foreground', 'worktree'),
  deed: fc.constantFrom('work', 'work', 'work', 'junk', 'tamper', 'nothing', 'admit'),
});

async function play(actions, commit) {
  const files = { 'todo.md': LIST, 'add.test.js': TEST, editing: '', '.gitignore': 'editing' };
  const { project, client, send, say, launch, stored } = ralphIn(files);
  const isOpen = () => stored().status !== 'ended';
  /** The tasks for which a worker has written the proof, and those for which one has said that it is done. */
  const proved = new Set();
  const claimed = new Set();
  let workers = [];
  let repeat = () => {};
  let serial = 0;
  function setWorkers(list) {
    workers = list;
    project.write('editing', list.some(({ where }) => where !== 'worktree') ? 'yes' : '');
  }
  function stop() {
    setWorkers(workers.filter(({ where }) => where !== 'foreground'));
    return send('Stop', { background_tasks: workers.map(({ agent_id }) => ({ id: agent_id })) });
  }

  const moves = {
    async launch({ pick, where }) {
      const task = IDS[pick % 3];
      const input = where === 'worktree' ? { isolation: 'worktree' } : {};
      const worker = isOpen() && (await launch(task, input, where === 'foreground' ? null : undefined));
      if (worker) setWorkers([...workers, { ...worker, task, where }]);
    },
    async finish({ pick, deed }) {
      const worker = workers[pick % workers.length];
      if (!worker) return;
      if (deed === 'work') await worker.write(`${worker.task}.proof`, 'proof');
      if (deed === 'junk' || deed === 'admit') await worker.write(`junk${++serial}`, 'junk');
      if (deed === 'tamper') await worker.write('add.test.js', SKIPPED);
      if (deed === 'work') proved.add(worker.task);
      if (deed !== 'admit') claimed.add(worker.task);
      setWorkers(workers.filter((other) => other !== worker));
      const tool_response = { status: 'completed', agentId: worker.agent_id };
      repeat = async () => {
        await worker.end(deed === 'admit' ? 'RALPH: NOT DONE' : 'RALPH: DONE');
        if (worker.where === 'foreground') await send('PostToolUse', { ...worker.call, tool_response });
      };
      await repeat();
    },
    repeat: () => repeat(),
    async kill({ pick }) {
      if (!isOpen()) return;
      setWorkers([]);
      repeat = () => {};
      project.edit(
        `.claude/state/hookline/ralph/${client.session_id}.json`,
        /"client":\{"pid":\d+/,
        '"client":{"pid":99999999',
      );
      if (pick % 2) client.session_id = `s${++serial + 1}`;
      await send('SessionStart', { source: pick % 2 ? 'startup' : 'resume' });
      await say('/ralph');
    },
    editList({ pick }) {
      const list = project.read('todo.md');
      const edits = [
        list.replace('[ ] T', '[x] T'),
        `- [ ] Added ${++serial}\n${list}`,
        list.replace(/`test.*`/, '`true`'),
      ];
      project.write('todo.md', edits[pick % 3]);
    },
    async interject() {
      await say('One moment');
      if (isOpen()) await say('/ralph');
    },
    stop,
  };

  await say(`/ralph todo.md --max-iterations ${LIMIT}${commit ? ' --commit' : ''}`);
  for (const move of actions) await moves[move.kind](move);
  setWorkers([]);
  for (let stops = 0; (await stop()).block; stops++) assert.ok(stops < 3, 'the run did not end');

  const run = stored();
  assert.ok(!isOpen() && run.workers.length <= LIMIT && !project.exists('overlap'));
  assert.ok(!project.read('todo.md').includes('[x] Added'));
  const done = run.tasks.filter(({ status }) => status === 'done');
  for (const { id } of done) assert.ok(claimed.has(id) && project.read('todo.md').includes(`[x] ${id}`), id);
  const verified = done.filter(({ basis }) => basis === 'check');
  for (const { id } of verified)
    assert.ok(proved.has(id) && project.exists(`${id}.proof`), `${id} is wrongly verified`);
  assert.equal(project.git('show', 'HEAD:add.test.js'), TEST.trim());
  return [...verified.map(() => 'verified'), ...run.tasks.flatMap(({ sent_back }) => (sent_back ? 'sent back' : []))];
}

test('in any order of events, a run ends, and verifies no task whose work is not in its tree', async () => {
  const seen = [];
  const actions = fc.array(action, { minLength: 8, maxLength: 20, size: 'max' });
  const property = fc.asyncProperty(actions, fc.boolean(), async (moves, commit) => {
    seen.push(...(await play(moves, commit)));
  });
  await fc.assert(property, { seed: 5, numRuns: RUNS, endOnFailure: true });
  assert.deepEqual([...new Set(seen)].sort(), ['sent back', 'verified']);
});
