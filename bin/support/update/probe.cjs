/**
 * `node probe.cjs INSTALL FILE...` compiles and loads files of an install, with that install's packages, and writes a
 * line of JSON for each to descriptor 3, after a line that says it is ready. It is a process of its own, because a
 * script may do anything as it loads.
 */
const { readFileSync, writeSync } = require('node:fs');
const { createRequire } = require('node:module');
const { basename, dirname, join, resolve } = require('node:path');
const { pathToFileURL } = require('node:url');

const [install = '', ...paths] = process.argv.slice(2);
const requireThere = createRequire(join(install, 'package.json'));

/** @typedef {import('esbuild').Metafile['inputs']} Graph Each file that a compile read, with its imports. */

/**
 * Compiling also reaches what is imported only when a handler runs.
 * @type {(stdin: import('esbuild').StdinOptions) => Promise<Graph>}
 */
async function compile(stdin) {
  /** @type {typeof import('esbuild')} */
  const esbuild = requireThere('esbuild');
  const { metafile, warnings } = await esbuild.build({
    stdin,
    absWorkingDir: install,
    write: false,
    bundle: true,
    metafile: true,
    platform: 'node',
    format: 'cjs',
    packages: 'external',
    tsconfigRaw: '{}',
    logLevel: 'silent',
  });
  const missing = warnings.filter(({ id }) => id === 'import-is-undefined');
  if (missing.length) throw { errors: missing };
  return metafile.inputs;
}

/** The files share most of what they import, so they are compiled one by one only if this fails. */
const compileTogether = () =>
  compile({
    contents: paths.map((path) => `import(${JSON.stringify(`./${path}`)});`).join(''),
    resolveDir: install,
  }).catch(() => undefined);

/**
 * The files that `path` is compiled from.
 * @type {(path: string, graph: Graph | undefined) => Promise<string[]>}
 */
async function inputsOf(path, graph) {
  if (!graph?.[path]) return inputsAlone(path);
  const reached = new Set([path]);
  for (const input of reached) {
    for (const imported of graph[input]?.imports ?? []) if (!imported.external) reached.add(imported.path);
  }
  return [...reached].map((input) => resolve(install, input));
}

/** @type {(path: string) => Promise<string[]>} */
async function inputsAlone(path) {
  const file = join(install, path);
  // esbuild takes a `#!` line only at the very start, which a byte order mark is not.
  const contents = readFileSync(file, 'utf8').replace(/^\ufeff/, '');
  const graph = await compile({ contents, sourcefile: basename(file), resolveDir: dirname(file), loader: 'ts' });
  return Object.keys(graph).map((input) => resolve(install, input));
}

/** @type {(error: any) => boolean} */
const isAboutManifest = (error) =>
  /^\.\.\/(.*\/)?(package\.json|\.pnp\.)/.test(error?.errors?.[0]?.location?.file ?? '');

/** @type {(path: string, graph: Graph | undefined) => Promise<import('./check.ts').Verdict>} */
async function probe(path, graph) {
  let inputs;
  try {
    // The launcher gets round a broken manifest above the install, so that is no fault of the script.
    inputs = await inputsOf(path, graph).catch((error) => (isAboutManifest(error) ? [] : Promise.reject(error)));
    const loaded = await import(pathToFileURL(join(install, path)).href);
    if (path.startsWith('hooks/') && !loaded.default) return { inputs, problem: 'it has no default export' };
    return { inputs, keys: Object.keys(loaded.default ?? {}) };
  } catch (/** @type {any} */ error) {
    const { location, text = error?.message ?? String(error) } = error?.errors?.[0] ?? {};
    return { inputs, problem: location ? `${location.file}:${location.line}: ${text}` : text };
  }
}

async function main() {
  (await import('tsx/esm/api')).register({ tsconfig: false });
  // Before 20.19, Node cannot `require` a package of ES modules by itself.
  if (!process.features.require_module) (await import('tsx/cjs/api')).register();
  writeSync(3, 'ready\n');
  const graph = await compileTogether();
  for (const path of paths) writeSync(3, `${JSON.stringify(await probe(path, graph))}\n`);
  process.exit();
}

main();
