/** Helpers for reading manifests and task files. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../files/text-file.ts';
import { asFields } from '../values.ts';
import type { TaskDefinition } from './toolchain.ts';

/** The joined text of some files. Empty if one cannot be read. */
export function manifestText(folder: string, ...names: string[]): string {
  try {
    return names.map((name) => readText(join(folder, name)) ?? '').join('\n');
  } catch {
    return '';
  }
}

export const hasFile = (folder: string, name: string): boolean => existsSync(join(folder, name));

/** The tasks in a table of definitions by name. A task whose field `hidingField` is set is left out. */
export function tasksOf(table: unknown, hidingField = ''): TaskDefinition[] {
  const shown = Object.entries(asFields(table)).filter(([, task]) => !asFields(task)[hidingField]);
  return shown.map(([name, task]) => ({ name, script: JSON.stringify(task).replaceAll('\\n', '\n') }));
}
