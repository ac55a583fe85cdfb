import { Command } from 'commander';
import { print } from './support/cli/print.ts';
import { VERSION } from './support/install/library.ts';
import { syncInstall } from './support/install/sync.ts';
import { chosenInstall, isRunningFrom, readReceipt } from './support/install/target.ts';

interface Flags {
  user?: boolean;
  dryRun?: boolean;
  take?: string[];
}

const collect = (name: string, earlier: string[] = []): string[] => [...earlier, name];

export default new Command('update')
  .description('move to this version, with your edits, your scripts and your wiring')
  .argument('[dir]', 'the project')
  .option('--user', 'the user-wide install')
  .option('--take <name>', 'take our version of this hook or file, and back yours up; repeatable', collect)
  .option('--dry-run', 'say what would be done, and change nothing')
  .action(async (dir: string | undefined, { user, dryRun, take }: Flags) => {
    const target = chosenInstall(dir, user);
    if (isRunningFrom(target) && !take) {
      throw new Error('This is the installed copy. Run update from the newer package, the way you ran init.');
    }
    const lines = await syncInstall(target, readReceipt(target) ?? {}, { dryRun, take });
    print(...(lines.length ? lines : [`Already up to date with ${VERSION}.`]));
  });
