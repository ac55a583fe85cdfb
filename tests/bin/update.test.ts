/** Updates of a real install of 0.1.0, whose library had another layout, after its user has edited everything. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { wiringOf } from '../../bin/support/install/settings.ts';
import { hashOf } from '../../lib/runtime/packages.cjs';
import { readEntries } from '../../lib/runtime/wiring.ts';
import { CLI, fakeClient, includesAll, includesNone, makeProject, projectAt, REPO } from '../support/project.ts';
import { nextPackage, releasedPackage } from '../support/release.ts';

const at = (path) => `.claude/hookline/${path}`;
const script = (name) => at(`hooks/${name}.ts`);
const wiring = (project) => wiringOf(readEntries(project.at('.claude/settings.json')));
const linkPackages = (project) =>
  fs.symlinkSync(join(REPO, 'node_modules'), project.at(at('node_modules')), 'junction');

const released = releasedPackage('0.1.0');
const HOOKS = fs.readdirSync(released.at('hooks')).map((file) => file.replace('.ts', ''));
const LARGE = Array.from({ length: 60 }, (_, n) => `export function f${n}() {\n${'  work();\n'.repeat(40)}}\n`).join(
  '',
);

const original = makeProject({ files: { 'large.ts': LARGE, 'tasks.md': '- [ ] Rows\n- [ ] Columns\n' } });
fs.mkdirSync(original.at(at('')), { recursive: true });
linkPackages(original);
runFrom(released, original, 'init');
original.commit('Add Hookline');

function runFrom(folder, project, ...args) {
  const { status, stdout, stderr } = project.node([folder.at('bin/hookline.mjs'), ...args]);
  assert.equal(status, 0, stderr + stdout);
  return stdout;
}

function cloneOf(project) {
  const clone = makeProject({ git: false });
  project.git('clone', '-q', '.', clone.root);
  linkPackages(clone);
  return clone;
}

/** It imports internals in every way that there is, and keeps state outside Hookline's folders. */
function addOwnScript(project) {
  project.write(
    at('hooks/mine/helper.ts'),
    `export { termsOf as words } from '../../lib/terms.ts';\nexport * from '../../lib/tools.ts';\n`,
  );
  project.write(
    script('mine'),
    `// Zoë's 🪝
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { updateState } from '../lib/files/state.ts';
import { context, defineHook } from '../lib/index.ts';
import * as markdown from '../lib/markdown.ts';
import type { Run } from '../lib/ralph/run.ts';
import { otherSessions } from '../lib/registry.ts';
import { memoDir } from '../lib/session.ts';
import { makesCommit, words } from './mine/helper.ts';

const require = createRequire(import.meta.url);
const { ensureFolder } = require('../lib/files/folders.cjs');
const status: Run['status'] = 'active';

export default defineHook(import.meta, {
  async SessionStart(_, { session, project }) {
    const { languageOf } = await import('../lib/syntax/languages.ts');
    ensureFolder(join(project.root, 'mine'));
    updateState(join(project.root, 'mine', 'state.json'), () => ({ status }));
    const facts = [markdown.plainText('**bold**'), languageOf('a.py')?.name, makesCommit('git commit'), words('tests')];
    const { live } = await otherSessions(session);
    return context(\`Mine: \${facts.join()},\${live.length >= 0},\${memoDir(project.root, 'x').endsWith('x')}\`);
  },
});
`,
  );
  project.edit('.claude/settings.json', '"session-register",', '"session-register", "mine",');
}

const shortenOutlines = (project) => project.edit(script('tldr-read-enforcer'), '9000', '8000');

/** No script may fail at any event, and each feature has to answer. */
async function playSession(project) {
  const client = fakeClient();
  project.fire('SessionStart', { session_id: 'killed' }, { env: client.env });
  await client.kill();
  includesAll(project.fire('SessionStart').context, 'Mine: bold,python,true,test,true,true');
  includesAll(project.read('mine/state.json'), 'active');
  assert.equal(project.log('killed').find(({ type }) => type === 'session_end').reason, 'killed');

  const read = { tool_name: 'Read', tool_input: { file_path: project.at('large.ts') } };
  const tool_response = { type: 'text', file: { content: LARGE } };
  const answerToRead = () =>
    project.fire('PreToolUse', read).denial || project.fire('PostToolUse', { ...read, tool_response }).stdout;
  includesAll(answerToRead(), 'f59');
  assert.equal(answerToRead(), '');
  project.fire('PreCompact');
  project.fire('SessionStart', { source: 'compact' });
  includesAll(answerToRead(), 'f59');

  includesAll(project.fire('UserPromptSubmit', { prompt: '/remember Indent with tabs' }).notice, 'Remembered');
  includesAll(project.fire('UserPromptSubmit', { prompt: '/ralph tasks.md' }).context, 'Delegate task T1');
  const write = { tool_name: 'Bash', tool_input: { command: 'echo 1 > a.ts' } };
  includesAll(project.fire('PreToolUse', write).denial, 'Delegate task T1');
  project.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'git commit -m x' } });
  project.fire('PostToolUseFailure');
  project.fire('SubagentStop');
  includesAll(project.fire('Stop').block, '0/2 done');
  project.fire('SessionEnd');
  assert.equal(project.log().at(-1).type, 'session_end');
}

function assertSettled(project, update) {
  project.commit('Update');
  includesNone(update(), 'Merged', 'Updated', 'Refreshed', 'Removed', 'Unwired', 'New:');
  assert.equal(project.git('status', '--porcelain'), '');
}

test('edits of every hook and of the library are merged, and merged again by a later release', async () => {
  const project = cloneOf(original);
  for (const name of HOOKS) project.edit(script(name), /$/, '// Reviewed by us.\n');
  shortenOutlines(project);
  project.edit(script('session-outcome'), /\n/g, '\r\n');
  project.edit(at('lib/terms.ts'), /$/, "\nexport const OURS = 'words';\n");
  project.edit(at('lib/registry.ts'), /^/, '// Our registry.\n');
  addOwnScript(project);
  project.edit(at('hooks/mine/helper.ts'), 'termsOf as', 'OURS, termsOf as');
  project.commit('Edit');

  const foretold = project.cli('update', '--dry-run');
  assert.equal(project.git('status', '--porcelain'), '');
  const said = project.cli('update');
  const merged = (text) => /erged? your edits with ours: (.*)/.exec(text)[1];
  assert.equal(merged(foretold), merged(said));
  includesAll(said, 'New: session-archive keeps', 'disable session-archive');
  includesAll(said, 'lib/terms.ts (now lib/features/words/terms.ts)', 'memory-awareness at SessionStart');
  includesNone(said, 'could not be merged', 'Warning');
  for (const name of HOOKS.filter((each) => !['tldr-read-enforcer', 'session-outcome'].includes(each))) {
    assert.equal(project.read(script(name)), `${projectAt(REPO).read(`hooks/${name}.ts`)}// Reviewed by us.\n`);
  }
  assert.doesNotMatch(project.read(script('session-outcome')), /[^\r]\n/);
  assert.ok(!wiring(project).SessionStart.includes('memory-awareness') && !project.exists(at('lib/terms.ts')));
  assert.match(project.cli('list'), /tldr-read-enforcer +on, edited/);
  await playSession(project);
  assertSettled(project, () => project.cli('update'));

  const teammate = cloneOf(project);
  const diff = teammate.node([teammate.at(at('bin/hookline.mjs')), 'diff', 'tldr-read-enforcer']).stdout;
  assert.deepEqual(diff.match(/^[-+](?![-+])( +maxChars|\/\/)?/gm), ['-    maxChars', '+    maxChars', '+//']);

  const later = nextPackage();
  later.edit('hooks/tldr-read-enforcer.ts', /$/, '// Newer.\n');
  fs.rmSync(teammate.at(script('mine')));
  fs.rmSync(teammate.at(at('hooks/mine')), { recursive: true });
  includesAll(runFrom(later, teammate, 'update'), 'Merged your edits with ours: hooks/tldr-read-enforcer.ts\n');
  includesAll(teammate.read(script('tldr-read-enforcer')), '8000', '// Newer.\n// Reviewed by us.\n');
  assert.ok(project.exists(at('retired')) && !teammate.exists(at('retired')));
});

test('unedited wiring moves to answers after the tool, and wiring of the user stays', () => {
  const read = (project) =>
    project.fire('PreToolUse', { tool_name: 'Read', tool_input: { file_path: project.at('large.ts') } }).denial;
  const eventsOf = (project, name) =>
    Object.keys(wiring(project)).filter((event) => wiring(project)[event].includes(name));
  const settingsOf = (project) => JSON.parse(project.read('.claude/settings.json'));

  const unedited = cloneOf(original);
  unedited.cli('update');
  assert.deepEqual([eventsOf(unedited, 'smart-search-router'), read(unedited)], [['PostToolUse'], '']);
  assert.doesNotMatch(settingsOf(unedited).hooks.PreToolUse[0].matcher, /Read|Grep|Glob/);

  const edited = cloneOf(original);
  const settings = settingsOf(edited);
  const [group] = settings.hooks.PreToolUse;
  group.matcher = 'Read|Bash';
  group.hooks[0].args = group.hooks[0].args.filter((name) => name !== 'smart-search-router');
  edited.write('.claude/settings.json', settings);
  edited.cli('update');
  assert.deepEqual(eventsOf(edited, 'smart-search-router'), []);
  includesAll(read(edited), 'f59');
});

test('every hook that collides is kept, works, type-checks and is told what it misses', async () => {
  const project = cloneOf(original);
  const next = nextPackage();
  for (const name of HOOKS) {
    project.edit(script(name), '/**', '/** Theirs.');
    next.edit(`hooks/${name}.ts`, '/**', '/** Ours.');
  }
  shortenOutlines(project);
  addOwnScript(project);

  const said = runFrom(next, project, 'update');
  includesAll(said, ...HOOKS.map((name) => `\n  ${name}: `), 'follows no link', 'Our changes at line', '--take NAME');
  includesNone(said, 'Warning');
  assert.ok(wiring(project).SessionStart.includes('memory-awareness'));
  const tsc = project.node([join(REPO, 'node_modules/typescript/bin/tsc'), '-p', project.at(at(''))]);
  assert.equal(tsc.stdout, '');
  await playSession(project);
  assertSettled(project, () => runFrom(next, project, 'update'));
  assert.equal(project.cli('diff', 'ralph-loop').match(/^[-+](?![-+])/gm).length, 2);
  includesAll(project.cli('diff', 'ralph-loop', '--missed'), '+/** Ours.');

  const theirs = project.read(script('memory-awareness'));
  const taken = runFrom(next, project, 'update', '--take', 'memory-awareness', '--take', 'hooks/ralph-loop.ts');
  assert.equal(project.read(/memory-awareness.ts, with a backup of yours in (.*)/.exec(taken)[1]), theirs);
  assert.equal(project.read(script('ralph-loop')), next.read('hooks/ralph-loop.ts'));
  assert.ok(!wiring(project).SessionStart.includes('memory-awareness'));

  // This release no longer touches the user's line, so the merge starts from 0.1.0 and succeeds.
  includesAll(project.cli('update'), 'Merged your edits');
  const sortedLines = (text) => text.split('\n').sort();
  const latest = projectAt(REPO).read('hooks/session-register.ts').replace('/**', '/** Theirs.');
  assert.deepEqual(sortedLines(project.read(script('session-register'))), sortedLines(latest));

  project.cli('remove');
  assert.deepEqual(fs.readdirSync(project.at(at(''))), ['hooks', 'package.json']);
});

test('an update that would break something changes nothing, and says how to go on', () => {
  const project = cloneOf(original);
  const refused = (args, ...parts) => {
    project.commit('Edit');
    const { status, stderr } = project.node([CLI, ...args], { env: { npm_config_offline: 'true' } });
    assert.equal(status, 1);
    includesAll(stderr, ...parts);
    assert.equal(project.git('status', '--porcelain', '--ignored'), `!! ${at('node_modules')}`);
    project.git('reset', '-q', '--hard', 'HEAD^');
  };

  project.edit(at('lib/session.ts'), "'sessions')", "'our-sessions')");
  refused(['init'], 'Nothing was changed', '--take lib/session.ts');

  project.write('.claude/helper.ts', "export { termsOf } from './hookline/lib/terms.ts';");
  project.write(script('outer'), "import { termsOf } from '../../helper.ts';\nexport default { termsOf };");
  project.write(script('broken'), 'process.exit();');
  project.write(
    script('computed'),
    "import { statSync } from 'node:fs';\nexport default statSync(import.meta.dirname + '/../lib/grep.ts');",
  );
  refused(['update', '--dry-run'], 'hooks/computed.ts: ENOENT', 'hooks/outer.ts: a file outside', 'lib/terms.ts');

  project.edit(at('package.json'), '"dependencies": {', '"dependencies": { "theirs": "1.0.0",');
  refused(['update'], 'npm could not install', 'nothing was changed');

  project.edit(at('package.json'), /^/, '<<<<<<< HEAD\n');
  refused(['update'], 'package.json has conflict markers. Keep either side');
  refused(['update', '--take', 'nothing'], '"nothing" is neither');
});

test('a swap that was killed is undone before anything else', () => {
  const project = cloneOf(original);
  const entries = [
    ['lib/git.ts', hashOf('newer')],
    ['lib/new.ts', hashOf('new')],
  ];
  project.write('.claude/.hookline-undo/journal.json', { v: 1, entries });
  project.write('.claude/.hookline-undo/0', project.read(at('lib/git.ts')));
  project.write(at('lib/git.ts'), 'newer');
  project.write(at('lib/new.ts'), 'new');
  project.cliFails('update', '--take', 'nothing');
  assert.equal(project.git('status', '--porcelain'), '');
});
