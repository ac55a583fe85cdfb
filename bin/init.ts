import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { CONFIG_FOLDER } from '../lib/clients/claude-code/paths.cjs';
import { libraryDir, userConfigDir } from '../lib/project.ts';
import { readEntries } from '../lib/runtime/wiring.ts';
import { commandToRun, print } from './support/cli/print.ts';
import { adviceFor, loadScripts, requireScript } from './support/install/scripts.ts';
import { namesIn, selectionWith } from './support/install/selection.ts';
import { syncInstall } from './support/install/sync.ts';
import { projectInstall, readReceipt, type Target, targetIn } from './support/install/target.ts';

interface Flags {
  only?: string;
  local?: boolean;
  user?: boolean;
  dryRun?: boolean;
}

export default new Command('init')
  .description('copy the hooks into a project, install their packages and wire them')
  .argument('[dir]', 'the project', '.')
  .option('--only <names>', 'just these hooks, comma-separated, and those that they need')
  .addOption(new Option('--local', 'for you alone: leave nothing to commit').conflicts('user'))
  .option('--user', 'for all your projects')
  .option('--dry-run', 'say what would be done, and change nothing')
  .action(async (dir: string, flags: Flags) => {
    const target = chooseTarget(resolve(dir), flags);
    const asked = flags.only === undefined ? undefined : namesIn(flags.only);
    for (const name of asked ?? []) await requireScript(libraryDir, name);
    const selection = asked ? selectionWith(readReceipt(target), asked) : {};

    const lines = await syncInstall(target, selection, { dryRun: flags.dryRun });
    print(...(lines.length ? lines : ['Hookline is already installed and up to date.']));
    if (flags.dryRun) return;
    for (const line of await adviceFor(target, await loadScripts(target))) print('', line);
    const command = commandToRun('doctor', target.dir);
    print('', `The hooks run from the next Claude Code session on. To check them: ${command}`);
  });

function chooseTarget(root: string, { local, user }: Flags): Target {
  if (user) return targetIn(root, 'user');
  if (!existsSync(root) || !statSync(root).isDirectory()) throw new Error(`${root} is not a folder.`);
  if (join(root, CONFIG_FOLDER) === userConfigDir())
    throw new Error('This is your home folder. Use --user for a user-wide install.');
  const existing = projectInstall(root);
  if (local && existing?.scope === 'project' && readEntries(existing.settingsFile).length) {
    const remove = commandToRun('remove', existing.dir);
    throw new Error(
      `Hookline is already wired in ${basename(existing.settingsFile)}. To make it local, first run: ${remove}`,
    );
  }
  return local ? targetIn(root, 'local') : (existing ?? targetIn(root, 'project'));
}
