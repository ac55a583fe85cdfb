/** Small versioned JSON files that are replaced whole. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { isSafeName } from '../text.ts';
import { errorCode, parseFields } from '../values.ts';
import { decode } from './encoding.cjs';
import { withLock } from './lock.ts';
import { isOwn, listOwn, moveOwn, ownPath, writeOwn } from './own.cjs';

/** The version of every stored format, written as `v`. */
export const FORMAT = 1;

/** Nothing if the file is missing, damaged or not ours. */
export function readState<State>(file: string): State | undefined {
  if (!existsSync(file) || !isOwn(file)) return undefined;
  try {
    const state = parseFields(decode(readFileSync(file)));
    return typeof state?.v === 'number' ? (state as State) : undefined;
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

/**
 * Reads, changes and replaces a file under its lock. Fields that `change` does not return are kept, and returning
 * nothing writes nothing. A damaged file is set aside for `doctor` to name, unless it is only a cache.
 */
export function updateState<State extends object>(
  file: string,
  change: (state: State | undefined) => State | undefined,
  { durable = true } = {},
): State | undefined {
  return withLock(ownPath(file), () => {
    const before = readState<State>(file);
    const changed = change(before);
    if (!changed) return undefined;
    if (durable && !before && existsSync(file)) moveOwn(file, `${file}.damaged`);
    const after = { v: FORMAT, ...before, ...changed };
    writeOwn(file, `${JSON.stringify(after)}\n`, { durable });
    return after;
  });
}

/** Stores what can be worked out again. If it cannot be stored, the next event does the work too. */
export function saveCache(file: string, contents: object): void {
  try {
    writeOwn(file, `${JSON.stringify({ v: FORMAT, ...contents })}\n`, { durable: false });
  } catch {
    // `doctor` names a cache that cannot be written.
  }
}

/** A missing folder is an empty one. */
export function listFolder(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder) : [];
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return [];
    throw error;
  }
}
