/** A Ralph run's review in words, for the terminal and the page alike. */
import type { Review, TaskReview } from '../../../lib/features/ralph/index.ts';
import { oneLine, plural, someOf } from '../../../lib/text.ts';
import { localTime } from '../cli/print.ts';
import { count, duration } from './units.ts';

const MAX_QUOTES = 12;

export function describeRun({ file, state, branch, started_at, tasks }: Review): [heading: string, standing: string] {
  const done = tasks.filter(({ verdict }) => verdict === 'verified' || verdict === 'unverified').length;
  const heading = `${file}, started ${localTime(started_at).slice(0, -3)}${branch ? ` on ${branch}` : ''}`;
  return [heading, `The run ${state}. Done: ${done} of ${tasks.length}.`];
}

/** The lines that the task's reason quotes, and what else is known of it. */
export function evidenceOf(task: TaskReview): { quotes: string[]; lines: string[] } {
  const { quotes, files, commit, uncommitted, patch, replies = [] } = task;
  const lines = [
    ...replies.map(({ kind, text }) => `You ${kind}ed: ${oneLine(text, 300)}`),
    ...runLines(task),
    files.length > 0 && `Changed: ${someOf(files, 6)}`,
    uncommitted && `Not committed: ${uncommitted}`,
    [commit && `Commit ${commit}`, ...costOf(task)].filter(Boolean).join(', '),
    patch && `Patch: ${patch}`,
  ];
  return { quotes: quotes.slice(-MAX_QUOTES), lines: lines.flatMap((line) => line || []) };
}

/** A run that was repeated with the same result is shown once. */
function runLines({ runs }: TaskReview): string[] {
  const lines = runs.map(({ check, on, passed, counts }) => {
    const numbers = Object.entries(counts ?? {}).flatMap(([outcome, number]) => (number ? `${number} ${outcome}` : []));
    const result = `${oneLine(check, 30)} ${passed ? 'passes' : 'fails'} on ${on}`;
    return numbers.length > 0 ? `${result} (${numbers.join(', ')})` : result;
  });
  return [...new Set(lines)];
}

function costOf({ attempts, seconds, tokens }: TaskReview): string[] {
  if (attempts === 0) return [];
  const time = seconds === null ? 'time unknown' : duration(seconds);
  return [plural(attempts, 'attempt'), time, tokens === null ? 'tokens unknown' : `${count(tokens)} tokens`];
}
