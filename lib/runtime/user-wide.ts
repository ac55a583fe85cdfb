/** A user-wide install runs in every project, and gives way to a project's own. */
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../files/text-file.ts';
import { installDir, userConfigDir } from '../project.ts';

export const isUserWide = (): boolean => isThisInstall(join(userConfigDir(), 'hookline'));

/** Whether the client also starts a launcher of the project's own. */
export function hasOwnInstall(root: string): boolean {
  const folder = join(root, '.claude');
  if (!existsSync(join(folder, 'hookline', 'lib', 'launch.cjs')) || isThisInstall(join(folder, 'hookline')))
    return false;
  return ['settings.json', 'settings.local.json'].some((name) => readText(join(folder, name))?.includes('launch.cjs'));
}

const isThisInstall = (folder: string): boolean => existsSync(folder) && realpathSync.native(folder) === installDir;
