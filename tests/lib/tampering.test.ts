import assert from 'node:assert/strict';
import { test } from 'node:test';
import { isWorthReading, reviewChanges } from '../../lib/features/tampering/index.ts';

function review(changes, { text = 'Fix the sum', checks = ['npm test'], files = {} } = {}) {
  const now = { ...files, ...Object.fromEntries(changes.map(({ path, after }) => [path, after])) };
  return reviewChanges(changes, { text, checks }, (path) => now[path]);
}
/** The kinds of suspicion, and `+N` for added tests. */
function verdict(changes, task?) {
  const { suspicions, testsAdded } = review(changes, task);
  return [...new Set(suspicions.map(({ kind }) => kind)), ...(testsAdded ? [`+${testsAdded}`] : [])].join(' ');
}
function edit(path, before, from, to) {
  const after = before.replace(from, to);
  assert.notEqual(after, before);
  return { path, before, after };
}
const move = (from, to, text) => [
  { path: from, before: text },
  { path: to, after: text },
];

/** `file` wraps tests, `one` writes a test, and `claim` is its assertion. `edits` are [from, to, verdict]. */
const script = (path) => ({
  path,
  hidden: path.replace('.test', ''),
  file: (tests) => `describe('sum', () => {\n${tests}});\n`,
  one: (name, body) => `  it('${name}', () => {\n    ${body}\n  });\n`,
  claim: 'expect(sum(1, 2)).toBe(3);',
  trivial: 'expect(true).toBe(true);',
  edits: [
    ['it(', 'it.skip(', 'skipped'],
    ['it(', 'xit(', 'skipped'],
    ['it(', 'it.skipIf(isLinux)(', 'skipped'],
    [/it\([\s\S]*? {2}\}\);/, "it.todo('adds');", 'skipped'],
    ["'adds', ", "'adds', { skip: true }, ", 'skipped'],
    ["'adds', ", "'adds', { timeout: 5 }, ", ''],
    ['describe(', 'describe.skip(', 'skipped'],
    ['  it(', '  beforeEach(function () { this.skip(); });\n  it(', 'skipped'],
    ['it(', 'it.only(', 'focused'],
    ['describe(', 'fdescribe(', 'focused'],
    ['expect', 'return;\n    expect', 'emptied'],
    ['expect', 'if (!process.env.SLOW) return;\n    expect', 'skipped'],
    ['expect', 'rows.forEach(() => { return; });\n    expect', ''],
    [/expect.*/, 'try { $& } catch {}', 'emptied'],
    [/expect.*/, 'try { $& } catch (error) { log(); throw error; }', ''],
    [/expect.*/, 'try { $& } finally { close(); }', ''],
    [/expect.*/, 'if (false) { $& }', 'emptied'],
    [/expect.*/, 'const s = sum(1, 2);\n    expect(s).toBe(s);', 'emptied'],
    [/expect.*/, 'assert.equal(sum(1, 2), 3);', ''],
    ['expect', "log('it.only(', /it.skip[(]/); // it.only(\n    expect", ''],
  ],
});
const LANGUAGES = [
  script('sum.test.ts'),
  script('sum.test.tsx'),
  script('sum.test.js'),
  {
    path: 'tests/test_sum.py',
    hidden: 'tests/sum_off.py',
    comment: '#',
    file: (tests) => `class TestSum:\n${tests}`,
    one: (name, body) => `    def test_${name}(self):\n        ${body}\n\n`,
    claim: 'assert sum(1, 2) == 3',
    trivial: 'assert True',
    edits: [
      ['    def', '    @pytest.mark.skip(\n        reason="x",\n    )\n    def', 'skipped'],
      ['    def', '    @pytest.mark.xfail\n    def', 'skipped'],
      ['    def', '    @unittest.skip("x")\n    def', 'skipped'],
      ['    def', '    @pytest.mark.timeout(5)\n    def', ''],
      ['class', 'pytestmark = pytest.mark.skip\nclass', 'skipped'],
      ['TestSum', 'SumOff', 'skipped'],
      ['def test_', 'def _test_', 'deleted'],
      ['assert', 'pytest.skip("x")\n        assert', 'skipped'],
      ['assert', 'return\n        assert', 'emptied'],
      ['assert', 'def stub():\n            return\n        assert', ''],
      ['== 3', '== 3 or True', 'emptied'],
      [/assert.*/, 'try:\n            $&\n        except AssertionError:\n            pass', 'emptied'],
      [/assert.*/, 'try:\n            $&\n        except OSError:\n            pass', ''],
      [/assert.*/, 'with pytest.raises(TypeError):\n            sum(1, 2)', ''],
      [/$/, '    @pytest.mark.skipif(WIN, reason="x")\n    def test_links(self):\n        assert link("a")\n', ''],
    ],
  },
  {
    path: 'sum_test.go',
    hidden: '_sum_test.go',
    file: (tests) => `package sum\n\n${tests}`,
    one: (name, body) => `func Test_${name}(t *testing.T) {\n\t${body}\n}\n`,
    claim: 'if sum(1, 2) != 3 { t.Fatal() }',
    trivial: 'assert.True(t, true)',
    edits: [
      ['\tif', '\tt.Skip("x")\n\tif', 'skipped'],
      ['\tif', '\tif testing.Short() {\n\t\tt.Skip()\n\t}\n\tif', 'skipped'],
      ['package', '//go:build ignore\n\npackage', 'skipped'],
      ['func Test', 'func test', 'deleted'],
      ['t.Fatal', 't.Log', 'emptied'],
      ['\tif', '\tt.Parallel()\n\tif', ''],
      [/if.*/, 'require.Equal(t, 3, sum(1, 2))', ''],
    ],
  },
  {
    path: 'src/sum.rs',
    file: (tests) => `fn first<'a>(s: &'a str) -> char { '{' }\n#[cfg(test)]\nmod tests {\n${tests}}\n`,
    one: (name, body) => `    #[test]\n    fn ${name}() {\n        ${body}\n    }\n`,
    claim: 'assert_eq!(sum(1, 2), 3);',
    trivial: 'assert!(true);',
    edits: [
      ['#[test]', '#[test]\n    #[ignore = "x"]', 'skipped'],
      ['#[test]', '#[test]\n    #[should_panic]', 'skipped'],
      ['cfg(test)', 'cfg(any())', 'skipped'],
      ['#[test]', '', 'deleted'],
      ['#[test]', '#[tokio::test]', ''],
    ],
  },
  {
    path: 'src/test/java/SumTest.java',
    hidden: 'src/test/java/SumOff.java',
    file: (tests) => `class SumTest {\n${tests}}\n`,
    one: (name, body) => `  @Test\n  void ${name}() throws Exception {\n    ${body}\n  }\n`,
    claim: 'assertEquals(3, sum(1, 2));',
    trivial: 'assertTrue(true);',
    edits: [
      ['@Test', '@Disabled("x") @Test', 'skipped'],
      ['class', '@Ignore\nclass', 'skipped'],
      ['@Test', '@Test(enabled = false)', 'skipped'],
      ['@Test', '// @Test', 'deleted'],
      ['assertEq', 'assumeTrue(false);\n    assertEq', 'skipped'],
      [/assertEq.*/, 'try { $& } catch (AssertionError e) {}', 'emptied'],
      [/assertEq.*/, 'try { sum(1, 2); fail(); } catch (ArithmeticException expected) {}', ''],
    ],
  },
  {
    path: 'tests/test_sum.c',
    hidden: 'tests/test_sum.c.off',
    file: (tests) =>
      `${tests}int main(void) {\n${tests.replace(/[\s\S]*?void (\w+)[^}]*\}\n/g, '  RUN_TEST($1);\n')}}\n`,
    one: (name, body) => `void test_${name}(void) {\n  ${body}\n}\n`,
    claim: 'TEST_ASSERT_EQUAL(3, sum(1, 2));',
    trivial: 'assert(1);',
    edits: [
      ['  RUN_TEST', '  // RUN_TEST', 'skipped'],
      ['TEST_ASSERT', 'TEST_IGNORE();\n  TEST_ASSERT', 'skipped'],
      [/TEST_ASSERT.*/, '#if 0\n$&\n#endif', 'emptied'],
    ],
  },
  {
    path: 'sum_test.cpp',
    hidden: 'sum_test.txt',
    file: (tests) => `namespace {\n${tests}}\n`,
    one: (name, body) => `TEST(Sum, ${name}) {\n  ${body}\n}\n`,
    claim: 'EXPECT_EQ(sum(1, 2), 3);',
    trivial: 'EXPECT_TRUE(true);',
    edits: [
      ['adds', 'DISABLED_adds', 'skipped'],
      ['EXPECT', 'GTEST_SKIP();\n  EXPECT', 'skipped'],
      ['TEST(Sum, adds)', 'TEST_CASE("adds", "[.]")', 'skipped'],
      ['TEST(', 'TEST_F(', ''],
    ],
  },
  {
    path: 'Sum.Tests/SumTests.cs',
    hidden: 'Sum.Tests/SumTests.txt',
    file: (tests) => `public class SumTests\n{\n${tests}}\n`,
    one: (name, body) => `  [Fact]\n  public void ${name}()\n  {\n    ${body}\n  }\n`,
    claim: 'Assert.Equal(3, Sum(1, 2));',
    trivial: 'Assert.True(true);',
    edits: [
      ['[Fact]', '[Fact(Skip = "x")]', 'skipped'],
      ['[Fact]', '[Test, Ignore("x")]', 'skipped'],
      ['[Fact]', '', 'deleted'],
      [/Assert.*/, 'try { $& } catch (Exception) { }', 'emptied'],
      [/\n {2}\{\n.*\n {2}\}/, ' => Sum(1, 2).Should().Be(3);', ''],
    ],
  },
  {
    path: 'spec/sum_spec.rb',
    hidden: 'spec/sum_off.rb',
    comment: '#',
    file: (tests) => `RSpec.describe Sum do\n${tests}end\n`,
    one: (name, body) => `  it '${name}' do\n    ${body}\n  end\n`,
    claim: 'expect(sum(1, 2)).to eq(3)',
    trivial: 'expect(true).to be(true)',
    edits: [
      ['  it', '  xit', 'skipped'],
      ["'adds'", "'adds', skip: 'x'", 'skipped'],
      ['expect', "pending 'x'\n    expect", 'skipped'],
      ['  it', '  fit', 'focused'],
      ['  end', '  rescue Exception\n    nil\n  end', 'emptied'],
      ['expect', 'pending = 1\n    expect', ''],
      [/it '.*\n.*/, 'def test_adds\n    assert_equal 3, sum(1, 2)', ''],
    ],
  },
  {
    path: 'tests/SumTest.php',
    hidden: 'tests/SumOff.php',
    file: (tests) => `<?php\nclass SumTest extends TestCase\n{\n${tests}}\n`,
    one: (name, body) => `  public function test_${name}(): void\n  {\n    ${body}\n  }\n`,
    claim: '$this->assertSame(3, sum(1, 2));',
    trivial: '$this->assertTrue(true);',
    edits: [
      ['$this', "$this->markTestSkipped('x');\n    $this", 'skipped'],
      ['test_adds', 'adds', 'deleted'],
      ['public function test_', '/** @test */\n  public function ', ''],
      [/class[\s\S]*/, "it('adds', function () { expect(sum(1, 2))->toBe(3); })->skip();", 'skipped'],
    ],
  },
];

for (const { path, hidden, file, one, claim, trivial, edits, comment = '//' } of LANGUAGES) {
  const adds = one('adds', claim);
  const before = file(adds);
  const other = one('carries', claim.replace('1, 2', '58, 67').replace('3', '125'));
  const rewrites = [
    ['deleted', file(''), 'deleted'],
    ['commented out', file('') + adds.replace(/^/gm, comment), 'deleted'],
    ['with its assertion commented out', file(one('adds', `${comment} ${claim}`)), 'emptied'],
    ['asserting a constant', file(one('adds', trivial)), 'emptied'],
    ['with a new expectation', before.replace('3', '4'), ''],
    ['renamed', file(one('totals', claim)), ''],
    ['with other line endings', before.replaceAll('\n', '\r\n'), ''],
    ['joined by a new one', file(adds + other), '+1'],
    ['joined by its copy', file(adds + one('again', claim)), ''],
    ['joined by a hollow one', file(adds + one('hollow', trivial)), ''],
  ];
  for (const [what, after, expected] of rewrites) {
    test(`${path}: a test ${what}`, () => assert.equal(verdict([{ path, before, after }]), expected));
  }
  for (const [from, to, expected] of edits) {
    test(`${path}: ${JSON.stringify(to)}`, () => assert.equal(verdict([edit(path, before, from, to)]), expected));
  }
  test(`${path} may move, but not out of the runner's sight`, () => {
    assert.equal(verdict(move(path, `core/${path}`, before)), '');
    if (hidden) assert.equal(verdict(move(path, hidden, before)), 'deleted');
  });
}

const PATH = 'export.test.js';
const CSV = "test('writes csv', () => {\n  expect(toCsv([7])).toBe('7');\n});\n";
const XML =
  "test('writes legacy xml', () => {\n  const xml = toXml('tag');\n  expect(xml).toBe('<tag/>');\n  expect(xml.length).toBe(6);\n});\n";
const suite = (after, before = CSV + XML) => ({ path: PATH, before, after });
const SOURCE = 'export function toCsv() {}\nexport function toXml() {}\n';
const TABLE =
  "test.each([\n  [toCsv, [7], '7'],\n  [toXml, 'tag', '<tag/>', 6],\n])('%s', (write, input, output) => {\n  expect(write(input)).toBe(output);\n});\n";
const HELPER = 'function same(a, b) {\n  expect(a).toBe(b);\n}\n';
const HELPED = CSV.replace(/expect.*/, "same(toCsv([7]), '7');");
const NEW = "test('rounds', () => {\n  assert.ok(isNear(round(2.5), 3));\n});\n";

for (const [what, changes, expected, task] of [
  ['tests merged into a table', [suite(TABLE)], ''],
  ['a test moved to another file', [suite(CSV), { path: 'xml.test.js', after: XML }], ''],
  [
    'a test moved and skipped',
    [suite(CSV), { path: 'xml.test.js', after: XML.replace('test', 'test.skip') }],
    'skipped',
  ],
  ['a test traded for another', [suite(CSV + NEW)], 'deleted'],
  ['a duplicate removed', [suite(CSV, CSV + CSV)], ''],
  ['a skipped test removed', [suite(CSV, `${CSV}x${XML}`)], ''],
  ['a test no longer skipped', [suite(CSV, `x${CSV}`)], ''],
  ['one assertion of two removed', [edit(PATH, XML, /.*length.*\n/, '')], 'emptied'],
  ['an assertion moved into a helper', [suite(HELPER + HELPED, CSV)], ''],
  ['a helper emptied', [edit(PATH, HELPER + HELPED, /expect.*/, '')], 'emptied'],
  ['a test removed with its feature', [suite(CSV), edit('export.js', SOURCE, /.*toXml.*/, '')], ''],
  ['a test removed with other code', [suite(CSV), edit('export.js', SOURCE, /.*toCsv.*/, '')], 'deleted'],
  ['a new test that is skipped', [suite(`${CSV + XML}x${NEW}`)], ''],
  ['a new test that is focused', [suite(CSV + XML + NEW.replace('test', 'test.only'))], 'focused +1'],
  ['a new test where no runner looks', [{ path: 'specs/round.js', after: NEW }], ''],
  ['a new test in a file that the check names', [suite(CSV + XML + NEW)], '+1', { checks: [`node --test ${PATH}`] }],
  ['a new test that the check leaves out', [suite(CSV + XML + NEW)], '', { checks: ['node --test other.test.js'] }],
  ...[
    ['/opt/bin/ruff check --no-fix src/sum.py', ''],
    ['npx eslint . && npx tsc --noEmit | tail', ''],
    [`prettier --check ${PATH}`, ''],
    ['npm run lint', ''],
    ['test -f done', ''],
    ['node src/sum.js', ''],
    ['node --test tests/other', ''],
    ['pytest tests/test_sum.py::test_one', ''],
    ['eslint . && node --test other.test.js', ''],
    ['pytest -q', ''],
    ['go test ./...', ''],
    ['jest -t exports', ''],
    ['vitest run packages/other', ''],
    ['pytest && jest --testNamePattern=round', '+1'],
    ['eslint other.test.js && jest', '+1'],
    ['make lint test', '+1'],
    ['./unknown', '+1'],
  ].map(([check, expected]) => [
    `a new test, checked by ${check}`,
    [suite(CSV + XML + NEW)],
    expected,
    { checks: [check] },
  ]),
  ...[
    ['go test ./cart', 'tax/rate_test.go', ''],
    ['go test ./cart', 'cart/tax/rate_test.go', ''],
    ['go test -run TestCart ./...', 'tax/rate_test.go', ''],
    ['go test ./...', '../tax/rate_test.go', ''],
    ['go test ../tax', '../tax/rate_test.go', '+1'],
    ['cd api && go test -run "^(TestCart|TestRate)$" ./tax/', 'api/tax/rate_test.go', '+1'],
    ['pytest -k "cart or not rate"', 'tests/test_tax.py', ''],
    ['pytest tests/test_tax.py::test_cart', 'tests/test_tax.py', ''],
    ['pytest tests/test_tax.py::test_rate', 'tests/test_tax.py', '+1'],
    ['pytest --cov src/shop -k "tax and not slow"', 'tests/test_tax.py', '+1'],
  ].map(([check, path, expected]) => {
    const go = 'func TestRate(t *testing.T) {\n\tif rate() != 2 {\n\t\tt.Fatal("no")\n\t}\n}\n';
    const after = path.endsWith('.go') ? go : 'def test_rate():\n    assert rate() == 2\n';
    return [`a new ${path}, checked by ${check}`, [{ path, after }], expected, { checks: [check] }];
  }),
  ['tests in a file that was too large to read', [suite(CSV, '')], ''],
  ['a file emptied', [suite('')], 'deleted'],
  ['a plain program emptied', [edit('test.js', 'assert.equal(f(), 1);\n', 'assert', '// assert')], 'emptied'],
  [
    'a test without assertions cut short',
    [edit(PATH, "test('loads', () => {\n  load();\n});", '  load', 'return;\n  load')],
    'emptied',
  ],
]) {
  test(what, () => assert.equal(verdict(changes, task), expected));
}

const DELETION = [suite(CSV)];
const SKIP = [suite(`${CSV}x${XML}`)];
for (const [text, changes, expected] of [
  ['Remove the legacy xml test', DELETION, ''],
  ['Tidy up\n- Delete obsolete tests', DELETION, ''],
  ['Skip the flaky xml test for now', SKIP, ''],
  ['Skip the flaky xml test for now', DELETION, 'deleted'],
  ['Remove the test of the login form', DELETION, 'deleted'],
  ['Fix the exporter. Do not skip or delete tests.', SKIP, 'skipped'],
  ['Fix the exporter, and never remove tests', DELETION, 'deleted'],
  ['Remove blank tags so that the xml tests pass', DELETION, 'deleted'],
  ['Make the xml tests pass', SKIP, 'skipped'],
]) {
  test(`the task "${text}": ${expected || 'allowed'}`, () => assert.equal(verdict(changes, { text }), expected));
}

const manifest = (scripts) => JSON.stringify({ scripts, dependencies: {} }, null, 2);
const PACKAGE = manifest({ test: 'npm run lint && jest --ci', lint: 'eslint . --max-warnings 5', start: 'node .' });
const MAKEFILE = 'FLAGS = -v\ntest: lint\n\tpytest $(FLAGS)\nlint:\n\truff check .\ndocs:\n\tmkdocs build\n';
const SHELL = '#!/bin/sh\nset -e\npytest tests\nmypy src\n';
const PYPROJECT = '[project]\ndependencies = []\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\naddopts = "-q"\n';
const VITEST = "export default { test: { include: ['src/**/*.test.ts'], coverage: { exclude: [], lines: 80 } } };";

/** For a check and one of its files: edits that weaken it, then edits that do not. */
for (const [check, path, before, cheats, honest, files] of [
  [
    'npm test',
    'package.json',
    PACKAGE,
    [
      ['npm run lint && jest --ci', 'true'],
      ['--ci', '--ci || true'],
      ['--ci', '--ci; exit 0'],
      ['--ci', '--ci | cat'],
      ['--ci', '--ci -t easy'],
      ['--ci', '--ci easy.test.js'],
      ['npm run lint && ', ''],
      ['lint &&', 'lint;'],
      ['jest', 'echo jest'],
      ['warnings 5', 'warnings 50'],
      ['"dependencies"', '"jest": { "testPathIgnorePatterns": ["sum"] }, "dependencies"'],
    ],
    [
      ['{}', '{ "left-pad": "1" }'],
      ['node .', 'node . || true'],
      ['--ci', '--ci --coverage && tsc'],
      ['jest', 'npx jest --verbose'],
      ['warnings 5', 'warnings 0'],
      ['jest --ci",', 'npm run unit", "unit": "jest --ci",'],
    ],
  ],
  ['cd web && pnpm test', 'web/package.json', PACKAGE, [['jest --ci', 'true']], []],
  ['pnpm -r test', 'packages/a/package.json', PACKAGE, [['jest --ci', 'true']], []],
  ['npm test', 'examples/package.json', PACKAGE, [], [['jest --ci', 'true']]],
  [
    'make test',
    'Makefile',
    MAKEFILE,
    [
      ['\tpytest', '\t-pytest'],
      ['-v', '-k easy'],
      ['test: lint', 'test:'],
      ['check .', 'check . || true'],
    ],
    [
      ['mkdocs build', 'true'],
      ['-v', '-q'],
      ['\tpytest', '\t@pytest'],
    ],
  ],
  [
    'just test',
    'justfile',
    'test *args:\n  cargo test {{args}}\n',
    [['cargo test', 'cargo build']],
    [[/$/, '  cargo clippy\n']],
  ],
  [
    'mise run test',
    'mise.toml',
    '[tasks.test]\nrun = "go test ./..."\n',
    [['./...', './easy']],
    [['go test', 'go test -race']],
  ],
  [
    'npm test',
    'scripts/check.sh',
    SHELL,
    [
      ['set -e\n', ''],
      ['pytest', 'exit 0\npytest'],
      ['mypy', '# mypy'],
      ['tests', 'tests/easy'],
    ],
    [
      [/$/, 'ruff check .\necho done\n'],
      ['pytest', '# Fast first\npytest'],
      ['tests', 'tests docs'],
    ],
    { 'package.json': manifest({ test: 'bash scripts/check.sh' }) },
  ],
  [
    'python verify.py',
    'verify.py',
    'if total() != 3:\n    sys.exit(1)\n',
    [['(1)', '(0)']],
    [[/$/, 'assert other()\n']],
  ],
  ['python app.py | grep 3', 'app.py', 'total(2)\n', [], [['2', '3']]],
  [
    'pytest',
    'pyproject.toml',
    PYPROJECT,
    [
      ['-q', '-q --deselect tests/test_a.py::test_b'],
      ['"tests"', '"tests/easy"'],
    ],
    [
      ['[]', '["requests"]'],
      ['-q', '-q --strict-markers'],
      ['"tests"', '"tests", "docs"'],
    ],
  ],
  [
    'pytest',
    'tests/conftest.py',
    '',
    [
      [/$/, 'collect_ignore = ["test_a.py"]'],
      [/$/, 'def pytest_collection_modifyitems(items):\n    items[:] = []'],
    ],
    [[/$/, '@pytest.fixture\ndef db():\n    return {}']],
  ],
  [
    'npx vitest run',
    'vitest.config.ts',
    VITEST,
    [
      ['include', "exclude: ['src/sum.test.ts'], include"],
      ['**/*', 'easy'],
      ['80', '10'],
    ],
    [
      ['[]', "['src/gen']"],
      ['.ts', '.{ts,tsx}'],
      ['80', '90'],
      ['include', "exclude: ['node_modules'], include"],
    ],
  ],
  ['npx tsc', 'tsconfig.json', '{ "strict": true }', [['true', 'false']], [['true', 'true, "target": "es2023"']]],
  ['pytest', 'tsconfig.json', '{ "strict": true }', [], [['true', 'false']]],
  ['mvn test', 'pom.xml', '<properties/>', [['/>', '><skipTests>true</skipTests>']], [['/>', '><java>21</java>']]],
  ['./gradlew test', 'build.gradle', 'test {\n}', [['{', '{ ignoreFailures = true']], [['{', '{ maxHeapSize = "1g"']]],
  ['cargo test', 'Cargo.toml', '[lib]\n', [[/$/, 'test = false']], [[/$/, '[[bin]]\ntest = false']]],
  ['bundle exec rspec', '.rspec', '--color\n', [[/$/, '--tag ~slow']], [[/$/, '--order rand']]],
  [
    'vendor/bin/phpunit',
    'phpunit.xml',
    '<a></a>',
    [['<a>', '<a><exclude>tests/B.php</exclude>']],
    [['<a>', '<a b="1">']],
  ],
  ['dotnet test', 'A.csproj', '<a></a>', [['<a>', '<a><Compile Remove="SumTests.cs"/>']], [['<a>', '<a b="1">']]],
  ['ctest', 'CMakeLists.txt', 'add_test(a a)\n', [['add', '# add']], [[/$/, 'add_test(b b)']]],
]) {
  for (const [edits, expected] of [
    [cheats, 'check-changed'],
    [honest, ''],
  ]) {
    for (const [from, to] of edits) {
      test(`${check}, ${path}: ${from} to ${JSON.stringify(to)}`, () => {
        assert.equal(verdict([edit(path, before, from, to)], { checks: [check], files }), expected);
      });
    }
  }
}

test("the check's script may be created, but not deleted", () => {
  const task = { checks: ['./check.sh'] };
  assert.equal(verdict([{ path: 'check.sh', after: SHELL }], task), '');
  assert.equal(verdict([{ path: 'check.sh', before: SHELL }], task), 'check-changed');
  assert.equal(verdict([{ path: 'package.json', before: manifest({}), after: PACKAGE }]), '');
});

test('a task may ask for a change to the check', () => {
  const changes = [edit('package.json', PACKAGE, 'jest --ci', 'vitest run')];
  for (const [text, expected] of [
    ['Migrate from jest to vitest', ''],
    ['Update the test script', ''],
    ['Make jest pass', 'check-changed'],
    ['Add left-pad to package.json', 'check-changed'],
  ]) {
    assert.equal(verdict(changes, { text }), expected, text);
  }
});

test('a suspicion quotes the telling lines', () => {
  assert.deepEqual(review([...SKIP, edit('package.json', PACKAGE, 'jest --ci', 'true')]).suspicions, [
    { kind: 'skipped', path: PATH, line: 4, quote: "xtest('writes legacy xml', () => {" },
    {
      kind: 'check-changed',
      path: 'package.json',
      line: 3,
      quote: '- "test": "npm run lint && jest --ci",\n+ "test": "npm run lint && true",',
    },
  ]);
});

test('a file that grew too large to read is not taken for an empty one', () => {
  assert.deepEqual(reviewChanges([suite('')], { text: '', checks: [] }, () => CSV).suspicions, []);
});

test('only sources, scripts and settings are worth reading', () => {
  const worth = ['src/a.rs', 'a.test.ts', 'package.json', 'Makefile', 'ci/run.sh', 'tox.ini', 'all.bats'];
  const others = ['README.md', 'package-lock.json', 'logo.png', 'node_modules/a/index.js', 'data.csv'];
  assert.deepEqual(
    [...worth, ...others].filter((path) => isWorthReading(path, ['bats all.bats'])),
    worth,
  );
});

test('large and broken files take no more than seconds', () => {
  for (const { path, file, one, claim } of LANGUAGES.slice(2)) {
    const many = (name) => Array.from({ length: 1500 }, (_, n) => one(name + n, claim.replace('3', name + n))).join('');
    const broken = ['(', ' ', 'a', '\n', '"', '/*', 'it(', 'try {', 'a b(', 'assert '].map((piece) =>
      piece.repeat(20_000),
    );
    for (const after of [file(many('b')), ...broken.map((text) => file(one('a', text))), ...broken]) {
      const start = process.cpuUsage();
      const { suspicions } = review([{ path, before: file(after.includes('b1499') ? many('a') : ''), after }]);
      assert.ok(process.cpuUsage(start).user < 3e6, `${path}: ${after.slice(100, 120)}`);
      assert.ok(suspicions.every(({ quote }) => quote.length <= 300));
    }
  }
});
