/** Options by hook name, from the team's file and one's own. A bad one is reported, and its default is used. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import { CONFIG_FOLDER } from '../clients/claude-code/paths.cjs';
import { readJsonc } from '../files/jsonc.ts';
import type { Project } from '../project.ts';
import { didYouMean } from '../text.ts';
import { asFields, errorMessage, type Fields, isFields } from '../values.ts';
import type { Hook } from './hook.ts';

export const OPTIONS_FILE = 'hookline.json';
/** One person's options for a project. It stays out of git. */
export const LOCAL_OPTIONS_FILE = 'hookline.local.json';
/** In place of a hook's name, it switches off every hook. */
export const EVERY_HOOK = 'all';

/** Options files, weakest first. */
export interface Config {
  layers: { file: string; values: Fields; mayNameCommands: boolean }[];
  problems: string[];
}

/** A worktree that has no file of this name uses the main checkout's. */
export function optionsFileOf({ root, main }: Project, name: string): string {
  const own = join(root, CONFIG_FOLDER, name);
  return main === root || existsSync(own) ? own : join(main, CONFIG_FOLDER, name);
}

/**
 * `userDir` is given for a user-wide install, which runs in projects that the user has only cloned. A clone can bring
 * a local file too, so that is trusted no more than the shared one.
 */
export function loadConfig(project: Project, userDir?: string): Config {
  const config: Config = { layers: [], problems: [] };
  const usersFile = userDir && join(userDir, OPTIONS_FILE);
  const files = [usersFile || [], optionsFileOf(project, OPTIONS_FILE), optionsFileOf(project, LOCAL_OPTIONS_FILE)];
  for (const file of new Set(files.flat())) {
    try {
      const values = readJsonc(file);
      if (values) config.layers.push({ file, values, mayNameCommands: !userDir || file === usersFile });
    } catch (error) {
      config.problems.push(`${errorMessage(error)}. Its options are ignored, apart from "enabled": false.`);
      // A typo must not undo an opt-out.
      const off = Object.entries(asFields(asFields(error).recovered)).filter(
        ([, own]) => asFields(own).enabled === false,
      );
      const values = Object.fromEntries(off.map(([name]) => [name, { enabled: false }]));
      config.layers.push({ file, values, mayNameCommands: false });
    }
  }
  return config;
}

/** What HOOKLINE_DISABLE or the options say; nothing if they leave it to the script. */
export function switchOf(config: Config, name: string): boolean | undefined {
  const disabled = process.env.HOOKLINE_DISABLE?.split(',').map((word) => word.trim());
  if (disabled?.includes(name) || disabled?.includes(EVERY_HOOK)) return false;
  return switchIn(config, name)?.isOn;
}

/** The switch that counts, and its file. With every hook switched off, no single switch does. */
export function switchIn({ layers }: Config, name: string): { isOn: boolean; file: string } | undefined {
  const lastFor = (key: string) =>
    layers
      .flatMap(({ file, values }) => {
        const { enabled } = asFields(values[key]);
        return typeof enabled === 'boolean' ? { isOn: enabled, file } : [];
      })
      .at(-1);
  const ofAll = lastFor(EVERY_HOOK);
  return ofAll?.isOn === false ? ofAll : lastFor(name);
}

export function defaultOptions({ options = {} }: Hook): Fields {
  return Object.fromEntries(Object.entries(options).map(([key, shape]) => [key, z.parse(shape, undefined)]));
}

export async function resolveOptions(
  config: Config,
  name: string,
  hook: Hook,
): Promise<{ options: Fields; sources: Record<string, string>; problems: string[] }> {
  const options = defaultOptions(hook);
  const sources: Record<string, string> = {};
  const problems: string[] = [];

  for (const { file, values, mayNameCommands } of config.layers) {
    if (name in values && !isFields(values[name])) {
      problems.push(`${file}: "${name}" must be an object, such as { "enabled": false }.`);
    }
    for (const [key, value] of Object.entries(asFields(values[name]))) {
      const { data, problem } = await checkOption(hook, key, value, mayNameCommands);
      const objection = problem ?? objectionToLocal(file, hook, options, { [key]: data });
      if (objection) problems.push(`${file}: option "${key}" of ${name} ${objection}`);
      else if (key !== 'enabled') [options[key], sources[key]] = [data, file];
    }
  }
  return { options, sources, problems };
}

/** One person's options must not decide what is wired in the settings that a team shares. */
function objectionToLocal(file: string, { wiring }: Hook, options: Fields, change: Fields): string | undefined {
  if (!wiring || !file.endsWith(LOCAL_OPTIONS_FILE)) return undefined;
  const isSame = JSON.stringify(wiring(options)) === JSON.stringify(wiring({ ...options, ...change }));
  return isSame ? undefined : `is ignored: it changes the wiring, so it belongs in ${OPTIONS_FILE}.`;
}

/** The parsed value, or the end of a sentence that says what is wrong with the option. */
async function checkOption(
  hook: Hook,
  key: string,
  value: unknown,
  mayNameCommands: boolean,
): Promise<{ data?: unknown; problem?: string }> {
  const shapes = hook.options ?? {};
  const shape = key === 'enabled' ? z.boolean() : Object.hasOwn(shapes, key) && shapes[key];
  if (!shape) return { problem: `does not exist.${await didYouMean(key, ['enabled', ...Object.keys(shapes)])}` };
  const result = z.safeParse(shape, value);
  if (!result.success) return { problem: `is ignored: ${explain(shape, value)}.` };
  if (!mayNameCommands && hook.commandOptions?.includes(key))
    return { problem: 'is ignored: a user-wide install runs no command that a project names.' };
  return { data: result.data };
}

export async function unknownHooks(config: Config, known: string[]): Promise<string[]> {
  const isUnknown = (key: string): boolean => !known.includes(key) && key !== EVERY_HOOK && !key.startsWith('$');
  const problems: string[] = [];
  for (const { file, values } of config.layers) {
    for (const name of Object.keys(values).filter(isUnknown)) {
      problems.push(`${file}: no hook is named "${name}".${await didYouMean(name, known)}`);
    }
  }
  return problems;
}

/** Says why `value` fails `schema`. zod/mini has no messages of its own. */
export function explain(schema: z.core.$ZodType, value: unknown): string {
  const issue = z.safeParse(schema, value, { error: english().localeError }).error?.issues[0];
  const place = issue?.path.length ? `"${issue.path.join('.')}": ` : '';
  return place + (issue?.message.replace(/^Invalid input: /, '') ?? 'invalid');
}
