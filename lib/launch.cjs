/**
 * What the client starts for every event: `node launch.cjs SCRIPT...`. It runs the named scripts of hooks/ from a
 * cached bundle, which it rebuilds when a source has changed. Plain JavaScript, because it runs before any compiler.
 * Every module that it loads costs each event about half a millisecond, so the rare paths load theirs late.
 */
const { readFileSync, statSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');

/** In place of a script's name, this prefix names a package. */
const PACKAGE = 'package:';
/** As the first name, this says that the others are files to import, and no scripts to run. */
const FILES = 'files:';
/** As the first name, this says that the others are comma-separated lists to compile ahead of their events. */
const BUILD = 'build:';

const packages = () => require('./runtime/packages.cjs');
const library = dirname(__dirname);
/**
 * The folder with hooks/. An install's stub names it. Otherwise it is usually the package itself.
 * @type {string}
 */
const install = Reflect.get(globalThis, Symbol.for('hookline.install')) ?? packages().installOf(library);
const isPinned = install !== library;
if (!isPinned) packages().recallPlugin(install);

/** Loads a package that is not bundled. */
const requireUnbundled = isPinned ? require : packages().requireFor(install);

/** @type {Map<string, unknown>} */
const unbundled = new Map();

/**
 * A bundle asks for the same few of Node's modules once for each of its sources, and Node is slow to answer.
 * @type {(name: string) => unknown}
 */
function requireOnce(name) {
  if (!unbundled.has(name)) unbundled.set(name, requireUnbundled(name));
  return unbundled.get(name);
}
Object.assign(requireOnce, requireUnbundled);

/**
 * A cache file is one line of JSON (this header), the code, then V8's compiled form of it.
 * @typedef {object} Header
 * @property {string} key The install and the scripts that it was built for.
 * @property {[string, string][]} sources Each file that it depends on, with its stamp.
 * @property {string[]} packages The packages that it imports on demand.
 * @property {number} codeBytes
 * @property {number} compiledBytes
 * @property {boolean} warm Whether the compiled form covers the functions that a real event ran.
 * @typedef {{ header: Header, code: string, compiled?: Buffer }} Bundle
 */

/**
 * No clone can know this file's times, so none can bring a bundle that we would run.
 * @type {(names: string[]) => string}
 */
const keyOf = (names) => [process.platform, process.arch, install, stampOf(__filename), ...names].join('\n');

/** @type {(file: string) => string} */
function stampOf(file) {
  const stat = statSync(file, { throwIfNoEntry: false });
  return stat ? `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}` : '';
}

/**
 * The cache stays beside the install, never in the project of a user-wide one: a cloned project could plant code there.
 * @type {(names: string[]) => string}
 */
function cacheFileOf(names) {
  const folder = isPinned ? join(install, '../state/cache/hookline/bundles') : packages().installCache(install);
  const text = [install, ...names].join(' ');
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return join(folder, `${(hash >>> 0).toString(16)}.bin`);
}

/** @type {(names: string[], file: string) => Bundle | undefined} */
function readFresh(names, file) {
  try {
    const bytes = readFileSync(file);
    const start = bytes.indexOf(0x0a) + 1;
    /** @type {Header} */
    const header = JSON.parse(bytes.toString('utf8', 0, start));
    const end = start + header.codeBytes;
    if (header.key !== keyOf(names) || end + header.compiledBytes !== bytes.length) return undefined;
    if (header.sources.some(([source, stamp]) => stampOf(source) !== stamp)) return undefined;
    return { header, code: bytes.toString('latin1', start, end), compiled: bytes.subarray(end) };
  } catch {
    return undefined;
  }
}

/** @type {(bundle: Bundle, file: string) => { script: Script, start: (launch?: object) => unknown }} */
function load({ code, compiled }, file) {
  const script = new Script(code, { filename: file, cachedData: compiled });
  const bundled = { exports: /** @type {any} */ ({}) };
  script.runInThisContext()(bundled, requireOnce, importPackage, requirePackage);
  return { script, start: bundled.exports.start };
}

const bundler = () => require('./runtime/bundle.cjs');

/** @type {Map<string, Promise<unknown>>} */
const imported = new Map();

/**
 * A package or a feature behind `await import(…)` is a bundle of its own, so events that do not use it never read it.
 * One that cannot be bundled, such as a native one, is loaded by Node.
 * @type {(name: string) => Promise<unknown>}
 */
function importPackage(name) {
  const leaveToNode = (/** @type {unknown} */ error) => (name.startsWith('.') ? Promise.reject(error) : import(name));
  const loading = imported.get(name) ?? launch([PACKAGE + name]).catch(leaveToNode);
  imported.set(name, loading);
  return loading;
}

/** @type {Map<string, unknown>} */
const required = new Map();

/**
 * The same for a `require` of a package. Compiling takes an await, so a bundle that is missing is left to a child.
 * @type {(name: string) => unknown}
 */
function requirePackage(name) {
  if (required.has(name)) return required.get(name);
  const names = [PACKAGE + name];
  const file = cacheFileOf(names);
  let bundle = readFresh(names, file);
  if (!bundle) {
    const args = [join(install, 'lib', 'launch.cjs'), BUILD, ...names];
    require('node:child_process').spawnSync(process.execPath, args, { stdio: 'ignore', timeout: 5000 });
    bundle = readFresh(names, file);
  }
  required.set(name, bundle ? enter(bundle, load(bundle, file), file) : requireUnbundled(name));
  return required.get(name);
}

/** @type {(names: string[]) => Promise<unknown>} */
async function launch(names) {
  const file = cacheFileOf(names);
  let bundle = readFresh(names, file);
  let loaded;
  try {
    loaded = bundle && load(bundle, file);
  } catch {
    // A damaged cache is rebuilt below.
  }
  if (!bundle || !loaded) {
    bundle = await (bundle ? bundler().build(names, file) : bundler().buildOnce(names, file));
    loaded = load(bundle, file);
  }
  return enter(bundle, loaded, file);
}

/** @type {(bundle: Bundle, loaded: ReturnType<typeof load>, file: string) => unknown} */
function enter({ header, code }, { script, start }, file) {
  if (!header.warm || script.cachedDataRejected) {
    // Node warns of a leak at the eleventh listener.
    process.setMaxListeners(process.getMaxListeners() + 1);
    process.on('exit', () => {
      try {
        bundler().save(file, { header: { ...header, warm: true }, code }, script);
      } catch {
        // `remove` has deleted the bundler with the rest of the install.
      }
    });
  }
  return start({ unbundle: (/** @type {string} */ stack) => bundler().unbundle(stack, file) });
}

/**
 * Compiles TypeScript files into one cached bundle, and gives a function for each that imports it.
 * @type {(files: string[]) => Promise<(() => Promise<any>)[]>}
 */
const loadersOf = (files) => /** @type {any} */ (launch([FILES, ...files]));

/**
 * Even the module that reports a fault fails to load when the install's own package.json is not JSON.
 * @type {(error: Error) => Promise<void>}
 */
async function report(error) {
  try {
    await require('./runtime/cannot-start.cjs').report(error);
  } catch {
    console.log(JSON.stringify({ systemMessage: `Hookline is off: ${error.message}` }));
  }
}

function main() {
  const names = process.argv.slice(2);
  if (names[0] === BUILD) bundler().buildAhead(names.slice(1));
  else launch(names).catch(report);
}

module.exports = {
  BUILD,
  FILES,
  PACKAGE,
  cacheFileOf,
  install,
  keyOf,
  library,
  load,
  loadersOf,
  main,
  readFresh,
  requireUnbundled,
  stampOf,
};

if (require.main === module && process.env.HOOKLINE_DISABLE !== 'all') main();
