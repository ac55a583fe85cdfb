/** `forget --all`. Session records lead to lanes and checkouts, so they go last, and a rerun can finish the work. */
import { join } from 'node:path';
import { pruneLeftovers, removeSessionFiles } from '../../../lib/features/cleanup/index.ts';
import { sharedRecords } from '../../../lib/features/memory/index.ts';
import { allRecords, sessionOf } from '../../../lib/features/registry/index.ts';
import { pastable } from '../../../lib/files/folders.cjs';
import { listOwn, ownFilesUnder, removeOwn } from '../../../lib/files/own.cjs';
import { ownLogNames } from '../../../lib/files/records.ts';
import { isAlive } from '../../../lib/processes.ts';
import { type Project, withEachStateDir } from '../../../lib/project.ts';
import { plural } from '../../../lib/text.ts';
import { checkoutsOf } from '../history/transcripts.ts';

/** Gives the lines to print. */
export async function forgetAll(project: Project): Promise<string[]> {
  const records = allRecords(project);
  const stores = withEachStateDir(project);
  const checkouts = await checkoutsOf(project);

  pruneLeftovers(project);
  for (const name of ownLogNames(project.logDir)) removeOwn(join(project.logDir, name));
  for (const store of stores) {
    removeAllBut(join(store.stateDir, 'ralph'), ['patches']);
    removeAllBut(store.stateDir, ['ralph', 'backups', 'worktrees', 'sessions']);
  }
  for (const cache of [project.sharedCacheDir, ...checkouts.map(({ cacheDir }) => cacheDir)]) {
    removeAllBut(cache, ['bundles']);
  }
  for (const record of records) removeSessionFiles([sessionOf(project, record).project, project], record.id);
  removeOwn(join(project.sharedStateDir, 'sessions'));

  const kept = stores
    .flatMap(({ stateDir }) => [join(stateDir, 'backups'), join(stateDir, 'ralph', 'patches')])
    .filter((folder) => ownFilesUnder(folder).length > 0);
  const lines = [
    'Erased the logs, archive, handoffs, learnings, Ralph runs and caches of this project and its worktrees.',
    ...kept.map((folder) => `Kept your work in ${pastable(folder, process.cwd())}`),
  ];
  const shared = sharedRecords(project).length;
  if (shared) lines.push(`Kept ${plural(shared, 'shared learning')} in .claude/hookline-learnings`);
  for (const { id, ended_at, client } of records) {
    if (!ended_at && (await isAlive(client))) lines.push(`Session ${id} is open. Run this again after it ends.`);
  }
  return lines;
}

function removeAllBut(folder: string, kept: string[]): void {
  for (const name of listOwn(folder)) if (name !== '.gitignore' && !kept.includes(name)) removeOwn(join(folder, name));
}
