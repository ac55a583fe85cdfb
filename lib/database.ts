/** SQLite indexes. Files are the truth, so a database that is missing or damaged is simply made again. */
import { closeSync, existsSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type Libsql from 'libsql';
import { ensureFolder } from './files/folders.cjs';
import { withLock } from './files/lock.ts';
import { errorCode, errorMessage } from './values.ts';

export type Database = Libsql.Database;

export interface Index {
  file: string;
  /** A database of any other version is rebuilt. */
  version: number;
  /** Creates the tables and fills them from the files. */
  build(database: Database): void;
}

/** Runs `action` on the index. It runs a second time if the database turns out to be damaged. */
export async function withIndex<Result>(index: Index, action: (database: Database) => Result): Promise<Result> {
  const { default: Driver } = await import('libsql');
  const attempt = (prepare: (database: Database) => boolean): { result: Result } | undefined => {
    const database = new Driver(index.file);
    try {
      database.exec('PRAGMA busy_timeout = 5000; PRAGMA synchronous = OFF');
      return prepare(database) ? { result: action(database) } : undefined;
    } finally {
      database.close();
    }
  };
  const useExisting = (): { result: Result } | undefined => {
    try {
      return existsSync(index.file) ? attempt((database) => versionOf(database) === index.version) : undefined;
    } catch (error) {
      if (isDamage(error)) return undefined;
      throw error;
    }
  };
  const rebuild = (): { result: Result } | undefined => {
    ensureFolder(dirname(index.file));
    for (const file of [index.file, `${index.file}-journal`]) rmSync(file, { force: true, recursive: true });
    closeSync(openSync(index.file, 'w', 0o600));
    return attempt((database) => {
      database.exec('BEGIN IMMEDIATE');
      index.build(database);
      database.exec(`PRAGMA user_version = ${index.version}; COMMIT`);
      return true;
    });
  };
  // Under the lock, a process that waited finds the work done, where two at once would get SQLITE_BUSY.
  const done = useExisting() ?? withLock(index.file, () => useExisting() ?? rebuild());
  return done?.result as Result;
}

function versionOf(database: Database): unknown {
  return (database.prepare('PRAGMA user_version').get() as { user_version?: number }).user_version;
}

function isDamage(error: unknown): boolean {
  const said = `${errorCode(error)} ${errorMessage(error)}`;
  return /NOTADB|CORRUPT|DBMOVED|malformed|not a database|no such (table|column)|unsupported file format/.test(said);
}
