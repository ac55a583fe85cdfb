/** Installs that the real client sees at other paths than `init` did, from a worktree, or with another PATH. */
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import {
  CLI,
  includesAll,
  includesNone,
  installedProject,
  makeProject,
  projectAt,
  REPO,
  tempFolder,
} from '../support/project.ts';
import { RELEASES, releasedPackage } from '../support/release.ts';

const ONLY = ['--only', 'capture-session-event'];

function moved(folder) {
  const to = join(tempFolder(), 'mounted here');
  fs.renameSync(folder, to);
  return to;
}

async function assertLogsASession(project, settings) {
  const { id, hooks } = await runClient(project, 'Hello', {}, settings);
  assert.deepEqual(hooks.map(({ stderr }) => stderr).filter(Boolean), []);
  assert.deepEqual(
    project.log(id).map(({ type }) => type),
    ['session_start', 'session_end'],
  );
}

test('a user-wide install runs when its home is at another path', async () => {
  const { root, home } = installedProject({ init: ['--user', ...ONLY] });
  const project = projectAt(root, moved(home));
  await assertLogsASession(project);
  includesAll(project.cli('doctor'), 'Hookline is working');
});

test('a user-wide install runs when CLAUDE_CONFIG_DIR names its folder', async () => {
  const project = installedProject({ init: ['--user', ...ONLY] });
  await assertLogsASession(project, { env: { CLAUDE_CONFIG_DIR: moved(join(project.home, '.claude')) } });
});

test('update lets a released user-wide install run in a home at any path', async () => {
  const project = makeProject();
  const install = join(project.home, '.claude/hookline');
  fs.mkdirSync(install, { recursive: true });
  fs.symlinkSync(join(REPO, 'node_modules'), join(install, 'node_modules'), 'junction');
  assert.equal(
    project.node([releasedPackage(RELEASES.second).at('bin/hookline.mjs'), 'init', '--user', ...ONLY]).status,
    0,
  );
  const updated = projectAt(project.root, moved(project.home));
  updated.cli('update', '--user');
  await assertLogsASession(projectAt(project.root, moved(updated.home)));
});

test('a local install runs when its project is at another path, and in worktrees', async (t) => {
  const original = makeProject();
  original.install('--local', ...ONLY);

  await t.test('a worktree beside the project', async () => {
    const tree = projectAt(join(tempFolder(), 'tree'), original.home);
    original.git('worktree', 'add', '-q', tree.root);
    await assertLogsASession({ ...tree, log: original.log });
  });
  const project = projectAt(moved(original.root), original.home);
  await t.test('the moved project', () => assertLogsASession(project));
  await t.test('a worktree that the client makes there', () =>
    assertLogsASession(project, { args: ['--worktree', 'x'] }),
  );
});

test('two sides that see a project at different paths keep their own bundles and their own hookline program', () => {
  const host = installedProject({ init: ONLY });
  function start(side, env) {
    const file = join(tempFolder(), 'env.sh');
    side.fire('SessionStart', {}, { env: { CLAUDE_ENV_FILE: file, ...env } });
    return file;
  }
  const ofHost = start(host);
  const container = projectAt(moved(host.root), host.home);
  start(container);
  fs.renameSync(container.root, host.root);

  const sessions = execSync(`. '${ofHost}' && hookline sessions`, { cwd: host.root, env: host.env, encoding: 'utf8' });
  includesAll(sessions, 's1');
  start(host, { ESBUILD_BINARY_PATH: '/bin/false' });
});

test('init and doctor name the link that gives a client the Node of a version manager', async () => {
  const project = makeProject();
  const [nvm, system] = [join(project.home, '.nvm/versions/node/v20/bin'), tempFolder()];
  fs.mkdirSync(nvm, { recursive: true });
  fs.symlinkSync(process.execPath, join(nvm, 'node'));
  for (const program of ['git', 'tar', 'gzip']) {
    fs.symlinkSync(execSync(`command -v ${program}`, { encoding: 'utf8' }).trim(), join(system, program));
  }
  const inShell = (...args) => project.node([CLI, ...args], { env: { PATH: `${nvm}:${system}` } }).stdout;
  const [cure, node] = /sudo ln -s (.+) \/usr\/local\/bin\/node/.exec(inShell('init', ...ONLY));
  includesAll(inShell('doctor'), cure);
  const fromDesktop = { env: { PATH: system } };
  assert.deepEqual(project.log((await runClient(project, 'Hello', {}, fromDesktop)).id), []);

  fs.symlinkSync(resolve('/usr/local/bin', node), join(system, 'node'));
  await assertLogsASession(project, fromDesktop);
  includesNone(inShell('doctor'), 'ln -s');
});

test("a PATH in the user's settings gives a client its Node", async () => {
  const project = installedProject({ init: ONLY });
  project.write(join(project.home, '.claude/settings.json'), { env: { PATH: process.env.PATH } });
  await assertLogsASession(project, { env: { PATH: tempFolder() } });
});

test('init and doctor say that a new worktree has no hooks, for as long as that is so', async () => {
  const origin = makeProject();
  origin.git('config', 'receive.denyCurrentBranch', 'ignore');
  const project = projectAt(origin.at('../clone'), origin.home);
  origin.git('clone', '-q', '.', project.root);
  const advice = "push to origin's default branch";
  const hooksIn = async (name) => (await runClient(project, 'Hello', {}, { args: ['--worktree', name] })).hooks.length;

  includesAll(project.install(...ONLY), advice);
  project.commit('Add Hookline');
  assert.equal(await hooksIn('x'), 0);
  includesAll(project.cli('doctor'), advice, 'a new worktree has no hooks');

  project.write('.claude/settings.local.json', { worktree: { baseRef: 'head' } });
  assert.notEqual(await hooksIn('y'), 0);
  includesNone(project.cli('doctor'), 'worktree has no hooks');
  fs.rmSync(project.at('.claude/settings.local.json'));

  project.git('push', '-q');
  assert.notEqual(await hooksIn('z'), 0);
  includesNone(project.cli('doctor'), 'worktree has no hooks');
});
