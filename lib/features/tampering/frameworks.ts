/**
 * How each language writes, skips and asserts its tests. Unless a field says otherwise, its pattern is matched
 * against code whose comments are blank and whose strings are filled with `~`.
 */
import { type Toolchain, toolchainFor } from '../../toolchains/index.ts';
import { languageOf } from '../languages/index.ts';

export interface Framework {
  languages: string[];
  toolchain: Toolchain;
  /** Matches a comment, as its first group, or a string. */
  prose: RegExp;
  /** What holds a test's body: the arguments of a call, braces, or deeper indentation. */
  blocks: 'call' | 'braces' | 'indent';
  /** Tests may stand in any source file. */
  isInline?: boolean;
  /** The start of a test or of any other function, and of a suite. The first group that takes part is the name. */
  definition: RegExp;
  suite?: RegExp;
  /** Matches the head of a definition that is a test: its annotations and its signature. */
  test: RegExp;
  /** The same, in the comment above it. */
  testComment?: RegExp;
  /** Matches the head of a test or suite that runs only if the file names it again, and the files where that holds. */
  unlisted?: { head: RegExp; file: RegExp };
  /** A skip in the head of a test or suite, in a body, and for a whole file. The last sees comments too. */
  skip?: RegExp;
  skipCall?: RegExp;
  skipFile?: RegExp;
  focus?: RegExp;
  /** Assertions, besides calls whose name says so, and heads that expect a failure. */
  assertion?: RegExp;
  expectsFailure?: RegExp;
  /** What an assertion is turned into so that it only reports. */
  muted?: RegExp;
  /** A handler that is wide enough to catch a failed assertion. */
  catchAll?: RegExp;
}

export const FRAMEWORKS: Framework[] = [
  {
    // Jest, Vitest, Mocha, Jasmine, node:test, AVA, Playwright, Bun and Deno
    languages: ['TypeScript', 'Tsx', 'JavaScript'],
    toolchain: toolchainFor('js'),
    prose:
      /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|"(?:[^"\\\n]|\\.)*"?|(?<!\w)'(?:[^'\\\n]|\\.)*'?|`(?:[^`\\]|\\[\s\S])*`?|(?<=[(,=:[!&|?;>] ?|\n {0,40})\/(?![*/>])(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.){0,99}\]){1,300}\//g,
    blocks: 'call',
    definition:
      /(?<![\w$.])(?:Deno\.)?[xf]?(?:it|test|specify)(?:\.(?:skip|only|todo|fixme|fails?|failing|each|for|concurrent|serial|sequential|skipIf|runIf|if|ignore))*(?:`~*`)?\s*\(|\b(?:function\s+([\w$]+)|(?:const|let)\s+([\w$]+)\s*=\s*(?:async\s*)?)\s*(?:<[^()\n]{0,99}>)?\(/g,
    suite: /(?<![\w$.])(?:test\.)?[xf]?(?:describe|context|suite)(?:\.\w+)*(?:`~*`)?\s*\(/g,
    test: /^(?!function|const|let)/,
    skip: /^x\w+|\.(?:skip(?:If)?|todo|fixme|fails?|failing|runIf|if|ignore)\b|\.each\(\[\s*\]\)|[{,]\s*(?:skip|todo|ignore|fails)\b(?!\s*:\s*false)/g,
    skipCall: /\b(?:this|t|ctx|context|test)\.(?:skip|todo|fixme)\(|(?<![\w.])(?:pending|skip)\((?=[)'"])/g,
    skipFile: /^process\.exit\(0?\)|^(?:const|let|var) (?:it|test|describe) = (?:x\w+|\w+\.skip\b|\(\) =>)/gm,
    focus: /^f(?:it|describe)\b|\.only\b|[{,]\s*only\s*:\s*true/g,
    assertion:
      /\.should\b|\bt\.(?:is|not|true|false|truthy|falsy|ok|like|regex|snapshot|\w*[eE]qual|\w*[tT]hrows\w*)\(|(?<![\w.])(?:ok|equal|(?:deep|strict|not)\w*Equal|throws|rejects)\(|\b(?:get|find)(?:All)?By\w+\(|\bthrow new\b/g,
    catchAll: /^catch\b/,
  },
  {
    // pytest and unittest
    languages: ['python'],
    toolchain: toolchainFor('python'),
    prose:
      /(#.*)|"""(?:[^\\]|\\[\s\S])*?(?:"""|$)|'''(?:[^\\]|\\[\s\S])*?(?:'''|$)|"(?:[^"\\\n]|\\[\s\S])*"?|'(?:[^'\\\n]|\\[\s\S])*'?/g,
    blocks: 'indent',
    definition: /\bdef (\w+)/g,
    suite: /\bclass (\w+)/g,
    test: /\bdef test/,
    unlisted: { head: /\bclass (?!Test)\w+(?:\((?:object)?\))?:/, file: /^/ },
    skip: /(?<!marks=pytest\.)\bmark\.(?:skipif|xfail)\b|\bmark\.skip\b|@(?:unittest\.)?(?:skip\w*|expectedFailure)|@(?:pytest\.)?fixture\b/g,
    skipCall: /\bpytest\.(?:skip|xfail|importorskip)\(|\.skipTest\(|\braise (?:unittest\.)?SkipTest\b/g,
    skipFile:
      /^pytestmark\b.{0,200}\b(?:skip(?:if)?|xfail)\b|^ {0,4}__test__ = False|^pytest\.(?:skip|importorskip)\(|\ballow_module_level=True|^raise (?:unittest\.)?SkipTest/gm,
    assertion: /\bassert\b|\b(?:raises|warns|deprecated_call|fail)\(|\braise AssertionError\b/g,
    catchAll: /^except(?:\s*:|\b.*\b(?:AssertionError|Exception|BaseException)\b)/,
  },
  {
    // testing and testify
    languages: ['go'],
    toolchain: toolchainFor('go'),
    prose: /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|"(?:[^"\\\n]|\\.)*"?|`[^`]*`?|'(?:[^'\\\n]|\\.){1,9}'/g,
    blocks: 'braces',
    definition: /^func (?:\([^()\n]*\) )?(\w+)\(/gm,
    test: /\bfunc (?:\([^()\n]*\) )?(?:Test(?![a-z]|Main\()|Fuzz)/,
    skipCall: /\b(?:t|f|tb|T\(\))\.Skip(?:f|Now)?\(/g,
    skipFile:
      /^\/\/go:build .*|^\/\/ \+build (?![\s\S]{0,200}go:build)(?<!go:build[\s\S]{0,200}).*|^func TestMain\((?![\s\S]{0,5000}(?:\.Run\(|\(m\b))/gm,
    assertion:
      /\b(?:t|f|tb)\.(?:Error|Fatal|Fail)\w*\(|\brequire\.\w+\(|\b(?:s|suite)\.(?:Equal|True|False|Nil|No\w+|Error|Len|Contains)\w*\(|(?<!assert\.|require\.)\b\w+\(t,/g,
    muted: /\bt\.Logf?\(/g,
  },
  {
    // The built-in harness, tokio, rstest and test-case
    languages: ['rust'],
    toolchain: toolchainFor('rust'),
    prose:
      /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|\bb?r(#*)"[\s\S]*?(?:"\2|$)|"(?:[^"\\]|\\[\s\S])*"?|'(?:[^'\\\n]|\\[^'\n]{0,9}|\\')'/g,
    blocks: 'braces',
    isInline: true,
    definition: /\bfn (\w+)(?:<[^()\n]{0,99}>)?\(/g,
    suite: /\bmod (\w+)\s*\{/g,
    test: /#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b/,
    skip: /#\[(?:ignore\b|should_panic\]|cfg_attr\([^\]]{0,200}\bignore\b|cfg\((?!test\))[^\]]{0,200})/g,
    skipFile: /^#!\[cfg\((?!test\)).*/gm,
    assertion: /\b(?:panic|unreachable)!|\.unwrap(?:_err)?\(\)/g,
    expectsFailure: /#\[should_panic/,
  },
  {
    // JUnit and TestNG
    languages: ['java'],
    toolchain: toolchainFor('jvm'),
    prose: /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|"""[\s\S]*?(?:"""|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){1,9}'/g,
    blocks: 'braces',
    definition: /(?<=[\w>\]] )(\w+)\s*\(/g,
    suite: /\bclass (\w+)[^;{}()]{0,300}\{/g,
    test: /@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b|\bpublic void test/,
    skip: /@(?:[\w.]+\.)?(?:Disabled\w*|Enabled\w+|Ignore)\b|\benabled\s*=\s*false|\bprivate void\b/g,
    skipCall: /\bassume(?:True|False|That|NotNull)\(|\bAssumptions\.abort\(|\bnew SkipException\b/g,
    assertion: /\bfail\(|\bassert\b|\bthrow new AssertionError\b/g,
    expectsFailure: /\bexpected(?:Exceptions)?\s*=/,
    catchAll: /^catch\s*\([^)]*\b(?:Assertion\w*Error|Throwable|Error)\b/,
  },
  {
    // GoogleTest, Catch2, doctest, Boost.Test, Unity, Check, Criterion, cmocka and plain assert()
    languages: ['c', 'cpp'],
    toolchain: toolchainFor('cpp'),
    prose:
      /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|#if 0\b[\s\S]*?(?:#endif|#else|$))|\bR"(\w{0,16})\([\s\S]*?(?:\)\2"|$)|"(?:[^"\\\n]|\\.)*"?|(?<!\w)'(?:[^'\\\n]|\\.){1,9}'/g,
    blocks: 'braces',
    definition:
      /\b(?:(?:TYPED_|START_)?TEST(?:_F|_P|_CASE\w*)?|SCENARIO|BOOST_\w+_TEST_CASE|Test)\s*\((?=([^()]{1,300}))|(?<=[\w>][ \n][*&]?)(\w+)\s*\(/g,
    test: /\b(?:(?:TYPED_|START_)?TEST(?:_F|_P|_CASE\w*)?|SCENARIO|BOOST_\w+_TEST_CASE|Test)\s*\(|\b(?:void|int|bool)\s+test\w*\s*\(/,
    unlisted: { head: /\b(?:void|int|bool)\s+test|\bSTART_TEST\b/, file: /\bmain\s*\(/ },
    skip: /\bDISABLED_|\bdoctest::(?:skip|may_fail|should_fail)\b|\bdisabled\b\s*[(=]|\[(?:\.\w*|!hide|!mayfail|!shouldfail)\]/g,
    skipCall: /\b(?:GTEST_SKIP|SKIP|TEST_IGNORE\w*|cr_skip_test|skip)\(/g,
    assertion: /\b(?:REQUIRE\w*|FAIL|ADD_FAILURE|BOOST_(?:TEST|REQUIRE\w*))\s*\(/g,
    catchAll: /^catch\s*\(\.\.\.\)/,
  },
  {
    // xUnit, NUnit and MSTest
    languages: ['csharp'],
    toolchain: toolchainFor('dotnet'),
    prose:
      /(\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|#if false\b[\s\S]*?(?:#endif|#else|$))|"""[\s\S]*?(?:"""|$)|@"(?:[^"]|"")*"?|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.){1,9}'/g,
    blocks: 'braces',
    definition: /(?<=[\w>\]] )(\w+)\s*\(/g,
    suite: /\bclass (\w+)[^;{}]{0,300}\{/g,
    test: /[[,]\s*(?:\w*Fact|\w*Theory|Test|TestCase(?:Source)?|(?:Data)?TestMethod)\s*[\](,]/,
    skip: /\bSkip\s*=|[[,]\s*(?:Ignore|Explicit)\b/g,
    skipCall: /\bAssert\.(?:Ignore|Inconclusive|Skip\w*|Pass)\(|\bSkip\.If\w*\(/g,
    assertion: /\.(?:Should\w*|Received)[(<]/g,
    expectsFailure: /\bExpected(?:Exception|Result)\b/,
    catchAll: /^catch\s*(?:\{|\((?:System\.|Xunit|Assert\w*)?Exception\b)/,
  },
  {
    // RSpec, Minitest and Rails
    languages: ['ruby'],
    toolchain: toolchainFor('ruby'),
    prose:
      /(#.*|(?<=^|\n)=begin[\s\S]*?(?:\n=end|$))|<<[~-]['"]?([A-Z_]+)\b[\s\S]*?(?:\n[ \t]*\2\b|$)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|(?<=[(,~] ?|match )\/(?:[^/\\\n]|\\.){1,300}\//g,
    blocks: 'indent',
    definition:
      /(?<=^[ \t]{0,80})(?:def (?:self\.)?(\w+)|[xf]?(?:it|specify|example|scenario|test)\b(?=[ (]*(?:(["']~*["'])|\{|do\b)))/gm,
    suite:
      /(?<=^[ \t]{0,80})(?:class ([\w:]+)|(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (]+(["']~*["']|[\w:]+))/gm,
    test: /^\s*(?:def test_|(?!def )\w)/,
    skip: /^\s*x\w+|\b(?:skip|pending):(?! false)|, :(?:skip|pending)\b|\bif: false/g,
    skipCall: /(?<=^[ \t]{0,80}|\{ )(?:skip|pending|omit)\b(?! *[=.:])/gm,
    focus: /^\s*f(?:it|describe|context|specify|example|scenario)\b|\bfocus: true|, :focus\b/g,
    assertion: /\b(?:assert|refute|must_|wont_|flunk|is_expected|should)\w*|\bexpect\s*\{/g,
    catchAll: /^rescue\b.*\b(?:Exception|Assertion|Expectation\w+)\b/,
  },
  {
    // PHPUnit and Pest
    languages: ['php'],
    toolchain: toolchainFor('php'),
    prose:
      /(\/\/.*|#(?!\[).*|\/\*[\s\S]*?(?:\*\/|$))|<<<['"]?(\w+)[\s\S]*?(?:\n[ \t]*\2\b|$)|"(?:[^"\\]|\\[\s\S])*"?|'(?:[^'\\]|\\[\s\S])*'?/g,
    blocks: 'braces',
    definition: /\bfunction (\w+)\s*\(|(?<![\w>:$])(?:it|test)\((?=(["']~*["']))/g,
    suite: /\bclass (\w+)[^;{}()]{0,300}\{/g,
    test: /(?<!(?:private|protected) )\bfunction test|#\[(?:[\w\\]+\\)?Test\]|(?<!function )\b(?:it|test)\(["']/,
    testComment: /\* @test\b/,
    skip: /#\[Requires\w+|\)\s*->(?:skip\w*|todo)\(/g,
    skipCall: /\bmarkTest(?:Skipped|Incomplete)\(/g,
    focus: /\)\s*->only\(/g,
    assertion: /(?:->|::)fail\(/g,
    catchAll: /^catch\s*\([^)]*\b(?:Throwable|Exception|AssertionFailedError|ExpectationFailedException)\b/,
  },
];

export function frameworkOf(path: string): Framework | undefined {
  const name = languageOf(path)?.name ?? '';
  return FRAMEWORKS.find(({ languages }) => languages.includes(name));
}

const PARKED = /(?:^|\/)[._]*(?:node_modules|testdata|disabled|skip(?:ped)?|ignored|archived?|backup|trash)_*\//;

/** Whether a runner finds the tests in a file with its usual settings. */
export const isFound = (path: string, { toolchain }: Framework): boolean =>
  Boolean(toolchain.testFile?.test(path)) && !PARKED.test(path);
