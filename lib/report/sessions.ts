/** Sums up session logs, ours and those of other tools in the same format, without holding them in memory. */
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { newCursor, readRecords } from '../files/records.ts';
import { editedFile, isAgentTool } from '../tools.ts';
import { asFields, asList, asNumber, asText, type Fields } from '../values.ts';

export interface SessionRow {
  session_id: string;
  lane: string | null;
  model: string | null;
  started_at: string;
  outcome: string;
  active_seconds: number;
  /** Input, output and cache tokens together; `null` if the log does not say. */
  tokens: number | null;
  tool_calls: number;
  tool_failures: number;
  compactions: number;
  files_changed: number;
  lines_added: number;
  lines_removed: number;
  hook_injections: number;
  hook_denials: number;
  hook_blocks: number;
  hook_failures: number;
}

/** One thing on a timeline, in seconds of active time. */
export interface Mark {
  kind: 'tool' | 'failed tool' | 'agent' | 'compaction' | 'denial';
  from: number;
  to: number;
  label: string;
}

/** A longer gap between two entries is the user being away. */
const IDLE_MS = 5 * 60_000;
const HOOK_COUNTS: Partial<Record<string, 'hook_injections' | 'hook_denials' | 'hook_blocks' | 'hook_failures'>> = {
  inject: 'hook_injections',
  deny: 'hook_denials',
  block: 'hook_blocks',
  fail: 'hook_failures',
};

/** One file is one session, however often it was resumed. `onMark` gets its timeline. */
export function summarize(file: string, onMark?: (mark: Mark) => void): { row?: SessionRow; damaged: number } {
  const counts = { tool_calls: 0, tool_failures: 0, compactions: 0, lines_added: 0, lines_removed: 0 };
  const hooks = { hook_injections: 0, hook_denials: 0, hook_blocks: 0, hook_failures: 0 };
  const [cursor, files, launches] = [newCursor(), new Set<string>(), new Map<unknown, number>()];
  const last: Partial<Record<'first' | 'lane' | 'judged' | 'corrected' | 'run', Fields>> = {};
  let [activeMs, previous] = [0, Number.NaN];

  for (const entry of readRecords(file, cursor)) {
    const time = Date.parse(asText(entry.timestamp));
    if (!entry.type || Number.isNaN(time)) {
      cursor.damaged++;
      continue;
    }
    const { type, source, action, tool_name } = entry;
    last.first ??= entry;
    if (entry.model_lane) last.lane = entry;
    const took = asNumber(entry.duration_ms);
    const isLate =
      (type === 'session_start' && source !== 'compact') ||
      entry.reason === 'killed' ||
      entry.corrected ||
      entry.late ||
      type === 'experiment_run';
    if (!isLate && time > previous) activeMs += time - previous - took > IDLE_MS ? took : time - previous;
    previous = type === 'session_end' ? Number.NaN : time;

    const mark = (kind: Mark['kind'], label: unknown, from = Math.max(0, activeMs - took)): void =>
      onMark?.({ kind, from: from / 1000, to: activeMs / 1000, label: `${label} ${asText(entry.summary)}`.trim() });
    if (type === 'tool_use') {
      const isFailure = entry.ok === false;
      counts.tool_calls++;
      counts.tool_failures += Number(isFailure);
      counts.lines_added += asNumber(entry.lines_added);
      counts.lines_removed += asNumber(entry.lines_removed);
      const path =
        !isFailure &&
        editedFile(asText(tool_name), { file_path: asFields(entry.tool_input).file_path ?? entry.summary });
      if (path) files.add(path);
      mark(isFailure ? 'failed tool' : isAgentTool(asText(tool_name)) ? 'agent' : 'tool', tool_name);
      // A background agent shows only through its own tool calls.
      if (entry.agent_id && onMark) mark('agent', entry.agent_type, launches.get(entry.agent_id));
      if (entry.agent_id && onMark) launches.set(entry.agent_id, activeMs);
    } else if (type === 'hook') {
      const counter = HOOK_COUNTS[asText(action)];
      if (counter) hooks[counter]++;
      if (action === 'deny' || action === 'block') mark('denial', entry.hook, activeMs);
    } else if (type === 'session_start' && source === 'compact') {
      counts.compactions++;
      mark('compaction', 'Compaction');
    } else if (type === 'session_outcome') {
      last[entry.corrected ? 'corrected' : 'judged'] = entry;
    } else if (type === 'experiment_run') {
      last.run = entry;
    }
  }

  const { first, lane, judged, corrected, run } = last;
  const damaged = cursor.damaged + Number(cursor.offset < statSync(file).size - 2);
  if (!first) return { damaged };
  for (const path of asList(asFields(judged?.evidence).files_changed)) files.add(asText(path));
  const checked = typeof run?.check_passed === 'boolean' && (run.check_passed ? 'succeeded' : 'failed');
  const usage = Object.values(asFields(judged?.usage)).map(asNumber);
  const row: SessionRow = {
    session_id: asText(first.session_id) || basename(file, '.jsonl').slice('session_'.length),
    lane: asText(lane?.model_lane) || null,
    model: asText(lane?.model_name) || null,
    started_at: new Date(asText(first.timestamp)).toISOString(),
    outcome: asText(corrected?.outcome) || checked || asText(judged?.outcome) || 'unknown',
    active_seconds: Math.round(activeMs / 100) / 10,
    tokens: usage.length ? usage.reduce((sum, count) => sum + count) : null,
    tool_calls: counts.tool_calls,
    tool_failures: counts.tool_failures,
    compactions: counts.compactions,
    // An experiment's diff also has what shell commands changed.
    files_changed: run ? asNumber(run.files_changed) : files.size,
    lines_added: asNumber((run ?? counts).lines_added),
    lines_removed: asNumber((run ?? counts).lines_removed),
    ...hooks,
  };
  return { row, damaged };
}
