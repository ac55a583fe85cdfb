import { Command } from 'commander';
import { renderTree } from '../hooks/session-start-init-check.ts';
import { currentTree } from '../lib/features/tree/index.ts';
import { openProject } from '../lib/project.ts';
import { print, printJson } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('tree')
  .description('rebuild and show the map of the project that a session starts with')
  .action(async ({ json }: { json?: boolean }) => {
    const tree = await currentTree(openProject(findRoot()), true);
    if (json) printJson(tree);
    else print(renderTree(tree));
  });
