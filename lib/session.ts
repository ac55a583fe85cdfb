/** One Claude Code session: its log and its scratch memory. */
import { appendFileSync, existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { appendRecords } from './files/append.ts';
import { ensureFolder } from './files/folders.cjs';
import { FORMAT, readState, updateState } from './files/state.ts';
import { readText } from './files/text-file.ts';
import { findLane, type Lane } from './lane.ts';
import { cacheDirOf, openProject, type Project } from './project.ts';
import { redactDeep } from './redact.ts';
import { randomHex, safeName } from './text.ts';
import type { Fields } from './values.ts';

export interface Session {
  /** Safe to use in a file name. */
  id: string;
  project: Project;
  transcriptPath: string;
  /** Redacts an entry and adds it durably to the session's log. */
  log(type: string, fields?: Fields): void;
  /** A small value that lasts from one event of this session to the next. It lives in the cache. */
  memo<Value extends object>(name: string, initial: Value): Memo<Value>;
}

export interface Memo<Value> {
  read(): Value;
  /** Changes the value under a lock. Returning nothing writes nothing. */
  update(change: (value: Value) => Value | undefined): void;
}

export function sessionId(given: string | undefined): string {
  const id = given?.trim();
  return id && id !== 'unknown' ? safeName(id) : `fallback_${randomHex()}`;
}

export function openSession(project: Project, id: string, transcriptPath = ''): Session {
  return {
    id,
    project,
    transcriptPath: transcriptPath && resolve(project.root, transcriptPath),
    log(type, fields) {
      const { lane, logDir } = project;
      const file = logFile(project, id);
      if (!existsSync(file)) prepareLogFolder(logDir);
      // The client's id is no secret, and is long enough to set off the costly patterns at every call.
      const { tool_use_id, ...rest } = fields ?? {};
      const head = { type, timestamp: new Date().toISOString(), session_id: id };
      const laneFields = lane && { task_id: lane.taskId, model_lane: lane.name, model_name: lane.modelName };
      appendRecords(file, [{ ...head, tool_use_id, ...redactDeep(rest), ...head, ...laneFields, v: FORMAT }]);
    },
    memo: (name, initial) => openMemo(join(memoDir(project.root, id), `${safeName(name)}.json`), initial),
  };
}

export const logFile = (project: Project, id: string): string => join(project.logDir, `session_${id}.jsonl`);
export const memoRoot = (root: string): string => join(cacheDirOf(root), 'sessions');
export const memoDir = (root: string, id: string): string => join(memoRoot(root), id);

/** The project of a session. Its lane is settled at the first start, so that no later `cd` can move the log. */
export function projectOfSession(root: string, id: string, startingPath?: string): Project {
  const file = join(memoDir(root, id), 'lane.json');
  let lane = findLane(root) ?? null;
  try {
    const pinned = readState<{ lane: Lane | null }>(file);
    if (pinned) return openProject(root, pinned.lane);
    if (startingPath) {
      lane = findLane(resolve(root, startingPath)) ?? lane;
      updateState(file, () => ({ lane }), { durable: false });
    }
  } catch {
    // Without a usable cache the root still gives the lane, and the scripts report what they cannot write.
  }
  return openProject(root, lane);
}

function openMemo<Value extends object>(file: string, initial: Value): Memo<Value> {
  return {
    read: () => ({ ...initial, ...readState<Value>(file) }),
    update(change) {
      updateState<Value>(file, (value) => change({ ...initial, ...value }), { durable: false });
    },
  };
}

/** Other tools log to the same folder, so only our own files are ignored. */
function prepareLogFolder(folder: string): void {
  ensureFolder(folder);
  const file = join(folder, '.gitignore');
  const rules = readText(file);
  if (rules && /^(\*|\/session_\*\.jsonl\*)\r?$/m.test(rules)) return;
  const lead = rules ? (rules.endsWith('\n') ? '' : '\n') : '/.gitignore\n';
  appendFileSync(file, `${lead}/session_*.jsonl*\n`, { mode: 0o600 });
}
