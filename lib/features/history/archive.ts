/**
 * Adds what is new in a session's transcripts to its archive. How far each was read is only a cache: an entry's key
 * keeps it from being added twice, so a reading can be cut off or repeated at any point.
 */

import { statSync, utimesSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { type Call, isClientFile, readSteps, subagentTranscripts } from '../../clients/index.ts';
import { findCheckout, projectPath } from '../../files/folders.cjs';
import { withLock } from '../../files/lock.ts';
import { ownPath } from '../../files/own.cjs';
import { appendWhileLocked, newCursor } from '../../files/records.ts';
import { readState, saveCache } from '../../files/state.ts';
import { memoDir, type Session } from '../../session.ts';
import { shortHash } from '../../text.ts';
import { seamOf } from '../transcript/index.ts';
import { type Entry, entriesOf } from './entries.ts';
import { ARCHIVE_FORMAT, archiveFile, forgottenKeys, isForgotten, storedEntries } from './store.ts';

/** Entries are written in batches, so that memory does not grow with the transcript. */
const BATCH_ENTRIES = 2000;
const WAIT_MS = 20_000;

interface Progress {
  /** The size that the archive had. If it has another, someone changed or deleted it, and the rest does not hold. */
  bytes: number;
  /** The folder that the session started in. */
  cwd: string;
  /** By a hash of each transcript's path. The seam tells one that was rewritten from one that only grew. */
  read: Record<string, { offset: number; seam: string }>;
}

/**
 * Gives the number of entries added. A session that was forgotten gets none. Unless `durable`, the disk is not waited
 * for: what a power cut takes is read again next time.
 */
export function archiveSession(session: Session, { durable = true } = {}): number {
  const { project, id, transcriptPath } = session;
  if (!statSync(transcriptPath, { throwIfNoEntry: false })?.isFile()) return 0;
  const file = ownPath(archiveFile(project, id));
  return withLock(file, () => (isForgotten(project, id) ? 0 : addNewEntries(session, file, durable)), WAIT_MS);
}

/** How much of the session's own transcript is still to be read. */
export function unreadBytes(session: Session): number {
  const { transcriptPath } = session;
  const offset = readState<Progress>(progressFile(session))?.read?.[shortHash(transcriptPath)]?.offset ?? 0;
  return (statSync(transcriptPath, { throwIfNoEntry: false })?.size ?? 0) - offset;
}

const progressFile = ({ project, id }: Session): string => join(memoDir(project, id), 'archive1.json');

function addNewEntries(session: Session, file: string, durable: boolean): number {
  const saved = readState<Progress>(progressFile(session));
  const before = statSync(file, { throwIfNoEntry: false });
  const progress = saved?.read && saved.bytes === (before?.size ?? 0) ? saved : { bytes: 0, cwd: '', read: {} };

  let added = 0;
  let lastActive = 0;
  const batch: object[] = [];
  for (const entry of newEntries(session, progress)) {
    batch.push({ v: ARCHIVE_FORMAT.version, ...entry });
    added++;
    lastActive = Math.max(lastActive, Date.parse(entry.at) || 0);
    if (batch.length === BATCH_ENTRIES) appendWhileLocked(file, batch.splice(0), { durable });
  }
  if (batch.length) appendWhileLocked(file, batch, { durable });

  const hasTime = lastActive > 0 && lastActive < Date.now();
  if (hasTime) utimesSync(file, new Date(), new Date(Math.max(lastActive, before?.mtimeMs ?? 0)));
  saveCache(progressFile(session), { ...progress, bytes: statSync(file, { throwIfNoEntry: false })?.size ?? 0 });
  return added;
}

function* newEntries(session: Session, progress: Progress): Generator<Entry> {
  const { project, id, transcriptPath } = session;
  let known: Set<string> | undefined;
  for (const transcript of [transcriptPath, ...subagentTranscripts(transcriptPath)]) {
    for (const entry of unreadEntries(session, transcript, progress)) {
      known ??= new Set([...forgottenKeys(project), ...Array.from(storedEntries(project, id), ({ key }) => key)]);
      if (!known.has(entry.key)) yield entry;
      known.add(entry.key);
    }
  }
}

/** Moves `progress` on, but not past a call that still awaits its result. */
function* unreadEntries(session: Session, transcript: string, progress: Progress): Generator<Entry> {
  const name = shortHash(transcript);
  const last = progress.read[name];
  const cursor = newCursor();
  if (last && last.seam === seamOf(transcript, last.offset)) cursor.offset = last.offset;

  let settled = cursor.offset;
  const waiting: Call[] = [];
  const { root } = session.project;
  let roots: string[] | undefined;
  const shownPath = (path: string): string => {
    roots ??= progress.cwd ? [rootInCheckoutOf(progress.cwd, root), progress.cwd] : [root];
    return pathInProject(roots, path);
  };
  const ofSubagent = transcript !== session.transcriptPath;
  for (const { steps, cwd } of readSteps(transcript, { cursor, waiting, ofSubagent })) {
    progress.cwd ||= cwd;
    for (const step of steps) {
      // Once the user has the word again, a call of a client that was killed will get no result.
      if (step.kind === 'prompt' && !step.isQueued && !step.inSubagent) waiting.length = 0;
      // Without a time, only its place tells one "yes" from the next.
      yield* entriesOf(step, shownPath, step.at || `${cursor.offset}`);
    }
    if (waiting.length === 0) settled = cursor.offset;
  }
  progress.read[name] = { offset: settled, seam: seamOf(transcript, settled) };
}

/** A file has one path in every worktree, and wherever the project was at the time. */
function pathInProject(roots: string[], path: string): string {
  const shown = roots.map((root) => projectPath(root, path)).find((each) => !isAbsolute(each));
  if (shown) return shown.replace(/^\.claude\/worktrees\/[^/]+\//, '');
  return isClientFile(path) ? '' : path;
}

/** The project's root in the worktree that `cwd` is in. If that is no checkout of this repository, `root` itself. */
function rootInCheckoutOf(cwd: string, root: string): string {
  const ours = findCheckout(root);
  const theirs = findCheckout(cwd);
  return ours && theirs?.commonDir === ours.commonDir ? join(theirs.top, relative(ours.top, root)) : root;
}
