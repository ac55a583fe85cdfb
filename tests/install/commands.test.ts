import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  CLI,
  includesAll,
  includesNone,
  installedProject,
  makeProject,
  npmEnv,
  REPO,
  TSX,
} from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const project = installedProject();
const stateOf = (name) => JSON.parse(project.cli('list', '--json')).find((hook) => hook.name === name).state;

test('new writes a wired script that works; disable and enable switch it', () => {
  project.cli('new', 'greeter', '--event', 'UserPromptSubmit');
  assert.equal(project.fire('UserPromptSubmit').context, 'Hello from greeter.');
  includesAll(project.node([CLI, 'run', 'greeter'], { input: '{"prompt":"hi"}' }).stdout, 'Hello from greeter.');
  project.cli('disable', 'greeter');
  assert.deepEqual([stateOf('greeter'), project.fire('UserPromptSubmit').context], ['off', '']);
  project.cli('enable', 'greeter');
  assert.equal(stateOf('greeter'), 'on');
  includesAll(project.cliFails('new', 'greeter'), 'already a hook');
  includesAll(project.cliFails('new', '../out'), 'lower-case letters');
  includesAll(project.cliFails('disable', 'greter'), 'Did you mean "greeter"?');
});

test('sessions, log, handoff and outcome show and correct a session, from any subfolder', () => {
  const session_id = 'abc-123';
  transcript(project, session_id).prompt('Fix the \x1b[31mparser').edit('a.py').fail('pytest');
  for (const event of ['SessionStart', 'PostToolUseFailure', 'PreCompact']) project.fire(event, { session_id });
  project.fire('SessionStart', { session_id, source: 'compact' });
  assert.match(project.cli('sessions'), /abc-123 .* live +main +- +Fix the parser/);
  project.fire('SessionEnd', { session_id });

  const log = project.node([project.at('.claude/hookline/bin/hookline.mjs'), 'log', 'abc'], {
    cwd: project.at('.git/refs'),
  }).stdout;
  includesAll(
    log,
    'startup, main at',
    'python3 -m unittest (FAILED',
    'session-start-continuity at SessionStart',
    'failed (`pytest` failed, 1 changed file',
  );
  includesAll(project.cli('handoff', 'show'), 'Fix the parser', 'a.py');
  includesAll(project.cli('outcome', 'abc', 'partial'), 'now marked partial (was failed)');
  project.fire('SessionEnd', { session_id });
  assert.match(project.cli('sessions'), /abc-123 .* ended +main +partial/);
  includesAll(project.cliFails('outcome', 'great'), 'must be one of');
  includesAll(project.cliFails('log', 'zzz'), 'No session has an id that starts with "zzz"');
});

test('doctor names a broken script, a misspelt option and a misspelt wired name', () => {
  includesAll(project.cli('doctor'), 'Hookline is working');
  project.edit('.claude/hookline/hooks/session-outcome.ts', 'function judge', 'function function');
  project.edit('.claude/settings.json', '"session-register"', '"session-registr"');
  project.options({ 'session-end-cleanup': { retentiondays: 1 } });
  const report = project.cliFails('doctor');
  assert.match(report, /session-outcome does not load: .*session-outcome\.ts:\d+/);
  includesAll(report, 'Did you mean "session-register"?', 'Did you mean "retentionDays"?', '3 problems');
  includesAll(makeProject().cliFails('doctor'), 'not installed');
  includesAll(project.cliFails('replay', '.claude/hookline.json'), 'holds no events');
});

test("replay shows each event with the hooks' answers", () => {
  const own = installedProject();
  own.write('../events.jsonl', { hook_event_name: 'UserPromptSubmit', session_id: 'a', prompt: '/remember Use tabs' });
  includesAll(own.cli('replay', '../events.jsonl'), '● UserPromptSubmit /remember', 'to the user:', '│ Remembered');
});

test('npm start replays a recorded session through the real hooks', () => {
  const { status, stdout, stderr } = makeProject().node([TSX, join(REPO, 'bin', 'demo.ts')], { env: npmEnv() });
  assert.equal(status, 0, stderr);
  includesAll(stdout, '│ Remembered', '│ Write add() in calc.py', 'drops the sign', 'failed     Write add()');
  includesAll(stdout.split('On Tuesday')[1], '│ Unfinished work', 'Run the tests with');
  includesNone(stdout, 'warning', 'skipped', 'Not checked', 'no answer');
});

test("doctor names disableAllHooks in the user's settings, unless the project's override it", () => {
  const own = installedProject({ init: ['--only', 'capture-session-event'] });
  const file = own.write(join(own.home, '.claude/settings.json'), { disableAllHooks: true });
  includesAll(own.cliFails('doctor'), `${file} sets disableAllHooks`);
  own.write('.claude/settings.local.json', { disableAllHooks: false });
  own.fire('SessionStart');
  includesAll(own.cli('doctor'), 'Hookline is working');
});
