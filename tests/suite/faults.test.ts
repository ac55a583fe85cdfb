/** With every hook on and something broken, the user's work goes on, nothing acknowledged is lost, and doctor says what is wrong. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { readRecords } from '../../lib/files/records.ts';
import {
  CLI,
  filesUnder,
  includesAll,
  installedProject,
  makeProject,
  projectAt,
  tempFolder,
} from '../support/project.ts';
import { longSource } from '../support/sources.ts';
import { transcript } from '../support/transcript.ts';

const files = {
  'ROADMAP.md': '## Current Focus\n\n**A goal**\n',
  'todo.md': '- [ ] One\n',
  'big.ts': longSource(1000),
};

const eventsIn = (project) => [
  ['SessionStart'],
  ['UserPromptSubmit', { prompt: 'Fix the ferret parser' }],
  ['PreToolUse', { tool_name: 'Edit', tool_input: { file_path: project.at('big.ts') } }],
  ['PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan: '# A plan' } }],
  ['PostToolUseFailure'],
  ['SubagentStop'],
  ['PreCompact'],
  ['Stop'],
  ['SessionEnd'],
];

/** Plays a whole session, in which no event may be refused. Gives all that the model and the user were told. */
function playSession(project, session_id, options = { faulty: true }) {
  transcript(project, session_id).prompt('Fix the ferret parser').fail('npm test');
  const answers = eventsIn(project).map(([name, fields]) => project.fire(name, { session_id, ...fields }, options));
  assert.equal(answers.map(({ denial, block }) => denial + block).join(''), '');
  return answers.map(({ context, notice }) => context + notice).join('\n');
}

function usedProject(project = installedProject({ files })) {
  project.cli('remember', 'The ferret parser hates tabs');
  playSession(project, 'before', {});
  return project;
}

test('a full disk, then a read-only one', (t) => {
  const disk = tempFolder();
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=40m', 'tmpfs', disk]).status !== 0)
    return t.skip('mounting a small disk needs root');
  t.after(() => spawnSync('umount', ['-l', disk]));
  const project = projectAt(disk, makeProject().home);
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  project.install();
  usedProject(project);
  const [logged, roadmap] = [project.log('before'), project.read('ROADMAP.md')];

  assert.throws(() => project.write('filler', Buffer.alloc(41 << 20)), /ENOSPC/);
  includesAll(playSession(project, 'full'), 'ENOSPC');
  includesAll(project.cliFails('doctor'), 'the disk is full');
  fs.rmSync(project.at('filler'));
  includesAll(playSession(project, 'after', {}), 'hates tabs');

  assert.equal(spawnSync('mount', ['-o', 'remount,ro', disk]).status, 0);
  includesAll(playSession(project, 'frozen'), 'EROFS');
  assert.equal(
    project.fire('PreToolUse', { tool_name: 'Read', tool_input: { file_path: project.at('big.ts') } }, { faulty: true })
      .denial,
    '',
  );
  includesAll(project.cliFails('doctor'), 'it is read-only');
  assert.deepEqual([project.log('before'), project.read('ROADMAP.md')], [logged, roadmap]);
});

test('a deleted working directory', () => {
  const project = usedProject();
  for (const [name, fields] of eventsIn(project)) {
    const cwd = project.at('doomed');
    fs.mkdirSync(cwd);
    const input = JSON.stringify(project.event(name, { ...fields, cwd }));
    const env = { ...project.env, CLAUDE_PROJECT_DIR: project.root };
    const { status, stderr } = spawnSync(
      'sh',
      ['-c', 'rmdir "$PWD"; exec "$@"', 'sh', process.execPath, ...project.launchArgs(name)],
      { cwd, env, input, encoding: 'utf8' },
    );
    assert.deepEqual([status, stderr], [0, ''], name);
  }
  assert.equal(project.log().at(-1).type, 'session_end');
});

test('a deleted project is not brought back', () => {
  const project = makeProject();
  fs.rmSync(project.root, { recursive: true });
  playSession(project, 's1', { faulty: true, cwd: project.home });
  assert.ok(!project.exists('.'));
});

test('no git, and a git that hangs', () => {
  const project = usedProject();
  const bin = tempFolder();
  fs.symlinkSync(process.execPath, join(bin, 'node'));
  const doctor = () => project.node([CLI, 'doctor'], { env: { PATH: bin } }).stdout;
  includesAll(playSession(project, 'none', { env: { PATH: bin } }), 'hates tabs');
  includesAll(doctor(), 'git is not on PATH');
  fs.writeFileSync(join(bin, 'git'), '#!/bin/sh\nexec /bin/sleep 600\n', { mode: 0o755 });
  includesAll(playSession(project, 'hung', { env: { PATH: bin } }), 'hates tabs');
  includesAll(doctor(), 'git hangs');
  assert.deepEqual([project.log('hung')[0].git_metadata, project.log('hung').at(-1).type], [null, 'session_end']);
});

for (const junk of ['\0\0garbage', '', '[]', '{"v":1}']) {
  test(`every state and cache file replaced by ${JSON.stringify(junk)}`, () => {
    const project = makeProject({ files });
    usedProject(project).fire('UserPromptSubmit', { prompt: '/ralph todo.md', session_id: 'before' });
    for (const file of filesUnder(project.at('.claude/state')))
      if (/\.(json|db)$/.test(file)) fs.writeFileSync(file, junk);
    includesAll(project.cliFails('doctor'), 'handoffs/before.json is damaged');
    for (const id of ['after', 'before']) includesAll(playSession(project, id, {}), 'hates tabs');
  });
}

test('a clock that jumps a year either way', () => {
  const project = usedProject(makeProject({ files }));
  for (const days of [365, -365]) {
    const clock = join(tempFolder(), 'clock.cjs');
    fs.writeFileSync(
      clock,
      `const Real = Date; const now = () => Real.now() + ${days} * 864e5;
      globalThis.Date = class extends Real { constructor(...given) { super(...(given.length ? given : [now()])); } static now = now; };`,
    );
    includesAll(playSession(project, `jump${days}`, { env: { NODE_OPTIONS: `--require ${clock}` } }), 'hates tabs');
  }
  assert.ok(project.exists('.claude/state/hookline/handoffs/before.json'));
  assert.ok(
    JSON.parse(project.cli('report', '--json')).sessions.every(
      ({ active_seconds }) => active_seconds >= 0 && active_seconds < 600,
    ),
  );
  includesAll(project.cliFails('doctor'), 'clock');
});

test('16 sessions at once, with hooks killed at random points', async () => {
  const project = usedProject();
  let seed = 7;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  async function session(n) {
    const session_id = `c${n}`;
    transcript(project, session_id).prompt(`Goal ${n}`);
    const acknowledged = [];
    for (const [name, fields] of [['UserPromptSubmit', { prompt: `/remember fact ${n}` }], ...eventsIn(project)]) {
      const { child, answer } = project.start(name, { session_id, ...fields });
      if (n % 2) sleep(random() * 900).then(() => child.kill('SIGKILL'));
      if (await answer) acknowledged.push(fields?.prompt ?? name);
    }
    return acknowledged;
  }
  const sessions = await Promise.all(Array.from({ length: 16 }, (_, n) => session(n)));
  assert.ok(sessions.flat().length < 160, 'nothing was killed');

  playSession(project, 'last', {});
  const learnings = project.cli('learnings');
  for (const [n, acknowledged] of sessions.entries()) {
    const types = [...readRecords(project.at(`.claude/logs/session_c${n}.jsonl`))].map(({ type }) => type);
    if (acknowledged.includes(`/remember fact ${n}`)) includesAll(`${learnings}\n`, `] fact ${n}\n`);
    if (acknowledged.includes('PostToolUse')) assert.ok(types.includes('tool_use'));
    if (acknowledged.includes('SessionEnd'))
      assert.ok(types.includes('session_end') && project.exists(`.claude/state/hookline/handoffs/c${n}.json`));
  }
  includesAll(project.cli('doctor'), 'Hookline is working');
});

test('a large event is handled, and an event or a file past its limit is refused by name', () => {
  const project = makeProject({ files });
  const write = (megabytes) => ({
    tool_name: 'Write',
    tool_input: { file_path: 'a', content: 'x'.repeat(megabytes << 20) },
  });
  project.fire('PostToolUse', write(20));
  assert.equal(project.log().length, 1);
  includesAll(project.fire('PostToolUse', write(65), { faulty: true }).notice, 'over the limit of 64 MB');
  fs.truncateSync(project.at('todo.md'), 17 << 20);
  includesAll(project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' }).block, 'larger than the limit of 16 MB');
});

test('no megabyte of repeated text sends a pattern into a crawl', () => {
  const project = usedProject(makeProject({ files }));
  // A quadratic pattern would take hours on these, so the child's time limit catches it on any machine.
  for (const unit of [
    'a',
    ' ',
    '"',
    'a/',
    'git ',
    'echo ',
    '<<a\n',
    'sk-',
    'token=',
    '<system-reminder>',
    'eyJaaaaaaaaa-',
    '-----BEGIN PRIVATE KEY-----',
    '\n',
    '${',
  ]) {
    const text = `a${unit.repeat(1e6 / unit.length)}!`;
    transcript(project, 'long').prompt(text).fail(text, text).fail('npm test', text);
    const call = {
      session_id: 'long',
      tool_name: 'Bash',
      tool_input: { command: text },
      error: text,
      prompt: `a ${text}`,
    };
    for (const name of ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'PreCompact'])
      project.fire(name, call);
  }
});
