/** Removes what Hookline no longer needs from its own folders. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { clearDeadLock } from '../../files/lock.ts';
import { listOwn, removeIfEmpty, removeOwn } from '../../files/own.cjs';
import { installDir, type Project, withEachStateDir } from '../../project.ts';
import { installCache } from '../../runtime/packages.cjs';
import { keptFile, logFile, memoDir, memoRoot } from '../../session.ts';
import { DAY_MS } from '../../text.ts';
import { handoffFile, reportsFile } from '../handoff/index.ts';
import { archivedIds, archiveFile, forgottenIds, isPending, removeArchives } from '../history/index.ts';
import { allRecords, openMarker, recordFile, sessionOf } from '../registry/index.ts';

/** The names that we give to the files of each cache. Anything else there is left alone. */
const MEMO = /\.json(\.\w+\.tmp|[\w.]*\.lock)?$/;
const BUNDLE = /^[0-9a-f]+\.(bin|bin\.map|told)$/;
const LEFTOVER = /(\.jsonl?|\.db|\.bin|\.map|^runs|^roadmap|-[0-9a-f]{8})(\.\d+\.tmp|(\.lock\.[0-9a-f]{8})*\.lock)$/;
const CHECKER = /^[a-z]+-[0-9a-f]{8}$/;

/** What killed processes leave behind: locks, and files that were never renamed into place. */
export function pruneLeftovers({ logDir, stateDir, sharedStateDir, cacheDir, sharedCacheDir }: Project): void {
  const tops = [...new Set([stateDir, sharedStateDir, cacheDir, sharedCacheDir])];
  const below = tops.flatMap((top) => pathsIn(top, /^\w+$/));
  for (const folder of [logDir, ...tops, ...below]) {
    for (const path of pathsIn(folder, LEFTOVER)) {
      if (path.endsWith('.lock')) clearDeadLock(path);
      else if (isOlder(path, 1 / 24)) removeOwn(path);
    }
  }
}

export function pruneCaches(project: Project, days: number): void {
  const isOld = (path: string): boolean => isOlder(path, days);
  for (const folder of pathsIn(memoRoot(project), /./).filter(isOld)) {
    for (const file of pathsIn(folder, MEMO)) removeOwn(file);
    removeIfEmpty(folder);
  }
  for (const folder of pathsIn(join(project.cacheDir, 'checkers'), CHECKER).filter(isOld)) removeOwn(folder);

  // A bundle is written once and then only read, and its source map is read only after a fault.
  const bundles = [join(project.cacheDir, 'bundles'), installCache(installDir)].flatMap((each) =>
    pathsIn(each, BUNDLE),
  );
  for (const file of bundles) if (isOlder(file.replace(/\.map$/, ''), days, 'atimeMs') && isOld(file)) removeOwn(file);
}

/** It goes by our own records, so a log that another tool wrote is never touched. */
export async function pruneSessions(project: Project, days: number): Promise<void> {
  const expired = new Set<string>();
  for (const record of allRecords(project)) {
    const { id, ended_at } = record;
    const isExpired = ended_at && Date.now() - Date.parse(ended_at) >= days * DAY_MS;
    if (!isExpired || sessionOf(project, record).project.root !== project.root) continue;
    if (!isOlder(logFile(project, id), days)) continue;
    removeSessionFiles(withEachStateDir(project), id);
    expired.add(id);
  }
  // An imported session has no record, and its archive is dated by its last entry.
  const isOld = (id: string): boolean => expired.has(id) || isOlder(archiveFile(project, id), days);
  await removeArchives(
    project,
    archivedIds(project).filter((id) => isOld(id) && !isPending(project, id)),
  );
}

/** A session that goes on after it was forgotten gets a new handoff and new digests, from its whole transcript. */
export function pruneForgotten(project: Project): void {
  for (const id of forgottenIds(project)) removeSessionFiles([project], id);
}

/** All that these checkouts have of a session, apart from the archive. Its record names its lane, and goes last. */
export function removeSessionFiles(checkouts: Project[], id: string): void {
  for (const fileOf of [logFile, handoffFile, reportsFile, keptFile, memoDir, openMarker, recordFile]) {
    for (const checkout of checkouts) removeOwn(fileOf(checkout, id));
  }
}

function pathsIn(folder: string, pattern: RegExp): string[] {
  return listOwn(folder, pattern).map((name) => join(folder, name));
}

function isOlder(path: string, days: number, time: 'mtimeMs' | 'atimeMs' = 'mtimeMs'): boolean {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.[time] ?? 0) > days * DAY_MS;
}
