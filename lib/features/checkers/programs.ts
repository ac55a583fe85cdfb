/** Finds a checker's program, and tells the copies that came with a clone from those that the user installed. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { trackedPaths } from '../../files/tracked.ts';
import { isInside } from '../../project.ts';
import { foldersUpTo } from './checker.ts';

const BINS = ['node_modules/.bin', '.venv/bin', 'venv/bin', '.venv/Scripts'];

export const binsAbove = (from: string, top = resolve(from, '/')): string[] =>
  foldersUpTo(top, from).flatMap((folder) => BINS.map((bin) => join(folder, bin)));

export const binsOnPath = (): string[] => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

export function copiesIn(folders: string[], name: string): string[] {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return folders.flatMap((folder) => endings.map((ending) => resolve(folder, name + ending))).filter(existsSync);
}

/** A program loads code from its whole environment, so git must track nothing there, nor the file that it links to. */
export function cameWithClone(root: string, program: string): boolean {
  const top = realpathSync.native(findCheckout(root)?.top ?? root);
  const isInEnvironment =
    BINS.some((bin) => dirname(program).endsWith(join('/', bin))) || existsSync(join(program, '../../pyvenv.cfg'));
  const unit = isInEnvironment ? dirname(dirname(program)) : program;
  const asNamed = join(realpathSync.native(dirname(unit)), basename(unit));
  const places = new Set([asNamed, realpathSync.native(unit), realpathSync.native(program)]);
  return [...places].some((place) => isInside(top, place) && mayBeTracked(place));
}

/** Without git's answer, as in an unpacked archive, anything in the project may have come with it. */
function mayBeTracked(path: string): boolean {
  return trackedPaths(dirname(path), [basename(path)])?.length !== 0;
}
