/** What the launcher must know of an install before it compiles anything: its packages, and which files are edited. */
const { existsSync, readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { findCheckout, inMainCheckout, pastable } = require('../files/folders.cjs');
const { linkOwn, ownFolder } = require('../files/own.cjs');

/**
 * The folder for what is compiled from an install. The launcher finds the same one without loading this file.
 * @type {(install: string) => string}
 */
function installCache(install) {
  const cache = existsSync(join(install, 'installed.json'))
    ? ownFolder(join(dirname(install), 'state'), 'cache/hookline', { ignoresItself: true })
    : ownFolder(join(install, 'node_modules'), '.cache/hookline');
  return join(cache, 'bundles');
}

/**
 * A hook that lacks a grammar stays out of the way, and types are for the editor.
 * @type {(name: string) => boolean}
 */
const isOptional = (name) => /^@(ast-grep\/lang-|types\/)/.test(name);

/**
 * Throws an error that gives the command to run. A linked worktree is pointed at the main checkout's packages.
 * @type {(install: string) => void}
 */
function requirePackages(install) {
  if (!existsSync(join(install, 'installed.json'))) return;
  const main = inMainCheckout(install);
  const own = join(install, 'node_modules');
  if (!existsSync(own) && existsSync(join(main, 'node_modules'))) {
    try {
      linkOwn(join(main, 'node_modules'), ownFolder(install, 'node_modules'));
    } catch {
      // Another event made the link first, or the check below fails.
    }
  }
  const { dependencies } = JSON.parse(readFileSync(join(install, 'package.json'), 'utf8').replace(/^\ufeff/, ''));
  const needed = Object.keys(dependencies).filter((name) => !isOptional(name));
  if (needed.every((name) => existsSync(join(own, name, 'package.json')))) return;
  const cwd = process.env.CLAUDE_PROJECT_DIR || process.cwd();
  // With --prefix, npm no longer looks for the project's own configuration, which may name the registry.
  const npmrc = join(main, '..', '..', '.npmrc');
  const config =
    existsSync(npmrc) && dirname(npmrc) === findCheckout(main)?.top ? ` --globalconfig ${pastable(npmrc, cwd)}` : '';
  throw new Error(
    `its packages are not installed. Run: npm install --ignore-scripts --prefix ${pastable(main, cwd)}${config}`,
  );
}

/**
 * Git may have turned the line endings, which is no edit.
 * @type {(text: string) => string}
 */
const hashOf = (text) =>
  require('node:crypto').createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex').slice(0, 16);

/** @type {(install: string, path: string) => boolean} */
function isAsShipped(install, path) {
  try {
    const read = (/** @type {string} */ file) => readFileSync(join(install, file), 'utf8');
    return JSON.parse(read('installed.json')).files[path] === hashOf(read(path));
  } catch {
    return false;
  }
}

/** Most events read no command line, and code that cannot await has no other way to load a package late. */
const bashParser = () => require('unbash');

module.exports = { bashParser, hashOf, installCache, isAsShipped, isOptional, requirePackages };
