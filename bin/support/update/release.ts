/** The source files of one release, as modules: what each exports, and where that is declared. */
import { posix } from 'node:path';
import { type Reference, reExportsIn, WHOLE } from './references.ts';
import { childOf, type Declaration, declarationsIn, isSource, type Node, nodesOf, parse } from './syntax.ts';

/** An export, in the file that declares it. */
export interface Origin extends Declaration {
  path: string;
}

export interface Release {
  /** By path from the install. */
  texts: Map<string, string>;
  /** Re-exports are followed. */
  exportsOf(path: string): Map<string, Origin>;
  /** The names that the file itself declares and exports. */
  declaredIn(path: string): string[];
  /** The file of this release that `specifier` means in the file `from`. */
  resolve(from: string, specifier: string): string | undefined;
}

export const isRelative = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);

/** The path from the install that a relative specifier spells, also if it leaves the install and comes back. */
export const spelledPath = (from: string, specifier: string): string =>
  posix.join(posix.dirname(from), specifier).replace(/^\.\.\/hookline\//, '');

export function openRelease(texts: Map<string, string>): Release {
  const cache = new Map<string, Map<string, Origin>>();
  const release: Release = {
    texts,
    exportsOf(path) {
      const known = cache.get(path);
      if (known) return known;
      // Set before it is filled, because two files may re-export from each other.
      const found = new Map<string, Origin>();
      cache.set(path, found);
      if (isSource(path)) for (const [name, origin] of readExports(release, path)) found.set(name, origin);
      return found;
    },
    declaredIn: (path) => [...release.exportsOf(path)].flatMap(([name, origin]) => (origin.path === path ? name : [])),
    resolve(from, specifier) {
      if (!isRelative(specifier)) return undefined;
      const path = spelledPath(from, specifier);
      const meanings = [path, `${path}.ts`, path.replace(/\.js$/, '.ts'), posix.join(path, 'index.ts')];
      return meanings.find((each) => texts.has(each));
    },
  };
  return release;
}

function readExports(release: Release, path: string): [string, Origin][] {
  const root = parse(release.texts.get(path) ?? '');
  const declared = declarationsIn(root);
  const own = declared.filter(({ isExported }) => isExported).map(({ name }) => name);
  const origins = [...own, ...listedExports(root)].map((name): [string, Origin] => {
    const declaration = declared.find((each) => each.name === name);
    return [name, { ...declaration, name, isExported: true, path }];
  });
  return [...reExportsIn(root).flatMap((reference) => passedOn(release, path, reference)), ...origins];
}

/** Those of `module.exports = { a }`, `export { a }` and `export default`. */
function listedExports(root: Node): string[] {
  return root.children().flatMap((statement) => {
    if (statement.text().startsWith('module.exports =')) {
      const members = childOf(statement.child(0), 'object')?.children() ?? [];
      return members.flatMap((member) => /^[\w$]+/.exec(member.text()) ?? []);
    }
    if (statement.kind() !== 'export_statement' || statement.field('source')) return [];
    if (childOf(statement, 'default')) return 'default';
    return nodesOf(statement, 'export_specifier').map((each) => each.children().at(-1)?.text() ?? '');
  });
}

function passedOn(release: Release, path: string, { specifier, bindings }: Reference): [string, Origin][] {
  const source = release.resolve(path, specifier);
  const offered = source ? release.exportsOf(source) : new Map<string, Origin>();
  return bindings.flatMap(({ name, local }): [string, Origin][] => {
    if (name === WHOLE) return [...offered];
    return [[local, offered.get(name) ?? { name: local, isExported: true, path }]];
  });
}
