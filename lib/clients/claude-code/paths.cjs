/** Where Claude Code keeps its files. Plain JavaScript, because the launcher needs them before anything is compiled. */
const { join, resolve, sep } = require('node:path');

/** The name of its folder in a project. Our install, options and data are in that folder too. */
const CONFIG_FOLDER = '.claude';

/**
 * The project of this hook, else `fallback`, else the working folder.
 * @type {(fallback?: string) => string}
 */
const projectRoot = (fallback) => resolve(process.env.CLAUDE_PROJECT_DIR || fallback || process.cwd());

/**
 * A path from a hook's entry in the settings, as Claude Code expands it in `root`.
 * @type {(path: string, root: string) => string}
 */
const expandPath = (path, root) => resolve(root, path.split(/\$\{CLAUDE_PROJECT_DIR\}/).join(root));

/** @type {() => string} */
function userConfigDir() {
  const { CLAUDE_CONFIG_DIR, HOME, USERPROFILE } = process.env;
  return resolve(CLAUDE_CONFIG_DIR || join((process.platform === 'win32' ? USERPROFILE : HOME) ?? sep, CONFIG_FOLDER));
}

/**
 * The settings files that apply in `root`. A worktree also gets the local ones of its `main` checkout.
 * @type {(root: string, main: string) => { shared: string, local: string[], user: string }}
 */
const settingsPaths = (root, main) => ({
  shared: join(root, CONFIG_FOLDER, 'settings.json'),
  local: [...new Set([root, main])].map((folder) => join(folder, CONFIG_FOLDER, 'settings.local.json')),
  user: join(userConfigDir(), 'settings.json'),
});

/**
 * For a path outside the project: whether it is one of the client's own, such as a plan or its memory.
 * @type {(path: string) => boolean}
 */
const isClientFile = (path) => path.split(/[\\/]/).includes(CONFIG_FOLDER);

module.exports = { CONFIG_FOLDER, expandPath, isClientFile, projectRoot, settingsPaths, userConfigDir };
