/** The SQLite index of a project's learnings. It follows the append-only file, and the folder of shared ones. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, withIndex } from '../database.ts';
import { readJsonc } from '../files/jsonc.ts';
import { listOwn, ownFolder } from '../files/own.cjs';
import { readOwnRecords } from '../files/records.ts';
import { now } from '../processes.ts';
import type { Project } from '../project.ts';
import { redact } from '../redact.ts';
import { termsOf } from '../terms.ts';
import { isSafeName, shortHash } from '../text.ts';
import { asList, asText, type Fields } from '../values.ts';
import { KINDS, type Learning, ORIGINS } from './learning.ts';

export const learningsFile = (project: Project): string => join(project.sharedStateDir, 'learnings.jsonl');
export const sharedDir = (project: Project): string =>
  ownFolder(join(project.root, '.claude'), 'hookline-learnings', { isPrivate: false });
export const indexFile = (project: Project): string => join(project.cacheDir, 'learnings.db');
export const hasLearnings = (project: Project): boolean =>
  existsSync(learningsFile(project)) || existsSync(sharedDir(project));

/** `standing` ranks the learnings that a session starts with, and is 0 for the rest. `doc` is null once one is gone. */
const SCHEMA = `
  CREATE TABLE learnings (id TEXT UNIQUE, doc TEXT, state TEXT, standing INTEGER, error TEXT, terms TEXT);
  CREATE INDEX by_standing ON learnings (standing) WHERE standing > 0;
  CREATE INDEX by_error ON learnings (error) WHERE error IS NOT NULL;
  CREATE TABLE evidence (key TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE progress (offset INTEGER, identity TEXT, documents INTEGER, terms INTEGER);
  CREATE VIRTUAL TABLE search USING fts5(terms, content='', tokenize='ascii');
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, 'row');`;

export interface Row {
  rowid: number;
  doc: string | null;
  state: 'active' | 'superseded' | 'forgotten';
  terms: string;
}

interface Progress {
  offset: number;
  identity: string;
  documents: number;
  terms: number;
}

export interface Memory {
  all<Result>(sql: string, ...values: unknown[]): Result[];
  row(id: string): Row | undefined;
  /** Takes in one record of the file. */
  apply(record: Fields): void;
  /** Runs `write` with the index locked and up to date. Whatever `write` appends to the file, it must also apply. */
  transaction<Result>(write: () => Result): Result;
  totals: Progress;
}

/** A hook passes a time limit, and gets as much of a large unindexed file as fits in it. The next event goes on. */
export function withMemory<Result>(
  project: Project,
  action: (memory: Memory) => Result,
  limitMs = Infinity,
): Promise<Result> {
  const build = (database: Database): void => void database.exec(`${SCHEMA} INSERT INTO progress VALUES (0, '', 0, 0)`);
  return withIndex({ file: indexFile(project), version: 2, build }, (database) =>
    action(open(project, database, now() + limitMs)),
  );
}

function open(project: Project, database: Database, deadline: number): Memory {
  const statements = new Map<string, ReturnType<Database['prepare']>>();
  const prepared = (sql: string) => statements.get(sql) ?? statements.set(sql, database.prepare(sql)).get(sql);
  const all = <Result>(sql: string, ...values: unknown[]): Result[] => prepared(sql)?.all(values) as Result[];
  const run = (sql: string, ...values: unknown[]): number => Number(prepared(sql)?.run(values).lastInsertRowid);
  const row = (id: string): Row | undefined =>
    prepared('SELECT rowid, doc, state, terms FROM learnings WHERE id = ?')?.get([id]) as Row | undefined;
  const totals = all<Progress>('SELECT * FROM progress')[0] as Progress;
  const file = learningsFile(project);

  function put(learning: Learning, known: Row | undefined): void {
    const values = [JSON.stringify(learning), standingOf(learning), learning.error ?? null];
    if (known?.state === 'active')
      return void run('UPDATE learnings SET doc = ?, standing = ?, error = ? WHERE rowid = ?', ...values, known.rowid);
    const terms = termsOf(
      `${learning.text} ${learning.files.filter((path) => !learning.text.includes(path)).join(' ')}`,
    );
    const rowid = run(
      "INSERT OR REPLACE INTO learnings (doc, standing, error, id, terms, state) VALUES (?, ?, ?, ?, ?, 'active')",
      ...values,
      learning.id,
      terms.join(' '),
    );
    run('INSERT INTO search (rowid, terms) VALUES (?, ?)', rowid, terms.join(' '));
    Object.assign(totals, { documents: totals.documents + 1, terms: totals.terms + terms.length });
  }

  function dropFromSearch(known: Row | undefined): void {
    if (known?.state !== 'active') return;
    run("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", known.rowid, known.terms);
  }

  function apply(record: Fields): void {
    const { op, evidence, origin } = record;
    const id = asText(record.id);
    const known = row(id);
    const before: Learning | undefined = known?.doc ? JSON.parse(known.doc) : undefined;
    if (evidence) run('INSERT OR IGNORE INTO evidence VALUES (?)', `${id} ${evidence}`);
    if (op === 'learn' && id && asText(record.text)) {
      // The user's own copy replaces the repository's, which anyone may have edited.
      const isOwnCopy = before?.origin === 'repository' && !record.shared;
      if (isOwnCopy) dropFromSearch(known);
      if (isOwnCopy) put({ ...learningOf(record), shared: true }, undefined);
      else put(before ?? learningOf(record), known);
    }
    if (op === 'reinforce' && before) {
      const strongest = ORIGINS.find((each) => each === origin || each === before.origin) ?? before.origin;
      const source = before.origin === 'repository' ? before.origin : strongest;
      // The model repeating its own lesson confirms nothing.
      put({ ...before, origin: source, confirmations: before.confirmations + (origin === 'model' ? 0 : 1) }, known);
    }
    if (op === 'supersede' || op === 'forget') {
      dropFromSearch(known);
      run(
        'INSERT OR REPLACE INTO learnings (id, state, standing) VALUES (?, ?, 0)',
        id,
        op === 'forget' ? 'forgotten' : 'superseded',
      );
    }
  }

  /** A rewritten file is a new inode, and a pull changes the shared folder. Either means starting again. */
  function onDisk(): { size: number; identity: string } {
    const stat = statSync(file, { throwIfNoEntry: false });
    const folder = sharedDir(project);
    const shared = listOwn(folder).map(
      (name) => `${name} ${statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs}`,
    );
    return { size: stat?.size ?? 0, identity: `${stat?.ino} ${shortHash(shared.join())}` };
  }

  function catchUp(): void {
    const { size, identity } = onDisk();
    Object.assign(totals, all<Progress>('SELECT * FROM progress')[0]);
    if (identity !== totals.identity || size < totals.offset) {
      database.exec("DELETE FROM learnings; DELETE FROM evidence; INSERT INTO search (search) VALUES ('delete-all')");
      Object.assign(totals, { identity, offset: 0, documents: 0, terms: 0 });
      for (const { record } of sharedRecords(project)) {
        apply({ ...record, op: 'learn', shared: true, origin: 'repository', standing: record.origin === 'request' });
      }
    }
    const cursor = { offset: totals.offset, damaged: 0 };
    for (const record of readOwnRecords(file, cursor)) {
      apply(record);
      if (now() > deadline) break;
    }
    totals.offset = cursor.offset;
  }

  function transaction<Result>(write: () => Result, appends = true): Result {
    database.exec('BEGIN IMMEDIATE');
    try {
      catchUp();
      const result = write();
      if (appends) Object.assign(totals, { offset: onDisk().size, identity: onDisk().identity });
      run(
        'UPDATE progress SET offset = ?, identity = ?, documents = ?, terms = ?',
        totals.offset,
        totals.identity,
        totals.documents,
        totals.terms,
      );
      database.exec('COMMIT');
      return result;
    } catch (error) {
      if (database.inTransaction) database.exec('ROLLBACK');
      throw error;
    }
  }

  const { size, identity } = onDisk();
  if (size !== totals.offset || identity !== totals.identity) transaction(() => {}, false);
  return { all, row, apply, transaction, totals };
}

/** What the user asked for comes first, then the team's standing notes, then what has been confirmed most. */
function standingOf({ origin, confirmations, standing }: Learning): number {
  if (origin === 'request') return 1000 + confirmations;
  if (standing) return 1000;
  return origin !== 'model' && confirmations > 1 ? confirmations : 0;
}

function learningOf({ v, op, evidence, ...record }: Fields): Learning {
  return {
    ...record,
    id: asText(record.id),
    text: asText(record.text),
    kind: KINDS.find((kind) => kind === record.kind) ?? 'convention',
    origin: ORIGINS.find((origin) => origin === record.origin) ?? 'model',
    at: Date.parse(asText(record.at)) ? new Date(asText(record.at)).toISOString() : '',
    files: asList(record.files).map(asText),
    confirmations: 1,
  };
}

/** People edit and merge these files, so one that is damaged is skipped. */
export function sharedRecords(project: Project): { file: string; record: Fields }[] {
  return listOwn(sharedDir(project)).flatMap((name) => {
    const file = join(sharedDir(project), name);
    try {
      const record = name.endsWith('.json') && readJsonc(file);
      return record && isSafeName(record.id) ? { file, record: { ...record, text: redact(asText(record.text)) } } : [];
    } catch {
      return [];
    }
  });
}
