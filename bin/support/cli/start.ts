/** Runs a command, with what all commands share: `--json`, and the masking of secrets. */
import type { Command } from 'commander';
import { useSecretsOf } from '../../../lib/redaction/known.ts';
import { currentProject } from '../install/target.ts';
import { collectJson, flushJson } from './print.ts';

export async function start(command: Command, args: string[]): Promise<void> {
  // The project's secrets are read only if the command redacts some text.
  useSecretsOf(currentProject);
  addSharedBehaviour(command);
  command.hook('preAction', (_, chosen) => {
    if (chosen.optsWithGlobals().json) collectJson();
  });
  try {
    await command.parseAsync(args, { from: 'user' });
  } finally {
    flushJson();
  }
}

export function addSharedBehaviour(command: Command): void {
  for (const subcommand of command.commands) addSharedBehaviour(subcommand);
  const hasJson = command.options.some(({ long }) => long === '--json');
  if (command.commands.length === 0 && !hasJson) command.option('--json', 'print JSON');
  // An error about an argument quotes it, and a database's URL may hold a password.
  command.configureOutput({ outputError: (text, write) => write(text.replace(/:\/\/.*@/g, '://…@')) });
}
