import { resolve } from 'node:path';
import { Command } from 'commander';
import { print } from './support/cli/print.ts';
import { VERSION } from './support/install/packages.ts';
import { syncInstall } from './support/install/sync.ts';
import { chosenInstall, findRoot, isRunningFrom, readReceipt } from './support/install/target.ts';

export default new Command('update')
  .description('refresh the files that you have not edited, and keep the rest and your wiring')
  .argument('[dir]', 'the project')
  .option('--user', 'the user-wide install')
  .option('--dry-run', 'say what would be done, and change nothing')
  .action(async (dir: string | undefined, { user, dryRun }: { user?: boolean; dryRun?: boolean }) => {
    const target = chosenInstall(dir, user);
    if (isRunningFrom(target)) {
      throw new Error('This is the installed copy. Run update from the newer package, the way you ran init.');
    }
    const lines = await syncInstall(target, dir ? resolve(dir) : findRoot(), readReceipt(target)?.only, dryRun);
    print(...(lines.length ? lines : [`Already up to date with ${VERSION}.`]));
  });
