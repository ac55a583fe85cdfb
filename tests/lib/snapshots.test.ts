/** Snapshots and commits must never delete or commit what is the user's own. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { type Change, changesBetween, commitChanges, takeSnapshot } from '../../lib/features/snapshots/index.ts';
import { ownFolder } from '../../lib/files/own.cjs';
import { ralphIn } from '../support/ralph.ts';

function repository(files: Record<string, string>) {
  const { project } = ralphIn(files);
  const { root } = project;
  const place = { root, store: ownFolder(root, '.claude/state', { ignoresItself: true }) };
  const git = (...args: string[]): string =>
    execFileSync('git', args, { cwd: root, env: project.env, encoding: 'utf8' });
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('config', 'commit.gpgSign', 'false');
  git('config', 'core.hooksPath', '.git/hooks');

  let start: string | undefined;
  async function changesBy(work: () => unknown): Promise<Change[]> {
    start = await takeSnapshot(place);
    work();
    return (await changesBetween(place, start, await takeSnapshot(place))) ?? [];
  }
  const rewrite = { path: 'todo.md', edit: async () => {} };
  const commit = (changes: Change[]) => commitChanges(place, { message: 'Task', changes, start, rewrite, seconds: 60 });
  const hook = (script: string) => chmodSync(project.write('.git/hooks/pre-commit', `#!/bin/sh\n${script}\n`), 0o755);
  return { project, root, git, changesBy, commit, hook };
}

const pathsOf = (changes: Change[]): string[] => changes.map(({ path }) => path).sort();

test('a file that begins or ceases to be ignored is no change', async () => {
  const { project, changesBy } = repository({ '.gitignore': '' });
  for (const path of ['.env', 'data/deep/db', 'logs/a.log']) project.write(path, 'mine');
  project.write('data/large', 'x'.repeat(9 << 20));
  for (const rules of ['.env\ndata/\n*.log\n', ''])
    assert.deepEqual(pathsOf(await changesBy(() => project.write('.gitignore', rules))), ['.gitignore']);
});

test('files that really come or go beside ignored ones count', async () => {
  const { project, root, changesBy } = repository({ '.gitignore': '*.log\nnew/\n' });
  for (const path of ['logs/deep/a.log', 'old/gone', 'old/kept']) project.write(path, 'x');
  const changes = await changesBy(() => {
    project.write('.gitignore', '*.log\nold/\n');
    for (const path of ['logs/index.js', 'logs/deep/index.js', 'new/file']) project.write(path, 'x');
    rmSync(join(root, 'old/gone'));
  });
  assert.deepEqual(pathsOf(changes), ['.gitignore', 'logs/deep/index.js', 'logs/index.js', 'new/file', 'old/gone']);
});

test('a file that a later attempt had git ignore is not committed', async () => {
  const { project, git, changesBy, commit } = repository({ '.gitignore': '' });
  const first = await changesBy(() => project.write('build/out', 'x'));
  const second = await changesBy(() => project.write('.gitignore', 'build/\n'));
  await commit([...first, ...second]);
  assert.equal(git('show', '--name-only', '--format='), '.gitignore\n');
});

test("a commit is taken back only if a hook staged the user's edits", async () => {
  const { project, git, changesBy, commit, hook } = repository({ a: '1\n2\n', b: '1\n' });
  hook('for f in $(git diff --cached --name-only); do echo formatted >> $f; git add $f; done');
  project.write('a', '1\n2\nmine\n');
  await commit(await changesBy(() => project.write('b', 'task\n')));
  assert.equal(git('show', 'HEAD:b'), 'task\nformatted\n');

  const head = git('rev-parse', 'HEAD');
  await assert.rejects(commit(await changesBy(() => project.write('a', 'task\n2\nmine\n'))), /staged a, .* taken back/);
  assert.equal(git('rev-parse', 'HEAD'), head);
  assert.equal(git('status', '--short', 'a', 'b'), ' M a\n');
});

test('an untracked file that the task moved is not committed', async () => {
  const { project, root, git, changesBy, commit } = repository({ old: 'x\n' });
  project.write('draft', 'mine\n');
  const moved = await changesBy(() => renameSync(join(root, 'draft'), join(root, 'final')));
  await assert.rejects(commit(moved), /uncommitted work in draft/);

  const committedByWorker = await changesBy(() => [git('rm', 'old'), git('commit', '-m', 'Remove')]);
  assert.equal(await commit(committedByWorker), undefined);
});

test('an ignored file that the task moved into sight is not committed', async () => {
  const { project, changesBy, commit } = repository({ '.gitignore': '.env\n' });
  project.write('.env', 'mine\n');
  const moved = await changesBy(() => renameSync(project.at('.env'), project.at('settings.ini')));
  await assert.rejects(commit(moved), /uncommitted work in \.env/);
});

test("a copy of the user's uncommitted or ignored text is not committed, and a copy of committed text is", async () => {
  const text = (word: string) => Array.from({ length: 20 }, (_, n) => `${word} line ${n}\n`).join('');
  const { project, git, changesBy, commit } = repository({ '.gitignore': '.env\n', code: text('old') });
  project.write('draft', text('draft'));
  project.write('.env', 'PASSWORD=only-the-user-knows\n');
  project.write('code', `${text('old')}a line that the user is still writing\n`);
  project.write('mine/__init__.py', '# package\n');
  for (const [source, more] of [
    ['draft', 'more\n'],
    ['.env', ''],
    ['code', ''],
  ]) {
    const changes = await changesBy(() => project.write('copy', project.read(source) + more));
    await assert.rejects(commit(changes), { message: `its changes build on uncommitted work in ${source}` });
    rmSync(project.at('copy'));
  }
  await commit(
    await changesBy(() => [project.write('copy', text('old')), project.write('new/__init__.py', '# package\n')]),
  );
  assert.equal(git('show', '--name-only', '--format='), 'copy\nnew/__init__.py\n');
});

test('a hook that fails in silence is named as the likely reason', async () => {
  const { project, changesBy, commit, hook } = repository({ a: '1\n' });
  hook('exit 1');
  await assert.rejects(commit(await changesBy(() => project.write('a', '2\n'))), /exited with 1 .* commit hook/);
});
