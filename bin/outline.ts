import { Command } from 'commander';
import { type Outline, outlineOf, parseSource, renderOutline } from '../lib/features/syntax/index.ts';
import { readText } from '../lib/files/text-file.ts';
import { lackOfGrammars } from './support/cli/grammars.ts';
import { print, printJson } from './support/cli/print.ts';

export default new Command('outline')
  .description('show the imports and symbols of source files, with line ranges')
  .argument('<files...>')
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
  throw new Error(lackOfGrammars([file], () => source) ?? `${file} is in no language that Hookline parses.`);
}
