/** Rules for folders and paths. Plain JavaScript, because the launcher needs some before any TypeScript is compiled. */
const { existsSync, lstatSync, readFileSync, realpathSync } = require('node:fs');
const { basename, dirname, isAbsolute, join, relative, resolve, sep } = require('node:path');

/**
 * The git checkout around `folder`, found without starting git.
 * @param {string} folder
 * @returns {{ top: string, gitDir: string, commonDir: string } | undefined}
 */
function findCheckout(folder) {
  const dotGit = join(folder, '.git');
  if (existsSync(join(dotGit, 'HEAD'))) return { top: folder, gitDir: dotGit, commonDir: dotGit };
  const pointer = textIn(dotGit).replace('gitdir:', '').trim();
  if (!pointer) return dirname(folder) === folder ? undefined : findCheckout(dirname(folder));
  const gitDir = resolve(realPath(folder), pointer);
  return { top: folder, gitDir, commonDir: resolve(gitDir, textIn(join(gitDir, 'commondir')).trim()) };
}

/**
 * @typedef {object} Store
 * @property {string} main For a folder in a linked worktree, the same folder in the main checkout. Else the folder itself.
 * @property {string} dataRoot The folder whose `.claude` holds the logs and state: `main`, or else `inGitDir`.
 * @property {string} [inGitDir] The data root of worktrees that have no main checkout, as in a bare clone.
 * @property {string} [worktree] Git's name for the linked worktree. It stays the same when the worktree is moved.
 */

/**
 * Which project a folder belongs to, and where its data is stored. The store is never inside a linked worktree.
 * @param {string} folder
 * @returns {Store}
 */
function findStore(folder) {
  // Most events come from the top of an ordinary repository, and the rest costs half a millisecond.
  const dotGit = join(folder, '.git');
  if (existsSync(join(dotGit, 'HEAD')) && lstatSync(dotGit).isDirectory()) return { main: folder, dataRoot: folder };
  const real = realPath(folder);
  const inner = findCheckout(real);
  const checkout = outsideSubmodules(inner);
  if (!inner || !checkout) return { main: folder, dataRoot: folder };
  const { top, gitDir } = checkout;
  const commonDir = realPath(checkout.commonDir);
  const below = top === real ? '' : relative(top, real);
  const inGitDir = join(commonDir, 'hookline', below);
  const mainTop = mainWorktreeOf(commonDir);
  if (gitDir === checkout.commonDir) {
    // With --separate-git-dir, git does not record where this checkout is, so its worktrees cannot find it.
    const isShared = !mainTop && [join(commonDir, 'worktrees'), inGitDir].some((path) => existsSync(path));
    return { main: folder, dataRoot: isShared ? inGitDir : folder, inGitDir };
  }
  const twin = mainTop && join(mainTop, below);
  // Git cannot check a submodule out into a folder that holds our files.
  const isCheckedOut = mainTop && (inner === checkout || existsSync(join(mainTop, relative(top, inner.top), '.git')));
  const isThere = twin && isCheckedOut && existsSync(twin);
  return { main: isThere ? twin : folder, dataRoot: isThere ? twin : inGitDir, inGitDir, worktree: basename(gitDir) };
}

/**
 * `git worktree remove` deletes the repositories of a worktree's submodules too, so they count as its subfolders.
 * @type {(checkout: ReturnType<typeof findCheckout>) => ReturnType<typeof findCheckout>}
 */
function outsideSubmodules(checkout) {
  if (!checkout || checkout.gitDir !== checkout.commonDir) return checkout;
  const isInWorktree = /[\\/]worktrees[\\/][^\\/]+[\\/]modules[\\/]/.test(checkout.gitDir);
  return isInWorktree ? outsideSubmodules(findCheckout(dirname(checkout.top))) : checkout;
}

/** @type {(folder: string) => string} */
const inMainCheckout = (folder) => findStore(folder).main;

/**
 * The folder around `.git`, or a submodule's `core.worktree`.
 * @type {(commonDir: string) => string | undefined}
 */
function mainWorktreeOf(commonDir) {
  if (basename(commonDir) === '.git') return dirname(commonDir);
  const config = ['config.worktree', 'config'].map((name) => textIn(join(commonDir, name))).join('\n');
  const value = /^\s*worktree\s*=\s*"?(.*?)"?\s*$/m.exec(config)?.[1];
  return value && resolve(commonDir, value.replace(/\\(.)/g, '$1'));
}

/**
 * Empty for a folder, or for a file that cannot be read.
 * @type {(file: string) => string}
 */
function textIn(file) {
  try {
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

/**
 * Follows symlinks, also in the path of a file that does not exist.
 * @type {(path: string) => string}
 */
function realPath(path) {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/**
 * @param {string} folder
 * @param {string} path
 * @returns {boolean}
 */
function isInside(folder, path) {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/**
 * A path as the model and git write it: from the root, with forward slashes. Paths outside stay absolute.
 * @param {string} root
 * @param {string} path
 * @returns {string}
 */
function projectPath(root, path) {
  const absolute = resolve(root, path);
  return isInside(root, absolute) ? relative(root, absolute).replaceAll(sep, '/') || '.' : path;
}

/**
 * `path` as a word that a person can paste into a shell in `cwd`.
 * @param {string} path
 * @param {string} cwd
 * @returns {string}
 */
function pastable(path, cwd) {
  const short = relative(cwd, path);
  const word = short.startsWith('..') ? path : short || '.';
  if (process.platform === 'win32') return `"${word.replaceAll('\\', '/')}"`;
  return /^[\w./@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * Where programs keep what they fetch for all of a user's projects.
 * @returns {string}
 */
const userCacheDir = () => process.env.XDG_CACHE_HOME || join(require('node:os').homedir(), '.cache');

module.exports = {
  findCheckout,
  findStore,
  inMainCheckout,
  isInside,
  pastable,
  projectPath,
  realPath,
  textIn,
  userCacheDir,
};
