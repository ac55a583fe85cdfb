/** Helpers for reading manifests and task files. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../files/text-file.ts';
import { asText } from '../values.ts';

/** The joined text of some files. Empty if one cannot be read. */
export function manifestText(folder: string, ...names: string[]): string {
  try {
    return names.map((name) => readText(join(folder, name)) ?? '').join('\n');
  } catch {
    return '';
  }
}

export const hasFile = (folder: string, name: string): boolean => existsSync(join(folder, name));

/** Most task files allow one string or a list of them. */
export const stringList = (value: unknown): string[] => [value].flat().map(asText).filter(Boolean);
