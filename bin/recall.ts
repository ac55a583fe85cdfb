import { Command } from 'commander';
import { positiveNumber } from '../lib/cli/arguments.ts';
import { print, printJson } from '../lib/cli/print.ts';
import { findRoot } from '../lib/install/target.ts';
import { hasLearnings, withMemory } from '../lib/memory/database.ts';
import { isStale, noteOf } from '../lib/memory/learning.ts';
import { recall } from '../lib/memory/recall.ts';
import { openProject } from '../lib/project.ts';

export default new Command('recall')
  .description('search the learnings, best first')
  .argument('<query...>')
  .option('--limit <n>', 'how many at most', positiveNumber, 10)
  .option('--json', 'print JSON')
  .action(async (words: string[], { limit, json }: { limit: number; json?: boolean }) => {
    const project = openProject(findRoot());
    const matches = hasLearnings(project)
      ? await withMemory(project, (memory) => recall(memory, words.join(' '), limit))
      : [];
    if (!json) return print(matches.map((match) => noteOf(project.root, match)).join('\n') || 'Nothing matches.');
    printJson(
      matches.map((match) => {
        const { sketches, matched, coverage, ...shown } = match;
        return { ...shown, stale: isStale(project.root, match) };
      }),
    );
  });
