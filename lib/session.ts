/** One Claude Code session: its log and its scratch memory. */

import { closeSync, existsSync, lstatSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { findCheckout } from './files/folders.cjs';
import type { Format } from './files/format.ts';
import { ensureFolder, isOwn, listOwn, openOwn, removeOwn } from './files/own.cjs';
import { appendRecords } from './files/records.ts';
import { readState, updateCache, updateState } from './files/state.ts';
import { readText } from './files/text-file.ts';
import { gitHead, type Head } from './git.ts';
import { checkedLane, findLane, type Lane, openProject, type Project } from './project.ts';
import { redactDeep } from './redact.ts';
import { isoTime, randomHex, safeName } from './text.ts';
import { asFields, type Fields } from './values.ts';

export interface Session {
  /** Safe to use in a file name. */
  id: string;
  project: Project;
  transcriptPath: string;
  /** False if the client keeps no transcript. A script must then store no prompt, command or output either. */
  keepsText: boolean;
  /** Redacts an entry and adds it durably to the session's log. Without `keepsText`, its `summary` is left empty. */
  log(type: string, fields?: Fields): void;
  /** A small value that lasts from one event of this session to the next. It lives in the cache, unless it is `kept`. */
  memo<Value extends object>(name: string, initial: Value, options?: { kept?: boolean }): Memo<Value>;
  /** Works a value out once per event, however many scripts ask for it. */
  cached<Value>(name: string, compute: () => Value): Value;
  /** Where the project was during this session, if it has moved since. */
  formerRoot?: string;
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

/** Hears of each change to a memo, with a way to take it back. */
type OnChange = (undo: () => void) => void;

export function openSession(
  project: Project,
  id: string,
  transcriptPath = '',
  { onChange, keepsText = true }: { onChange?: OnChange; keepsText?: boolean } = {},
): Session {
  const cache = new Map<string, unknown>();
  return {
    id,
    project,
    transcriptPath: transcriptPath && resolve(project.root, transcriptPath),
    keepsText,
    log: (type, fields = {}) => logEntries({ project, id, keepsText }, type, [fields]),
    cached<Value>(name: string, compute: () => Value): Value {
      if (!cache.has(name)) cache.set(name, compute());
      return cache.get(name) as Value;
    },
    memo(name, initial, { kept = false } = {}) {
      const memo = kept ? keptMemo(project, id, name, initial) : cachedMemo(project, id, name, initial);
      return onChange ? watched(memo, onChange) : memo;
    },
  };
}

/** Several entries cost one lock and one sync. */
export function logEntries(
  { project, id, keepsText }: Pick<Session, 'project' | 'id' | 'keepsText'>,
  type: string,
  entries: Fields[],
): void {
  const { lane, logDir } = project;
  const file = logFile(project, id);
  if (!existsSync(file)) prepareLogFolder(logDir);
  const head = { type, timestamp: isoTime(new Date()), session_id: id };
  const laneFields = lane && { task_id: lane.taskId, model_lane: lane.name, model_name: lane.modelName };
  // The client's id is no secret, and is long enough to set off the costly patterns at every call.
  const records = entries.map(({ tool_use_id, ...rest }) => ({
    ...head,
    tool_use_id,
    ...redactDeep(keepsText || !rest.summary ? rest : { ...rest, summary: '' }),
    ...head,
    ...laneFields,
    v: LOG_FORMAT.version,
  }));
  appendRecords(file, records);
}

/** The project's branch and commit, asked of git once per event. */
export const headOf = (session: Session): Promise<Head | undefined> =>
  session.cached('head', () => gitHead(session.project.root));

export const LOG_FORMAT: Format = {
  name: 'session log',
  version: 1,
  schema: () => z.object({ type: z.string() }),
};

export const MEMOS_FORMAT: Format = {
  name: 'memos',
  version: 1,
  schema: () => z.object({ memos: z.optional(z.object({})) }),
};

export const logFile = (project: Project, id: string): string => join(project.logDir, `session_${id}.jsonl`);
export const memoRoot = (project: Project): string => join(project.cacheDir, 'sessions');
export const memoDir = (project: Project, id: string): string => join(memoRoot(project), id);
export const keptRoot = (project: Project): string => join(project.stateDir, 'memos');
export const keptFile = (project: Project, id: string): string => join(keptRoot(project), `${id}.json`);

/**
 * The project of a session. Its lane is settled at the first start, so that no later `cd` can move the log.
 * `startingPath` is given at a start. A session in no lane stores nothing, which spares its events a read.
 */
export function projectOfSession(root: string, id: string, startingPath?: string): Project {
  const project = openProject(root);
  let lane = project.lane;
  try {
    const memo = keptMemo<{ lane?: Lane }>(project, id, 'lane', {});
    const pinned = memo.read().lane;
    if (pinned) {
      lane = checkedLane(pinned, root) ?? lane;
    } else if (startingPath && !existsSync(logFile(project, id))) {
      lane = findLane(resolve(root, startingPath)) ?? lane;
      if (lane) memo.update(() => ({ lane }));
    }
  } catch {
    // Without usable state the root still gives the lane, and the scripts report what they cannot write.
  }
  return lane ? openProject(root, lane) : project;
}

function cachedMemo<Value extends object>(project: Project, id: string, name: string, initial: Value): Memo<Value> {
  const file = join(memoDir(project, id), `${safeName(name)}.json`);
  return {
    read: () => ({ ...initial, ...readState<Value>(file) }),
    update(change) {
      updateCache<Value>(file, (value) => change({ ...initial, ...value }));
    },
  };
}

/** A session's kept memos share one file. One that is not there yet starts from the cached memo of its name. */
function keptMemo<Value extends object>(project: Project, id: string, name: string, initial: Value): Memo<Value> {
  const file = keptFile(project, id);
  const valueIn = (state: { memos?: Fields } | undefined): Value => {
    const saved = asFields(state?.memos)[name];
    return saved ? { ...initial, ...saved } : cachedMemo(project, id, name, initial).read();
  };
  return {
    read: () => valueIn(readState(file, MEMOS_FORMAT)),
    update(change) {
      updateState<{ memos?: Fields }>(file, MEMOS_FORMAT, (state) => {
        const changed = change(valueIn(state));
        return changed && { memos: { ...asFields(state?.memos), [name]: changed } };
      });
    },
  };
}

function watched<Value>(memo: Memo<Value>, onChange: OnChange): Memo<Value> {
  return {
    read: memo.read,
    update(change) {
      memo.update((value) => {
        const before = JSON.stringify(value);
        const changed = change(value);
        if (changed) onChange(() => memo.update(() => JSON.parse(before)));
        return changed;
      });
    },
  };
}

/** What a hook has already told or shown the model, so that it does so once until the next compaction. */
export interface Once {
  has(key: string): boolean;
  /** Notes the keys, and gives those that were new. Of two parallel events, one gets each. */
  claim(...keys: string[]): string[];
}

/** The oldest are forgotten beyond this, which keeps every event's cost the same. */
const MAX_KEYS = 1000;

export function once(session: Session, name: string): Once {
  const memo = session.memo(`once-${name}`, { keys: [] as string[] });
  return {
    has: (key) => memo.read().keys.includes(key),
    claim(...wanted) {
      let fresh: string[] = [];
      if (wanted.length === 0) return fresh;
      memo.update(({ keys }) => {
        fresh = wanted.filter((key) => !keys.includes(key));
        return fresh.length ? { keys: [...keys, ...fresh].slice(-MAX_KEYS) } : undefined;
      });
      return fresh;
    },
  };
}

/** A compaction takes it all out of the model's context. The runtime calls this before any script runs. */
export function forgetOnce({ project, id }: Session): void {
  const folder = memoDir(project, id);
  try {
    for (const name of listOwn(folder, /^_?once-.*\.json$/)) removeOwn(join(folder, name));
  } catch {
    // The scripts report a cache that cannot be written.
  }
}

/** Memos may hold a plan or a task's words. A session that has no transcript cannot be resumed, and needs none again. */
export function removeMemos({ project, id, transcriptPath }: Session): void {
  removeOwn(memoDir(project, id));
  if (!existsSync(transcriptPath)) removeOwn(keptFile(project, id));
}

/** Other tools log to the same folder, so only our own files are ignored. */
function prepareLogFolder(folder: string): void {
  ensureFolder(folder);
  const file = join(folder, '.gitignore');
  if (!isOwn(file)) return;
  const rules = readText(file);
  if (rules && /^(\*|\/session_\*\.jsonl\*)\r?$/m.test(rules)) return;

  // A folder that the logs were moved to is someone else's. It gets a new file if git looks there, and no edit.
  const isMoved = lstatSync(folder).isSymbolicLink();
  if (isMoved && (rules !== undefined || !findCheckout(realpathSync.native(folder)))) return;

  const lineBreak = rules?.endsWith('\n') ? '' : '\n';
  const descriptor = openOwn(file, 'a');
  try {
    writeFileSync(descriptor, `${rules ? lineBreak : '/.gitignore\n'}/session_*.jsonl*\n`);
  } finally {
    closeSync(descriptor);
  }
}
