/** The scripts of an install or of the package, as the commands see them. */
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { listFolder } from '../files/state.ts';
import { readText } from '../files/text-file.ts';
import { didYouMean } from '../nearest.ts';
import { EVENT_NAMES } from '../runtime/events.ts';
import type { Hook } from '../runtime/hook.ts';
import { requirePackages } from '../runtime/packages.cjs';
import type { Wiring } from './settings.ts';

export const scriptFile = (dir: string, name: string): string => join(dir, 'hooks', `${name}.ts`);

export function scriptNames(dir: string): string[] {
  return listFolder(join(dir, 'hooks'))
    .flatMap((file) => /^([\w-][\w.-]*)\.ts$/.exec(file)?.[1] ?? [])
    .sort();
}

export async function requireScript(dir: string, name: string): Promise<void> {
  const known = scriptNames(dir);
  if (!known.includes(name)) throw new Error(`No hook is named "${name}".${await didYouMean(name, known)}`);
}

export async function loadScript(dir: string, name: string): Promise<Hook> {
  requirePackages(dir);
  const { default: hook } = await import(pathToFileURL(scriptFile(dir, name)).href);
  if (!hook) throw new Error('it must `export default defineHook(import.meta, { … })`');
  return hook;
}

/** The first sentence of the comment at the top of a script. */
export function purposeOf(dir: string, name: string): string {
  return /\/\*\*[\s*]*([^\n]*?)\s*(?:\*\/|\n)/.exec(readText(scriptFile(dir, name)) ?? '')?.[1] ?? '';
}

export function wiringFor(name: string, hook: Hook): Wiring {
  return Object.fromEntries(EVENT_NAMES.filter((event) => hook[event]).map((event) => [event, [name]]));
}

/** `names` and, in turn, every script that they need. */
export async function withNeeds(dir: string, names: string[]): Promise<string[]> {
  const all = new Set(names);
  for (const name of all) {
    await requireScript(dir, name);
    for (const need of (await loadScript(dir, name)).needs ?? []) all.add(need);
  }
  return [...all].sort();
}
