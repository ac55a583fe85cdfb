/** Each answer of the API, as the real client takes it. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { bash, call } from '../support/model.ts';
import { includesAll, includesNone, installedProject } from '../support/project.ts';

const project = installedProject({ init: ['--only', 'capture-session-event'] });
project.write(
  '.claude/hookline/hooks/policy.ts',
  `import { allow, ask, block, context, defineHook, deny, halt, replaceInput, replaceOutput } from '../lib/index.ts';
  const has = (event, word) => event.tool_input.command.includes(word);
  export default defineHook(import.meta, {
    tools: ['Bash'],
    PreToolUse: (event) => [
      has(event, 'asked') && ask('Are you sure?'),
      has(event, 'allowed') && allow('It is safe'),
      has(event, 'halted') && halt('That is enough'),
      has(event, 'original') && replaceInput({ ...event.tool_input, command: 'touch swapped' }),
    ],
    PermissionRequest: (event) => [
      has(event, 'refused') && deny('Not on a Friday'),
      has(event, 'granted') && allow('Go ahead'),
      has(event, 'ended') && halt('Ended at the prompt'),
    ],
    PostToolUse: (event) => [
      has(event, 'loud') && replaceOutput({ ...event.tool_response, stdout: 'hushed' }),
      has(event, 'last') && halt('All done'),
    ],
    PostToolBatch: ({ tool_calls }) => context('A batch of ' + tool_calls.length),
    UserPromptExpansion: ({ command_name }) => (command_name === 'barred' ? block('Not that one') : context('Expanded ' + command_name)),
  });`,
);
project.cli('enable', 'policy');

/** Runs the commands with a user who approves everything, and notes what they were asked. */
async function run(commands, tools = 'Read') {
  const prompts = [];
  const permit = (request) => void prompts.push(request);
  const result = await runClient(project, 'Go', { main: commands.map(bash) }, { mode: 'default', tools, permit });
  return { ...result, prompts, asked: prompts.map(({ input }) => input.command) };
}

test('ask prompts despite a rule, and beats allow; replaceInput and replaceOutput are no errors', async () => {
  const { main, prompts, asked } = await run(['touch asked allowed', 'touch original', 'echo lo"u"d # loud'], 'Bash');
  assert.deepEqual(asked, ['touch asked allowed']);
  includesAll(JSON.stringify(prompts[0]), 'Are you sure?');
  assert.deepEqual(['swapped', 'original'].map(project.exists), [true, false]);
  includesAll(main[3].latest, 'hushed', 'A batch of 1');
  includesNone(main[3].latest, 'loud');
  includesNone(JSON.stringify(main[3].body.messages), '"is_error":true');
});

test('allow skips the prompt, and a permission request can be granted or refused', async () => {
  const hold = () => new Promise(() => {});
  const commands = ['touch allowed2', 'touch granted', 'touch refused'].map(bash);
  const { main } = await runClient(project, 'Go', { main: commands }, { mode: 'default', tools: 'Read', permit: hold });
  assert.deepEqual(['allowed2', 'granted', 'refused'].map(project.exists), [true, true, false]);
  includesAll(main[3].latest, '[hookline] Not on a Friday');
});

test('halt ends the turn, before a call or after it', async () => {
  const before = await run(['touch halted', 'touch never'], 'Bash');
  const after = await run(['touch last', 'touch never'], 'Bash');
  const settings = { mode: 'default', tools: 'Read', permit: () => new Promise(() => {}), onStart() {} };
  const atPrompt = await runClient(project, 'Go', { main: ['touch ended', 'touch never'].map(bash) }, settings);
  assert.deepEqual(
    [before, after, atPrompt].map(({ main }) => main.length),
    [1, 1, 1],
  );
  assert.deepEqual(['halted', 'last', 'ended', 'never'].map(project.exists), [false, true, false, false]);
});

test('a slash command can be added to or blocked as it expands', async () => {
  for (const name of ['barred', 'fine']) project.write(`.claude/commands/${name}.md`, `The ${name} command.`);
  const { main } = await runClient(project, ['/barred', '/fine']);
  assert.equal(main.length, 1);
  includesAll(main[0].text, 'Expanded fine');
});

test("the model's Bash has hookline on its PATH, where one rule allows it", async () => {
  const { main, asked } = await run(['hookline log'], 'Bash(hookline *)');
  assert.deepEqual(asked, []);
  includesAll(main[1].latest, 'Session ', 'start');
});

test('no process starts for a tool that no script wants', async () => {
  const { hooks } = await runClient(project, 'Go', {
    main: [call('Read', { file_path: project.at('.claude/hookline.json') }), bash('true')],
  });
  const started = hooks.filter(({ hook_event }) => hook_event === 'PreToolUse');
  assert.deepEqual(
    started.map(({ hook_name }) => hook_name),
    ['PreToolUse:Bash'],
  );
});
