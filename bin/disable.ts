import { Command } from 'commander';
import { print } from '../lib/cli/print.ts';
import { pastable } from '../lib/files/folders.cjs';
import { requireScript, unmetNeeds } from '../lib/install/scripts.ts';
import { setEnabled } from '../lib/install/switch.ts';
import { findRoot, requireInstall } from '../lib/install/target.ts';
import { openProject } from '../lib/project.ts';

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
