/** Chooses the checkers that fit a file. */
import { dirname, extname, join } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { readText } from '../../files/text-file.ts';
import { isUserWide } from '../../runtime/user-wide.ts';
import { foldersUpTo, type Job, nearestWith } from './checker.ts';
import { cameWithClone, copiesOf } from './programs.ts';

type Checker = Job['checker'];

/** Why a file is not checked, or not for its types. */
export type Gap =
  | { reason: 'not-installed' | 'untrusted'; checker: Checker }
  | { reason: 'no-tsconfig' | 'no-python-checker' | 'came-with-clone' };

interface Choice {
  jobs: Job[];
  gap?: Gap;
}

interface Search {
  root: string;
  file: string;
  /** The checkers that may execute the project's code. */
  trust: string[];
  /** The programs that were passed over so far because they came with the clone. */
  refused: string[];
}

export function chooseCheckers(root: string, file: string, trust: string[]): Choice & { refused: string[] } {
  const refused: string[] = [];
  const { jobs, gap } = forLanguage({ root, file, trust, refused });
  if (jobs.length === 0 && refused.length > 0) return { jobs, gap: { reason: 'came-with-clone' }, refused };
  return { jobs, gap, refused };
}

function forLanguage(search: Search): Choice {
  const ending = extname(search.file);
  if (/^\.[cm]?tsx?$/.test(ending)) return forTypeScript(search);
  if (/^\.[cm]?jsx?$/.test(ending)) return forJavaScript(search);
  if (ending === '.go') return forGo(search);
  if (ending === '.rs') return forRust(search);
  if (ending === '.py' || ending === '.pyi') return forPython(search);
  return { jobs: [] };
}

function forTypeScript(search: Search): Choice {
  const cwd = nearestWith(search.root, search.file, 'tsconfig.json');
  return cwd ? only('tsc', cwd, search) : { jobs: [], gap: { reason: 'no-tsconfig' } };
}

function forJavaScript(search: Search): Choice {
  const cwd = nearestWith(search.root, search.file, 'tsconfig.json');
  if (!cwd) return { jobs: [] };
  const takesScripts = /"(check|allow)Js"\s*:\s*true/.test(readText(join(cwd, 'tsconfig.json')) ?? '');
  return takesScripts ? only('tsc', cwd, search) : { jobs: [] };
}

function forGo(search: Search): Choice {
  const cwd = nearestWith(search.root, search.file, 'go.mod');
  return cwd ? only('go', cwd, search) : { jobs: [] };
}

function forRust(search: Search): Choice {
  const { root, file, trust } = search;
  if (!trust.includes('cargo')) return { jobs: [], gap: { reason: 'untrusted', checker: 'cargo' } };
  const isWorkspace = (folder: string): boolean => /^\[workspace/m.test(readText(join(folder, 'Cargo.toml')) ?? '');
  const cwd = foldersUpTo(root, dirname(file)).find(isWorkspace) ?? nearestWith(root, file, 'Cargo.toml');
  return cwd ? only('cargo', cwd, search) : { jobs: [] };
}

const MYPY_CONFIGS = ['pyproject.toml', 'mypy.ini', '.mypy.ini', 'setup.cfg'];

/** One type checker, and ruff beside it. */
function forPython(search: Search): Choice {
  const { root, file, trust } = search;
  const cwd = nearestWith(root, file, 'pyrightconfig.json', ...MYPY_CONFIGS) ?? root;
  const settings = mypySettings(root, cwd);
  const prefersMypy = /^\[(tool\.)?mypy/m.test(settings);
  // An INI key may be in any case, and a TOML key may be spelt with escapes.
  const runsProjectCode = /\b(plugins|python_executable)[^\w\n]*[=:]|\\[ux][0-9a-f]{2}/i.test(settings);

  const installedMypy = findJob('mypy', cwd, search);
  const pyright = findJob('pyright', cwd, search);
  const ruff = findJob('ruff', cwd, search);
  const isHeldBack = installedMypy && runsProjectCode && !trust.includes('mypy');
  const mypy = isHeldBack ? undefined : installedMypy;
  const typeChecker = prefersMypy ? (mypy ?? pyright) : (pyright ?? mypy);

  const jobs = [typeChecker, ruff].filter((job) => job !== undefined);
  if (isHeldBack && !typeChecker) return { jobs, gap: { reason: 'untrusted', checker: 'mypy' } };
  if (jobs.length === 0) return { jobs, gap: { reason: 'no-python-checker' } };
  return { jobs };
}

/** mypy also reads the configuration of the folders above. */
function mypySettings(root: string, cwd: string): string {
  return foldersUpTo(findCheckout(root)?.top ?? root, cwd)
    .flatMap((folder) => MYPY_CONFIGS.map((name) => readText(join(folder, name))))
    .join('\n');
}

function only(checker: Checker, cwd: string, search: Search): Choice {
  const job = findJob(checker, cwd, search);
  return job ? { jobs: [job] } : { jobs: [], gap: { reason: 'not-installed', checker } };
}

/** Takes the first copy of the program that may be run, and notes those before it as refused. */
function findJob(checker: Checker, cwd: string, { root, refused }: Search): Job | undefined {
  for (const program of copiesOf(checker, cwd)) {
    const isRefused = isUserWide() && cameWithClone(root, program);
    if (!isRefused) return { checker, cwd, program };
    refused.push(program);
  }
  return undefined;
}
