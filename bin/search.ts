import { existsSync, statSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { Command } from 'commander';
import { languageOf, MAX_SOURCE_BYTES } from '../lib/features/languages/index.ts';
import {
  type Findings,
  parseSource,
  readPlainFile,
  renderFindings,
  searchName,
  type Usage,
  usageOf,
} from '../lib/features/syntax/index.ts';
import { decode } from '../lib/files/encoding.cjs';
import { projectFiles } from '../lib/git.ts';
import { clip } from '../lib/text.ts';
import { errorMessage } from '../lib/values.ts';
import { lackOfGrammars } from './support/cli/grammars.ts';
import { print, printJson } from './support/cli/print.ts';

export default new Command('search')
  .description("find a name's definitions, callers and imports, or the matches of an ast-grep pattern")
  .usage('NAME|--pattern P [paths...]')
  .argument('[words...]')
  .option('--pattern <pattern>', 'code with wildcards, such as "fetch($URL, $$$)"')
  .action(async (words: string[], { pattern, json }: { pattern?: string; json?: boolean }) => {
    const [name, ...paths] = pattern ? [pattern, ...words] : words;
    if (!name) throw new Error('Give a name to search for, or --pattern.');
    const files = (await Promise.all((paths.length ? paths : ['.']).map(filesAt))).flat();

    if (pattern) {
      warnOfUnparsed(files);
      const matches = matchesOf(pattern, files);
      if (json) return printJson(matches);
      return print(
        ...matches.map(({ file, start, text }) => `${file}:${start}: ${clip(text, 200)}`),
        ...(matches.length ? [] : ['No matches. In a pattern, $A stands for one node and $$$ for several.']),
      );
    }
    const findings = searchName(process.cwd(), files, name, ['definition', 'callers', 'imports']) as Findings;
    warnOfUnparsed([...findings.mentions.keys()]);
    const mentions = Object.fromEntries([...findings.mentions].map(([file, lines]) => [file, lines.length]));
    if (json) return printJson({ hits: findings.hits, mentions });
    findings.hits.sort((a, b) => a.intent.localeCompare(b.intent));
    print(renderFindings(name, findings, 40) || 'No matches. Give a whole name, or try --pattern.');
  });

/** On standard error, so that the JSON stays whole. */
function warnOfUnparsed(files: string[]): void {
  const lack = lackOfGrammars(files, (file) => readPlainFile(file)?.toString() ?? '');
  if (lack) console.error(`hookline: ${lack}`);
}

async function filesAt(path: string): Promise<string[]> {
  if (!existsSync(path)) throw new Error(`There is no file or folder ${path}`);
  if (statSync(path).isFile()) return [path];
  return (await projectFiles(resolve(path)))
    .filter((file) => !file.startsWith('.claude/'))
    .map((file) => posix.join(path, file));
}

/** A pattern need not be valid in every language, but it must be in one. */
function matchesOf(pattern: string, files: string[]): (Usage & { file: string })[] {
  let isValid = false;
  let problem = '';
  const matches: (Usage & { file: string })[] = [];
  for (const file of files) {
    const bytes = languageOf(file) && readPlainFile(file);
    const parsed = bytes && bytes.length <= MAX_SOURCE_BYTES && parseSource(file, decode(bytes));
    if (!parsed) continue;
    try {
      const nodes = parsed.root.findAll({ rule: { pattern } });
      isValid = true;
      for (const node of nodes) matches.push({ file, ...usageOf(node) });
    } catch (error) {
      problem = errorMessage(error);
    }
  }
  if (problem && !isValid) throw new Error(`The pattern is not valid: ${problem}`);
  return matches;
}
