import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { saveTaskTexts } from '../../bin/support/experiment/results.ts';
import { libraryDependencies } from '../../bin/support/install/library.ts';
import { PLOTTING } from '../../bin/support/report/charts.ts';
import { DRIVER } from '../../bin/support/team/connection.ts';
import { sessionLog, writeExperiment } from '../support/logs.ts';
import { includesAll, includesNone, installedProject, makeProject, REPO } from '../support/project.ts';
import { copiesOf } from '../support/sources.ts';

/** What 0.1.0 printed, without lanes and with them. */
const SESSION_COLUMNS =
  'row,session_id,lane,model,started_at,outcome,active_seconds,tokens,tool_calls,tool_failures,compactions,files_changed,lines_added,lines_removed,hook_injections,hook_denials,hook_blocks,hook_failures,';

test("a resumed session counts once, without its idle time; other tools' logs are read; damage is counted", () => {
  const project = makeProject();
  const at = (minutes) => new Date(Date.UTC(2026, 0, 1, 0, minutes)).toISOString();
  const lines = (session_id, ...entries) =>
    entries
      .map(([type, timestamp, fields]) => `${JSON.stringify({ type, timestamp, session_id, ...fields })}\n`)
      .join('');
  project.write(
    '.claude/logs/session_ours.jsonl',
    `${lines(
      'ours',
      ['session_start', at(0)],
      ['tool_use', at(1), { tool_name: 'Edit', ok: true, summary: 'a.py', lines_added: 3, lines_removed: 1 }],
      ['tool_use', at(60), { tool_name: 'Bash', ok: false }],
      ['session_outcome', at(61), { outcome: 'failed', usage: { input_tokens: 10 } }],
      ['session_end', at(61)],
      ['session_start', at(63), { source: 'resume' }],
      ['session_start', at(64), { source: 'compact' }],
      ['hook', at(64), { action: 'inject' }],
      ['session_outcome', at(65), { outcome: 'succeeded', usage: { input_tokens: 30, output_tokens: 5 } }],
    )}nonsense\n{"type":"tool_u`,
  );
  project.write(
    '.claude/logs/session_theirs.jsonl',
    lines(
      'theirs',
      ['session_start', '2026-01-02T00:00:00.123456+00:00'],
      ['tool_use', '2026-01-02T00:00:10Z'],
      ['session_end', '2026-01-02T00:00:30.123456+00:00'],
    ),
  );

  const { sessions, damaged_lines } = JSON.parse(project.cli('report', '--json'));
  assert.deepEqual(
    sessions.map((row) => Object.values(row).slice(4, 14)),
    [
      ['succeeded', 240, 35, 2, 1, 1, 1, 3, 1, 1],
      ['unknown', 30, null, 1, 0, 0, 0, 0, 0, 0],
    ],
  );
  assert.equal(damaged_lines, 2);
  includesAll(
    project.cli('report'),
    'succeeded  session ours',
    '4m 0s, 35 tokens, 1 file +3 -1',
    '2 tool calls (1 failed), 1 compaction, hooks: 1 injected',
    '35 tokens (unknown for 1 session)',
    'Skipped 2 damaged lines',
  );
  includesAll(project.cli('report', '--csv'), `${SESSION_COLUMNS}task,`, ',succeeded,240,35,2,1,1,1,3,1,1,');
});

/** A session that the real hooks record, and an older one of which nothing is known. */
function weekProject() {
  const project = installedProject({ files: { 'calc.py': '' } });
  const transcript = readFileSync(join(REPO, 'fixtures/demo/transcript.jsonl'), 'utf8')
    .replaceAll('/demo/calculator', project.root)
    .replace('negative numbers', `negative numbers, <b>zero</b> and ${'very '.repeat(9)}large ones`);
  const session = { session_id: 'monday', transcript_path: project.write('../monday.jsonl', transcript) };
  project.fire('SessionStart', session);
  project.fire('SessionEnd', session);
  project.cli('remember', 'Run the tests with <unittest>');
  const timestamp = '2026-01-01T00:00:00Z';
  const entries = [
    { type: 'hook', hook: 'tldr-read-enforcer', action: 'replace-output', chars: 2000, avoided_chars: 30_000 },
    { type: 'hook', hook: 'session-register', action: 'notice', chars: 500 },
    { type: 'charge', hook: 'tldr-read-enforcer', chars: 3000 },
    { type: 'ralph_verdict', task: 'T1', commit: 'abcdef0123456' },
    { type: 'session_outcome', outcome: 'partial', evidence: { commits: ['1234567 Fix the sign'] } },
  ];
  project.write(
    '.claude/logs/session_old.jsonl',
    entries.map((each) => `${JSON.stringify({ ...each, timestamp })}\n`).join(''),
  );
  return project;
}
const week = weekProject();

test('a session is named by its goal, within 80 columns, and has no dollars unless they were reported', () => {
  const text = week.cli('report');
  includesAll(text, 'failed     Write add() in calc.py', '520 tokens', 'tokens unknown', 'session monday');
  includesNone(text, '$');
  assert.ok(text.split('\n').every((line) => line.length <= 80));
});

test("a session's commits include Ralph's", () => {
  const { sessions } = JSON.parse(week.cli('report', '--json'));
  assert.deepEqual(sessions[0].commits, ['1234567 Fix the sign', 'abcdef0 Ralph task T1']);
});

test('a commit that a fork repeats counts once', () => {
  const project = makeProject();
  const outcome = {
    type: 'session_outcome',
    timestamp: '2026-01-01T00:00:00Z',
    evidence: { commits: ['1234567 Fix'] },
  };
  for (const id of ['parent', 'fork']) project.write(`.claude/logs/session_${id}.jsonl`, outcome);
  includesAll(project.cli('report'), 'active, 1 commit\n');
});

test('the saving is what was replaced, less what was added and read again', () => {
  includesAll(week.cli('report', '--until', '2026-01-01'), 'replaced 30,000 characters', '25,000 fewer characters');
});

test('what was learned is shown for the chosen days only', () => {
  includesAll(week.cli('report'), '- Run the tests with <unittest>');
  includesAll(week.cli('report', '--until', '2026-01-01'), 'Nothing yet');
});

test('the page has the goals, commits, saving and notes, as text', () => {
  week.cli('report', '--html', 'week.html');
  const page = week.read('week.html');
  includesAll(page, '&#60;b&#62;zero', 'commit 1234567 Fix the sign', 'replaced 30,000', '&#60;unittest&#62;');
});

test('with nothing to show, the report says what to do next', () => {
  includesAll(makeProject().cliFails('report'), 'Start a session');
  includesAll(week.cliFails('report', '--until', '2020-01-01'), 'Leave out --since and --until');
});

test('the packages that are fetched on demand are those that we test with, and init leaves them out', async () => {
  const { default: manifest } = await import('../../package.json', { with: { type: 'json' } });
  const installed = Object.keys(libraryDependencies());
  for (const [name, version] of Object.entries({ ...PLOTTING.versions, ...DRIVER.versions })) {
    assert.equal(version, manifest.devDependencies[name]);
    assert.ok(!installed.includes(name) && !installed.includes(`@types/${name}`), name);
  }
  includesAll(installed.join(), ...Object.keys(manifest.dependencies));
});

const HOSTILE = '=1+1</title></svg><img src=x onerror=alert(1)>\x1b[2J';
const experiment = makeProject({ path: 'experiment', git: false });
writeExperiment(experiment);
const log = experiment.write(
  'logs/model_b/session_x.jsonl',
  sessionLog(HOSTILE, { lane: 'model_b', model: HOSTILE, outcome: 'failed', start: 9e7 }),
);
appendFileSync(
  log,
  `${JSON.stringify({ type: 'hook', action: 'deny', timestamp: '2026-02-01T00:00:00Z', hook: HOSTILE })}\n`,
);

// What `experiment run` adds to one of those sessions.
const hostileRun = {
  type: 'experiment_run',
  timestamp: '2026-02-01T00:00:00Z',
  session_id: HOSTILE,
  task_name: HOSTILE,
};
appendFileSync(log, `${JSON.stringify(hostileRun)}\n`);
experiment.write('runs/model_b/a #1/1/result.json', { v: 1, ...hostileRun });
experiment.write('runs/model_b/a #1/1/changes.diff', '+the change');
saveTaskTexts(experiment.root, [{ name: HOSTILE, prompt: HOSTILE, check: `grep '${HOSTILE}'` }]);

test('logged text stays text in the terminal and in CSV', () => {
  const [text, csv] = [experiment.cli('report'), experiment.cli('report', '.', '--csv')];
  includesNone(text + csv, '\x1b', ',=1');
  includesAll(text, 'model_a succeeded more often');
  includesAll(
    csv,
    `${SESSION_COLUMNS}task,`,
    ',success_rate,success_rate_low,',
    "session,'=1+1",
    'lane,,model_a,large',
  );
  includesNone(text, 'fewer tokens', 'cost less');
});

const [browserPath] = copiesOf('chromium', import.meta.dirname);

test('the page works offline in a real browser, in light and dark', {
  skip: !browserPath && !process.env.CI,
}, async (t) => {
  experiment.cli('report', '--html', 'report.html');
  const browser = await chromium.launch({
    executablePath: browserPath,
    args: ['--disable-background-networking', '--disable-component-update'],
  });
  t.after(() => browser.close());
  const colours = [];
  for (const colorScheme of ['light', 'dark']) {
    const page = await browser.newPage({ colorScheme, offline: true });
    const [requests, errors] = [[], []];
    page
      .on('request', (request) => requests.push(request.url()))
      .on('console', (message) => errors.push(message.text()));
    await page.goto(pathToFileURL(experiment.at('report.html')).href);
    const counts = await Promise.all(
      ['figure svg circle', '#sessions svg', 'img'].map((selector) => page.locator(selector).count()),
    );
    assert.deepEqual([counts, requests.length, errors], [[6, 13, 0], 1, []]);
    includesAll(await page.innerText('body'), '100% (61% to 100%)', '<img src=x');
    includesAll(await page.textContent('#tasks details'), "grep '=1+1</title>");
    assert.equal(readFileSync(new URL(await page.$eval('#sessions a', (link) => link.href)), 'utf8'), '+the change');
    colours.push(
      await page.$$eval('#sessions rect', (marks) => [...new Set(marks.map((mark) => getComputedStyle(mark).fill))]),
    );
  }
  assert.equal(new Set(colours.flat()).size, 10);
});

test('a table stays aligned beside wide characters', () => {
  const project = makeProject();
  for (const [id, model_lane] of [
    ['a', '日本語'],
    ['b', 'abcdef'],
    ['c', '한'],
  ]) {
    project.write(`.claude/logs/session_${id}.jsonl`, {
      type: 'tool_use',
      timestamp: '2026-01-01T00:00:00Z',
      model_lane,
    });
  }
  const gapAfter = (lane) => new RegExp(`^Lane .*${lane}( +)`, 'm').exec(project.cli('report'))[1];
  assert.equal(gapAfter('日本語'), gapAfter('abcdef'));
});
