/** The whole command, for its help and for a word that names no subcommand. */
import { Command } from 'commander';
import groups from './commands.json' with { type: 'json' };
import { useProjectSecrets } from './support/cli/known-secrets.ts';
import { VERSION } from './support/install/packages.ts';

/** `leftOut` has each command that a light install lacks, with a hook that brings it, if one does. */
export function programOf(commands: Command[], leftOut: Record<string, string | null> = {}): Command {
  useProjectSecrets();
  const program = new Command('hookline').description('Lifecycle hooks for Claude Code').version(VERSION);
  for (const command of commands) {
    const heading = Object.entries(groups).find(([, names]) => names.includes(command.name()))?.[0] ?? '';
    program.addCommand(command.helpGroup(heading));
  }
  for (const [name, hook] of Object.entries(leftOut)) program.addCommand(standIn(name, hook));
  return program;
}

function standIn(name: string, hook: string | null): Command {
  const way = hook ? `To get it, run add ${hook} from the package` : 'Run it from the package';
  return new Command(name)
    .helpGroup('Not in this install:')
    .description(hook ? `comes with ${hook}` : 'runs from the package')
    .helpOption(false)
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      throw new Error(`${name} is not in this install. ${way}, the way you ran init.`);
    });
}
