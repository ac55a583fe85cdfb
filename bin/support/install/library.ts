/** The running package, packed as the tarball that an install pins. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createTar } from 'nanotar';
import { readJsonc } from '../../../lib/files/jsonc.ts';
import { libraryDir } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { asFields, asText } from '../../../lib/values.ts';
import { filesIn, withLf } from './files.ts';

const manifest = readJsonc(join(libraryDir, 'package.json')) ?? {};

export const VERSION: string = asText(manifest.version);
export const TARBALL = /^hookline-[^/]+-[0-9a-f]{16}\.tgz$/;

export const libraryText = (path: string): string => withLf(readFileSync(join(libraryDir, path), 'utf8'));

/** With the types that `tsc` needs to check a script. */
export function libraryDependencies(): Record<string, unknown> {
  const dependencies = asFields(manifest.dependencies);
  const typed = ['node', ...Object.keys(dependencies)].map((name) => `@types/${name}`);
  const types = Object.entries(asFields(manifest.devDependencies)).filter(([name]) => typed.includes(name));
  return { ...dependencies, ...Object.fromEntries(types) };
}

/**
 * Packing an installed library gives the tarball that it came from. The name holds a hash of the contents, because npm
 * would take a new tarball under an old name for the installed one.
 */
export function packLibrary(): { name: string; tar: Uint8Array } {
  const inFolder = (folder: string): string[] => filesIn(join(libraryDir, folder)).map((path) => `${folder}/${path}`);
  const paths = [...['bin', 'hooks', 'lib'].flatMap(inFolder), 'LICENSE', 'settings.template.json'].sort();
  const present = paths.filter((path) => existsSync(join(libraryDir, path)));
  const files = present.map((path) => ({ name: `package/${path}`, data: libraryText(path) }));
  const { name, version, license, type, engines, exports } = manifest;
  const fields = { name, version, license, type, engines, exports, dependencies: libraryDependencies() };

  const tarball = `hookline-${VERSION}-${hashOf(JSON.stringify([fields, files]))}.tgz`;
  files.push({ name: 'package/package.json', data: `${JSON.stringify({ ...fields, tarball }, null, 2)}\n` });
  return { name: tarball, tar: createTar(files, { attrs: { mode: '644', mtime: 0 } }) };
}
