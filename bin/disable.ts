import { Command, Option } from 'commander';
import { EVERY_HOOK } from '../lib/runtime/options.ts';
import { print, printAdvice } from './support/cli/print.ts';
import { loadScripts, requireScript, unmetNeed } from './support/install/scripts.ts';
import { setEnabled, type Whose } from './support/install/switch.ts';
import { findRoot, requireInstall, runningInstall } from './support/install/target.ts';

export default new Command('disable')
  .description('switch a hook off')
  .argument('<name>', `a hook, or "${EVERY_HOOK}"`)
  .addOption(new Option('--local', 'for you alone, in this project').conflicts('user'))
  .option('--user', 'in every project that uses the user-wide install')
  .action(async (name: string, whose: Whose) => {
    const target = runningInstall(findRoot()) ?? requireInstall();
    if (name !== EVERY_HOOK) await requireScript(target.dir, name);
    print(...setEnabled(target, name, false, whose));
    for (const unmet of unmetNeed(await loadScripts(target), name)) printAdvice(`Warning: ${unmet}`);
  });
