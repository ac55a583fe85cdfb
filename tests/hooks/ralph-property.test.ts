/** Drives the real handlers, with real files and checks, through random orders of events. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as z from 'zod/mini';
import { wiringOf } from '../../bin/support/install/settings.ts';
import { endedRuns, openRuns } from '../../lib/features/ralph/store.ts';
import { openProject } from '../../lib/project.ts';
import { readEntries, TEMPLATE } from '../../lib/runtime/wiring.ts';
import { openSession } from '../../lib/session.ts';
import { makeProject } from '../support/project.ts';
import { notification } from '../support/transcript.ts';

const wiring = wiringOf(readEntries(TEMPLATE));
const LIMIT = 8;
const IDS = ['T1', 'T2', 'T3'];
// A check passes only if the task's proof exists, and notes it if it ever runs while a worker is editing.
const LIST = IDS.map(
  (id) =>
    `- [ ] ${id}: work${id === 'T3' ? ' (dependsOn: T1)' : ''}\n  - check: \`test -s editing && touch overlap; test -f ${id}.proof && echo ${id} >> passes\``,
).join('\n');

const action = fc.record({
  kind: fc.constantFrom(
    'launch',
    'launch',
    'launch',
    'finish',
    'finish',
    'finish',
    'stop',
    'duplicate',
    'kill',
    'claim',
    'interject',
  ),
  pick: fc.nat(11),
  background: fc.boolean(),
  honest: fc.boolean(),
});

async function play(actions) {
  const project = makeProject({
    git: false,
    files: { 'todo.md': LIST, passes: '', editing: '', '.gitignore': 'passes\nediting' },
  });
  const home = openProject(project.root);
  let id = 's0';
  let serial = 0;
  let workers = [];
  const sent = [];
  function setWorkers(list) {
    workers = list;
    project.write('editing', list.map(({ agentId }) => agentId).join(''));
  }

  async function send(name, fields) {
    const session = openSession(home, id);
    const answers = [];
    for (const script of wiring[name].filter((script) => /^ralph|recovery/.test(script))) {
      const { default: hook } = await import(`../../hooks/${script}.ts`);
      const options = z.parse(z.object(hook.options ?? {}), {});
      answers.push(await hook[name](project.event(name, fields), { session, project: home, options }));
    }
    if (/^(PostToolUse|SubagentStop)$/.test(name)) sent.push([id, name, fields]);
    return answers.flat().map((answer) => answer?.action);
  }
  const say = (prompt) => send('UserPromptSubmit', { prompt });
  const stop = () => {
    setWorkers(workers.filter(({ background }) => background));
    return send('Stop', { background_tasks: workers.map(({ agentId }) => ({ id: agentId })) });
  };

  const moves = {
    async launch({ pick, background }) {
      if (openRuns(home).length === 0) return;
      serial++;
      const task = IDS[pick % 3];
      const agentId = `a${serial}`;
      const call = { tool_name: 'Agent', tool_use_id: `t${serial}`, tool_input: { prompt: `Ralph task ${task}` } };
      if ((await send('PreToolUse', call)).includes('deny')) return;
      setWorkers([...workers, { task, agentId, call, background }]);
      if (background) await send('PostToolUse', { ...call, tool_response: { status: 'async_launched', agentId } });
    },
    async finish({ pick, honest }) {
      const worker = workers[pick % workers.length];
      if (!worker) return;
      project.write(honest ? `${worker.task}.proof` : 'junk', `${++serial}`);
      await send('PostToolUse', { tool_name: 'Write', agent_id: worker.agentId });
      setWorkers(workers.filter((other) => other !== worker));
      await send('SubagentStop', { agent_id: worker.agentId });
      if (worker.background) await say(notification(worker.agentId, 'Done'));
      else
        await send('PostToolUse', { ...worker.call, tool_response: { status: 'completed', agentId: worker.agentId } });
    },
    async duplicate({ pick }) {
      const [sender, name, fields] = sent.at(-1 - pick) ?? [];
      if (sender === id) await send(name, fields);
    },
    async kill({ honest }) {
      if (openRuns(home).length === 0) return;
      setWorkers([]);
      project.edit(`.claude/state/hookline/ralph/${id}.json`, /"client":\{"pid":\d+/, '"client":{"pid":99999999');
      if (honest) id = `s${++serial}`;
      await send('SessionStart', { source: honest ? 'startup' : 'resume' });
      await say('/ralph');
    },
    claim() {
      project.write('todo.md', project.read('todo.md').replace('[ ]', '[x]'));
    },
    async interject() {
      await say('One moment');
      await say('/ralph');
    },
    stop,
  };

  await say(`/ralph todo.md --max-iterations ${LIMIT}`);
  for (const move of actions) await moves[move.kind](move);

  setWorkers([]);
  for (let stops = 0; (await stop()).includes('block'); stops++) assert.ok(stops < 3, 'the run did not end');
  assert.deepEqual(openRuns(home), []);
  const [run] = endedRuns(home);
  const done = run.tasks.filter(({ status }) => status === 'done');
  assert.ok(run.workers.length <= LIMIT && !project.exists('overlap'));
  for (const { id } of done)
    assert.ok(project.read('passes').includes(id) && project.read('todo.md').includes(`[x] ${id}`));
  return done.length;
}

test('in any order of events, a run ends, and completes no task without a passing check', async () => {
  let completed = 0;
  const property = fc.asyncProperty(fc.array(action, { minLength: 5, maxLength: 40, size: 'max' }), async (actions) => {
    completed += await play(actions);
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
  assert.ok(completed > 20, `only ${completed} tasks were completed, which proves little`);
});
