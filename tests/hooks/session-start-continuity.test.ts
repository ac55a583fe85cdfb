import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { test } from 'node:test';
import { fakeClient, includesAll, includesNone, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const only = ['session-start-continuity'];
const start = (project, source = 'startup', session_id = 'new', env = {}) =>
  project.fire('SessionStart', { source, session_id }, { only, env }).context;
const end = (project, session_id = 's1', reason = 'other', env = {}) =>
  project.fire('SessionEnd', { session_id, reason }, { env });

function compact(project, session_id = 's1') {
  project.fire('PreCompact', { session_id });
  return start(project, 'compact', session_id);
}

test('after a compaction the session gets back its own facts, worded as history', () => {
  const project = makeProject();
  const writer = transcript(project)
    .prompt('Add OAuth login')
    .task('1', 'Write the callback')
    .task('2', 'Old chore')
    .finish('2');
  writer
    .tool('ExitPlanMode', { plan: '1. Use passport' })
    .edit('src/auth.ts')
    .pass('npm run migrate')
    .fail('npm test', 'expected 302');
  writer.launch('Explore', 'a1').prompt('Also support GitHub');
  transcript(project, 's2').prompt('Something else entirely');
  project.fire('PreCompact');
  project.fire('PreCompact', { session_id: 's2' });
  // This agent ends while the summary is being written; the one without a type is the compaction itself.
  const silent = project.fire('SubagentStop', {
    agent_id: 'a1',
    agent_type: 'Explore',
    last_assistant_message: 'See routes.ts',
  });
  project.fire('SubagentStop', { agent_id: 'a2', agent_type: '', last_assistant_message: 'THE SUMMARY' });

  const context = start(project, 'compact', 's1');
  assert.equal(silent.stdout, '');
  includesAll(
    context,
    'Add OAuth login',
    'Also support GitHub',
    '1. Use passport',
    'Write the callback',
    'src/auth.ts',
    'See routes.ts',
  );
  includesAll(
    context,
    'history, not steps to repeat',
    'passed: `npm run migrate`',
    'failed: `npm test`',
    'expected 302',
  );
  includesNone(context, 'Old chore', 'Something else', 'THE SUMMARY');
});

test("an agent's task is saved even if the parent's transcript never shows it", () => {
  const project = makeProject();
  const { file } = transcript(project).prompt('Go').subagent('a1').prompt('Map the billing code');
  project.fire('SubagentStop', {
    agent_id: 'a1',
    agent_transcript_path: file,
    last_assistant_message: 'Three modules',
  });
  includesAll(compact(project), '(Map the billing code): Three modules');
});

test('a huge session shrinks to the budget and keeps every part', () => {
  const project = makeProject();
  const writer = transcript(project)
    .prompt(`GOAL ${'words '.repeat(9000)} POINT`)
    .tool('ExitPlanMode', { plan: 'step '.repeat(9000) });
  for (let n = 0; n < 120; n++)
    writer
      .prompt(`request ${n} ${'x '.repeat(900)}`)
      .edit(`src/file${n}.ts`)
      .task(`${n}`, `task ${n}`)
      .agent('Explore', `report ${n} ${'y '.repeat(900)}`);
  writer.fail('npm test', `${'noise '.repeat(9000)} THE ERROR`);
  const context = compact(project);
  assert.ok(context.length <= 9000);
  includesAll(context, 'GOAL', 'POINT', 'request 119', 'src/file119.ts', 'task 0', 'report 119', 'THE ERROR');
  includesNone(context, 'cut to fit');
});

test('after /clear there is one line that points at the work of this client', () => {
  const project = makeProject();
  const [mine, theirs] = [fakeClient(), fakeClient()];
  for (const [id, { env }] of [
    ['s1', mine],
    ['s2', theirs],
  ]) {
    transcript(project, id).prompt('Private goal').fail('npm test');
    end(project, id, 'clear', env);
  }
  assert.match(
    start(project, 'clear', 'new', mine.env),
    /^The work from before \/clear is saved\.[^\n]* handoff show s1$/,
  );
});

test('at startup, unfinished work is offered with what changed in git since', () => {
  const project = makeProject();
  transcript(project).prompt('Fix the parser').edit('parser.py').fail('pytest').task('1', 'Handle tabs');
  end(project);
  project.commit('A colleague was here');
  project.write('parser.py', 'x');
  includesAll(
    start(project),
    'Fix the parser',
    'Open tasks: Handle tabs',
    'Failed when last run: `pytest`',
    'uncommitted: parser.py',
    '1 commit (',
    'A colleague was here',
  );
  assert.equal(start(project, 'resume'), '');

  project.git('checkout', '-q', '-b', 'other');
  assert.equal(start(project), '');
  project.git('checkout', '-q', 'main');
  transcript(project, 's2').prompt('What time is it?');
  end(project, 's2');
  includesAll(start(project), 'Fix the parser');
  project.cli('handoff', 'dismiss', 's1');
  assert.equal(start(project), '');
});

test('work is not offered once it is committed, fixed by a later session, a week old or still live', () => {
  const project = makeProject();
  project.write('a.py', 'x');
  transcript(project).prompt('Edit a').edit('a.py').fail('ls nothing');
  end(project);
  includesAll(start(project), 'uncommitted: a.py');
  project.commit('Done');
  assert.equal(start(project), '');

  transcript(project, 's2').prompt('Break it').fail('npm test');
  end(project, 's2');
  includesAll(start(project), 'Break it');
  transcript(project, 's3').prompt('Mend it').pass('npm test');
  end(project, 's3');
  assert.equal(start(project), '');

  transcript(project, 's4').prompt('Plan it').task('1', 'Open');
  project.fire('SessionStart', { session_id: 's4' });
  project.fire('PreCompact', { session_id: 's4' });
  assert.equal(start(project), '');
  end(project, 's4');
  includesAll(start(project), 'Plan it');
  project.edit('.claude/state/hookline/handoffs/s4.json', /"active_at":"\d+/, '"active_at":"2020');
  assert.equal(start(project), '');
});

test('work that the model handed back is no offer, unless it said what comes next or left tasks unbegun', () => {
  const begin = (writer) => writer.task('1', 'Reword it').tool('TaskUpdate', { taskId: '1', status: 'in_progress' });
  const unseen = { command: 'npm test', run_in_background: true };
  const project = makeProject();
  project.write('a.ts', 'x');
  for (const [index, [isOffered, build]] of [
    [false, (t) => begin(t).edit('a.ts').say('Done.')],
    [false, (t) => t.fail('npm test').edit('a.ts').tool('Bash', unseen).say('All green.')],
    [true, (t) => begin(t).task('2', 'Ship it').edit('a.ts').say('Done.')],
    [true, (t) => t.edit('a.ts').say('Now let me update the callers.')],
  ].entries()) {
    build(transcript(project, `s${index}`).prompt('Reword the greeting'));
    project.fire('SessionEnd', { session_id: `s${index}` }, { only: ['session-end-cleanup'] });
    assert.equal(start(project).startsWith('Unfinished'), isOffered, `${build}`);
  }
});

test("after a restart the next step is given as the model's words, and the user gets one line", () => {
  const project = makeProject();
  transcript(project).prompt('Write a CSV exporter').prompt('go on').edit('csv.ts').say('Next step: quote the fields.');
  end(project);
  const { context, stdout } = project.fire('SessionStart', { source: 'startup', session_id: 'new' }, { only });
  includesAll(context, `The model's own last word on what comes next: "Next step: quote the fields."`);
  includesNone(context, 'go on');
  assert.match(JSON.parse(stdout).systemMessage, /^Unfinished work from just now: "Write a CSV exporter"[^\n]*$/);
});

test('finished work is not called unfinished, and a feature branch gets its last two sessions', () => {
  const project = makeProject();
  const finish = (id, request, path) => {
    transcript(project, id).prompt(request).edit(path).fail('go test ./cart').pass('mise run test');
    end(project, id);
  };
  finish('s0', 'Round the totals', 'total.go');
  assert.equal(start(project), '');
  project.write('total.go', 'x');
  assert.match(start(project), /^Earlier sessions on main.*Round the totals.*Edits still uncommitted: total\.go/s);

  project.git('checkout', '-q', '-b', 'export');
  transcript(project, 's1').prompt('Plan the exporters').task('1', 'Forgotten');
  end(project, 's1');
  finish('s2', 'Write a CSV exporter', 'csv.go');
  finish('s3', 'Write a JSON exporter', 'json.go');
  const context = start(project);
  assert.match(context, /^Earlier sessions on export.*JSON exporter.*json\.go.*CSV exporter.*csv\.go/s);
  includesNone(context, 'Unfinished', 'Plan the exporters', 'Round');
});

test('a handoff whose last request may have been rewound waits for the next prompt', () => {
  const project = makeProject();
  const writer = transcript(project).prompt('Write a CSV exporter').record({ type: 'assistant', uuid: 'reply' });
  writer.prompt('Drop the billing tables', { parentUuid: 'reply' }).edit('csv.ts');
  project.fire('PreCompact', { trigger: 'manual' }, { env: { CLAUDE_CODE_ENTRYPOINT: 'cli' } });
  project.fire('SubagentStop', { agent_type: '', last_assistant_message: '<summary>Some exporting.</summary>' });
  assert.equal(start(project, 'compact', 's1'), '');

  writer.record({ type: 'system', subtype: 'compact_boundary', logicalParentUuid: 'reply' });
  const prompt = () => project.fire('UserPromptSubmit', {}, { only }).context;
  const context = prompt();
  includesAll(context, 'Write a CSV exporter', 'csv.ts');
  includesNone(context, 'billing');
  assert.equal(prompt(), '');
});

/** Starts a session, has it do something, and ends it. */
function session(project, id, build) {
  start(project, 'startup', id);
  build(transcript(project, id));
  end(project, id);
}
const leaveWork = (project) =>
  session(project, 's1', (t) => t.prompt('Write a CSV exporter').edit('csv.ts').fail('npm test'));

test('a chain of sessions that take up the offered work keeps its goal', () => {
  const project = makeProject();
  leaveWork(project);
  session(project, 's2', (t) => t.prompt('continue').edit('other.ts').fail('npm test'));
  session(project, 's3', (t) => t.prompt('weiter').edit('other.ts').fail('npm test'));
  includesAll(start(project), '- Goal: Write a CSV exporter', 'handoff show s3');
});

test('a session that does other work does not inherit the goal on offer', () => {
  const project = makeProject();
  leaveWork(project);
  session(project, 's2', (t) => t.prompt('Fix the parser').edit('parser.ts').fail('npm test'));
  includesNone(project.cli('handoff', 'show', 's2'), 'CSV');
});

test('a failing check stays on offer after another edit to its file, until it is run again', () => {
  const project = makeProject();
  session(project, 's1', (t) => t.prompt('Write a CSV exporter').edit('csv.ts').fail('npm test'));
  session(project, 's2', (t) => t.prompt('Rename the parameter of isRelative').edit('csv.ts').say('Renamed.'));
  includesAll(start(project), 'Unfinished work', 'Goal: Write a CSV exporter', 'Failed when last run: `npm test`');
});

test('an offer quotes the first assertion, unless a rule denies the file that failed', () => {
  const project = makeProject({ files: { 'test_tax.py': '' } });
  const output = 'E       assert 41 == 42\nFAILED test_tax.py::test_tax - assert 41 == 42\n=== 1 failed in 0.01s ===';
  session(project, 's1', (t) => t.prompt('Fix the tax').fail('pytest', output));
  includesAll(start(project), 'First assertion: assert 41 == 42');
  project.write('.claude/settings.json', { permissions: { deny: ['Read(./test_tax.py)'] } });
  includesNone(start(project), '41 == 42');
});

test('an inherited goal goes when its session is forgotten', () => {
  const project = makeProject();
  leaveWork(project);
  session(project, 's2', (t) => t.prompt('continue').edit('csv.ts'));
  includesAll(project.cli('handoff', 'show', 's2'), 'CSV exporter');
  project.cli('forget', '--session', 's1');
  includesNone(project.cli('handoff', 'show', 's2'), 'CSV exporter');
});

test('`handoff show` passes over a session that only asked a question', () => {
  const project = makeProject();
  session(project, 's1', (t) =>
    t.prompt('Write a CSV exporter').edit('csv.ts').prompt('I have to go to lunch, stop here for now').say('Stopped.'),
  );
  session(project, 's2', (t) => t.prompt('where were we?').pass('git status').say('At the exporter.'));
  includesAll(project.cli('handoff', 'show'), 'Session s1', "in the user's words\nWrite a CSV exporter");
});

test('a list says "other" if the summary has some of its items', () => {
  const project = makeProject();
  transcript(project).prompt('Export').edit('csv.ts').edit('json.ts').task('1', 'Quote fields');
  project.fire('PreCompact');
  project.fire('SubagentStop', { agent_type: '', last_assistant_message: 'We changed csv.ts.' });
  includesAll(start(project, 'compact', 's1'), '## Other files changed, newest first\njson.ts', '## Open tasks');
});

const LEDGER = 'thoughts/ledgers/CONTINUITY_auth.md';

test('a written ledger is loaded beside the handoff, and never changed', () => {
  const bytes = Buffer.from('\ufeff## Goal\r\nShip the café\r\n## State\r\n- Now: tokens\r\n', 'utf16le');
  const project = makeProject({ files: { [LEDGER]: bytes } });
  transcript(project).prompt('Automatic goal');
  includesAll(compact(project), 'Automatic goal', 'Ship the café');
  for (const source of ['startup', 'clear']) includesAll(start(project, source), LEDGER, '- Now: tokens');
  assert.equal(project.git('status', '--porcelain'), '');
});

for (const [name, path, text] of [
  [
    'section',
    LEDGER,
    (filler) => `## Goal\nShip it\n## Done\n${filler}## Next Steps\n### Backend\n1. Rotate the keys\n`,
  ],
  ['line', LEDGER, (filler) => `## Goal\nShip it\n## State\n${filler}- Next: Rotate the keys\n`],
  ['label', LEDGER, (filler) => `## Ledger\n**Goal:** Ship it\n## State\n${filler}**Next:**\nRotate the keys\n`],
  ['state', LEDGER, (filler) => `## Goal\nShip it\n## State\n${filler}- Now: Rotate the keys\n${filler}`],
  [
    'plan',
    LEDGER,
    (filler) => `## Goal\nShip it\n${filler.replaceAll('- ', '## ')}## Next\nRotate the keys\n## Log\n${filler}`,
  ],
  [
    'YAML key',
    'thoughts/shared/handoffs/auth/1.yaml',
    (filler) => `goal: Ship it: now "unbalanced\ndone:\n${filler}next:\n\t- Rotate the keys\n`,
  ],
]) {
  test(`a 30 KB ledger keeps the next step of its last ${name}, and says what is left out`, () => {
    const project = makeProject({
      files: { [path]: text('- finished one more thing of little interest\n'.repeat(700)) },
    });
    const context = start(project);
    assert.ok(context.length <= 9000);
    includesAll(context, 'Ship it', 'Rotate the keys', `Shortened to fit. Read ${path} for the rest.`);
  });
}

test('finished and week-old ledgers are not pushed at startup, even fresh from a clone', () => {
  const project = makeProject({
    files: { 'thoughts/ledgers/CONTINUITY_done.md': '---\nstatus: COMPLETED\n---\nOver' },
  });
  utimesSync(project.write(LEDGER, '## Goal\nAncient'), 1e9, 1e9);
  assert.equal(start(project), '');
  includesAll(start(project, 'clear'), 'Ancient');
  project.git('add', '-A');
  execFileSync('git', ['commit', '-qm', 'Old'], {
    cwd: project.root,
    env: { ...project.env, GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z' },
  });
  utimesSync(project.at(LEDGER), new Date(), new Date());
  assert.equal(start(project), '');
});

test("a topic's newest written handoff speaks for it, and an automatic one does not displace it", () => {
  const project = makeProject();
  const write = (name, text, age) =>
    utimesSync(project.write(`thoughts/shared/handoffs/auth/${name}`, text), new Date(), new Date(Date.now() - age));
  write('1.yaml', 'goal: By a person\nstatus: partial', 9000);
  write('2.md', '---\ntype: auto-handoff\n---\nBy a tool', 6000);
  includesAll(start(project), 'By a person');
  write('3.yaml', 'status: complete', 3000);
  assert.equal(start(project), '');
});

test('a later edit to one of its files does not hide unfinished work, and a resume does not undo a dismissal', () => {
  const project = makeProject();
  transcript(project).prompt('Migrate').task('1', 'Move the data').edit('a.py').edit('README.md');
  end(project);
  transcript(project, 's2').prompt('Fix a typo').edit('README.md');
  end(project, 's2');
  includesAll(start(project), 'Move the data');
  project.cli('handoff', 'dismiss');
  end(project);
  assert.equal(start(project), '');
});

test("a ledger's status is read in its usual forms", () => {
  const project = makeProject();
  for (const status of [
    '## Status: COMPLETE',
    '- **Status**: ✅ Done (2026-01-02)',
    '## Status\nComplete',
    'Status: Completed phase 1 of 3',
  ]) {
    project.write(LEDGER, status);
    assert.equal(start(project).includes(LEDGER), status.includes('phase'), status);
  }
});
