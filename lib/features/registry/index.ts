/** The sessions of a project and its worktrees: a file for each, and a SQLite index that finds the open ones. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { transcriptHere } from '../../clients/index.ts';
import { type Database, withIndex } from '../../files/database.ts';
import { findStore } from '../../files/folders.cjs';
import type { Format } from '../../files/format.ts';
import { removeOwn } from '../../files/own.cjs';
import { changedAt, readState, saveCache, stateIds, updateState } from '../../files/state.ts';
import { headAt } from '../../git.ts';
import { isAlive, isRunning, type ProcessId, whereIs } from '../../processes.ts';
import { checkedLane, type Lane, openProject, type Project } from '../../project.ts';
import { logFile, openSession, type Session } from '../../session.ts';
import { asText } from '../../values.ts';
import { handoffFile, saveHandoff } from '../handoff/index.ts';

export interface SessionRecord {
  id: string;
  root: string;
  lane: Lane | null;
  transcript_path: string;
  client: ProcessId;
  branch: string | null;
  commit: string | null;
  started_at: string;
  /** `null` while the session is open. */
  ended_at: string | null;
  end_reason: string | null;
}

export const SESSION_FORMAT: Format = {
  name: 'session record',
  version: 1,
  schema: () => z.object({ id: z.string(), root: z.string(), client: z.object({}) }),
};

const recordDir = (project: Project): string => join(project.sharedStateDir, 'sessions');
export const recordFile = (project: Project, id: string): string => join(recordDir(project), `${id}.json`);
const registryFile = (project: Project): string => join(project.sharedCacheDir, 'sessions.db');

/** It has a file for each open session. A tool event and the status line list it, as they cannot afford the database. */
const openDir = (project: Project): string => join(project.sharedCacheDir, 'open');
export const openMarker = (project: Project, id: string): string => join(openDir(project), `${id}.json`);

/** The sessions whose client is running, apart from the one with the id `except`. */
export function liveRecords(project: Project, except?: string): SessionRecord[] {
  const records = stateIds(openDir(project)).flatMap((id) => (id !== except && readRecord(project, id)) || []);
  return records.filter(
    (record) => !record.ended_at && isRunning(record.client) && quietMs(project, record) < QUIET_MS,
  );
}

export const allRecords = (project: Project): SessionRecord[] =>
  stateIds(recordDir(project)).flatMap((id) => readRecord(project, id) ?? []);

/** An id becomes part of other paths, so a record counts only under its own name. */
function readRecord(project: Project, id: string): SessionRecord | undefined {
  const record = readState<SessionRecord>(recordFile(project, id), SESSION_FORMAT);
  return record?.id === id ? record : undefined;
}

/** Opens a session's record, or opens it again after a resume. */
export async function register(project: Project, record: SessionRecord): Promise<void> {
  updateState<SessionRecord>(recordFile(project, record.id), SESSION_FORMAT, (before) => ({
    ...record,
    started_at: before?.started_at ?? record.started_at,
  }));
  await useRegistry(project, (database) => putRow(project, database, record));
}

/** Closes a session's record. True for the one caller that did so. */
export async function unregister(project: Project, id: string, reason: string, at = new Date()): Promise<boolean> {
  if (!existsSync(recordFile(project, id))) return false;
  const closed = updateState<SessionRecord>(recordFile(project, id), SESSION_FORMAT, (record) =>
    record && !record.ended_at ? { ...record, ended_at: at.toISOString(), end_reason: reason } : undefined,
  );
  if (closed) await useRegistry(project, (database) => putRow(project, database, closed));
  return Boolean(closed);
}

/** Whether the record's root is still a checkout of this project. After a rename or a copy it is some other folder. */
const isInPlace = ({ main, dataRoot }: Project, { root }: SessionRecord): boolean =>
  root === main || (existsSync(root) && findStore(root).dataRoot === dataRoot);

/** The session of one of the project's records. Whatever the record says, its data stays in this project. */
export function sessionOf(project: Project, record: SessionRecord): Session {
  const root = isInPlace(project, record) ? record.root : project.main;
  const lane = record.lane ? checkedLane(record.lane, root) : null;
  const session = openSession(openProject(root, lane), record.id, transcriptHere(asText(record.transcript_path)));
  return root === record.root ? session : { ...session, formerRoot: record.root };
}

export interface Others {
  live: SessionRecord[];
  /** Sessions whose client died without a SessionEnd, and which this event has just closed. */
  died: SessionRecord[];
}

/** Saves the handoff of each other session whose client has died, and closes it. All scripts of an event get one answer. */
export function closeDeadSessions(session: Session): Promise<Others> {
  return session.cached('other-sessions', () => surveyOthers(session));
}

async function surveyOthers({ project, id }: Session): Promise<Others> {
  const others: Others = { live: [], died: [] };
  if (!existsSync(recordDir(project))) return others;
  const query = 'SELECT id FROM sessions WHERE ended_at IS NULL AND id != ? ORDER BY started_at DESC';
  const rows = await useRegistry(project, (database) => database.prepare(query).all([id]) as { id: string }[]);
  for (const row of rows) {
    const record = readRecord(project, row.id);
    if (!record || record.ended_at) continue;
    const state = await standingOf(project, record);
    if (state === 'live') others.live.push(record);
    // The handoff comes first: if we are killed in between, the next start does both again.
    else await saveLastWork(project, record, state);
    if (state === 'killed' && (await unregister(project, record.id, state, lastActiveAt(project, record))))
      others.died.push(record);
  }
  return others;
}

/** A session that cannot be seen, and has been quiet for this long, has its work offered. It stays open. */
const QUIET_MS = 3_600_000;

/** For an open session. `unseen` is one in another container or machine, which may have ended. */
export async function standingOf(project: Project, record: SessionRecord): Promise<'live' | 'unseen' | 'killed'> {
  const quiet = quietMs(project, record);
  if (!(await isAlive(record.client, Date.now() - quiet))) return 'killed';
  return quiet < QUIET_MS ? 'live' : 'unseen';
}

/** A session that can be seen may idle for any time. */
const quietMs = (project: Project, record: SessionRecord): number =>
  whereIs(record.client) === 'unseen' ? Date.now() - lastActiveAt(project, record).getTime() : 0;

/** The transcript of a session in another container may be out of reach. */
function lastActiveAt(project: Project, record: SessionRecord): Date {
  const session = sessionOf(project, record);
  const written = changedAt(session.transcriptPath) || changedAt(logFile(session.project, record.id));
  return new Date(written || record.started_at);
}

async function saveLastWork(project: Project, record: SessionRecord, trigger: string): Promise<void> {
  const { root, branch, commit, client } = record;
  const session = sessionOf(project, record);
  const lastActive = lastActiveAt(project, record);
  if (trigger === 'unseen' && changedAt(handoffFile(session.project, record.id)) > lastActive.getTime()) return;
  const head = (!session.formerRoot && (await headAt(root, lastActive))) || { branch, commit };
  await saveHandoff(session, trigger, { active_at: lastActive.toISOString(), client_pid: client.pid, ...head });
}

function useRegistry<Result>(project: Project, action: (database: Database) => Result): Promise<Result> {
  const build = (database: Database): void => {
    database.exec(`CREATE TABLE sessions (id TEXT PRIMARY KEY, pid INTEGER, branch TEXT, started_at TEXT, ended_at TEXT);
      CREATE INDEX open_sessions ON sessions (ended_at)`);
    for (const record of allRecords(project)) putRow(project, database, record);
  };
  return withIndex({ file: registryFile(project), version: 1, build }, action);
}

function putRow(project: Project, database: Database, record: SessionRecord): void {
  const { id, client, branch, started_at, ended_at } = record;
  if (ended_at) removeOwn(openMarker(project, id));
  else saveCache(openMarker(project, id), {});
  const row = [id, client.pid, branch, started_at, ended_at].map((value) => value ?? null);
  database.prepare('INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)').run(row);
}
