import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { fakeClient, includesAll, includesNone, makeProject } from '../support/project.ts';
import { longSource } from '../support/sources.ts';

const DEFINITION = 'export function parseConfig(text: string) {\n  return JSON.parse(text);\n}\n';
const project = makeProject({
  files: {
    'src/config.ts': DEFINITION,
    'src/main.ts':
      "import { parseConfig } from './config';\n// parseConfig(x) in a comment\nexport function main() {\n  parseConfig('1');\n  parseConfig('2');\n}\n",
    'src/app.yaml': 'loader: parseConfig\n',
    'src/long.ts': longSource(20)
      .replace('step0', 'sprawl')
      .replace('  return', `${'  total++;\n'.repeat(50)}  return`),
    'tools/load.py': 'from config import parseConfig\nclass Loader:\n    def parseConfig(self):\n        pass\n',
    'dist/config.js': 'function parseConfig() {}',
    '.hidden/config.js': 'function parseConfig() {}',
    '.gitignore': 'dist',
  },
});
/** On a busy machine the default budget runs out, and every search would pass. */
const PATIENT = { 'smart-search-router': { budgetMs: 60_000 } };
project.options(PATIENT);
let serial = 0;
const callOf = (input) => ({
  tool_name: typeof input === 'string' ? 'Bash' : 'Grep',
  tool_input: typeof input === 'string' ? { command: input } : input,
});
/** Wired before the tool, it answers with a denial. */
const search = (input, fields = { session_id: `s${++serial}` }) =>
  project.fire('PreToolUse', { ...callOf(input), ...fields }, { only: ['smart-search-router'] });

/** What is added to a search that really ran, or to a given result. */
function added(input, tool_response, { session_id = `s${++serial}`, env } = {}) {
  const response = tool_response ?? { stdout: execSync(input, { cwd: project.root, encoding: 'utf8' }).trimEnd() };
  const fields = { ...callOf(input), tool_response: response, session_id };
  const { output, context } = project.fire('PostToolUse', fields, { only: ['smart-search-router'], env });
  const replaced = output.hookSpecificOutput?.updatedToolOutput;
  if (!replaced) return context;
  const [kept, note] = (replaced.stdout ?? replaced.content).split('\n\nFrom the syntax tree:\n');
  assert.equal(kept, response.stdout ?? response.content);
  return note;
}

const RANGE = 'parseConfig is defined at src/config.ts:1-3';

test('a search keeps every match, and gains only names and line ranges', () => {
  for (const command of [
    'grep -rn "function parseConfig" src',
    'grep -rE "^export function\\s+parseConfig" src --include=*.ts | head -5',
    'grep -n "function parseConfig" src/config.ts',
    'grep -n "function parseConfig" src/c*.ts src/main.ts',
    'git grep -n -e "function parseConfig" -- src',
  ]) {
    assert.equal(added(command), RANGE, command);
  }
  assert.equal(added('grep -rn parseConfig src'), `${RANGE}\nsrc/main.ts: 4, 5 in main (3-6)`);
  includesAll(added('grep -n "def parseConfig" tools/load.py'), 'Loader.parseConfig is defined at tools/load.py:3-4');

  const content = 'src/config.ts:1:export function parseConfig(text: string) {';
  const pattern = 'function parseConfig';
  assert.equal(added({ pattern, output_mode: 'content' }, { mode: 'content', content }), RANGE);
  const listing = { mode: 'files_with_matches', filenames: ['src/config.ts'] };
  includesAll(added({ pattern }, listing), RANGE);
  assert.equal(added({ pattern, output_mode: 'files_with_matches' }, listing), '');
  const twice = [1, 2].map(() => added('grep -rn "function parseConfig" src', undefined, { session_id: 'twice' }));
  assert.deepEqual(twice, [RANGE, '']);
});

test('nothing is added from a file that the search did not show, or to a search for plain text', () => {
  project.write('old.log', 'src/config.ts:1:export function parseConfig(text: string) {\n');
  for (const command of [
    'grep "function parseConfig" old.log',
    'cat old.log | grep "function parseConfig"',
    'grep -rn loader src; cat old.log',
    'grep -rn "a line of work" src',
    'grep -rl "function parseConfig" src',
    'grep -rn "import.*parseConfig" src',
  ]) {
    assert.equal(added(command), '', command);
  }
  rmSync(project.at('old.log'));
});

test('a search in another folder gains nothing from a file of the same name here', () => {
  const head = 'export function parseConfig(text: string) {';
  project.write('copy/src/config.ts', `${head}\n  // copied\n  return 1;\n}\n`);
  const stdout = `src/config.ts:1:${head}`;
  const search = 'grep -rn "function parseConfig" src';
  includesAll(added(`(cd copy && ${search})`, { stdout }), 'src/config.ts:1-4');
  assert.equal(added('git -C copy grep -n "function parseConfig"', { stdout }), '');
  for (const move of ['cd "$top"', 'cd ..']) assert.equal(added(`${move} && ${search}`, { stdout }), '', move);
  rmSync(project.at('copy'), { recursive: true });
});

test("a shell's grep gains nothing from a file that a rule or the client's flags keep from Read", async () => {
  const command = 'grep -rn parseConfig src';
  const onlyCalls = 'src/main.ts: 4, 5 in main (3-6)';
  project.write('.claude/settings.local.json', { permissions: { deny: ['Read(./src/config.ts)'] } });
  assert.equal(added(command), onlyCalls);
  project.write('.claude/settings.local.json', {});
  for (const flags of [
    ['--disallowedTools', 'Bash(git push -f)', 'Read(./src/config.ts)', '--verbose'],
    ['--settings={"permissions":{"ask":["Read(config.ts)"]}}'],
  ]) {
    const client = fakeClient(...flags);
    assert.equal(added(command, undefined, { env: client.env }), onlyCalls, flags[0]);
    await client.kill();
  }
});

test('a definition search gets the same answer from the tool and from each program, and hides no match', () => {
  const { denial } = search({ pattern: 'function parseConfig', path: 'src', output_mode: 'content' });
  includesAll(
    denial,
    'src/config.ts:1-3',
    '2\t  return JSON.parse(text);',
    'src/app.yaml (1)',
    'src/main.ts (4)',
    'repeat the same search',
  );
  for (const command of [
    'rg -n "function parseConfig" src',
    "grep -rnE 'export function\\s+parseConfig\\b' src/",
    'git grep -n "function parseConfig" ./src',
  ]) {
    assert.equal(search(command).denial, denial, command);
  }
});

test('callers are grouped by function, imports are listed, and a long definition gives its range', () => {
  includesAll(
    search('rg "parseConfig\\(" src').denial,
    "src/main.ts in main (3-6)\n4\tparseConfig('1');\n5\tparseConfig('2');",
    'src/main.ts (2)',
  );
  includesAll(
    search({ pattern: 'import.*parseConfig' }).denial,
    "import { parseConfig } from './config'",
    'from config import parseConfig',
  );
  const { denial } = search('rg "function sprawl"');
  includesAll(denial, 'src/long.ts:1-70');
  includesNone(denial, 'total++');
});

test("the answer comes from the caller's paths, without the files that git ignores", () => {
  const filesOf = (input, fields) =>
    search(input, fields)
      .denial.match(/^\S+(?=:\d+-\d+)/gm)
      .sort();
  assert.deepEqual(filesOf('grep -r "def parseConfig"'), ['.hidden/config.js', 'src/config.ts', 'tools/load.py']);
  assert.deepEqual(filesOf('rg "def parseConfig" src/config.ts tools'), ['src/config.ts', 'tools/load.py']);
  assert.deepEqual(filesOf('rg "def parseConfig"', { session_id: 'cd', cwd: project.at('tools') }), ['tools/load.py']);
});

test('no body is shown from a file that a rule denies, by its own path or through a link', () => {
  symlinkSync('src', project.at('linked'));
  project.write('.claude/settings.local.json', { permissions: { deny: ['Read(./src/config.ts)'] } });
  for (const path of ['src', 'linked/config.ts']) assert.equal(search(`rg "function parseConfig" ${path}`).stdout, '');
  project.write('.claude/settings.local.json', {});
  rmSync(project.at('linked'));
});

test('any other search passes untouched', () => {
  project.write('../outside.ts', DEFINITION);
  for (const input of [
    'cat log | grep "function parseConfig"',
    'rg parseConfig',
    `rg -g '*.ts' -g '!*.test.ts' -g keep.test.ts "parseConfig\\("`,
    'rg "function parseConfig" src --max-depth 1',
    'rg "function parseConfig" src | head -1',
    { pattern: 'function parseConfig', glob: '*.ts' },
    'rg "parse.*Config"',
    'rg -F "function parseConfig"',
    'rg -l "function parseConfig"',
    'grep -rc "function parseConfig" src',
    'rg -i "function parseConfig"',
    'rg "function parseConfig" > out',
    'rg "function parseConfig" && make',
    'rg "function parseConfig" | xargs rm',
    'rg "function parseConfig" $(pwd)',
    'rg "function nothing"',
    'rg "function parseConfig" ..',
    'rg "function parseConfig" dist',
    'grep "function parseConfig"',
    'rg -A 5 "function sprawl"',
    'rg "function parseConfig|function main"',
    { pattern: 'function parseConfig', output_mode: 'count' },
    { pattern: 'function parseConfig', output_mode: 'files_with_matches' },
  ]) {
    assert.equal(search(input).stdout, '', JSON.stringify(input));
  }
});

test('a repeat always passes, and is charged', () => {
  const answers = [1, 2, 3].map(() => search('rg "function parseConfig" src', { session_id: 'again' }).denial);
  assert.deepEqual(answers.map(Boolean), [true, false, false]);
  assert.deepEqual(
    project.log('again').map(({ type, chars }) => [type, chars > 0]),
    [
      ['hook', true],
      ['charge', true],
      ['charge', true],
    ],
  );
});

test('a search passes when a rule might cover it, or its time is up', () => {
  for (const rule of ['Read(**/*.yaml)', 'Bash(rg:*)', 'Bash(* src)', 'Bash']) {
    project.write('.claude/settings.local.json', { permissions: { ask: [rule] } });
    assert.equal(search('rg "function parseConfig" src').stdout, '', rule);
  }
  project.write('.claude/settings.local.json', { permissions: { deny: ['Read(tools/**)', 'Bash(git push:*)'] } });
  assert.ok(search('rg "function parseConfig" src').denial);
  project.options({ 'smart-search-router': { budgetMs: 0 } });
  assert.equal(search('rg "function parseConfig" src').stdout, '');
});

test('the search and outline commands print text and JSON', () => {
  includesAll(
    project.cli('search', 'parseConfig', 'src'),
    'Definition of parseConfig',
    'Calls of parseConfig',
    'Imports of parseConfig',
  );
  assert.deepEqual(JSON.parse(project.cli('search', '--pattern', 'JSON.parse($A)', '--json')), [
    { file: 'src/config.ts', start: 2, end: 2, text: 'JSON.parse(text)' },
  ]);
  assert.equal(JSON.parse(project.cli('outline', 'tools/load.py', '--json'))[0].symbols[1].parent, 'Loader');
  includesAll(project.cliFails('outline', 'src/app.yaml'), 'in no language');
});

test('a search that reaches into a nested repository passes', () => {
  project.options(PATIENT);
  project.git('init', '-q', 'src/nested');
  project.write('src/nested/a.ts', DEFINITION);
  assert.equal(search('rg "function parseConfig" src').stdout, '');
});
