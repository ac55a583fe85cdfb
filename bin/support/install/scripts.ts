/** The scripts of an install or of the package, as the commands see them. */
import { join } from 'node:path';
import { listFolder } from '../../../lib/files/state.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { loadersOf } from '../../../lib/launch.cjs';
import { openProject, userConfigDir } from '../../../lib/project.ts';
import { asWired } from '../../../lib/runtime/handlers.ts';
import type { Hook } from '../../../lib/runtime/hook.ts';
import { type Config, loadConfig, resolveOptions, switchOf } from '../../../lib/runtime/options.ts';
import { requirePackages } from '../../../lib/runtime/packages.cjs';
import { didYouMean, oneLine } from '../../../lib/text.ts';
import { asFields, errorMessage, type Fields } from '../../../lib/values.ts';
import { commandToRun } from '../cli/print.ts';
import type { Target } from './target.ts';

export interface Script {
  name: string;
  /** Whether it runs where it is wired. */
  isOn: boolean;
  /** Whether the user has switched it off. */
  isDisabled: boolean;
  /** Why it does not load. It then has none of the fields below. */
  failure?: string;
  hook?: Hook;
  /** The script as its options want it wired. */
  wired?: Hook;
  options?: Fields;
  /** The file that sets each option that is not at its default. */
  sources?: Record<string, string>;
  /** What is wrong with its options. */
  problems?: string[];
}

export const scriptFile = (dir: string, name: string): string => join(dir, 'hooks', `${name}.ts`);

/** Whether a word of a command names a file, and no hook. */
export const isFileName = (word: string): boolean => /[\\/]|\.[cm]?[jt]s$/.test(word);

export function scriptNames(dir: string): string[] {
  return listFolder(join(dir, 'hooks'))
    .flatMap((file) => /^([\w-][\w.-]*)\.ts$/.exec(file)?.[1] ?? [])
    .sort();
}

export async function requireScript(dir: string, name: string): Promise<void> {
  const known = scriptNames(dir);
  if (!known.includes(name)) throw new Error(`No hook is named "${name}".${await didYouMean(name, known)}`);
}

/** The options that an install's hooks get in its project. */
export const configOf = ({ root, scope }: Target): Config =>
  loadConfig(openProject(root), scope === 'user' ? userConfigDir() : undefined);

/** Loads the scripts of `dir`, which is the install's by default, under the install's options. */
export async function loadScripts(target: Target, dir = target.dir): Promise<Script[]> {
  const config = configOf(target);
  const names = scriptNames(dir);
  const scripts: Script[] = [];
  let loaders: Awaited<ReturnType<typeof loadersOf>> | undefined;
  for (const [index, name] of names.entries()) {
    const chosen = switchOf(config, name);
    const known = { name, isDisabled: chosen === false };
    try {
      if (!loaders) requirePackages(dir);
      loaders ??= await loadersOf(names.map((each) => scriptFile(dir, each)));
      const hook: Hook | undefined = (await loaders[index]?.())?.default;
      if (!hook) throw new Error('it must `export default defineHook(import.meta, { … })`');
      const { options, sources, problems } = await resolveOptions(config, name, hook);
      const isOn = chosen ?? hook.enabled ?? true;
      scripts.push({ ...known, isOn, hook, wired: asWired(hook, options), options, sources, problems });
    } catch (error) {
      const cause = [asFields(error).place, errorMessage(error)].filter(Boolean).join(': ');
      scripts.push({ ...known, isOn: false, failure: `${name} does not load: ${oneLine(cause, 400)}` });
    }
  }
  return scripts;
}

/** The first sentence of the comment at the top of a script. */
export function purposeOf(dir: string, name: string): string {
  return /\/\*\*[\s*]*([^\n]*?)\s*(?:\*\/|\n)/.exec(readText(scriptFile(dir, name)) ?? '')?.[1] ?? '';
}

/** Says so if a script that is on needs `name`, which is switched off. */
export function unmetNeed(scripts: Script[], name: string): string[] {
  const needers = scripts.filter(({ isOn, hook }) => isOn && hook?.needs?.includes(name)).map((each) => each.name);
  return needers.length ? [`${name} is off, but is needed by ${needers.join(', ')}.`] : [];
}

/** What the scripts have to tell the user about this project: hooks that wait to be enabled, and their own advice. */
export async function adviceFor({ root, dir, isPlugin }: Target, scripts: Script[]): Promise<string[]> {
  const lines: string[] = [];
  for (const { name, hook, options = {}, isOn, isDisabled } of scripts) {
    if (!hook || isDisabled) continue;
    const option = `put "${name}": { "enabled": true } in .claude/hookline.json`;
    const cure = isPlugin ? option : commandToRun(`enable ${name}`, dir);
    if (isOn) lines.push(...((await hook.advise?.({ options, project: openProject(root) })) ?? []));
    else lines.push(`${name} is off. ${purposeOf(dir, name)} To switch it on: ${cure}`);
  }
  return lines;
}
