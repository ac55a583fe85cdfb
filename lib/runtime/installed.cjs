/** Checks that an install has the packages that it pins. An install gets a copy, so that this works without them. */
const { existsSync, lstatSync, readFileSync, symlinkSync, unlinkSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { projectRoot } = require('../clients/claude-code/paths.cjs');
const { findCheckout, inMainCheckout, pastable } = require('../files/folders.cjs');

/** @type {(folder: string) => { version: string, tarball?: string, dependencies: Record<string, string> }} */
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8').replace(/^\ufeff/, ''));

/** @type {(install: string) => string} */
const libraryIn = (install) => join(install, 'node_modules', 'hookline');

/**
 * The install's dependency on its tarball, as `file:NAME`.
 * @type {(install: string) => string | undefined}
 */
const pinOf = (install) =>
  existsSync(join(install, 'package.json')) ? manifestIn(install).dependencies?.hookline : undefined;

/**
 * A hook that lacks a grammar stays out of the way, and types are for the editor.
 * @type {(name: string) => boolean}
 */
const isOptional = (name) => /^@(ast-grep\/lang-|types\/)/.test(name);

/**
 * Throws an error that gives the command to run.
 * @type {(install: string) => void}
 */
function requireInstalled(install) {
  const pin = pinOf(install);
  if (!pin) throw new Error('its package.json pins no library. Run update from the package, the way you ran init.');
  const owner = sharePackages(install);
  const problem = packageProblem(install, pin);
  if (!problem) return;

  const cwd = projectRoot();
  // With --prefix, npm no longer looks for the project's own configuration, which may name the registry.
  const npmrc = join(owner, '..', '..', '.npmrc');
  const config =
    existsSync(npmrc) && dirname(npmrc) === findCheckout(owner)?.top ? ` --globalconfig ${pastable(npmrc, cwd)}` : '';
  throw new Error(`${problem}. Run: npm install --ignore-scripts --prefix ${pastable(owner, cwd)}${config}`);
}

/**
 * A linked worktree uses the main checkout's packages while both pin the same library. Gives the install that owns them.
 * @type {(install: string) => string}
 */
function sharePackages(install) {
  const main = inMainCheckout(install);
  const own = join(install, 'node_modules');
  const present = lstatSync(own, { throwIfNoEntry: false });
  if (main === install || present?.isDirectory()) return install;
  const isShared = pinOf(main) === pinOf(install);
  try {
    if (present && !isShared) unlinkSync(own);
    if (!present && isShared && existsSync(libraryIn(main))) symlinkSync(join(main, 'node_modules'), own, 'junction');
  } catch {
    // Another event was first, or the check of the packages fails.
  }
  return isShared ? main : install;
}

/** @type {(install: string, pin: string) => string | undefined} */
function packageProblem(install, pin) {
  const has = (/** @type {string} */ path) => existsSync(join(install, 'node_modules', path));
  const needed = Object.keys(manifestIn(install).dependencies).filter((name) => !isOptional(name));
  if (!needed.every((name) => has(`${name}/package.json`))) return 'its packages are not installed';
  if (`file:${manifestIn(libraryIn(install)).tarball}` !== pin) return 'its packages are of another version';
  const isForeign = has('@esbuild') && !has(`@esbuild/${process.platform}-${process.arch}`);
  return isForeign ? 'its packages were installed for another system' : undefined;
}

module.exports = { isOptional, libraryIn, manifestIn, pinOf, requireInstalled };
