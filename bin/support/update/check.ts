/** Tries the next install beside the present one, and finds the files that work now and would not work then. */
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { installDir } from '../../../lib/project.ts';
import { oneLine } from '../../../lib/text.ts';
import { unfinishedPackages } from '../install/packages.ts';
import type { Plan } from '../install/plan.ts';
import { scriptNames } from '../install/scripts.ts';
import type { Target } from '../install/target.ts';
import { isLibrary } from './moves.ts';
import { type Staging, stagePresent } from './staging.ts';

export interface Verdict {
  problem?: string;
  /** The files that it is compiled from, if it compiles. */
  inputs?: string[];
  /** The fields of its default export, among them its handlers. */
  keys?: string[];
}

export interface Trial {
  verdicts: Map<string, Verdict>;
  /** The cause, for each file that would stop working. */
  broken: Map<string, string>;
}

/** What no script imports, and an edit of the library can break all the same. */
const STARTERS = ['lib/runtime/bundle.cjs', 'lib/runtime/main.ts', 'bin/program.ts', 'bin/light.mjs'];
const TIMEOUT_MS = 120_000;

export function tryInstall(target: Target, staging: Staging, plan: Plan, root: string): Trial {
  const hasEditedLibrary = plan.outcomes.some(({ to }) => isLibrary(to));
  const scripts = scriptNames(staging.next).map((name) => `hooks/${name}.ts`);
  const starters = hasEditedLibrary ? STARTERS.filter((path) => existsSync(join(staging.next, path))) : [];
  const verdicts = probe(staging.next, [...scripts, ...starters], root);
  for (const [path, verdict] of verdicts) {
    const problem = strayImport(target, plan, verdict);
    if (problem) verdicts.set(path, { problem });
  }

  const failing = [...verdicts].filter(([, { problem }]) => problem);
  const earlier = failing.map(([path]) => path).filter((path) => existsSync(join(target.dir, path)));
  if (earlier.length === 0) return { verdicts, broken: new Map() };

  // In a fresh clone the present install has no packages to be tried with.
  const present = unfinishedPackages(target).length ? stagePresent(target, staging) : target.dir;
  const before = probe(present, earlier, root);
  const broken = failing.filter(([path, verdict]) => isWorse(before.get(path), verdict));
  return { verdicts, broken: new Map(broken.map(([path, { problem = '' }]) => [path, problem])) };
}

/** A script that does not load here may still run from its bundle, which gives it a `require`. */
function isWorse(before: Verdict | undefined, after: Verdict): boolean {
  if (!before) return false;
  return !before.problem || (before.inputs !== undefined && after.inputs === undefined);
}

/** A file outside the install is not carried. In the trial it still finds the present library, which is about to go. */
function strayImport(target: Target, { removals }: Plan, { inputs = [] }: Verdict): string | undefined {
  const present = realpathSync(target.dir);
  const gone = inputs
    .map((file) => relative(present, file).replaceAll(sep, '/'))
    .find((path) => removals.includes(path));
  return gone && `a file outside the install, or behind a link, imports ${gone}, which moves or goes`;
}

/** A file that ends the process, or never finishes loading, costs the files after it nothing. */
function probe(install: string, paths: string[], root: string): Map<string, Verdict> {
  const program = join(installDir, 'bin', 'support', 'update', 'probe.cjs');
  const verdicts: Verdict[] = [];
  while (verdicts.length < paths.length) {
    const { output, stderr } = spawnSync(process.execPath, [program, install, ...paths.slice(verdicts.length)], {
      cwd: root,
      // tsx files what it compiles under the path, and the staged install's is soon gone.
      env: { ...process.env, TSX_DISABLE_CACHE: '1' },
      stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      timeout: TIMEOUT_MS,
      killSignal: 'SIGKILL',
    });
    const [ready, ...lines] = output?.[3]?.match(/.+\n/g) ?? [];
    const cause = /^\w*Error\b.*/m.exec(stderr ?? '')?.[0] ?? 'it did not finish loading';
    if (!ready) throw new Error(`Nothing was changed, because the check of the scripts could not start: ${cause}`);
    for (const line of lines) verdicts.push(JSON.parse(line));
    if (verdicts.length < paths.length) verdicts.push({ problem: cause });
  }
  const tidy = (problem: string): string => oneLine(problem.replaceAll(install + sep, ''), 400);
  return new Map(
    verdicts.map(({ problem, ...rest }, index) => [paths[index] ?? '', { ...rest, problem: problem && tidy(problem) }]),
  );
}
