/** Where a project's data lives. */
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { inMainCheckout, pastable } from './files/folders.cjs';
import { findLane, type Lane } from './lane.ts';

export interface Project {
  root: string;
  /** The main checkout if `root` is a linked worktree, else `root`. */
  main: string;
  lane?: Lane;
  logDir: string;
  /** Data of this checkout: handoffs and runs. */
  stateDir: string;
  /** Data that worktrees share with the main checkout. */
  sharedStateDir: string;
  /** What can be rebuilt, for this checkout and shared. */
  cacheDir: string;
  sharedCacheDir: string;
}

/** The folder with the running copy of hooks/, lib/ and bin/. */
export const installDir: string = dirname(import.meta.dirname);

export function projectRoot(eventCwd?: string): string {
  return resolve(process.env.CLAUDE_PROJECT_DIR || eventCwd || process.cwd());
}

/** Pass `null` for a project that is known to be in no lane. */
export function openProject(root: string, lane: Lane | null = findLane(root) ?? null): Project {
  const checkout = inMainCheckout(root);
  // Lanes may be worktrees of one repository, and must still share nothing.
  const main = lane && !isInside(lane.folder, checkout) ? root : checkout;
  return {
    root,
    main,
    lane: lane ?? undefined,
    logDir: lane?.experiment ? join(lane.experiment, 'logs', lane.name) : join(main, '.claude', 'logs'),
    stateDir: stateDirOf(root),
    sharedStateDir: stateDirOf(main),
    cacheDir: cacheDirOf(root),
    sharedCacheDir: cacheDirOf(main),
  };
}

const stateDirOf = (root: string): string => join(root, '.claude', 'state', 'hookline');
export const cacheDirOf = (root: string): string => join(root, '.claude', 'state', 'cache', 'hookline');

/** The user's own Claude Code folder. */
export function userConfigDir(): string {
  const { CLAUDE_CONFIG_DIR, HOME, USERPROFILE } = process.env;
  return resolve(CLAUDE_CONFIG_DIR || join((process.platform === 'win32' ? USERPROFILE : HOME) ?? sep, '.claude'));
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** A path as the model and git write it: from the root, with forward slashes. Paths outside stay absolute. */
export function projectPath(root: string, path: string): string {
  const absolute = resolve(root, path);
  return isInside(root, absolute) ? relative(root, absolute).replaceAll(sep, '/') || '.' : path;
}

/** A `hookline` command line that works in `cwd` with nothing on PATH but Node. */
export function commandLine(cwd: string, args: string, install = installDir): string {
  return `node ${pastable(join(install, 'bin', 'hookline.mjs'), cwd)} ${args}`.trim();
}
