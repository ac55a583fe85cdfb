#!/usr/bin/env -S npx tsx
/** Saves a last handoff, closes the session's registry row, and prunes old caches and dead locks. */
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { clearDeadLock } from '../lib/files/lock.ts';
import { listFolder } from '../lib/files/state.ts';
import { handoffFile, reportsFile, saveHandoff } from '../lib/handoff/store.ts';
import { defineHook, type Project } from '../lib/index.ts';
import { isRunning } from '../lib/processes.ts';
import { allRecords, recordFile, unregister } from '../lib/registry.ts';
import { logFile, memoRoot } from '../lib/session.ts';
import { DAY_MS } from '../lib/text.ts';

export default defineHook(import.meta, {
  options: {
    /** Days until an unused cache goes. It is rebuilt when needed. */
    cacheDays: z._default(z.number().check(z.minimum(1)), 14),
    /** Days until an ended session's log and handoff go. 0 keeps them for ever. */
    retentionDays: z._default(z.number().check(z.minimum(0)), 0),
  },
  timeoutSeconds: 40,

  async SessionEnd({ reason }, { session, project, options }) {
    try {
      await saveHandoff(session, reason);
    } finally {
      await unregister(project, session.id, reason);
    }
    pruneLeftovers(project);
    pruneCaches(project, options.cacheDays);
    if (options.retentionDays > 0) pruneSessions(project, options.retentionDays);
  },
});

/** What killed processes leave behind: locks, and files that were never renamed into place. */
function pruneLeftovers({ logDir, stateDir, sharedStateDir, cacheDir, sharedCacheDir }: Project): void {
  const tops = [...new Set([stateDir, sharedStateDir, cacheDir, sharedCacheDir])].flatMap(pathsIn);
  const ours = [...tops, ...tops.filter((path) => !/\.\w+$/.test(path)).flatMap(pathsIn)];
  // Other tools keep files in the log folder too.
  for (const path of [
    ...ours,
    ...pathsIn(logDir).filter((path) => /[\\/]session_[^\\/]+\.jsonl\.[\w.]*lock$/.test(path)),
  ]) {
    const writer = /\.(\d+)\.tmp$/.exec(path)?.[1];
    if (path.endsWith('.lock')) clearDeadLock(path);
    else if (writer && !isRunning({ pid: Number(writer), start: '' })) rmSync(path, { force: true });
  }
}

function pruneCaches(project: Project, days: number): void {
  const memos = pathsIn(memoRoot(project.root));
  const markers = pathsIn(join(project.cacheDir, 'bundles')).filter((path) => path.endsWith('.told'));
  for (const path of [...memos, ...markers]) if (isOlder(path, days)) rmSync(path, { recursive: true, force: true });
}

/** It goes by our own records, so a log that another tool wrote is never touched. */
function pruneSessions(project: Project, days: number): void {
  for (const { id, ended_at, root } of allRecords(project)) {
    if (!ended_at || root !== project.root || !isOlder(logFile(project, id), days)) continue;
    if (Date.now() - Date.parse(ended_at) < days * DAY_MS) continue;
    for (const file of [
      logFile(project, id),
      handoffFile(project, id),
      reportsFile(project, id),
      recordFile(project, id),
    ]) {
      rmSync(file, { force: true });
    }
  }
}

const pathsIn = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));

function isOlder(path: string, days: number): boolean {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > days * DAY_MS;
}
