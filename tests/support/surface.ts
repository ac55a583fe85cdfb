/** The commands and the hooks, with their flags and options, read from the code. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import groups from '../../bin/commands.json' with { type: 'json' };
import { programOf } from '../../bin/program.ts';
import { addSharedBehaviour } from '../../bin/support/cli/start.ts';
import { REPO } from './project.ts';

function commandsUnder(parent, prefix) {
  return parent.commands.flatMap((command) => {
    const name = `${prefix} ${command.name()}`;
    return [{ name, flags: command.options.map(({ long }) => long) }, ...commandsUnder(command, name)];
  });
}

const modules = await Promise.all(
  Object.values(groups)
    .flat()
    .map((name) => import(`../../bin/${name}.ts`)),
);
const program = programOf(modules.map((each) => each.default));
addSharedBehaviour(program);
export const commands = commandsUnder(program, 'hookline');

export const hooks = await Promise.all(
  readdirSync(join(REPO, 'hooks')).map(async (file) => {
    const { default: hook } = await import(`../../hooks/${file}`);
    return {
      name: file.replace('.ts', ''),
      options: z.parse(z.object(hook.options ?? {}), {}),
      slash: Object.keys(hook.slashCommands ?? {}),
    };
  }),
);
