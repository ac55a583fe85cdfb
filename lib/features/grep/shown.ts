/** Which lines of which files a search has shown, read from its real output. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { gitArguments, type SimpleCommand, simpleCommands } from '../../shell.ts';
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

const valued = (short?: string) => ({ type: 'string', multiple: true, ...(short && { short }) }) as const;
/** Any other flag is taken to stand alone. */
const FLAGS = {
  regexp: valued('e'),
  'after-context': valued('A'),
  'before-context': valued('B'),
  context: valued('C'),
  'max-count': valued('m'),
  glob: valued('g'),
  type: valued('t'),
  include: valued(),
  exclude: valued(),
  'exclude-dir': valued(),
};

/** Nothing unless the whole output is that of one search, which may follow a `cd` and be filtered. */
export async function shownByCommand(line: string, output: string, cwd: string): Promise<Shown | undefined> {
  const all = simpleCommands(line);
  const commands = all.filter(({ program }) => program !== 'cd');
  const [search, ...filters] = commands;
  const isPipeline = filters.every(
    (filter, index) => commands[index]?.next === filter && FILTERS.includes(filter.program),
  );
  const args = search && isPipeline && argumentsOf(search);
  const start = folderOfLine(all, cwd);
  if (!args || !start) return undefined;
  const folder = resolve(start, ...foldersOfGit(search));

  const { parseArgs } = await import('node:util');
  const { values, positionals } = parseArgs({ args, options: FLAGS, allowPositionals: true, strict: false });
  const [pattern = '', ...operands] = values.regexp ? [values.regexp.join('|'), ...positionals] : positionals;
  return { pattern, folder, files: rowsByFile(output, operands, folder) };
}

/** Before the subcommand, `-C` names a folder to start in. */
function foldersOfGit({ program, args }: SimpleCommand): string[] {
  const options = program === 'git' ? args.slice(0, args.indexOf('grep')) : [];
  return options.filter((_, index) => options[index - 1] === '-C');
}

function argumentsOf(command: SimpleCommand): string[] | undefined {
  const [verb, ...rest] = gitArguments(command);
  if (verb === 'grep') return rest;
  return ['grep', 'egrep', 'rg'].includes(command.program) ? command.args : undefined;
}

function rowsByFile(output: string, operands: string[], cwd: string): Shown['files'] {
  const lines = output.split(/\r?\n/);
  const [first = ''] = operands;
  if (operands.length === 1 && isFile(resolve(cwd, first))) {
    return new Map([
      [first, lines.map((line) => (line.startsWith(`${first}:`) ? line.slice(first.length + 1) : line))],
    ]);
  }

  const files: Shown['files'] = new Map();
  for (const line of lines) {
    const [, name, row = ''] = /^((?:[A-Za-z]:\\)?[^:]+):(.*)/.exec(line) ?? [];
    if (name) files.set(name, [...(files.get(name) ?? []), row]);
  }
  return files;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
