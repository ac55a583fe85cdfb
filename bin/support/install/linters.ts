/** Keeps the project's formatters and linters away from our files, with configuration that lies among those files. */
import { existsSync, lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { listFolder } from '../../../lib/files/state.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { asFields, asText, type Fields, parseFields } from '../../../lib/values.ts';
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

/** A tool that the project uses, in the project's folder or in one above it in the repository. */
export interface Use {
  folder: string;
  config?: string;
  /** The major version, if the project says. */
  major?: number;
}

/** Contents by path from the install. */
export function linterConfigs(target: Target): Map<string, string> {
  if (target.scope === 'user') return new Map();
  const root = dirname(target.configDir);
  const configs = new Map([
    ['.prettierrc.json', PRETTIER],
    ['biome.json', BIOME],
    ['eslint.config.mjs', ESLINT],
  ]);
  const isTaken = (pattern: RegExp): boolean => listFolder(target.configDir).some((name) => pattern.test(name));
  const needsPrettierConfig = prettierUse(root) && !takesPrettierLine(target);
  if (needsPrettierConfig && !isTaken(/^(\.prettierrc(?!\.json$)|prettier\.config\.)/))
    configs.set('../.prettierrc.json', PRETTIER);
  const biome = biomeUse(root);
  if (biome && biome.major !== 1 && !isTaken(/^biome\.jsonc$/)) configs.set('../biome.json', BIOME);
  return configs;
}

/** Whether a line in the project's .prettierignore may be committed, and would be read. */
export function takesPrettierLine({ scope, configDir }: Target): boolean {
  const root = dirname(configDir);
  const usesOtherList = scriptsIn(root).some(
    (script) => /prettier.*--ignore-path/.test(script) && !script.includes('.prettierignore'),
  );
  // As a link it is usually .gitignore, where our line would keep the hooks out of git.
  const isLink = lstatSync(join(root, '.prettierignore'), { throwIfNoEntry: false })?.isSymbolicLink();
  return scope === 'project' && prettierUse(root)?.folder === root && !usesOtherList && !isLink;
}

export function prettierUse(root: string): Use | undefined {
  const isUsedIn = (folder: string): boolean =>
    'prettier' in manifestIn(folder) ||
    scriptsIn(folder).some((script) => /\bprettier\b/.test(script)) ||
    textIn(folder, '.pre-commit-config.yaml').includes('prettier');
  // The outermost use counts, as a check that starts there covers the project too.
  return foldersUp(root)
    .map((folder) => {
      const use = useIn(folder, 'prettier', /^(\.prettier(rc|ignore)|prettier\.config\.)/);
      return use ?? (isUsedIn(folder) ? { folder } : undefined);
    })
    .findLast(Boolean);
}

export function biomeUse(root: string): Use | undefined {
  const use = foldersUp(root)
    .map((folder) => useIn(folder, '@biomejs/biome', /^biome\.jsonc?$/))
    .findLast(Boolean);
  if (!use?.config || use.major) return use;
  const isFirstVersion = /biomejs\.dev\/schemas\/1\.|"(ignore|include)"\s*:\s*\[/.test(textIn(use.folder, use.config));
  return { ...use, major: isFirstVersion ? 1 : 2 };
}

/** Only a flat config makes ESLint look into folders whose name starts with a dot. */
export function eslintUse(root: string): Use | undefined {
  return foldersUp(root)
    .map((folder) => useIn(folder, 'eslint', /^eslint\.config\.[cm]?[jt]s$/))
    .find((each) => each?.config);
}

/** ESLint 10 finds the config in our folder, unless it is told which one to use. */
export function findsNestedConfig({ folder, major = 0 }: Use): boolean {
  return major >= 10 && !scriptsIn(folder).some((script) => /\beslint\b[^&|;]* (-c|--config)\b/.test(script));
}

function useIn(folder: string, name: string, configNames: RegExp): Use | undefined {
  const config = listFolder(folder).find((file) => configNames.test(file));
  const { dependencies, devDependencies } = manifestIn(folder);
  const range = asText({ ...asFields(dependencies), ...asFields(devDependencies) }[name]);
  if (!config && !range) return undefined;
  const version = asText(manifestIn(join(folder, 'node_modules', name)).version) || range;
  return { folder, config, major: Number(/^[\^~>=v ]*(\d+)/.exec(version)?.[1]) || undefined };
}

function foldersUp(root: string): string[] {
  const top = findCheckout(root)?.top ?? root;
  return root === top ? [root] : [root, ...foldersUp(dirname(root))];
}

/** Empty for anything but a file. */
export function textIn(folder: string, name: string): string {
  const file = join(folder, name);
  return existsSync(file) && statSync(file).isFile() ? (readText(file) ?? '') : '';
}

const manifestIn = (folder: string): Fields => parseFields(textIn(folder, 'package.json')) ?? {};
const scriptsIn = (folder: string): string[] => Object.values(asFields(manifestIn(folder).scripts)).map(asText);
