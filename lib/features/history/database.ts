/** The archive's search index. It is filled from the files, before a search and at a session's end. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, type Index, withIndex } from '../../files/database.ts';
import { inTurn } from '../../files/lock.ts';
import type { Project } from '../../project.ts';

/** `stamp` tells whether the file has changed. A row of `search` has a session's terms, with a line for each turn. */
const SCHEMA = `
  CREATE TABLE sessions (row INTEGER PRIMARY KEY, id TEXT UNIQUE, stamp TEXT, active REAL, length INTEGER);
  CREATE TABLE files (row INTEGER, path TEXT, PRIMARY KEY (row, path)) WITHOUT ROWID;
  CREATE VIRTUAL TABLE search USING fts5(terms, tokenize='ascii');
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, 'row');`;

/** Another process may be indexing thousands of sessions. */
const WAIT_MS = 120_000;

export const searchIndex = (project: Project): Index => ({
  file: join(project.sharedCacheDir, 'history.db'),
  version: 4,
  build: (database) => database.exec(SCHEMA),
});

export async function withSearchIndex<Result>(
  project: Project,
  action: (database: Database) => Result,
  waitMs = WAIT_MS,
): Promise<Result> {
  const zeroingWhatIsDeleted = (database: Database): Result => {
    database.exec('PRAGMA secure_delete = ON');
    return action(database);
  };
  const turn = join(project.sharedCacheDir, 'history-users.db');
  return inTurn(turn, () => withIndex(searchIndex(project), zeroingWhatIsDeleted), waitMs);
}

export function dropRow(database: Database, id: string): void {
  const row = '(SELECT row FROM sessions WHERE id = ?)';
  database.prepare(`DELETE FROM search WHERE rowid IN ${row}`).run([id]);
  database.prepare(`DELETE FROM files WHERE row IN ${row}`).run([id]);
  database.prepare('DELETE FROM sessions WHERE id = ?').run([id]);
}

/** FTS5 keeps a deleted row's words until its segments are merged. */
export async function dropFromIndex(project: Project, ids: string[]): Promise<void> {
  if (ids.length === 0 || !existsSync(searchIndex(project).file)) return;
  await withSearchIndex(project, (database) => {
    database.exec('BEGIN IMMEDIATE');
    for (const id of ids) dropRow(database, id);
    database.exec("INSERT INTO search (search) VALUES ('optimize'); COMMIT");
  });
}
