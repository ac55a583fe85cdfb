/** The format of each file in the log and state folders, for the commands that go through them all. */
import { AGENT_REPORT_FORMAT, HANDOFF_FORMAT } from '../../../lib/features/handoff/index.ts';
import { ARCHIVE_FORMAT, FORGOTTEN_FORMAT, PENDING_FORMAT } from '../../../lib/features/history/index.ts';
import { LEARNINGS_FORMAT } from '../../../lib/features/memory/index.ts';
import { RUN_FORMAT } from '../../../lib/features/ralph/index.ts';
import { SESSION_FORMAT } from '../../../lib/features/registry/index.ts';
import { TRACKING_FORMAT } from '../../../lib/features/roadmap/index.ts';
import { SNAPSHOT_FORMAT } from '../../../lib/features/snapshots/index.ts';
import type { Format } from '../../../lib/files/format.ts';
import { loadRecords, newCursor, readRecords } from '../../../lib/files/records.ts';
import { readState } from '../../../lib/files/state.ts';
import { LOG_FORMAT, MEMOS_FORMAT } from '../../../lib/session.ts';

const FORMATS: [RegExp, Format][] = [
  [/\/history\/[^/]+\.jsonl$/, ARCHIVE_FORMAT],
  [/\/handoffs\/[^/]+\.agents\.jsonl$/, AGENT_REPORT_FORMAT],
  [/\/session_[^/]+\.jsonl$/, LOG_FORMAT],
  [/\/learnings\.jsonl$/, LEARNINGS_FORMAT],
  [/\/handoffs\/[^/]+\.json$/, HANDOFF_FORMAT],
  [/\/sessions\/[^/]+\.json$/, SESSION_FORMAT],
  [/\/memos\/[^/]+\.json$/, MEMOS_FORMAT],
  [/\/unarchived\/[^/]+\.json$/, PENDING_FORMAT],
  [/\/forgotten\/[^/]+\.json$/, FORGOTTEN_FORMAT],
  [/\/roadmap\.json$/, TRACKING_FORMAT],
  [/\/ralph\/(?:ended\/)?[^/]+\.json$/, RUN_FORMAT],
  [/\/ralph\/snapshots\/[^/]+\/[^/]+\.json$/, SNAPSHOT_FORMAT],
];

export const isCache = (file: string): boolean => /[\\/]cache[\\/]hookline[\\/]/.test(file);

/** Nothing for a cache, or for a file of no known format. */
export const formatOf = (file: string): Format | undefined =>
  isCache(file) ? undefined : FORMATS.find(([pattern]) => pattern.test(file.replaceAll('\\', '/')))?.[1];

/** Reads a JSON or JSONL file whole, and counts its damaged records. Throws if it has a newer format. */
export function damagedRecords(file: string): number {
  const format = formatOf(file);
  if (file.endsWith('.json')) return readState(file, format) ? 0 : 1;
  const cursor = newCursor();
  for (const _ of format ? loadRecords(file, format, cursor) : readRecords(file, cursor));
  return cursor.damaged;
}
