/** A session's figures, from its log file or from a database. */
import { newCursor } from '../../../lib/files/records.ts';
import { asFields, asList, asNumber, asText, type Fields } from '../../../lib/values.ts';
import { entriesOf, fileChangedBy, sessionIdOf } from './logs.ts';
import { sum } from './statistics.ts';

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

/** `count` entries of one kind. The line counts in `entry`, and `activeMs`, are their sums. */
export interface EntryGroup {
  entry: Fields;
  count: number;
  activeMs: number;
  files: string[];
}

/** One file is one session, however often it was resumed. */
export function summarize(file: string): { row?: SessionRow; damaged: number } {
  const cursor = newCursor();
  const [first] = entriesOf(file);
  function* groups(): Generator<EntryGroup> {
    for (const { entry, activeMs } of entriesOf(file, cursor))
      yield { entry, count: 1, activeMs, files: [fileChangedBy(entry)] };
  }
  const row = rowOf(sessionIdOf(file, first?.entry ?? {}), first?.time ?? 0, groups());
  return { row: first && row, damaged: cursor.damaged };
}

export function laneOf({ model_lane, model_name }: Fields = {}): Pick<SessionRow, 'lane' | 'model'> {
  return { lane: asText(model_lane) || null, model: asText(model_name) || null };
}

/** What an entry is counted as. */
function kindOf({ type, ok, source, action, corrected }: Fields): unknown {
  if (type === 'tool_use' && ok === false) return 'failed tool';
  if (type === 'session_start' && source === 'compact') return 'start after compaction';
  if (type === 'session_outcome' && corrected) return 'corrected outcome';
  return type === 'hook' ? `hook ${action}` : type;
}

/** By kind, the number of entries and the last one. */
function totalsOf(groups: Iterable<EntryGroup>) {
  const counts = new Map<unknown, number>();
  const last = new Map<unknown, Fields>();
  const edits = { lines_added: 0, lines_removed: 0, files: new Set<string>() };
  let activeMs = 0;
  for (const { entry, count, files, activeMs: elapsed } of groups) {
    const kind = kindOf(entry);
    counts.set(kind, (counts.get(kind) ?? 0) + count);
    last.set(kind, entry);
    if (entry.model_lane) last.set('in a lane', entry);
    activeMs += elapsed;
    if (entry.type !== 'tool_use') continue;
    edits.lines_added += asNumber(entry.lines_added);
    edits.lines_removed += asNumber(entry.lines_removed);
    for (const path of files.filter(Boolean)) edits.files.add(path);
  }
  return { counts, last, edits, activeMs };
}

export function rowOf(session_id: string, startedAt: number, groups: Iterable<EntryGroup>): SessionRow {
  const { counts, last, edits, activeMs } = totalsOf(groups);
  const times = (kind: string): number => counts.get(kind) ?? 0;
  const [judged, corrected, run] = ['session_outcome', 'corrected outcome', 'experiment_run'].map((kind) =>
    last.get(kind),
  );
  const changed = new Set([...edits.files, ...asList(asFields(judged?.evidence).files_changed).map(asText)]);
  const usage = Object.values(asFields(judged?.usage)).map(asNumber);
  return {
    session_id,
    ...laneOf(last.get('in a lane')),
    started_at: new Date(startedAt).toISOString(),
    outcome: asText(corrected?.outcome) || outcomeOfRun(run) || asText(judged?.outcome) || 'unknown',
    // The log of a run that timed out ends early, and a lane can switch the hooks off.
    active_seconds: typeof run?.seconds === 'number' ? run.seconds : Math.round(activeMs / 100) / 10,
    tokens: usage.length ? sum(usage) : null,
    tool_calls: times('tool_use') + times('failed tool'),
    tool_failures: times('failed tool'),
    compactions: times('start after compaction'),
    // An experiment's diff also has what shell commands changed.
    files_changed: run ? asNumber(run.files_changed) : changed.size,
    lines_added: asNumber((run ?? edits).lines_added),
    lines_removed: asNumber((run ?? edits).lines_removed),
    hook_injections: times('hook inject'),
    hook_denials: times('hook deny'),
    hook_blocks: times('hook block'),
    hook_failures: times('hook fail'),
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
