/** Type-checks with the project's own tsc, writing only to our cache. */
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { writeOwn } from '../../files/own.cjs';
import { shortHash } from '../../text.ts';
import { asFields, asList, asText } from '../../values.ts';
import { type Diagnostic, foldersUpTo, type Job, orFailure, parseLines, type Report, type Tools } from './checker.ts';

/** Checks the job's tsconfig, the projects that it stands for, and those that refer to them. */
export async function checkTypeScript({ program, cwd }: Job, { root, cache, run }: Tools): Promise<Report> {
  const diagnostics = new Map<string, Diagnostic>();
  const covered = new Set<string>();
  for (const config of projectsAround(join(cwd, 'tsconfig.json'), root)) {
    const stem = join(cache, shortHash(config));
    const project = referencesOf(config).length ? withoutReferences(config, `${stem}.json`) : config;
    const flags = [
      '--noEmit',
      '--emitDeclarationOnly',
      'false',
      '--pretty',
      'false',
      '--listFiles',
      '--incremental',
      '--tsBuildInfoFile',
      `${stem}.tsbuildinfo`,
    ];
    const outcome = await run([program, '-p', project, ...flags]);
    const found = parseLines(outcome.output, cwd).filter(({ message }) => message.startsWith('error'));

    // After an error in its options, tsc looks at no types at all.
    const fatal =
      /^error TS.*/m.exec(outcome.output)?.[0] ??
      found.find(({ file }) => /[\\/](tsconfig[^\\/]*|[0-9a-f]{8})\.json$/.test(file))?.message;
    if (fatal) throw new Error(`stopped at its configuration: ${fatal}`);
    orFailure(found, outcome);
    for (const each of found) diagnostics.set(JSON.stringify(each), each);
    for (const line of outcome.output.split(/\r?\n/)) if (/^(\w:)?\//.test(line)) covered.add(resolve(line));
  }
  // While any file has a syntax error, tsc reports nothing else.
  const all = [...diagnostics.values()];
  const isSyntax = ({ message }: Diagnostic): boolean =>
    /^error TS1(00[2359]|0[16]\d|1[0-6]\d|38[12]|43[45]):/.test(message);
  return {
    diagnostics: all,
    covered,
    blocker: all.every(({ message }) => /^error TS1\d{3}:/.test(message)) ? all.find(isSyntax) : undefined,
  };
}

function referencesOf(config: string): string[] {
  const paths = asList(readJsonc(config)?.references).map((reference) =>
    resolve(dirname(config), asText(asFields(reference).path)),
  );
  return paths.filter(existsSync).map((path) => (statSync(path).isDirectory() ? join(path, 'tsconfig.json') : path));
}

function reachableFrom(configs: string[]): Set<string> {
  const all = new Set(configs);
  for (const config of all) for (const next of referencesOf(config)) all.add(next);
  return all;
}

function projectsAround(nearest: string, root: string): string[] {
  const folder = dirname(nearest);
  const own = [...reachableFrom([nearest])].filter((config) => dirname(config) === folder || isSolution(nearest));
  const above = foldersUpTo(root, folder).flatMap((each) =>
    ['tsconfig.json', 'tsconfig.build.json'].map((name) => join(each, name)),
  );
  const dependants = [...reachableFrom(above.filter(existsSync))].filter((config) =>
    own.some((each) => reachableFrom([config]).has(each)),
  );
  return [...new Set([...own, ...dependants])].filter((config) => !isSolution(config));
}

/** A config that only lists other projects. Checking it would check nothing, and look clean. */
function isSolution(config: string): boolean {
  const { files, include } = readJsonc(config) ?? {};
  return Boolean(files ?? include) && asList(files).length + asList(include).length === 0;
}

/**
 * With references, tsc wants the other projects' built output, which an edit leaves stale. `extends` passes down
 * everything except references, so this config reads their sources.
 */
function withoutReferences(config: string, derived: string): string {
  const folder = dirname(config);
  const { files, include, compilerOptions } = readJsonc(config) ?? {};
  const { typeRoots, types } = asFields(compilerOptions);
  const modules = foldersUpTo(resolve(folder, '/'), folder).map((each) => join(each, 'node_modules'));
  const roots = typeRoots ? undefined : [...modules.map((each) => join(each, '@types')), ...(types ? modules : [])];
  const options = { composite: false, rootDir: resolve(folder, '/'), typeRoots: roots };
  writeOwn(
    derived,
    JSON.stringify({ extends: config, compilerOptions: options, include: files || include ? undefined : [folder] }),
  );
  return derived;
}
