/** Puts a verdict into words for the model. */
import { projectPath } from '../../files/folders.cjs';
import { oneLine, plural, someOf } from '../../text.ts';
import type { Verdict } from './baseline.ts';
import type { Diagnostic, Job } from './checker.ts';

/** Paths start at the root of the checkout that was edited. */
const pathIn = ({ site, cwd }: Job, file: string): string => projectPath(site?.root ?? cwd, file);

export function describeErrors(job: Job, errors: Diagnostic[], maxErrors: number): string {
  const rows = errors.slice(0, maxErrors).map(({ file, line, message }) => {
    const place = file ? `${pathIn(job, file)}:${line}: ` : '';
    return place + oneLine(message, 400);
  });
  if (errors.length > rows.length) rows.push(`and ${errors.length - rows.length} more`);
  const name = job.checker === 'command' ? `\`${job.program}\`` : job.checker;
  return `${name} reports ${plural(errors.length, 'new error')}:\n${rows.join('\n')}`;
}

/** No lines if all is well. `untold` picks what has not been said before. */
export function describeVerdict(
  job: Job,
  verdict: Verdict,
  maxErrors: number,
  untold: (...keys: string[]) => string[],
): string[] {
  const { checker } = job;
  if (verdict.kind === 'deferred')
    return [`Not checked yet: ${checker} is too slow for every edit, and runs when you stop.`];
  if (verdict.kind === 'unchecked') {
    if (!verdict.isLasting) return [`Not checked: ${checker} ${verdict.reason}`];
    return untold(job.cwd + verdict.reason).map(
      () => `Not checked, now or after later edits: ${checker} ${verdict.reason}`,
    );
  }
  const lines = verdict.errors.length ? [describeErrors(job, verdict.errors, maxErrors)] : [];
  const leftOut = someOf(
    untold(...verdict.leftOut).map((file) => pathIn(job, file)),
    3,
  );
  if (!leftOut) return lines;
  const reason = checker.endsWith('tsc')
    ? `no tsconfig includes ${leftOut}`
    : `${checker} leaves out ${leftOut} in this project`;
  return [...lines, `Not checked, now or after later edits: ${reason}.`];
}
