/** `forget`: it finishes when repeated, reaches every copy, and spares the user's work. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { openProject } from '../../lib/project.ts';
import { LAYOUTS } from '../support/layouts.ts';
import {
  CLI,
  fakeClient,
  filesUnder,
  includesAll,
  includesNone,
  installedProject,
  makeProject,
  projectAt,
  tempFolder,
} from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

/** Hookline's files that hold `word`, in every checkout and git directory of the test. */
const filesHolding = (project, word) =>
  filesUnder(dirname(project.home)).filter(
    (file) =>
      /\.claude\/(logs|state)\//.test(file) && !file.startsWith(project.home) && project.read(file).includes(word),
  );

function play(project, session_id, prompt, start = {}) {
  project.fire('SessionStart', { session_id, ...start });
  transcript(project, session_id).prompt(prompt).pass('ls');
  project.fire('UserPromptSubmit', { session_id, prompt });
  project.fire('PostToolUse', { session_id, tool_name: 'Bash', tool_input: { command: `echo ${prompt}` } });
  project.fire('SessionEnd', { session_id });
}

function fork(project, parent, id, prompt) {
  fs.copyFileSync(project.transcriptOf(parent), project.transcriptOf(id));
  play(project, id, prompt, { source: 'fork' });
}

/** Kills the command before its first rename or delete of a stored file, then its second, and so on, and reruns it. */
function interruptAtEachWrite(project, args, check) {
  const preload = join(tempFolder(), 'kill.cjs');
  fs.writeFileSync(
    preload,
    `const fs = require('node:fs');
    let left = Number(process.env.WRITES);
    for (const [name, real] of Object.entries({ renameSync: fs.renameSync, unlinkSync: fs.unlinkSync })) {
      fs[name] = (path, ...rest) => {
        const counts = path.startsWith(process.cwd()) && !path.endsWith('.lock');
        if (counts && left-- === 0) process.kill(process.pid, 'SIGKILL');
        return real(path, ...rest);
      };
    }`,
  );
  const saved = tempFolder();
  fs.cpSync(project.at('.claude'), saved, { recursive: true });
  for (let writes = 0; ; writes++) {
    const { signal } = project.node(['--require', preload, CLI, ...args], { env: { WRITES: String(writes) } });
    project.cli(...args);
    check(`Killed at write ${writes}`);
    if (!signal) return assert.ok(writes > 3);
    fs.rmSync(project.at('.claude'), { recursive: true });
    fs.cpSync(saved, project.at('.claude'), { recursive: true });
  }
}

test('forget ID finishes when it is repeated after a kill at any write', () => {
  const project = makeProject();
  play(project, 's1', '/remember the staging host is called zanzibar');
  const { id } = JSON.parse(project.cli('learnings', '--jsonl'));
  project.cli('share', id);
  interruptAtEachWrite(project, ['forget', id], (when) => {
    assert.deepEqual(filesHolding(project, 'zanzibar'), [], when);
    assert.deepEqual(fs.readdirSync(project.at('.claude/hookline-learnings')), [], when);
  });
});

test('forget --session finishes, forks included, when it is repeated after a kill at any write', () => {
  const project = makeProject();
  play(project, 's1', 'Ask about the quokka');
  fork(project, 's1', 'fork', 'Feed the numbat');
  interruptAtEachWrite(project, ['forget', '--session', 's1'], (when) =>
    assert.deepEqual(filesHolding(project, 'quokka'), [], when),
  );
});

test('a fork keeps its own conversation and handoff when its parent is forgotten', () => {
  const project = makeProject();
  play(project, 's1', 'Ask about the quokka');
  fork(project, 's1', 'fork', 'Feed the numbat');
  includesAll(project.cli('forget', '--session', 's1'), 'Session fork had a copy');
  includesAll(project.cli('history', 'numbat'), 'Feed the numbat');
  includesAll(project.cli('handoff', 'show', 'fork'), 'Feed the numbat');
  project.fire('SessionEnd', { session_id: 'fork' });
  assert.deepEqual(filesHolding(project, 'quokka'), []);
});

test('forgetting a fork leaves its parent and its sibling whole', () => {
  const project = makeProject();
  play(project, 's1', 'Ask about the quokka');
  fork(project, 's1', 'fork', 'Feed the numbat');
  fork(project, 's1', 'sibling', 'Wash the wombat');
  project.cli('forget', '--session', 'fork');
  assert.deepEqual(filesHolding(project, 'numbat'), []);
  for (const id of ['s1', 'sibling']) includesAll(project.read(`.claude/state/hookline/history/${id}.jsonl`), 'quokka');
});

test("forget --session erases a session's plan and run, and names the files that stay", () => {
  const project = makeProject({ files: { 'ROADMAP.md': '## Current Focus\n', 'todo.md': '- [ ] Shear the quokka\n' } });
  const plan = '# Groom the quokka\n1. Brush the quokka\n2. Shear it';
  project.fire('PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan } });
  project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' });
  includesAll(filesHolding(project, 'quokka').join(), 'roadmap.json', 'ralph/s1.json');
  includesAll(project.cli('forget', '--session', 's1'), 'ROADMAP.md and task lists, are not changed');
  assert.deepEqual(filesHolding(project, 'quokka'), []);
  includesAll(project.read('ROADMAP.md'), 'Groom the quokka');
});

test('forget --session reaches a worktree that was removed', () => {
  const { tree, other, removeTree } = LAYOUTS['a linked worktree']();
  play(tree, 's1', 'Ask about the quokka');
  removeTree();
  other.cli('forget', '--session', 's1');
  assert.deepEqual(filesHolding(other, 'quokka'), []);
});

for (const name of ['a linked worktree', 'a bare clone', 'a separate git directory', 'a worktree of a submodule']) {
  test(`${name}: forget --all erases the records of every checkout`, () => {
    const { tree, other } = LAYOUTS[name]();
    play(tree, 's1', '/remember the quokka eats at noon');
    play(other, 's2', 'Ask about the quokka');
    tree.cli('forget', '--all');
    assert.deepEqual(filesHolding(tree, 'quokka'), []);
    includesAll(other.cli('learnings'), 'Nothing has been learned');
    assert.equal(tree.git('status', '--porcelain') + other.git('status', '--porcelain'), '');
  });
}

test("forget --all keeps the backups of edited hooks, Ralph's patches and other tools' files", () => {
  const main = installedProject();
  main.commit('Install');
  main.git('worktree', 'add', '-q', '../tree');
  const tree = projectAt(main.at('../tree'), main.home);
  play(tree, 's1', 'Ask about the quokka');
  fs.appendFileSync(main.at('.claude/hookline/hooks/smarter-everyday.ts'), '// My edit\n');
  const [, backup] = /kept as (\S+)/.exec(main.cli('remove', '--only', 'smarter-everyday'));
  const patch = main.write(join(openProject(tree.root).stateDir, 'ralph/patches/run/T1.patch'), 'My edit');
  const theirs = ['logs/session_theirs.jsonl', 'state/theirs.json'].map((path) =>
    main.write(`.claude/${path}`, '{"note":"My edit"}\n'),
  );
  includesAll(main.cli('forget', '--all'), 'hookline/backups', 'worktrees/tree/ralph/patches');
  for (const file of [backup, patch, ...theirs]) includesAll(main.read(file), 'My edit');
  assert.deepEqual(filesHolding(main, 'quokka'), []);
});

test('forget --all names a session that is still open', async () => {
  const project = makeProject();
  const client = fakeClient();
  project.fire('SessionStart', {}, { env: client.env });
  includesAll(project.cli('forget', '--all'), 'Session s1 is open');
  await client.kill();
  includesNone(project.cli('forget', '--all'), 'is open');
});

test('forget takes exactly one target', () => {
  for (const args of [[], ['abc', '--all'], ['--session', '']]) {
    includesAll(makeProject({ git: false }).cliFails('forget', ...args), 'Give one of');
  }
});
