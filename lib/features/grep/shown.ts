/** Which lines of which files a search has shown, read from its real output. */
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type SimpleCommand, simpleCommands } from '../../shell.ts';
import { asList, asText, type Fields } from '../../values.ts';
import { folderOfLine } from './folder.ts';

export interface Shown {
  pattern: string;
  /** What the files' names are relative to. */
  folder: string;
  /** By each file's name in the output: its rows, as `12:text` or `text`. A file that was only listed has none. */
  files: Map<string, string[]>;
}

export function shownByTool(input: Fields, response: Fields, cwd: string): Shown {
  const pattern = asText(input.pattern);
  if (response.mode !== 'content') {
    return { pattern, folder: cwd, files: new Map(asList(response.filenames).map((name) => [asText(name), []])) };
  }
  return { pattern, folder: cwd, files: rowsByFile(asText(response.content), [asText(input.path) || '.'], cwd) };
}

/** These keep whole lines of what they are given. */
const FILTERS = ['head', 'tail', 'sort', 'uniq', 'grep'];

/** Nothing unless the whole output is that of one search, which may follow a `cd` and be filtered. */
export function shownByCommand(line: string, output: string, cwd: string): Shown | undefined {
  const all = simpleCommands(line);
  const commands = all.filter(({ program }) => program !== 'cd');
  const [search, ...filters] = commands;
  const isPipeline = filters.every(
    (filter, index) => commands[index]?.next === filter && FILTERS.includes(filter.program),
  );
  const folder = folderOfLine(all, cwd);
  if (!search || !isPipeline || !isGrep(search) || !folder) return undefined;
  const words = search.args.filter((word) => !word.startsWith('-'));
  const paths = words.filter((word) => word.includes('*.') || existsSync(resolve(folder, word)));
  const pattern = words.filter((word) => !paths.includes(word) && word !== 'grep').join(' ');
  return { pattern, folder, files: rowsByFile(output, paths, folder) };
}

const isGrep = ({ program, args }: SimpleCommand): boolean =>
  ['grep', 'egrep', 'rg'].includes(program) || (program === 'git' && args[0] === 'grep');

function rowsByFile(output: string, operands: string[], cwd: string): Shown['files'] {
  const lines = output.split(/\r?\n/);
  const [first = ''] = operands;
  if (operands.length === 1 && statSync(resolve(cwd, first), { throwIfNoEntry: false })?.isFile()) {
    const rows = lines.map((line) => (line.startsWith(`${first}:`) ? line.slice(first.length + 1) : line));
    return new Map([[first, rows]]);
  }
  const files: Shown['files'] = new Map();
  for (const line of lines) {
    const [, name, row = ''] = /^((?:[A-Za-z]:\\)?[^:]+):(.*)/.exec(line) ?? [];
    if (name) files.set(name, [...(files.get(name) ?? []), row]);
  }
  return files;
}
