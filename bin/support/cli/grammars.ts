/** What a command says when it cannot parse a file because a grammar is missing. */
import { type Language, languageOf } from '../../../lib/features/languages/index.ts';
import { hasGrammar } from '../../../lib/features/syntax/index.ts';
import { commandLine } from '../../../lib/project.ts';

/** `sourceOf` tells C++ from C in a header. Nothing if every file has its grammar, or is in no language of ours. */
export function lackOfGrammars(files: string[], sourceOf: (file: string) => string): string | undefined {
  const languageIn = (file: string): Language | undefined => languageOf(file, /\.h$/i.test(file) ? sourceOf(file) : '');
  const used = new Set(files.flatMap((file) => languageIn(file) ?? []));
  const names = [...used].filter((language) => !hasGrammar(language)).map(({ name }) => name);
  if (names.length === 0) return undefined;
  const cure = commandLine(process.cwd(), `grammars ${names.join(' ')}`);
  return `There is no working grammar for ${names.join(', ')}, so those files were not parsed. Run: ${cure}`;
}
