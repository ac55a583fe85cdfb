import { Command, Option } from 'commander';
import { libraryDir } from '../lib/project.ts';
import { EVERY_HOOK } from '../lib/runtime/options.ts';
import { readEntries } from '../lib/runtime/wiring.ts';
import { commandToRun, print, shownPath } from './support/cli/print.ts';
import { requireOwnInstall } from './support/install/files.ts';
import { requireScript, scriptNames } from './support/install/scripts.ts';
import { setEnabled, type Whose, wireScript } from './support/install/switch.ts';
import { findRoot, requireInstall, runningInstall, type Target } from './support/install/target.ts';

export default new Command('enable')
  .description('switch a hook on, and wire it to the events that it handles')
  .argument('<name>', `a hook, or "${EVERY_HOOK}" to undo \`disable ${EVERY_HOOK}\``)
  .addOption(new Option('--local', 'for you alone, in this project').conflicts('user'))
  .option('--user', 'in every project that uses the user-wide install')
  .action(async (name: string, whose: Whose) => {
    const target = runningInstall(findRoot()) ?? requireInstall();
    const events = name === EVERY_HOOK ? [] : await ensureWired(target, name, whose);
    const [said, ...warnings] = setEnabled(target, name, true, whose);
    print(`${said}${events.length ? `, and wired it to ${events.join(', ')}` : ''}`, ...warnings);
  });

/** Gives the events that were missing. `--local` leaves a team's settings as they are. */
async function ensureWired(target: Target, name: string, { local }: Whose): Promise<string[]> {
  if (target.isPlugin) return requireScript(target.dir, name).then(() => []);
  requireOwnInstall(target);
  await requireScript(target.dir, name).catch((error) => {
    if (!scriptNames(libraryDir).includes(name)) throw error;
    throw new Error(`${name} is not in this install. Run: ${commandToRun(`add ${name}`, target.dir)}`);
  });
  if (!local || target.scope !== 'project') return wireScript(target, name);
  if (readEntries(target.settingsFile).some(({ names }) => names.includes(name))) return [];
  const add = commandToRun(`add ${name}`, target.dir);
  throw new Error(`${name} is not wired in ${shownPath(target.settingsFile)}, which the team shares. Run: ${add}`);
}
