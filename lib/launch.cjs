/**
 * What the client starts for every event: `node launch.cjs SCRIPT...`. It runs the named scripts of hooks/ from a
 * cached bundle, which it rebuilds when a source has changed. Plain JavaScript, because it runs before any compiler.
 * Every file that it loads costs each event about a millisecond. So an install has a copy of this one, which needs no
 * other while its bundle is fresh.
 */
const { existsSync, readFileSync, statSync, writeFileSync } = require('node:fs');
const { dirname, join } = require('node:path');
const { Script } = require('node:vm');

/** In place of a script's name, this prefix names a package. */
const PACKAGE = 'package:';
/** As the first name, this says that the others are files to import, and no scripts to run. */
const FILES = 'files:';
/** As the first name, this says that the others are comma-separated lists to compile ahead of their events. */
const BUILD = 'build:';
/** Before the name of one of Node's modules, this prefix puts off loading it until an export is used. */
const LAZY = 'lazy:';

const home = dirname(__dirname);
const isCopy = existsSync(join(home, 'installed.json'));
// A worktree shares the main checkout's library, so the library cannot tell the install from its own path.
if (isCopy) Reflect.set(globalThis, Symbol.for('hookline.install'), home);
const library = isCopy ? join(home, 'node_modules', 'hookline') : home;
const libraryLauncher = join(library, 'lib', 'launch.cjs');

/**
 * The path of a file in the library. If that is not installed, it throws an error with the command that installs it.
 * @type {(path: string) => string}
 */
function inLibrary(path) {
  if (!existsSync(libraryLauncher)) require('./runtime/installed.cjs').requireInstalled(home);
  return join(library, path);
}

/** @type {() => typeof import('./runtime/bundle.cjs')} */
const bundler = () => require(inLibrary('lib/runtime/bundle.cjs'));
const packages = () => require('./runtime/packages.cjs');

/**
 * The folder with hooks/. Without a copy of this file, it is usually the package itself.
 * @type {string}
 */
const install = Reflect.get(globalThis, Symbol.for('hookline.install')) ?? packages().installOf(library);
const isPinned = install !== library;
if (!isPinned) packages().recallPlugin(install);

/** Loads a package that is not bundled. */
const requireUnbundled = isPinned ? require : packages().requireFor(install);

/**
 * Calls `load` once for each name.
 * @type {<Module>(load: (name: string) => Module) => (name: string) => Module}
 */
function memoized(load) {
  const loaded = new Map();
  return (name) => {
    if (!loaded.has(name)) loaded.set(name, load(name));
    return loaded.get(name);
  };
}

/**
 * A bundle asks for the same few of Node's modules once for each of its sources, and Node is slow to answer.
 * @type {(name: string) => any}
 */
const requireOnce = memoized((name) => {
  if (!name.startsWith(LAZY)) return requireUnbundled(name);
  return new Proxy({}, { get: (_, key) => requireOnce(name.slice(LAZY.length))[key] });
});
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
 * @property {Record<string, string[]>} idle By each kind of event that it has run, the scripts that have no handler.
 * @typedef {{ file: string, header: Header, code: string, script: Script }} Bundle
 */

/**
 * A host and a container that share the folder each have their own bundles. The size of Node's binary tells apart its
 * builds for two C libraries.
 */
const runtime = [install, process.platform, process.arch, process.version, stampOf(process.execPath).split(' ')[0]];

/**
 * No clone can know the library's file times, so none can bring a bundle that we would run.
 * @type {(names: string[]) => string}
 */
const keyOf = (names) => [...runtime, stampOf(libraryLauncher), ...names].join('\n');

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
  return join(folder, `${quickHash([...runtime, ...names].join(' '))}.bin`);
}

/** @type {(text: string) => string} */
function quickHash(text) {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return (hash >>> 0).toString(16);
}

/**
 * Nothing if the cached bundle is missing, damaged or out of date.
 * @type {(names: string[]) => Bundle | undefined}
 */
function readFresh(names) {
  try {
    const file = cacheFileOf(names);
    const bytes = readFileSync(file);
    const start = bytes.indexOf(0x0a) + 1;
    /** @type {Header} */
    const header = JSON.parse(bytes.toString('utf8', 0, start));
    const end = start + header.codeBytes;
    if (header.key !== keyOf(names) || end + header.compiledBytes !== bytes.length) return undefined;
    if (header.sources.some(([source, stamp]) => stampOf(source) !== stamp)) return undefined;
    const code = bytes.toString('latin1', start, end);
    return { file, header, code, script: new Script(code, { filename: file, cachedData: bytes.subarray(end) }) };
  } catch {
    return undefined;
  }
}

/**
 * A package or a feature behind `await import(…)` is a bundle of its own, so events that do not use it never read it.
 * One that cannot be bundled, such as a native one, is loaded by Node.
 */
const importPackage = memoized((name) =>
  launch([PACKAGE + name]).catch((error) => (name.startsWith('.') ? Promise.reject(error) : import(name))),
);

/** The same for a `require` of a package. Compiling takes an await, so a bundle that is missing is left to a child. */
const requirePackage = memoized((name) => {
  let bundle = readFresh([PACKAGE + name]);
  if (!bundle) {
    const args = [join(install, 'lib', 'launch.cjs'), BUILD, PACKAGE + name];
    require('node:child_process').spawnSync(process.execPath, args, { stdio: 'ignore', timeout: 5000 });
    bundle = readFresh([PACKAGE + name]);
  }
  return bundle ? enter(bundle) : requireUnbundled(name);
});

/** @type {(names: string[]) => Promise<any>} */
const launch = async (names) => enter(readFresh(names) ?? (await bundler().buildOnce(names)));

/**
 * V8 compiles a function at its first call. So the compiled form is saved again after each new kind of event.
 * @type {(bundle: Bundle) => unknown}
 */
function enter(bundle) {
  const { file, header, script } = bundle;
  const kinds = Object.keys(header.idle).length;
  // Node warns of a leak at the eleventh listener.
  process.setMaxListeners(process.getMaxListeners() + 1);
  process.on('exit', () => {
    if (header.warm && !script.cachedDataRejected && Object.keys(header.idle).length === kinds) return;
    try {
      bundler().save({ ...bundle, header: { ...header, warm: true } });
    } catch {
      // `remove` has deleted the bundler with the rest of the install.
    }
  });
  const bundled = { exports: /** @type {any} */ ({}) };
  script.runInThisContext()(bundled, requireOnce, importPackage, requirePackage);
  const unbundle = (/** @type {string} */ stack) => bundler().unbundle(stack, file);
  return bundled.exports.start({ idle: header.idle, unbundle });
}

/**
 * Compiles TypeScript files into one cached bundle, and gives a function for each that imports it.
 * @type {(files: string[]) => Promise<(() => Promise<any>)[]>}
 */
const loadersOf = (files) => launch([FILES, ...files]);

/**
 * When no script can run at all, the user hears of it once per session and the event goes ahead. The library may be
 * missing, so the session is noted in the system's temporary folder.
 * @type {(error: { message: string, place?: string }) => void}
 */
function report({ message, place }) {
  const input = readFileSync(0, 'utf8');
  const [event, session] = ['hook_event_name', 'session_id'].map(
    (key) => RegExp(`"${key}": *"(.*?)"`).exec(input)?.[1],
  );
  if (event === 'PreCompact' || event === 'SessionEnd' || (!isPinned && packages().standsDown(install))) return;
  const systemMessage = `Hookline is off: ${place ? `${place}: ` : ''}${message}`;
  try {
    const mark = `hookline-${quickHash([install, session, systemMessage].join())}.told`;
    writeFileSync(join(require('node:os').tmpdir(), mark), '', { flag: 'wx' });
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'EEXIST' || event !== 'SessionStart') return;
  }
  console.log(JSON.stringify({ systemMessage }));
}

module.exports = {
  BUILD,
  FILES,
  LAZY,
  PACKAGE,
  cacheFileOf,
  inLibrary,
  install,
  keyOf,
  library,
  loadersOf,
  readFresh,
  requireUnbundled,
  stampOf,
};

if (require.main === module && process.env.HOOKLINE_DISABLE !== 'all') {
  const names = process.argv.slice(2);
  if (names[0] === BUILD) bundler().buildAhead(names.slice(1));
  else launch(names[0] === '--codex' ? [`${PACKAGE}./lib/clients/codex/main.ts`] : names).catch(report);
}
