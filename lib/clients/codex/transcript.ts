/** Reads Codex's transcripts, which it calls rollouts. Each thread has one, and a subagent is a thread. */
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { jsonlFilesUnder, newCursor, readRecords, skimRecords } from '../../files/records.ts';
import { asFields, asList, asNumber, asText, type Fields } from '../../values.ts';
import { contentText } from '../claude-code/tools.ts';
import type { Call, Status, Step } from '../claude-code/transcript.ts';

/** The exit codes of a command that Codex has killed. */
const KILLED: unknown[] = [137, -1];

export const rolloutStore = (): string => join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'sessions');
export const isRollout = (file: string): boolean => basename(file).startsWith('rollout-');

/** What a rollout's first record says of its thread. */
export function threadOf(rollout: string): { id: string; isSubagent: boolean; isHeadless: boolean } {
  const [first] = readRecords(rollout);
  const { id, source } = asFields(first?.payload);
  return { id: asText(id), isSubagent: Boolean(asFields(source).subagent), isHeadless: source === 'exec' };
}

/** A rollout names its agents' threads, and a file's name ends with its thread's id. */
export function subagentRollouts(rollout: string): string[] {
  const found = new Set([rollout]);
  const skim = (line: Buffer): Fields[] | undefined => (line.includes('"agent_thread_id"') ? undefined : []);
  let stored: string[] | undefined;
  for (const file of found) {
    for (const { payload } of skimRecords(file, newCursor(), skim)) {
      const { kind, agent_thread_id: id } = asFields(asFields(payload).item);
      // The store has a folder for each year, month and day.
      stored ??= jsonlFilesUnder(join(rollout, '../../../..'));
      if (kind === 'started') found.add(stored.find((each) => each.endsWith(`-${id}.jsonl`)) ?? rollout);
    }
  }
  return [...found].slice(1);
}

/** Codex rejects a slash command that it does not know, and passes this one on. */
export const withSlashCommand = (prompt: string): string => prompt.replace(/^\$(?=remember(?:[\s:,]|$))/, '/');

export function rolloutSteps({ timestamp, type, payload, isSidechain }: Fields): Step[] {
  const common = { at: asText(timestamp), inSubagent: isSidechain === true };
  const { usage, response_id, item, started_at_ms } = asFields(payload);
  if (type === 'token_usage_record')
    return [{ ...common, kind: 'usage', messageId: asText(response_id), tokens: tokensOf(asFields(usage)) }];
  if (asFields(payload).type !== 'item_completed') return [];

  const { type: kind, id, content } = asFields(item);
  const text = contentText(content).trim();
  if (kind === 'UserMessage') return [{ ...common, kind: 'prompt', text: withSlashCommand(text), isQueued: false }];
  if (kind === 'AgentMessage') return [{ ...common, kind: 'reply', text }];
  const at = started_at_ms ? new Date(asNumber(started_at_ms)).toISOString() : common.at;
  return callsIn(asFields(item)).flatMap(({ status, text, ...made }): Step[] => {
    const call = { ...made, id: asText(id), at };
    return [
      { ...common, kind: 'call', call },
      { ...common, kind: 'result', call, status, text, details: {} },
    ];
  });
}

/** In the order of `TOKEN_FIELDS`. Codex counts cached tokens within the input too. */
function tokensOf({ input_tokens, output_tokens, cached_input_tokens, cache_write_input_tokens }: Fields): number[] {
  const [read, written] = [asNumber(cached_input_tokens), asNumber(cache_write_input_tokens)];
  return [asNumber(input_tokens) - read - written, asNumber(output_tokens), read, written];
}

function callsIn(item: Fields): (Omit<Call, 'id'> & { status: Status; text: string })[] {
  if (item.type === 'FileChange') {
    const status = item.status === 'completed' ? 'ok' : 'refused';
    const changes = Object.entries(asFields(item.changes));
    const paths = changes.flatMap(([path, change]) => [path, asText(asFields(change).move_path)]).filter(Boolean);
    return paths.map((file_path) => ({ name: 'Edit', input: { file_path }, status, text: '' }));
  }
  if (item.type !== 'CommandExecution') return [];
  const { command, exit_code, aggregated_output } = item;
  const cwd = asText(item.cwd).replace(/^file:.*/, (url) => fileURLToPath(url));
  const call = { name: 'Bash', input: { command: asList(command).at(-1) }, cwd };
  const output = asText(aggregated_output).trim();
  if (exit_code === 0) return [{ ...call, status: 'ok', text: output }];
  // A command that was not approved has no exit code. Codex kills one that still runs when it exits.
  const status = exit_code && !KILLED.includes(exit_code) ? 'failed' : 'refused';
  return [{ ...call, status, text: `Exit code ${exit_code}\n${output}`.trim() }];
}
