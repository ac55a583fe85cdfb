/** Checks that an install has the packages that it pins. An install gets a copy, so that this works without them. */
const { existsSync, lstatSync, readFileSync, symlinkSync, unlinkSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { projectRoot } = require('../clients/claude-code/paths.cjs');
const { findCheckout, inMainCheckout, pastable } = require('../files/folders.cjs');

/** @type {(folder: string) => { version: string, tarball?: string, dependencies: Record<string, string>, optionalDependencies?: object }} */
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8').replace(/^\ufeff/, ''));

/** @type {(install: string) => string} */
const libraryIn = (install) => join(install, 'node_modules', 'hookline');

/**
 * npm writes its record of the whole tree last.
 * @type {(folder: string) => boolean}
 */
const isFetched = (folder) => existsSync(join(folder, 'node_modules', '.package-lock.json'));

/**
 * The install's dependency on its tarball, as `file:NAME`.
 * @type {(install: string) => string | undefined}
 */
const pinOf = (install) =>
  existsSync(join(install, 'package.json')) ? manifestIn(install).dependencies?.hookline : undefined;

/**
 * Throws an error that gives the command to run.
 * @type {(install: string) => void}
 */
function requireInstalled(install) {
  if (!pinOf(install)) {
    throw new Error('its package.json pins no library. Run update from the package, the way you ran init.');
  }
  const owner = sharePackages(install);
  // A hook that lacks a grammar stays out of the way, and types are for the editor.
  const problem = packageProblem(install, /^@(ast-grep\/lang-|types\/)/);
  // Only `npm ci` replaces a package that is half unpacked.
  if (problem) throw new Error(`${problem}. Run: ${npmCommand(problem === UNFINISHED ? 'ci' : 'install', owner)}`);
}

/**
 * The command that installs the packages of `folder`, which is `install` or is in it.
 * @type {(verb: string, folder: string, install?: string) => string}
 */
function npmCommand(verb, folder, install = folder) {
  const cwd = projectRoot();
  // With --prefix, npm no longer looks for the project's own configuration, which may name the registry.
  const npmrc = join(install, '..', '..', '.npmrc');
  const isProjects = existsSync(npmrc) && dirname(npmrc) === findCheckout(install)?.top;
  const config = isProjects ? ` --globalconfig ${pastable(npmrc, cwd)}` : '';
  return `npm ${verb} --ignore-scripts --prefix ${pastable(folder, cwd)}${config}`;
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
    // A link that was made in a container may lead nowhere here.
    if (present && (!isShared || !existsSync(own))) unlinkSync(own);
    if (isShared && !existsSync(own) && existsSync(libraryIn(main)))
      symlinkSync(join(main, 'node_modules'), own, 'junction');
  } catch {
    // Another event was first, or the check of the packages fails.
  }
  return isShared ? main : install;
}

/** Each package manager writes one of these records last. */
const RECORDS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];
const UNFINISHED = 'npm did not finish installing its packages';

/**
 * Why npm has to run in an install, if it has to. The packages that fit `optional` may be missing.
 * @type {(install: string, optional?: RegExp) => string | undefined}
 */
function packageProblem(install, optional) {
  const has = (/** @type {string} */ path) => existsSync(join(install, 'node_modules', path));
  const needed = Object.keys(manifestIn(install).dependencies).filter((name) => !optional?.test(name));
  if (!needed.every((name) => has(`${name}/package.json`))) return 'its packages are not installed';
  const pin = pinOf(install);
  if (pin && pin !== `file:${manifestIn(libraryIn(install)).tarball}`) return 'its packages are of another version';
  return RECORDS.some(has) ? undefined : UNFINISHED;
}

module.exports = { isFetched, libraryIn, manifestIn, npmCommand, packageProblem, pinOf, requireInstalled };
