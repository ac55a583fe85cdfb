/** What the launcher must know of an install before it compiles anything: its folders, its packages and its edits. */
const { existsSync, readFileSync, realpathSync, statSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { projectRoot, settingsPaths } = require('../clients/claude-code/paths.cjs');
const { dataOfCached, pluginData, pluginDataFolders, pluginVariables } = require('../clients/claude-code/plugins.cjs');
const { inMainCheckout, textIn } = require('../files/folders.cjs');
const { listFolder, ownFolder, writeOwn } = require('../files/own.cjs');
const { isFetched, libraryIn, manifestIn, npmCommand, requireInstalled } = require('./installed.cjs');
const { nativesToFetch } = require('./natives.cjs');

/**
 * What `init` made has a receipt. Anything else is the package itself, which may be running as a plugin.
 * @type {(folder: string) => boolean}
 */
const hasReceipt = (folder) => existsSync(join(folder, 'installed.json'));

/**
 * The folder with the scripts that a library runs: the install that depends on it, else the package itself.
 * @type {(library: string) => string}
 */
function installOf(library) {
  const around = dirname(dirname(library));
  const started = Reflect.get(globalThis, Symbol.for('hookline.install'));
  if (started && (started === around || realpathSync(libraryIn(started)) === library)) return started;
  return libraryIn(around) === library && hasReceipt(around) ? around : library;
}

/**
 * The packages that have run as this user's plugin, latest first. Each has left its path in its data folder.
 * @type {() => { install: string, data: string }[]}
 */
function knownPlugins() {
  try {
    return pluginDataFolders()
      .flatMap((data) => listFolder(join(data, 'installs')).map((name) => join(data, 'installs', name)))
      .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
      .map((mark) => ({ install: readFileSync(mark, 'utf8'), data: dirname(dirname(mark)) }));
  } catch {
    // A folder that cannot be read holds no plugin that we could use.
    return [];
  }
}

/**
 * Only hooks get the plugin's variables. This sets them for a command in a terminal or in the model's Bash.
 * @type {(install: string) => void}
 */
function recallPlugin(install) {
  if (pluginData(install)) return;
  const data = knownPlugins().find((known) => known.install === install)?.data ?? dataOfCached(install);
  if (data) Object.assign(process.env, pluginVariables(install, data));
}

/**
 * A plugin that would give way to another install has nothing to ask for.
 * @type {(install: string) => boolean}
 */
function standsDown(install) {
  const files = pluginData(install) ? Object.values(settingsPaths(projectRoot(), inMainCheckout(projectRoot()))) : [];
  return files.flat().some((file) => /hookline[\\/]+lib[\\/]+launch\.cjs/.test(textIn(file)));
}

/**
 * One of our folders in a plugin's data. The client makes that at the first hook, and a command may come before.
 * @type {(data: string, path: string) => string}
 */
function inPluginData(data, path) {
  const base = existsSync(dirname(data)) ? data : dirname(data);
  return ownFolder(base, join(data, path));
}

/**
 * The folder for what is compiled from an install. The launcher finds a copy's without loading this file.
 * @type {(install: string) => string}
 */
function installCache(install) {
  const data = pluginData(install);
  if (data) return join(inPluginData(data, 'cache'), 'bundles');
  const cache = hasReceipt(install)
    ? ownFolder(join(dirname(install), 'state'), 'cache/hookline', { ignoresItself: true })
    : ownFolder(join(install, 'node_modules'), '.cache/hookline');
  return join(cache, 'bundles');
}

/**
 * The folder from which an install's packages are looked up.
 * @type {(install: string) => string}
 */
function packageHome(install) {
  const data = pluginData(install);
  return data && isFetched(join(data, 'packages')) ? join(data, 'packages') : install;
}

/** @type {(install: string) => NodeJS.Require} */
const requireFor = (install) => require('node:module').createRequire(join(packageHome(install), 'package.json'));

/**
 * Throws an error that gives the command to run.
 * @type {(install: string) => void}
 */
function requirePackages(install) {
  const data = pluginData(install);
  if (data) {
    markPlugin(install, data);
    requirePluginPackages(install, data);
  }
  if (hasReceipt(install)) requireInstalled(install);
  const natives = nativesToFetch(packageHome(install));
  if (natives) throw new Error(`its packages are for another system. Run: ${npmCommand('install', natives, install)}`);
}

/** @type {(install: string, data: string) => void} */
function markPlugin(install, data) {
  try {
    writeOwn(join(inPluginData(data, 'installs'), hashOf(install)), install, { durable: false });
  } catch {
    // The hooks do not need the mark.
  }
}

/**
 * The client fetches no package for us, so npm is given a list in the data folder, without the development ones.
 * That folder outlasts an update of the plugin, so the versions count too.
 * @type {(install: string, data: string) => void}
 */
function requirePluginPackages(install, data) {
  const { dependencies } = manifestIn(install);
  const requireThere = requireFor(install);
  if (Object.entries(dependencies).every(([name, version]) => versionFor(requireThere, name) === version)) return;
  const home = inPluginData(data, 'packages');
  writeOwn(join(home, 'package.json'), `${JSON.stringify({ private: true, dependencies }, null, 2)}\n`);
  throw new Error(`its packages are not installed. Run: ${npmCommand('install', home)}`);
}

/**
 * The version of the package that `requireThere` would load, if there is one.
 * @type {(requireThere: NodeJS.Require, name: string) => string | undefined}
 */
function versionFor(requireThere, name) {
  const folders = (requireThere.resolve.paths(name) ?? []).map((folder) => join(folder, name));
  const found = folders.find((folder) => existsSync(join(folder, 'package.json')));
  return found && manifestIn(found).version;
}

/**
 * Git may have turned the line endings, which is no edit.
 * @type {(text: string) => string}
 */
const hashOf = (text) =>
  require('node:crypto').createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex').slice(0, 16);

/** @type {(install: string, path: string) => boolean} */
function isAsShipped(install, path) {
  // A plugin has no receipt, and is edited only where it is a checkout.
  if (pluginData(install)) return !existsSync(join(install, '.git'));
  try {
    const read = (/** @type {string} */ file) => readFileSync(join(install, file), 'utf8');
    return JSON.parse(read('installed.json')).files[path] === hashOf(read(path));
  } catch {
    return false;
  }
}

module.exports = {
  hashOf,
  hasReceipt,
  inPluginData,
  installCache,
  installOf,
  isAsShipped,
  knownPlugins,
  packageHome,
  pluginData,
  recallPlugin,
  requireFor,
  requirePackages,
  standsDown,
  versionFor,
};
