import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { CONFIG_FOLDER } from '../lib/clients/claude-code/paths.cjs';
import { shellRule } from '../lib/clients/claude-code/settings.ts';
import { libraryDir, userConfigDir } from '../lib/project.ts';
import { readEntries } from '../lib/runtime/wiring.ts';
import { commandToRun, print } from './support/cli/print.ts';
import { nodeAdvice } from './support/doctor/programs.ts';
import { wireCodex } from './support/install/codex.ts';
import { worktreeAdvice } from './support/install/committable.ts';
import { adviceFor, loadScripts, requireScript } from './support/install/scripts.ts';
import { namesIn, selectionWith } from './support/install/selection.ts';
import { syncInstall } from './support/install/sync.ts';
import { projectInstall, readReceipt, type Target, targetIn } from './support/install/target.ts';

interface Flags {
  client?: string;
  only?: string;
  local?: boolean;
  user?: boolean;
  dryRun?: boolean;
}

/** The commands that the hooks tell the model to run, apart from `remember`, which writes. */
const READ_ONLY_COMMANDS = ['history', 'handoff show', 'learnings'];

export default new Command('init')
  .description('copy the hooks into a project, install their packages and wire them')
  .argument('[dir]', 'the project', '.')
  .option('--only <names>', 'just these hooks, comma-separated, and those that they need')
  .addOption(new Option('--local', 'for you alone: leave nothing to commit').conflicts('user'))
  .option('--user', 'for all your projects')
  .addOption(new Option('--client <name>', 'wire this client too').choices(['codex']))
  .option('--dry-run', 'say what would be done, and change nothing')
  .action(async (dir: string, flags: Flags) => {
    const target = chooseTarget(resolve(dir), flags);
    if (flags.client && target.scope !== 'project')
      throw new Error('Codex needs an install in the project, made without --local or --user.');
    const asked = flags.only === undefined ? undefined : namesIn(flags.only);
    for (const name of asked ?? []) await requireScript(libraryDir, name);
    const selection = asked ? selectionWith(readReceipt(target), asked) : (flags.client && readReceipt(target)) || {};

    const lines = await syncInstall(target, selection, { dryRun: flags.dryRun });
    if (flags.client) lines.push(...(flags.dryRun ? ['Would wire Codex'] : await wireCodex(target)));
    print(...(lines.length ? lines : ['Hookline is already installed and up to date.']));
    if (flags.dryRun) return;
    for (const line of await adviceFor(target, await loadScripts(target))) print('', line);
    print('', 'Next:', ...(await nextSteps(target, flags)).map((step, index) => `${index + 1}. ${step}`));
  });

async function nextSteps(target: Target, { client }: Flags): Promise<string[]> {
  const rules = READ_ONLY_COMMANDS.map((command) => `     ${JSON.stringify(shellRule(`hookline ${command}`))}`);
  return [
    `Start ${client ? 'Codex and trust its hooks' : 'Claude Code'}. The hooks run from its next session on.`,
    nodeAdvice(),
    `See what is going on: ${commandToRun('status', target.dir)}`,
    `To let Claude look up earlier work unasked, add these to permissions.allow:\n${rules.join(',\n')}`,
    await worktreeAdvice(target),
  ].filter((step) => step !== undefined);
}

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
