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
  CREATE TABLE learnings (id TEXT UNIQUE, doc TEXT, state TEXT, standing INTEGER, error TEXT);
  CREATE INDEX by_standing ON learnings (standing) WHERE standing > 0;
  CREATE INDEX by_error ON learnings (error) WHERE error IS NOT NULL;
  CREATE TABLE evidence (key TEXT PRIMARY KEY) WITHOUT ROWID;
  CREATE TABLE witnesses (id TEXT, session TEXT, PRIMARY KEY (id, session)) WITHOUT ROWID;
  CREATE TABLE progress (offset INTEGER, identity TEXT);
  CREATE VIRTUAL TABLE search USING fts5(terms, tokenize='ascii');
  CREATE VIRTUAL TABLE vocabulary USING fts5vocab(search, 'row');`;

export interface Row {
  rowid: number;
  doc: string | null;
  state: 'active' | 'superseded' | 'forgotten';
}

export interface Memory {
  project: Project;
  database: Database;
  all<Result>(sql: string, ...values: unknown[]): Result[];
  run(sql: string, ...values: unknown[]): void;
  row(id: string): Row | undefined;
}

/** A hook passes a time limit, and gets as much of a large unindexed file as fits in it. The next event goes on. */
export function withMemory<Result>(
  project: Project,
  action: (memory: Memory) => Result,
  limitMs = Infinity,
): Promise<Result> {
  const build = (database: Database): unknown => database.exec(`${SCHEMA} INSERT INTO progress VALUES (0, '')`);
  return withIndex({ file: indexFile(project), version: 5, build }, (database) => {
    const index = open(project, database);
    const [read, stored] = [progressOf(index), onDisk(project)];
    if (read.offset !== stored.offset || read.identity !== stored.identity)
      inTransaction(database, () => catchUp(index, now() + limitMs));
    return action(index);
  });
}

function open(project: Project, database: Database): Memory {
  // Each statement is prepared once.
  const statements = new Map<string, ReturnType<Database['prepare']>>();
  const prepared = (sql: string) => statements.get(sql) ?? statements.set(sql, database.prepare(sql)).get(sql);
  return {
    project,
    database,
    all: <Result>(sql: string, ...values: unknown[]) => prepared(sql)?.all(values) as Result[],
    run: (sql, ...values) => prepared(sql)?.run(values),
    row: (id) => prepared('SELECT rowid, doc, state FROM learnings WHERE id = ?')?.get([id]) as Row | undefined,
  };
}

function inTransaction<Result>(database: Database, change: () => Result): Result {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = change();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    if (database.inTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

/** Runs `write` with the index locked and up to date. Whatever `write` appends to the file, it must also `apply`. */
export function writeAtEnd<Result>(index: Memory, write: () => Result): Result {
  return inTransaction(index.database, () => {
    catchUp(index, Infinity);
    const result = write();
    saveProgress(index, onDisk(index.project));
    return result;
  });
}

type Progress = { offset: number; identity: string };

const progressOf = ({ all }: Memory): Progress => all<Progress>('SELECT * FROM progress')[0] as Progress;
const saveProgress = ({ run }: Memory, { offset, identity }: Progress): void =>
  run('UPDATE progress SET offset = ?, identity = ?', offset, identity);

/** A rewritten file is a new inode, and a pull changes the shared folder. Either means starting again. */
function onDisk(project: Project): Progress {
  const stat = statSync(learningsFile(project), { throwIfNoEntry: false });
  const folder = sharedDir(project);
  const shared = listOwn(folder).map(
    (name) => `${name} ${statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs}`,
  );
  return { offset: stat?.size ?? 0, identity: `${stat?.ino} ${shortHash(shared.join())}` };
}

function catchUp(index: Memory, deadline: number): void {
  const [read, { offset: size, identity }] = [progressOf(index), onDisk(index.project)];
  const isRewritten = identity !== read.identity || size < read.offset;
  if (isRewritten) startAgain(index);
  const cursor = { offset: isRewritten ? 0 : read.offset, damaged: 0 };
  for (const record of readOwnRecords(learningsFile(index.project), LEARNINGS_FORMAT, cursor)) {
    apply(index, record);
    if (now() > deadline) break;
  }
  saveProgress(index, { offset: cursor.offset, identity });
}

/** Leaves the index with the shared learnings only. */
function startAgain(index: Memory): void {
  index.database.exec('DELETE FROM learnings; DELETE FROM evidence; DELETE FROM witnesses; DELETE FROM search');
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
  put(index, isOwnCopy ? { ...learning, shared: true } : (before ?? learning), known);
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
  if (known) index.run('DELETE FROM search WHERE rowid = ?', known.rowid);
  index.run('INSERT OR REPLACE INTO learnings (id, state, standing) VALUES (?, ?, 0)', id, state);
}

function put({ run }: Memory, learning: Learning, known: Row | undefined): void {
  const { id, text, files, error = null } = learning;
  const terms = termsOf(`${text} ${files.filter((path) => !text.includes(path)).join(' ')}`).join(' ');
  // A learning keeps its rowid while it is active, and with that its place in a list.
  const rowid = known?.state === 'active' ? known.rowid : null;
  const values = [rowid, id, JSON.stringify(learning), standingOf(learning), error];
  run(
    "INSERT OR REPLACE INTO learnings (rowid, id, doc, standing, error, state) VALUES (?, ?, ?, ?, ?, 'active')",
    ...values,
  );
  run('INSERT OR REPLACE INTO search (rowid, terms) VALUES (last_insert_rowid(), ?)', terms);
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
