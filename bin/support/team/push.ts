/**
 * Sends logs to the database, which alone remembers how far each has come. An entry's key is its log and its number
 * there, and a batch is stored with its progress in one statement. So pushes can overlap, or be killed at any moment.
 */
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { newCursor } from '../../../lib/files/records.ts';
import { type Fields, isFields } from '../../../lib/values.ts';
import { isBlanked } from '../forget/blank.ts';
import { entriesOf, sessionIdOf } from '../report/logs.ts';
import { laneOf } from '../report/sessions.ts';
import { type Batches, openBatches } from './batches.ts';
import type { Database } from './connection.ts';
import { columnsOf, pathHider, wholeOf } from './rows.ts';

export interface Push {
  database: Database;
  project: string;
  machine: string;
  /** Whether to send each entry whole, with its commands and paths. */
  withText: boolean;
  /** Called when a batch is stored. */
  onStored(entries: number): void;
  /** Called for a file that has lines, none of which is an entry. */
  onUnreadable(file: string): void;
}

interface Log {
  id: string;
  file: string;
  session_id: string;
  time: number;
  bytes: number;
  /** `forget` has changed its first entry, and with that its id. */
  startsBlanked: boolean;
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

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** Gives the files that were left out because they no longer hold what was pushed from them. */
export async function pushLogs(push: Push, files: string[]): Promise<string[]> {
  const logs = files.flatMap((file) => identify(push, file) ?? []);
  for (const log of logs) if (log.startsBlanked) log.id = (await pushedId(push, log)) ?? log.id;
  const known = await push.database.query<Progress>(
    `SELECT id, entries::float8, whole_entries::float8, last_digest, bytes::float8
     FROM hookline.sessions WHERE id = ANY($1::uuid[])`,
    [logs.map(({ id }) => id)],
  );
  const progress = new Map(known.map((each) => [each.id.replaceAll('-', ''), each]));
  const batches = openBatches(push.database, push.onStored);
  const rewritten: string[] = [];
  for (const log of logs) {
    const before = progress.get(log.id);
    if (before && isUpToDate(push, log, before)) continue;
    if (before && isRewritten(log.file, before)) rewritten.push(log.file);
    else await pushLog(push, batches, log, before ? sentOf(push, before) : 0);
  }
  await batches.finish();
  return rewritten;
}

/** A log is known by its first entry, so a copy of it adds nothing. Only a UUID is unique beyond its own project. */
function identify({ project, machine, onUnreadable }: Push, file: string): Log | undefined {
  const cursor = newCursor();
  const [first] = entriesOf(file, cursor);
  if (!first && cursor.damaged > 0) onUnreadable(file);
  if (!first) return undefined;
  const session_id = sessionIdOf(file, first.entry);
  const scope = UUID.test(session_id) ? [] : [project, machine];
  const bytes = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  const id = digestOf([...scope, session_id, first.entry]);
  return { id, file, session_id, time: first.time, bytes, startsBlanked: isBlanked(first.entry) };
}

async function pushedId({ database, project, machine }: Push, { session_id, time }: Log): Promise<string | undefined> {
  const [row] = await database.query<{ id: string }>(
    `SELECT id FROM hookline.sessions WHERE session_id = $1 AND started_at = to_timestamp($2::float8 / 1000)
     AND ($3 OR (project = $4 AND machine = $5))`,
    [session_id, time, UUID.test(session_id), project, machine],
  );
  return row?.id.replaceAll('-', '');
}

/** A tool that rewrites a log may put the fields in another order. */
function digestOf(value: unknown): string {
  const json = JSON.stringify(value, (_name, part) => (isFields(part) ? withSortedFields(part) : part));
  return createHash('sha256').update(json).digest('hex').slice(0, 32);
}

const withSortedFields = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1)));

const sentOf = ({ withText }: Push, before: Progress): number => (withText ? before.whole_entries : before.entries);

function isUpToDate(push: Push, { bytes }: Log, before: Progress): boolean {
  return before.bytes === bytes && sentOf(push, before) === before.entries;
}

/** The entries that were sent are read too, since the clock and the files' aliases start at the first. */
async function pushLog(push: Push, batches: Batches, log: Log, alreadySent: number): Promise<void> {
  const { project, machine, withText } = push;
  const session = { id: log.id, project, machine, session_id: log.session_id, time: log.time };
  const cursor = newCursor();
  const hide = pathHider();
  let number = 0;
  let lastEntry = {};
  let lane = {};
  const send = (bytes: number): Promise<void> =>
    batches.send({
      ...session,
      ...lane,
      entries: number,
      whole_entries: withText ? number : 0,
      last_digest: digestOf(lastEntry),
      damaged_lines: cursor.damaged,
      bytes,
    });

  for (const timed of entriesOf(log.file, cursor)) {
    if (batches.isFull()) await send(0);
    number++;
    lastEntry = timed.entry;
    if (timed.entry.model_lane) lane = laneOf(timed.entry);
    const columns = columnsOf(timed, hide);
    if (number > alreadySent) batches.add({ number, ...columns, whole: withText ? wholeOf(timed) : undefined });
  }
  // The log may have been pruned since it was listed.
  if (number > 0) await send(log.bytes);
}

/** A log only grows, apart from what `forget` blanks. One that has not come as far as the database is an older copy. */
function isRewritten(file: string, { entries, last_digest }: Progress): boolean {
  let number = 0;
  for (const { entry } of entriesOf(file)) {
    if (++number === entries) return digestOf(entry) !== last_digest && !isBlanked(entry);
  }
  return false;
}
