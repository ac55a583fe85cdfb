/** A user-wide install and the plugin run in every project, and give way to an install that is nearer to it. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pluginCommandsFolder, pluginData } from '../clients/claude-code/plugins.cjs';
import { listFolder } from '../files/state.ts';
import { installDir, userConfigDir } from '../project.ts';
import { startedIn } from './wiring.ts';

export const isPlugin = (): boolean => pluginData(installDir) !== undefined;

export function isUserWide(): boolean {
  if (isPlugin()) return true;
  const folder = join(userConfigDir(), 'hookline');
  return existsSync(folder) && realpathSync.native(folder) === installDir;
}

/** The folder with the options that the user has set for all projects. */
export const userOptionsDir = (): string => (isPlugin() ? userConfigDir() : dirname(installDir));

/** Whether the client also starts another install: the project's or, beside the plugin, the user's. */
export function hasOwnInstall(root: string): boolean {
  const others = [...startedIn(root, 'shared', 'local'), ...(isPlugin() ? startedIn(root, 'user') : [])];
  return others.some(({ install }) => install !== installDir);
}

/** The client knows a plugin's slash commands only by their long names. Any other install keeps `text` as it is. */
export function withCommandNames(text: string): string {
  if (!isPlugin() || !text.includes('/')) return text;
  const names = listFolder(pluginCommandsFolder(installDir)).map((file) => basename(file, '.md'));
  // Only a word that stands alone is a command. Others are parts of paths.
  return text.replace(/(?<=^|\s|\s`)\/([a-z-]+)(?=[.,`]?(?:\s|$))/g, (word, name) =>
    names.includes(name) ? `/hookline:${name}` : word,
  );
}
