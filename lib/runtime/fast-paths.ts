/**
 * Stands in for `node:path` in the library's bundles. Node normalises a path in a loop over its characters, which costs
 * an event about 2 ms and can set off V8's optimising compiler. Most of our paths are normal already.
 */
import { join as nodeJoin, relative as nodeRelative, resolve as nodeResolve, sep } from 'node:path';

export { basename, delimiter, dirname, extname, isAbsolute, normalize, parse, posix, sep, win32 } from 'node:path';

function isNormal(text: string): boolean {
  const closed = `${text}/`;
  return (
    sep === '/' && text[0] === '/' && !closed.includes('//') && !closed.includes('/./') && !closed.includes('/../')
  );
}

export const join = (...parts: string[]): string =>
  parts[0] && isNormal(parts.join('/')) ? parts.join('/') : nodeJoin(...parts);

export const resolve = (...parts: string[]): string =>
  parts[0] && isNormal(parts.join('/')) ? parts.join('/') : nodeResolve(...parts);

export const relative = (from: string, to: string): string =>
  isNormal(from) && isNormal(to) && to.startsWith(`${from}/`) ? to.slice(from.length + 1) : nodeRelative(from, to);
