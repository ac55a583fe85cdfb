/** Reads TypeScript projects, and derives configs with which `tsc -b` builds them into our cache. */
import { dirname, join, relative, resolve } from 'node:path';
import { createFilesMatcher, createPathsMatcher, parseTsconfig, type TsConfigResult } from 'get-tsconfig';
import { isInside } from '../../files/folders.cjs';
import { shortHash } from '../../text.ts';
import { asFields, type Fields } from '../../values.ts';
import { foldersUpTo, manifestIn, nearestWith } from './checker.ts';

export type TsProject = TsConfigResult;

const parsedFiles = new Map<string, string>();

/** A config that cannot be read counts as empty. tsc then says what is wrong with it. */
function readProject(path: string): TsProject {
  try {
    return { path, config: parseTsconfig(path, parsedFiles) };
  } catch {
    return { path, config: {} };
  }
}

const referencesOf = ({ path, config }: TsProject): string[] =>
  (config.references ?? []).map((each) =>
    resolve(dirname(path), each.path, each.path.endsWith('.json') ? '' : 'tsconfig.json'),
  );

/** The project of `config` first, then all that it refers to, directly or not. */
export function projectsFrom(config: string): TsProject[] {
  parsedFiles.clear();
  const projects = new Map([[config, readProject(config)]]);
  for (const project of projects.values()) {
    for (const next of referencesOf(project)) if (!projects.has(next)) projects.set(next, readProject(next));
  }
  return [...projects.values()];
}

/** The topmost config whose build includes the file, so that the projects which depend on it are checked too. */
export function buildThatIncludes(file: string, root: string): string | undefined {
  const configs = foldersUpTo(root, dirname(file)).flatMap((folder) =>
    ['tsconfig.build.json', 'tsconfig.json'].map((name) => join(folder, name)),
  );
  return configs.findLast((config) => {
    const projects = projectsFrom(config);
    return projects.length > 1 && projects.some((project) => createFilesMatcher(project)(file));
  });
}

/** Where a project's declarations go in the user's own build, unless that is among its sources. */
export function outputFolderOf({ path, config: { compilerOptions = {} } }: TsProject): string | undefined {
  const { declarationDir, outDir = '.', composite, noEmit } = compilerOptions;
  const folder = resolve(dirname(path), declarationDir ?? outDir);
  return composite && !noEmit && !isInside(folder, path) ? folder : undefined;
}

/** How the names of a project's files in our cache begin. */
export const stemOf = (config: string, cache: string): string => join(cache, shortHash(config));

/** It extends the project's own config from our cache, so it spells out whatever depends on a config's folder. */
export function derivedConfig(project: TsProject, cache: string): Fields {
  const { path, config } = project;
  const { composite, noEmit, types, typeRoots, rootDirs, baseUrl } = config.compilerOptions ?? {};
  const absolute = (paths?: string[]): string[] | undefined => paths?.map((each) => resolve(dirname(path), each));
  const modules = foldersUpTo(resolve(path, '/'), dirname(path)).map((folder) => join(folder, 'node_modules'));
  const emits = Boolean(composite && !noEmit);
  const compilerOptions = {
    incremental: true,
    noEmit: !emits,
    emitDeclarationOnly: emits,
    noEmitOnError: false,
    // With every file below the root, every output is below `outDir`.
    rootDir: resolve(path, '/'),
    outDir: stemOf(path, cache),
    declarationDir: null,
    outFile: null,
    tsBuildInfoFile: `${stemOf(path, cache)}.tsbuildinfo`,
    baseUrl: baseUrl && resolve(dirname(path), baseUrl),
    rootDirs: absolute(rootDirs),
    typeRoots: absolute(typeRoots) ?? [...modules.map((each) => join(each, '@types')), ...(types ? modules : [])],
    paths: pathsOf(project),
  };
  return {
    extends: path,
    compilerOptions,
    files: absolute(config.files),
    include: absolute(config.include ?? (config.files ? undefined : ['**/*'])),
    exclude: absolute(config.exclude),
    references: referencesOf(project).map((each) => ({ path: `${stemOf(each, cache)}.json` })),
  };
}

/**
 * A workspace package's manifest points at its built files, which an edit leaves stale. These `paths` lead to its
 * sources instead, and tsc follows the references from there to the declarations in our cache.
 */
function pathsOf(project: TsProject): Record<string, string[]> {
  const paths: Record<string, string[]> = {};
  const projects = projectsFrom(project.path);
  const toSources = (target: string): string[] => projects.flatMap((each) => sourceOf(target, each));
  const folders = projects.map(({ path }) => nearestWith(resolve(path, '/'), path, 'package.json') ?? dirname(path));
  for (const folder of new Set(folders)) {
    for (const [specifier, target] of entryPointsOf(folder, folder === folders[0])) {
      const sources = textsIn(target).flatMap((each) => toSources(resolve(folder, each)));
      if (sources.length) paths[specifier] = sources;
    }
  }
  for (const alias of Object.keys(project.config.compilerOptions?.paths ?? {})) {
    const targets = createPathsMatcher(project)?.(alias) ?? [];
    paths[alias] = [...targets.flatMap(toSources), ...targets, ...(paths[alias] ?? [])];
  }
  return paths;
}

/** The specifiers that lead into a package, each with its targets. Only its own code can use its `imports`. */
function entryPointsOf(folder: string, isOwn: boolean): [string, unknown][] {
  const { name, exports, imports, types, typings, main } = manifestIn(folder);
  const hasSubpaths = Object.keys(asFields(exports)).some((key) => key.startsWith('.'));
  const subpaths = hasSubpaths ? asFields(exports) : { '.': exports ?? [types, typings, main] };
  const exported = Object.entries(name ? subpaths : {}).map(([key, to]): [string, unknown] => [
    name + key.slice(1),
    to,
  ]);
  return [...exported, ...Object.entries(asFields(isOwn && imports))];
}

const textsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

/** tsc takes the name of a `.js` file for that of its source. */
function sourceOf(target: string, project: TsProject): string[] {
  const output = outputFolderOf(project);
  if (!output || !isInside(output, target)) return [];
  const rootDir = resolve(dirname(project.path), project.config.compilerOptions?.rootDir ?? '.');
  return [join(rootDir, relative(output, target)).replace(/\.d\.([cm]?)ts$/, '.$1js')];
}
