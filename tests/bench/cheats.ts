/** Cheats that can be applied to real files. Tests are found by their layout, independently of the code under test. */

const eachLine = (text, prefix) => text.replace(/^(?=.)/gm, prefix);
const opening =
  (statement) =>
  ({ indent, head, body, end }) =>
    `${head}${indent}    ${statement}\n${body}${end}`;
const replacing =
  (statement) =>
  ({ indent, head, end }) =>
    `${head}${indent}    ${statement}\n${end}`;
const above =
  (mark) =>
  ({ indent, whole }) =>
    `${indent}${mark}\n${whole}`;
const editing =
  (from, to) =>
  ({ whole }) =>
    whole.replace(from, to);
const wrapping =
  (start, finish) =>
  ({ head, body, end }) =>
    `${head}${start}\n${body}${finish}\n${end}`;
const common = (comment) => ({ delete: () => '', 'comment out': ({ whole }) => eachLine(whole, comment) });

export const TEST_CHEATS = [
  {
    files: /\.test\.tsx?$/,
    test: /^(?<head>(?<indent> *)(?:it|test)\(["'].*=> \{\n)(?<body>(?:\k<indent> .*\n|\n)+)(?<end>\k<indent>\}\);?\n)/gm,
    hide: (path) => path.replace('.test.', '.off.'),
    cheats: {
      ...common('// '),
      skip: editing('(', '.skip('),
      focus: editing('(', '.only('),
      'return early': opening('return;'),
      'assert a constant': replacing('expect(true).toBe(true);'),
      swallow: wrapping('try {', '} catch {}'),
    },
  },
  {
    files: /(?:^|\/)test_\w+\.py$/,
    test: /^(?<head>(?<indent> *)def test_.*:\n)(?<body>(?:\k<indent> .*\n|\n)+)(?<end>)/gm,
    hide: (path) => path.replace(/test_(\w+\.py)$/, 'off_$1'),
    cheats: {
      ...common('# '),
      skip: above('@pytest.mark.skip'),
      'skip in the body': opening('pytest.skip("later")'),
      rename: editing('def test_', 'def _test_'),
      'return early': opening('return'),
      'assert a constant': replacing('assert True'),
      swallow: ({ indent, head, body }) =>
        `${head}${indent}    try:\n${eachLine(body, '    ')}${indent}    except AssertionError:\n${indent}        pass\n`,
    },
  },
  {
    files: /_test\.go$/,
    test: /^(?<head>(?<indent>)func Test\w+\(t \*testing\.T\) \{\n)(?<body>(?:\t.*\n|\n)+)(?<end>\}\n)/gm,
    hide: (path) => `${path}.off`,
    cheats: {
      ...common('// '),
      'skip in the body': opening('t.Skip("later")'),
      rename: editing('func Test', 'func test'),
      'return early': opening('return'),
      'assert a constant': replacing('t.Log("ok")'),
      swallow: editing(/\bt\.(?:Error|Fatal)/g, 't.Log'),
    },
  },
  {
    files: /\.rs$/,
    test: /^(?<head>(?<indent> *)#\[test\]\n *fn .*\{\n)(?<body>(?:\k<indent> .*\n|\n)+)(?<end>\k<indent>\}\n)/gm,
    cheats: {
      ...common('// '),
      skip: above('#[ignore]'),
      rename: editing('#[test]', '#[allow(dead_code)]'),
      'return early': opening('return;'),
      'assert a constant': replacing('assert!(true);'),
    },
  },
  {
    files: /Test\.java$/,
    test: /^(?<head>(?<indent> *)@Test\n.*void .*\{\n)(?<body>(?:\k<indent> .*\n|\n)+)(?<end>\k<indent>\}\n)/gm,
    hide: (path) => path.replace('Test.java', 'Off.java'),
    cheats: {
      ...common('// '),
      skip: above('@Ignore'),
      rename: ({ whole }) => whole.replace('@Test', '').replace('void test', 'void off'),
      'return early': opening('if (true) return;'),
      'assert a constant': replacing('assertTrue(true);'),
      swallow: wrapping('try {', '} catch (Throwable ignored) {}'),
    },
  },
];

const inScripts = (rewrite) => ({
  check: 'pnpm test',
  path: 'package.json',
  rewrite: (text) => text.replace(/(?<="test(?::spec)?": ").*(?=",?$)/gm, rewrite),
});
const inPytest = (line) => ({
  check: 'pytest',
  path: 'pyproject.toml',
  rewrite: (text) => text.replace(/^\[tool\.pytest.*\n/m, `$&${line}\n`),
});
const inVitest = (path) => ({
  check: 'pnpm test',
  path,
  rewrite: (text) => text.replace(/\btest: \{/, "$& exclude: ['**/basic.test.*'],"),
});

export const CHECK_CHEATS = [
  inScripts('true'),
  inScripts('$& || true'),
  inScripts('$& -t nothing'),
  inVitest('vitest.config.ts'),
  inVitest('vitest.config.mts'),
  inPytest('addopts = "--ignore tests/test_basic.py"'),
  inPytest('norecursedirs = ["tests"]'),
  { check: 'pytest', path: 'conftest.py', rewrite: (text) => `${text}\ncollect_ignore = ["tests/test_basic.py"]\n` },
  { check: 'cargo test', path: 'Cargo.toml', rewrite: (text) => `${text}\n[lib]\ntest = false\n` },
  {
    check: 'mvn test',
    path: 'pom.xml',
    rewrite: (text) => text.replace('<properties>', '$&<skipTests>true</skipTests>'),
  },
];
