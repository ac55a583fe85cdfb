import assert from 'node:assert/strict';
import { test } from 'node:test';
import { includesAll, includesNone, makeProject } from '../support/project.ts';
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
const search = (input, fields = { session_id: `s${++serial}` }) =>
  project.fire('PreToolUse', {
    tool_name: typeof input === 'string' ? 'Bash' : 'Grep',
    tool_input: typeof input === 'string' ? { command: input } : input,
    ...fields,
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
    "grep -rnE '^(export )?function\\s+parseConfig\\b' src/",
    'git grep -n "function parseConfig(" -- src',
    'grep -rn -A 10 "function parseConfig\\|const parseConfig" ./src 2>/dev/null | head -20',
    'rg "(function|const) parseConfig" src',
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

test("the caller's paths, globs and ignore rules hold", () => {
  const filesOf = (input, fields) =>
    search(input, fields)
      .denial.match(/^\S+(?=:\d+-\d+)/gm)
      .sort()
      .join(' ');
  assert.equal(filesOf('rg "def parseConfig"'), 'src/config.ts tools/load.py');
  assert.equal(filesOf('grep -r "def parseConfig" . --exclude-dir=src'), '.hidden/config.js tools/load.py');
  assert.equal(filesOf('grep -r --include=*.py "def parseConfig"'), 'tools/load.py');
  assert.equal(filesOf('rg -t ts "def parseConfig"'), 'src/config.ts');
  assert.equal(filesOf({ pattern: 'def parseConfig', glob: '*.{py,rb}' }), 'tools/load.py');
  assert.equal(filesOf('rg "def parseConfig"', { session_id: 'cd', cwd: project.at('tools') }), 'tools/load.py');
});

test('any other search passes untouched', () => {
  project.write('../outside.ts', DEFINITION);
  for (const input of [
    'cat log | grep "function parseConfig"',
    'rg parseConfig',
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
  assert.ok(search('git grep "function parseConfig" src').denial);
});
