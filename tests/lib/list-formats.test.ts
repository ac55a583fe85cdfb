/** The lists that other tools write, how they are ticked, and how a task is found again after an edit. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { previewList, readList, tick } from '../../lib/features/ralph/task-list.ts';
import { includesAll, includesNone, makeProject, REPO } from '../support/project.ts';

const project = makeProject({ git: false });
const SECRET = `ghp_${'Zq8x'.repeat(9)}`;
const fixture = (name) => readFileSync(join(REPO, 'fixtures/lists', name), 'utf8');
const json = (value) => JSON.stringify(value, null, 2);
const fileFor = (text) => (/^[[{]\s/.test(text) ? 'list.json' : 'list.md');

function read(text, file = fileFor(text)) {
  project.write(file, text);
  return readList(project.root, file);
}

/** `id state <dependencies`, for each task. */
async function shape(text, file = fileFor(text)) {
  project.write(file, text);
  const { tasks } = await previewList(project.root, file);
  return tasks.map(({ id, state, dependsOn }) => `${id} ${state}${dependsOn.length ? ` <${dependsOn}` : ''}`);
}

/** Ticks a task of `text` after the file has become `edited`, and gives the file. */
async function afterTick(text, id, edited = text) {
  const { key } = (await read(text)).tasks.find((task) => task.id === id);
  project.write(fileFor(text), edited);
  await tick(project.root, fileFor(text), key, true);
  return project.read(fileFor(text));
}

for (const [name, expected] of Object.entries({
  'spec-kit.md': ['T001 done', 'T002 open', 'T003 open', 'T003a open <T001,T002,T003'],
  'kiro.md': ['1 done', '2.1 open', '2.2 open'],
  'prd.md': ['US-001 open', 'US-002 open <US-001', 'US-003 skipped'],
  'plan.md': ['1 open', '2 open'],
  'taskmaster.json': ['1 done', '2.1 open <1', '2.2 open <2.1,1', '3 skipped', '4 open <2.1,2.2'],
})) {
  test(`${name} is understood, and each task can be ticked and cleared alone`, async () => {
    assert.deepEqual(await shape(fixture(name), name), expected);
    const states = async () =>
      (await readList(project.root, name)).tasks.map(({ key, state }) => [key, state === 'done']);
    const before = await states();
    for (const [key, ticked] of before) {
      assert.ok(await tick(project.root, name, key, !ticked));
      assert.deepEqual(
        await states(),
        before.map(([other, state]) => [other, other === key ? !ticked : state]),
      );
      await tick(project.root, name, key, ticked);
    }
  });
}

test('a story is the task, and its worker gets its heading, its criteria and its phase', async () => {
  const { tasks, warnings } = await read(fixture('prd.md'));
  assert.equal(tasks[0].title, 'Export invoices');
  includesAll(tasks[0].details, 'Phase 1: Exports', 'US-001: Export invoices', 'As a clerk', 'A button appears');
  includesNone(tasks[0].details, 'US-002');
  includesAll(warnings.join('\n'), 'Skipped, as the list says: US-003 "Fax invoices"', '"Release notes are written"');
});

test('a subtask comes with the text of its task, and fields that we do not know', async () => {
  const { tasks } = await read(fixture('taskmaster.json'));
  includesAll(tasks[1].details, 'Part of: Import', 'testStrategy: Import the sample', 'Parse rows', 'Allow quotes');
});

for (const [about, text, expected] of [
  ['a phase', '## Phase 1: Setup\n- [ ] a\n- [ ] b', ['T1 open', 'T2 open']],
  ['a title with an id', '# APP-12: Login\n- [ ] a\n- [ ] b', ['T1 open', 'T2 open']],
  ['a story whose boxes have ids', '## User Story 1\n- [ ] T001 a\n- [ ] T002 b', ['T001 open', 'T002 open']],
  ['a heading with any id', '## AUTH-7: Log in\n- [x] a\n- [ ] b', ['AUTH-7 open']],
  ['a heading above criteria', '## Log in\n**Acceptance criteria:**\n- [x] a\n- [x] b', ['T1 done']],
  ['a bold line', '**US-1: Log in**\n- [ ] a\n- [ ] b', ['US-1 open']],
  ['a box above criteria', '- [ ] US-1: Log in\n  - [ ] a\n  - [ ] b', ['US-1 open']],
  ['tasks inside a story', '## Story 1: A\n### Task 1.1: B\n- [ ] a\n### Task 1.2: C ✅', ['1.1 open', '1.2 done']],
  ['an overview with details', '- [x] Task 1: A\n- [ ] Task 2: B\n### Task 1: A\n### Task 2: B', ['1 done', '2 open']],
  ['stories that only describe', '## US-1: A\ntext\n## Work\n- [ ] a', ['T1 open']],
  ['steps and nothing else', '## Step 1: A\n## Step 2: B (done)', ['1 open', '2 done']],
  [
    'unindented subtasks',
    '- [ ] 2. A\n- [ ] 2.1 b\n- [ ] 3. C\n  - work\n- [ ] 3.1 d',
    ['2.1 open', '3 open', '3.1 open'],
  ],
  ['only optional subtasks', '- [ ] 1. Build\n  - [ ]* 1.1 Test', ['1 open', '1.1 open']],
  ['other marks', '- [~] a\n- [-] b\n- [/] c\n- [ x] d', ['T1 open', 'T2 skipped', 'T3 open', 'T4 done']],
  ['a struck-out box', '- [ ] ~~a~~\n- [x] ~~b~~\n- [ ] c', ['T1 skipped', 'T2 done', 'T3 open']],
  [
    'a doubled id',
    '- [ ] A-1: a\n- [ ] A-1: b\n- [ ] c (dependsOn: A-1)',
    ['A-1 open', 'A-1-2 open', 'T3 open <A-1,A-1-2'],
  ],
  ['a version number', '- [ ] a\n- [ ] b\n  - Dependencies: Svelte 1', ['T1 open', 'T2 open']],
  [
    'a phase as a dependency',
    '## Phase 2\n- [ ] a\n## Phase 3\n- [ ] b (depends on Phase 2)',
    ['T1 open', 'T2 open <T1'],
  ],
  ['dependencies as bullets', '## US-1: A\n## US-2: B\nDepends on:\n- US-1 (schema)', ['US-1 open', 'US-2 open <US-1']],
  ['a cycle of done tasks', '- [x] A1: a (dependsOn: B1)\n- [ ] B1: b (dependsOn: A1)', ['A1 done <B1', 'B1 open <A1']],
  ['stories', json({ stories: [{ id: 'A' }, { id: 'B', dependencies: ['A'] }] }), ['A open', 'B open <A']],
  ['an array', json([{ description: 'a', passes: true }, { description: 'b' }]), ['T1 done', 'T2 open']],
  ['phases', json({ phases: [{ tasks: [{ id: 'A', done: true }] }, { tasks: [{ id: 'B' }] }] }), ['A done', 'B open']],
  ['status words', json({ tasks: [{ status: 'Completed' }, { status: 'wontfix' }] }), ['T1 done', 'T2 skipped']],
  ['a tag below a box', '- [ ] a\n  - [P] note\n- [ ] b', ['T1 open', 'T2 open']],
  ['a word in a box', '- [ ] a\n- [wip] b\n- [done] c', ['T1 open', 'T2 open', 'T3 done']],
  [
    'dependencies in tables',
    '## T001: A\n## T002: B\n| Field | Value |\n|-|-|\n| **Depends** | T001 |\n## T003: C\n| Size | Depends on |\n|-|-|\n| 1 | T002 |',
    ['T001 open', 'T002 open <T001', 'T003 open <T002'],
  ],
  [
    'an id with no colon',
    '- [ ] H1 Harden\n- [ ] T1.1 Test\n- [ ] F5 Audit (depends on H1, T1.1)',
    ['T1 open', 'T1.1 open', 'T3 open <T1,T1.1'],
  ],
  [
    'a summary of its phases',
    '- [ ] Phase 1: A\n- [ ] Phase 2: B\n- [ ] Phase 3: C\n## Phase 1: A\n- [ ] a\n- [ ] Phase 2 notes\n## Phase 2: B\n**Depends on**: Phase 1\n- [ ] b',
    ['T1 open', 'T2 open', 'T3 open', 'T4 open <T2,T3'],
  ],
]) {
  test(`a list with ${about} is understood`, async () => assert.deepEqual(await shape(text), expected));
}

for (const [text, warning] of [
  ['- [ ] a (dependsOn: T9)', 'The dependency "T9" is not in the list, and is ignored: T1 "a".'],
  ['- [ ] A-1: a\n- [ ] A-1: b', 'Renamed, because an earlier task has the same id: A-1-2 "b".'],
  ['- [ ] a (depends on H1)', 'The dependency "H1" is not in the list'],
  ['## 1.1 A\nSuccess criteria:\n- [ ] a\n## 1.2 B\nText', 'left to you: "1.2 B"'],
  ['- [~] a', 'The mark [~] is taken as not done: T1 "a".'],
  ['- [-] a\n- [ ] b (dependsOn: T1)', 'Will not run while T1 is skipped: T2 "b".'],
  [json({ tasks: [{ title: 'a', status: 'odd' }] }), 'The status "odd" is unknown'],
  [json({ userStories: [{ title: 'a', check: ['x'] }] }), '"check" is not a string'],
]) {
  test(`the warning "${warning}" does not stop a list`, async () => {
    includesAll((await read(text)).warnings.join('\n'), warning);
  });
}

for (const [line, check] of [
  ['- Check: `scripts/reset.sh` exists', undefined],
  ['- Check: `scripts/reset.sh`', undefined],
  ['- check: `a.txt`, `b.txt` are gone', undefined],
  ['- check: scripts/reset.sh exists', undefined],
  ['- check: make sure nothing breaks', undefined],
  ['- check: reboot works', undefined],
  ['```yaml\n  check: make clean\n  ```', undefined],
  ['- check: `scripts/verify.sh`', 'scripts/verify.sh'],
  ['- **Check:** `npm test`.', 'npm test'],
  ['-\u00a0check:\u00a0`npm\u00a0test`', 'npm test'],
  ['check: grep -q "it is" out.txt', 'grep -q "it is" out.txt'],
  ['- check: `a`\n  - check: `b || c`', '(a) && (b || c)'],
]) {
  test(`${JSON.stringify(line)} is ${check ? 'a' : 'no'} command`, async () => {
    assert.equal((await read(`- [ ] Task\n  ${line}`)).tasks[0].check, check);
  });
}

const statuses = (...words) => json({ tasks: words.map((status, id) => ({ id: id + 1, title: `t${id}`, status })) });
for (const [before, id, after] of [
  ['- [X] a\n- [~] b [ ]', 'T2', '- [X] a\n- [X] b [ ]'],
  ['## Task 1: A\n- [ ] a\n- [-] b\n  - [x] c', '1', '## Task 1: A\n- [x] a\n- [-] b\n  - [x] c'],
  ['## Task 1: A\r\nText\r\n', '1', '## Task 1: A\r\n\r\n**Status:** Done\r\n\r\nText\r\n'],
  ['## Task 1: A\nStatus: 404', '1', '## Task 1: A\n\n**Status:** Done\n\nStatus: 404'],
  ['## Task 1: A ✅\n## Task 2: B', '2', '## Task 1: A ✅\n## Task 2: B ✅'],
  ['- [ ] Phase 1: A\n## Phase 1: A\n- [ ] a', 'T1', '- [x] Phase 1: A\n## Phase 1: A\n- [x] a'],
  ['## [ ] Task 1: A', '1', '## [x] Task 1: A'],
  [
    '## US-1: A\nStatus: ✅ COMPLETE\n## US-2: B\nStatus: ⏳ NOT STARTED | P1',
    'US-2',
    '## US-1: A\nStatus: ✅ COMPLETE\n## US-2: B\nStatus: ✅ COMPLETE | P1',
  ],
  [statuses('pending'), '1', statuses('done')],
  [statuses('completed', 'pending'), '2', statuses('completed', 'completed')],
  [statuses('in_progress'), '1', statuses('completed')],
  [json([{ passes: false, status: 'todo' }]), 'T1', json([{ passes: true, status: 'done' }])],
  [json([{ done: true }, { id: 'B' }]), 'B', json([{ done: true }, { id: 'B', done: true }])],
]) {
  test(`a tick makes ${JSON.stringify(after.replace(/\n +/g, ' '))}`, async () => {
    assert.equal(await afterTick(before, id), after);
    assert.equal((await read(after)).tasks.find((task) => task.id === id).state, 'done');
  });
}

test('the last subtask completes its task, and clearing an open task changes nothing', async () => {
  const list = (own, sub) => json({ tasks: [{ id: 1, status: own, subtasks: [{ id: 1, status: sub }] }] });
  assert.equal(await afterTick(list('in-progress', 'pending'), '1.1'), list('done', 'done'));
  const text = '## Task 1: A\n- [x] a\n- [~] b';
  await tick(project.root, 'list.md', (await read(text)).tasks[0].key, false);
  assert.equal(project.read('list.md'), text);
});

test("Taskmaster's current tag is read, and a run keeps to its tag", async () => {
  const file = '.taskmaster/tasks/tasks.json';
  const tag = (status) => ({ tasks: [{ id: 1, title: 'Same', status }] });
  project.write('.taskmaster/state.json', json({ currentTag: 'next' }));
  const { tasks, warnings } = await read(json({ master: tag('pending'), next: tag('pending') }), file);
  assert.deepEqual(warnings, ['Only the tag "next" is read, and not: master.']);
  project.write('.taskmaster/state.json', json({ currentTag: 'master' }));
  await tick(project.root, file, tasks[0].key, true);
  assert.equal(project.read(file), json({ master: tag('pending'), next: tag('done') }));
});

const stories = (...titles) =>
  json({ userStories: titles.map((title, index) => ({ id: `US-${index + 1}`, title, passes: false })) });
for (const [about, before, id, after] of [
  ['renumbered', '- [ ] 1. Rows\n- [ ] 2. Button', '1', '- [ ] 1. New\n- [x] 2. Rows\n- [ ] 3. Button'],
  ['renumbered in words', '- [ ] Task 1: Rows', 'T1', '- [ ] Task 1: New\n- [x] Task 2: Rows'],
  ['a renumbered heading', '## US-1: Rows\n- [ ] a', 'US-1', '## US-1: New\n- [ ] a\n## US-2: Rows\n- [x] a'],
  ['annotated', '- [ ] 1. Rows', '1', '- [x] 1. Rows, in rows.ts'],
  ['deleted', '- [ ] 1. Add login\n- [ ] 2. Add logout', '1', '- [ ] 1. Add logout'],
  ['given a namesake', '## B\n- [ ] Test', 'T1', '## A\n- [ ] Test\n## B\n- [x] Test'],
  ['deleted beside a namesake', '## A\n- [ ] Test\n## B\n- [ ] Test', 'T1', '## B\n- [ ] Test'],
]) {
  test(`only the task that was done is ticked, after it was ${about}`, async () => {
    const edited = after.replace('[x]', '[ ]');
    const { key } = (await read(before)).tasks.find((task) => task.id === id);
    assert.equal(await afterTick(before, id, edited), after);
    const { tasks, find } = await read(after);
    for (const task of tasks) assert.equal(find(key) === task, task.state === 'done');
  });
}

test('a renumbered story is ticked in a prd.json', async () => {
  const { userStories } = JSON.parse(await afterTick(stories('Rows'), 'US-1', stories('New', 'Rows')));
  assert.deepEqual(
    userStories.map(({ passes }) => passes),
    [false, true],
  );
});

for (const [key, after] of [
  ['Rows #2', '- [ ] Rows\n- [x] Rows'],
  ['API-1 #1', '- [~] New\n- [x] API-1: Rows'],
  ['* 2.2 Test #1', '- [x]* 2.2 Test'],
  ['Revoke [REDACTED] #1', `- [x] Revoke ${SECRET}`],
]) {
  test(`the key "${key}" of a stored run ticks its own box`, async () => {
    const { tasks, find } = await read(after.replace('[x]', '[ ]'));
    assert.equal(find(key), tasks.at(-1));
    assert.ok(await tick(project.root, 'list.md', key, true));
    assert.equal(project.read('list.md'), after);
  });
}

test('the key of a stored run ticks its own box among the criteria of a story', async () => {
  const after = '## US-1: A\n- [ ] Lint passes\n## US-2: B\n- [ ] A button\n- [x] Lint passes';
  project.write('list.md', after.replace('[x]', '[ ]'));
  await tick(project.root, 'list.md', 'Lint passes #2', true);
  assert.equal(project.read('list.md'), after);
});

test('keys and warnings hold no secret', async () => {
  const text = `## Use ${SECRET}\n- [~] Revoke the token of the old deploy job, ${SECRET}\n- [-] Print ${SECRET}`;
  const { tasks, warnings } = await read(text);
  assert.doesNotMatch(tasks[0].key + warnings.join(), /Zq8x|ghp_/i);
  assert.equal(await afterTick(text, 'T1'), text.replace('[~]', '[x]'));
});

test('long lists and long lines take linear time', async () => {
  const chain = Array.from({ length: 8000 }, (_, n) => `## US-${n + 1}: S${n}\nDepends on: US-${n + 2}\n- [ ] a`);
  const runs = [' ', '[', '(', '*', '1.', 'A-1', '(depends', ', check: ', '"'].map((run) => run.repeat(40_000));
  const lines = runs.map((run) => `## Task 1: a${run}b\nStatus:${run}b\n- [ ] a${run}b\n  Depends on: a${run}b`);
  const started = process.cpuUsage();
  assert.equal((await read(chain.join('\n'))).tasks.length, chain.length);
  assert.equal((await read(lines.join('\n'))).tasks.length, lines.length);
  assert.ok(process.cpuUsage(started).user < 10_000_000);
});

test('the preview shows a list, and neither runs nor changes anything', () => {
  const text = '- [ ] A-1: One\n  - check: `touch ran`\n- [-] Two\n- [ ] Three (dependsOn: A-1)\n';
  project.write('list.md', text);
  const shown = project.cli('ralph', 'preview', 'list.md');
  includesAll(shown, '3 tasks (2 open, 0 done, 1 skipped)', 'Check for A-1: touch ran', 'Warning: Skipped');
  assert.match(shown, /T3 +open +Three +A-1/);
  assert.equal(JSON.parse(project.cli('ralph', 'preview', 'list.md', '--json')).tasks[1].state, 'skipped');
  assert.ok(!project.exists('ran') && project.read('list.md') === text);
});
