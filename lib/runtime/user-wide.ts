/** A user-wide install runs in every project, and gives way to a project's own. */
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { inMainCheckout } from '../files/folders.cjs';
import { readText } from '../files/text-file.ts';
import { installDir, userConfigDir } from '../project.ts';

export const isUserWide = (): boolean => isThisInstall(join(userConfigDir(), 'hookline'));

/** Whether the client also starts a launcher of the project's own. A worktree gets the main checkout's local settings. */
export function hasOwnInstall(root: string): boolean {
  const wires = (project: string, settings: string): boolean => {
    const install = join(project, '.claude', 'hookline');
    if (!existsSync(join(install, 'lib', 'launch.cjs')) || isThisInstall(install)) return false;
    return Boolean(readText(join(project, '.claude', settings))?.includes('launch.cjs'));
  };
  return (
    wires(root, 'settings.json') ||
    [root, inMainCheckout(root)].some((project) => wires(project, 'settings.local.json'))
  );
}

const isThisInstall = (folder: string): boolean => existsSync(folder) && realpathSync.native(folder) === installDir;
