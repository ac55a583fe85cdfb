/** Takes text out of the archive, and out of the bytes of its index. */
import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { withLock } from '../../files/lock.ts';
import { isOwn, ownPath, removeOwn, writeOwn } from '../../files/own.cjs';
import { updateState } from '../../files/state.ts';
import type { Project } from '../../project.ts';
import { dropFromIndex } from './database.ts';
import { archivedIds, archiveFile, forgottenFile, storedEntries } from './store.ts';

export async function removeArchives(project: Project, ids: string[]): Promise<void> {
  for (const id of ids) removeOwn(archiveFile(project, id));
  await dropFromIndex(project, ids);
}

/** From here on, nothing of the session is archived again. Under the lock, no append is half done. */
export function markForgotten(project: Project, id: string): void {
  withLock(ownPath(archiveFile(project, id)), () => {
    const keys = Array.from(storedEntries(project, id), ({ key }) => key);
    updateState<{ at: string; keys: string[] }>(forgottenFile(project, id), (before) => ({
      at: new Date().toISOString(),
      keys: [...new Set([...(before?.keys ?? []), ...keys])],
    }));
  });
}

/** Passes the text of each file through `blank`. Entries keep their keys, so no later reading brings the words back. */
export async function blankInArchive(project: Project, blank: (json: string) => string): Promise<void> {
  const changed: string[] = [];
  for (const id of archivedIds(project)) {
    const file = archiveFile(project, id);
    const text = isOwn(file) && existsSync(file) ? readFileSync(file, 'utf8') : '';
    if (blank(text) === text) continue;
    withLock(file, () => {
      const { atime, mtime } = statSync(file);
      writeOwn(file, blank(readFileSync(file, 'utf8')));
      utimesSync(file, atime, mtime);
    });
    changed.push(id);
  }
  await dropFromIndex(project, changed);
}
