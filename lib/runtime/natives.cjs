/**
 * Lets a host and a container share one node_modules. npm deletes the native packages of every system but its own. So
 * a second system has npm fetch its own in a folder apart, and they are then moved in beside the others.
 */
const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { realPath, textIn } = require('../files/folders.cjs');
const { moveOwn, ownFolder, removeOwn, writeOwn } = require('../files/own.cjs');
const { isFetched, manifestIn } = require('./installed.cjs');

/**
 * Moves in what npm has fetched. If native packages are still missing in `home`, gives the folder to run npm in.
 * @type {(home: string) => string | undefined}
 */
function nativesToFetch(home) {
  const modules = realPath(join(home, 'node_modules'));
  const missing = Object.entries(missingIn(modules));
  if (missing.length === 0) return undefined;

  const apart = join(ownFolder(modules, '.', { isPrivate: false }), `.${process.platform}-${process.arch}`);
  const isReady = isFetched(apart);
  for (const [name, version] of isReady ? missing : []) {
    try {
      const fetched = join(apart, 'node_modules', name);
      if (manifestIn(fetched).version === version) moveOwn(fetched, join(modules, name));
    } catch {
      // Another event has moved it, or it is asked for again below.
    }
  }
  if (isReady) removeOwn(apart);
  const dependencies = missingIn(modules);
  if (Object.keys(dependencies).length === 0) return undefined;
  writeOwn(join(apart, 'package.json'), JSON.stringify({ private: true, dependencies }), { mode: 0o644 });
  return apart;
}

/**
 * Versions by name. A package that has no build for this system lacks none.
 * @type {(modules: string) => Record<string, string>}
 */
function missingIn(modules) {
  const has = (/** @type {string} */ name) => existsSync(join(modules, name));
  // pnpm keeps them elsewhere.
  if (!has('@esbuild')) return {};
  const libc = textIn('/usr/bin/ldd').includes('musl') ? 'musl' : 'gnu';
  const ours = new RegExp(`[/-]${process.platform}-${process.arch}(-${libc}|-msvc)?$`);
  const parents = ['esbuild', 'libsql', '@ast-grep/napi'].filter(has);
  const builds = parents.flatMap((name) => Object.entries(manifestIn(join(modules, name)).optionalDependencies ?? {}));
  return Object.fromEntries(builds.filter(([name]) => ours.test(name) && !has(name)));
}

module.exports = { nativesToFetch };
