/** The SQLite index of a project's learnings. It follows the append-only file, and the folder of shared ones. */

import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { type Database, withIndex } from '../../files/database.ts';
import { type Format, loadRecord, NewerFormatError } from '../../files/format.ts';
import { readJsonc } from '../../files/jsonc.ts';
import { listOwn, ownFolder } from '../../files/own.cjs';
import { readOwnRecords } from '../../files/records.ts';
import { now } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { redact } from '../../redact.ts';
import { isSafeName, shortHash } from '../../text.ts';
import { asList, asText, type Fields } from '../../values.ts';
import { termsOf } from '../words/index.ts';
import { KINDS, type Learning, ORIGINS, sessionsNeeded } from './learning.ts';

export const LEARNINGS_FORMAT: Format = {
  name: 'learnings',
  version: 1,
  schema: () => z.object({ op: z.string(), id: z.string() }),
};

export const SHARED_LEARNING_FORMAT: Format = {
  name: 'shared learning',
  version: 1,
  schema: () => z.object({ id: z.string().check(z.refine(isSafeName)) }),
};

export const learningsFile = (project: Project): string => join(project.sharedStateDir, 'learnings.jsonl');
export const sharedDir = (project: Project): string =>
  ownFolder(join(project.root, '.claude'), 'hookline-learnings', { isPrivate: false });
export const indexFile = (project: Project): string => join(project.cacheDir, 'learnings.db');
export const hasLearnings = (project: Project): boolean =>
  existsSync(learningsFile(project)) || existsSync(sharedDir(project));

/**
 * `standing` ranks the learnings that a session starts with. It is 0 for those that are told only when they fit, and -1
 * for those that are only found by a search. `doc` is null once one is gone. `evidence` holds the occasions that were
 * read, and `witnesses` the sessions that showed something, learned or not.
 */
const SCHEMA = `
  CREATE TABLE learnings (id TEXT UNIQUE, doc TEXT, state TEXT, standing INTEGER, error TEXT, terms TEXT);
  CREATE INDEX by_standing ON learnings (standing) WHERE standing > 0;
  CREATE INDEX by_error ON learnings (error) WHERE error IS NOT NULL;
  CREATE TABLE evidence (key TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE witnesses (id TEXT, session TEXT, PRIMARY KEY (id, session)) WITHOUT ROWID;
  CREATE TABLE progress (offset INTEGER, identity TEXT, documents INTEGER);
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
}

export interface Memory {
  project: Project;
  database: Database;
  /** When to stop catching up with the file. */
  deadline: number;
  totals: Progress;
  all<Result>(sql: string, ...values: unknown[]): Result[];
  /** Gives the rowid of what it inserted. */
  run(sql: string, ...values: unknown[]): number;
  row(id: string): Row | undefined;
}

/** A hook passes a time limit, and gets as much of a large unindexed file as fits in it. The next event goes on. */
export function withMemory<Result>(
  project: Project,
  action: (memory: Memory) => Result,
  limitMs = Infinity,
): Promise<Result> {
  const build = (database: Database): void => {
    database.exec(`${SCHEMA} INSERT INTO progress VALUES (0, '', 0)`);
  };
  return withIndex({ file: indexFile(project), version: 4, build }, (database) =>
    action(open(project, database, now() + limitMs)),
  );
}

function open(project: Project, database: Database, deadline: number): Memory {
  // Each statement is prepared once.
  const statements = new Map<string, ReturnType<Database['prepare']>>();
  const prepared = (sql: string) => statements.get(sql) ?? statements.set(sql, database.prepare(sql)).get(sql);
  const index: Memory = {
    project,
    database,
    deadline,
    totals: database.prepare('SELECT * FROM progress').all()[0] as Progress,
    all: <Result>(sql: string, ...values: unknown[]) => prepared(sql)?.all(values) as Result[],
    run: (sql, ...values) => Number(prepared(sql)?.run(values).lastInsertRowid),
    row: (id) => prepared('SELECT rowid, doc, state, terms FROM learnings WHERE id = ?')?.get([id]) as Row | undefined,
  };
  const { size, identity } = onDisk(project);
  if (size !== index.totals.offset || identity !== index.totals.identity) inTransaction(index, () => catchUp(index));
  return index;
}

/** The totals are read under the lock, as another process may have moved them, and are saved with the change. */
function inTransaction<Result>(index: Memory, change: () => Result): Result {
  const { database, totals } = index;
  database.exec('BEGIN IMMEDIATE');
  try {
    Object.assign(totals, index.all('SELECT * FROM progress')[0]);
    const result = change();
    const { offset, identity, documents } = totals;
    index.run('UPDATE progress SET offset = ?, identity = ?, documents = ?', offset, identity, documents);
    database.exec('COMMIT');
    return result;
  } catch (error) {
    if (database.inTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

/** Runs `write` with the index locked and up to date. Whatever `write` appends to the file, it must also `apply`. */
export function writeAtEnd<Result>(index: Memory, write: () => Result): Result {
  return inTransaction(index, () => {
    catchUp(index);
    const result = write();
    const { size, identity } = onDisk(index.project);
    Object.assign(index.totals, { offset: size, identity });
    return result;
  });
}

/** A rewritten file is a new inode, and a pull changes the shared folder. Either means starting again. */
function onDisk(project: Project): { size: number; identity: string } {
  const stat = statSync(learningsFile(project), { throwIfNoEntry: false });
  const folder = sharedDir(project);
  const shared = listOwn(folder).map(
    (name) => `${name} ${statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs}`,
  );
  return { size: stat?.size ?? 0, identity: `${stat?.ino} ${shortHash(shared.join())}` };
}

function catchUp(index: Memory): void {
  const { project, totals, deadline } = index;
  const { size, identity } = onDisk(project);
  if (identity !== totals.identity || size < totals.offset) startAgain(index, identity);
  const cursor = { offset: totals.offset, damaged: 0 };
  for (const record of readOwnRecords(learningsFile(project), LEARNINGS_FORMAT, cursor)) {
    apply(index, record);
    if (now() > deadline) break;
  }
  totals.offset = cursor.offset;
}

/** Leaves the index with the shared learnings only. */
function startAgain(index: Memory, identity: string): void {
  index.database.exec('DELETE FROM learnings; DELETE FROM evidence; DELETE FROM witnesses');
  index.database.exec("INSERT INTO search (search) VALUES ('delete-all')");
  Object.assign(index.totals, { identity, offset: 0, documents: 0 });
  for (const { record } of sharedRecords(index.project)) {
    const standing = record.origin === 'request' || record.standing === true;
    apply(index, { ...record, op: 'learn', shared: true, origin: 'repository', standing });
  }
}

/** Takes in one record of the file. */
export function apply(index: Memory, record: Fields): void {
  const { op, evidence } = record;
  const id = asText(record.id);
  const known = index.row(id);
  if (evidence) index.run('INSERT OR IGNORE INTO evidence VALUES (?)', `${id} ${evidence}`);
  if (op === 'sight') witness(index, record);
  if (op === 'learn' && id && asText(record.text)) add(index, record, known);
  if (op === 'reinforce') reinforce(index, record, known);
  if (op === 'supersede') retire(index, id, 'superseded', known);
  if (op === 'forget') retire(index, id, 'forgotten', known);
}

/** The sessions that have shown a lesson. */
export const witnessesOf = ({ all }: Memory, id: string): string[] =>
  all<{ session: string }>('SELECT session FROM witnesses WHERE id = ?', id).map(({ session }) => session);

/** Whether the record adds to the evidence. A session that repeats itself does not, nor does the model's own word. */
function witness(index: Memory, { id, session, origin }: Fields): boolean {
  if (origin === 'model') return false;
  if (!session) return true;
  if (witnessesOf(index, asText(id)).includes(asText(session))) return false;
  index.run('INSERT OR IGNORE INTO witnesses VALUES (?, ?)', asText(id), asText(session));
  return true;
}

const learningIn = (row: Row | undefined): Learning | undefined => (row?.doc ? JSON.parse(row.doc) : undefined);

function add(index: Memory, record: Fields, known: Row | undefined): void {
  const before = learningIn(known);
  // The user's own copy replaces the repository's, which anyone may have edited.
  const isOwnCopy = before?.origin === 'repository' && !record.shared;
  const learning = learningOf(record);
  if (record.session && !record.shared) {
    witness(index, record);
    learning.confirmations = Math.max(1, witnessesOf(index, learning.id).length);
  }
  if (isOwnCopy) {
    dropFromSearch(index, known);
    insert(index, { ...learning, shared: true });
  } else {
    put(index, before ?? learning, known);
  }
}

function reinforce(index: Memory, record: Fields, known: Row | undefined): void {
  const learning = learningIn(known);
  if (!learning) return;
  const strongest = ORIGINS.find((each) => each === record.origin || each === learning.origin) ?? learning.origin;
  if (learning.origin !== 'repository') learning.origin = strongest;
  if (record.standing) learning.standing = true;
  if (witness(index, record)) learning.confirmations++;
  put(index, learning, known);
}

function retire(index: Memory, id: string, state: Row['state'], known: Row | undefined): void {
  dropFromSearch(index, known);
  index.run('INSERT OR REPLACE INTO learnings (id, state, standing) VALUES (?, ?, 0)', id, state);
}

function put(index: Memory, learning: Learning, known: Row | undefined): void {
  if (known?.state !== 'active') insert(index, learning);
  else
    index.run(
      'UPDATE learnings SET doc = ?, standing = ?, error = ? WHERE rowid = ?',
      ...columnsOf(learning),
      known.rowid,
    );
}

const columnsOf = (learning: Learning): unknown[] => [
  JSON.stringify(learning),
  standingOf(learning),
  learning.error ?? null,
];

function insert({ run, totals }: Memory, learning: Learning): void {
  const unmentionedFiles = learning.files.filter((path) => !learning.text.includes(path));
  const terms = termsOf(`${learning.text} ${unmentionedFiles.join(' ')}`);
  const rowid = run(
    "INSERT OR REPLACE INTO learnings (doc, standing, error, id, terms, state) VALUES (?, ?, ?, ?, ?, 'active')",
    ...columnsOf(learning),
    learning.id,
    terms.join(' '),
  );
  run('INSERT INTO search (rowid, terms) VALUES (?, ?)', rowid, terms.join(' '));
  totals.documents++;
}

function dropFromSearch({ run }: Memory, known: Row | undefined): void {
  if (known?.state !== 'active') return;
  run("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", known.rowid, known.terms);
}

/** What the user asked for comes first, then the team's and the model's notes, then the user's words, then what was seen most. */
function standingOf(learning: Learning): number {
  const { origin, confirmations, standing } = learning;
  const ranked = (tier: number): number => tier + Math.min(confirmations, 999);
  if (origin === 'request') return ranked(3000);
  if (standing) return ranked(2000);
  // The answer to a question may be a consent, which holds only once.
  const isAnswer = origin === 'user' && learning.kind === 'decision';
  if (isAnswer || confirmations < sessionsNeeded(learning)) return -1;
  if (origin === 'model' || confirmations < 2) return 0;
  return ranked(origin === 'user' ? 1000 : 0);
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
      const stored = name.endsWith('.json') && readJsonc(file);
      const record = stored && loadRecord(stored, SHARED_LEARNING_FORMAT, file);
      return record ? { file, record: { ...record, text: redact(asText(record.text)) } } : [];
    } catch (error) {
      if (error instanceof NewerFormatError) throw error;
      return [];
    }
  });
}
