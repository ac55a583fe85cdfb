/** Reads a plain search for a name before it runs. A search with any flag that changes its result is left alone. */
import { existsSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { projectFiles } from '../../git.ts';
import { projectPath } from '../../project.ts';
import { simpleCommands } from '../../shell.ts';
import { asText, type Fields } from '../../values.ts';
import type { Findings, Intent } from '../syntax/index.ts';

export interface Question {
  pattern: string;
  paths: string[];
  name: string;
  intent: Intent;
}

const NAME = String.raw`([\p{L}_][\p{L}\p{N}_]+)`;
const KEYWORD = '(?:function|def|class|func|fn|interface|type|struct|enum|trait|module|record|const|let|var)';

const PATTERNS: [Intent, string][] = [
  ['definition', `(?:(?:export|async|pub) )*${KEYWORD} ${NAME}`],
  ['callers', String.raw`${NAME}\\?\(`],
  ['callers', `new ${NAME}`],
  ['imports', String.raw`import(?: |\.\*)${NAME}`],
  ['imports', `from ${NAME} import`],
];

function questionOf(pattern: string, paths: string[]): Question | undefined {
  for (const [intent, source] of PATTERNS) {
    const name = new RegExp(`^${source}$`, 'u').exec(pattern.replaceAll('\\b', '').replaceAll('\\s+', ' '))?.[1];
    if (name) return { pattern, paths: paths.length ? paths : ['.'], name, intent };
  }
  return undefined;
}

export function questionOfTool({ pattern, path, output_mode = 'content', ...others }: Fields): Question | undefined {
  const isPlain = output_mode === 'content' && Object.keys(others).every((key) => key === '-n');
  return isPlain ? questionOf(asText(pattern), path ? [asText(path)] : []) : undefined;
}

/** A search with a quoted pattern and plain paths. */
const PLAIN_COMMAND = /^(?:rg(?: -n)?|(?:git )?grep(?: -[rnE]+)*) ('[^']+'|"[^"$`]+")(?: [\w.][\w./-]*)*$/;

export function questionOfCommand(line: string): Question | undefined {
  const quoted = PLAIN_COMMAND.exec(line)?.[1];
  if (!quoted) return undefined;
  const [pattern = '', ...paths] = simpleCommands(line.slice(line.indexOf(quoted)))[0]?.words ?? [];
  // Without `-r`, grep reads its standard input, or only the files that it is given.
  const isRecursive = !line.startsWith('grep') || /^grep( -\w+)* -\w*r/.test(line);
  return isRecursive || (paths.length && paths.every(extname)) ? questionOf(pattern, paths) : undefined;
}

/** The files at `paths` that git does not ignore, as paths from `root`. Nothing if the search may see others. */
export async function filesSearchedAt(paths: string[], root: string): Promise<string[] | undefined> {
  const known = await projectFiles(root);
  const lists = paths.map((path) => {
    const name = projectPath(root, path);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) return [name];
    return known.filter((file) => name === '.' || file.startsWith(`${name}/`));
  });
  const files = [...new Set(lists.flat())];
  // Git lists a nested repository as one entry, and an ignored folder as none.
  const isRepository = (file: string): boolean => !/\.\w+$/.test(file) && existsSync(join(root, file, '.git'));
  const hasOwnRules = known.some((file) => /(^|\/)\.(rg)?ignore$/.test(file));
  return hasOwnRules || lists.some((list) => list.length === 0) || files.some(isRepository) ? undefined : files;
}

/** An estimate of what the search itself prints: the lines that hold all the words of its pattern. */
export function charsOfGrep({ mentions }: Findings, { pattern }: Question): number {
  const words = pattern.replace(/\\\w/g, ' ').match(/\w+|\(/g) ?? [];
  const rows = [...mentions].flatMap(([file, lines]) => lines.map(({ line, text }) => `${file}:${line}:${text}\n`));
  return rows.filter((row) => words.every((word) => row.includes(word))).join('').length;
}
