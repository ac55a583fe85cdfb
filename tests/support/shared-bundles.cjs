/**
 * Compiling is most of what an `init` costs, and the tests' installs differ in little but the name of their temporary
 * folder. Preloaded into `init`, this hands it the bundles that it made from the same sources for an earlier install.
 * The launcher still checks each of them, and the rest are built as ever.
 */
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { join, resolve } = require('node:path');

const STORE = join(__dirname, '../../node_modules/.cache/hookline-tests');
/** These names are all of one length, so the positions in a source map hold for each of them. */
const TEMPORARY = /hookline-test-\w{6}[\\/]t\w{6}/;

const hashOf = (...parts) => parts.reduce((hash, part) => hash.update(`${part}\0`), createHash('sha1')).digest('hex');

/** The store as the launcher of `install` sees it, for sources in the temporary folder `here`. */
function storeFor(install, here) {
  const { keyOf, stampOf } = require(join(install, 'lib/launch.cjs'));
  const { isAsShipped } = require(join(install, 'lib/runtime/packages.cjs'));
  const slotOf = (names) => join(STORE, hashOf([__dirname, install, ...names].join().replaceAll(here, '')));
  const digestOf = (names, sources) =>
    hashOf(
      ...names.map((name) => isAsShipped(install, `hooks/${name}.ts`)),
      ...[[join(install, 'lib/launch.cjs')], ...sources].map(([file]) => fs.existsSync(file) && fs.readFileSync(file)),
    );
  const isFile = ([source]) => !fs.statSync(source, { throwIfNoEntry: false })?.isDirectory();

  return {
    take(names) {
      if (!fs.existsSync(slotOf(names))) return undefined;
      const text = fs.readFileSync(slotOf(names), 'utf8');
      const { digest, header, code, map } = JSON.parse(text.replace(new RegExp(TEMPORARY, 'g'), here));
      if (digest !== digestOf(names, header.sources)) return undefined;
      const sources = header.sources.map(([source]) => [source, stampOf(source)]);
      return { header: { ...header, key: keyOf(names), sources, compiledBytes: 0, warm: false }, code, map };
    },
    give(names, { header, code }, map) {
      // A bundle with a script that does not compile depends on whole folders.
      if (!header.sources.every(isFile)) return;
      const draft = `${slotOf(names)}.${process.pid}`;
      fs.mkdirSync(STORE, { recursive: true });
      fs.writeFileSync(draft, JSON.stringify({ digest: digestOf(names, header.sources), header, code, map }));
      fs.renameSync(draft, slotOf(names));
    },
  };
}

/** The command compiles the install's scripts into one bundle, to read what they declare. */
function inCommand(install) {
  const bundler = require(join(install, 'lib/runtime/bundle.cjs'));
  const { build } = bundler;
  bundler.build = async (names, file) => {
    const [here] = TEMPORARY.exec(names.join()) ?? [];
    if (!here) return build(names, file);
    const store = storeFor(install, here);
    const shared = store.take(names);
    const bundle = shared ?? (await build(names, file));
    if (!shared) store.give(names, bundle);
    return bundle;
  };
}

/** The install's bundler builds whichever of the events' bundles it does not find in its cache. */
function inBundler(install, lists) {
  const { cacheFileOf, PACKAGE, readFresh } = require(join(install, 'lib/launch.cjs'));
  const { ensureFolder, writeOwn } = require(join(install, 'lib/files/own.cjs'));
  const { installCache } = require(join(install, 'lib/runtime/packages.cjs'));
  const store = storeFor(install, TEMPORARY.exec(install)[0]);

  function forEachBundle(action) {
    const queue = new Set(lists);
    for (const list of queue) {
      const names = list.split(',');
      for (const name of action(names, cacheFileOf(names))?.header.packages ?? []) queue.add(PACKAGE + name);
    }
  }

  const taken = new Map();
  forEachBundle((names, file) => {
    const fresh = readFresh(names, file);
    const bundle = fresh ?? store.take(names);
    if (bundle && !fresh) {
      ensureFolder(installCache(install));
      writeOwn(file, `${JSON.stringify(bundle.header)}\n${bundle.code}`);
      if (bundle.map) writeOwn(`${file}.map`, bundle.map);
    }
    return taken.set(file, bundle).get(file);
  });
  process.on('exit', () =>
    forEachBundle((names, file) => {
      if (taken.get(file)) return taken.get(file);
      const built = readFresh(names, file);
      if (built) store.give(names, built, fs.existsSync(`${file}.map`) && fs.readFileSync(`${file}.map`, 'utf8'));
      return built;
    }),
  );
}

const [, program = '', ...args] = process.argv;
if (program.endsWith('hookline.mjs')) inCommand(resolve(program, '../..'));
if (program.endsWith('bundle.cjs') && TEMPORARY.test(program)) inBundler(resolve(program, '../../..'), args);
