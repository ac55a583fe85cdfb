import { Command } from 'commander';
import { print } from './support/cli/print.ts';
import { loadScripts, requireScript, unmetNeed } from './support/install/scripts.ts';
import { setEnabled } from './support/install/switch.ts';
import { requireInstall } from './support/install/target.ts';

export default new Command('disable')
  .description('switch a hook off')
  .argument('<name>')
  .option('--user', 'in every project that uses the user-wide install')
  .action(async (name: string, { user }: { user?: boolean }) => {
    const target = requireInstall();
    await requireScript(target.dir, name);
    print(`Disabled ${name} in ${setEnabled(target, name, false, user)}`);
    for (const unmet of unmetNeed(await loadScripts(target), name)) print(`Warning: ${unmet}`);
  });
