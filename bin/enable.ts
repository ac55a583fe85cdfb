import { Command } from 'commander';
import { libraryDir } from '../lib/project.ts';
import { commandToRun, print } from './support/cli/print.ts';
import { requireOwnInstall } from './support/install/files.ts';
import { requireScript, scriptNames } from './support/install/scripts.ts';
import { setEnabled, wireScript } from './support/install/switch.ts';
import { requireInstall } from './support/install/target.ts';

export default new Command('enable')
  .description('switch a hook on, and wire it to the events that it handles')
  .argument('<name>')
  .option('--user', 'in every project that uses the user-wide install')
  .action(async (name: string, { user }: { user?: boolean }) => {
    const target = requireInstall();
    requireOwnInstall(target);
    await requireScript(target.dir, name).catch((error) => {
      if (!scriptNames(libraryDir).includes(name)) throw error;
      throw new Error(`${name} is not in this install. Run: ${commandToRun(`add ${name}`, target.dir)}`);
    });
    const events = await wireScript(target, name);
    const wired = events.length ? `, and wired it to ${events.join(', ')}` : '';
    print(`Enabled ${name} in ${setEnabled(target, name, true, user)}${wired}`);
  });
