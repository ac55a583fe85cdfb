/** What the client starts from a project's settings, and how an event that is wired twice is still handled once. */
import { closeSync, existsSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { inMainCheckout } from '../files/folders.cjs';
import { ensureFolder, listOwn, openOwn, removeOwn } from '../files/own.cjs';
import { readText } from '../files/text-file.ts';
import { stateFoldersOf } from '../project.ts';
import { shortHash } from '../text.ts';
import { errorCode, parseFields } from '../values.ts';
import { type Entry, entriesIn } from './wiring.ts';

/** The client starts all commands of an event together, so an older claim is from an earlier event. */
const TOGETHER_MS = 10_000;
const ABANDONED_MS = 600_000;

export interface Started extends Entry {
  /** The real path of the launcher's install. */
  install: string;
}

/** Our entries that the client really starts: it skips a file that is not strict JSON, and the launcher must exist. */
export function startedFrom(root: string, settingsFile: string): Started[] {
  const text = existsSync(settingsFile) && statSync(settingsFile).isFile() ? readText(settingsFile) : '';
  if (!text?.includes('launch.cjs')) return [];
  return entriesIn(parseFields(text) ?? {}).flatMap((entry) => {
    const launcher = resolve(
      root,
      entry.launcher.replace(/\$\{CLAUDE_PROJECT_DIR\}/, () => root),
    );
    if (entry.fields.type !== 'command' || !entry.fields.command || !existsSync(launcher)) return [];
    return { ...entry, install: realpathSync.native(join(launcher, '..', '..')) };
  });
}

export const startedShared = (root: string): Started[] => startedFrom(root, join(root, '.claude', 'settings.json'));

/** A worktree gets the main checkout's local settings. */
export function startedLocally(root: string): Started[] {
  const folders = new Set([root, inMainCheckout(root)]);
  return [...folders].flatMap((folder) => startedFrom(root, join(folder, '.claude', 'settings.local.json')));
}

/**
 * The scripts that another launcher runs for this very event. A local install that a teammate's has replaced is wired
 * in both settings files. The two processes can have the same arguments, so the first to claim the event takes it.
 */
export function takenByTwin(root: string, event: string, input: string): string[] {
  const namesIn = (entries: Started[]): string[] =>
    entries.filter((entry) => entry.event === event).flatMap(({ names }) => names);
  const hasShared = (): boolean => existsSync(join(root, '.claude', 'settings.json'));
  const local = hasShared() ? namesIn(startedLocally(root)) : [];
  if (local.length === 0) return [];
  const doubled = namesIn(startedShared(root)).filter((name) => local.includes(name));
  return doubled.length === 0 || isFirst(root, input) ? [] : doubled;
}

/** The second process deletes the claim, so that the same event can come again. */
function isFirst(root: string, input: string): boolean {
  const folder = join(stateFoldersOf(root).cache, 'claims');
  const claim = join(folder, shortHash(input));
  try {
    ensureFolder(folder);
    for (const file of listOwn(folder).map((name) => join(folder, name))) {
      const madeAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      const startedAt = Date.now() - process.uptime() * 1000;
      if (startedAt - madeAt > (file === claim ? TOGETHER_MS : ABANDONED_MS)) removeOwn(file);
    }
    closeSync(openOwn(claim, 'wx'));
    return true;
  } catch (error) {
    // Where no claim can be written, twice is better than never.
    if (errorCode(error) !== 'EEXIST') return true;
    removeOwn(claim);
    return false;
  }
}
