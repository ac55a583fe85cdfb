/** Copies of files, for what git does not keep for us. */
import {
  chmodSync,
  cpSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

const statOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

/** Makes `to` the same as `from`, touching only what differs. A link is copied as a link, and never followed. */
export function mirror(from: string, to: string): void {
  const source = statOf(from);
  const target = statOf(to);
  if (source?.isDirectory()) {
    if (!target?.isDirectory()) rmSync(to, { force: true });
    mkdirSync(to, { recursive: true });
    // Its owner must be able to write there, or it could be neither filled nor cleared.
    chmodSync(to, source.mode | 0o700);
    for (const name of new Set([...readdirSync(from), ...readdirSync(to)])) mirror(join(from, name), join(to, name));
    return;
  }
  if (source && target && isSame(from, source, to, target)) return;
  rmSync(to, { recursive: true, force: true });
  // A socket or a pipe cannot be copied.
  if (!source?.isFile() && !source?.isSymbolicLink()) return;
  mkdirSync(dirname(to), { recursive: true });
  cpSync(from, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
}

/** A copy's time is rounded to the millisecond. */
function isSame(from: string, source: Stats, to: string, target: Stats): boolean {
  if (source.isSymbolicLink()) return target.isSymbolicLink() && readlinkSync(from) === readlinkSync(to);
  return source.mode === target.mode && source.size === target.size && Math.abs(source.mtimeMs - target.mtimeMs) <= 1;
}

/** What git and file managers leave in a folder. */
const NOT_CONTENTS = ['.git', '.DS_Store', '__MACOSX', 'Thumbs.db', 'desktop.ini'];

/**
 * Copies a file, or the contents of a folder, into `root`, and gives the files' paths from there. Links in the source
 * are followed. Links that are in the way are replaced, since they could lead out of `root`.
 */
export function layOver(source: string, root: string): string[] {
  const isFolder = (path: string): boolean => statSync(path).isDirectory();
  const lay = (from: string, path: string): string[] => {
    const to = join(root, path);
    if (isFolder(from)) {
      if (!statOf(to)?.isDirectory()) rmSync(to, { force: true });
      const names = readdirSync(from).filter((name) => !NOT_CONTENTS.includes(name));
      return names.flatMap((name) => lay(join(from, name), path ? `${path}/${name}` : name));
    }
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, { dereference: true });
    return [path];
  };
  return lay(source, isFolder(source) ? '' : basename(source));
}
