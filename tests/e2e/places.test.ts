/** Installs whose folders the real client sees at other paths than `init` did. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { includesAll, installedProject, makeProject, projectAt, REPO, tempFolder } from '../support/project.ts';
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
