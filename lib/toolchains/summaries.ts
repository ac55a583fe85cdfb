/** What test runners print, which is the same whatever started them. */
import { oneLine, printable } from '../text.ts';
import { TOOLCHAINS } from './lookup.ts';
import type { Summary } from './toolchain.ts';

export interface TestCounts {
  passed: number;
  /** Includes errors and cancelled tests. */
  failed: number;
  /** Includes to-dos and expected failures. */
  skipped: number;
}

export interface TestResult {
  passed: boolean;
  /** That of the runner, unless runners of several languages printed a summary. */
  language?: string;
}

const SUMMARIES = TOOLCHAINS.flatMap(({ summaries = [], language }) =>
  summaries.map((summary) => ({ ...summary, language })),
);

/** Most output has none of these words, and a runner's patterns cost more than this one does. */
const OF_RUNNER = /fail|pass|\bok\b|\d error|[●✖]/i;

/** Without colours, blank lines and the labels that task runners and Compose put before each line. */
function plain(output: string): string {
  return printable(output)
    .replace(/^(?:\[[a-z][\w:.-]*\] |(?!ok |FAILED )[\w-]+ +\| |[\w@/.-]+[: ]test[\w:-]*: )/gm, '')
    .replace(/\n\s*\n/g, '\n');
}

/** What runners call each count. Some give only the total, and not the passes. */
const LABELS = {
  passed: 'pass|passed|passing|xpassed',
  failed: 'fail|failed|failing|failures?|errors?|cancelled|unexpected successes',
  skipped: 'skip|skips|skipped|ignored|todo|pending|excluded|incomplete|xfailed|expected failures',
  total: 'tests run|tests?|examples?|runs',
};
const LABEL = Object.values(LABELS).join('|');
const COUNT = new RegExp(`\\b(\\d+) (${LABEL})\\b|\\b(${LABEL})[:= ] *(\\d+)`, 'gi');

function countsOf({ totals, counted }: Summary, text: string): TestCounts | undefined {
  // `matchAll` copies its pattern, which costs more than a search that finds nothing.
  const printed = [
    ...(totals && text.search(totals) >= 0 ? [...text.matchAll(totals)].map(([whole, part = whole]) => part) : []),
    ...(counted?.sign.test(text) ? [...text.matchAll(counted.line)].map(([, label]) => `1 ${label}`) : []),
  ];
  if (printed.length === 0) return undefined;
  const counts = [...printed.join('\n').matchAll(COUNT)];
  const sum = (labels: string): number => {
    const pattern = new RegExp(`^(?:${labels})$`, 'i');
    const own = counts.filter((match) => pattern.test(match[2] ?? match[3] ?? ''));
    return own.reduce((total, match) => total + Number(match[1] ?? match[4]), 0);
  };
  const failed = sum(LABELS.failed);
  const skipped = sum(LABELS.skipped);
  return { passed: sum(LABELS.passed) || Math.max(0, sum(LABELS.total) - failed - skipped), failed, skipped };
}

/**
 * The runners' own counts, added up over all summaries in `output`. Nothing if it has none.
 * Go counts its passes only with `-v`, which `GOFLAGS=-v` also sets.
 */
export function testCountsIn(output: string): TestCounts | undefined {
  const text = plain(output);
  const all = SUMMARIES.flatMap((summary) => countsOf(summary, text) ?? []);
  const sum = (name: keyof TestCounts): number => all.reduce((total, counts) => total + counts[name], 0);
  return all.length ? { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') } : undefined;
}

/** Nothing if `output` has no summary, or only one of a run in which no test passed or failed. */
export function testResultIn(output: string): TestResult | undefined {
  if (!OF_RUNNER.test(output)) return undefined;
  const text = plain(output);
  const results = SUMMARIES.flatMap((summary) => {
    const counts = countsOf(summary, text);
    const hasFailed = Boolean(counts?.failed || summary.failed?.test(text));
    return hasFailed || counts?.passed || summary.passed?.test(text) ? { hasFailed, language: summary.language } : [];
  });
  if (results.length === 0) return undefined;
  const [language, another] = new Set(results.map((result) => result.language));
  return { passed: !results.some(({ hasFailed }) => hasFailed), language: another ? undefined : language };
}

export function failingTestsIn(output: string): string[] {
  if (!OF_RUNNER.test(output)) return [];
  const text = plain(output);
  const matches = SUMMARIES.flatMap(({ failedTest }) => (failedTest ? [...text.matchAll(failedTest)] : []));
  return [...new Set(matches.map(([, name = '']) => oneLine(name)))];
}

/** The message of the first assertion that failed, without its stack. Empty if no runner's layout is found. */
export function firstAssertionIn(output: string): string {
  if (!OF_RUNNER.test(output)) return '';
  const text = plain(output);
  const message = SUMMARIES.map(({ assertion }) => assertion?.exec(text)?.slice(1).join('')).find(Boolean);
  return oneLine(message ?? '', 500);
}

export const ranNoTests = (output: string): boolean => SUMMARIES.some(({ noTests }) => noTests?.test(output));

/** The program or the task does not exist, which says nothing about the project. */
export const runnerNeverStarted = (output: string): boolean =>
  TOOLCHAINS.some(({ notFound }) => notFound?.test(output));
