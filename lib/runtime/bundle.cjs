/** Builds and stores the launcher's bundles. */
const fs = require('node:fs');
const { createRequire, isBuiltin, SourceMap } = require('node:module');
const { tmpdir } = require('node:os');
const { basename, dirname, extname, join, relative, resolve, sep } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');
const { ensureFolder, linkOwn, openOwn, ownFolder, removeOwn, writeOwn } = require('../files/own.cjs');
const {
  cacheFileOf,
  FILES,
  install,
  keyOf,
  LAZY,
  library,
  PACKAGE,
  readFresh,
  requireUnbundled,
  stampOf,
} = require('../launch.cjs');
const { libraryIn } = require('./installed.cjs');
const { hasReceipt, installCache, isAsShipped, packageHome, requirePackages } = require('./packages.cjs');

/**
 * @typedef {import('../launch.cjs').Bundle} Bundle
 * @typedef {{ message: string, place: string }} Failure
 * @typedef {{ sources: Map<string, string>, packages: Set<string>, isAsShipped?: boolean, isOfOtherInstall?: boolean }} Inputs What a bundle turns out to depend on.
 */

/** Native code and compilers load from node_modules, and only on the path that needs them. */
const NATIVE = /^(esbuild|tsx\/.*|@ast-grep\/.*)$/;
const PACKAGE_FOLDERS = [requireUnbundled, require].flatMap(({ resolve }) => resolve.paths('esbuild') ?? []);

/**
 * A name from the settings stays one path segment.
 * @type {(name: string) => string}
 */
const scriptFile = (name) => join(install, 'hooks', `${name.replace(/[\\/]/g, '_')}.ts`);

/** @type {(file: string) => boolean} */
const isInInstall = (file) => file.startsWith(install + sep);

/** @type {(file: string) => boolean} */
const isInLibrary = (file) => file.startsWith(library + sep);

/** @type {(script: string) => boolean} */
const isInOtherInstall = (script) => !isInInstall(script) && hasReceipt(dirname(dirname(script)));

/** In an entry that is written here, this prefix starts a path from the library. */
const LIBRARY = 'hookline:';

/**
 * Only a path from the library or the install also leads there through `compileApart`'s link.
 * @type {(file: string) => string}
 */
function specifierOf(file) {
  if (isInLibrary(file)) return LIBRARY + relative(library, file);
  return isInInstall(file) ? `./${relative(install, file)}` : file;
}

/**
 * The path from the library of `hookline`, `hookline/FEATURE` or `hookline:PATH`.
 * @type {(specifier: string) => string}
 */
function libraryPathOf(specifier) {
  if (specifier.startsWith(LIBRARY)) return specifier.slice(LIBRARY.length);
  return specifier === 'hookline' ? 'lib/index.ts' : `lib/features/${specifier.slice('hookline/'.length)}/index.ts`;
}

/**
 * Whether a file is a script or part of a Hookline library, and no part of another package.
 * @type {(file: string) => boolean}
 */
const isSource = (file) =>
  !file
    .replace(/.*[\\/]node_modules[\\/]hookline[\\/]/, '')
    .replace(install, '')
    .includes('node_modules');

/** After this long, a waiting event compiles for itself. The process with the claim may have been killed. */
const CLAIM_MS = 10_000;

/**
 * Events that arrive together share one compile: the first claims the bundle, and the others wait for its file.
 * @type {(names: string[]) => Promise<Bundle>}
 */
async function buildOnce(names) {
  const claim = `${cacheFileOf(names)}.claim`;
  while (isClaimedElsewhere(claim)) await new Promise((wake) => setTimeout(wake, 10));
  try {
    return readFresh(names) ?? (await build(names));
  } finally {
    if (fs.existsSync(claim)) removeOwn(claim);
  }
}

/**
 * Takes the claim if it is free. Where none can be written, each event compiles for itself.
 * @type {(claim: string) => boolean}
 */
function isClaimedElsewhere(claim) {
  try {
    ensureFolder(installCache(install));
    fs.closeSync(openOwn(claim, 'wx'));
    return false;
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') return false;
    const claimedAt = fs.statSync(claim, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    return Math.abs(Date.now() - claimedAt) < CLAIM_MS;
  }
}

/** @type {(names: string[]) => Promise<Bundle>} */
async function build(names) {
  requirePackages(install);
  const file = cacheFileOf(names);
  // A pull that changes the pin changes package.json, so the next event checks the packages again.
  const watched = [__filename, join(install, 'package.json'), join(install, 'node_modules', '.package-lock.json')];
  /** @type {Inputs} */
  const inputs = { sources: new Map(watched.map((source) => [source, stampOf(source)])), packages: new Set() };
  const [first = '', ...rest] = names;
  let compiled;
  if (first.startsWith(PACKAGE)) {
    const specifier = JSON.stringify(first.slice(PACKAGE.length).replace(/^\.\//, LIBRARY));
    compiled = await compile(`import * as all from ${specifier}; export const start = () => all;`, inputs);
  } else if (first === FILES) {
    inputs.isOfOtherInstall = rest.some(isInOtherInstall);
    compiled = await compileEach(rest, inputs, (loaders) => `export const start = () => [${[...loaders.values()]}];`);
  } else {
    // Short names load faster, but would stand in the error messages of a user's own code.
    inputs.isAsShipped = names.every((name) => isAsShipped(install, `hooks/${name}.ts`));
    compiled = await compileEach(names.map(scriptFile), inputs, entryForScripts);
    store(`${file}.map`, [compiled.map]);
  }
  const { code } = compiled;
  // Only npm changes a pinned library, and that changes the launcher's stamp in the key.
  const sources = [...inputs.sources].filter(([source]) => install === library || !isInLibrary(source));
  const sizes = { codeBytes: code.length, compiledBytes: 0 };
  const header = { key: keyOf(names), sources, packages: [...inputs.packages], ...sizes, warm: false, idle: {} };
  const bundle = { file, header, code, script: new Script(code, { filename: file }) };
  save(bundle);
  return bundle;
}

/**
 * `entryFor` gets the code of a loader for each file. That of a file which does not compile throws its compile error,
 * so the others still run.
 * @type {(files: string[], inputs: Inputs, entryFor: (loaders: Map<string, string>) => string) => Promise<{ code: string, map: string }>}
 */
async function compileEach(files, inputs, entryFor) {
  const { sources } = inputs;
  /** @type {Map<string, Failure>} */
  const broken = new Map();
  for (const place of files) {
    sources.set(place, stampOf(place));
    if (!sources.get(place)) broken.set(place, { message: 'there is no such script', place });
  }
  /** @type {(file: string) => string} */
  const loaderOf = (file) => {
    const failure = broken.get(file);
    if (failure) return `() => Promise.reject(${JSON.stringify(failure)})`;
    return `() => import(${JSON.stringify(specifierOf(file))})`;
  };
  /** @type {(some: string[]) => Promise<{ code: string, map: string }>} */
  const attempt = (some) => compile(entryFor(new Map(some.map((file) => [file, loaderOf(file)]))), inputs);
  /** @type {(failure: Failure) => ReturnType<typeof attempt>} */
  const withoutBroken = async (first) => {
    // Only a fault in what the files import takes a compile of each to place.
    const culprit = files.find((file) => first.place?.startsWith(`${file}:`) && !broken.has(file));
    if (culprit) broken.set(culprit, first);
    else {
      await attempt([]);
      for (const file of files) await attempt([file]).catch((failure) => broken.set(file, failure));
    }
    return culprit ? attempt(files).catch(withoutBroken) : attempt(files);
  };
  return attempt(files).catch((failure) => {
    // The cure may be a file that does not exist yet.
    for (const source of [...sources.keys()]) sources.set(dirname(source), stampOf(dirname(source)));
    return withoutBroken(failure);
  });
}

/** @type {(loaders: Map<string, string>) => string} */
function entryForScripts(loaders) {
  const scripts = [...loaders].map(([file, loader]) => {
    const name = basename(file, '.ts');
    const fields = JSON.stringify({ name, file, isAsShipped: isAsShipped(install, `hooks/${name}.ts`) });
    return `{ ...${fields}, load: ${loader} }`;
  });
  return `import { main } from '${LIBRARY}lib/runtime/main.ts';
    export const start = (launch) => main({ ...launch, scripts: [${scripts}] });`;
}

/**
 * Pure ASCII is the fastest to read back, and esbuild escapes all but regex literals.
 * @type {(code: string, units: RegExp) => string}
 */
const escaped = (code, units) =>
  code.replace(units, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** @type {(contents: string, inputs: Inputs) => Promise<{ code: string, map: string }>} */
const compile = (contents, inputs) =>
  compileFrom(install, contents, inputs).catch((failure) =>
    failure.isFromOutside ? compileApart(contents, inputs) : Promise.reject(failure),
  );

/**
 * esbuild reads the manifests in every folder above its sources, and stops at a package.json with conflict markers or
 * obeys a Yarn Plug'n'Play map. Reached through a link in a folder of our own, the install has none above it.
 * @type {(contents: string, inputs: Inputs) => Promise<{ code: string, map: string }>}
 */
async function compileApart(contents, inputs) {
  const scratch = ownFolder(fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'hookline-'))), '.');
  try {
    linkOwn(install, join(scratch, 'hookline'));
    return await compileFrom(join(scratch, 'hookline'), contents, inputs);
  } finally {
    removeOwn(scratch);
  }
}

/**
 * `top` is the install, or a link to it.
 * @type {(top: string, contents: string, inputs: Inputs) => Promise<{ code: string, map: string }>}
 */
async function compileFrom(top, contents, inputs) {
  const linkedLibrary = install === library ? top : libraryIn(top);
  const libraryTop = top === install ? library : linkedLibrary;
  /** @type {(path: string) => string} */
  const realPath = (path) => {
    if (path.startsWith(libraryTop + sep)) return library + path.slice(libraryTop.length);
    return path.startsWith(top + sep) ? install + path.slice(top.length) : path;
  };
  try {
    const { outputFiles } = await /** @type {typeof import('esbuild')} */ (requireUnbundled('esbuild')).build({
      stdin: { contents, resolveDir: top },
      // esbuild would follow a link that is its working folder.
      absWorkingDir: dirname(top),
      preserveSymlinks: top !== install,
      outfile: join(top, 'bundle.js'),
      write: false,
      bundle: true,
      platform: 'node',
      format: 'cjs',
      target: 'node20',
      // A loose script needs nothing installed beside it. One of another install must do with what that has.
      nodePaths: inputs.isOfOtherInstall ? [] : PACKAGE_FOLDERS,
      mainFields: ['module', 'main'],
      supported: { 'dynamic-import': false },
      define: { 'import.meta': '__hooklineMeta' },
      banner: { js: '(function (module, require, __hooklineImport, __hooklineRequire) { "use strict";' },
      footer: { js: '})' },
      minifyWhitespace: true,
      minifySyntax: true,
      minifyIdentifiers: inputs.isAsShipped,
      legalComments: 'none',
      sourcemap: 'external',
      sourcesContent: false,
      tsconfigRaw: '{}',
      logLevel: 'silent',
      plugins: [plugin(inputs, libraryTop, realPath)],
    });
    const outputText = (/** @type {string} */ ending) =>
      outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
    return { code: escaped(outputText('.js'), /[\u0080-\uffff]/g), map: outputText('.map') };
  } catch (error) {
    const [first] = /** @type {import('esbuild').BuildFailure} */ (error).errors ?? [];
    if (!first?.location) throw error;
    const fileAt = (/** @type {{ file: string } | null} */ location) => resolve(dirname(top), location?.file ?? top);
    const isOuterManifest = (/** @type {string} */ file) =>
      relative(top, file).startsWith('..') && /^(package\.json|\.pnp\.)/.test(basename(file));
    const isFromOutside = [first, ...first.notes].some(({ location }) => isOuterManifest(fileAt(location)));
    const place = `${realPath(fileAt(first.location))}:${first.location.line}`;
    throw { message: first.text, place, isFromOutside };
  }
}

/**
 * Cheap versions of modules that cost more to load than a hook takes to run.
 * @type {(name: string, real: NodeJS.Require) => string}
 */
function standIn(name, real) {
  // lockfile's exit handler also makes a busy process deaf to SIGTERM. A dead owner's lock is taken over anyway.
  if (name === 'signal-exit') return '() => {}';
  // lockfile loads these two only for the platform's name and a debug switch.
  if (name === 'os' || name === 'util') return '{ platform: () => process.platform }';
  // libsql asks these two which C library the system has, which takes 9 ms. The answer is settled now.
  if (name === '@neon-rs/load') return `{ currentTarget: () => ${JSON.stringify(real(name).currentTarget())} }`;
  return `{ GLIBC: 'glibc', MUSL: 'musl', familySync: () => ${JSON.stringify(real(name).familySync())} }`;
}

/**
 * A script from elsewhere may use a package that lies beside it. That one goes into the script's own bundle.
 * @type {(name: string, importer: string) => boolean}
 */
function isOurPackage(name, importer) {
  if (isBuiltin(name) || /^hookline($|\/)/.test(name)) return false;
  return (
    isInInstall(importer) ||
    isInLibrary(importer) ||
    PACKAGE_FOLDERS.some((folder) => fs.existsSync(join(folder, name)))
  );
}

/**
 * Rewrites a CommonJS file of ours as an ES module with the same lines, so that esbuild can drop its unused parts.
 * @type {(text: string) => string}
 */
const asModule = (text) =>
  text
    .replace(/^const (\{[\w\s,]+\}) = require\(('[^']+')\);/gm, 'import $1 from $2;')
    .replace(/^module\.exports = \{/m, 'export {');

/** Its tables hold hundreds of patterns, which most events never consult. */
const TOOLCHAINS = join(library, 'lib', 'toolchains', 'index.ts');

/**
 * Rewrites an entry file so that a function's module is initialised at its first call. Names in camel case are functions.
 * @type {(text: string) => string}
 */
const withLazyFunctions = (text) =>
  text.replace(/^export \{([^}]*)\} from ('.+');/gm, (_, list, from) => {
    /** @type {(name: string) => string} */
    const exportOf = (name) =>
      /^[a-z]\w*$/.test(name)
        ? `let _${name}; export const ${name} = (...args) => (_${name} ??= require(${from}).${name})(...args);`
        : `export { ${name} } from ${from};`;
    return list
      .match(/\w[\w ]*\w/g)
      .map(exportOf)
      .join('');
  });

/**
 * The text to compile in place of a file's own. A file gets the `import.meta` that it would have unbundled.
 * @type {(path: string, text: string) => string}
 */
function rewritten(path, text) {
  if (path === TOOLCHAINS) return withLazyFunctions(text);
  if (path.endsWith('.cjs') && isInLibrary(path) && isSource(path)) return asModule(text);
  if (!text.includes('import.meta')) return text;
  const meta = JSON.stringify({ url: pathToFileURL(path).href, filename: path, dirname: dirname(path) });
  return `const __hooklineMeta = ${meta};${text.replace(/^\ufeff?#!/, '//')}`;
}

/** @type {(inputs: Inputs, libraryTop: string, realPath: (path: string) => string) => import('esbuild').Plugin} */
const plugin = ({ sources, packages, isOfOtherInstall }, libraryTop, realPath) => ({
  name: 'hookline',
  setup(builder) {
    builder.onResolve({ filter: /^(signal-exit|os|util|@neon-rs\/load|detect-libc)$/ }, ({ path, importer }) =>
      /[\\/](lockfile|libsql)[\\/]\w+\.js$/.test(importer)
        ? { path, namespace: 'stand-in', pluginData: importer }
        : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'stand-in' }, ({ path, pluginData }) => ({
      contents: `module.exports = ${standIn(path, createRequire(pluginData))}`,
    }));

    // jsonc-parser builds a thousand strings here for its formatter. Marked like this, they go when that is unused.
    builder.onResolve({ filter: /^\.\/string-intern$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, `${path}.js`),
      sideEffects: false,
    }));

    // An entry file names all that its folder offers. A script must pay only for the parts that it uses.
    builder.onResolve({ filter: /^\.\/.*\.(ts|cjs)$/ }, ({ path, kind, importer, resolveDir }) => {
      const isFromEntry =
        kind === 'import-statement' &&
        /[\\/]lib[\\/](features[\\/][\w-]+[\\/]|(toolchains|clients)[\\/])?index\.ts$/.test(importer);
      const file = join(resolveDir, path);
      return isFromEntry && fs.existsSync(file) ? { path: file, sideEffects: false } : undefined;
    });

    // The bundle of a command compiles others through the launcher, which must be the real one.
    builder.onResolve({ filter: /\/launch\.cjs$/ }, ({ path, resolveDir }) => ({
      path: realPath(join(resolveDir, path)),
      external: true,
    }));

    const isLibraryImport = (/** @type {import('esbuild').OnResolveArgs} */ { kind, importer }) =>
      kind === 'import-statement' && realPath(importer).startsWith(join(library, 'lib', sep));
    // Each of these takes up to 5 ms to load, and most events call none of them.
    builder.onResolve({ filter: /^node:(child_process|crypto|module|os|timers\/promises)$/ }, (args) =>
      isLibraryImport(args) ? { path: LAZY + args.path, external: true } : undefined,
    );
    const fastPaths = join(libraryTop, 'lib', 'runtime', 'fast-paths.ts');
    builder.onResolve({ filter: /^node:path$/ }, (args) =>
      isLibraryImport(args) && args.importer !== fastPaths ? { path: fastPaths } : undefined,
    );

    /**
     * A part of a feature behind `await import(…)` is a bundle of its own too.
     * @type {(file: string, args: import('esbuild').OnResolveArgs) => import('esbuild').OnResolveResult | undefined}
     */
    const onDemand = (file, { kind, namespace, importer }) => {
      const isLate = kind === 'dynamic-import' && namespace === 'file' && sources.has(realPath(importer));
      if (!isLate || !file.startsWith(join(library, 'lib', 'features', sep)) || !fs.existsSync(file)) return undefined;
      const name = `./${relative(library, file)}`;
      packages.add(name);
      return { path: name, namespace: 'on-demand' };
    };
    builder.onResolve({ filter: /^\..*\.ts$/ }, (args) => onDemand(realPath(join(args.resolveDir, args.path)), args));

    builder.onResolve({ filter: /^hookline($|[/:])/ }, (args) => {
      const file = join(libraryTop, libraryPathOf(args.path));
      const isOurs = args.path.startsWith(LIBRARY) || !isOfOtherInstall;
      return isOurs && fs.existsSync(file) ? (onDemand(realPath(file), args) ?? { path: file }) : undefined;
    });

    // Awaiting a module that exports `then` gives whatever that resolves to: here, the package's own bundle.
    builder.onResolve({ filter: /^[\w@][^:]*$/ }, ({ path, kind, importer }) => {
      const source = realPath(importer);
      const isLate = kind === 'dynamic-import' || (kind === 'require-call' && source.startsWith(join(library, 'lib')));
      if (!isLate || !sources.has(source) || !isOurPackage(path, source) || NATIVE.test(path)) return undefined;
      packages.add(path);
      return { path, namespace: kind === 'dynamic-import' ? 'on-demand' : 'when-required' };
    });
    builder.onLoad({ filter: /./, namespace: 'when-required' }, ({ path }) => ({
      contents: `module.exports = __hooklineRequire(${JSON.stringify(path)});`,
    }));
    builder.onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({
      contents: `export const then = (...handlers) => __hooklineImport(${JSON.stringify(path)}).then(...handlers);`,
    }));
    builder.onResolve({ filter: NATIVE }, ({ path }) => ({ path, external: true }));

    // A plugin's packages may lie in its data folder. They come before any in a folder above the plugin.
    const home = packageHome(install);
    if (home !== install) {
      builder.onResolve({ filter: /^[\w@][^:]*$/ }, ({ path, kind, resolveDir }) => {
        const folder = realPath(resolveDir + sep);
        const isOurs = isInInstall(folder) && !folder.startsWith(home + sep) && isOurPackage(path, folder);
        return isOurs ? builder.resolve(path, { kind, resolveDir: home }) : undefined;
      });
    }

    // Each source is stamped before it is read.
    builder.onLoad({ filter: /\.([cm]?[jt]s|json)$/ }, (loading) => {
      const path = realPath(loading.path);
      if (isSource(path)) sources.set(path, stampOf(path));
      if (extname(path) === '.json') return undefined;
      const text = fs.readFileSync(path, 'utf8');
      // An escape that is made only after the compile shifts the columns of the source map.
      const contents = escaped(rewritten(path, text), /(?<!\\)[^\0-\x7f\s]/g);
      return contents === text ? undefined : { contents, loader: path.endsWith('ts') ? 'ts' : 'js' };
    });
  },
});

/** @type {(bundle: Bundle) => void} */
function save({ file, header, code, script }) {
  const compiled = script.createCachedData();
  store(file, [`${JSON.stringify({ ...header, compiledBytes: compiled.length })}\n`, code, compiled]);
}

/** @type {(file: string, parts: (string | Buffer)[]) => void} */
function store(file, parts) {
  try {
    ensureFolder(installCache(install));
    writeOwn(file, Buffer.concat(parts.map((part) => Buffer.from(part))));
  } catch {
    // Without a writable cache every event builds its own bundle: slow, but it works, and `doctor` says why.
  }
}

/**
 * Rewrites the positions in a stack trace from the bundle to the sources.
 * @type {(stack: string, file: string) => string}
 */
function unbundle(stack, file) {
  try {
    const map = new SourceMap(JSON.parse(fs.readFileSync(`${file}.map`, 'utf8')));
    return stack.replace(new RegExp(`${basename(file)}:(\\d+):(\\d+)`, 'g'), (position, line, column) => {
      const entry = map.findEntry(line - 1, column - 1);
      return 'originalSource' in entry ? ` ${entry.originalSource}:${entry.originalLine + 1}` : position;
    });
  } catch {
    return stack;
  }
}

/** @type {(lists: string[]) => Promise<void>} */
async function buildAhead(lists) {
  const queue = new Set(lists);
  for (const list of queue) {
    const names = list.split(',');
    try {
      const bundle = readFresh(names) ?? (await build(names));
      for (const name of bundle.header.packages) queue.add(PACKAGE + name);
    } catch (error) {
      // Node loads a package that cannot be bundled.
      if (list.startsWith(PACKAGE) && !list.startsWith(`${PACKAGE}.`)) continue;
      const { place, message } = /** @type {Failure} */ (error);
      console.error(place ? `${place}: ${message}` : message);
      process.exitCode = 1;
      return;
    }
  }
}

module.exports = { buildAhead, buildOnce, save, unbundle };
