/** Chooses one type checker for a Python file, and ruff beside it. */
import { dirname, join } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { readText } from '../../files/text-file.ts';
import { foldersUpTo, nearestWith, type Target } from './checker.ts';
import { type Choice, findProgram, notInstalled, type Search, untrusted } from './search.ts';
import { findEnvironment } from './virtual-environment.ts';

type PythonChecker = 'mypy' | 'pyright' | 'ruff';

/** For each checker, the files that may configure it, and what they hold if they do. */
const CONFIGS: Record<PythonChecker, Record<string, RegExp>> = {
  mypy: { 'mypy.ini': /^/, '.mypy.ini': /^/, 'pyproject.toml': /^\s*\[+tool\.mypy\b/m, 'setup.cfg': /^\[mypy\b/m },
  pyright: { 'pyrightconfig.json': /^/, 'pyproject.toml': /^\s*\[+tool\.pyright\b/m },
  ruff: { 'ruff.toml': /^/, '.ruff.toml': /^/, 'pyproject.toml': /^\s*\[+tool\.ruff\b/m },
};

/** Syntax errors, undefined names and the like, for a project that has not chosen ruff's rules of style. */
const ONLY_FAULTS = ['--select', 'E9,F63,F7,F82'];
/** A project that has not configured mypy has not asked for stubs of the packages that it uses. */
const WITHOUT_STUBS = ['--disable-error-code', 'import-untyped'];

export async function forPython(search: Search): Promise<Choice> {
  const { site, file, trust } = search;
  const home = nearestWith(site.root, file, 'pyproject.toml', 'setup.cfg') ?? site.root;
  const { python, lacksPackages } = await findEnvironment(home, search);
  const jobOf = (checker: PythonChecker): Target | undefined => {
    const cwd = configuredIn(checker, search) ?? home;
    const program = findProgram(checker, cwd, search, python ? [dirname(python)] : []);
    return program ? { checker, cwd, program, python, lacksPackages } : undefined;
  };
  const isInEnvironment = (job: Target): boolean => python !== undefined && dirname(job.program) === dirname(python);
  const isHeldBack = (job: Target): boolean =>
    job.checker === 'mypy' && !trust.includes('mypy') && mypyRunsProjectCode(site.root, job.cwd);

  // Another type checker than the project's own would find fault with other things.
  const configured = (['mypy', 'pyright'] as const).filter((checker) => configuredIn(checker, search));
  const candidates = configured.length ? configured : (['pyright', 'mypy'] as const);
  const installed = candidates.flatMap((checker) => jobOf(checker) ?? []);
  const allowed = installed.filter((job) => !isHeldBack(job));
  const typeChecker = allowed.find(isInEnvironment) ?? allowed[0];
  if (typeChecker?.checker === 'mypy' && configured.length === 0) typeChecker.args = WITHOUT_STUBS;

  const ruff = jobOf('ruff');
  if (ruff && !configuredIn('ruff', search) && !isInEnvironment(ruff)) ruff.args = ONLY_FAULTS;

  const jobs = [typeChecker, ruff].filter((job) => job !== undefined);
  if (typeChecker) return { jobs };
  if (installed.length) return { jobs, gap: untrusted('mypy') };
  if (configured[0]) return { jobs, gap: notInstalled(configured[0]) };
  return { jobs, gap: ruff ? undefined : 'none of pyright, mypy and ruff is installed.' };
}

/** The nearest folder that configures the checker. Paths in a configuration start there. */
function configuredIn(checker: PythonChecker, { site, file }: Search): string | undefined {
  return foldersUpTo(site.root, dirname(file)).find((folder) =>
    Object.entries(CONFIGS[checker]).some(([name, section]) => {
      const text = readText(join(folder, name));
      return text !== undefined && section.test(text);
    }),
  );
}

/** mypy also reads the configuration of the folders above. */
function mypyRunsProjectCode(root: string, cwd: string): boolean {
  const settings = foldersUpTo(findCheckout(root)?.top ?? root, cwd)
    .flatMap((folder) => Object.keys(CONFIGS.mypy).map((name) => readText(join(folder, name))))
    .join('\n');
  // An INI key may be in any case, and a TOML key may be spelt with escapes.
  return /\b(plugins|python_executable)[^\w\n]*[=:]|\\[ux][0-9a-f]{2}/i.test(settings);
}
