/** Follows project references: which tsconfigs an edit bears on, and how to check them with nothing built. */
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { isInside } from '../../files/folders.cjs';
import { readState, saveCache } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import { shortHash } from '../../text.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { foldersUpTo, type Tools } from './checker.ts';
import { isSolution, pathsFrom, showConfig, type Tsconfig } from './tsconfig.ts';

export interface Node {
  references: string[];
  isSolution: boolean;
}

export type Graph = Map<string, Node>;

/** The configs in and above `folder`, and all that they refer to. */
export async function graphAround(folder: string, program: string, tools: Tools): Promise<Graph> {
  const above = foldersUpTo(tools.root, folder).flatMap((each) =>
    ['tsconfig.json', 'tsconfig.build.json'].map((name) => join(each, name)),
  );
  const configs = new Set(above.filter(existsSync));
  const graph: Graph = new Map();
  for (const config of configs) {
    const node = await nodeOf(config, program, tools);
    graph.set(config, node);
    for (const next of node.references) configs.add(next);
  }
  return graph;
}

/** References are never inherited, so tsc is asked only about a file that mentions them, and once for each text. */
async function nodeOf(config: string, program: string, { cache, run }: Tools): Promise<Node> {
  const text = readText(config) ?? '';
  const leaf = { references: [], isSolution: false };
  if (!text.includes('references')) return leaf;
  const file = join(cache, `node-${shortHash(config + text)}.json`);
  const saved = readState<Node>(file);
  if (saved) return saved;
  const shown = await showConfig(config, program, run);
  if (!shown) return leaf;
  const node = { references: shown.references, isSolution: isSolution(shown) };
  saveCache(file, node);
  return node;
}

export function reachableFrom(config: string, graph: Graph): string[] {
  const all = new Set([config]);
  for (const each of all) for (const next of graph.get(each)?.references ?? []) all.add(next);
  return [...all];
}

/** The nearest config, the projects that it stands for, and those that refer to them. */
export function projectsToCheck(nearest: string, graph: Graph): string[] {
  const isOnlyList = (config: string): boolean => graph.get(config)?.isSolution ?? false;
  const own = reachableFrom(nearest, graph).filter(
    (config) => dirname(config) === dirname(nearest) || isOnlyList(nearest),
  );
  const dependants = [...graph.keys()].filter((config) =>
    reachableFrom(config, graph).some((each) => own.includes(each)),
  );
  return [...new Set([...own, ...dependants])].filter((config) => !isOnlyList(config));
}

/**
 * With references, tsc wants the other projects' built output, which an edit leaves stale. `extends` passes down
 * everything except references, so a config like this reads their sources. It lies in our cache, so it spells out
 * whatever depends on a config's own folder.
 */
export function withoutReferences(config: string, { options, files, include, exclude }: Tsconfig): Fields {
  const folder = dirname(config);
  const modules = foldersUpTo(resolve(folder, '/'), folder).map((each) => join(each, 'node_modules'));
  const usualRoots = [...modules.map((each) => join(each, '@types')), ...(options.types ? modules : [])];
  const compilerOptions = {
    composite: false,
    rootDir: resolve(folder, '/'),
    baseUrl: options.baseUrl ? resolve(folder, asText(options.baseUrl)) : undefined,
    rootDirs: options.rootDirs ? pathsFrom(config, options.rootDirs) : undefined,
    typeRoots: options.typeRoots ? pathsFrom(config, options.typeRoots) : usualRoots,
    paths: pathsWithConfigDir(config, options),
  };
  return { extends: config, compilerOptions, files, include, exclude };
}

/**
 * tsc shows `${configDir}` filled in, and other `paths` as they were written. Those are best left to `extends`, which
 * knows the config that they start from.
 */
function pathsWithConfigDir(config: string, { paths, baseUrl }: Fields): Fields | undefined {
  const entries = Object.entries(asFields(paths)).map(([alias, list]) => [alias, asList(list).map(asText)] as const);
  const targets = entries.flatMap(([, list]) => list);
  if (!targets.some(isAbsolute)) return undefined;
  if (!baseUrl && !targets.every(isAbsolute) && !readText(config)?.includes('"paths"')) {
    throw new Error("cannot tell where the inherited `paths` start, since only some use the config's folder.");
  }
  const base = resolve(dirname(config), asText(baseUrl));
  return Object.fromEntries(entries.map(([alias, list]) => [alias, list.map((target) => resolve(base, target))]));
}

/** Tells the files of referenced projects. Under this project's options they may show errors that they do not have. */
export function isReferenced(file: string, config: string, shown: Tsconfig, graph: Graph): boolean {
  if (shown.files.includes(file) || shown.include.some((pattern) => isInside(pattern.split('*')[0] ?? '', file)))
    return false;
  const [, ...referenced] = reachableFrom(config, graph);
  return referenced.some((other) => isInside(dirname(other), file));
}
