/** Options by hook name, from `.claude/hookline.json`. A bad one is reported, and its default is used. */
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

/** Options files, weakest first. */
export interface Config {
  layers: { file: string; values: Fields; mayNameCommands: boolean }[];
  problems: string[];
}

/** `userDir` is given for a user-wide install, which runs in projects that the user has only cloned. */
export function loadConfig(project: Project, userDir?: string): Config {
  const config: Config = { layers: [], problems: [] };
  const add = (folder: string, mayNameCommands: boolean): boolean => {
    const file = join(folder, OPTIONS_FILE);
    try {
      const values = readJsonc(file);
      if (values) config.layers.push({ file, values, mayNameCommands });
      return Boolean(values);
    } catch (error) {
      config.problems.push(`${errorMessage(error)}. Its options are ignored.`);
      return true;
    }
  };
  const own = join(project.root, CONFIG_FOLDER);
  if (userDir) add(userDir, true);
  if (own !== userDir && !add(own, !userDir) && project.main !== project.root) {
    add(join(project.main, CONFIG_FOLDER), !userDir);
  }
  return config;
}

/** What HOOKLINE_DISABLE or the options say; nothing if they leave it to the script. */
export function switchOf(config: Config, name: string): boolean | undefined {
  const disabled = process.env.HOOKLINE_DISABLE?.split(',').map((word) => word.trim());
  if (disabled?.includes(name) || disabled?.includes('all')) return false;
  const switches = config.layers.map(({ values }) => asFields(values[name]).enabled);
  return switches.findLast((value) => typeof value === 'boolean');
}

export function defaultOptions({ options = {} }: Hook): Fields {
  return Object.fromEntries(Object.entries(options).map(([key, shape]) => [key, z.parse(shape, undefined)]));
}

export async function resolveOptions(
  config: Config,
  name: string,
  hook: Hook,
): Promise<{ options: Fields; problems: string[] }> {
  const options = defaultOptions(hook);
  const problems: string[] = [];

  for (const { file, values, mayNameCommands } of config.layers) {
    if (name in values && !isFields(values[name])) {
      problems.push(`${file}: "${name}" must be an object, such as { "enabled": false }.`);
    }
    for (const [key, value] of Object.entries(asFields(values[name]))) {
      const { data, problem } = await checkOption(hook, key, value, mayNameCommands);
      if (problem) problems.push(`${file}: option "${key}" of ${name} ${problem}`);
      else if (key !== 'enabled') options[key] = data;
    }
  }
  return { options, problems };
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
  const problems: string[] = [];
  for (const { file, values } of config.layers) {
    for (const name of Object.keys(values).filter((key) => !known.includes(key) && !key.startsWith('$'))) {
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
