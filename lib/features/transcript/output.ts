/** What test runners print, which is the same whatever started them. */
import { oneLine, printable } from '../../text.ts';

/** Each has the name of a test that failed as its first group. */
const FAILED_TEST = [
  /^\s*--- FAIL: (\S+)/gm, // Go
  /^(?:FAILED|ERROR) (\S+\.py\S*)/gm, // pytest
  /^(?:FAIL|ERROR): (\w+) \(/gm, // unittest
  /^\s*● (?!Console|Test suite failed|Validation|Deprecation)(.+)/gm, // Jest
  /^\s*FAIL +(\S+ > .+)/gm, // Vitest
  /^\s*not ok \d+ (?:- )?(?!.*# TODO)(.+)/gm, // TAP
  /^\s*✖ (.+) \([\d.]+ms\)$/gm, // node:test
  /^test (\S+) \.\.\. FAILED/gm, // Cargo
  /^rspec (\S+ # .+)/gm,
  /^\s*Failed (\S+) \[/gm, // .NET
  /^(\S+ > .+) FAILED$/gm, // Gradle
  /^\[ERROR\] +(\S+) .*<<< (?:FAILURE|ERROR)!/gm, // Maven
  /^\d+\) (\S+::\w+)/gm, // PHPUnit
];

const TESTS_FAILED =
  /^\s*--- FAIL: |^FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))|^FAILED (?:\S+\.py|\((?:failures|errors)=)|^[= ]*(?:\d+ \w+, )*[1-9]\d* failed(?:, \d+ \w+)*(?: in [\d.]+s|$)|^\s*(?:Tests?|Test (?:Suites|Files)):? +[1-9]\d* failed|^(?:#|ℹ) fail [1-9]|^\s*[1-9]\d* failing$|^test result: FAILED|^\d+ (?:examples?|tests?|runs), (?:\d+ assertions, )?[1-9]\d* failures?|^Failed! +- Failed:|Tests run: \d+, Failures: [1-9]|^\d+ tests completed, \d+ failed|^FAILURES!$/m;
const TESTS_PASSED =
  /^ok\s+\S+\s+(?:[\d.]+s|\(cached\))|^\s*--- PASS: |^[= ]*[1-9]\d* passed(?:, \d+ (?!error)\w+)* in [\d.]+s|^Ran [1-9]\d* tests? in .*\s+OK\b|^\s*Tests:? +(?:\d+ \w+, )*[1-9]\d* passed|^(?:#|ℹ) fail 0|^\s*[1-9]\d* (?:passing|passed) \(|^test result: ok|^[1-9]\d* (?:examples?|tests?|runs), (?:\d+ assertions, )?0 failures|^Passed! +- Failed:|Tests run: [1-9]\d*, Failures: 0, Errors: 0|^OK \(\d+ tests?/m;

/** Without colours, blank lines and the labels that task runners and Compose put before each line. */
function plain(output: string): string {
  const ends = output.length > 60_000 ? `${output.slice(0, 30_000)}\n${output.slice(-30_000)}` : output;
  return printable(ends)
    .replace(/^(?:\[[a-z][\w:.-]*\] |[\w-]+ +\| |[\w@/-]+:test[\w:-]*: )/gm, '')
    .replace(/\n\s*\n/g, '\n');
}

/** Nothing if the output is not a test runner's. */
export function testsPassedIn(output: string): boolean | undefined {
  // Most output has none of these words, and the patterns cost more than this does.
  if (!/fail|pass|\bok\b/i.test(output)) return undefined;
  const text = plain(output);
  if (TESTS_FAILED.test(text)) return false;
  return TESTS_PASSED.test(text) || undefined;
}

export function failingTestsIn(output: string): string[] {
  if (!/fail|error|not ok|[●✖]/i.test(output)) return [];
  const text = plain(output);
  const names = FAILED_TEST.flatMap((pattern) => [...text.matchAll(pattern)].map(([, name = '']) => oneLine(name)));
  return [...new Set(names)].slice(0, 20);
}
