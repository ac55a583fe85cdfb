/** Finds and describes the sessions that a command is about. */

import { existsSync, statSync } from 'node:fs';
import { callingSessionId } from '../../../lib/clients/environment.ts';
import { handoffFile, readHandoff } from '../../../lib/features/handoff/index.ts';
import { allRecords, type SessionRecord, sessionOf, standingOf } from '../../../lib/features/registry/index.ts';
import { sessionFacts } from '../../../lib/features/transcript/index.ts';
import { listOwn } from '../../../lib/files/own.cjs';
import { loadRecords } from '../../../lib/files/records.ts';
import { type Project, withEachStateDir } from '../../../lib/project.ts';
import { LOG_FORMAT, logFile } from '../../../lib/session.ts';
import { isSafeName, someOf } from '../../../lib/text.ts';
import { asFields, asText, type Fields } from '../../../lib/values.ts';
import { shownPath } from './print.ts';

export const START_A_SESSION = 'Start Claude Code in this project.';

export interface Log {
  id: string;
  file: string;
  project: Project;
  modified: number;
}

/** Newest first. It includes sessions that were started in a lane below the project. */
export function listLogs(project: Project): Log[] {
  const homes = new Map<string, Project>();
  for (const record of allRecords(project)) if (record.lane) homes.set(record.id, sessionOf(project, record).project);
  for (const name of listOwn(project.logDir)) {
    const id = /^session_(.+)\.jsonl$/.exec(name)?.[1];
    if (id) homes.set(id, project);
  }
  return [...homes]
    .map(([id, home]) => ({ id, project: home, file: logFile(home, id) }))
    .map((log) => ({ ...log, modified: statSync(log.file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .filter(({ modified }) => modified > 0)
    .sort((a, b) => b.modified - a.modified);
}

export function findLog(project: Project, prefix: string | undefined): Log {
  const logs = listLogs(project);
  if (logs.length === 0)
    throw new Error(`There are no session logs in ${shownPath(project.logDir)} yet. ${START_A_SESSION}`);
  const id = pickId(
    logs.map((log) => log.id),
    prefix,
    'session',
  );
  return logs.find((log) => log.id === id) as Log;
}

/** The one id that starts with `prefix`. Without a prefix: the session that runs this command, else the first. */
export function pickId(ids: string[], prefix: string | undefined, noun: string): string {
  const exact = ids.find((id) => id === (prefix ?? callingSessionId()));
  if (exact) return exact;
  const matches = prefix ? ids.filter((id) => id.startsWith(prefix)) : ids.slice(0, 1);
  if (matches.length > 1) throw new Error(`"${prefix}" matches more than one ${noun}: ${someOf(matches, 5)}`);
  if (!matches[0])
    throw new Error(
      prefix ? `No ${noun} has an id that starts with "${prefix}".` : `There is no ${noun} yet. ${START_A_SESSION}`,
    );
  return matches[0];
}

/** The goal in the session's handoff. An open session may have none yet, so its transcript is read. */
export function goalOf(project: Project, id: string, record: SessionRecord | undefined): string {
  const session = record && sessionOf(project, record);
  const own = session?.project ?? project;
  const hasIt = (each: Project): boolean => isSafeName(id) && existsSync(handoffFile(each, id));
  // A removed worktree's handoffs stay in a store of their own.
  const home = hasIt(own) ? own : withEachStateDir(project).find(hasIt);
  const saved = home && readHandoff(home, id)?.goal;
  return saved ?? (session && !record.ended_at ? sessionFacts(session).goal : '');
}

/** The outcome that counts: the user's last correction, else the last one judged. */
export function outcomeEntry(file: string): Fields | undefined {
  let found: Fields | undefined;
  for (const entry of loadRecords(file, LOG_FORMAT)) {
    if (entry.type === 'session_outcome' && (entry.corrected || !found?.corrected)) found = entry;
  }
  return found;
}

/** A session has no record if session-register was off, or if another tool wrote its log. */
export async function describeSession(project: Project, id: string, record?: SessionRecord) {
  const home = record ? sessionOf(project, record).project : project;
  const [first] = loadRecords(logFile(home, id), LOG_FORMAT);
  const goalNow = record && !record.ended_at && sessionFacts(sessionOf(project, record)).current;
  return {
    id,
    started_at: record?.started_at ?? asText(first?.timestamp),
    ended_at: record?.ended_at ?? null,
    state: await stateOf(project, record),
    branch: record?.branch ?? (asText(asFields(first?.git_metadata).branch) || null),
    outcome: asText(outcomeEntry(logFile(home, id))?.outcome) || null,
    goal: goalNow || goalOf(project, id, record),
  };
}

async function stateOf(project: Project, record: SessionRecord | undefined): Promise<string> {
  if (!record) return 'logged';
  if (record.ended_at) return record.end_reason === 'killed' ? 'killed' : 'ended';
  return standingOf(project, record);
}
