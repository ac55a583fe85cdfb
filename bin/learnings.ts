import { Command } from 'commander';
import { everyLearning, hasLearnings, noteOf, withMemory } from '../lib/features/memory/index.ts';
import { commandToRun, print, printJson } from './support/cli/print.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('learnings')
  .description('list all the learnings, oldest first')
  .option('--jsonl', 'print an export that `remember --from` reads back')
  .action(async ({ jsonl, json }: { jsonl?: boolean; json?: boolean }) => {
    const project = currentProject();
    const learnings = hasLearnings(project) ? await withMemory(project, everyLearning) : [];
    const exported = learnings.map(({ sketches, ...learning }) => learning);
    if (json) printJson(exported);
    else if (jsonl) process.stdout.write(exported.map((learning) => `${JSON.stringify(learning)}\n`).join(''));
    else if (learnings.length) print(...learnings.map((learning) => noteOf(project.root, learning)));
    else print('Nothing has been learned yet.', `To keep a note: ${commandToRun('remember TEXT')}`);
  });
