/** What Claude Code passes to the command of its status line. */
import { fstatSync } from 'node:fs';
import { readInput } from '../../runtime/stdio.ts';
import { asFields, asText, parseFields } from '../../values.ts';

/** Both are empty when a person runs the command at a terminal. */
export async function readStatusLineInput(): Promise<{ session: string; root: string }> {
  const input = fstatSync(0).isCharacterDevice() ? undefined : parseFields(await readInput());
  return { session: asText(input?.session_id), root: asText(asFields(input?.workspace).project_dir) };
}
