/** The scripts of an install or of the package, as the commands see them. */
import { dirname, join } from 'node:path';
import { listFolder } from '../../../lib/files/state.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { loadersOf, stampOf } from '../../../lib/launch.cjs';
import { commandLine, openProject, type Project } from '../../../lib/project.ts';
import type { Failure } from '../../../lib/runtime/bundle.cjs';
import { asWired } from '../../../lib/runtime/handlers.ts';
import type { Hook } from '../../../lib/runtime/hook.ts';
import { type Config, loadConfig, resolveOptions, switchOf } from '../../../lib/runtime/options.ts';
import { requirePackages } from '../../../lib/runtime/packages.cjs';
import { readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { didYouMean } from '../../../lib/text.ts';
import { findRoot, type Target } from './target.ts';

export const scriptFile = (dir: string, name: string): string => join(dir, 'hooks', `${name}.ts`);

/** Whether a word of a command names a file, and no hook. */
export const isFileName = (word: string): boolean => /[\\/]|\.[cm]?[jt]s$/.test(word);

export function scriptNames(dir: string): string[] {
  return listFolder(join(dir, 'hooks'))
    .flatMap((file) => /^([\w-][\w.-]*)\.ts$/.exec(file)?.[1] ?? [])
    .sort();
}

/** Every hook of the release. */
export const shippedNames = (): string[] => [...new Set(readEntries(TEMPLATE).flatMap(({ names }) => names))];

export async function requireScript(dir: string, name: string): Promise<void> {
  const known = scriptNames(dir);
  if (!known.includes(name)) throw new Error(`No hook is named "${name}".${await didYouMean(name, known)}`);
}

type Loader = () => Promise<{ default?: Hook }>;

/** The scripts of the folder that was loaded last. One bundle holds them all. */
let loaded: { stamp: string; loaders: Promise<Loader[]> } | undefined;

export async function loadScript(dir: string, name: string): Promise<Hook> {
  const names = scriptNames(dir);
  const files = names.map((each) => scriptFile(dir, each));
  // A command may change the install between two calls.
  const stamp = [dir, ...[join(dir, 'installed.json'), ...files].map(stampOf)].join();
  if (loaded?.stamp !== stamp) {
    requirePackages(dir);
    loaded = { stamp, loaders: loadersOf(files) };
  }
  const load = (await loaded.loaders)[names.indexOf(name)];
  const script = await load?.().catch((failure) => Promise.reject(loadError(failure)));
  if (!script?.default) throw new Error('it must `export default defineHook(import.meta, { … })`');
  return script.default;
}

const loadError = ({ message, place }: Failure): Error => new Error(place ? `${place}: ${message}` : message);

/** The first sentence of the comment at the top of a script. */
export function purposeOf(dir: string, name: string): string {
  return /\/\*\*[\s*]*([^\n]*?)\s*(?:\*\/|\n)/.exec(readText(scriptFile(dir, name)) ?? '')?.[1] ?? '';
}

/** The options that an install's hooks get in this project. */
export const configOf = (target: Target | undefined, project: Project): Config =>
  loadConfig(project, target?.scope === 'user' ? target.configDir : undefined);

/** A script as the settings should have it, under the options that it has now. */
export async function loadWired(target: Target, name: string): Promise<Hook> {
  const hook = await loadScript(target.dir, name);
  if (!hook.wiring) return hook;
  const root = target.scope === 'user' ? findRoot() : dirname(target.configDir);
  const { options } = await resolveOptions(configOf(target, openProject(root)), name, hook);
  return asWired(hook, options);
}

/** A line for each script that is switched off although one that is on needs it. */
export async function unmetNeeds(target: Target, project: Project): Promise<{ name: string; message: string }[]> {
  const config = configOf(target, project);
  const needers = new Map<string, string[]>();
  for (const name of scriptNames(target.dir)) {
    const hook = await loadScript(target.dir, name).catch(() => undefined);
    const isOn = switchOf(config, name) ?? hook?.enabled ?? true;
    for (const need of isOn ? (hook?.needs ?? []) : []) needers.set(need, [...(needers.get(need) ?? []), name]);
  }
  const unmet = [...needers].filter(([name]) => switchOf(config, name) === false);
  return unmet.map(([name, names]) => ({ name, message: `${name} is off, but is needed by ${names.join(', ')}.` }));
}

/** What the scripts have to tell the user about this project: hooks that wait to be enabled, and their own advice. */
export async function adviceFor(target: Target, project: Project): Promise<string[]> {
  const config = configOf(target, project);
  const lines: string[] = [];
  for (const name of scriptNames(target.dir)) {
    const hook = await loadScript(target.dir, name).catch(() => undefined);
    const chosen = switchOf(config, name);
    if (!hook || chosen === false) continue;
    if (chosen ?? hook.enabled ?? true) {
      const { options } = await resolveOptions(config, name, hook);
      lines.push(...((await hook.advise?.({ options, project })) ?? []));
    } else {
      lines.push(
        `${name} is off. ${purposeOf(target.dir, name)} To switch it on: ${commandLine(process.cwd(), `enable ${name}`, target.dir)}`,
      );
    }
  }
  return lines;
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
