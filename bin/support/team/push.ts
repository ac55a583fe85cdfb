/**
 * Sends logs to the database, which alone remembers how far each has come. An entry's key is its log and its number
 * there, and a batch is stored with its progress in one statement. So pushes can overlap, or be killed at any moment.
 */
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { newCursor } from '../../../lib/files/records.ts';
import type { Fields } from '../../../lib/values.ts';
import { entriesOf, sessionIdOf, type TimedEntry } from '../report/logs.ts';
import { laneOf } from '../report/sessions.ts';
import type { Database } from './connection.ts';
import { columnsOf, pathHider, storableJson, wholeOf } from './rows.ts';

export interface Push {
  database: Database;
  project: string;
  machine: string;
  /** Whether to send each entry whole, with its commands and paths. */
  withText: boolean;
  /** Called when a batch is stored. */
  onStored(entries: number): void;
}

interface Log {
  id: string;
  file: string;
  session_id: string;
  time: number;
}

/** How much of a log the database has. */
interface Progress {
  id: string;
  entries: number;
  whole_entries: number;
  last_digest: string;
  /** The size of the file, or 0 if it was not sent to its end. */
  bytes: number;
}

const BATCH_ENTRIES = 5000;
const BATCH_CHARS = 4_000_000;
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** Gives the files that were left out because they no longer hold what was pushed from them. */
export async function pushLogs(push: Push, files: string[]): Promise<string[]> {
  const logs = files.flatMap((file) => identify(push, file) ?? []);
  const known = await push.database.query<Progress>(
    `SELECT id, entries::float8, whole_entries::float8, last_digest, bytes::float8
     FROM hookline.sessions WHERE id = ANY($1::uuid[])`,
    [logs.map(({ id }) => id)],
  );
  const progress = new Map(known.map((each) => [each.id.replaceAll('-', ''), each]));
  const rewritten: string[] = [];
  for (const log of logs) {
    const isSent = await pushLog(push, log, progress.get(log.id));
    if (!isSent) rewritten.push(log.file);
  }
  return rewritten;
}

/** A log is known by its first entry, so a copy of it adds nothing. Only a UUID is unique beyond its own project. */
function identify({ project, machine }: Push, file: string): Log | undefined {
  const [first] = entriesOf(file);
  if (!first) return undefined;
  const session_id = sessionIdOf(file, first.entry);
  const scope = UUID.test(session_id) ? [] : [project, machine];
  return { id: digestOf([...scope, session_id, first.entry]), file, session_id, time: first.time };
}

const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);

async function pushLog(push: Push, log: Log, before?: Progress): Promise<boolean> {
  const bytes = statSync(log.file, { throwIfNoEntry: false })?.size ?? 0;
  const alreadySent = (push.withText ? before?.whole_entries : before?.entries) ?? 0;
  if (before?.bytes === bytes && alreadySent === before.entries) return true;
  if (before && isRewritten(log.file, before)) return false;

  // The entries that were sent are read too, since the clock and the files' aliases start at the first.
  const cursor = newCursor();
  const hide = pathHider();
  const batch = newBatch(push, log);
  let number = 0;
  for (const timed of entriesOf(log.file, cursor)) {
    if (batch.isFull()) await batch.store({ bytes: 0, damaged_lines: cursor.damaged });
    batch.note(timed, ++number);
    const columns = columnsOf(timed, hide);
    if (number > alreadySent) batch.add({ number, ...columns, whole: push.withText ? wholeOf(timed) : undefined });
  }
  await batch.store({ bytes, damaged_lines: cursor.damaged });
  return true;
}

/** A log only grows. One that has not come as far as the database is an older copy. */
function isRewritten(file: string, { entries, last_digest }: Progress): boolean {
  let number = 0;
  for (const { entry } of entriesOf(file)) if (++number === entries) return digestOf(entry) !== last_digest;
  return false;
}

interface Batch {
  /** Takes note of an entry, whether or not it is to be sent. */
  note(timed: TimedEntry, number: number): void;
  add(row: Fields): void;
  isFull(): boolean;
  store(file: { bytes: number; damaged_lines: number }): Promise<void>;
}

function newBatch({ database, project, machine, withText, onStored }: Push, { id, session_id, time }: Log): Batch {
  let rows: string[] = [];
  let chars = 0;
  let lane = {};
  let last = { entry: {}, number: 0 };
  return {
    note({ entry }, number) {
      last = { entry, number };
      if (entry.model_lane) lane = laneOf(entry);
    },
    add(row) {
      const json = storableJson(row);
      rows.push(json);
      chars += json.length;
    },
    isFull: () => rows.length >= BATCH_ENTRIES || chars >= BATCH_CHARS,
    async store(file) {
      const sent = {
        entries: last.number,
        whole_entries: withText ? last.number : 0,
        last_digest: digestOf(last.entry),
      };
      const session = { id, project, machine, session_id, time, ...lane, ...sent, ...file };
      const [stored] = await database.query<{ count: string }>(STORE, [storableJson([session]), `[${rows}]`]);
      onStored(Number(stored?.count));
      rows = [];
      chars = 0;
    },
  };
}

/** The session's row is written first: its lock makes pushers of the same log take turns. */
const STORE = `
WITH progress AS (
  INSERT INTO hookline.sessions AS old
    (id, project, machine, session_id, lane, model, started_at, damaged_lines, entries, whole_entries, last_digest, bytes)
  SELECT id, project, machine, session_id, lane, model, to_timestamp(time / 1000), damaged_lines, entries, whole_entries,
    last_digest, bytes
  FROM jsonb_to_recordset($1::jsonb) AS given (
    id uuid, project text, machine text, session_id text, lane text, model text, time float8, damaged_lines integer,
    entries integer, whole_entries integer, last_digest text, bytes bigint)
  ON CONFLICT (id) DO UPDATE SET
    whole_entries = greatest(old.whole_entries, excluded.whole_entries),
    entries = greatest(old.entries, excluded.entries),
    ${['lane', 'model', 'damaged_lines', 'last_digest', 'bytes']
      .map((name) => `${name} = CASE WHEN excluded.entries < old.entries THEN old.${name} ELSE excluded.${name} END`)
      .join(', ')}
  RETURNING id
), stored AS (
  INSERT INTO hookline.entries AS old
    (session, number, logged_at, type, active_ms, duration_ms, tool_name, ok, file, lines_added, lines_removed, hook,
    action, fields, whole)
  SELECT progress.id, number, to_timestamp(time / 1000), type, active_ms, duration_ms, tool_name, ok, file, lines_added,
    lines_removed, hook, action, fields, whole
  FROM progress, jsonb_to_recordset($2::jsonb) AS given (
    number integer, time float8, type text, active_ms float8, duration_ms float8, tool_name text, ok boolean, file text,
    lines_added float8, lines_removed float8, hook text, action text, fields jsonb, whole jsonb)
  ON CONFLICT (session, number) DO UPDATE SET whole = excluded.whole
    WHERE old.whole IS NULL AND excluded.whole IS NOT NULL
  RETURNING number
)
SELECT count(*) FROM stored`;
