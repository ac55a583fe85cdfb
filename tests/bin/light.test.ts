/** `init --only`, `add` and `remove --only`. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { COMPANIONS } from '../../bin/support/install/light.ts';
import { filesUnder, includesAll, includesNone, installedProject } from '../support/project.ts';

const AT = '.claude/hookline';
const lightProject = (names = 'capture-session-event') => installedProject({ init: ['--only', names] });
const copy = (project, ...args) => project.node([`${AT}/bin/hookline.mjs`, ...args]);
const receiptOf = (project) => JSON.parse(project.read(`${AT}/installed.json`));
const script = (body, imports = '') =>
  `${imports}import { defineHook, notice } from 'hookline';\nexport default defineHook(import.meta, { ${body} });\n`;

test('a light install names the way to a command that it lacks, and that way works and can be gone back', () => {
  const project = lightProject();
  const [files, settings] = [receiptOf(project).files, project.read('.claude/settings.json')];
  assert.ok(!project.exists(`${AT}/lib/features/memory`));
  includesNone(project.read(`${AT}/package.json`), 'libsql', 'ast-grep');
  includesAll(project.cli('update'), 'Already up to date');

  const refusal = copy(project, 'recall', 'tabs', '--json');
  assert.equal(refusal.status, 1);
  includesAll(refusal.stderr, 'run add memory-awareness from the package');
  includesAll(copy(project, 'add', 'memory-awareness').stderr, 'from the package');
  includesAll(project.cliFails('add', 'memory-awarenes'), 'Did you mean "memory-awareness"?');

  includesAll(project.cli('add', 'memory-awareness'), 'came with memory-awareness: periodic-extract');
  includesAll(project.read(`${AT}/package.json`), 'libsql');
  assert.equal(copy(project, 'remember', 'Indent the parser with tabs').status, 0);
  includesAll(copy(project, 'recall', 'parser').stdout, 'with tabs');

  includesAll(project.cliFails('remove', '--only', 'periodic-extract'), 'needed by memory-awareness', '--only');
  project.cli('remove', '--only', 'memory-awareness,periodic-extract,pre-compact-extract');
  assert.deepEqual(receiptOf(project).files, files);
  assert.deepEqual(JSON.parse(project.read('.claude/settings.json')), JSON.parse(settings));
  includesAll(project.cli('recall', 'parser'), 'with tabs');
  includesAll(project.cliFails('remove', '--only', 'capture-session-event'), 'would leave no hook');
});

for (const { commands, hook } of COMPANIONS) {
  test(`${hook} brings ${commands.join(', ')}, and all that it imports`, () => {
    const project = lightProject(hook);
    const [present] = copy(project, '--help').stdout.split('Not in this install:');
    for (const command of commands) assert.match(present, new RegExp(`^  ${command} `, 'm'));
    includesAll(copy(project, 'doctor').stdout, 'Hookline is working');
  });
}

test("a light install gets and keeps what the user's own script imports, and a plain init makes it whole", () => {
  const project = lightProject();
  const imports = "import * as tree from '../lib/features/tree/index.ts';\n";
  project.write('mine.ts', script("Stop: () => notice(Object.keys(tree).length ? 'has a tree' : '')", imports));
  includesAll(copy(project, 'add', './mine.ts').stderr, 'was not added', 'from the package brings it');
  project.cli('add', './mine.ts');
  includesAll(project.cli('update'), 'Already up to date');
  assert.equal(project.fire('Stop').notice, 'has a tree');

  project.cli('init');
  assert.deepEqual([project.exists(`${AT}/bin/light.mjs`), receiptOf(project).light], [false, undefined]);
  assert.equal(copy(project, 'learnings').status, 0);
});

test('a whole install keeps every command, and a hook stays out until it is added again', () => {
  const project = installedProject();
  project.edit(`${AT}/hooks/tldr-read-enforcer.ts`, /$/, '// mine\n');
  includesAll(copy(project, 'remove', '--only', 'tldr-read-enforcer').stdout, 'Your edited file is kept');
  const [backup] = filesUnder(project.at('.claude/state/hookline/backups'));
  includesAll(project.read(backup), '// mine');

  project.cli('update');
  project.cli('init', '--only', 'capture-session-event');
  assert.ok(!project.exists(`${AT}/hooks/tldr-read-enforcer.ts`));
  includesNone(project.read('.claude/settings.json'), 'tldr-read-enforcer');
  includesNone(copy(project, '--help').stdout, 'Not in this install');

  project.cli('add', 'tldr-read-enforcer');
  includesAll(project.read('.claude/settings.json'), 'tldr-read-enforcer');
  assert.equal(receiptOf(project).without, undefined);
});

test('a file that cannot be added leaves nothing behind, and one that is taken out again is kept', () => {
  const project = lightProject();
  project.commit('Add Hookline');
  const refusals = {
    'broken.ts': ['export default {', 'was not added'],
    'slip.ts': [script('PreToolUs() {}'), 'PreToolUse'],
    'idle.ts': [script(''), 'handles no event'],
    'ralph-loop.ts': [script('Stop() {}'), 'Rename your file'],
    'capture-session-event.ts': [script('Stop() {}'), 'already there, and differs'],
  };
  for (const [name, [text, message]] of Object.entries(refusals)) {
    includesAll(project.cliFails('add', project.write(`../${name}`, text)), message);
    assert.equal(project.git('status', '--porcelain'), '');
  }

  const file = project.write('../hello.ts', script("Stop: () => notice('Hello')"));
  project.cli('add', file);
  includesAll(project.cli('add', file), 'already in this install');
  includesAll(project.cli('remove', '--only', 'hello'), 'stays in hooks/');
  assert.equal(project.git('status', '--porcelain'), `M ${AT}/installed.json\n?? ${AT}/hooks/hello.ts`);
  includesNone(project.cli('doctor'), 'hello');
  project.cli('enable', 'hello');
  assert.equal(receiptOf(project).unwired, undefined);
});
