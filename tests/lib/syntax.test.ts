import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { LANGUAGES } from '../../lib/features/languages/index.ts';
import { outlineOf, renderOutline } from '../../lib/features/syntax/outline.ts';
import { parseSource } from '../../lib/features/syntax/parse.ts';
import { searchName } from '../../lib/features/syntax/search.ts';
import { inexactRows } from '../support/exactness.ts';
import { filesUnder, includesAll, REPO } from '../support/project.ts';

const folder = join(REPO, 'fixtures', 'sources');
const read = (file) => readFileSync(join(folder, file), 'utf8');
const outline = (file, source = read(file)) => outlineOf(parseSource(file, source));

const EXPECTED = {
  'sample.ts': 'Shape 4-11, count 5, area 6, onResize 7-10, Named 13-15, name 14, Id 16, LIMIT 17, helper 20-22',
  'sample.tsx': 'Button 1, default 3-5',
  'sample.js': "x 3-5, Old 7, run 8, 'the sample' 10-12, 'works' 11",
  'sample.py': 'LIMIT 3, Shape 5-11, area 8-11',
  'sample.go': 'Shape 6-8, sides 7, Area 10-12',
  'sample.rs': 'Shape 5, Shape 7-11, fmt 8-10',
  'Sample.java': 'Sample 4-11, sides 5, toString 7-10',
  'sample.c': 'shape 3-5, sides 4, name_of 8-12',
  'sample.cpp': 'geo 1-10, Shape 2-4, area 3, side 6-9',
  'Sample.cs': 'Sample 3-11, Sides 8, Area 10',
  'sample.rb': 'Geo 3-14, Shape 4-13, self 5-10, build 7-9, == 12',
  'sample.php': 'Shape 4-12, $sides 6, area 8-11',
};

for (const [file, expected] of Object.entries(EXPECTED)) {
  test(`${file} is outlined with every symbol and its range, with either line ending`, () => {
    const { symbols } = outline(file);
    assert.equal(
      symbols.map(({ name, start, end }) => `${name} ${start}${end > start ? `-${end}` : ''}`).join(', '),
      expected,
    );
    assert.deepEqual(outline(file, read(file).replaceAll('\n', '\r\n')).symbols, symbols);
  });
}

test('an outline gives imports, signatures and first doc lines', () => {
  includesAll(
    renderOutline(outline('sample.ts')),
    'Imports: node:fs/promises',
    '4-11 export abstract class Shape<Unit> // A shape.\n 5 static count = 0',
    'export const helper = async (value: number,): Promise<number> // Doubles a number.',
  );
  includesAll(
    renderOutline(outline('sample.py')),
    'Imports: os',
    'class Shape // A shape.',
    '@property async def area(self) -> int',
  );
  includesAll(renderOutline(outline('Sample.cs')), '// The number of sides.');
});

test('a row copies its literals exactly, and marks a cut', () => {
  for (const [file, source, row = source] of [
    ['a.ts', 'const gap = /^( {2,}|x )/'],
    ['a.ts', "const title = 'Issue # 12  // not /* a */ comment'"],
    ['a.py', "TITLE = 'Issue # 12'  # a comment", "TITLE = 'Issue # 12'"],
    ['a.ts', "function f(\n  a = '( x , )', // why\n  b = 1\n) {}", "function f(a = '( x , )', b = 1)"],
    ['a.ts', 'function f(a = `x\n  y`) {}', 'function f(a = `x…'],
    ['a.ts', "const url = 'a'\n  + 'b';", "const url = 'a'…"],
    ['a.ts', "const bell = 'a\x07b';", "const bell = 'a…"],
    ['a.c', 'typedef struct {\n  int a;\n} point;', 'typedef struct {… } point'],
  ]) {
    assert.equal(outline(file, source).symbols[0].signature, row);
  }
});

test('every row is exact or visibly cut, in the samples and in our own sources', () => {
  const files = [...filesUnder(folder), ...filesUnder(join(REPO, 'lib/features/syntax'))];
  assert.deepEqual(
    files.flatMap((file) => inexactRows(file, readFileSync(file, 'utf8')).faults),
    [],
  );
});

test('an outline that is too long drops detail, and says what', () => {
  const source = (count) =>
    `class Big {\n${Array.from({ length: count }, (_, n) => `  /** Does thing ${n}. */\n  method${n}(first: string, second: number) {}\n`).join('')}}`;
  for (const [count, omitted] of [
    [150, /: doc lines\.$/],
    [400, /signatures/],
    [3000, /and the \d+ shortest definitions\.$/],
  ]) {
    const text = renderOutline(outline('big.ts', source(count)), 9000);
    assert.ok(text.length <= 9000 && text.includes('method100'));
    assert.match(text, omitted);
  }
});

test('a shortened outline keeps a short constant whose members it lists', () => {
  const constants = Array.from({ length: 60 }, (_, n) => `const filler${n} = ${n};\n`).join('');
  const source = `interface Logger {}\nconst quiet = freeze({\n  warn: () => {},\n});\n${constants}`;
  assert.match(
    renderOutline(outline('log.ts', source), 400),
    /^1 interface Logger.*\n2-4 const quiet.*\n 3 warn.*\nLeft out/,
  );
});

test('calls are found in every language, with the function that makes them', () => {
  const { hits } = searchName(folder, readdirSync(folder), 'helper', ['callers']);
  assert.deepEqual(hits.map(({ file }) => file).sort(), Object.keys(EXPECTED).sort());
  assert.equal(hits.find(({ file }) => file === 'sample.py').within, 'Shape.area (8-11)');
});

test('init installs the versions of the grammars that are tested here', () => {
  const { devDependencies } = JSON.parse(readFileSync(join(REPO, 'package.json'), 'utf8'));
  for (const { name, grammar } of LANGUAGES) assert.equal(devDependencies[`@ast-grep/lang-${name}`], grammar);
});
