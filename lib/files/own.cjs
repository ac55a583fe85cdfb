/**
 * Safe writes to Hookline's own files. A clone can bring links and records into our folders, so every write, move and
 * delete is checked here. Plain JavaScript, because the launcher stores its bundles through it.
 */
const fs = require('node:fs');
const { basename, dirname, join, resolve, sep } = require('node:path');
const { CONFIG_FOLDER } = require('../clients/claude-code/paths.cjs');

/**
 * @typedef {object} Rules
 * @property {RegExp} [names] In a folder that other tools use too, the names that are ours.
 * @property {() => string[]} [tracked] The files in it, or its base, if git tracks them. They came with the repository.
 * @property {boolean} [isPrivate] Readable by its owner only. This is the default.
 * @property {boolean} [ignoresItself] Whether it gets a .gitignore that covers all of it.
 * @property {boolean} [makesParents] Whether the folders above `.claude` are created too.
 * @typedef {Rules & { base: string, folder: string }} Home
 */

/** A feature that is loaded late is a bundle of its own, with its own copy of this file. They share what is declared. */
const SHARED = Symbol.for('hookline.homes');
Reflect.defineProperty(globalThis, SHARED, { value: Reflect.get(globalThis, SHARED) ?? new Map() });
/** @type {Map<string, Home>} */
const homes = Reflect.get(globalThis, SHARED);

/**
 * Declares `base/path` as ours, and gives it. The user may have made `base` a link to another disk. Below it, no link
 * is followed.
 * @type {(base: string, path: string, rules?: Rules) => string}
 */
function ownFolder(base, path, rules = {}) {
  const folder = resolve(base, path);
  homes.set(folder, { isPrivate: true, ...homes.get(folder), ...rules, base: resolve(base), folder });
  return folder;
}

/**
 * Declares a file that a script has named as its own, and creates its folder.
 * @type {(file: string) => void}
 */
function ownFile(file) {
  const home = homeOf(file);
  if (home && !home.names) return;
  if (!home) fs.mkdirSync(dirname(file), { recursive: true });
  ownFolder(dirname(file), file);
}

/**
 * A lock belongs with its file.
 * @type {(path: string) => Home | undefined}
 */
function homeOf(path) {
  for (let folder = path.replace(/(\.lock\.\w+)*\.lock$/, ''); dirname(folder) !== folder; folder = dirname(folder)) {
    const home = homes.get(folder);
    if (home) return home;
  }
  return undefined;
}

/**
 * Every path on the way from a home's base down to `path`.
 * @type {(home: Home, path: string) => string[]}
 */
const stepsTo = (home, path) => (path === home.base ? [] : [...stepsTo(home, dirname(path)), path]);

/**
 * Why `given` is not ours to use, or nothing if it is. With `mayBeLink`, it can be a link itself.
 * @type {(given: string, mayBeLink?: boolean) => string | undefined}
 */
function objectionTo(given, mayBeLink = false) {
  const path = resolve(given);
  const home = homeOf(path);
  const hasOurName = !home?.names || path === home.folder || home.names.test(path.slice(home.folder.length + 1));
  if (!home || !hasOurName) return `${path} is not one of Hookline's own files`;

  const steps = stepsTo(home, path);
  for (const step of steps) {
    const stat = fs.lstatSync(step, { throwIfNoEntry: false });
    // Git need not be asked about a file that does not exist, unless a link leads there.
    if (!stat && !isLink(home.base) && !isLink(dirname(home.base))) return undefined;
    const isAllowed = mayBeLink && step === path;
    if (stat?.isSymbolicLink() && !isAllowed) return `${step} is a link, which Hookline does not follow. Remove it`;
  }
  const tracked = home.tracked?.().find((file) => file === home.base || steps.includes(file));
  return tracked && `git tracks ${tracked}, so Hookline does not use it. Take it out with git rm --cached`;
}

/** @type {(path: string) => boolean} */
const isLink = (path) => fs.existsSync(path) && fs.lstatSync(path).isSymbolicLink();

/** @type {(path: string) => boolean} */
const isOwn = (path) => objectionTo(path) === undefined;

/**
 * Gives `path` back, or throws the reason that it is not ours.
 * @type {(path: string, mayBeLink?: boolean) => string}
 */
function ownPath(path, mayBeLink) {
  const objection = objectionTo(path, mayBeLink);
  if (objection) throw new Error(`${objection}.`);
  return path;
}

/**
 * Creates one of our folders, with those above it.
 * @type {(folder: string) => void}
 */
function ensureFolder(folder) {
  const path = resolve(ownPath(folder));
  const home = /** @type {Home} */ (homeOf(path));
  const mode = home.isPrivate ? 0o700 : 0o777;
  if (home.makesParents) fs.mkdirSync(dirname(home.base), { recursive: true });
  // `.claude` is made too, but nothing above it: a project that was deleted is not brought back.
  if (basename(dirname(home.base)) === CONFIG_FOLDER) makeFolder(dirname(home.base), 0o777);
  for (const step of [home.base, ...stepsTo(home, path)]) makeFolder(step, mode);

  const ignoreFile = join(home.folder, '.gitignore');
  const isMissing = home.ignoresItself && !fs.lstatSync(ignoreFile, { throwIfNoEntry: false })?.size;
  if (isMissing) fs.writeFileSync(ignoreFile, '*\n', { mode: 0o600 });
}

/** @type {(folder: string, mode: number) => void} */
function makeFolder(folder, mode) {
  try {
    if (!fs.existsSync(folder)) fs.mkdirSync(folder, mode);
  } catch (error) {
    // Another event may have made it first.
    if (!fs.existsSync(folder)) throw error;
  }
}

/**
 * Creates a folder for another program to write in. We cannot check its writes, so git must track nothing there.
 * @type {(folder: string) => void}
 */
function lendFolder(folder) {
  ensureFolder(folder);
  const tracked = homeOf(folder)?.tracked?.() ?? [];
  for (const file of tracked) if (file.startsWith(folder + sep)) ownPath(file);
  fs.utimesSync(folder, new Date(), new Date());
}

/** @type {(file: string, flags: string | number) => number} */
const openOwn = (file, flags) => fs.openSync(ownPath(file), flags, 0o600);

/**
 * Replaces a file whole, and creates its folder.
 * @type {(file: string, contents: string | Buffer, options?: { mode?: number, durable?: boolean }) => void}
 */
function writeOwn(file, contents, options) {
  if (!fs.existsSync(dirname(ownPath(file)))) ensureFolder(dirname(file));
  swapIn(file, contents, options);
}

/**
 * Swaps in new contents by rename, so that a reader or a crash sees the old file or the new one. `isStillWanted` is
 * asked at the last moment. It does not check the path: it is for `writeOwn`, and for edits of the user's own files.
 * @param {string} file
 * @param {string | Buffer} contents
 * @param {{ mode?: number, durable?: boolean, isStillWanted?: () => boolean }} [options]
 * @returns {boolean}
 */
function swapIn(file, contents, { mode = 0o600, durable = true, isStillWanted = () => true } = {}) {
  // A pid is not unique across containers.
  const temporary = `${file}.${Math.floor(Math.random() * 1e12)}.tmp`;
  try {
    const descriptor = fs.openSync(temporary, 'wx', mode);
    try {
      fs.fchmodSync(descriptor, mode);
      fs.writeFileSync(descriptor, contents);
      if (durable) fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    if (!isStillWanted()) return false;
    whenFree(() => fs.renameSync(temporary, file));
    return true;
  } finally {
    unlink(temporary);
  }
}

/** @type {(file: string) => void} */
function unlink(file) {
  try {
    if (fs.lstatSync(file, { throwIfNoEntry: false })) whenFree(() => fs.unlinkSync(file));
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/**
 * Windows refuses to replace or delete a file while another process, often a virus scanner, has it open.
 * @type {(change: () => void, triesLeft?: number) => void}
 */
function whenFree(change, triesLeft = 80) {
  try {
    change();
  } catch (error) {
    if (process.platform !== 'win32' || !triesLeft || !/^E(PERM|BUSY|ACCES)$/.test(codeOf(error))) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
    whenFree(change, triesLeft - 1);
  }
}

/** @type {(from: string, to: string) => void} */
function moveOwn(from, to) {
  ensureFolder(dirname(ownPath(to)));
  whenFree(() => fs.renameSync(ownPath(from), to));
}

/**
 * Deletes a file, or a folder with all that is ours in it. A link goes without its target. Anything else is left.
 * @type {(path: string) => void}
 */
function removeOwn(path) {
  if (objectionTo(path, true)) return;
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return unlink(path);
  for (const name of fs.readdirSync(path)) removeOwn(join(path, name));
  removeIfEmpty(path);
}

/**
 * True if the folder went.
 * @type {(folder: string) => boolean}
 */
function removeIfEmpty(folder) {
  try {
    fs.rmdirSync(ownPath(folder));
    return true;
  } catch {
    return false;
  }
}

/**
 * A missing folder is an empty one.
 * @type {(folder: string) => string[]}
 */
function listFolder(folder) {
  try {
    return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return [];
    throw error;
  }
}

/**
 * The names in a folder that fit `pattern` and are ours.
 * @type {(folder: string, pattern?: RegExp) => string[]}
 */
function listOwn(folder, pattern = /./) {
  const names = fs.existsSync(folder) && isOwn(folder) ? listFolder(folder) : [];
  return names.filter((name) => pattern.test(name) && isOwn(join(folder, name)));
}

/**
 * The files that are ours at `path` or below it.
 * @type {(path: string) => string[]}
 */
function ownFilesUnder(path) {
  const stat = isOwn(path) ? fs.lstatSync(path, { throwIfNoEntry: false }) : undefined;
  if (!stat?.isDirectory()) return stat ? [path] : [];
  return listOwn(path).flatMap((name) => ownFilesUnder(join(path, name)));
}

/** @type {(target: string, link: string) => void} */
const linkOwn = (target, link) => fs.symlinkSync(target, ownPath(link), 'junction');

/** @type {(error: unknown) => string} */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code ?? '';

module.exports = {
  ensureFolder,
  isOwn,
  lendFolder,
  linkOwn,
  listFolder,
  listOwn,
  moveOwn,
  objectionTo,
  openOwn,
  ownFile,
  ownFilesUnder,
  ownFolder,
  ownPath,
  removeIfEmpty,
  removeOwn,
  swapIn,
  writeOwn,
};
