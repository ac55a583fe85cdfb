/** Finds session logs, ours and those of other tools in the same format, and reads them as a stream. */

import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { editedFile } from '../../../lib/clients/claude-code/tools.ts';
import { loadRecord } from '../../../lib/files/format.ts';
import { type Cursor, newCursor, readRecords } from '../../../lib/files/records.ts';
import { listFolder } from '../../../lib/files/state.ts';
import { openProject } from '../../../lib/project.ts';
import { redact } from '../../../lib/redact.ts';
import { LOG_FORMAT } from '../../../lib/session.ts';
import { asFields, asNumber, asText, type Fields } from '../../../lib/values.ts';
import { findRoot } from '../install/target.ts';

export interface TimedEntry {
  entry: Fields;
  time: number;
  /** The active time between the entry before and this one. */
  activeMs: number;
}

/** A longer gap between two entries is the user being away. */
const IDLE_MS = 5 * 60_000;

/** The folder that the user named, else the experiment or the project that they are in. */
export function rootOfLogs(dir: string | undefined): string {
  if (dir && !existsSync(dir)) throw new Error(`There is no folder ${redact(dir)}`);
  if (dir) return resolve(dir);
  const isInExperiment = existsSync('manifest.json') && existsSync('logs');
  return isInExperiment ? process.cwd() : findRoot();
}

export function logsOf(root: string): string[] {
  const logs = basename(root) === 'logs' ? root : join(root, 'logs');
  const folders = new Set([root, openProject(root).logDir, logs, ...listFolder(logs).map((lane) => join(logs, lane))]);
  const files = [...folders].flatMap((folder) =>
    listFolder(folder).flatMap((name) => (/^session_.+\.jsonl$/.test(name) ? join(folder, name) : [])),
  );
  return files.filter((file) => statSync(file).isFile());
}

/** Once all are read, `cursor.damaged` counts the lines that were no entries. */
export function* entriesOf(file: string, cursor: Cursor = newCursor()): Generator<TimedEntry> {
  let previousTime: number | undefined;
  for (const stored of readRecords(file, cursor)) {
    // The schema asks only for a type, and running it on a million entries is slow.
    const entry = (stored.v ?? 1) === LOG_FORMAT.version ? stored : loadRecord(stored, LOG_FORMAT, file);
    const time = Date.parse(asText(entry?.timestamp));
    if (!entry || !asText(entry.type) || Number.isNaN(time) || time < 0) {
      cursor.damaged++;
      continue;
    }
    yield { entry, time, activeMs: activeMsOf(entry, time - (previousTime ?? time)) };
    previousTime = entry.type === 'session_end' ? undefined : time;
  }
  const endsInTornLine = cursor.offset < (statSync(file, { throwIfNoEntry: false })?.size ?? 0) - 2;
  if (endsInTornLine) cursor.damaged++;
}

function activeMsOf(entry: Fields, elapsed: number): number {
  if (elapsed <= 0 || isLate(entry)) return 0;
  const took = asNumber(entry.duration_ms);
  const wasIdle = elapsed - took > IDLE_MS;
  return wasIdle ? took : elapsed;
}

/** The time that led up to such an entry was not spent in the session. */
function isLate({ type, source, reason, corrected, late }: Fields): boolean {
  const isRestart = type === 'session_start' && source !== 'compact';
  return isRestart || type === 'experiment_run' || reason === 'killed' || Boolean(corrected || late);
}

export function sessionIdOf(file: string, first: Fields): string {
  return asText(first.session_id) || basename(file, '.jsonl').slice('session_'.length);
}

/** The file that a tool call changed, if it did. */
export function fileChangedBy({ type, ok, tool_name, tool_input, summary }: Fields): string {
  if (type !== 'tool_use' || ok === false) return '';
  return editedFile(asText(tool_name), { file_path: asFields(tool_input).file_path ?? summary });
}
