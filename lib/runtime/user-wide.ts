/** A user-wide install runs in every project, and gives way to a project's own. */
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { installDir, userConfigDir } from '../project.ts';
import { startedLocally, startedShared } from './wired.ts';

export function isUserWide(): boolean {
  const folder = join(userConfigDir(), 'hookline');
  return existsSync(folder) && realpathSync.native(folder) === installDir;
}

/** Whether the client also starts the launcher of another install, from the project's settings. */
export function hasOwnInstall(root: string): boolean {
  return [...startedShared(root), ...startedLocally(root)].some(({ install }) => install !== installDir);
}
