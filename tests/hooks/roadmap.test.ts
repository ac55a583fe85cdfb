import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { markdownParser } from '../../lib/features/markdown/index.ts';
import { Roadmap } from '../../lib/features/roadmap/document.ts';
import { processId } from '../../lib/processes.ts';
import { includesAll, includesNone, makeProject } from '../support/project.ts';

const TODAY = new Date().toLocaleDateString('sv-SE');
const ROADMAP = `# Ours

## Current Focus

**Old goal**
- Started: 2026-01-01
- Progress: 1/4
- Owner: the web team

## Planned
* [ ] Export to CSV
* [ ] Dark mode toggle
* [ ] UI-12 Themes
* [ ] Rework \`src/old.py\`

\`\`\`
- [ ] Not an item
\`\`\`

## Notes
| a | b |
|---|---|

## Completed
- [x] Login (2025-12-01)
`;
const PLAN = '# Plan: Export to CSV\n1. Write the rows\n2. Add the button\n3. Document it\n';

function setUp(text = ROADMAP, path = 'docs/Roadmap.md') {
  const project = makeProject({ files: { [path]: text, 'src/old.py': '' } });
  const tool = (tool_name, tool_input, tool_response = {}, session_id = 's1') =>
    project.fire('PostToolUse', { tool_name, tool_input, tool_response, session_id });
  return {
    project,
    read: () => project.read(path),
    approve: (plan = PLAN) => tool('ExitPlanMode', {}, { plan }),
    create: (id, subject, session) => tool('TaskCreate', { subject }, { task: { id } }, session),
    finish: (taskId, session) => tool('TaskUpdate', { taskId, status: 'completed' }, {}, session),
    commit: (message) => project.commit(message) && tool('Bash', { command: 'git commit -m x' }),
    say: () => project.fire('UserPromptSubmit', { prompt: 'Hello' }),
  };
}

test('a plan becomes the focus, and is completed only with all its tasks; every other byte stays', () => {
  const crlf = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
  const { read, approve, create, finish } = setUp(crlf(ROADMAP));
  assert.equal(approve().notice, 'docs/Roadmap.md: "Export to CSV" is the focus, and "Old goal" is back in Planned.');
  const expected = (focus, completed = '') =>
    crlf(
      `${ROADMAP.replace(/\*\*Old.*team/s, focus)
        .replace(
          '* [ ] Export to CSV',
          '* [ ] Old goal\n  - Started: 2026-01-01\n  - Progress: 1/4\n  - Owner: the web team',
        )
        .replace('- [x]', `${completed}- [x]`)}\n## Recent Planning Sessions\n\n### ${TODAY}: Export to CSV\n`,
    );
  assert.equal(read(), expected(`**Export to CSV**\n- Started: ${TODAY}\n- Progress: 0/3`));

  create('1', 'Write CSV rows');
  includesAll(finish('1').notice, 'is at 1/3');
  create('2', 'A button');
  create('3', 'Document the export');
  create('1', 'Unrelated work', 'other');
  assert.equal(finish('1', 'other').notice, '');
  includesAll(finish('2').notice, 'is at 2/3');
  includesAll(finish('3').notice, 'is completed');
  assert.equal(read(), expected('_No current goal._', `- [x] Export to CSV (${TODAY})\n`));
});

test('similar words in a commit or a task tick nothing, and only prompt the model to look', () => {
  const { read, create, finish, commit, say } = setUp();
  commit('No dark mode toggle');
  includesNone(say().context, 'Drift');
  commit('Dark mode toggle');
  create('1', 'Export to CSV');
  finish('1');
  includesAll(say().context, '"Dark mode toggle" is open, but commit', ' "Dark mode toggle" may have');
  assert.equal(read(), ROADMAP);
});

for (const [message, ticked] of [
  ['Add themes\n\nCloses UI-12.', ['UI-12 Themes']],
  ['Fixes #7 and UI-12', ['UI-12 Themes', 'Search (#7)']],
  ['Part of UI-12; does not fix #7', []],
  ['Closes UI-1', []],
  ['This never fixes UI-12', []],
  ['Closes UI-13', []],
]) {
  test(`the commit ${JSON.stringify(message)} ticks ${ticked.length} items`, () => {
    const { read, commit } = setUp(
      '## Current Focus\n## Planned\n- [ ] UI-12 Themes\n- [ ] Search (#7)\n- [ ] Fonts, after UI-13\n',
    );
    commit(message);
    assert.deepEqual(read().match(/(?<=\[x\] ).*/g) ?? [], ticked);
  });
}

test('a commit that is reverted neither ticks an item nor counts as drift', () => {
  const { project, read, say } = setUp();
  say();
  project.write('toggle.js', '');
  project.commit('Dark mode toggle, closes UI-12');
  project.git('revert', '--no-edit', 'HEAD');
  includesNone(say().context, 'Drift');
  assert.equal(read(), ROADMAP);
});

test('a path that git never had is no drift', () => {
  const { project } = setUp('- [ ] Parser in `src/parse.ts`\n- [ ] Shorten `docs/user guide/intro.md`\n', 'ROADMAP.md');
  project.write('docs/user guide/intro.md', '');
  includesAll(project.cli('roadmap'), 'No drift');
});

test("two of a plan's four steps leave its goal at 2/4", () => {
  const { read, approve, create, finish } = setUp();
  approve(`${PLAN}4. Release it\n`);
  create('1', 'Write the rows');
  create('2', 'Add the button');
  for (const id of ['1', '2']) finish(id);
  includesAll(read(), '**Export to CSV**', '- Progress: 2/4');
});

test('a goal that is displaced comes back with its progress, its tasks and its link', () => {
  const { read, approve, create, finish } = setUp(ROADMAP.replace('Export to CSV', '[Export to CSV](spec.md)'));
  approve();
  create('1', 'Write the rows');
  finish('1');
  approve('# Hotfix\n1. Patch it');
  includesAll(read(), `[ ] [Export to CSV](spec.md)\n  - Started: ${TODAY}\n  - Progress: 1/3`);
  approve();
  includesAll(read(), `**[Export to CSV](spec.md)**\n- Started: ${TODAY}\n- Progress: 1/3\n\n`);
  create('2', 'Add the button', 'next');
  includesAll(finish('2', 'next').notice, 'is at 2/3');
});

for (const [text, focus] of [
  ['## Current Focus\n- [x] Login\n- [ ] Export\n- [Docs](d.md)\n## Planned\n- Other', 'Export - Docs'],
  ['## Current focus\n\nFinish the\nsolo mode.', 'Finish the solo mode.'],
  ['### 🎯 Current Focus: Migration\nText', 'Migration'],
  ['## Current state\nStable\n## Active work — Phase 3', 'Phase 3'],
  ['## Current Focus\n### Speed\n**Owner:** Ann', 'Speed Owner: Ann'],
  ['## Current Focus\n_No current goal._\n<!-- A template -->\n---', undefined],
]) {
  test(`the focus of ${JSON.stringify(text)} is ${focus}`, async () => {
    assert.equal(new Roadmap(text, await markdownParser()).statedFocus, focus);
  });
}

test("a focus that the user wrote is left alone by the model's tasks", () => {
  const { read, create, finish } = setUp('## Current Focus\n**Mine**\n');
  create('1', 'Fix a typo');
  finish('1');
  assert.equal(read(), '## Current Focus\n**Mine**\n');
});

test('the model and the user are told of a focus in bullets', () => {
  const { project, say } = setUp('## Current Focus\n- Ship the export\n');
  for (const told of [say().context, project.cli('roadmap')]) includesAll(told, 'focus is "Ship the export"');
});

test('an update that finds the roadmap locked is applied at a later event, of any session', () => {
  const { project, read, approve, say } = setUp();
  say();
  const lock = project.write(
    '.claude/state/hookline/roadmap.lock',
    `${process.pid}:${processId(process.pid).start}:held\n`,
  );
  assert.equal(approve().notice, '');
  assert.equal(read(), ROADMAP);
  rmSync(lock);
  includesAll(project.fire('Stop', { session_id: 'other' }).notice + read(), 'is the focus', '**Export to CSV**');
  assert.equal(say().notice, '');
});

test('updates that come during a merge are applied after it, in order', () => {
  const { project, read, approve, create, finish, say } = setUp();
  const merging = project.write('.git/MERGE_HEAD', project.git('rev-parse', 'HEAD'));
  approve();
  create('1', 'Write the rows');
  finish('1');
  rmSync(merging);
  say();
  includesAll(read(), '**Export to CSV**', '- Progress: 1/3');
});

test('a revert reopens the item that its commit has ticked, and a revert of that ticks it again', () => {
  const { project, read, commit, say } = setUp();
  project.write('themes.js', '');
  commit('Add themes\n\nCloses UI-12');
  includesAll(read(), '[x] UI-12');
  project.git('revert', '--no-edit', 'HEAD');
  includesAll(say().notice, 'reopened "UI-12 Themes"');
  assert.equal(read(), ROADMAP);
  project.git('revert', '--no-edit', 'HEAD');
  includesAll(say().notice, 'ticked "UI-12 Themes"');
});

test('a pull of 200 commits onto 300 open items ticks just those that it closes, with three git calls', () => {
  const items = Array.from({ length: 300 }, (_, n) => `- [ ] UI-${n} Add the widget ${n}\n`);
  const { project, read, say } = setUp(`## Current Focus\n## Planned\n${items.join('')}`);
  say();
  for (let n = 0; n < 200; n++)
    project.git('commit', '--allow-empty', '-qm', `Add the widget ${n}${n % 50 ? '' : `, closes UI-${n}`}`);
  const env = { GIT_TRACE: project.at('../trace') };
  project.fire('UserPromptSubmit', { prompt: 'Hello' }, { only: ['roadmap-reconcile'], env });
  assert.deepEqual(read().match(/(?<=\[x\] )\S+/g), ['UI-0', 'UI-50', 'UI-100', 'UI-150']);
  assert.equal(project.read('../trace').match(/built-in: git/g).length, 3);
});

for (const [title, item, focus = item] of [
  ['Add colour schemes (UI-12)', 'UI-12 Themes'],
  ['Themes', 'UI-12 Themes'],
  ['Themes', '**Themes**: light and dark', 'Themes: light and dark'],
  ['Fonts, after UI-12', 'UI-12 Themes', 'Fonts, after UI-12'],
  ['Tests for themes', 'Themes', 'Tests for themes'],
]) {
  test(`a plan "${title}" beside the item "${item}" makes "${focus}" the focus`, () => {
    const { read, approve } = setUp(`## Current Focus\n## Planned\n- [ ] ${item}\n`);
    approve(`# ${title}\n1. Paint`);
    includesAll(read(), `**${focus}**\n`);
    assert.equal(read().includes('[ ]'), focus === title);
  });
}

test('an item in a section of the user stays there while it is the focus, and is ticked with it', () => {
  const { read, approve, create, finish } = setUp('## Current Focus\n## Version 2\n- [ ] UI-12 Themes\n');
  approve('# UI-12: colour schemes\n1. Paint');
  includesAll(read(), '**UI-12 Themes**', '[ ] UI-12 Themes');
  create('1', 'Paint');
  finish('1');
  includesAll(read(), '_No current goal._', '## Version 2\n- [x] UI-12 Themes\n');
});

test("a commit that closes the focus's id completes it", () => {
  const { read, approve, commit } = setUp();
  approve('# UI-12\n1. Paint');
  commit('Closes UI-12');
  includesAll(read(), '_No current goal._', `- [x] UI-12 Themes (${TODAY})`);
});

test('a prompt takes in commits, task files and edits, and says each thing once', () => {
  const { project, read, say } = setUp(ROADMAP.replace('- Owner: the web team', '- Tasks: todo.md'));
  project.write('todo.md', '- [x] a\n- [ ] b\n');
  includesAll(say().notice, 'is at 1/2');
  assert.equal(say().stdout, '');
  project.git('rm', '-q', 'src/old.py');
  project.commit('Closes UI-12');
  const { notice, context } = say();
  includesAll(notice + context, 'ticked "UI-12 Themes"', 'src/old.py does not exist');
  includesNone(context, 'focus');
  project.edit('docs/Roadmap.md', 'Old goal', 'My own words');
  includesAll(say().context, '"My own words"');
  project.edit('todo.md', '[ ]', '[x]');
  say();
  includesAll(read(), `- [x] My own words (${TODAY})\n  - Tasks: todo.md\n`);
});

test('nothing is written without consent, in a merge, or for a change of branch; no hook creates the file', () => {
  const unmanaged = setUp(ROADMAP.replace('Current Focus', 'Intro'), 'ROADMAP.md');
  includesAll(unmanaged.say().context, '4 open items: "Export to CSV", "Dark');
  assert.equal(
    unmanaged.approve().notice +
      unmanaged.commit('Closes UI-12').notice +
      unmanaged.project.git('status', '--porcelain'),
    '',
  );

  const { project, read, approve, say } = setUp();
  say();
  project.git('checkout', '-qb', 'other');
  project.commit('Closes UI-12');
  say();
  project.write('.git/MERGE_HEAD', project.git('rev-parse', 'HEAD'));
  approve();
  assert.equal(read(), ROADMAP);

  const none = setUp('', 'other.md');
  none.approve();
  includesAll(none.project.cliFails('roadmap'), 'roadmap init');
  includesAll(
    none.project.cli('roadmap', 'init') + none.project.cli('roadmap'),
    'Created ROADMAP.md',
    'the focus is not set',
  );
});

test('sessions that update at once lose nothing', async () => {
  const { project, read, say } = setUp();
  const titles = Array.from({ length: 8 }, (_, n) => `Goal number ${n}`);
  await Promise.all(
    titles.map(
      (title, n) =>
        project.start('PostToolUse', {
          session_id: `p${n}`,
          tool_name: 'ExitPlanMode',
          tool_response: { plan: `# ${title}` },
        }).answer,
    ),
  );
  say();
  for (const title of titles) assert.equal(read().split(title).length - 1, 2, title);
});

test("in any roadmap, a goal's whole life keeps every line of the user's, in order", async () => {
  const parse = await markdownParser();
  const line = fc.constantFrom(
    '',
    '## Planned',
    '## ✅ Completed',
    '## Current Focus',
    '## Mine',
    '### Sub',
    '- [ ] Item',
    '  - note',
    '| a | b |',
    'Prose é',
    '```\n## Planned\n**x**\n```',
    '<!-- c -->',
  );
  const property = fc.property(
    fc.array(line, { maxLength: 25, size: 'max' }),
    fc.constantFrom('\n', '\r\n'),
    (lines, eol) => {
      const text = `# Title\n${lines.join('\n')}`.replaceAll('\n', eol);
      const roadmap = new Roadmap(text, parse);
      roadmap.addSections();
      roadmap.setFocus('First goal');
      roadmap.setFocus('Second goal');
      roadmap.setProgress(1, 2);
      roadmap.retireFocus(true);
      const written = (all) =>
        all.split(eol).filter((each) => each && !/goal|- Started|^## (Current|Planned|Completed|Recent)/.test(each));
      assert.deepEqual(written(roadmap.text), written(text));
      includesAll(roadmap.text, '[ ] First goal', '[x] Second goal');
    },
  );
  fc.assert(property, { seed: 6, numRuns: 300 });
});

test("unrelated tasks and a run's unchecked claims close no goal, and a visit to another branch loses nothing", () => {
  const { project, read, approve, create, finish, say } = setUp();
  project.git('checkout', '-qb', 'work');
  approve();
  project.commit('Plan');
  project.git('checkout', '-q', 'main');
  say();
  project.git('checkout', '-q', 'work');
  for (const id of ['1', '2', '3']) create(id, `Bump lodash ${id}`);
  for (const id of ['1', '2', '3']) finish(id);
  includesAll(read(), '- Progress: 3/3');

  project.fire('UserPromptSubmit', { prompt: '/ralph --check false' });
  project.edit('tasks/export-to-csv.md', /\[ \]/g, '[x]');
  while (project.fire('Stop').block);
  project.fire('UserPromptSubmit', { prompt: 'Hello', session_id: 'next' });
  includesAll(read(), '**Export to CSV**', '- Progress: 0/3');
});

test("the user's own words in the focus survive, and near misses are not ticked", () => {
  const { read, approve, commit } = setUp(
    '## Current Focus\nNo active work on v1: ask first.\n\n**Old**\n- Progress: waiting on legal\n## Planned\n- [ ] Import to CSV\n- [ ] Add C++ bindings\n- [ ] APP-2 Billing\n',
  );
  approve('Here is my plan:\n1. a');
  for (const message of ['Import from CSV', 'Add C# bindings', 'fixes APP-1, see APP-2']) commit(message);
  includesAll(read(), 'No active work on v1', '  - Progress: waiting on legal', '**Here is my plan**');
  includesNone(read(), '[x]');
});
