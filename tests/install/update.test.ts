/** Updates from real installs of the earlier releases, and to a later one. */
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { readEntries } from '../../lib/runtime/wiring.ts';
import { CLI, includesAll, includesNone, installedProject, makeProject, projectAt, REPO } from '../support/project.ts';
import { nextPackage, RELEASES, releasedPackage } from '../support/release.ts';

const at = (path) => `.claude/hookline/${path}`;
const script = (name) => at(`hooks/${name}.ts`);
const shipped = (name) => projectAt(REPO).read(`hooks/${name}.ts`);
const backupIn = (said, path) => new RegExp(`up your ${path} as (.*)`).exec(said)[1];
const wiringIn = (file) =>
  Object.fromEntries(readEntries(file).map(({ event, matcher, names }) => [event, [matcher, names.toSorted()]]));

function runFrom(folder, project, ...args) {
  const { status, stdout, stderr } = project.node([folder.at('bin/hookline.mjs'), ...args]);
  assert.equal(status, 0, stderr + stdout);
  return stdout;
}

function installedRelease(commit, ...flags) {
  const project = makeProject({ files: { 'tasks.md': '- [ ] Rows\n- [ ] Columns\n' } });
  fs.mkdirSync(project.at(at('')), { recursive: true });
  fs.symlinkSync(join(REPO, 'node_modules'), project.at(at('node_modules')), 'junction');
  runFrom(releasedPackage(commit), project, 'init', ...flags);
  return project;
}

const MINE = `import { context, defineHook } from '../lib/index.ts';
export default defineHook(import.meta, { SessionStart: () => context('Mine runs') });
`;

for (const [name, commit] of Object.entries(RELEASES)) {
  test(`an install of the ${name} release updates with its data, its own script and our wiring`, () => {
    const project = installedRelease(commit);
    project.fire('SessionStart');
    project.fire('UserPromptSubmit', { prompt: '/remember Indent with tabs' });
    project.fire('UserPromptSubmit', { prompt: '/ralph tasks.md' });
    project.write(script('mine'), MINE);
    const log = project.log();

    includesNone(project.cli('update'), 'Warning');
    assert.deepEqual(wiringIn(project.at('.claude/settings.json')), wiringIn(join(REPO, 'settings.template.json')));
    assert.deepEqual(Object.keys(JSON.parse(project.read(at('package.json'))).dependencies), ['hookline']);
    assert.deepEqual(project.log(), log);
    includesAll(project.cli('learnings'), 'Indent with tabs');
    includesAll(project.fire('Stop').block, '0/2 done');
    includesAll(project.fire('SessionStart', {}, { only: ['mine'] }).context, 'Mine runs');
    project.commit('Update');
    assert.ok(project.git('ls-files', '.claude').split('\n').length <= 80);
    includesAll(project.cli('update'), 'Already up to date');
  });
}

test('edits of a copied library are backed up, and a script that imports from it is named with its line', () => {
  const project = installedRelease(RELEASES.second, '--only', 'session-outcome');
  project.edit(at('lib/text.ts'), /$/, '// Our text.\n');
  project.edit(script('session-outcome'), /\n\/\*\*/, '\n// Reviewed by us.$&');
  project.write(script('mine'), `// Mine\nimport { oneLine } from '../lib/text.ts';\nexport default { oneLine };\n`);

  const said = project.cli('update');
  includesAll(project.read(backupIn(said, 'lib/text.ts')), '// Our text.');
  includesAll(project.cli('diff', '--missed'), '+// Our text.');
  assert.match(said, /mine does not load: .*mine\.ts:2: Could not resolve/);
  includesAll(project.read(script('session-outcome')), '// Reviewed by us.', "from 'hookline'");
  assert.ok(!project.exists(at('lib/text.ts')) && !project.exists(at('bin/light.mjs')));
});

test("a script that the user took off an event stays off the one that replaces it, and the user's matcher stays", () => {
  const project = installedRelease(RELEASES.first, '--only', 'smart-search-router,tldr-read-enforcer');
  const settings = JSON.parse(project.read('.claude/settings.json'));
  const [group] = settings.hooks.PreToolUse;
  group.matcher = 'Read|Bash';
  group.hooks[0].args = group.hooks[0].args.filter((name) => name !== 'smart-search-router');
  project.write('.claude/settings.json', settings);
  project.cli('update');
  includesNone(project.read('.claude/settings.json'), 'smart-search-router');
  assert.deepEqual(wiringIn(project.at('.claude/settings.json')).PreToolUse, ['Read|Bash', ['tldr-read-enforcer']]);
});

const ONLY = ['--only', 'session-register,session-outcome'];
const next = nextPackage();
next.edit('hooks/session-register.ts', '/**', '/** Ours.');
next.edit('hooks/session-outcome.ts', /$/, 'const added = 1;\n');
next.edit('hooks/session-end-cleanup.ts', /$/, '// Newer.\n');

function committedInstall() {
  const project = installedProject({ init: ONLY });
  project.commit('Add Hookline');
  return project;
}

test('an edit is merged in a clone that has no packages, and keeps its line endings', () => {
  const project = committedInstall();
  project.edit(script('session-end-cleanup'), '/**', '/** Theirs.');
  project.edit(script('session-end-cleanup'), /\n/g, '\r\n');
  fs.rmSync(project.at(at('node_modules')), { recursive: true });
  project.commit('Edit');

  includesAll(runFrom(next, project, 'update', '--dry-run'), 'Would merge your edits with ours: hooks/session-end');
  assert.equal(project.git('status', '--porcelain'), '');
  includesAll(runFrom(next, project, 'update'), 'Merged your edits with ours: hooks/session-end-cleanup.ts');
  includesAll(project.read(script('session-end-cleanup')), '/** Theirs.', '// Newer.\r\n');
  assert.equal(project.cli('diff', 'session-end-cleanup').match(/^[-+](?![-+])/gm).length, 2);
  assert.equal(fs.readdirSync(project.at(at(''))).filter((name) => name.endsWith('.tgz')).length, 1);
});

test('an edit that conflicts, or merges into a script that does not compile, is backed up and named', () => {
  const project = committedInstall();
  project.edit(script('session-register'), '/**', '/** Theirs.');
  project.edit(script('session-outcome'), /\n/, '\nconst added = 2;\n');
  const names = ['session-outcome', 'session-register'];
  const theirs = names.map((name) => project.read(script(name)));

  const said = runFrom(next, project, 'update');
  includesAll(said, 'could not be merged: hooks/session-outcome.ts, hooks/session-register.ts');
  for (const [index, name] of names.entries()) {
    assert.equal(project.read(backupIn(said, `hooks/${name}.ts`)), theirs[index]);
    assert.equal(project.read(script(name)), next.read(`hooks/${name}.ts`));
  }
  includesAll(project.cli('diff', 'session-register', '--missed'), '+/** Theirs.');
});

test('--take restores a shipped hook, also from the installed command', () => {
  const project = committedInstall();
  project.edit(script('session-register'), /$/, '// Mine\n');
  const said = runFrom(projectAt(project.at(at(''))), project, 'update', '--take', 'session-register');
  includesAll(project.read(backupIn(said, 'hooks/session-register.ts')), '// Mine');
  assert.equal(project.read(script('session-register')), shipped('session-register'));
  assert.equal(project.git('status', '--porcelain'), '');
});

test('after a pull that changes the pin, the launcher gives the command that installs it', () => {
  const [project, teammate] = [committedInstall(), committedInstall()];
  runFrom(next, project, 'update');
  teammate.fire('SessionStart');
  teammate.write(at('package.json'), project.read(at('package.json')));
  includesAll(teammate.fire('SessionStart', {}, { faulty: true }).notice, 'of another version. Run: npm install');
});

test('a worktree that pins another library than the main checkout is told to install its own', () => {
  const main = committedInstall();
  const tree = projectAt(join(main.home, 'tree'), main.home);
  main.git('worktree', 'add', '-q', tree.root);
  tree.write(script('mine'), MINE);
  assert.equal(tree.fire('SessionStart', {}, { only: ['mine'] }).context, 'Mine runs');
  runFrom(next, main, 'update');
  assert.match(tree.fire('SessionStart', {}, { faulty: true }).notice, /--prefix \.claude\/hookline$/);
});

test('an update that fails changes nothing, and names the cause', () => {
  const project = committedInstall();
  const refused = (command, ...parts) => {
    project.commit('Edit');
    const env = { ...project.env, npm_config_offline: 'true' };
    const args = ['-c', command, 'sh', process.execPath, CLI];
    const { status, stderr } = spawnSync('sh', args, { cwd: project.root, env, encoding: 'utf8' });
    assert.equal(status, 1);
    includesAll(stderr, ...parts);
    assert.equal(project.git('status', '--porcelain'), '');
  };
  refused('"$@" update --take nothing', '"nothing" is neither');
  project.edit(at('package.json'), '"dependencies": {', '"dependencies": { "theirs": "1.0.0",');
  refused('ulimit -f 4; "$@" update', 'EFBIG');
  refused('"$@" update', 'npm could not install', 'nothing was changed');
  project.edit(at('package.json'), /^/, '<<<<<<< HEAD\n');
  refused('"$@" update', 'package.json has conflict markers. Keep either side');
});

test('an update that is killed while npm runs leaves nothing for git to add', async (context) => {
  const project = committedInstall();
  const registry = createServer();
  await once(registry.listen(0, '127.0.0.1'), 'listening');
  context.after(() => registry.close().closeAllConnections());
  const env = { ...project.env, npm_execpath: '', npm_config_registry: `http://127.0.0.1:${registry.address().port}` };
  const options = { cwd: project.root, env, detached: true, stdio: 'ignore' } as const;
  const update = spawn(process.execPath, [next.at('bin/hookline.mjs'), 'update'], options);
  await once(registry, 'request');
  process.kill(-update.pid, 'SIGKILL');
  await once(update, 'exit');

  assert.ok(project.exists('.claude/.hookline-next/package.json'));
  assert.equal(project.git('status', '--porcelain'), '');
  project.fire('SessionStart');
  includesAll(runFrom(next, project, 'update'), 'Refreshed');
  assert.ok(!project.exists('.claude/.hookline-next'));
});
