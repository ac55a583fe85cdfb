/** The npm settings that an install's packages are fetched with. */
import { join, resolve } from 'node:path';
import { parse } from 'ini';
import { findCheckout, isInside } from '../../../lib/files/folders.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import type { Target } from './target.ts';

/** What says where packages come from and how. The rest of a project's .npmrc is about its own packages. */
const FETCH_KEYS =
  /^((@.+:)?registry|\/\/.+|_auth|(https-|no)?proxy|ca|cafile|cert|key|strict-ssl|local-address|maxsockets|fetch-.+|(prefer-)?offline|cache|before|min-release-age.*)$/;

/** A variable's name and value. */
type Setting = [string, string];

/**
 * With `--prefix`, npm reads no .npmrc of the project's, so its settings go in the environment. There they outrank the
 * user's file and give way to variables that are already set, as they would in the project.
 */
export function npmEnvironment({ scope, root }: Target): NodeJS.ProcessEnv {
  const inherited = withoutHandedDown(process.env);
  const alreadySet = Object.keys(inherited).map(plainName);
  const settings = scope === 'user' ? [] : [findCheckout(root)?.top ?? root, root].flatMap(projectSettings);
  return { ...inherited, ...Object.fromEntries(settings.filter(([name]) => !alreadySet.includes(plainName(name)))) };
}

/**
 * npx turns the settings files of the folder that it started in into variables. Those would carry a project's registry
 * into a user-wide install, and put the user's above that of a project in another folder.
 */
function withoutHandedDown(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const folder = env.npm_config_local_prefix;
  if (!folder) return env;
  const files = [join(folder, '.npmrc'), env.npm_config_userconfig, env.npm_config_globalconfig];
  const written = files.flatMap((file) => (file ? settingsIn(file) : []));
  // npm fills in variables, resolves paths and ends a registry with a slash.
  const canBecome = (text: string, value = ''): boolean =>
    text.includes('${') || [text, `${text}/`, resolve(folder, text)].includes(value);
  const isFromFile = (name: string): boolean =>
    written.some(([key, text]) => plainName(key) === name && canBecome(text, env[name]));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isFromFile(name)));
}

/** Paths are made absolute, because npm runs in another folder. A cache outside the project is left out. */
function projectSettings(folder: string): Setting[] {
  return settingsIn(join(folder, '.npmrc')).flatMap(([name, value]): Setting[] => {
    const isCache = name === 'npm_config_cache';
    if (isCache && (/^~|\$\{/.test(value) || !isInside(folder, resolve(folder, value)))) return [];
    const isRelativePath = (isCache || name.endsWith('file')) && !/^[~$]/.test(value);
    return [[name, isRelativePath ? resolve(folder, value) : value]];
  });
}

const plainName = (name: string): string => name.toLowerCase().replaceAll('-', '_');

/** npm fills in `${NAME}` itself. In a variable, it takes an empty line to separate the items of a list. */
function settingsIn(file: string): Setting[] {
  const settings = Object.entries(parse(readText(file) ?? '')).filter(([key]) => FETCH_KEYS.test(key));
  return settings.map(([key, value]) => [`npm_config_${key}`, [value].flat().join('\n\n')]);
}
