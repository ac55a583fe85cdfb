/** Tells when a report may show the state of the checkout's packages, and not that of its code. */
import { sep } from 'node:path';
import { isInside, projectPath } from '../../files/folders.cjs';
import { oneLine } from '../../text.ts';
import type { Job, Report } from './checker.ts';
import { isCodeOf } from './sites.ts';

/** How tsc, pyright and mypy say that an import or its types were not found. */
const UNRESOLVED =
  /\bTS(2307|2580|2591|2688|2792|2875|2882|7016)\b|could not be resolved|Cannot find implementation|stubs not installed/;

/** The words for why the report is not to be believed, if it is not. */
export function doubtAbout({ diagnostics, covered = new Set() }: Report, job: Job): string | undefined {
  const { checker, site, lacksPackages } = job;
  if (!site) return undefined;
  // A missing package also causes errors of other kinds, wherever it is used.
  const unresolved = lacksPackages && diagnostics.find(({ message }) => UNRESOLVED.test(message));
  if (unresolved) {
    const { file, line, message } = unresolved;
    const error = `${projectPath(site.root, file)}:${line}: ${oneLine(message, 100)}`;
    return `cannot resolve an import, and this checkout has no packages of its own installed (${error})`;
  }

  // In a monorepo, the main checkout's node_modules link to its own sources, which lack the worktree's changes.
  const isOfMain = (file: string): boolean =>
    isCodeOf(site.main, file) && !isInside(site.root, file) && !file.includes(`${sep}node_modules${sep}`);
  const readsMain = checker.endsWith('tsc') && site.root !== site.main && [...covered].some(isOfMain);
  return readsMain
    ? "reads the main checkout's sources until this worktree has its own packages installed."
    : undefined;
}
