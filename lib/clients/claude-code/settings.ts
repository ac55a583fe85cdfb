/** Where Claude Code keeps its settings and transcripts, and the settings that keep it from starting hooks. */
import { join } from 'node:path';
import { userConfigDir } from '../../files/folders.cjs';
import { readJsonc } from '../../files/jsonc.ts';
import { asFields } from '../../values.ts';

/** The first version that starts hooks without a shell. */
export const OLDEST_CLIENT = '2.1.139';

export const CONFIG_DIR = '.claude';
/** The variable that moves the user's own config folder. */
export const CONFIG_DIR_VARIABLE = 'CLAUDE_CONFIG_DIR';
export const SETTINGS = 'settings.json';
export const LOCAL_SETTINGS = 'settings.local.json';

/** In a hook's arguments, the client replaces this with the project's folder. */
export const PROJECT_DIR = `\${CLAUDE_PROJECT_DIR}`;

/** The variables that a hook gets from a client with this pid. */
export const hookEnvironment = (root: string, pid: number): Record<string, string> => ({
  CLAUDE_PROJECT_DIR: root,
  CLAUDE_PID: String(pid),
});

/** The file that sets `disableAllHooks`, and the plugins that are disabled. A later file overrides an earlier one. */
export function switchedOff(root: string): { allHooksIn?: string; plugins: string[] } {
  const ofProject = [SETTINGS, LOCAL_SETTINGS].map((name) => join(root, CONFIG_DIR, name));
  const layers = [join(userConfigDir(), SETTINGS), ...ofProject].map((file) => ({
    file,
    settings: readJsonc(file) ?? {},
  }));
  const last = layers.findLast(({ settings }) => 'disableAllHooks' in settings);
  const plugins = Object.assign({}, ...layers.map(({ settings }) => asFields(settings.enabledPlugins)));
  return {
    allHooksIn: last?.settings.disableAllHooks ? last.file : undefined,
    plugins: Object.keys(plugins).filter((id) => plugins[id] === false),
  };
}

/** It holds a folder of transcripts for each working folder. */
export const transcriptStore = (): string => join(userConfigDir(), 'projects');
export const transcriptFolder = (cwd: string): string => cwd.replace(/[^a-zA-Z0-9]/g, '-');
/** The client cuts a longer folder name here, and adds a hash. */
export const MAX_FOLDER_CHARS = 200;
