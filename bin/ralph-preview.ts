import { resolve } from 'node:path';
import { Command } from 'commander';
import { previewList } from '../lib/features/ralph/index.ts';
import { oneLine, plural, someOf } from '../lib/text.ts';
import { print, printJson, printTable } from './support/cli/print.ts';

export default new Command('preview')
  .description('show how a task list is understood, without running anything')
  .argument('<file>', 'a Markdown or JSON task list')
  .option('--json', "print JSON, with each task's whole text")
  .action(async (file: string, { json }: { json?: boolean }) => {
    const list = await previewList(resolve(), file);
    if (json) return printJson({ ...list, tasks: list.tasks.map(({ key, ...shown }) => shown) });

    const { tasks, warnings, branchName } = list;
    const counts = ['open', 'done', 'skipped'].map(
      (name) => `${tasks.filter(({ state }) => state === name).length} ${name}`,
    );
    print(`${file}: ${plural(tasks.length, 'task')} (${counts.join(', ')})`);
    if (branchName) print(`Branch: ${oneLine(branchName)}`);
    print('');
    printTable([
      ['ID', 'STATE', 'TITLE', 'AFTER'],
      ...tasks.map(({ id, state, title, dependsOn }) => [id, state, oneLine(title, 70), someOf(dependsOn, 6)]),
    ]);
    const checks = tasks.flatMap(({ id, check }) => (check ? `Check for ${id}: ${check}` : []));
    if (checks.length > 0) print('', ...checks);
    if (warnings.length > 0) print('', ...warnings.map((warning) => `Warning: ${warning}`));
  });
