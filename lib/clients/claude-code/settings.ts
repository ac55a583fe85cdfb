/** What the commands know of Claude Code: its variables, its transcripts' folders, and the settings that stop hooks. */
import { join } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { asFields, type Fields } from '../../values.ts';
import { CONFIG_FOLDER, settingsPaths } from './paths.cjs';

/** The first version that starts hooks without a shell. */
export const OLDEST_CLIENT = '2.1.139';

/** The variable that moves the user's own config folder. */
export const CONFIG_DIR_VARIABLE = 'CLAUDE_CONFIG_DIR';

/** The launcher's path from a `.claude` folder. */
const LAUNCHER = 'hookline/lib/launch.cjs';

/**
 * Node's arguments that start an install's launcher, wherever its folder is mounted. The client fills in no variable
 * but the project's folder, which in a worktree has no local install. So the other two get a program that finds it.
 */
export function launchArguments(scope: 'project' | 'local' | 'user', configDir: string): string[] {
  if (scope === 'project') return [`\${CLAUDE_PROJECT_DIR}/${CONFIG_FOLDER}/${LAUNCHER}`];
  const running = (file: string): string =>
    `process.argv[1] = ${file}; process.execArgv = []; require('module').runMain()`;
  const inHome = `path.resolve(process.env.CLAUDE_CONFIG_DIR || os.homedir() + '/${CONFIG_FOLDER}', process.argv[1])`;
  if (scope === 'user') return ['-e', running(inHome), LAUNCHER];
  // A worktree outside the project takes the absolute path.
  const inProject = `process.env.CLAUDE_PROJECT_DIR.split(/..claude.worktrees./)[0] + '/${CONFIG_FOLDER}/${LAUNCHER}'`;
  return ['-e', running(`[${inProject}, process.argv[1]].find(fs.existsSync)`), join(configDir, LAUNCHER)];
}

/** The variables that a hook gets from a client with this pid. */
export const hookEnvironment = (root: string, pid: number): Record<string, string> => ({
  CLAUDE_PROJECT_DIR: root,
  CLAUDE_PID: String(pid),
});

/** The permission rule for a shell command, with or without further arguments. */
export const shellRule = (command: string): string => `Bash(${command} *)`;

/** A later file overrides an earlier one. */
function layersIn(root: string): { file: string; settings: Fields }[] {
  const { user, shared, local } = settingsPaths(root, root);
  return [user, shared, ...local].map((file) => ({ file, settings: readJsonc(file) ?? {} }));
}

/** A new worktree starts from the first of these refs that exists, else from HEAD. */
export function worktreeBases(root: string): string[] {
  const chosen = layersIn(root).flatMap(({ settings }) => asFields(settings.worktree).baseRef ?? []);
  return chosen.at(-1) === 'head' ? [] : ['HEAD', 'main', 'master'].map((name) => `refs/remotes/origin/${name}`);
}

/** The file that sets `disableAllHooks`, and the plugins that are disabled. */
export function switchedOff(root: string): { allHooksIn?: string; plugins: string[] } {
  const layers = layersIn(root);
  const last = layers.findLast(({ settings }) => 'disableAllHooks' in settings);
  const plugins = Object.assign({}, ...layers.map(({ settings }) => asFields(settings.enabledPlugins)));
  return {
    allHooksIn: last?.settings.disableAllHooks ? last.file : undefined,
    plugins: Object.keys(plugins).filter((id) => plugins[id] === false),
  };
}

/** From this version on, `claude doctor` is known to print its findings and exit, and to start no MCP server. */
const PLAIN_DOCTOR = '2.1.358';

/** The values for which the client drops the whole of `file`, in its own words. Nothing if it cannot be asked. */
export async function invalidSettings(root: string, file: string, version = ''): Promise<string[] | undefined> {
  if (version.localeCompare(PLAIN_DOCTOR, 'en', { numeric: true }) < 0) return undefined;
  const { execa } = await import('execa');
  const env = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' };
  const asked = await execa('claude', ['doctor'], { cwd: root, env, reject: false, timeout: 10_000, stdin: 'ignore' });
  if (asked.timedOut) return undefined;
  const causes = asked.stdout.split(/\r?\n/).flatMap((line) => line.split(`- ${file} › `)[1] ?? []);
  // A bad permission rule or an unknown event is left out alone.
  return causes.filter((cause) => !/ was (skipped|ignored)\b/.test(cause));
}
