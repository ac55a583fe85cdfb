/** What of a log entry leaves the machine. Text is sent only if it is named here, so a new field cannot leak a path. */
import { redactDeep } from '../../../lib/redact.ts';
import { asFields, asList, asNumber, asText, type Fields } from '../../../lib/values.ts';
import { fileChangedBy, type TimedEntry } from '../report/logs.ts';

/** Fields whose text is an id or one of a few words. */
const PLAIN_TEXT = new Set([
  'agent_id',
  'agent_type',
  'client',
  'commit',
  'event',
  'outcome',
  'reason',
  'source',
  'task_id',
  'task_name',
  'tool_use_id',
  'verdict',
]);
const NOT_IN_FIELDS = new Set(['v', 'ok', 'corrected', 'duration_ms', 'lines_added', 'lines_removed']);

/** Stands `#1`, `#2`… in for the paths of one session, so that files can be counted without being named. */
export function pathHider(): (path: string) => string {
  const aliases = new Map<string, string>();
  return (path) => {
    const alias = aliases.get(path) ?? `#${aliases.size + 1}`;
    aliases.set(path, alias);
    return alias;
  };
}

/** The columns of `hookline.entries`, apart from its key and `whole`. What is undefined becomes NULL. */
export function columnsOf({ entry, time, activeMs }: TimedEntry, hide: (path: string) => string): Fields {
  const numberOf = (value: unknown): number | undefined => (value === undefined ? undefined : asNumber(value));
  const path = fileChangedBy(entry);
  const fields = fieldsOf(entry, hide);
  return {
    time,
    type: asText(entry.type),
    active_ms: activeMs,
    duration_ms: numberOf(entry.duration_ms),
    tool_name: asText(entry.tool_name) || undefined,
    ok: typeof entry.ok === 'boolean' ? entry.ok : undefined,
    file: path ? hide(path) : undefined,
    lines_added: numberOf(entry.lines_added),
    lines_removed: numberOf(entry.lines_removed),
    hook: asText(entry.hook) || undefined,
    action: asText(entry.action) || undefined,
    fields: Object.keys(fields).length ? fields : undefined,
  };
}

/** Our logs are redacted already, but another tool's may not be. */
export const wholeOf = ({ entry }: TimedEntry): Fields => redactDeep(entry);

function fieldsOf(entry: Fields, hide: (path: string) => string): Fields {
  const fields: Fields = {};
  for (const [name, value] of Object.entries(entry)) {
    const isFigure = typeof value === 'number' || typeof value === 'boolean';
    const isPlain = typeof value === 'string' && PLAIN_TEXT.has(name);
    if ((isFigure || isPlain) && !NOT_IN_FIELDS.has(name)) fields[name] = value;
  }
  if (entry.corrected) fields.corrected = true;
  if (entry.git_metadata) {
    const { branch, base_commit } = asFields(entry.git_metadata);
    fields.git_metadata = { branch: asText(branch), base_commit: asText(base_commit) || null };
  }
  if (entry.usage) {
    const counts = Object.entries(asFields(entry.usage)).map(([name, count]) => [name, asNumber(count)]);
    fields.usage = Object.fromEntries(counts);
  }
  if (entry.evidence) {
    fields.evidence = { files_changed: asList(asFields(entry.evidence).files_changed).map(asText).map(hide) };
  }
  return fields;
}
