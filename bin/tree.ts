import { Command } from 'commander';
import { print, printJson } from '../lib/cli/print.ts';
import { findRoot } from '../lib/install/target.ts';
import { openProject } from '../lib/project.ts';
import { renderTree } from '../lib/tree/build.ts';
import { currentTree } from '../lib/tree/store.ts';

export default new Command('tree')
  .description('rebuild and show the map of the project that a session starts with')
  .option('--json', 'print JSON')
  .action(async ({ json }: { json?: boolean }) => {
    const tree = await currentTree(openProject(findRoot()), true);
    if (json) printJson(tree);
    else print(renderTree(tree));
  });
