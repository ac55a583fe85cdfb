/** Rules for folders and paths. Plain JavaScript, because the launcher needs some before any TypeScript is compiled. */
const { existsSync, readFileSync } = require('node:fs');
const { basename, dirname, isAbsolute, join, relative, resolve, sep } = require('node:path');

/**
 * The git checkout around `folder`, found without starting git.
 * @param {string} folder
 * @returns {{ top: string, gitDir: string, commonDir: string } | undefined}
 */
function findCheckout(folder) {
  const dotGit = join(folder, '.git');
  if (!existsSync(dotGit)) return dirname(folder) === folder ? undefined : findCheckout(dirname(folder));
  if (existsSync(join(dotGit, 'HEAD'))) return { top: folder, gitDir: dotGit, commonDir: dotGit };
  try {
    const gitDir = resolve(folder, readFileSync(dotGit, 'utf8').replace('gitdir:', '').trim());
    const pointer = join(gitDir, 'commondir');
    const commonDir = existsSync(pointer) ? resolve(gitDir, readFileSync(pointer, 'utf8').trim()) : gitDir;
    return { top: folder, gitDir, commonDir };
  } catch {
    return undefined;
  }
}

/**
 * For a folder in a linked worktree, the same folder in the main checkout. Any other folder is its own.
 * @param {string} folder
 * @returns {string}
 */
function inMainCheckout(folder) {
  const checkout = findCheckout(folder);
  if (!checkout || checkout.gitDir === checkout.commonDir || basename(checkout.commonDir) !== '.git') return folder;
  const twin = join(dirname(checkout.commonDir), relative(checkout.top, folder));
  return existsSync(twin) ? twin : folder;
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
 * The user's own Claude Code folder.
 * @returns {string}
 */
function userConfigDir() {
  const { CLAUDE_CONFIG_DIR, HOME, USERPROFILE } = process.env;
  return resolve(CLAUDE_CONFIG_DIR || join((process.platform === 'win32' ? USERPROFILE : HOME) ?? sep, '.claude'));
}

/**
 * Where programs keep what they fetch for all of a user's projects.
 * @returns {string}
 */
const userCacheDir = () => process.env.XDG_CACHE_HOME || join(require('node:os').homedir(), '.cache');

module.exports = { findCheckout, inMainCheckout, isInside, pastable, projectPath, userCacheDir, userConfigDir };
