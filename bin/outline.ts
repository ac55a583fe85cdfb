import { Command } from 'commander';
import { languageOf } from '../lib/features/languages/index.ts';
import { type Outline, outlineOf, parseSource, renderOutline } from '../lib/features/syntax/index.ts';
import { readText } from '../lib/files/text-file.ts';
import { print, printJson } from './support/cli/print.ts';

export default new Command('outline')
  .description('show the imports and symbols of source files, with line ranges')
  .argument('<files...>')
  .option('--json', 'print JSON')
  .action((files: string[], { json }: { json?: boolean }) => {
    const outlines = files.map((file) => ({ file, ...outlineFile(file) }));
    if (json) return printJson(outlines);
    print(
      outlines.map((outline) => `${outline.file} (${outline.lines} lines)\n${renderOutline(outline)}`).join('\n\n'),
    );
  });

function outlineFile(file: string): Outline {
  const source = readText(file);
  if (source === undefined) throw new Error(`There is no file ${file}`);
  const parsed = parseSource(file, source);
  if (parsed) return outlineOf(parsed);
  const language = languageOf(file, source);
  if (!language) throw new Error(`${file} is in no language that Hookline parses.`);
  throw new Error(
    `The ${language.name} grammar is not installed, or does not load. Run init in the project, then: node .claude/hookline/bin/hookline.mjs outline FILE`,
  );
}
