/** Which files, and which parts of a file, belong to the tests or to the check that runs them. */
import { parseFields } from '../values.ts';
import { isTaskFile, isTestPath } from './lookup.ts';

const TEST_SUPPORT =
  /(?:^|[/._-])(?:fixtures?|testdata|mocks|snapshots__|golden|expected|test(?:util|helper)s?)[/._-]|(?:^|\/)testing\/|\.(?:snap|golden|feature)$/;
const CHECK_CONFIG =
  /(?:^|\/)(?:(?:jest|vitest|ava|playwright|karma|eslint)\.[\w.]+|\.(?:mocha|nyc|c8|coverage|eslint|npm)rc[\w.]*|\.eslintignore|\.rspec|\.flake8|\.?(?:pytest|mypy|ruff|golangci)\.\w+|conftest\.py|sitecustomize\.py|(?:bunfig|nextest)\.toml|\.cargo\/config\.toml|biome\.jsonc?|tsconfig[\w.-]*\.json|phpunit[\w.]*)$/;
const PACKAGE_KEYS = ['scripts', 'jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'eslintConfig'];

/** For the files that hold both code and tests, a pattern for each kind of test part. */
const PARTS: [RegExp, RegExp[]][] = [
  [
    /\.rs$/,
    [
      /^#\[(?:cfg\((?:all\()?test\b.*|(?:\w+::)?test)\](?:\s*#\[.*)*\s*(?:.*[;}]\r?$|[\s\S]*?^\})/gm,
      /^ *\/\/[/!] ```.*\r?\n(?: *\/\/[/!](?! ```).*\r?\n)* *\/\/[/!] ```/gm,
    ],
  ],
  [/\.py$/, [/^ *>>> .*(?:\r?\n *(?!"""|''')\S.*)*/gm]],
  [/\.[cm]?[jt]sx?$/, [/^if \(import\.meta\.vitest\) \{[\s\S]*?^\}/gm, /^ {2}test: \{\r?$[\s\S]*?^ {2}\}/gm]],
  [
    /(?:^|\/)(?:pyproject\.toml|setup\.cfg|Cargo\.toml)$/,
    [/^\[+(?:tool[.:])?(?:pytest|coverage|tox|poe|mypy|pyright|ruff|flake8|test\]).*(?:\r?\n(?!\[).*)*/gm],
  ],
];

const isPackageJson = (path: string): boolean => /(?:^|\/)package\.json$/.test(path);
const isPythonManifest = (path: string): boolean => /(?:^|\/)(?:pyproject\.toml|setup\.cfg)$/.test(path);

export const isCheckConfig = (path: string): boolean => CHECK_CONFIG.test(path) || isTaskFile(path);

/** Whether all of a file belongs to the tests or the check. A manifest also holds dependencies, which are code. */
export function isAllTests(path: string): boolean {
  if (isTestPath(path) || TEST_SUPPORT.test(path)) return true;
  return isCheckConfig(path) && !isPackageJson(path) && !isPythonManifest(path);
}

/** One version of a file, with the test parts of another version in place of its own. */
export function withTestParts(path: string, code: string, tests: string): string {
  if (isPackageJson(path)) return withScripts(code, tests);
  let mixed = code;
  for (const pattern of PARTS.find(([files]) => files.test(path))?.[1] ?? []) {
    const own = mixed.match(pattern) ?? [];
    const wanted = [...(tests.match(pattern) ?? [])];
    // A module or a section can stand at the end of a file. A doctest has no place but its own.
    const isMovable = [...own, ...wanted].every((part) => /^(?:#\[|\[|if )/.test(part));
    if (own.length === wanted.length) mixed = mixed.replace(pattern, () => wanted.shift() ?? '');
    else if (isMovable) mixed = `${[mixed.replace(pattern, '').trimEnd(), ...wanted].join('\n\n')}\n`;
  }
  return mixed;
}

function withScripts(code: string, tests: string): string {
  // The texts are bytes, in which a byte order mark is three characters.
  const [own, other] = [code, tests].map((text) => parseFields(text.replace(/^\xEF\xBB\xBF/, '')));
  if (!own || !other) return code;
  const mixed = { ...own, ...Object.fromEntries(PACKAGE_KEYS.map((key) => [key, other[key]])) };
  const same = (a: object, b: object): boolean => JSON.stringify(a) === JSON.stringify(b);
  if (same(mixed, own)) return code;
  return same(mixed, other) ? tests : `${JSON.stringify(mixed, null, 2)}\n`;
}
