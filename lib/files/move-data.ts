/**
 * Moves logs and state from a folder that no longer holds a project's data into its store. Version 0.1 kept some inside
 * linked worktrees. Each file moves by itself, so the next call finishes a move that was interrupted.
 */
import { existsSync, lstatSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../project.ts';
import { errorCode } from '../values.ts';
import { projectPath, realPath } from './folders.cjs';
import { withLock } from './lock.ts';
import { ensureFolder, listOwn, moveOwn, ownFilesUnder, removeOwn, writeOwn } from './own.cjs';
import { appendRecords, ownLogNames, readRecords } from './records.ts';
import { trackedPaths } from './tracked.ts';

/** What all checkouts share of a state folder. The rest belongs to one checkout. */
const SHARED = ['learnings.jsonl', 'history', 'sessions', 'unarchived', 'forgotten', 'worktrees'];

export function moveData(from: Project, to: Project): void {
  if (!existsSync(from.stateDir) && !existsSync(from.logDir)) return;
  // Worktrees of an ordinary repository always used its logs and shared state. Any that they have are the user's copies.
  const hasCopies = to.main !== to.root && existsSync(join(to.main, '.git', 'HEAD'));
  const isToMove = (name: string): boolean =>
    name !== '.gitignore' &&
    !(hasCopies && SHARED.includes(name)) &&
    ownFilesUnder(join(from.stateDir, name)).length > 0;
  const names = isSameFolder(from.stateDir, to.sharedStateDir) ? [] : listOwn(from.stateDir).filter(isToMove);
  const logs = hasCopies || isSameFolder(from.logDir, to.logDir) ? [] : ownLogNames(from.logDir);
  if (names.length === 0 && logs.length === 0) return;
  // Runs name their patches by path.
  const asJson = (folder: string): string => JSON.stringify(`${folder}/`).slice(0, -1);
  const oldFolder = asJson(projectPath(to.root, from.stateDir));
  const rewrite = (json: string): string => json.replaceAll(oldFolder, () => asJson(to.stateDir));

  withLock(join(to.sharedStateDir, 'moving'), () => {
    const tracked = logs.length ? trackedPaths(from.logDir, ['.']) : [];
    for (const name of logs.filter((each) => !tracked?.includes(each))) {
      move(join(from.logDir, name), join(to.logDir, name), rewrite);
    }
    // The old index has the archive's words, and the new one lacks the moved sessions.
    if (names.includes('history')) removeOwn(join(from.cacheDir, 'history.db'));
    if (names.includes('sessions')) removeOwn(join(to.sharedCacheDir, 'sessions.db'));
    for (const name of names) {
      move(join(from.stateDir, name), join(SHARED.includes(name) ? to.sharedStateDir : to.stateDir, name), rewrite);
    }
  });
}

/** Some users link `.claude` of every worktree to one folder. */
const isSameFolder = (a: string, b: string): boolean => realPath(a) === realPath(b);

/** Where both exist, records are merged, and of other files the newer one stays. */
function move(from: string, to: string, rewrite: (json: string) => string): void {
  const source = lstatSync(from, { throwIfNoEntry: false });
  const target = lstatSync(to, { throwIfNoEntry: false });
  if (!source) return;
  if (source.isDirectory()) {
    ensureFolder(to);
    for (const name of listOwn(from)) move(join(from, name), join(to, name), rewrite);
  } else if (target && from.endsWith('.jsonl')) {
    const known = new Set(Array.from(readRecords(to), (record) => JSON.stringify(record)));
    const missing = [...readRecords(from)].filter((record) => !known.has(JSON.stringify(record)));
    appendRecords(to, missing);
  } else if (!/\.(lock|tmp)$/.test(from) && (!target || target.mtimeMs < source.mtimeMs)) {
    moveFile(from, to, rewrite);
    utimesSync(to, source.atime, source.mtime);
  }
  removeOwn(from);
}

function moveFile(from: string, to: string, rewrite: (json: string) => string): void {
  if (from.endsWith('.json')) {
    writeOwn(to, rewrite(readFileSync(from, 'utf8')));
    return;
  }
  try {
    moveOwn(from, to);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    writeOwn(to, readFileSync(from));
  }
}
