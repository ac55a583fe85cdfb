import { isAbsolute, relative, resolve, sep } from 'node:path';

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** A path as the model and git write it: from the root, with forward slashes. Paths outside stay absolute. */
export function projectPath(root: string, path: string): string {
  const absolute = resolve(root, path);
  return isInside(root, absolute) ? relative(root, absolute).replaceAll(sep, '/') || '.' : path;
}
