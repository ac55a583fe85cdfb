/** Where a project's data is stored, in every layout that git has. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { findStore } from '../../lib/files/folders.cjs';
import { openProject } from '../../lib/project.ts';
import { LAYOUTS } from '../support/layouts.ts';
import { CLI, filesUnder, includesAll, includesNone, makeProject, projectAt, REPO } from '../support/project.ts';
import { ralphIn } from '../support/ralph.ts';
import { transcript } from '../support/transcript.ts';

const STATE = '.claude/state/hookline';
const remember = (project, text) =>
  project.fire('UserPromptSubmit', { prompt: `/remember ${text}` }, { only: ['periodic-extract'] });
function workIn(project, id, prompt) {
  transcript(project, id).prompt(prompt);
  const only = ['capture-session-event', 'session-end-cleanup'];
  project.fire('SessionEnd', { session_id: id }, { only });
}

for (const [name, make] of Object.entries(LAYOUTS)) {
  test(`${name}: a worktree's notes, log and handoff are shared, and outlive it`, () => {
    const { tree, other, removeTree } = make();
    remember(tree, 'Always indent with tabs');
    workIn(tree, 's1', 'Work on the side');
    assert.equal(tree.git('status', '--porcelain') + other.git('status', '--porcelain'), '');
    removeTree();
    includesAll(other.cli('learnings'), 'indent with tabs');
    includesAll(other.cli('handoff', 'show', 's1'), 'Work on the side');
    assert.ok(fs.existsSync(join(openProject(other.root).logDir, 'session_s1.jsonl')));
    includesAll(other.cliFails('handoff', 'show'), 'There is no handoff');
  });
}

test('the work of a task that was blocked in a linked worktree applies after the worktree is removed', async () => {
  const { project, say, attempt, stored } = ralphIn({ 'todo.md': '- [ ] Rows\n' });
  const main = projectAt(project.at('../main'), project.home);
  fs.renameSync(project.root, main.root);
  main.git('worktree', 'add', '-q', '-b', 'side', project.root);
  await say('/ralph todo.md --commit --check false');
  for (let tries = 0; tries < 5 && stored().tasks[0].status === 'open'; tries++) {
    await attempt('T1', { 'rows.txt': 'the only copy\n' });
  }
  const [{ status, patch }] = stored().tasks;
  assert.equal(status, 'blocked');
  main.git('worktree', 'remove', '--force', project.root);
  main.git('apply', patch);
  assert.equal(main.read('rows.txt'), 'the only copy\n');

  main.fire('UserPromptSubmit', { prompt: '/ralph todo.md', session_id: 'own' });
  includesAll(main.cli('ralph', 'review'), 'T1 open', 'T1 BLOCKED', 'apply the patch');
  includesAll(main.cli('ralph', 'status'), patch);
});

test('a session of a removed worktree is listed with its goal', () => {
  const main = makeProject();
  const side = projectAt(main.at('../side'), main.home);
  main.git('worktree', 'add', '-q', side.root);
  side.fire('SessionStart');
  transcript(side).prompt('Export the rows');
  side.fire('SessionEnd');
  main.git('worktree', 'remove', '--force', side.root);
  includesAll(main.cli('sessions'), 'Export the rows');
});

test('lanes that are worktrees of one repository share nothing', () => {
  const main = makeProject();
  const [a, b] = ['model_a', 'model_b'].map((name) => projectAt(main.at('../lab', name), main.home));
  for (const lane of [a, b]) main.git('worktree', 'add', '-q', lane.root);
  main.write('../lab/manifest.json', { assignments: { model_a: 'large', model_b: 'small' } });
  remember(a, 'Always indent with tabs');
  includesAll(a.cli('learnings'), 'indent with tabs');
  for (const other of [main, b]) includesNone(other.cli('learnings'), 'indent with tabs');
});

test('a repository without worktrees, a submodule and a folder without git each keep their data in place', () => {
  const outer = makeProject();
  outer.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', makeProject().root, 'sub');
  const separate = makeProject({ git: false });
  separate.git('init', '-q', '--separate-git-dir', '../store.git');
  for (const root of [outer.root, outer.at('sub'), separate.root, makeProject({ git: false }).root]) {
    assert.equal(openProject(root).stateDir, join(root, STATE));
  }
});

test('an empty .git folder is passed over, as git does', () => {
  const { tree, other } = LAYOUTS['a linked worktree']();
  for (const each of [tree, other]) fs.mkdirSync(each.at('lib/.git'), { recursive: true });
  assert.equal(findStore(tree.at('lib')).dataRoot, other.at('lib'));
});

test('a worktree keeps its handoffs when it is moved', () => {
  const { tree, other } = LAYOUTS['a linked worktree']();
  workIn(tree, 's1', 'Work on the side');
  other.git('worktree', 'move', tree.root, '../renamed');
  includesAll(projectAt(other.at('../renamed'), other.home).cli('handoff', 'show'), 'Work on the side');
});

test("a command below a worktree's subfolder project finds the store that its hooks use", () => {
  const { tree } = LAYOUTS['a project in a subfolder']();
  remember(tree, 'Always indent with tabs');
  tree.write('src/a.txt', '');
  includesAll(tree.node([CLI, 'learnings'], { cwd: tree.at('src') }).stdout, 'indent with tabs');
});

test('notes follow a new subfolder into the main checkout when it gains that folder', () => {
  const { tree, other } = LAYOUTS['a subfolder that the main checkout lacks']();
  remember(tree, 'Always indent with tabs');
  workIn(tree, 's1', 'Work on the side');
  other.git('-C', other.at('../../main'), 'merge', '-q', 'tree');
  includesAll(projectAt(other.at('../../main/app'), other.home).cli('learnings'), 'indent with tabs');
  includesAll(tree.cli('handoff', 'show'), 'Work on the side');
});

test('a checkout with a separate git directory shares its earlier notes with its first worktree', () => {
  const project = makeProject();
  project.git('init', '-q', '--separate-git-dir', '../store.git');
  remember(project, 'Always indent with tabs');
  project.git('worktree', 'add', '-q', '../tree');
  includesAll(project.cli('learnings'), 'indent with tabs');
  includesAll(projectAt(project.at('../tree'), project.home).cli('learnings'), 'indent with tabs');
});

/** Puts what 0.1.0 stored into a worktree, with a patch for the first task of its open run. */
function storeAsReleased(tree) {
  const stored = join(REPO, 'fixtures/stored/0.1.0');
  const state = join(stored, 'model_a/dot-claude/state/hookline');
  const copy = (file, to) => tree.write(to, fs.readFileSync(file, 'utf8').replaceAll('/stored/model_a', tree.root));
  for (const file of filesUnder(state)) copy(file, join(STATE, relative(state, file)));
  copy(join(stored, 'logs/model_a/session_s1.jsonl'), '.claude/logs/session_s1.jsonl');
  copy(join(stored, 'model_a/todo.md'), 'todo.md');
  const run = JSON.parse(tree.read(`${STATE}/ralph/s1.json`));
  run.tasks[0].patch = `${STATE}/ralph/patches/run/T1.patch`;
  tree.write(`${STATE}/ralph/s1.json`, run);
  tree.write(run.tasks[0].patch, 'the only copy');
}

for (const name of ['a linked worktree', 'a bare clone']) {
  test(`${name}: the handoff, run and patch that 0.1.0 stored in a worktree move out of it`, () => {
    const { tree, removeTree } = LAYOUTS[name]();
    storeAsReleased(tree);
    includesAll(tree.cli('handoff', 'show', 's1'), '[pending] Rows');
    const { stateDir } = openProject(tree.root);
    const { tasks } = JSON.parse(tree.read(join(stateDir, 'ralph/s1.json')));
    includesAll(tree.fire('UserPromptSubmit', { prompt: '/ralph', session_id: 's2' }).context, '1/2 done');
    removeTree();
    assert.equal(tree.read(tasks[0].patch), 'the only copy');
  });
}

test('the notes and logs that 0.1.0 stored in two worktrees of a bare clone are merged', () => {
  const { tree, other } = LAYOUTS['a bare clone']();
  storeAsReleased(tree);
  const note = { v: 1, op: 'learn', id: 'abc', text: 'Deploy on Mondays', origin: 'request', kind: 'preference' };
  other.write(`${STATE}/learnings.jsonl`, `${JSON.stringify({ ...note, at: '2026-01-01T00:00:00Z' })}\n`);
  tree.write('.claude/logs/session_theirs.jsonl', '{"type":"session_start"}\n');
  includesAll(tree.cli('learnings'), 'The port is 81');
  includesAll(other.cli('learnings'), 'The port is 81', 'Deploy on Mondays');
  includesAll(other.cli('log', 's1'), 'hook deny');
  assert.deepEqual(fs.readdirSync(tree.at('.claude/logs')), ['session_theirs.jsonl']);
});

test('a move that fails part of the way is finished by the next command', () => {
  const { tree, other } = LAYOUTS['a linked worktree']();
  storeAsReleased(tree);
  const obstacle = other.write(`${STATE}/worktrees/tree/ralph`, '');
  tree.cliFails('handoff', 'show');
  fs.rmSync(obstacle);
  includesAll(tree.cli('handoff', 'show', 's1'), '[pending] Rows');
  assert.equal(other.read(`${STATE}/worktrees/tree/ralph/patches/run/T1.patch`), 'the only copy');
});

test('state that git tracks stays in the worktree, and is not used', () => {
  const { tree } = LAYOUTS['a bare clone']();
  storeAsReleased(tree);
  tree.commit('State');
  includesNone(tree.cli('learnings'), 'The port is 81');
  assert.equal(tree.git('status', '--porcelain'), '');
});

test("a worktree whose .claude links to the main checkout's takes none of its data", () => {
  const { tree, other } = LAYOUTS['a linked worktree']();
  workIn(other, 's1', 'Work in main');
  fs.symlinkSync(other.at('.claude'), tree.at('.claude'));
  workIn(tree, 's2', 'Work on the side');
  includesAll(other.cli('handoff', 'show'), 'Work in main');
});
