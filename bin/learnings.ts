import { Command } from 'commander';
import { everyLearning, hasLearnings, noteOf, withMemory } from '../lib/features/memory/index.ts';
import { openProject } from '../lib/project.ts';
import { print } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('learnings')
  .description('list all the learnings, oldest first')
  .option('--jsonl', 'print an export that `remember --from` reads back')
  .action(async ({ jsonl }: { jsonl?: boolean }) => {
    const project = openProject(findRoot());
    const learnings = hasLearnings(project) ? await withMemory(project, everyLearning) : [];
    if (jsonl)
      process.stdout.write(learnings.map(({ sketches, ...learning }) => `${JSON.stringify(learning)}\n`).join(''));
    else
      print(learnings.map((learning) => noteOf(project.root, learning)).join('\n') || 'Nothing has been learned yet.');
  });
