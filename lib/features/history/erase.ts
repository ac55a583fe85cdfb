/** Takes text out of the archive, and out of the bytes of its index. */
import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { withLock } from '../../files/lock.ts';
import { isOwn, ownPath, removeOwn, writeOwn } from '../../files/own.cjs';
import { updateState } from '../../files/state.ts';
import type { Project } from '../../project.ts';
import { dropFromIndex } from './database.ts';
import { archivedIds, archiveFile, FORGOTTEN_FORMAT, forgottenFile, storedEntries } from './store.ts';

export async function removeArchives(project: Project, ids: string[]): Promise<void> {
  for (const id of ids) removeOwn(archiveFile(project, id));
  await dropFromIndex(project, ids);
}

/**
 * From here on, nothing of the session is archived again. Under the lock, no append is half done. Entries from before
 * `forkedAt` belong to its parent. Gives the keys of its entries.
 */
export function markForgotten(project: Project, id: string, forkedAt = ''): string[] {
  return withLock(ownPath(archiveFile(project, id)), () => {
    const keys = [...storedEntries(project, id)].filter(({ at }) => at >= forkedAt).map(({ key }) => key);
    const marked = updateState<{ at: string; keys: string[] }>(
      forgottenFile(project, id),
      FORGOTTEN_FORMAT,
      (before) => ({
        at: new Date().toISOString(),
        keys: [...new Set([...(before?.keys ?? []), ...keys])],
      }),
    );
    return marked?.keys ?? [];
  });
}

/** Passes the text of each file through `change`. The index is cleared first too, as a rerun would see no change. */
export async function rewriteArchives(
  project: Project,
  change: (jsonl: string) => string,
  ids = archivedIds(project),
): Promise<void> {
  const changing = ids.filter((id) => {
    const file = archiveFile(project, id);
    const text = isOwn(file) && existsSync(file) ? readFileSync(file, 'utf8') : '';
    return change(text) !== text;
  });
  await dropFromIndex(project, changing);
  for (const file of changing.map((id) => archiveFile(project, id))) {
    withLock(file, () => {
      const { atime, mtime } = statSync(file);
      writeOwn(file, change(readFileSync(file, 'utf8')));
      utimesSync(file, atime, mtime);
    });
  }
  await dropFromIndex(project, changing);
}
