/** Builds and stores the launcher's bundles. `node bundle.cjs NAME,NAME NAME...` builds them ahead of their events. */
const fs = require('node:fs');
const { SourceMap } = require('node:module');
const { dirname, extname, join, resolve } = require('node:path');
const { pathToFileURL } = require('node:url');
const { ensureFolder } = require('../files/folders.cjs');
const { cacheFileOf, install, keyOf, load, readFresh, stampOf } = require('../launch.cjs');
const { requirePackages } = require('./packages.cjs');

/**
 * @typedef {import('../launch.cjs').Bundle} Bundle
 * @typedef {{ message: string, place: string }} Failure
 */

/** Native code and compilers load from node_modules, and only on the path that needs them. */
const EXTERNAL = ['libsql', 'esbuild', '@ast-grep/*'];

/** @type {(name: string) => string} */
const scriptFile = (name) => join(install, 'hooks', `${name}.ts`);

/**
 * A script that does not compile becomes one that throws its compile error, so the others still run.
 * @type {(names: string[], file: string) => Promise<Bundle>}
 */
async function build(names, file) {
  requirePackages(install);
  const watched = [__filename, join(install, 'node_modules', '.package-lock.json'), ...names.map(scriptFile)];
  const sources = new Map(watched.map((source) => [source, stampOf(source)]));
  /** @type {Map<string, Failure>} */
  const broken = new Map();
  for (const name of names.filter((name) => !/^[\w-][\w.-]*$/.test(name) || !fs.existsSync(scriptFile(name)))) {
    broken.set(name, { message: 'it is wired in the settings, but there is no such script', place: scriptFile(name) });
  }

  const { code, map } = await compile(names, broken, sources).catch(async () => {
    await compile([], broken, sources);
    for (const name of names) await compile([name], broken, sources).catch((failure) => broken.set(name, failure));
    // The cure may be a file that does not exist yet.
    for (const source of [...sources.keys()]) sources.set(dirname(source), stampOf(dirname(source)));
    return compile(names, broken, sources);
  });
  store(`${file}.map`, [map]);
  return {
    header: { key: keyOf(names), sources: [...sources], codeBytes: code.length, compiledBytes: 0, warm: false },
    code,
  };
}

/** @type {(names: string[], broken: Map<string, Failure>, sources: Map<string, string>) => Promise<{ code: string, map: string }>} */
async function compile(names, broken, sources) {
  const json = JSON.stringify;
  const scripts = names.map((name) => {
    const failure = broken.get(name);
    const loader = failure ? `Promise.reject(${json(failure)})` : `import(${json(scriptFile(name))})`;
    return `{ name: ${json(name)}, file: ${json(scriptFile(name))}, load: () => ${loader} }`;
  });
  const contents = `import { main } from './lib/runtime/main.ts';
    export const start = (launch) => main({ ...launch, scripts: [${scripts}] });`;
  try {
    const { outputFiles } = await require('esbuild').build({
      stdin: { contents, resolveDir: install },
      absWorkingDir: install,
      outfile: 'bundle.js',
      write: false,
      bundle: true,
      platform: 'node',
      format: 'cjs',
      target: 'node20',
      mainFields: ['module', 'main'],
      external: EXTERNAL,
      supported: { 'dynamic-import': false },
      define: { 'import.meta': '__hooklineMeta' },
      banner: { js: '(function (module, require) { "use strict";' },
      footer: { js: '})' },
      minifyWhitespace: true,
      legalComments: 'none',
      sourcemap: 'external',
      sourcesContent: false,
      tsconfigRaw: '{}',
      logLevel: 'silent',
      plugins: [plugin(sources)],
    });
    const textOf = (/** @type {string} */ ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
    // esbuild escapes all but regex literals. Pure ASCII is the fastest to read back.
    const escaped = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return { code: textOf('.js').replace(/[\u0080-\uffff]/g, escaped), map: textOf('.map') };
  } catch (error) {
    const [first] = /** @type {import('esbuild').BuildFailure} */ (error).errors ?? [];
    if (!first?.location) throw error;
    throw { message: first.text, place: `${resolve(install, first.location.file)}:${first.location.line}` };
  }
}

/** @type {(sources: Map<string, string>) => import('esbuild').Plugin} */
const plugin = (sources) => ({
  name: 'hookline',
  setup(builder) {
    // lockfile's exit handler takes longer to load than a log entry takes to write, and makes a busy process deaf
    // to SIGTERM. Our locks do not need it: a dead owner's lock is taken over.
    builder.onResolve({ filter: /^signal-exit$/ }, ({ importer }) =>
      importer.endsWith('lockfile.js') ? { path: 'signal-exit', namespace: 'unused' } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = () => {}' }));

    // Stamps each source before reading it, and gives it the `import.meta` that it would have unbundled.
    builder.onLoad({ filter: /\.([cm]?[jt]s|json)$/ }, ({ path }) => {
      if (!/node_modules/.test(path.replace(install, ''))) sources.set(path, stampOf(path));
      const text = fs.readFileSync(path, 'utf8');
      if (extname(path) === '.json' || !text.includes('import.meta')) return undefined;
      const meta = JSON.stringify({ url: pathToFileURL(path).href, filename: path, dirname: dirname(path) });
      const contents = `const __hooklineMeta = ${meta};${text.replace(/^\ufeff?#!/, '//')}`;
      return { contents, loader: path.endsWith('ts') ? 'ts' : 'js' };
    });
  },
});

/** @type {(file: string, bundle: Bundle, script: import('node:vm').Script) => void} */
function save(file, { header, code }, script) {
  const compiled = script.createCachedData();
  store(file, [`${JSON.stringify({ ...header, compiledBytes: compiled.length })}\n`, code, compiled]);
}

/**
 * Without a writable cache every event builds its own bundle: slow, but it works, and `doctor` says why.
 * @type {(file: string, parts: (string | Buffer)[]) => void}
 */
function store(file, parts) {
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    ensureFolder(dirname(file));
    fs.writeFileSync(temporary, Buffer.concat(parts.map((part) => Buffer.from(part))), { mode: 0o600, flush: true });
    fs.renameSync(temporary, file);
  } catch {
    if (fs.existsSync(temporary)) fs.rmSync(temporary);
  }
}

/**
 * Rewrites the positions in a stack trace from the bundle to the sources.
 * @type {(stack: string, file: string) => string}
 */
function unbundle(stack, file) {
  try {
    const map = new SourceMap(JSON.parse(fs.readFileSync(`${file}.map`, 'utf8')));
    return stack.replace(/\.bin:(\d+):(\d+)/g, (position, line, column) => {
      const entry = map.findEntry(line - 1, column - 1);
      return 'originalSource' in entry ? ` ${entry.originalSource}:${entry.originalLine + 1}` : position;
    });
  } catch {
    return stack;
  }
}

/** @type {(lists: string[]) => Promise<void>} */
async function buildAhead(lists) {
  for (const names of lists.map((list) => list.split(','))) {
    const file = cacheFileOf(names);
    if (readFresh(names, file)) continue;
    const bundle = await build(names, file);
    save(file, bundle, load(bundle, file).script);
  }
}

module.exports = { build, save, unbundle };

if (require.main === module) {
  buildAhead(process.argv.slice(2)).catch((error) => {
    console.error([error.place, error.message].filter(Boolean).join(': '));
    process.exitCode = 1;
  });
}
