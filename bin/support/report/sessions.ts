/** Sums up session logs, ours and those of other tools in the same format, without holding them in memory. */
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { newCursor, readRecords } from '../../../lib/files/records.ts';
import { editedFile, isAgentTool } from '../../../lib/tools.ts';
import { asFields, asList, asNumber, asText, type Fields } from '../../../lib/values.ts';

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

type OnMark = (mark: Mark) => void;

/** What the entries read so far add up to. */
interface Tally {
  counts: Record<'tool_calls' | 'tool_failures' | 'compactions' | 'lines_added' | 'lines_removed', number>;
  hooks: Record<'hook_injections' | 'hook_denials' | 'hook_blocks' | 'hook_failures', number>;
  files: Set<string>;
  /** The latest entry of each kind that the row is made from. */
  last: Partial<Record<'lane' | 'judged' | 'corrected' | 'run', Fields>>;
  activeMs: number;
  /** When the entry before was written. Absent while the session is not running. */
  previousTime?: number;
  /** The active time of each agent's latest tool call. */
  agentsSeenAt: Map<unknown, number>;
  onMark?: OnMark;
}

/** One file is one session, however often it was resumed. `onMark` gets its timeline. */
export function summarize(file: string, onMark?: OnMark): { row?: SessionRow; damaged: number } {
  const tally = newTally(onMark);
  const cursor = newCursor();
  let first: Fields | undefined;
  for (const entry of readRecords(file, cursor)) {
    const time = Date.parse(asText(entry.timestamp));
    if (!entry.type || Number.isNaN(time)) {
      cursor.damaged++;
      continue;
    }
    first ??= entry;
    advanceClock(tally, entry, time);
    noteEntry(tally, entry);
  }

  const endsInTornLine = cursor.offset < statSync(file).size - 2;
  const damaged = cursor.damaged + (endsInTornLine ? 1 : 0);
  return first ? { row: rowOf(file, first, tally), damaged } : { damaged };
}

function newTally(onMark: OnMark | undefined): Tally {
  return {
    counts: { tool_calls: 0, tool_failures: 0, compactions: 0, lines_added: 0, lines_removed: 0 },
    hooks: { hook_injections: 0, hook_denials: 0, hook_blocks: 0, hook_failures: 0 },
    files: new Set(),
    last: {},
    activeMs: 0,
    agentsSeenAt: new Map(),
    onMark,
  };
}

function advanceClock(tally: Tally, entry: Fields, time: number): void {
  const elapsed = time - (tally.previousTime ?? time);
  tally.previousTime = entry.type === 'session_end' ? undefined : time;
  if (elapsed <= 0 || isLate(entry)) return;
  const took = asNumber(entry.duration_ms);
  const wasIdle = elapsed - took > IDLE_MS;
  tally.activeMs += wasIdle ? took : elapsed;
}

/** The time that led up to such an entry was not spent in the session. */
function isLate({ type, source, reason, corrected, late }: Fields): boolean {
  const isRestart = type === 'session_start' && source !== 'compact';
  return isRestart || type === 'experiment_run' || reason === 'killed' || Boolean(corrected || late);
}

function noteEntry(tally: Tally, entry: Fields): void {
  const { type } = entry;
  if (entry.model_lane) tally.last.lane = entry;
  if (type === 'tool_use') noteToolUse(tally, entry);
  if (type === 'hook') noteHook(tally, entry);
  if (type === 'session_start' && entry.source === 'compact') {
    tally.counts.compactions++;
    mark(tally, entry, 'compaction', 'Compaction');
  }
  if (type === 'session_outcome') tally.last[entry.corrected ? 'corrected' : 'judged'] = entry;
  if (type === 'experiment_run') tally.last.run = entry;
}

function noteToolUse(tally: Tally, entry: Fields): void {
  const { counts, files, agentsSeenAt } = tally;
  const tool = asText(entry.tool_name);
  counts.tool_calls++;
  counts.lines_added += asNumber(entry.lines_added);
  counts.lines_removed += asNumber(entry.lines_removed);
  if (entry.ok === false) {
    counts.tool_failures++;
    mark(tally, entry, 'failed tool', entry.tool_name);
  } else {
    const path = editedFile(tool, { file_path: asFields(entry.tool_input).file_path ?? entry.summary });
    if (path) files.add(path);
    mark(tally, entry, isAgentTool(tool) ? 'agent' : 'tool', entry.tool_name);
  }
  // A background agent shows only through its own tool calls.
  if (entry.agent_id && tally.onMark) {
    mark(tally, entry, 'agent', entry.agent_type, agentsSeenAt.get(entry.agent_id));
    agentsSeenAt.set(entry.agent_id, tally.activeMs);
  }
}

function noteHook(tally: Tally, entry: Fields): void {
  const { action } = entry;
  const counter = HOOK_COUNTS[asText(action)];
  if (counter) tally.hooks[counter]++;
  if (action === 'deny' || action === 'block') mark(tally, entry, 'denial', entry.hook, tally.activeMs);
}

/** A mark ends now. Without `fromMs`, it is as long as the entry took. */
function mark({ activeMs, onMark }: Tally, entry: Fields, kind: Mark['kind'], label: unknown, fromMs?: number): void {
  if (!onMark) return;
  const from = fromMs ?? Math.max(0, activeMs - asNumber(entry.duration_ms));
  onMark({ kind, from: from / 1000, to: activeMs / 1000, label: `${label} ${asText(entry.summary)}`.trim() });
}

function rowOf(file: string, first: Fields, { counts, hooks, files, last, activeMs }: Tally): SessionRow {
  const { lane, judged, corrected, run } = last;
  for (const path of asList(asFields(judged?.evidence).files_changed)) files.add(asText(path));
  const checked = typeof run?.check_passed === 'boolean' && (run.check_passed ? 'succeeded' : 'failed');
  const usage = Object.values(asFields(judged?.usage)).map(asNumber);
  return {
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
}
