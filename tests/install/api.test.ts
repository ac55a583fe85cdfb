/** What a user's script can do through lib/index.ts. */
import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { EVENT_NAMES } from '../../lib/runtime/events.ts';
import { mustFollow } from '../../lib/runtime/handlers.ts';
import { readEntries } from '../../lib/runtime/wiring.ts';
import {
  CLI,
  filesUnder,
  includesAll,
  includesNone,
  installedProject,
  REPO,
  readJsonl,
  tempFolder,
} from '../support/project.ts';
import { linkProgram } from '../support/sources.ts';

const project = installedProject({ init: ['--only', 'tree-invalidate'] });
const IMPORTS =
  'allow, appendJsonl, ask, context, defineHook, deny, gitHead, notice, once, replaceInput, replaceOutput';

function script(name, body, into = project) {
  const source = `import { ${IMPORTS} } from '../lib/index.ts';\nexport default defineHook(import.meta, { ${body} });`;
  into.write(`.claude/hookline/hooks/${name}.ts`, source);
  return name;
}
const matcherAt = (event, where = project) =>
  readEntries(where.at('.claude/settings.json')).find((entry) => entry.event === event)?.matcher;

test('every event of the client can be handled, and so can one that is newer than we are', () => {
  const events = [...EVENT_NAMES, 'PlanApproved'].filter(
    (event) => !/^(PreCompact|WorktreeCreate|StopFailure)$/.test(event),
  );
  const handler = '({ hook_event_name, cwd, extra }) => notice(hook_event_name + cwd + extra)';
  const only = [script('all', events.map((event) => `${event}: ${handler}`).join())];
  for (const event of events) {
    const fields = { hook_event_name: event, tool_name: 'Bash', prompt: '', extra: '!' };
    assert.equal(project.fire(event, fields, { only }).notice, `${event}${project.root}!`);
  }
  const failure = { hook_event_name: 'StopFailure' };
  const { stdout } = project.fire('StopFailure', failure, {
    only: [script('paused', "StopFailure: () => notice('Paused')")],
  });
  includesAll(JSON.parse(stdout).terminalSequence, 'Paused');
  const maker = [script('maker', "WorktreeCreate: ({ name }) => replaceOutput('/trees/' + name)")];
  assert.equal(
    project.fire('WorktreeCreate', { hook_event_name: 'WorktreeCreate', name: 'a' }, { only: maker }).stdout,
    '/trees/a\n',
  );
});

test('a misspelt handler is an error that names the nearest event', () => {
  const only = [script('slip', "PreTooluse() {}, preCompact() {}, Stop: () => notice('still here')")];
  includesAll(
    project.fire('Stop', {}, { only, faulty: true }).notice,
    'still here',
    'mean "PreToolUse"?',
    'mean "PreCompact"?',
  );
  includesAll(project.cliFails('enable', 'slip'), '"PreTooluse" is no event', 'Did you mean "PreToolUse"?');
  includesAll(project.cliFails('doctor'), 'slip: "PreTooluse"');
});

test('a tool in the wrong case gets a warning from enable and from doctor', () => {
  const own = installedProject({ init: ['--only', 'tree-invalidate'] });
  script('lower', "tools: ['bash', 'Edit|write', 'NewerTool'], PreToolUse() {}", own);
  for (const said of [own.node([CLI, 'enable', 'lower']).stderr, own.cli('doctor')]) {
    includesAll(said, 'lower wants the tool "bash"', 'Did you mean "Bash"?', 'Did you mean "Write"?');
    includesNone(said, '"Edit"', 'NewerTool');
  }
});

test('deny beats ask, which beats allow; allow is dropped after a failure or a change of input', () => {
  script('allows', "PreToolUse: () => allow('a')");
  script('asks', "PreToolUse: () => ask('b')");
  script('denies', "PreToolUse: () => deny('c')");
  script('fails', "PreToolUse() { throw new Error('d'); }");
  script('swaps', "PreToolUse: () => replaceInput({ command: 'new' })");
  script('looks', 'PreToolUse: ({ tool_input }) => context(tool_input.command)');
  const merged = (...only) => project.fire('PreToolUse', {}, { only, faulty: true }).output.hookSpecificOutput;
  for (const [names, decision] of [
    [['allows'], 'allow'],
    [['asks', 'allows'], 'ask'],
    [['allows', 'denies', 'asks'], 'deny'],
    [['allows', 'fails'], undefined],
    [['allows', 'missing'], undefined],
    [['allows', 'swaps'], undefined],
    [['swaps', 'allows'], 'allow'],
  ]) {
    assert.equal(merged(...names)?.permissionDecision, decision, names.join());
  }
  assert.deepEqual(merged('swaps', 'looks'), {
    hookEventName: 'PreToolUse',
    additionalContext: 'new',
    updatedInput: { command: 'new' },
  });
});

test('no shipped hook can allow a tool call', () => {
  const sources = ['hooks', 'lib/features'].flatMap((folder) => filesUnder(join(REPO, folder)));
  const allowing = sources.filter((file) =>
    /\ballow\(|'allow'|[{,]\s*allow\s*(,|\}|as )/.test(readFileSync(file, 'utf8')),
  );
  assert.deepEqual(allowing, []);
  assert.ok(sources.length > 29);
});

test('the matchers follow the tools that scripts declare, and one that has fallen behind is named', () => {
  const own = installedProject({ init: ['--only', 'smart-search-router'] });
  own.options({ 'smart-search-router': { mode: 'deny' } });
  own.cli('enable', 'smart-search-router');
  assert.deepEqual([matcherAt('PreToolUse', own), matcherAt('SessionStart', own)], ['Bash|Grep', '']);

  script('mine', "tools: ['mcp__db__.*'], PreToolUse: () => context('seen')", own);
  own.cli('enable', 'mine');
  assert.equal(matcherAt('PreToolUse', own), '^(?:Bash|Grep|mcp__db__.*)$');
  assert.deepEqual(
    ['mcp__db__query', 'Bash'].map((tool_name) => own.fire('PreToolUse', { tool_name }).context),
    ['seen', ''],
  );

  script('mine', "PreToolUse: () => context('seen')", own);
  includesAll(own.fire('PreToolUse', {}, { faulty: true }).notice, 'mine wants tools', 'enable mine');
  includesAll(own.cliFails('doctor'), 'mine wants tools');
  own.cli('enable', 'mine');
  assert.equal(matcherAt('PreToolUse', own), '');

  own.edit('.claude/settings.json', /"PreToolUse": \[\s*\{/, '$&"matcher": "Bash",');
  own.cli('update');
  assert.deepEqual([matcherAt('PreToolUse', own), own.fire('PreToolUse').notice], ['Bash', '']);
});

test('the template keeps every order that a script declares', async () => {
  const entries = readEntries(join(REPO, 'settings.template.json'));
  const shipped = ['*', ...entries.flatMap(({ names }) => names)];
  for (const { event, names } of entries) {
    for (const [index, name] of names.entries()) {
      const { default: hook } = await import(`../../hooks/${name}.ts`);
      const tooLate = names.slice(index + 1).filter((other) => mustFollow(hook, other, event));
      const unknown = Object.values(hook.runsAfter ?? [])
        .flat()
        .filter((other) => !shipped.includes(other));
      assert.deepEqual([...tooLate, ...unknown], [], `${name} at ${event}`);
    }
  }
});

test('a script is wired before those that declare that they run after it', () => {
  const own = installedProject({ init: ['--only', 'capture-session-event'] });
  script('second', "runsAfter: ['first'], SessionEnd() {}", own);
  script('first', 'SessionEnd() {}', own);
  for (const name of ['second', 'first']) own.cli('enable', name);
  assert.deepEqual(own.launchArgs('SessionEnd').slice(1), ['first', 'second', 'capture-session-event']);
});

test('the runtime resets once at a compaction, with no help from the script', () => {
  const only = [script('single', "PreToolUse: (_, { session }) => context(once(session, 'hello').claim('hi').join())")];
  const said = () => project.fire('PreToolUse', {}, { only }).context;
  assert.deepEqual([said(), said()], ['hi', '']);
  project.fire('SessionStart', { source: 'compact' }, { only: [] });
  assert.equal(said(), 'hi');
});

test('a script can keep a log of its own, with git metadata and without secrets', () => {
  const body = `async Stop(_, { project }) {
    const record = { branch: (await gitHead(project.root)).branch, password: 'hunter2' };
    for (const file of ['/notes/mine.jsonl', '/.claude/logs/mine.jsonl']) appendJsonl(project.root + file, record);
    appendJsonl(project.stateDir + '/mine/a.jsonl', record);
  }`;
  project.fire('Stop', {}, { only: [script('logger', body)] });
  for (const file of ['notes/mine.jsonl', '.claude/logs/mine.jsonl', '.claude/state/hookline/mine/a.jsonl'])
    assert.deepEqual(readJsonl(project.at(file)), [{ branch: 'main', password: '[REDACTED]' }]);
});

test('disabling a hook that another needs gives a warning', () => {
  includesAll(project.cli('disable', 'session-start-init-check'), 'is off, but is needed by tree-invalidate');
  includesNone(project.cli('disable', 'tree-invalidate'), 'Warning');
});

test('the recipes are short and work, and the copy passes its own type check with them', () => {
  const own = installedProject();
  const page = readFileSync(join(REPO, 'docs/guides/recipes.md'), 'utf8');
  const recipes = [...page.matchAll(/```ts\n([\s\S]*?)```/g)].map(([, source]) => source);
  const names = ['format', 'careful', 'protect', 'notify'];
  assert.deepEqual(
    recipes.map((source) => source.trimEnd().split('\n').length < 20),
    [true, true, true, true],
  );
  for (const [index, name] of names.entries()) own.write(`.claude/hookline/hooks/${name}.ts`, recipes[index]);
  own.cli('enable', 'notify');
  const fire = (name, event, fields, env) =>
    own.fire(event, { hook_event_name: event, ...fields }, { only: [name], env });

  linkProgram(own, 'prettier', 'prettier/bin/prettier.cjs');
  fire('format', 'PostToolUse', { tool_name: 'Write', tool_input: { file_path: own.write('a.js', 'let  a=1') } });
  assert.equal(own.read('a.js'), 'let a = 1;\n');

  const isAsked = (command) =>
    fire('careful', 'PreToolUse', { tool_name: 'Bash', tool_input: { command } }).stdout.includes('"ask"');
  assert.deepEqual(['ls && sudo rm -fr x', 'git -C a reset --hard', 'echo "rm -rf"', 'rm a'].map(isAsked), [
    true,
    true,
    false,
    false,
  ]);

  const denial = (path) =>
    fire('protect', 'PreToolUse', { tool_name: 'Edit', tool_input: { file_path: own.at(path) } }).denial;
  assert.deepEqual(
    [denial('src/../.env'), denial('a.js')],
    ['[hookline] .env is protected. Ask the user to change it.', ''],
  );

  const bin = tempFolder();
  for (const program of ['notify-send', 'osascript'])
    chmodSync(own.write(join(bin, program), '#!/bin/sh\nfor last; do :; done; echo "$last" > told'), 0o755);
  fire('notify', 'Notification', { message: 'It waits; $(touch x)' }, { PATH: `${bin}:${process.env.PATH}` });
  assert.equal(own.read('told'), 'It waits; $(touch x)\n');

  for (const compiler of ['typescript', 'typescript5']) {
    const { status, stdout } = own.node([join(REPO, 'node_modules', compiler, 'bin/tsc'), '-p', '.claude/hookline']);
    assert.deepEqual([status, stdout], [0, '']);
  }
});
