/** The files that a search would look at, for an answer that is given before it runs. */
import { existsSync, statSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { git, projectFiles } from '../../git.ts';
import { projectPath } from '../../project.ts';
import type { Grep } from './request.ts';

/**
 * As paths from `root`; nothing if we cannot be sure. All four obey .gitignore: in the client's shell, `grep` does too.
 * `paths` are absolute, and `cwd` is where globs with a slash start.
 */
export async function filesSearchedBy(
  grep: Grep,
  paths: string[],
  root: string,
  cwd: string,
): Promise<string[] | undefined> {
  const known =
    grep.program === 'git grep'
      ? (await git(root, ['ls-files', '-z']))?.split('\0').filter(Boolean)
      : await projectFiles(root);
  const hasOwnIgnoreRules =
    known?.some((file) => /(^|\/)\.(rg)?ignore$/.test(file)) && /^(rg|tool)$/.test(grep.program);
  if (!known || hasOwnIgnoreRules) return undefined;
  const isWanted = await globFilter(grep.globs);
  const base = relative(root, cwd) ? `${relative(root, cwd).replaceAll(sep, '/')}/` : '';
  const fromCwd = (file: string): string => (file.startsWith(base) ? file.slice(base.length) : file);

  const files = new Set<string>();
  for (const path of paths) {
    const name = projectPath(root, path);
    if (statSync(resolve(root, path)).isFile()) {
      files.add(name);
      continue;
    }
    const under = filesUnder(name, known, grep, root);
    if (!under) return undefined;
    for (const file of under.filter((each) => isWanted(fromCwd(each)))) files.add(file);
  }
  return [...files];
}

/** The known files in a folder that the search can see; nothing if it would see others too. */
function filesUnder(folder: string, known: string[], grep: Grep, root: string): string[] | undefined {
  const prefix = folder === '.' ? '' : `${folder}/`;
  const under = known.filter((file) => file.startsWith(prefix));
  // A folder that is ignored and named all the same is searched, and we have no list of it.
  if (!grep.recursive || under.length === 0) return undefined;
  // Git lists a submodule or a nested repository as one entry, and its matches must not be hidden.
  const isRepository = (file: string): boolean => !/\.\w+$/.test(file) && existsSync(resolve(root, file, '.git'));
  if (grep.program !== 'git grep' && under.some(isRepository)) return undefined;
  return grep.hidden ? under : under.filter((file) => !/(^|\/)\./.test(file.slice(prefix.length)));
}

async function globFilter(globs: string[]): Promise<(path: string) => boolean> {
  if (globs.length === 0) return () => true;
  const { default: ignore } = await import('ignore');
  const expand = (glob: string): string[] => {
    const [braces, inside] = /\{([^{}]*)\}/.exec(glob) ?? [];
    return braces ? (inside ?? '').split(',').flatMap((choice) => expand(glob.replace(braces, choice))) : [glob];
  };
  const matcher = (patterns: string[]) => ignore({ ignorecase: false }).add(patterns.flatMap(expand));
  const included = globs.filter((glob) => !glob.startsWith('!'));
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const wanted = matcher(included);
  const skipped = matcher(excluded);
  return (path) => (included.length === 0 || wanted.ignores(path)) && !skipped.ignores(path);
}
