/** The folders that Claude Code keeps for a plugin. Plain JavaScript, because the launcher caches its bundles there. */
const { existsSync, readdirSync, readFileSync, realpathSync } = require('node:fs');
const { join, relative, resolve, sep } = require('node:path');
const { userConfigDir } = require('./paths.cjs');

/**
 * The folder that the client keeps for us, if `install` runs as its plugin. The variables alone do not say so: they
 * may be left over from another plugin's hook. The marketplace's folder reaches `lib` through a link.
 * @type {(install: string) => string | undefined}
 */
function pluginData(install) {
  const { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data } = process.env;
  if (!root || !data || !existsSync(join(root, 'lib'))) return undefined;
  return realpathSync(join(root, 'lib')) === join(install, 'lib') ? resolve(data) : undefined;
}

/**
 * Claude Code gives these variables to a plugin's hooks, and not to the Bash tool.
 * @type {(install: string, data: string) => Record<string, string>}
 */
const pluginVariables = (install, data) => ({ CLAUDE_PLUGIN_ROOT: install, CLAUDE_PLUGIN_DATA: data });

/** @type {() => string} */
const pluginsFolder = () => resolve(process.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(userConfigDir(), 'plugins'));

/**
 * Hookline's data folders, one for each marketplace that it came from.
 * @type {() => string[]}
 */
function pluginDataFolders() {
  const folder = join(pluginsFolder(), 'data');
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.startsWith('hookline-')).map((name) => join(folder, name));
}

/**
 * The client keeps a plugin in `cache/MARKETPLACE/NAME/VERSION`, and its data in `data/NAME-MARKETPLACE`.
 * @type {(install: string) => string | undefined}
 */
function dataOfCached(install) {
  const cache = join(pluginsFolder(), 'cache');
  if (!existsSync(cache)) return undefined;
  const [marketplace, name, ...version] = relative(realpathSync(cache), install).split(sep);
  if (marketplace === '..' || name !== 'hookline' || version.length !== 1) return undefined;
  return join(pluginsFolder(), 'data', `${name}-${marketplace}`.replace(/[^\w-]/g, '-'));
}

/** @type {(install: string) => string} */
const pluginCommandsFolder = (install) =>
  join(install, JSON.parse(readFileSync(join(install, '.claude-plugin', 'plugin.json'), 'utf8')).commands);

module.exports = { dataOfCached, pluginCommandsFolder, pluginData, pluginDataFolders, pluginVariables };
