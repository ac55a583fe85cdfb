import { Command } from 'commander';
import { grammarPackage, grammarsFor, LANGUAGES, type Language } from '../lib/features/languages/index.ts';
import { grammarFolder, workingGrammars } from '../lib/features/syntax/index.ts';
import { projectFiles } from '../lib/git.ts';
import { print, shownPath } from './support/cli/print.ts';
import { fetchAnew } from './support/install/on-demand.ts';
import { findRoot, targetIn } from './support/install/target.ts';

const FETCHABLE = LANGUAGES.filter(({ grammar }) => grammar);

export default new Command('grammars')
  .description('fetch the grammars that outlines and searches need')
  .argument('[languages...]', "by default, the project's")
  .action(async (names: string[]) => {
    const root = findRoot();
    const wanted = names.length ? names.map(languageNamed) : grammarsFor(await projectFiles(root, true));
    const working = workingGrammars();
    const missing = wanted.filter(({ name }) => !working[name]);
    if (missing.length === 0) return print('No grammar is missing.');

    for (const language of missing) {
      // Every project will load this native code, so it comes from the user's registry, and not from one project's.
      const target = { ...targetIn(root, 'user'), dir: grammarFolder(language) };
      await fetchAnew(target, { [grammarPackage(language)]: language.grammar ?? '' }, `the ${language.name} grammar`);
    }
    const fetched = workingGrammars();
    for (const language of missing) {
      if (!fetched[language.name]) throw new Error(`The ${language.name} grammar has no binary that works here.`);
      print(`Fetched the ${language.name} grammar to ${shownPath(grammarFolder(language))}`);
    }
  });

function languageNamed(name: string): Language {
  const language = FETCHABLE.find((each) => each.name === name.toLowerCase());
  if (language) return language;
  throw new Error(`Expected one of ${FETCHABLE.map((each) => each.name).join(', ')}, and got "${name}".`);
}
