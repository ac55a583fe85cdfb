/** Finds the virtual environment that a Python project's own commands run in. */
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { listFolder } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import { isUserWide } from '../../runtime/user-wide.ts';
import { shortHash } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { foldersUpTo, type Target } from './checker.ts';
import { admit, findProgram, inMain, type Search } from './search.ts';

/** An edit waits for this answer. */
const POETRY_SECONDS = 3;
const INTERPRETER = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';
/** A project with one of these has an environment, or needs one. */
const MANAGED = ['uv.lock', 'poetry.lock', 'pdm.lock', 'Pipfile', 'environment.yml', 'requirements.txt'];

/** The checkout's own environment, else the main checkout's, else the one that is active. */
export async function findEnvironment(home: string, search: Search): Promise<Pick<Target, 'python' | 'lacksPackages'>> {
  const { site } = search;
  const isWorktree = site.root !== site.main;
  const folders = foldersUpTo(site.root, home);
  const own = await interpreterFor(folders, search);
  if (own) return { python: own };

  const borrowed = isWorktree ? await interpreterFor(foldersUpTo(site.main, inMain(site, home)), search) : undefined;
  const python = borrowed ?? firstInterpreter([process.env.VIRTUAL_ENV], search);
  if (python) return { python, lacksPackages: isWorktree };
  return { lacksPackages: folders.some((folder) => MANAGED.some((name) => existsSync(join(folder, name)))) };
}

async function interpreterFor(folders: string[], search: Search): Promise<string | undefined> {
  const withFile = (name: string): string | undefined => folders.find((folder) => existsSync(join(folder, name)));
  const uvProject = withFile('uv.lock');
  const { UV_PROJECT_ENVIRONMENT } = process.env;
  const ofUv = uvProject && UV_PROJECT_ENVIRONMENT && resolve(uvProject, UV_PROJECT_ENVIRONMENT);
  const usual = folders.flatMap((folder) => ['.venv', 'venv', 'env', '.env'].map((name) => join(folder, name)));
  const found = firstInterpreter([ofUv, ...usual], search);
  const poetryProject = withFile('poetry.lock');
  return found || !poetryProject ? found : firstInterpreter([await askPoetry(poetryProject, search)], search);
}

function firstInterpreter(environments: (string | undefined)[], search: Search): string | undefined {
  const interpreters = environments.flatMap((folder) => (folder ? join(folder, INTERPRETER) : []));
  return interpreters.find((python) => existsSync(python) && admit(python, search));
}

/** Poetry keeps its environments outside the project. */
async function askPoetry(folder: string, search: Search): Promise<string | undefined> {
  // With these a clone could have Poetry run its plugins, or its interpreter.
  const isSteered = ['.poetry', 'poetry.toml'].some((name) => existsSync(join(folder, name)));
  const poetry = isUserWide() && isSteered ? undefined : findProgram('poetry', folder, search);
  if (!poetry) return undefined;
  const memo = search.session?.memo<{ environment?: string }>(`poetry-${shortHash(folder)}`, {});
  const known = memo?.read().environment;
  if (known) return known;
  const command = [poetry, 'env', 'info', '--path', '--no-ansi'];
  const { exitCode, output } = await runBounded(command, { cwd: folder, seconds: POETRY_SECONDS });
  const environment = exitCode === 0 ? output.split(/\r?\n/).findLast(existsSync) : undefined;
  memo?.update(() => ({ environment }));
  return environment;
}

/** The folders of the packages that are installed as editable. */
export function editablesOf(python: string): string[] {
  const environment = dirname(dirname(python));
  const libraries = [...listFolder(join(environment, 'lib')).map((version) => join('lib', version)), 'Lib'];
  const pathFiles = libraries.flatMap((library) => {
    const packages = join(environment, library, 'site-packages');
    return listFolder(packages).flatMap((name) => (name.endsWith('.pth') ? join(packages, name) : []));
  });
  return pathFiles.flatMap((file) => readText(file)?.split(/\r?\n/) ?? []).filter(isAbsolute);
}
