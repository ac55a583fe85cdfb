import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import { libraryDir } from '../lib/project.ts';
import { accepts } from '../lib/runtime/envelope.ts';
import { EVENT_NAMES, type EventName } from '../lib/runtime/events.ts';
import { commandToRun, print, shownPath } from './support/cli/print.ts';
import { requireOwnInstall, writeOwnFile } from './support/install/files.ts';
import { scriptFile, scriptNames } from './support/install/scripts.ts';
import { wireScript } from './support/install/switch.ts';
import { requireInstall } from './support/install/target.ts';

export default new Command('new')
  .description('write a working hook script and wire it in')
  .argument('<name>', 'in lower case, with hyphens')
  .addOption(new Option('--event <event>', 'the event that it handles').choices(EVENT_NAMES).default('SessionStart'))
  .action(async (name: string, { event }: { event: EventName }) => {
    if (!/^[a-z][a-z0-9-]*$/.test(name)) throw new Error(`"${name}" must be lower-case letters, digits and hyphens.`);
    if (event === 'WorktreeCreate')
      throw new Error('A script at WorktreeCreate must make the worktree itself. Write it by hand, and run enable.');
    const target = requireInstall();
    requireOwnInstall(target);
    const file = scriptFile(target.dir, name);
    if (existsSync(file) || scriptNames(libraryDir).includes(name)) {
      throw new Error(`There is already a hook named ${name}.`);
    }
    writeOwnFile(target, file, template(name, event));
    await wireScript(target, name);
    print(
      `Created ${shownPath(file)} and wired it to ${event}. An edit takes effect at the next event.`,
      `Try it: echo '{"prompt":"hi","tool_name":"Read"}' | ${commandToRun(`run ${name}`, target.dir)}`,
    );
  });

function template(name: string, event: EventName): string {
  // Context at a stop would keep the model going.
  const answer = accepts(event, 'inject') && !event.endsWith('Stop') ? 'context' : 'notice';
  return `#!/usr/bin/env -S npx tsx
/** Says hello at ${event}. */
import * as z from 'zod/mini';
import { ${[answer, 'defineHook'].sort().join(', ')} } from '../lib/index.ts';

export default defineHook(import.meta, {
  // Set these in .claude/hookline.json: { "${name}": { "message": "…" } }
  options: { message: z._default(z.string(), 'Hello from ${name}.') },

  // Return context(text) for the model, notice(text) for the user, deny(reason), block(reason), or nothing.
  ${event}(_event, { options }) {
    return ${answer}(options.message);
  },
});
`;
}
