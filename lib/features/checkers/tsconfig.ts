/** Asks tsc what a tsconfig comes to, once `extends`, defaults and variables are worked out. */
import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { asFields, asList, asText, type Fields, parseFields } from '../../values.ts';
import type { Run } from './checker.ts';

/** All paths are absolute, but for those in `options`. */
export interface Tsconfig {
  options: Fields;
  references: string[];
  /** Some versions leave out those that `include` matches. */
  files: string[];
  include: string[];
  exclude?: string[];
}

/** Nothing if tsc cannot read it. */
export async function showConfig(config: string, program: string, run: Run): Promise<Tsconfig | undefined> {
  const { output } = await run([program, '--showConfig', '-p', config]);
  const shown = parseFields(output.slice(output.indexOf('{'), output.lastIndexOf('}') + 1));
  if (!shown?.compilerOptions) return undefined;
  const referenced = asList(shown.references).map((reference) => asFields(reference).path);
  return {
    options: asFields(shown.compilerOptions),
    references: pathsFrom(config, referenced).filter(existsSync).map(configAt),
    files: pathsFrom(config, shown.files),
    include: pathsFrom(config, shown.include),
    exclude: shown.exclude ? pathsFrom(config, shown.exclude) : undefined,
  };
}

export const pathsFrom = (config: string, paths: unknown): string[] =>
  asList(paths).map((path) => resolve(dirname(config), asText(path)));

const configAt = (path: string): string => (statSync(path).isDirectory() ? join(path, 'tsconfig.json') : path);

/** A config that only lists other projects. Checking it would check nothing, and look clean. */
export const isSolution = ({ references, files, include }: Tsconfig): boolean =>
  references.length > 0 && files.length + include.length === 0;

/** Whether the config lets JavaScript in, or one beside it that it refers to. */
export async function takesJavaScript(config: string, program: string, run: Run): Promise<boolean> {
  const allows = (shown?: Tsconfig): boolean => Boolean(shown?.options.allowJs ?? shown?.options.checkJs);
  const shown = await showConfig(config, program, run);
  if (allows(shown)) return true;
  for (const other of shown?.references ?? []) {
    if (dirname(other) === dirname(config) && allows(await showConfig(other, program, run))) return true;
  }
  return false;
}
