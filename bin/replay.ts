import { existsSync } from 'node:fs';
import { Command } from 'commander';
import { execa } from 'execa';
import { hookEnvironment } from '../lib/clients/claude-code/settings.ts';
import { newCursor, readRecords } from '../lib/files/records.ts';
import { REPLAY_VARIABLE } from '../lib/runtime/last-event.ts';
import { commandsFor, subjectOf } from '../lib/runtime/wiring.ts';
import { oneLine, plural } from '../lib/text.ts';
import { asFields, asText, type Fields, parseFields } from '../lib/values.ts';
import { print, wrap } from './support/cli/print.ts';
import { findRoot, requireInstall } from './support/install/target.ts';

export default new Command('replay')
  .description("play recorded events through the project's hooks and show each answer")
  .argument('<events>', 'a file with one event as JSON on each line')
  .action(async (file: string) => {
    if (!existsSync(file)) throw new Error(`There is no file ${file}`);
    const root = findRoot();
    requireInstall(root);
    const cursor = newCursor();
    const records = [...readRecords(file, cursor)];
    const events = records.filter((record) => record.hook_event_name);
    cursor.damaged += records.length - events.length;
    if (events.length === 0)
      throw new Error(`${file} holds no events. Each line must be JSON with a "hook_event_name".`);

    for (const event of events) {
      print(`● ${event.hook_event_name} ${oneLine(subjectOf(event), 80)}`.trimEnd());
      print(...(await answersTo(event, root)).map((line) => `    ${line}`.trimEnd()));
    }
    if (cursor.damaged) print(`Skipped ${plural(cursor.damaged, 'line')} that held no event.`);
  });

/** What the project's hooks say to an event, as lines. */
export async function answersTo(event: Fields, root: string): Promise<string[]> {
  // This process stands in for the client.
  const env = { ...hookEnvironment(root, process.pid), [REPLAY_VARIABLE]: '1' };
  const options = { cwd: root, env, input: JSON.stringify(event), reject: false };
  const commands = commandsFor(event, root, requireInstall(root).settingsFile);
  return (await Promise.all(commands.map((args) => execa(process.execPath, args, options)))).flatMap(describe);
}

function describe({ stdout, stderr }: { stdout: string; stderr: string }): string[] {
  const output = parseFields(stdout);
  const specific = asFields(output?.hookSpecificOutput);
  const parts = {
    'to the model': specific.additionalContext,
    'to the summary request': !output && stdout,
    denied: specific.permissionDecisionReason,
    [output?.decision === 'block' ? 'blocked' : 'approved']: output?.reason,
    'to the user': output?.systemMessage,
    warning: stderr,
  };
  const quoted = (text: string): string[] => wrap(text, 74).map((line) => `│ ${line}`);
  return Object.entries(parts).flatMap(([label, text]) => (text ? [`${label}:`, ...quoted(asText(text))] : []));
}
