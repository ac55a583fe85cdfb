/** What snapshots see as a change, and how changes are made in the user's files. */
import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  applyChanges,
  type Change,
  changesBetween,
  reversed,
  takeSnapshot,
} from '../../lib/features/snapshots/index.ts';
import { ownFolder } from '../../lib/files/own.cjs';
import { makeProject } from '../support/project.ts';

function repository(files: Record<string, string>) {
  const project = makeProject({ files });
  const { root } = project;
  const place = { root, store: ownFolder(root, '.claude/state', { ignoresItself: true }) };
  async function changesBy(work: () => unknown): Promise<Change[]> {
    const start = await takeSnapshot(place);
    work();
    return (await changesBetween(place, start, await takeSnapshot(place))) ?? [];
  }
  return { project, root, place, changesBy };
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

test('a file that becomes a folder, a folder that becomes a file, and one that becomes a link are ordinary changes', async () => {
  const { project, changesBy } = repository({ config: 'a', 'docs/a': 'b', 'old/a': 'c', 'new/a': 'c' });
  const changes = await changesBy(() => {
    for (const path of ['config', 'docs', 'old']) rmSync(project.at(path), { recursive: true });
    project.write('config/default', 'a');
    project.write('docs', 'b');
    symlinkSync('new', project.at('old'));
  });
  assert.deepEqual(pathsOf(changes), ['config', 'config/default', 'docs', 'docs/a', 'old', 'old/a']);
  assert.ok(changes.every(({ isOpaque }) => !isOpaque));
});

test('changes are undone and redone across a file that becomes a folder', async () => {
  const { project, place, changesBy } = repository({ config: 'a' });
  const changes = await changesBy(() => [rmSync(project.at('config')), project.write('config/default', 'b')]);
  await applyChanges(place, reversed(changes));
  assert.equal(project.git('status', '--short'), '');
  await applyChanges(place, changes);
  assert.equal(project.read('config/default'), 'b');
});

test('when an ignored file is in the way of the last change, the earlier ones are undone', async () => {
  const { project, place, changesBy } = repository({ a: 'old', gone: 'old' });
  const changes = await changesBy(() => [
    project.write('a', 'new'),
    rmSync(project.at('gone')),
    project.write('z', 'new'),
  ]);
  await applyChanges(place, reversed(changes));
  project.write('.git/info/exclude', 'z\n');
  project.write('z', 'mine');
  await assert.rejects(applyChanges(place, changes), /z is in the way/);
  assert.deepEqual([project.git('status', '--short'), project.read('z')], ['', 'mine']);
});

test('a file that is saved while changes are being prepared is not overwritten', async () => {
  const { project, place, changesBy } = repository({ a: 'old' });
  const changes = await changesBy(() => project.write('a', 'new'));
  const saving = applyChanges(place, reversed(changes), async () => project.write('a', 'mine, just now'));
  await assert.rejects(saving, /a was saved at the same moment/);
  assert.equal(project.read('a'), 'mine, just now');
});
