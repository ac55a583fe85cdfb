/** SQLite indexes. Files are the truth, so a database that is missing or damaged is simply made again. */
import { closeSync, existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type Libsql from 'libsql';
import { errorCode, errorMessage } from '../values.ts';
import { WAIT_MS, withLock } from './lock.ts';
import { isOwn, openOwn, removeOwn } from './own.cjs';

export type Database = Libsql.Database;

export const IN_MEMORY = ':memory:';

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
  const files = filesOf(index.file);
  const attempt = (file: string, prepare: (database: Database) => boolean): { result: Result } | undefined => {
    const database = new Driver(file);
    try {
      database.exec(`PRAGMA busy_timeout = ${WAIT_MS}; PRAGMA synchronous = OFF`);
      return prepare(database) ? { result: action(database) } : undefined;
    } finally {
      database.close();
    }
  };
  const fill = (database: Database): boolean => {
    database.exec('BEGIN IMMEDIATE');
    index.build(database);
    database.exec(`PRAGMA user_version = ${index.version}; COMMIT`);
    return true;
  };
  const useExisting = (): { result: Result } | undefined => {
    if (!existsSync(index.file)) return undefined;
    try {
      return attempt(index.file, (database) => versionOf(database) === index.version);
    } catch (error) {
      if (isDamage(error)) return undefined;
      throw error;
    }
  };
  const rebuild = (): { result: Result } | undefined => {
    files.forEach(removeOwn);
    closeSync(openOwn(index.file, 'w'));
    return attempt(index.file, fill);
  };

  // A database that came with the repository is neither read nor replaced.
  if (index.file === IN_MEMORY || !files.every(isOwn)) return attempt(IN_MEMORY, fill)?.result as Result;
  // Under the lock, a process that waited finds the work done, where two at once would get SQLITE_BUSY.
  const done = useExisting() ?? withLock(index.file, () => useExisting() ?? rebuild());
  return done?.result as Result;
}

/** Reads the index as it is, and never waits or writes. One that is missing, busy, damaged or outdated gives nothing. */
export async function peekAtIndex<Result>(
  { file, version }: Omit<Index, 'build'>,
  read: (database: Database) => Result,
): Promise<Result | undefined> {
  if (!existsSync(file) || !filesOf(file).every(isOwn)) return undefined;
  const { default: Driver } = await import('libsql');
  let database: Database | undefined;
  try {
    // The driver ignores its `readonly` option.
    database = new Driver(`${pathToFileURL(file)}?mode=ro`, { timeout: 0 });
    return versionOf(database) === version ? read(database) : undefined;
  } catch (error) {
    if (isDamage(error) || isUnavailable(error)) return undefined;
    throw error;
  } finally {
    database?.close();
  }
}

const filesOf = (file: string): string[] => ['', '-journal', '-wal', '-shm'].map((ending) => file + ending);

function versionOf(database: Database): unknown {
  return (database.prepare('PRAGMA user_version').get() as { user_version?: number }).user_version;
}

function isDamage(error: unknown): boolean {
  const said = `${errorCode(error)} ${errorMessage(error)}`;
  return /NOTADB|CORRUPT|DBMOVED|malformed|not a database|no such (table|column)|unsupported file format/.test(said);
}

/** Another process is writing it or has just removed it, or was killed and left a change that only a writer can undo. */
function isUnavailable(error: unknown): boolean {
  return /BUSY|READONLY|locked|readonly|Unable to open/.test(`${errorCode(error)} ${errorMessage(error)}`);
}
