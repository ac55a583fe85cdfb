/** The project's own linters, run for real, stay clean. */

import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { listIn } from '../../bin/support/install/ignore-lists.ts';
import { usesOf } from '../../bin/support/install/linters.ts';
import { includesAll, includesNone, makeProject, REPO } from '../support/project.ts';
import { RELEASES, releasedPackage } from '../support/release.ts';

const TOOLS = {
  prettier: ['prettier/bin/prettier.cjs', '--check', '.'],
  biome1: ['biome1/bin/biome', 'check', '--error-on-warnings', '.'],
  biome2: ['@biomejs/biome/bin/biome', 'check', '--error-on-warnings', '.'],
  eslint9: ['eslint9/bin/eslint.js', '--max-warnings=0', '.'],
  eslint10: ['eslint/bin/eslint.js', '--max-warnings=0', '.'],
  tsc: ['typescript5/bin/tsc', '--noEmit'],
};

function assertClean(project, ...tools) {
  for (const tool of tools) {
    const [program, ...args] = TOOLS[tool];
    const { status, stdout, stderr } = project.node([join(REPO, 'node_modules', program), ...args]);
    assert.equal(status, 0, `${tool}: ${stdout}${stderr}`);
  }
}

/** Installs, and leaves what a session and a shared learning leave. */
function installAndUse(project, ...flags) {
  const said = project.install('--only', 'periodic-extract', ...flags);
  project.write('.claude/state/hookline/.gitignore', '*\n');
  project.write('.claude/state/hookline/unformatted.json', { v: 1, list: [1, 2] });
  return said;
}

const ESLINT = 'export default [\n\t{\n\t\trules: { "no-undef": "error" },\n\t},\n\t{ files: ["**/*.js"] },\n];\n';
const manifest = (devDependencies) => `${JSON.stringify({ devDependencies }, null, '\t')}\n`;
const common = { '.prettierrc': 'useTabs: true\nproseWrap: always\n', 'eslint.config.mjs': ESLINT };

test('Prettier, Biome 1 and ESLint 9 stay clean, and remove takes back what that took', () => {
  const project = makeProject({
    files: {
      ...common,
      'package.json': manifest({ '@biomejs/biome': '^1.9.4', eslint: '^9.0.0' }),
      'biome.json': '{\n\t"files": { "ignore": ["dist"] }\n}\n',
      'tsconfig.json': '{ "include": ["**/*"] }\n',
      'index.ts': 'export const one = 1;\n',
    },
  });
  const installed = installAndUse(project);
  includesNone(installed, 'Warning');
  includesAll(installed, 'Commit .claude/ and biome.json and eslint.config.mjs');
  project.write('.claude/hookline-learnings/a.json', { v: 1, text: 'Shared' });
  assertClean(project, 'prettier', 'biome1', 'eslint9', 'tsc');
  assert.ok(!project.exists('.prettierignore'));
  includesAll(project.git('check-attr', 'linguist-vendored', '.claude/hookline/lib/index.ts'), ': set');

  includesNone(project.cli('doctor'), 'warning');
  includesAll(project.cli('remove'), 'no longer skip what is kept');
  assert.equal(project.git('status', '--porcelain', '-uall'), '?? .claude/hookline-learnings/a.json');
});

test('the line for ESLint 9 goes into each usual form of config, and comes out again', () => {
  const project = makeProject({ files: { '.claude/hookline/bad.js': 'unknown();\n' } });
  const rules = "{ files: ['**/*.js'], rules: { 'no-undef': 'error' } }";
  const helper = 'const defineConfig = (...all) => all.flat();\nconst ts = { config: defineConfig };\n';
  for (const config of [
    `export default [${rules}];\n`,
    `${helper}export default defineConfig([\r\n  ${rules},\r\n]);\n`,
    `${helper}export default ts.config(\n  ${rules},\n);\n`,
    `const config = [\n  ${rules},\n];\n\nexport default config;\n`,
    `const make = async (own) => [own]\r\nexport default make(${rules})\r\n`,
    `export default ${rules};`,
  ]) {
    const { add, takeBack } = listIn('eslint.config.mjs');
    project.write('eslint.config.mjs', add(config));
    assertClean(project, 'eslint9');
    assert.equal(takeBack(add(config), 'line'), config);
  }
});

test('an ESLint 9 config that computes its list stays clean, and keeps its rules', () => {
  const make = 'export default async ({ rules }) => [{ rules }];\n';
  const config = 'import make from "./make.mjs";\n\nexport default make({\n  rules: { "no-undef": "error" },\n});\n';
  const project = makeProject({ files: { 'eslint.config.mjs': config, 'make.mjs': make, '.prettierrc': '{}\n' } });
  includesNone(installAndUse(project), 'Warning');
  assertClean(project, 'eslint9', 'eslint10', 'prettier');
  includesNone(project.cli('doctor'), 'warning');
  project.write('bad.js', 'unknown();\n');
  assert.throws(() => assertClean(project, 'eslint9'), /no-undef/);
  project.cli('remove');
  assert.equal(project.read('eslint.config.mjs'), config);
});

test('the item for a CommonJS config that computes its list is printed', () => {
  const config = "module.exports = require('./make.cjs')();\n";
  const project = makeProject({ files: { 'eslint.config.cjs': config } });
  includesAll(installAndUse(project), "In eslint.config.cjs, add { ignores: ['**/.claude/hookline/'] }");
  assert.equal(project.read('eslint.config.cjs'), config);
});

test('a local install keeps Prettier, Biome 2 and ESLint 10 clean, with nothing to commit', () => {
  const project = makeProject({
    files: {
      ...common,
      '.prettierignore': 'dist\n',
      'package.json': manifest({ '@biomejs/biome': '2.6.11', eslint: '^10.0.0' }),
      'biome.json': '{}\n',
    },
  });
  includesNone(installAndUse(project, '--local'), 'Warning');
  assertClean(project, 'prettier', 'biome2', 'eslint10');
  assert.equal(project.git('status', '--porcelain'), '');
  project.cli('remove');
  assert.equal(project.git('status', '--porcelain', '--ignored'), '!! .claude/');
  assert.ok(!project.exists('.claude/biome.json') && !project.exists('.claude/.prettierrc.json'));
});

test('a Biome 1 config stays as Biome lays it out, wherever our item has to go', () => {
  const long = JSON.stringify('x'.repeat(58));
  const configs = {
    empty: ['object', '{}\n'],
    noFiles: ['object', '{\n\t"linter": { "enabled": true }\n}\n'],
    noList: ['list', '{\n\t"files": {\n\t\t"maxSize": 9999\n\t}\n}\n'],
    inlineFiles: ['list', '{\n\t"files": { "maxSize": 9999 }\n}\n'],
    emptyList: ['line', '{\n\t"files": {\n\t\t"ignore": []\n\t}\n}\n'],
    onLines: ['line', `{\n\t"files": {\n\t\t"ignore": [\n\t\t\t${long},\n\t\t\t${long}\n\t\t]\n\t}\n}\n`],
  };
  const project = makeProject({ git: false });
  const { add, takeBack } = listIn('biome.json');
  for (const [name, [made, before]] of Object.entries(configs)) {
    assert.ok(JSON.parse(add(before)).files.ignore.includes('.claude'));
    assert.equal(takeBack(add(before), made), before);
    project.write(`${name}.json`, add(before));
  }
  assertClean(project, 'biome1');
});

test('the item for a Biome 1 list that has no room on its line is printed', () => {
  const config = `{\n\t"files": {\n\t\t"ignore": ["${'x'.repeat(58)}"]\n\t}\n}\n`;
  const project = makeProject({ files: { 'biome.json': config } });
  includesAll(installAndUse(project), 'In biome.json, add ".claude" to files.ignore');
  assert.equal(project.read('biome.json'), config);
});

test('Prettier gets a line where a script names its config', () => {
  const scripts = { lint: 'prettier --config .prettierrc --check .' };
  const project = makeProject({ files: { '.prettierrc': '{}\n', 'package.json': { scripts } } });
  installAndUse(project);
  const args = [join(REPO, 'node_modules', TOOLS.prettier[0]), '--config', '.prettierrc', '--check', '.'];
  includesNone(project.node(args).stderr, '.claude');
  project.cli('remove');
  assert.ok(!project.exists('.prettierignore'));
});

test('remove takes back the lines that an earlier release added', () => {
  const files = { '.prettierignore': 'dist', 'package.json': manifest({ '@biomejs/biome': '^1.9.4' }) };
  const project = makeProject({ files });
  fs.mkdirSync(project.at('.claude/hookline'), { recursive: true });
  fs.symlinkSync(join(REPO, 'node_modules'), project.at('.claude/hookline/node_modules'), 'junction');
  project.node([releasedPackage(RELEASES.second).at('bin/hookline.mjs'), 'init']);
  includesAll(project.read('.prettierignore') + project.read('biome.json'), '.claude/', '".claude"');
  project.cli('update');
  project.cli('remove');
  assert.equal(project.git('status', '--porcelain'), '');
});

test("Prettier's -c names no config, and ESLint's does", () => {
  const scripts = { lint: 'eslint -c other.mjs . && prettier -c src' };
  const { root } = makeProject({ files: { 'package.json': { scripts } } });
  assert.deepEqual([usesOf(root, 'prettier')[0].namesConfig, usesOf(root, 'eslint')[0].namesConfig], [false, true]);
});
