/** Where an install is, and the record that it keeps of itself. */
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { findCheckout, findStore, pastable } from '../../../lib/files/folders.cjs';
import { type Format, loadRecord } from '../../../lib/files/format.ts';
import { readJsonc } from '../../../lib/files/jsonc.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { commandLine, installDir, userConfigDir } from '../../../lib/project.ts';
import { OPTIONS_FILE } from '../../../lib/runtime/options.ts';
import { isUserWide } from '../../../lib/runtime/user-wide.ts';
import { readEntries, startedFrom } from '../../../lib/runtime/wiring.ts';
import { writeOwnFile } from './files.ts';
import type { AddedLines } from './ignore-lists.ts';
import type { Wiring } from './settings.ts';

export type Scope = 'project' | 'local' | 'user';

export interface Target {
  scope: Scope;
  /** The `.claude` folder. */
  configDir: string;
  dir: string;
  settingsFile: string;
  optionsFile: string;
  /** The launcher as the settings name it. */
  launcher: string;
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
  /** The project's ignore lists that we added a line to. */
  lines?: AddedLines;
}

export function targetIn(root: string, scope: Scope): Target {
  const configDir = scope === 'user' ? userConfigDir() : join(root, '.claude');
  const dir = join(configDir, 'hookline');
  return {
    scope,
    configDir,
    dir,
    settingsFile: join(configDir, scope === 'local' ? 'settings.local.json' : 'settings.json'),
    optionsFile: join(configDir, OPTIONS_FILE),
    // Worktrees have no copy of a local install, so only a committed one is found through the project's folder.
    launcher:
      scope === 'project' ? `\${CLAUDE_PROJECT_DIR}/.claude/hookline/lib/launch.cjs` : join(dir, 'lib', 'launch.cjs'),
  };
}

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
  const shown = pastable(file, process.cwd());
  throw new Error(`${shown} has conflict markers. ${cure}, delete the markers, and run this again.`);
}

export const receiptText = (receipt: Receipt): string => `${JSON.stringify(receipt, null, 2)}\n`;

export function writeReceipt(target: Target, receipt: Receipt): void {
  const isChanged = JSON.stringify(readReceipt(target)) !== JSON.stringify(receipt);
  if (isChanged) writeOwnFile(target, 'installed.json', receiptText(receipt));
}

const isInstalled = (target: Target): boolean => existsSync(receiptFile(target));

/** The user-wide copy runs in any clone, so it takes a project's install only if the client would run that too. */
export function projectInstall(root: string): Target | undefined {
  if (join(root, '.claude') === userConfigDir()) return undefined;
  const targets = [targetIn(root, 'project'), targetIn(root, 'local')];
  if (isUserWide()) return targets.find(isStarted);
  return targets.find(isWired) ?? targets.find(isInstalled);
}

/** Whether the client starts this very install from its settings file. */
export function isStarted({ configDir, dir, settingsFile }: Target): boolean {
  if (!existsSync(dir)) return false;
  return startedFrom(dirname(configDir), settingsFile).some(({ install }) => install === realpathSync.native(dir));
}

function isWired({ settingsFile }: Target): boolean {
  try {
    return readEntries(settingsFile).length > 0;
  } catch {
    // The command that goes on to read a broken file names the line.
    return /hookline.{1,2}lib.{1,2}launch\.cjs/.test(readText(settingsFile) ?? '');
  }
}

/** The install whose hooks run in `root`. */
export function activeInstall(root: string): Target | undefined {
  return projectInstall(root) ?? [targetIn(root, 'user')].find(isInstalled);
}

export function requireInstall(root: string): Target {
  const target = activeInstall(root);
  if (!target) throw new Error(`Hookline is not installed in ${root}. Run: ${commandLine(process.cwd(), 'init')}`);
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

/** The project that a command is about: the nearest folder with our files, up to the top of the repository. */
export function findRoot(): string {
  if (process.env.CLAUDE_PROJECT_DIR) return resolve(process.env.CLAUDE_PROJECT_DIR);
  for (let folder = process.cwd(); dirname(folder) !== folder; folder = dirname(folder)) {
    if (join(folder, '.claude') === userConfigDir()) break;
    const { dataRoot, inGitDir = dataRoot } = findStore(folder);
    const data = ['.claude/state/hookline', '.claude/logs'].flatMap((path) => [
      join(dataRoot, path),
      join(inGitDir, path),
    ]);
    const marks = [join(folder, '.claude/hookline'), ...data];
    if (marks.some((mark) => existsSync(mark)) || findCheckout(folder)?.top === folder) return folder;
  }
  return process.cwd();
}
