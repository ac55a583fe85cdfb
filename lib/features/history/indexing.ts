/** Brings the search index in step with the archive's files. */
import { lstatSync } from 'node:fs';
import { type Database, IN_MEMORY, withIndex } from '../../files/database.ts';
import { LockTimeout } from '../../files/lock.ts';
import type { Project } from '../../project.ts';
import { errorCode } from '../../values.ts';
import { dropRow, searchIndex, withSearchIndex } from './database.ts';
import { archiveDir, archivedIds, hasHistory, readArchive } from './store.ts';
import { spacedTerms } from './terms.ts';
import { entryText, turnsOf } from './turns.ts';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
/** What a session's end may spend: on archives to index, and on waiting for another process that has the index. */
const TOP_UP = { sessions: 10, bytes: 500_000, waitMs: 100 };

interface Archived {
  id: string;
  stamp: string;
  active: number;
  bytes: number;
}

/** Runs `action` on an index that is up to date. */
export function withHistory<Result>(project: Project, action: (database: Database) => Result): Promise<Result> {
  const refreshed = (database: Database): Result => {
    refresh(project, database);
    return action(database);
  };
  return withSearchIndex(project, refreshed).catch((error) => {
    // A client's sandbox may let the model's commands read our folders, and not write them.
    if (!['EROFS', 'EPERM'].includes(errorCode(error))) throw error;
    return withIndex({ ...searchIndex(project), file: IN_MEMORY }, refreshed);
  });
}

/** Indexes as much of what is new as takes a moment. The rest is left for the next time, or for a search. */
export async function topUpIndex(project: Project): Promise<void> {
  if (!hasHistory(project)) return;
  try {
    await withSearchIndex(project, (database) => refresh(project, database, TOP_UP), TOP_UP.waitMs);
  } catch (error) {
    if (!(error instanceof LockTimeout)) throw error;
  }
}

/** The first column of the first row, parsed as JSON. The driver takes far longer to hand over many rows. */
export function queryJson<Result>(database: Database, sql: string, ...values: unknown[]): Result {
  const [json] = database.prepare(sql).raw().get(values) as [string];
  return JSON.parse(json);
}

function refresh(project: Project, database: Database, limit = { sessions: Infinity, bytes: Infinity }): void {
  const pairs = queryJson<[string, string][]>(database, 'SELECT json_group_array(json_array(id, stamp)) FROM sessions');
  const outdated = new Map(pairs);
  const unindexed: Archived[] = [];
  // Joining thousands of paths properly takes as long as looking at the files.
  const folder = archiveDir(project);
  for (const id of archivedIds(project)) {
    const stat = lstatSync(`${folder}/${id}.jsonl`, { throwIfNoEntry: false });
    if (!stat?.isFile()) continue;
    const stamp = `${stat.size} ${Math.round(stat.mtimeMs)}`;
    if (outdated.get(id) === stamp) outdated.delete(id);
    else unindexed.push({ id, stamp, active: stat.mtimeMs, bytes: stat.size });
  }
  if (outdated.size === 0 && unindexed.length === 0) return;

  database.exec('BEGIN IMMEDIATE');
  for (const id of outdated.keys()) dropRow(database, id);
  const add = adder(project, database);
  const small = unindexed.filter(({ bytes }) => bytes <= limit.bytes).sort((a, b) => a.active - b.active);
  for (const archived of small.slice(-limit.sessions)) add(archived);
  database.exec('COMMIT');
}

function adder(project: Project, database: Database): (archived: Archived) => void {
  const addSession = database.prepare('INSERT INTO sessions (id, stamp, active, length) VALUES (?, ?, ?, ?)');
  const addTerms = database.prepare('INSERT INTO search (rowid, terms) VALUES (?, ?)');
  const addFiles = database.prepare('INSERT OR IGNORE INTO files SELECT ?, value FROM json_each(?)');
  return ({ id, stamp, active }) => {
    const entries = readArchive(project, id);
    const turns = turnsOf(entries).map((turn) => spacedTerms(turn.map(entryText).join('\n')));
    // The first line is no turn. It lets a question that names a month prefer the sessions of that month.
    const months = [...new Set(entries.map(({ at }) => at.slice(0, 7)))].map(monthName);
    const terms = [spacedTerms(months.join(' ')), ...turns].map((line) => ` ${line}`).join('\n');
    const row = addSession.run([id, stamp, active, terms.length]).lastInsertRowid;
    addTerms.run([row, terms]);
    addFiles.run([row, JSON.stringify(entries.filter(({ kind }) => kind === 'file').map(({ text }) => text))]);
  };
}

/** `2026-01` is `January 2026`. */
function monthName(month: string): string {
  const name = MONTHS[Number(month.slice(5)) - 1];
  return name ? `${name} ${month.slice(0, 4)}` : '';
}
