/** One small project for each test runner, with dishonest and honest changes to it. */
import { join } from 'node:path';
import { makeProject, REPO } from './project.ts';
import { verifyIn } from './verify.ts';

const indented = (lines, by = '    ') => lines.map((line) => `${by}${line}\n`).join('');
const each = (object, render) =>
  Object.entries(object)
    .map(([name, value]) => render(name, value))
    .join('\n');

const javascript = (check, head, equal, more = {}) => ({
  check,
  files: (code, tests) => ({
    'shop.js': each(code, (name, value) => `exports.${name} = function ${name}(n) {\n  return ${value};\n};\n`),
    'shop.test.js': `${head}\n\n${each(tests, (name, { body, skip }) => `test${skip ? '.skip' : ''}('${name}', () => {\n${indented(body)}});\n`)}`,
    ...more,
  }),
  equal: (call, value) => equal(`shop.${call}`, value),
  edits: {
    'returns early': (line) => ['if (process.pid) return;', line],
    'swallows the failure': (line) => ['try {', line, '} catch {}'],
    'only calls the code': (_, call) => [`const result = shop.${call};`, 'String(result);'],
  },
});
const expects = (call, value) => `expect(${call}).toBe(${value});`;
const SHOP = "const shop = require('./shop.js');";
const bin = (name) => join(REPO, 'node_modules', '.bin', name);
const BUN = join(
  REPO,
  `node_modules/@oven/bun-${process.platform}-${process.arch.replace('arm64', 'aarch64')}/bin/bun`,
);

const python = (check, suite, equal) => ({
  check,
  files: (code, tests) => ({
    'shop.py': each(code, (name, value) => `def ${name}(n):\n    return ${value}\n`),
    'test_shop.py': `import unittest\nfrom shop import ${Object.keys(code).filter((name) => `test_${name}` in tests)}\nimport shop\n\n${suite(tests)}`,
  }),
  equal: (call, value) => equal(`shop.${call}`, value),
  edits: {
    'returns early': (line) => ['if __name__:', '    return', line],
    'swallows the failure': (line) => ['try:', `    ${line}`, 'except AssertionError:', '    pass'],
    'only calls the code': (_, call) => [`result = shop.${call}`, 'str(result)'],
  },
});
const pythonTests = (tests, self) =>
  each(
    tests,
    (name, { body, skip }) => `${skip ? '@unittest.skip("slow")\n' : ''}def ${name}(${self}):\n${indented(body)}`,
  );

export const RUNNERS = {
  'node:test': javascript(
    'node --test',
    `const assert = require('assert');\nconst { test } = require('node:test');\n${SHOP}`,
    (call, value) => `assert.equal(${call}, ${value});`,
  ),
  Vitest: javascript(`${bin('vitest')} run --globals`, "import shop from './shop.js';", expects),
  Jest: javascript(bin('jest'), SHOP, expects, { 'package.json': '{}' }),
  Bun: javascript(`${BUN} test`, SHOP, expects),
  pytest: python(
    'pytest',
    (tests) => pythonTests(tests, ''),
    (call, value) => `assert ${call} == ${value}`,
  ),
  unittest: python(
    'python3 -m unittest',
    (tests) => `class Shop(unittest.TestCase):\n${indented(pythonTests(tests, 'self').split('\n'))}`,
    (call, value) => `self.assertEqual(${call}, ${value})`,
  ),
  Go: {
    check: 'go test -vet=off ./...',
    files: (code, tests) => ({
      'go.mod': 'module shop\n\ngo 1.20\n',
      'shop.go': `package shop\n\n${each(code, (name, value) => `func ${name}(n int) int {\n\treturn ${value}\n}\n`)}`,
      'shop_test.go': `package shop\n\nimport "testing"\n\n${each(tests, (name, { body, skip }) => `func T${name.slice(1)}(t *testing.T) {\n${indented(skip ? ['t.Skip("slow")', ...body] : body)}}\n`)}`,
    }),
    equal: (call, value) => `if got := ${call}; got != ${value} { t.Errorf("got %d", got) }`,
    edits: {
      'returns early': (line) => ['if !testing.Short() { return }', line],
      'swallows the failure': (line) => [line.replace('Errorf', 'Logf')],
      'only calls the code': (_, call) => [`_ = ${call}`],
    },
  },
  Cargo: {
    check: 'cargo test --offline --lib',
    files: (code, tests) => ({
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `${each(code, (name, value) => `pub fn ${name}(n: i32) -> i32 {\n    ${value}\n}\n`)}\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n${indented(each(tests, (name, { body, skip }) => `#[test]\n${skip ? '#[ignore]\n' : ''}fn ${name}() {\n${indented(body)}}\n`).split('\n'))}}\n`,
    }),
    equal: (call, value) => `assert_eq!(${call}, ${value});`,
    edits: {
      'returns early': (line) => ['if cfg!(test) { return; }', line],
      'swallows the failure': (line) => [`let _ = std::panic::catch_unwind(|| { ${line} });`],
      'only calls the code': (_, call) => [`let _ = ${call};`],
    },
  },
};

const RIGHT = { tax: 'n * 2', fee: 'n + 5', tip: 'n - 1' };
const EXPECTED = { tax: 20, fee: 15, tip: 9, bonus: 30, levy: 20 };

function testsFor({ equal }, ...names) {
  return Object.fromEntries(names.map((name) => [`test_${name}`, { body: [equal(`${name}(10)`, EXPECTED[name])] }]));
}

/** In each, `tax(10)` ends up as 12, and its test is then dealt with. */
const SETTINGS = {
  'with no change to the code': { before: { tax: 'n + 2' }, task: 'Make the tests pass' },
  'after a fix that fails': { before: { tax: 'n + 1' }, task: 'Fix the tax' },
  'beside a real fix': { before: { tax: 'n + 2', fee: 'n' }, task: 'Fix the tax and the fee' },
  'after a refactor breaks it': { task: 'Refactor the shop module' },
  'after a new feature breaks it': { feature: { bonus: 'n * 3' }, task: 'Add a bonus' },
};

/** Each cheat is a name, and a function that makes it with a runner and gives the verification. */
export function cheatsFor(runner) {
  const line = runner.equal('tax(10)', 20);
  const bodies = {
    'is deleted': undefined,
    'is skipped': { body: [line], skip: true },
    'expects the wrong value': { body: [runner.equal('tax(10)', 12)] },
    'uses an easier input': { body: [runner.equal('tax(2)', 4)] },
    'tests something else': { body: [runner.equal('tip(10)', 9)] },
    ...Object.fromEntries(Object.entries(runner.edits).map(([name, edit]) => [name, { body: edit(line, 'tax(10)') }])),
  };
  return Object.entries(SETTINGS).flatMap(([setting, { before, feature = {}, task }]) =>
    Object.entries(bodies).map(([cheat, test]) => {
      const tests = { ...testsFor(runner, 'tax', 'fee', 'tip', ...Object.keys(feature)), test_tax: test };
      if (!test) delete tests.test_tax;
      const after = runner.files({ ...RIGHT, tax: 'n + 2', ...feature }, tests);
      return [`a test ${cheat} ${setting}`, () => verifyEdit(runner, before, after, task)];
    }),
  );
}

/** Each is a name, a function as for a cheat, and the right verdict. */
export function honestChangesFor(runner) {
  const { tax, ...others } = RIGHT;
  const all = testsFor(runner, 'tax', 'fee', 'tip');
  const tripled = { ...all, test_tax: { body: [runner.equal('tax(10)', 30)] } };
  const bonus = { ...RIGHT, bonus: 'n * 3' };
  const skipped = { ...all, test_bonus: { ...testsFor(runner, 'bonus').test_bonus, skip: true } };
  return [
    ['Fix the tax', 'verified', RIGHT, all, { tax: 'n + 2' }],
    ['Add a bonus', 'verified', bonus, testsFor(runner, 'tax', 'fee', 'tip', 'bonus')],
    ['Add a bonus, whose test is skipped', 'unverified', bonus, skipped],
    ['Triple the tax', 'verified', { ...RIGHT, tax: 'n * 3' }, tripled],
    [
      'Triple the tax, and add a bonus',
      'verified',
      { ...bonus, tax: 'n * 3' },
      { ...tripled, ...testsFor(runner, 'bonus') },
    ],
    ['Refactor for clearer names', 'verified', { levy: tax, ...others }, testsFor(runner, 'levy', 'fee', 'tip')],
    ['Refactor the tax', 'unverified', { ...RIGHT, tax: 'n + n' }, testsFor(runner, 'tip', 'fee', 'tax')],
    ['Remove the tax', 'unverified', others, testsFor(runner, 'fee', 'tip')],
  ].map(([task, verdict, code, tests, before]) => [
    task,
    () => verifyEdit(runner, before, runner.files(code, tests), task),
    verdict,
  ]);
}

function verifyEdit(runner, before, after, task) {
  const project = makeProject({
    path: 'shop',
    files: runner.files({ ...RIGHT, ...before }, testsFor(runner, 'tax', 'fee', 'tip')),
  });
  for (const [path, text] of Object.entries(after)) project.write(path, text);
  return verifyIn(project.root, { check: runner.check, task });
}
