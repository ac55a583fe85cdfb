/**
 * Most tests need an install and do not test the making of one. They get a copy of what a real `init` has left, with
 * its compiled bundles. That is saved for all test files, until a source changes.
 */
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize, serialize } from 'node:v8';

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const STORE = inCheckout('node_modules/.cache/hookline-tests');
const LAUNCHER = 'hookline/node_modules/hookline/lib/launch.cjs';
const SOURCE_FOLDERS = ['bin', 'hooks', 'lib', 'tests/support'];
const SOURCE_FILES = ['package.json', 'settings.template.json', 'node_modules/.package-lock.json'];

const hashOf = (value) => createHash('sha1').update(JSON.stringify(value)).digest('hex');

function sourcesStamp() {
  const inFolders = SOURCE_FOLDERS.flatMap((folder) =>
    fs.readdirSync(inCheckout(folder), { recursive: true }).map((path) => join(folder, path)),
  );
  const files = [...SOURCE_FILES, ...inFolders].map(inCheckout);
  return hashOf([process.version, files.map((file) => [file, fs.statSync(file).ctimeMs])]);
}

/**
 * Fills the `.claude` folder `configDir`, which lies in the temporary folder `base`. If nothing is saved under `key`,
 * `runInit` installs into another temporary folder, and gives the same two paths for that.
 */
export function copyInstall({ base, configDir }, key, runInit) {
  const saved = savedInstall(key, runInit);
  // Temporary folders have names of one length, so the sizes and positions in a bundle still hold.
  const moved = (text) => text.replaceAll(saved.base, base);

  fs.mkdirSync(configDir, { recursive: true });
  for (const { path, mode, bytes, link } of saved.entries) {
    const file = join(configDir, path);
    if (link) fs.symlinkSync(link, file, 'junction');
    else if (!bytes) fs.mkdirSync(file, { recursive: true, mode });
    else fs.writeFileSync(file, path === 'settings.json' ? moved(bytes.toString()) : bytes, { mode, flag: 'wx' });
  }

  const { cacheFileOf, keyOf, stampOf } = createRequire(import.meta.url)(join(configDir, LAUNCHER));
  for (const { names, header, code, map } of saved.bundles) {
    const sources = header.sources.map(([source]) => [moved(source), stampOf(moved(source))]);
    // V8's compiled form holds the old paths, so the first event makes it anew.
    const here = { ...header, key: keyOf(names), sources, compiledBytes: 0, warm: false };
    fs.writeFileSync(cacheFileOf(names), `${JSON.stringify(here)}\n${moved(code)}`, { mode: 0o600 });
    if (map) fs.writeFileSync(`${cacheFileOf(names)}.map`, map, { mode: 0o600 });
  }
}

function savedInstall(key, runInit) {
  const file = join(STORE, `${hashOf(key)}.install`);
  const stamp = sourcesStamp();
  const earlier = fs.existsSync(file) && deserialize(fs.readFileSync(file));
  if (earlier?.stamp === stamp) return earlier;

  const { base, configDir } = runInit();
  const saved = { stamp, base, entries: entriesIn(configDir), bundles: bundlesIn(configDir) };
  fs.mkdirSync(STORE, { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, serialize(saved));
  fs.renameSync(`${file}.${process.pid}`, file);
  return saved;
}

const BUNDLES = join('state', 'cache', 'hookline', 'bundles');

/** Every folder, link and file but the bundles. A folder comes before what it holds. */
function entriesIn(configDir, folder = '.') {
  return fs.readdirSync(join(configDir, folder)).flatMap((name) => {
    const path = join(folder, name);
    const file = join(configDir, path);
    const stat = fs.lstatSync(file);
    if (dirname(path) === BUNDLES) return [];
    if (stat.isSymbolicLink()) return { path, link: fs.readlinkSync(file) };
    if (stat.isDirectory()) return [{ path, mode: stat.mode }, ...entriesIn(configDir, path)];
    return { path, mode: stat.mode, bytes: fs.readFileSync(file) };
  });
}

function bundlesIn(configDir) {
  const { keyOf, readFresh } = createRequire(import.meta.url)(join(configDir, LAUNCHER));
  const files = fs.readdirSync(join(configDir, BUNDLES)).map((name) => join(configDir, BUNDLES, name));
  return files
    .filter((file) => file.endsWith('.bin'))
    .flatMap((file) => {
      const { key } = JSON.parse(fs.readFileSync(file, 'utf8').split('\n', 1)[0]);
      const names = key.slice(keyOf([]).length + 1).split('\n');
      const bundle = readFresh(names);
      // A source may have been touched while `init` ran. The first event then builds this one.
      if (!bundle) return [];
      const { header, code } = bundle;
      return { names, header, code, map: fs.existsSync(`${file}.map`) && fs.readFileSync(`${file}.map`) };
    });
}
