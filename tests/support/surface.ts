/** The public surface, read from the code. Run as a program, it rewrites the snapshot. */
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import * as z from 'zod/mini';
import groups from '../../bin/commands.json' with { type: 'json' };
import { programOf } from '../../bin/program.ts';
import * as api from '../../lib/index.ts';
import { REPO } from './project.ts';

export const SNAPSHOT = join(REPO, 'fixtures', 'surface.txt');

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
export const commands = commandsUnder(programOf(modules.map((each) => each.default)), 'hookline');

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

export const surface = [
  ...commands.flatMap(({ name, flags }) => [`command ${name}`, ...flags.map((flag) => `flag ${name} ${flag}`)]),
  ...hooks.flatMap(({ name, options, slash }) => [
    `script ${name}`,
    ...Object.keys(options).map((option) => `option ${name} ${option}`),
    ...slash.map((command) => `command /${command}`),
  ]),
  ...Object.keys(api).map((name) => `export ${name}`),
].sort();

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(SNAPSHOT, `${surface.join('\n')}\n`);
