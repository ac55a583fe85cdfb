/** Small versioned JSON files that are replaced whole. */

import { existsSync, readFileSync, statSync } from 'node:fs';
import { isSafeName } from '../text.ts';
import { errorCode, parseFields } from '../values.ts';
import { decode } from './encoding.cjs';
import { type Format, loadRecord } from './format.ts';
import { withLock } from './lock.ts';
import { isOwn, listOwn, moveOwn, ownPath, writeOwn } from './own.cjs';

export { listFolder } from './own.cjs';

/** A cache of any other version is rebuilt. */
const CACHE_VERSION = 1;

/**
 * Nothing if the file is missing, damaged or not ours. Throws if it has a newer version of `format`. Without a format,
 * the file is a cache.
 */
export function readState<State>(file: string, format?: Format): State | undefined {
  if (!existsSync(file) || !isOwn(file)) return undefined;
  try {
    const state = parseFields(decode(readFileSync(file)));
    if (typeof state?.v !== 'number') return undefined;
    if (format) return loadRecord(state, format, file) as State | undefined;
    return state.v === CACHE_VERSION ? (state as State) : undefined;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** The names, without `.json`, of our state files in a folder. Each is safe in a path and in a command. */
export function stateIds(folder: string): string[] {
  return listOwn(folder)
    .map((name) => /^(.+)\.json$/.exec(name)?.[1])
    .filter(isSafeName);
}

type Change<State> = (state: State | undefined) => State | undefined;

/**
 * Reads, changes and replaces a file under its lock. Fields that `change` does not return are kept, and returning
 * nothing writes nothing. A damaged file is set aside for `doctor` to name.
 */
export function updateState<State extends object>(
  file: string,
  format: Format | undefined,
  change: Change<State>,
): State | undefined {
  return withLock(ownPath(file), () => {
    const before = readState<State>(file, format);
    const changed = change(before);
    if (!changed) return undefined;
    if (format && !before && existsSync(file)) moveOwn(file, `${file}.damaged`);
    const after = { v: format?.version ?? CACHE_VERSION, ...before, ...changed };
    writeOwn(file, `${JSON.stringify(after)}\n`, { durable: Boolean(format) });
    return after;
  });
}

/** Like `updateState`, but the file is not synced, and a damaged one is replaced. */
export const updateCache = <State extends object>(file: string, change: Change<State>): State | undefined =>
  updateState(file, undefined, change);

/** Stores what can be worked out again. If it cannot be stored, the next event does the work too. */
export function saveCache(file: string, contents: object): void {
  try {
    writeOwn(file, `${JSON.stringify({ v: CACHE_VERSION, ...contents })}\n`, { durable: false });
  } catch {
    // `doctor` names a cache that cannot be written.
  }
}

/** A file's modification time, as a value of `Date.now()`. It is 0 for a missing file. */
export const changedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
