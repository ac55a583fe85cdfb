/** The plugin's files are in step with what they are derived from. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { typedText } from '../../lib/features/transcript/index.ts';
import { pluginFiles } from '../support/plugin.ts';
import { REPO } from '../support/project.ts';

test("the plugin's wiring, commands and manifests are as generated", () => {
  const commands = readdirSync(join(REPO, 'plugin/commands')).map((name) => `plugin/commands/${name}`);
  for (const path of new Set([...Object.keys(pluginFiles), ...commands])) {
    assert.equal(readFileSync(join(REPO, path), 'utf8'), pluginFiles[path], `${path}: npx tsx tests/support/plugin.ts`);
  }
});

test("the marketplace's folder links to the code, and has no lockfile", () => {
  const links = ['bin', 'hooks', 'lib', 'package.json', 'settings.template.json'];
  const expected = [...links, '.claude-plugin', 'commands', 'hooks.json'];
  assert.deepEqual(readdirSync(join(REPO, 'plugin')).sort(), expected.sort());
  for (const name of links) assert.equal(realpathSync(join(REPO, 'plugin', name)), join(REPO, name));
});

test("the plugin's commands read as the short ones, in a prompt and in a transcript", () => {
  const recorded = '<command-name>/hookline:ralph</command-name>\n<command-args>prd.json</command-args>';
  assert.deepEqual(['/hookline:remember Use tabs', recorded, '/other:ralph', 'Try /hookline:ralph'].map(typedText), [
    '/remember Use tabs',
    '/ralph prd.json',
    '/other:ralph',
    'Try /hookline:ralph',
  ]);
});
