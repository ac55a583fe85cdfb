/** Small versioned JSON files that are replaced whole. */
import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, parseFields } from '../values.ts';
import { withLock } from './lock.ts';
import { replaceFile } from './replace.ts';

/** The version of every stored format, written as `v`. */
export const FORMAT = 1;

/** Nothing if the file is missing or damaged. */
export function readState<State>(file: string): State | undefined {
  if (!existsSync(file)) return undefined;
  try {
    const state = parseFields(readFileSync(file, 'utf8').replace(/^\ufeff/, ''));
    return typeof state?.v === 'number' ? (state as State) : undefined;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function readStates<State>(folder: string): State[] {
  const names = listFolder(folder).filter((name) => name.endsWith('.json'));
  return names.flatMap((name) => readState<State>(join(folder, name)) ?? []);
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
  return withLock(file, () => {
    const before = readState<State>(file);
    const changed = change(before);
    if (!changed) return undefined;
    if (durable && !before && existsSync(file)) renameSync(file, `${file}.damaged`);
    const after = { v: FORMAT, ...before, ...changed };
    replaceFile(file, `${JSON.stringify(after)}\n`, { durable });
    return after;
  });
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
