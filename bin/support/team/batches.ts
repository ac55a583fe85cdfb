/** Stores entries in batches, each with its session's row. The next batch is filled while the server stores one. */
import type { Fields } from '../../../lib/values.ts';
import type { Database } from './connection.ts';

const MAX_ENTRIES = 5000;
const MAX_CHARS = 4_000_000;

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

export interface Batches {
  add(entry: Fields): void;
  isFull(): boolean;
  /** Sends what was added, as entries of `session`. It fails if the batch before did. */
  send(session: Fields): Promise<void>;
  /** Waits for the last batch. */
  finish(): Promise<void>;
}

export function openBatches(database: Database, onStored: (entries: number) => void): Batches {
  let entries: string[] = [];
  let chars = 0;
  let underWay: Promise<void> = Promise.resolve();
  return {
    add(entry) {
      const json = storableJson(entry);
      entries.push(json);
      chars += json.length;
    },
    isFull: () => entries.length >= MAX_ENTRIES || chars >= MAX_CHARS,
    async send(session) {
      await underWay;
      const stored = database.query<{ count: string }>(STORE, [storableJson([session]), `[${entries}]`]);
      underWay = stored.then(([row]) => onStored(Number(row?.count)));
      // Whoever waits for it next gets its error.
      underWay.catch(() => {});
      entries = [];
      chars = 0;
    },
    finish: () => underWay,
  };
}

/** PostgreSQL takes neither U+0000 nor half of a surrogate pair, which JSON writes as escapes. */
function storableJson(value: unknown): string {
  return JSON.stringify(value).replace(/\\(\\|u0000|ud[89a-f]\w\w)/g, (whole) => (whole === '\\\\' ? whole : '\ufffd'));
}
