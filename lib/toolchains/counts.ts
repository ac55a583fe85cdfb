/** The counts and the failing tests in the whole output of a check, which may have run several runners. */
import { oneLine } from '../text.ts';
import { TOOLCHAINS } from './lookup.ts';

export interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

/** The summary lines of Jest, Vitest, pytest, Cargo, and of Bun, Mocha and Playwright. Each has `3 passed` or the like. */
const SUMMARY_LINE =
  /^ *Tests:? +\d.*|^[= ]*\d+ \w+.* in [\d.]+s.*|^test result: .*|^ *\d+ (?:pass|fail|skip|todo|pending)\w*(?: \(.*\))?$/gm;
const OUTCOMES: [keyof Counts, RegExp][] = [
  ['passed', /^pass/i],
  ['failed', /^(?:fail|error|cancelled)/i],
  ['skipped', /^(?:skip|todo|pending|ignored|filtered|deselected|xfailed|expected)/i],
];

/** Nothing if no runner printed counts. */
export function countsIn(output: string): Counts | undefined {
  let counts: Counts | undefined;
  const add = (word = '', number: string | number = 1): void => {
    const outcome = OUTCOMES.find(([, pattern]) => pattern.test(word))?.[0];
    if (!outcome) return;
    counts ??= { passed: 0, failed: 0, skipped: 0 };
    counts[outcome] += Number(number);
  };
  for (const [line] of output.matchAll(SUMMARY_LINE))
    for (const [, number, word] of line.matchAll(/(\d+) (\w+)/g)) add(word, number);
  // node:test
  for (const [, word, number] of output.matchAll(/^[#ℹ] (\w+) (\d+)$/gm)) add(word, number);
  // Go
  for (const [, word] of output.matchAll(/^ *--- (\w+): /gm)) add(word);
  // unittest counts each failing subtest, so it can report more failures than tests.
  for (const [, total, details = ''] of output.matchAll(/^Ran (\d+) tests? in .*\s+(?:OK|FAILED)(.*)/gm)) {
    let left = Number(total);
    for (const [, word, number] of [...details.matchAll(/(\w[\w ]*)=(\d+)/g)].reverse()) {
      add(word, Math.min(left, Number(number)));
      left = Math.max(0, left - Number(number));
    }
    add('passed', left);
  }
  return counts;
}

export function allFailingTestsIn(output: string): string[] {
  const patterns = TOOLCHAINS.flatMap(({ summaries = [] }) => summaries.flatMap(({ failedTest }) => failedTest ?? []));
  const names = patterns.flatMap((pattern) => [...output.matchAll(pattern)].map(([, name = '']) => oneLine(name)));
  return [...new Set(names)].sort();
}

/** Go prints counts only with `-v`. Python's bytecode cache misses an edit that keeps a file's size and second. */
export const countingEnv = (): Record<string, string> => ({
  GOFLAGS: `${process.env.GOFLAGS ?? ''} -v`.trim(),
  PYTHONDONTWRITEBYTECODE: '1',
});
