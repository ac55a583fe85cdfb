/** The whole command, for its help and for a word that names no subcommand. */
import { Command } from 'commander';
import groups from './commands.json' with { type: 'json' };
import { VERSION } from './support/install/library.ts';

export function programOf(commands: Command[]): Command {
  const program = new Command('hookline').description('Lifecycle hooks for Claude Code').version(VERSION);
  for (const command of commands) {
    const heading = Object.entries(groups).find(([, names]) => names.includes(command.name()))?.[0] ?? '';
    program.addCommand(command.helpGroup(heading));
  }
  return program;
}
