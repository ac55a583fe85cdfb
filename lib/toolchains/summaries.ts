/** What test runners print, which is the same whatever started them. */
import { oneLine, printable } from '../text.ts';
import { TOOLCHAINS } from './lookup.ts';

const SUMMARIES = TOOLCHAINS.flatMap(({ summaries = [] }) => summaries);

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
  if (SUMMARIES.some(({ failed }) => failed?.test(text))) return false;
  return SUMMARIES.some(({ passed }) => passed?.test(text)) || undefined;
}

export function failingTestsIn(output: string): string[] {
  if (!/fail|error|not ok|[●✖]/i.test(output)) return [];
  const text = plain(output);
  const matches = SUMMARIES.flatMap(({ failedTest }) => (failedTest ? [...text.matchAll(failedTest)] : []));
  const names = matches.map(([, name = '']) => oneLine(name));
  return [...new Set(names)].slice(0, 20);
}

export const ranNoTests = (output: string): boolean => SUMMARIES.some(({ noTests }) => noTests?.test(output));

/** The program or the task does not exist, which says nothing about the project. */
export const runnerNeverStarted = (output: string): boolean =>
  TOOLCHAINS.some(({ notFound }) => notFound?.test(output));
