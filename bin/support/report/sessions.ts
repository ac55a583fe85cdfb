/** A session's figures, from its log file or from a database. */
import { asFields, asList, asNumber, asText, type Fields } from '../../../lib/values.ts';
import { fileChangedBy } from './logs.ts';
import { addChars, NO_CHARS } from './savings.ts';
import { sum } from './statistics.ts';

/** `null` is unknown. Only a database knows the project and the machine. */
export type SessionRow = ReturnType<typeof rowOf> & { project?: string; machine?: string };

/** `count` entries of one kind. The counts of lines and characters in `entry`, and `activeMs`, are their sums. */
export interface EntryGroup {
  entry: Fields;
  count?: number;
  activeMs: number;
  /** The files that they changed. */
  files?: string[];
}

export function laneOf({ model_lane, model_name }: Fields = {}): Record<'lane' | 'model', string | null> {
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
  const chars = { ...NO_CHARS };
  // Ralph commits from a hook, so the transcript does not show its commits.
  const ralphCommits: string[] = [];
  let activeMs = 0;
  for (const { entry, count = 1, files = [fileChangedBy(entry)], activeMs: elapsed } of groups) {
    const kind = kindOf(entry);
    counts.set(kind, (counts.get(kind) ?? 0) + count);
    last.set(kind, entry);
    if (entry.model_lane) last.set('in a lane', entry);
    activeMs += elapsed;
    addChars(chars, entry);
    if (kind === 'ralph_verdict' && entry.commit)
      ralphCommits.push(`${asText(entry.commit).slice(0, 7)} ${entry.title ?? `Ralph task ${entry.task}`}`);
    if (entry.type !== 'tool_use') continue;
    edits.lines_added += asNumber(entry.lines_added);
    edits.lines_removed += asNumber(entry.lines_removed);
    for (const path of files) if (path) edits.files.add(path);
  }
  return { counts, last, edits, chars, ralphCommits, activeMs };
}

/** One log is one session, however often it was resumed. */
export function rowOf(session_id: string, startedAt: number, groups: Iterable<EntryGroup>) {
  const { counts, last, edits, chars, ralphCommits, activeMs } = totalsOf(groups);
  const times = (kind: string): number => counts.get(kind) ?? 0;
  const judged = last.get('session_outcome');
  const run = last.get('experiment_run');
  const evidence = asFields(judged?.evidence);
  const changed = new Set([...edits.files, ...asList(evidence.files_changed).map(asText)]);
  const usage = Object.values(asFields(judged?.usage)).map(asNumber);
  const commits = [...asList(evidence.commits).map(asText), ...ralphCommits];
  return {
    session_id,
    ...laneOf(last.get('in a lane')),
    started_at: new Date(startedAt).toISOString(),
    outcome:
      asText(last.get('corrected outcome')?.outcome) || outcomeOfRun(run) || asText(judged?.outcome) || 'unknown',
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
    ...chars,
    commits: evidence.commits || commits.length ? commits : null,
    client: asText(last.get('session_start')?.client) || null,
    // The log does not have it.
    goal: null as string | null,
  };
}

/** Nothing if the experiment's run had no check. */
export function outcomeOfRun({ tests_weakened, check_passed }: Fields = {}): string | undefined {
  if (tests_weakened === true || check_passed === false) return 'failed';
  return check_passed === true ? 'succeeded' : undefined;
}
