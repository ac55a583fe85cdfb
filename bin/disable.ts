import { Command } from 'commander';
import { pastable } from '../lib/files/folders.cjs';
import { openProject } from '../lib/project.ts';
import { print } from './support/cli/print.ts';
import { requireScript, unmetNeeds } from './support/install/scripts.ts';
import { setEnabled } from './support/install/switch.ts';
import { findRoot, requireInstall } from './support/install/target.ts';

export default new Command('disable')
  .description('switch a hook off')
  .argument('<name>')
  .option('--user', 'in every project that uses the user-wide install')
  .action(async (name: string, { user }: { user?: boolean }) => {
    const root = findRoot();
    const target = requireInstall(root);
    await requireScript(target.dir, name);
    print(`Disabled ${name} in ${pastable(setEnabled(target, root, name, false, user), process.cwd())}`);
    const unmet = (await unmetNeeds(target, openProject(root))).find((each) => each.name === name);
    if (unmet) print(`Warning: ${unmet.message}`);
  });
