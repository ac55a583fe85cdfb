/** What a Windows Node does with Hookline, without git or a client. wine.sh runs this file. */
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, processId } from '../../lib/processes.ts';
import { runBounded } from '../../lib/time-limit.ts';
import { appendStress } from '../support/append-stress.ts';
import { CLI, fakeClient, includesAll, includesNone, makeProject, projectAt, tempFolder } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

assert.equal(process.platform, 'win32');

/** With the real npm, and a home of its own. */
function onWindows(project) {
  Object.assign(project.env, process.env, { HOME: project.home, USERPROFILE: project.home, NODE_TEST_CONTEXT: '' });
  const shell = (command) => execSync(command, { cwd: project.root, env: project.env, encoding: 'utf8' });
  // Under Wine, init can take longer than the tests' usual limit.
  const install = (...flags) => shell(`node "${CLI}" init ${flags.join(' ')}`);
  return { ...project, shell, install, copy: (args) => shell(`node .claude/hookline/bin/hookline.mjs ${args}`) };
}

const BIG = `export function work() {\r\n${'  console.log("a line of work");\r\n'.repeat(900)}}\r\n`;
const files = { 'src/big.ts': BIG, 'todo.md': '- [ ] Write one\r\n- [ ] Write two\r\n' };
const project = onWindows(makeProject({ path: "My Work/it's (v2) é", git: false, files }));

test('init installs with npm, and cmd.exe runs the command that it prints', () => {
  const said = project.install();
  includesNone(said, 'Warning');
  project.shell(/node .* status/.exec(said)[0]);
});

test('a session is logged, and its work is given back after a compaction', () => {
  project.fire('SessionStart');
  transcript(project).prompt('Build the invoice export').edit('src/big.ts').fail('npm test');
  project.fire('PostToolUse', { tool_name: 'Edit', tool_input: { file_path: project.at('src/big.ts') } });
  project.fire('PreCompact');
  includesAll(project.fire('SessionStart', { source: 'compact' }).context, 'invoice export', 'src/big.ts', 'npm test');
  project.fire('Stop');
  project.fire('SessionEnd');
  assert.deepEqual([project.log()[0].type, project.log().at(-1).type], ['session_start', 'session_end']);
});

test('a note and the unfinished work reach the next session', () => {
  project.fire('UserPromptSubmit', { session_id: 's2', prompt: '/remember Indent with tabs' });
  includesAll(project.fire('SessionStart', { session_id: 's3' }).context, 'Indent with tabs', 'invoice export');
});

test('a large file is read as an outline', () => {
  const file = { filePath: project.at('src/big.ts'), content: BIG, startLine: 1 };
  const call = { tool_name: 'Read', tool_input: { file_path: file.filePath }, tool_response: { type: 'text', file } };
  includesAll(project.fire('PostToolUse', call).stdout, 'function work()');
});

for (const [command, expected] of Object.entries({
  doctor: 'Hookline is working',
  status: 'session',
  list: 'capture-session-event',
  sessions: 's1',
  'log s1': 'big.ts',
  'handoff show s1': 'invoice export',
  'recall tabs': 'Indent with tabs',
  'history invoice': 'invoice export',
  'history --file src\\big.ts': 's1',
  'outline src\\big.ts': 'function work()',
  'search work': 'src/big.ts',
  tree: 'src',
  report: 'session',
  diff: 'as shipped',
})) {
  test(`the installed command runs "${command}"`, () => includesAll(project.copy(command), expected));
}

test('a new script runs, and its fault names its line', () => {
  project.copy('new mine --event Stop');
  includesAll(project.fire('Stop').notice, 'Hello from mine');
  project.edit('.claude/hookline/hooks/mine.ts', 'return notice(', 'throw new Error(');
  includesAll(project.fire('Stop', {}, { faulty: true }).notice, '.claude/hookline/hooks/mine.ts:12');
  project.copy('remove --only mine');
});

test('a client is live until it is killed', async () => {
  const client = fakeClient();
  const stateOf = () => JSON.parse(project.copy('sessions --json')).find(({ id }) => id === 'held').state;
  project.fire('SessionStart', { session_id: 'held' }, client);
  assert.equal(stateOf(), 'live');
  await client.kill();
  assert.equal(stateOf(), 'killed');
});

test('a Ralph run starts, and asks for its first task', () => {
  const session = { session_id: 'ralph' };
  project.fire('SessionStart', session);
  project.fire('UserPromptSubmit', { ...session, prompt: '/ralph todo.md' });
  includesAll(project.fire('Stop', session).block, '0/2 done', 'T1');
});

test('a check gets its quoted arguments through cmd.exe', async () => {
  const script = project.write('../a check.cjs', 'console.log(process.argv[2]); process.exit(3);');
  const { exitCode, output } = await runBounded(`node "${script}" "a & b"`, { cwd: project.root, seconds: 60 });
  assert.deepEqual([exitCode, output.trim()], [3, 'a & b']);
});

// Wine's taskkill cannot end a tree, so this shows nothing of a check's own children.
test('a check is ended at its limit', async () => {
  const endless = ['node', '-e', 'console.log(process.pid); setInterval(() => {}, 99)'];
  const { timedOut, output } = await runBounded(endless, { cwd: project.root, seconds: 8 });
  assert.ok(timedOut && Number(output) > 0 && !isRunning(processId(Number(output))));
});

test('a file that another process has open is replaced once that lets go', async () => {
  const handoff = project.at('.claude/state/hookline/handoffs/s1.json');
  transcript(project).prompt('Now export the receipts as well, in the same format');
  const descriptor = fs.openSync(handoff, 'r');
  const { answer } = project.start('PreCompact');
  const isWaiting = () => fs.readdirSync(join(handoff, '..')).some((name) => name.endsWith('.tmp'));
  let isDone = false;
  answer.finally(() => (isDone = true));
  while (!isDone && !isWaiting()) await sleep(5);
  await sleep(100);
  fs.closeSync(descriptor);
  await answer;
  includesAll(fs.readFileSync(handoff, 'utf8'), 'receipts');
});

test('parallel appends lose nothing, though writers are killed', async () => {
  const { acknowledged } = await appendStress(join(tempFolder(), 'log.jsonl'), { writers: 4, entries: 40, killed: 1 });
  assert.ok(acknowledged >= 120);
});

test('the installed command replaces the packages that it runs from', () => {
  project.write('tool.py', 'def work(): pass\n');
  includesAll(project.copy('init'), 'grammars for python');
  includesAll(project.copy('outline tool.py'), 'def work()');
});

test('the installed command removes the install that it runs from', () => {
  project.copy('remove');
  assert.deepEqual(fs.readdirSync(project.at('.claude/hookline')), ['hooks']);
});

for (const [flag, settings] of [
  ['--local', (own) => own.at('.claude/settings.local.json')],
  ['--user', (own) => join(own.home, '.claude/settings.json')],
]) {
  test(`the entries of init ${flag} start the hooks`, () => {
    const own = onWindows(makeProject({ git: false }));
    own.install(flag, '--only', 'capture-session-event');
    const [{ args }] = JSON.parse(own.read(settings(own))).hooks.SessionStart[0].hooks;
    own.node(args, { input: JSON.stringify(own.event('SessionStart')), env: { CLAUDE_PROJECT_DIR: own.root } });
    assert.equal(own.log().length, 1);
  });
}

test('an install from Linux runs after the command that it names', () => {
  const shared = onWindows(projectAt('C:\\shared', tempFolder()));
  // A session is told only once, and Wine's prefix may have been kept.
  const { notice } = shared.fire('SessionStart', { session_id: `s${Date.now()}` }, { faulty: true });
  shared.shell(notice.split('another system. Run: ')[1]);
  shared.fire('SessionStart');
  assert.equal(shared.log()[0].type, 'session_start');
});
