/** The npm settings that an install's packages are fetched with. */
import { dirname, join, resolve } from 'node:path';
import { findCheckout, isInside } from '../../../lib/files/folders.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import type { Target } from './target.ts';

/** What says where packages come from and how. The rest of a project's .npmrc is about its own packages. */
const FETCH_KEYS =
  /^((@.+:)?registry|\/\/.+|_auth|(https-|no)?proxy|ca|cafile|cert|key|strict-ssl|local-address|maxsockets|fetch-.+|(prefer-)?offline|cache|before|min-release-age.*)$/;

export function npmEnvironment({ scope, configDir }: Target): NodeJS.ProcessEnv {
  const inherited = withoutHandedDown(process.env);
  return scope === 'user' ? inherited : { ...inherited, ...projectConfig(dirname(configDir), inherited) };
}

/**
 * npx turns the settings files of the folder that it started in into variables. Those would carry a project's registry
 * into a user-wide install, and put the user's above that of a project in another folder.
 */
function withoutHandedDown(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const folder = env.npm_config_local_prefix;
  if (!folder) return env;
  const files = [join(folder, '.npmrc'), env.npm_config_userconfig, env.npm_config_globalconfig];
  const written = files.flatMap((file) => (file ? [...settingsIn(file)] : []));
  const isFromFile = (name: string, value = ''): boolean =>
    written.some(([key, text]) => {
      if (!FETCH_KEYS.test(key) || plainName(`npm_config_${key}`) !== name) return false;
      // npm fills in variables, resolves paths and ends a registry with a slash.
      return text.includes('${') || [text, `${text}/`, resolve(folder, text)].includes(value);
    });
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => !isFromFile(name, value)));
}

/**
 * With `--prefix`, npm reads no .npmrc of the project's, so its settings go in the environment. There they outrank the
 * user's file and give way to variables that are already set, as they would in the project.
 */
function projectConfig(root: string, inherited: NodeJS.ProcessEnv): Record<string, string> {
  const alreadySet = Object.keys(inherited).map(plainName);
  const env: Record<string, string> = {};
  for (const folder of [findCheckout(root)?.top ?? root, root]) {
    for (const [key, value] of fetchSettingsIn(folder)) {
      const name = `npm_config_${key}`;
      if (!alreadySet.includes(plainName(name))) env[name] = value;
    }
  }
  return env;
}

/** Paths are made absolute, because npm runs in another folder. A cache outside the project is left out. */
function fetchSettingsIn(folder: string): [string, string][] {
  return [...settingsIn(join(folder, '.npmrc'))].flatMap(([key, value]): [string, string][] => {
    const isOutsideCache = key === 'cache' && (/^~|\$\{/.test(value) || !isInside(folder, resolve(folder, value)));
    if (!FETCH_KEYS.test(key) || isOutsideCache) return [];
    const isRelativePath = /(^cache|file)$/.test(key) && !/^[~$]/.test(value);
    return [[key, isRelativePath ? resolve(folder, value) : value]];
  });
}

const plainName = (name: string): string => name.toLowerCase().replaceAll('-', '_');

/** npm fills in `${NAME}` itself. In a variable, it takes an empty line to separate the items of a list. */
function settingsIn(file: string): Map<string, string> {
  const settings = new Map<string, string>();
  for (const line of readText(file)?.split(/\r?\n/) ?? []) {
    const [, key, isList, written = 'true'] = /^\s*([^\s;#=[]+)(\[\])?\s*(?:=\s*(.*?))?\s*$/.exec(line) ?? [];
    if (!key) continue;
    const value = /^(["'])(.*)\1$/.exec(written)?.[2]?.replaceAll('\\n', '\n') ?? written.replace(/\s*[;#].*/, '');
    const earlier = isList && settings.get(key);
    settings.set(key, earlier ? `${earlier}\n\n${value}` : value);
  }
  return settings;
}
