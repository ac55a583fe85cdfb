/** Which paths belong to an install. A clone can bring links and a receipt of its own, so each path is checked here. */
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { decode } from '../../../lib/files/encoding.cjs';
import { isInside } from '../../../lib/files/folders.cjs';
import { isOwn, listOwn, ownFolder, ownPath, removeIfEmpty, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { withinRepository } from '../../../lib/files/tracked.ts';
import type { Target } from './target.ts';

const TO_COMMIT = { isPrivate: false };

/** No clone reaches the user's own `.claude`, so a link there is their choice. */
function claim({ scope, configDir }: Target, name: string): string {
  return scope === 'user' ? ownFolder(join(configDir, name), '.', TO_COMMIT) : ownFolder(configDir, name, TO_COMMIT);
}

/** The file at `path` from the install, declared as ours. Outside the install, `path` must be a name of our own. */
export function ownFile(target: Target, path: string): string {
  const file = resolve(claim(target, 'hookline'), path);
  // The folder of slash commands is shared with the user, so only the files that we name in it are ours.
  const commands = claim(target, 'commands');
  if (file === commands || dirname(file) === commands || isInside(target.dir, file)) return file;
  return ownFolder(target.configDir, file, TO_COMMIT);
}

/** Gives back a path of the user's that we write to, unless a link that came with the repository leads it out. */
export function usersFile({ scope, root }: Target, file: string): string {
  return scope === 'user' ? file : withinRepository(root, file);
}

/** Throws if a link leads the settings or a folder of the install elsewhere. */
export function requireOwnInstall(target: Target): void {
  usersFile(target, target.settingsFile);
  for (const folder of ['.', 'lib', 'bin', 'hooks']) ownPath(ownFile(target, folder));
}

/** Nothing unless it is a plain file that no link leads to. */
export function readOwnFile(target: Target, path: string): Buffer | undefined {
  const file = ownFile(target, path);
  return isOwn(file) && lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : undefined;
}

export const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

export function usersText(target: Target, path: string): string | undefined {
  const bytes = readOwnFile(target, path);
  return bytes && withLf(decode(bytes));
}

/** Deletes the folder in which npm runs, which git ignores, and gives its path. An interrupted run leaves it behind. */
export function clearStaging({ scope, configDir, dir }: Target): string {
  // The user-wide install may be a link to another disk, which no rename reaches.
  const parent = scope === 'user' && existsSync(dir) ? dirname(realpathSync(dir)) : configDir;
  const folder = ownFolder(parent, '.hookline-next', { ...TO_COMMIT, ignoresItself: true });
  // Its .gitignore goes last, so that git never sees the rest.
  for (const name of listOwn(folder)) if (name !== '.gitignore') removeOwn(join(folder, name));
  removeOwn(folder);
  removeIfEmpty(ownFolder(configDir, '.', TO_COMMIT));
  return folder;
}

export function writeOwnFile(target: Target, path: string, contents: string | Buffer): void {
  writeOwn(ownFile(target, path), contents, { mode: modeFor(target, path, contents) });
}

/** A file that is replaced keeps its mode. */
export function modeFor(target: Target, path: string, contents: string | Buffer): number {
  const present = lstatSync(ownFile(target, path), { throwIfNoEntry: false });
  if (present?.isFile()) return present.mode & 0o777;
  return (contents.toString().startsWith('#!') ? 0o777 : 0o666) & ~process.umask();
}

/** Paths from `folder`, with forward slashes and without packages. A link is listed, and not followed. */
export function filesIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => {
    if (entry.name === 'node_modules' || entry.name === '.git') return [];
    return entry.isDirectory() ? filesIn(join(folder, entry.name)).map((path) => `${entry.name}/${path}`) : entry.name;
  });
}

/** Deletes `path`, and then the folders that this leaves empty, below the `.claude` folder. */
export function deleteAndTidy(target: Target, path: string): void {
  const file = ownFile(target, path);
  if (isInside(target.dir, file) && !isOwn(target.dir)) return;
  removeOwn(file);
  let folder = dirname(file);
  while (folder !== target.configDir && removeIfEmpty(folder)) folder = dirname(folder);
}
