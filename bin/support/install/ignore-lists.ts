/** The tools that have only a root ignore list: one line of ours goes in it, or the user is told which line to add. */
import { existsSync, lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ignore from 'ignore';
import { pastable, projectPath } from '../../../lib/files/folders.cjs';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { ownFolder, removeOwn } from '../../../lib/files/own.cjs';
import { editText, lineEnding, readText } from '../../../lib/files/text-file.ts';
import { leadsOut } from '../../../lib/files/tracked.ts';
import { asFields, asList, asText } from '../../../lib/values.ts';
import { addToBiomeList, BIOME_ITEM, type Made, madeFor, takeFromBiomeList } from './biome-list.ts';
import { addToEslintList, ESLINT_ITEM, listStart, takeFromEslintList } from './eslint-list.ts';
import { biomeUse, eslintUse, findsNestedConfig, takesPrettierLine, textIn } from './linters.ts';
import type { Target } from './target.ts';

/** The root files that hold a line of ours, with what had to be made to hold it. */
export type AddedLines = Record<string, Made>;

export interface MissingLine {
  tool: 'Prettier' | 'Biome' | 'ESLint';
  file: string;
  /** What a person has to do. */
  cure: string;
  /** Not if the list is computed, lies outside the project, or would leave a local install something to commit. */
  canBeAdded: boolean;
}

const PRETTIER_FILE = '.prettierignore';
const PRETTIER_LINE = '.claude/';
const ESLINT_FILES = ['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'].map((extension) => `eslint.config.${extension}`);

export function missingLines(target: Target): MissingLine[] {
  if (target.scope === 'user') return [];
  const root = dirname(target.configDir);
  const show = (file: string): string => pastable(file, process.cwd());
  const isEditable = (file: string): boolean =>
    target.scope === 'project' && dirname(file) === root && !leadsOut(root, file);
  const missing: MissingLine[] = [];

  const prettierList = textIn(root, PRETTIER_FILE);
  if (takesPrettierLine(target) && !covers(prettierList, ['.claude/settings.json', '.claude/hookline/lib/index.ts'])) {
    const file = join(root, PRETTIER_FILE);
    const cure = `Add this line to ${show(file)}: ${PRETTIER_LINE}`;
    missing.push({ tool: 'Prettier', file, cure, canBeAdded: isEditable(file) });
  }

  const biome = biomeUse(root);
  if (biome?.major === 1) {
    const file = join(biome.folder, biome.config ?? 'biome.json');
    const list = biomeList(file);
    const ours = [target.settingsFile, target.dir].map((path) => projectPath(biome.folder, path));
    if (!list || !covers(list.join('\n').replace(/^\.\//gm, ''), ours)) {
      const cure = `Add "${BIOME_ITEM}" to files.ignore in ${show(file)}`;
      missing.push({ tool: 'Biome', file, cure, canBeAdded: Boolean(list) && isEditable(file) });
    }
  }

  const eslint = eslintUse(root);
  if (eslint?.config && !findsNestedConfig(eslint)) {
    const file = join(eslint.folder, eslint.config);
    const launcher = projectPath(eslint.folder, join(target.dir, 'lib', 'launch.cjs'));
    const code = textIn(eslint.folder, eslint.config);
    if (!covers(dotGlobsIn(code).join('\n'), [launcher])) {
      const cure = `Add this line to the list that ${show(file)} exports: ${ESLINT_ITEM}`;
      missing.push({ tool: 'ESLint', file, cure, canBeAdded: listStart(code) !== undefined && isEditable(file) });
    }
  }
  return missing;
}

export const describeMissing = ({ tool, cure }: MissingLine): string => `${tool} will check Hookline's files. ${cure}`;

/** Gives what had to be made to hold the line. */
export function addLine({ tool, file }: MissingLine): Made {
  const before = readText(file);
  if (tool === 'ESLint') {
    editText(file, addToEslintList);
    return 'line';
  }
  if (tool === 'Biome') {
    editText(file, (text) => addToBiomeList(text, file));
    return before === undefined ? 'file' : madeFor(before, file);
  }
  editText(file, (text) => {
    const eol = lineEnding(text);
    return /[^\n]$/.test(text) ? text + eol + PRETTIER_LINE : text + PRETTIER_LINE + eol;
  });
  return before === undefined ? 'file' : 'line';
}

/** The names are ours and not the receipt's, which a clone can write. */
export function takeLinesBack(target: Target, added: AddedLines): void {
  if (target.scope === 'user') return;
  const root = dirname(target.configDir);
  for (const name of [PRETTIER_FILE, 'biome.json', 'biome.jsonc', ...ESLINT_FILES]) {
    const file = join(root, name);
    const made = added[name];
    const before = textIn(root, name);
    if (!made || !existsSync(file) || leadsOut(root, file)) continue;
    const takeBack = (text: string): string => {
      if (ESLINT_FILES.includes(name)) return takeFromEslintList(text);
      return name === PRETTIER_FILE ? withoutPrettierLine(text) : takeFromBiomeList(text, file, made);
    };
    const after = takeBack(before);
    const wasAllOurs = made === 'file' && after !== before && /^(\{\s*\})?$/.test(after.trim());
    if (wasAllOurs && lstatSync(file).isFile()) removeOwn(ownFolder(root, name));
    else editText(file, takeBack);
  }
}

const withoutPrettierLine = (text: string): string => text.replace(/(?<=^|\n)\.claude\/\r?\n|\r?\n\.claude\/$/, '');

function covers(list: string, paths: string[]): boolean {
  const rules = ignore().add(list);
  return paths.every((path) => rules.ignores(path));
}

/** Nothing if the file is not valid. */
function biomeList(file: string): string[] | undefined {
  try {
    return asList(asFields(parseJsonc(readText(file) ?? '', file).files).ignore).map(asText);
  } catch {
    return undefined;
  }
}

/** The config is not run, as it is the project's program. A string in it that names a dot folder is taken as an ignore. */
function dotGlobsIn(code: string): string[] {
  const lines = code.split('\n').filter((line) => !/^\s*(\/\/|\/?\*)/.test(line));
  const strings = [...lines.join('\n').matchAll(/(['"`])(?:\.\/)?([\w./*-]+)\1/g)].map((match) => match[2] ?? '');
  return strings.filter((text) => /(^|\/)\.(claude|\*)/.test(text));
}
