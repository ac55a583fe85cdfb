/** Tells when a report may show the state of the checkout's packages, and not that of its code. */
import { join } from 'node:path';
import { isInside, projectPath } from '../../files/folders.cjs';
import { oneLine } from '../../text.ts';
import type { Job, Report, Site } from './checker.ts';
import { inMain, isCodeOf } from './search.ts';
import { editablesOf } from './virtual-environment.ts';

/** How tsc, pyright and mypy say that an import or its types were not found. */
const UNRESOLVED =
  /\bTS(2307|2580|2591|2688|2792|2875|2882|7016)\b|could not be resolved|Cannot find implementation|stubs not installed/;

/** The words for why the report is not to be believed, if it is not. */
export function doubtAbout(report: Report, job: Job): string | undefined {
  const { site, lacksPackages } = job;
  // A missing package also causes errors of other kinds, wherever it is used.
  const unresolved = lacksPackages && report.errors.find(({ message }) => UNRESOLVED.test(message));
  if (unresolved) {
    const { file, line, message } = unresolved;
    const error = `${projectPath(site.root, file)}:${line}: ${oneLine(message, 100)}`;
    return `cannot resolve an import, and this checkout has no packages of its own installed (${error})`;
  }
  if (site.root === site.main || !sourcesRead(report, job, site).some((path) => isOfMain(path, site))) return undefined;
  return "reads the main checkout's sources until this worktree has its own packages installed.";
}

/** Workspace links and editable installs lead to the main checkout's sources, which lack the worktree's changes. */
const isOfMain = (path: string, { root, main }: Site): boolean => isCodeOf(main, path) && !isInside(root, path);

function sourcesRead({ covered = [] }: Report, { checker, cwd, python }: Job, site: Site): string[] {
  if (checker !== 'pyright' || !python) return covered;
  // pyright does not name what it imports. It looks in its own folder and in `src` before the environment.
  const shadowed = [cwd, join(cwd, 'src')].map((folder) => inMain(site, folder));
  return editablesOf(python).filter((folder) => !shadowed.includes(folder));
}
