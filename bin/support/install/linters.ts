/** Keeps the project's formatters and linters away from our files, with config files that lie among those files. */
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { listFolder } from '../../../lib/files/state.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { asFields, asText, parseFields } from '../../../lib/values.ts';
import type { Target } from './target.ts';

/**
 * Prettier has no nested ignore list, but it can skip each file that lacks a pragma. Its JSON parser finds one in every
 * file, hence the other parser. The client's worktrees, in `.claude/worktrees`, must still be formatted.
 */
const PRETTIER = `{
  "overrides": [
    { "files": "**", "excludeFiles": "worktrees/**", "options": { "requirePragma": true } },
    { "files": "*.json", "excludeFiles": "worktrees/**", "options": { "parser": "babel" } }
  ]
}
`;
const BIOME = '{ "root": false, "files": { "includes": ["!**"] } }\n';
const ESLINT = "export default [{ ignores: ['**'] }];\n";

/** These cover all of `.claude`: the settings, commands, learnings and state lie outside the install's folder. */
export const CONFIGS_BESIDE = { '../.prettierrc.json': PRETTIER, '../biome.json': BIOME };

/** By package. Only a flat config makes ESLint look into folders whose name starts with a dot. */
export const CONFIG_NAMES = {
  prettier: /^(\.prettier(rc|ignore)|prettier\.config\.)/,
  '@biomejs/biome': /^biome\.jsonc?$/,
  eslint: /^eslint\.config\.[cm]?[jt]s$/,
};

/** A folder in which the project uses a tool. */
export interface Use {
  folder: string;
  config?: string;
  /** The major version, or 0 if the project does not say. */
  major: number;
  /** Whether a package script names a config file, which makes the tool ignore nested ones. */
  namesConfig: boolean;
}

/** Contents by path from the install. */
export function linterConfigs({ scope, root, configDir }: Target): Record<string, string> {
  if (scope === 'user') return {};
  const hasOwn = (names: RegExp): boolean => listFolder(configDir).some((name) => names.test(name));
  const usesPrettier = usesOf(root, 'prettier').length > 0 && !hasOwn(/^(\.prettierrc(?!\.json$)|prettier\.config\.)/);
  const usesBiome = usesOf(root, '@biomejs/biome').some((use) => !isBiome1(use)) && !hasOwn(/^biome\.jsonc$/);
  return {
    '.prettierrc.json': PRETTIER,
    'biome.json': BIOME,
    'eslint.config.mjs': ESLINT,
    ...(usesPrettier && { '../.prettierrc.json': PRETTIER }),
    ...(usesBiome && { '../biome.json': BIOME }),
  };
}

export const isBiome1 = ({ folder, config = '', major }: Use): boolean =>
  major ? major === 1 : /biomejs\.dev\/schemas\/1\.|"(ignore|include)"\s*:\s*\[/.test(textIn(folder, config));

/** In `folder` and above it in the repository, because a check that starts there covers the project too. */
export function usesOf(folder: string, tool: keyof typeof CONFIG_NAMES): Use[] {
  const above = (findCheckout(folder)?.top ?? folder) === folder ? [] : usesOf(dirname(folder), tool);
  const config = listFolder(folder).find((name) => CONFIG_NAMES[tool].test(name));
  const manifest = textIn(folder, 'package.json');
  if (!config && !(manifest + textIn(folder, '.pre-commit-config.yaml')).includes(tool)) return above;

  const { dependencies, devDependencies } = parseFields(manifest) ?? {};
  const installed = parseFields(textIn(folder, `node_modules/${tool}/package.json`))?.version;
  const version = asText(installed ?? asFields(devDependencies)[tool] ?? asFields(dependencies)[tool]);
  // Prettier's `-c` is `--check`.
  const flags = tool === 'prettier' ? '--config|--no-config' : '-c|--config|--no-config';
  const namesConfig = new RegExp(`\\b${tool} ([^&|;"]* )?(${flags})[ =]`).test(manifest);
  return [{ folder, config, major: Number(/^[\^~>=v ]*(\d*)/.exec(version)?.[1]), namesConfig }, ...above];
}

/** Empty for anything but a file. */
export function textIn(folder: string, name: string): string {
  const file = join(folder, name);
  return existsSync(file) && statSync(file).isFile() ? (readText(file) ?? '') : '';
}
