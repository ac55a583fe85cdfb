/** For a tool that reads no nested config: one line of ours goes in its ignore list, or the user is told to add it. */
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import ignore from 'ignore';
import { projectPath } from '../../../lib/files/folders.cjs';
import { putJson, removeJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { ownFolder, removeOwn } from '../../../lib/files/own.cjs';
import { editText, lineEnding } from '../../../lib/files/text-file.ts';
import { leadsOut } from '../../../lib/files/tracked.ts';
import { asFields, asList, asNumber } from '../../../lib/values.ts';
import { shownPath } from '../cli/print.ts';
import { CONFIG_NAMES, isBiome1, textIn, usesOf } from './linters.ts';
import { isEmptyJson } from './settings.ts';
import type { Target } from './target.ts';

/** The outermost thing that was made to hold our line: the file, Biome's `files` object, its list, or just the line. */
export type Made = 'file' | 'object' | 'list' | 'line';

interface IgnoreList {
  /** What to add, for a person. */
  line: string;
  /** Gives `text` back if it is not clear how to add the line. */
  add(text: string): string;
  takeBack(text: string, made: Made): string;
}

const PRETTIER: IgnoreList = {
  line: 'the line .claude/',
  add: (text) => (/[^\n]$/.test(text) ? `${text}${lineEnding(text)}.claude/` : `${text}.claude/${lineEnding(text)}`),
  takeBack: (text) => text.replace(/(?<=^|\n)\.claude\/\r?\n|\r?\n\.claude\/$/, ''),
};

const biomeFiles = (text: string) => asFields(parseJsonc(text, 'biome.json').files);

const BIOME_1: IgnoreList = {
  line: '".claude" to files.ignore',
  // Biome checks the layout of its own config. It keeps a list on one line as long as that fits.
  add(text) {
    if (isEmptyJson(text)) return `{ "files": { "ignore": [".claude"] } }${lineEnding(text)}`;
    const added = putJson(text, ['files', 'ignore', -1], '.claude').replace(/\[\s+("\.claude")\s+\]/, '[$1]');
    const line = /.*"\.claude".*/.exec(added)?.[0].replaceAll('\t', '    ') ?? '';
    const width = asNumber(asFields(parseJsonc(text, 'biome.json').formatter).lineWidth) || 80;
    return line.length <= width && !line.includes('{"') ? added : text;
  },
  takeBack(text, made) {
    const items = asList(biomeFiles(text).ignore);
    if (!items.includes('.claude')) return text;
    if (made === 'line' || items.length > 1) return removeJson(text, ['files', 'ignore', items.indexOf('.claude')]);
    const hasMore = made === 'list' || Object.keys(biomeFiles(text)).length > 1;
    return removeJson(text, hasMore ? ['files', 'ignore'] : ['files']);
  },
};

const ESLINT_ITEM = "{ ignores: ['**/.claude/hookline/'] }";
/** An array, or a helper such as `defineConfig` or `tseslint.config` that takes configs or an array of them. */
const LITERAL_LIST = /^(?:export default|module\.exports =) (?:\[|(?:defineConfig|\w+\.config)\(\[?)(\r?\n[ \t]*)?/m;
/** `const NAME = ` is as long as `export default `, so a formatter breaks the same lines. */
const CONFIG_VARIABLES = ['config', 'preset', 'custom'];

const ESLINT_9: IgnoreList = {
  line: `${ESLINT_ITEM} to the exported list`,
  // The project may lint or format this file too, so our code follows its quotes, semicolons and indentation.
  add(code) {
    const item = code.split('"').length > code.split("'").length ? ESLINT_ITEM.replaceAll("'", '"') : ESLINT_ITEM;
    if (LITERAL_LIST.test(code)) return code.replace(LITERAL_LIST, (start, gap = ' ') => `${start}${item},${gap}`);

    // Any other export is kept in a variable, and exported again beside our item. It may be a promise.
    const name = CONFIG_VARIABLES.find((each) => !new RegExp(String.raw`(?<![\w./-])${each}(?![\w/-])`).test(code));
    if (!name || !/^export default (?!function|async)/m.test(code)) return code;
    const end = (/;\s*$/m.test(code) ? ';' : '') + lineEnding(code);
    const added = `const hookline = ${item}${end}export default [hookline, await ${name}].flat()${end}`;
    return code.replace(/^export default /m, `const ${name} = `) + lineEnding(code) + added;
  },
  takeBack(code) {
    const [added, name] =
      /\r?\nconst hookline = .*\s+export default \[hookline, await (\w+)\]\.flat\(\);?\s*/.exec(code) ?? [];
    if (added) return code.replace(added, '').replace(new RegExp(`^const ${name} = `, 'm'), 'export default ');
    return code.replace(/\{ ignores: \[['"]\*\*\/\.claude\/hookline\/['"]\] \},\s*/, '');
  },
};

/** By file name. A clone can write the receipt, so no other file is ever edited. */
export function listIn(name: string): IgnoreList | undefined {
  if (name === '.prettierignore') return PRETTIER;
  if (CONFIG_NAMES['@biomejs/biome'].test(name)) return BIOME_1;
  return CONFIG_NAMES.eslint.test(name) ? ESLINT_9 : undefined;
}

/** The ignore lists that lack our line. `name` is that of a file in `folder`. */
export function missingLines({ scope, root, dir }: Target): { folder: string; name: string; warning: string }[] {
  if (scope === 'user') return [];
  const prettier = usesOf(root, 'prettier').filter(({ namesConfig }) => namesConfig);
  const biome = usesOf(root, '@biomejs/biome').filter(isBiome1);
  const eslint = usesOf(root, 'eslint').filter(({ major, namesConfig }) => major < 10 || namesConfig);
  const lists = [
    ...prettier.map(({ folder }) => ({ folder, name: '.prettierignore' })),
    ...biome.map(({ folder, config }) => ({ folder, name: config ?? 'biome.json' })),
    ...eslint.flatMap(({ folder, config }) => (config ? { folder, name: config } : [])),
  ];
  return lists.flatMap(({ folder, name }) => {
    if (ignores(textIn(folder, name), projectPath(folder, join(dir, 'lib', 'launch.cjs')))) return [];
    const cure = `In ${shownPath(join(folder, name))}, add ${listIn(name)?.line}`;
    return { folder, name, warning: `The project's lint will check Hookline's files. ${cure}` };
  });
}

/** A config is not run, as it is the project's program. A line or string in it that names a dot folder is an ignore. */
function ignores(config: string, path: string): boolean {
  const code = config.replace(/^\s*(\/\/|\/\*|\* ).*/gm, '');
  const patterns = code.match(/(?<=^|['"`])[\w./*-]+(?=$|['"`])/gm) ?? [];
  const dotFolders = patterns
    .map((each) => each.replace(/^\.\//, ''))
    .filter((each) => /(^|\/)\.(claude|\*)/.test(each));
  return ignore().add(dotFolders).ignores(path);
}

/** Gives what has to be made to hold the line. Nothing if the user has to add it. */
export function addLine({ scope, root }: Target, folder: string, name: string, dryRun: boolean): Made | undefined {
  const [file, before, list] = [join(folder, name), textIn(folder, name), listIn(name)];
  const present = lstatSync(file, { throwIfNoEntry: false });
  // A local install leaves nothing to commit. A linked .prettierignore is usually .gitignore.
  if (!list || scope !== 'project' || folder !== root || present?.isFile() === false) return undefined;
  try {
    if (list.add(before) === before) return undefined;
  } catch {
    // The config is not valid.
    return undefined;
  }
  if (!dryRun) editText(file, list.add);
  if (!present) return 'file';
  if (list !== BIOME_1 || biomeFiles(before).ignore) return 'line';
  return before.includes('"files"') ? 'list' : 'object';
}

export function takeLinesBack({ scope, root }: Target, added: Record<string, Made>): void {
  for (const [name, made] of Object.entries(scope === 'user' ? {} : added)) {
    const [file, list] = [join(root, name), listIn(name)];
    if (!list || !existsSync(file) || leadsOut(root, file)) continue;
    const isChanged = editText(file, (text) => list.takeBack(text, made));
    if (isChanged && made === 'file' && isEmptyJson(textIn(root, name))) removeOwn(ownFolder(root, name));
  }
}
