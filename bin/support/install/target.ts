/** Where an install is, and the record that it keeps of itself. */
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { CONFIG_FOLDER, settingsPaths } from '../../../lib/clients/claude-code/paths.cjs';
import { launchArguments } from '../../../lib/clients/claude-code/settings.ts';
import { clientProjectDir } from '../../../lib/clients/environment.ts';
import { findCheckout, findStore } from '../../../lib/files/folders.cjs';
import { type Format, loadRecord } from '../../../lib/files/format.ts';
import { readJsonc } from '../../../lib/files/jsonc.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { installDir, openProject, type Project, userConfigDir } from '../../../lib/project.ts';
import { OPTIONS_FILE } from '../../../lib/runtime/options.ts';
import { knownPlugins } from '../../../lib/runtime/packages.cjs';
import { hasOwnInstall, isPlugin, isUserWide } from '../../../lib/runtime/user-wide.ts';
import { readEntries, startedFrom, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { commandToRun, shownPath } from '../cli/print.ts';
import { writeOwnFile } from './files.ts';
import type { Made } from './ignore-lists.ts';
import type { Wiring } from './settings.ts';

export type Scope = 'project' | 'local' | 'user';

export interface Target {
  scope: Scope;
  /** The plugin is like a user-wide install that has no receipt, and is wired by the template. */
  isPlugin?: true;
  /** The project that the command is about. */
  root: string;
  /** The `.claude` folder. */
  configDir: string;
  dir: string;
  settingsFile: string;
  optionsFile: string;
  /** In our entries, Node's arguments up to the names of the scripts. */
  launch: string[];
}

/** `installed.json`: what we put there, so that `update` and `remove` can tell the user's changes from ours. */
export interface Receipt {
  v: number;
  version: string;
  /** The scripts chosen with `--only`; absent for all. */
  only?: string[];
  /** Without `only`: the scripts that were taken out. */
  without?: string[];
  /** The user's own scripts that were taken out. They stay in hooks/, and are not meant to be wired. */
  unwired?: string[];
  /** A hash of each file as shipped, by its path from the install. */
  files: Record<string, string>;
  /** The events that the shipped scripts wanted. A pair that the settings lack was removed by the user. */
  wiring: Wiring;
  /** By event, the matchers that we derived from the scripts. Any other is the user's. */
  matchers?: Record<string, string>;
  /** What the settings were like before: `text` is `null` for no file, and is kept for one without settings. */
  before: { text?: string | null; emptyLists: string[] };
  /** The same for Codex's hooks file, if we wired that. */
  beforeCodex?: Receipt['before'];
  /** The project's ignore lists that we added a line to. */
  lines?: Record<string, Made>;
}

export function targetIn(root: string, scope: Scope): Target {
  const { shared, local, user } = settingsPaths(root, root);
  const settingsFile = { project: shared, local: local[0] as string, user }[scope];
  const configDir = dirname(settingsFile);
  const dir = join(configDir, 'hookline');
  const launch = launchArguments(scope, configDir);
  return { scope, root, configDir, dir, settingsFile, optionsFile: join(configDir, OPTIONS_FILE), launch };
}

export const userFlag = ({ scope }: Target): string => (scope === 'user' ? ' --user' : '');

export const RECEIPT_FORMAT: Format = {
  name: 'install record',
  version: 1,
  schema: () => z.object({ files: z.optional(z.object({})) }),
};

const receiptFile = (target: Target): string => join(target.dir, 'installed.json');

export function readReceipt(target: Target): Receipt | undefined {
  refuseConflict(receiptFile(target), 'Keep the side whose other files you kept');
  const stored = readJsonc(receiptFile(target));
  return stored && (loadRecord(stored, RECEIPT_FORMAT, receiptFile(target)) as Receipt | undefined);
}

export function requireReceipt(target: Target): Receipt {
  const receipt = readReceipt(target);
  if (!receipt) throw new Error(`${target.dir} has no installed.json. Run init first.`);
  return receipt;
}

/** For a file of the install that a merge in git has left unfinished. */
export function refuseConflict(file: string, cure: string): void {
  if (!/^<{7} /m.test(readText(file) ?? '')) return;
  throw new Error(`${shownPath(file)} has conflict markers. ${cure}, delete the markers, and run this again.`);
}

export function writeReceipt(target: Target, receipt: Receipt): void {
  const isChanged = JSON.stringify(readReceipt(target)) !== JSON.stringify(receipt);
  if (isChanged) writeOwnFile(target, 'installed.json', `${JSON.stringify(receipt, null, 2)}\n`);
}

const isInstalled = (target: Target): boolean => existsSync(receiptFile(target));

/** The user-wide copy runs in any clone, so it takes a project's install only if the client would run that too. */
export function projectInstall(root: string): Target | undefined {
  if (join(root, CONFIG_FOLDER) === userConfigDir()) return undefined;
  const targets = [targetIn(root, 'project'), targetIn(root, 'local')];
  if (isUserWide()) return targets.find(isStarted);
  return targets.find(isWired) ?? targets.find(isInstalled);
}

/** Whether the client starts this very install from its settings file. */
export function isStarted({ root, dir, settingsFile }: Target): boolean {
  if (!existsSync(dir)) return false;
  return startedFrom(root, settingsFile).some(({ install }) => install === realpathSync.native(dir));
}

function isWired({ settingsFile }: Target): boolean {
  try {
    return readEntries(settingsFile).length > 0;
  } catch {
    // The command that goes on to read a broken file names the line.
    return /hookline.{1,2}lib.{1,2}launch\.cjs/.test(readText(settingsFile) ?? '');
  }
}

/** The copy whose hooks run in `root`. */
export function activeInstall(root: string): Target | undefined {
  return projectInstall(root) ?? [targetIn(root, 'user')].find(isInstalled);
}

/** The same, or the plugin if this command is the plugin's and it does not stand down in `root`. */
export function runningInstall(root: string): Target | undefined {
  return isPlugin() && !hasOwnInstall(root) ? { ...thisPackage(root), isPlugin: true } : activeInstall(root);
}

export const thisPackage = (root: string): Target => ({
  ...targetIn(root, 'user'),
  dir: installDir,
  settingsFile: TEMPLATE,
});

/** For a command from another package, such as one through npx: how to ask the user's plugin instead. */
export function pointerToPlugin(args: string): string | undefined {
  const plugin = knownPlugins().find(({ install }) => install !== installDir && existsSync(install));
  return plugin && `Hookline has run as a plugin. For that, run: ${commandToRun(args, plugin.install)}`;
}

export const notInstalled = (root: string): string =>
  `Hookline is not installed in ${root}. Run: ${commandToRun('init')}`;

export function requireInstall(root = findRoot()): Target {
  const target = activeInstall(root);
  if (!target) throw new Error(notInstalled(root));
  return target;
}

/** The install that `update` or `remove` acts on. The user-wide one has to be asked for, unless it is the one running. */
export function chosenInstall(dir: string | undefined, user: boolean | undefined): Target {
  const root = dir ? resolve(dir) : findRoot();
  const target = user ? targetIn(root, 'user') : requireInstall(root);
  if (user && !isInstalled(target)) throw new Error(`There is no user-wide install in ${target.configDir}`);
  if (target.scope === 'user' && !user && !isRunningFrom(target)) {
    throw new Error(`Hookline is not installed in ${root}. Add --user for the user-wide install.`);
  }
  return target;
}

export const isRunningFrom = ({ dir }: Target): boolean => existsSync(dir) && realpathSync(dir) === installDir;

export const currentProject = (): Project => openProject(findRoot());

/** The project that a command is about: the nearest folder with our files, up to the top of the repository. */
export function findRoot(): string {
  const named = clientProjectDir();
  if (named) return resolve(named);
  for (let folder = process.cwd(); dirname(folder) !== folder; folder = dirname(folder)) {
    if (join(folder, CONFIG_FOLDER) === userConfigDir()) break;
    const { dataRoot, inGitDir = dataRoot } = findStore(folder);
    const has = (base: string, path: string): boolean => existsSync(join(base, CONFIG_FOLDER, path));
    const hasData = [dataRoot, inGitDir].some((base) => has(base, 'state/hookline') || has(base, 'logs'));
    if (hasData || has(folder, 'hookline') || findCheckout(folder)?.top === folder) return folder;
  }
  return process.cwd();
}
