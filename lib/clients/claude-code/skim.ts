/**
 * Most of a transcript's bytes are the contents of files, in results that matter only for having succeeded. Decoding
 * UTF-8 takes three times as long as parsing, and JSON's structure is the same when each byte is taken as a character.
 */

import { asFields, asList, type Fields, parseFields } from '../../values.ts';
import { EDIT_TOOLS } from './tools.ts';
import type { Call } from './transcript.ts';

const FILE_TOOLS: string[] = ['Read', 'Grep', 'Glob', ...EDIT_TOOLS];

/** The record of a file tool's success, without its contents. Nothing if the line holds anything else. */
export function skimResult(line: Buffer, waiting: Call[]): Fields | undefined {
  const ids = waiting.filter(({ name }) => FILE_TOOLS.includes(name)).map(({ id }) => id);
  const record = ids.length > 0 && line.includes('"tool_result"') ? parseFields(line.toString('latin1')) : undefined;
  if (record?.type !== 'user') return undefined;

  const blocks = asList(asFields(record.message).content);
  const { type, tool_use_id, is_error } = asFields(blocks[0]);
  if (blocks.length !== 1 || is_error || !ids.some((id) => id === tool_use_id)) return undefined;
  record.message = { content: [{ type, tool_use_id }] };
  record.toolUseResult = { interrupted: asFields(record.toolUseResult).interrupted };
  return record;
}
