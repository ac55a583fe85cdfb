/** A session's figures, from its log file or from a database. */
import { newCursor } from '../../../lib/files/records.ts';
import { asFields, asList, asNumber, asText, type Fields } from '../../../lib/values.ts';
import { entriesOf, fileChangedBy, sessionIdOf, type TimedEntry } from './logs.ts';

export interface SessionRow {
  session_id: string;
  /** Only a database knows these two. */
  project?: string;
  machine?: string;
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
  /** The name of the experiment's task, else the manifest's `task_id`. */
  task: string | null;
  /** What the client said that an experiment's run cost; `null` if it did not. */
  cost_usd: number | null;
  cost_guessed: boolean;
  tests_weakened: boolean;
  timed_out: boolean;
}

/** What a session's entries add up to. */
interface Totals {
  lane: string | null;
  model: string | null;
  activeMs: number;
  counts: Record<'tool_calls' | 'tool_failures' | 'compactions' | 'lines_added' | 'lines_removed', number>;
  hooks: Record<HookCount, number>;
  /** What the edit tools changed. */
  files: Set<string>;
  /** The latest outcome of the hook and of the user, and the experiment's result. */
  last: Partial<Record<'judged' | 'corrected' | 'run', Fields>>;
}

/** `count` entries of one kind. The line counts in `entry`, and `activeMs`, are their sums. */
export interface EntryGroup {
  entry: Fields;
  count: number;
  activeMs: number;
  files: string[];
}

type HookCount = 'hook_injections' | 'hook_denials' | 'hook_blocks' | 'hook_failures';

const HOOK_COUNTS = new Map<unknown, HookCount>([
  ['inject', 'hook_injections'],
  ['deny', 'hook_denials'],
  ['block', 'hook_blocks'],
  ['fail', 'hook_failures'],
]);

/** One file is one session, however often it was resumed. */
export function summarize(file: string): { row?: SessionRow; damaged: number } {
  const cursor = newCursor();
  const totals = newTotals();
  let first: TimedEntry | undefined;
  for (const timed of entriesOf(file, cursor)) {
    first ??= timed;
    addEntries(totals, { entry: timed.entry, count: 1, activeMs: timed.activeMs, files: [fileChangedBy(timed.entry)] });
  }
  return { row: first && rowOf(sessionIdOf(file, first.entry), first.time, totals), damaged: cursor.damaged };
}

export function newTotals(): Totals {
  return {
    lane: null,
    model: null,
    activeMs: 0,
    counts: { tool_calls: 0, tool_failures: 0, compactions: 0, lines_added: 0, lines_removed: 0 },
    hooks: { hook_injections: 0, hook_denials: 0, hook_blocks: 0, hook_failures: 0 },
    files: new Set(),
    last: {},
  };
}

export function addEntries(totals: Totals, group: EntryGroup): void {
  const { entry, count } = group;
  const { type } = entry;
  totals.activeMs += group.activeMs;
  if (entry.model_lane) Object.assign(totals, laneOf(entry));
  if (type === 'tool_use') addToolUses(totals, group);
  if (type === 'session_start' && entry.source === 'compact') totals.counts.compactions += count;
  if (type === 'session_outcome') totals.last[entry.corrected ? 'corrected' : 'judged'] = entry;
  if (type === 'experiment_run') totals.last.run = entry;
  const hookCount = type === 'hook' && HOOK_COUNTS.get(entry.action);
  if (hookCount) totals.hooks[hookCount] += count;
}

export function laneOf({ model_lane, model_name }: Fields): Pick<Totals, 'lane' | 'model'> {
  return { lane: asText(model_lane) || null, model: asText(model_name) || null };
}

function addToolUses({ counts, files }: Totals, { entry, count, files: changed }: EntryGroup): void {
  counts.tool_calls += count;
  counts.lines_added += asNumber(entry.lines_added);
  counts.lines_removed += asNumber(entry.lines_removed);
  if (entry.ok === false) counts.tool_failures += count;
  for (const path of changed) if (path) files.add(path);
}

export function rowOf(session_id: string, startedAt: number, totals: Totals): SessionRow {
  const { lane, model, activeMs, counts, hooks, files, last } = totals;
  const { judged, corrected, run } = last;
  const changed = new Set([...files, ...asList(asFields(judged?.evidence).files_changed).map(asText)]);
  // The log of a run that timed out ends early, and a lane can switch the hooks off.
  const seconds = typeof run?.seconds === 'number' ? run.seconds : Math.round(activeMs / 100) / 10;
  const usage = Object.values(asFields(judged?.usage)).map(asNumber);
  return {
    session_id,
    lane,
    model,
    started_at: new Date(startedAt).toISOString(),
    outcome: asText(corrected?.outcome) || outcomeOfRun(run) || asText(judged?.outcome) || 'unknown',
    active_seconds: seconds,
    tokens: usage.length ? usage.reduce((sum, count) => sum + count) : null,
    tool_calls: counts.tool_calls,
    tool_failures: counts.tool_failures,
    compactions: counts.compactions,
    // An experiment's diff also has what shell commands changed.
    files_changed: run ? asNumber(run.files_changed) : changed.size,
    lines_added: asNumber((run ?? counts).lines_added),
    lines_removed: asNumber((run ?? counts).lines_removed),
    ...hooks,
    task: asText(run?.task_name) || asText((run ?? judged)?.task_id) || null,
    cost_usd: typeof run?.cost_usd === 'number' ? run.cost_usd : null,
    cost_guessed: run?.cost_guessed === true,
    tests_weakened: run?.tests_weakened === true,
    timed_out: run?.timed_out === true,
  };
}

function outcomeOfRun({ tests_weakened, check_passed }: Fields = {}): string | undefined {
  if (tests_weakened === true || check_passed === false) return 'failed';
  return check_passed === true ? 'succeeded' : undefined;
}
