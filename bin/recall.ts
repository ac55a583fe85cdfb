import { Command } from 'commander';
import { hasLearnings, isStale, noteOf, search, withMemory } from '../lib/features/memory/index.ts';
import { positiveNumber } from './support/cli/arguments.ts';
import { commandToRun, print, printJson } from './support/cli/print.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('recall')
  .description('search the learnings, best first')
  .argument('<query...>')
  .option('--limit <n>', 'how many at most', positiveNumber, 10)
  .action(async (words: string[], { limit, json }: { limit: number; json?: boolean }) => {
    const project = currentProject();
    const matches = hasLearnings(project)
      ? await withMemory(project, (memory) => search(memory, words.join(' '), limit))
      : [];
    const none = `Nothing matches. To list them all: ${commandToRun('learnings')}`;
    if (!json) return print(matches.map((match) => noteOf(project.root, match)).join('\n') || none);
    printJson(
      matches.map((match) => {
        const { sketches, matchedTerms, coverage, ...shown } = match;
        return { ...shown, stale: isStale(project.root, match) };
      }),
    );
  });
