import { Command } from 'commander';
import { pastable } from '../lib/files/folders.cjs';
import { commandLine } from '../lib/project.ts';
import { print } from './support/cli/print.ts';
import { requireOwnInstall } from './support/install/files.ts';
import { requireScript, shippedNames } from './support/install/scripts.ts';
import { setEnabled, wireScript } from './support/install/switch.ts';
import { findRoot, requireInstall } from './support/install/target.ts';

export default new Command('enable')
  .description('switch a hook on, and wire it to the events that it handles')
  .argument('<name>')
  .option('--user', 'in every project that uses the user-wide install')
  .action(async (name: string, { user }: { user?: boolean }) => {
    const root = findRoot();
    const target = requireInstall(root);
    requireOwnInstall(target);
    await requireScript(target.dir, name).catch((error) => {
      if (!shippedNames().includes(name)) throw error;
      throw new Error(`${name} is not in this install. Run: ${commandLine(process.cwd(), `add ${name}`, target.dir)}`);
    });
    const events = await wireScript(target, name);
    const file = setEnabled(target, root, name, true, user);
    print(
      `Enabled ${name} in ${pastable(file, process.cwd())}${events.length ? `, and wired it to ${events.join(', ')}` : ''}`,
    );
  });
