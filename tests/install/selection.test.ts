/** `init --only`, `add` and `remove --only`. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { filesUnder, includesAll, includesNone, installedProject } from '../support/project.ts';

const AT = '.claude/hookline';
const smallProject = () => installedProject({ init: ['--only', 'capture-session-event'] });
const copy = (project, ...args) => project.node([`${AT}/bin/hookline.mjs`, ...args]);
const receiptOf = (project) => JSON.parse(project.read(`${AT}/installed.json`));
const script = (body) =>
  `import { defineHook, notice } from 'hookline';\nexport default defineHook(import.meta, { ${body} });\n`;

test('the installed command adds a hook with those that it needs, and takes them out again', () => {
  const project = smallProject();
  const [files, settings] = [receiptOf(project).files, project.read('.claude/settings.json')];
  includesAll(project.cliFails('add', 'memory-awarenes'), 'Did you mean "memory-awareness"?');
  const { stdout } = copy(project, 'add', 'memory-awareness');
  includesAll(stdout, 'came with memory-awareness: periodic-extract');
  includesNone(stdout, 'Installed');

  includesAll(project.cliFails('remove', '--only', 'periodic-extract'), 'needed by memory-awareness', '--only');
  copy(project, 'remove', '--only', 'memory-awareness,periodic-extract,pre-compact-extract');
  assert.deepEqual(receiptOf(project).files, files);
  assert.deepEqual(JSON.parse(project.read('.claude/settings.json')), JSON.parse(settings));
  includesAll(project.cliFails('remove', '--only', 'capture-session-event'), 'would leave no hook');
});

test('a hook that was taken out stays out until it is added again', () => {
  const project = installedProject();
  project.edit(`${AT}/hooks/tldr-read-enforcer.ts`, /$/, '// mine\n');
  includesAll(copy(project, 'remove', '--only', 'tldr-read-enforcer').stdout, 'Your edited file is kept');
  const [backup] = filesUnder(project.at('.claude/state/hookline/backups'));
  includesAll(project.read(backup), '// mine');

  project.cli('update');
  project.cli('init', '--only', 'capture-session-event');
  assert.ok(!project.exists(`${AT}/hooks/tldr-read-enforcer.ts`));
  includesNone(project.read('.claude/settings.json'), 'tldr-read-enforcer');

  project.cli('add', 'tldr-read-enforcer');
  includesAll(project.read('.claude/settings.json'), 'tldr-read-enforcer');
  assert.equal(receiptOf(project).without, undefined);
});

test('a file that cannot be added leaves nothing behind, and one that is taken out again is kept', () => {
  const project = smallProject();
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
