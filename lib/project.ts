/** Where a project's data lives. */
import { dirname, join, resolve } from 'node:path';
import { inMainCheckout, pastable } from './files/folders.cjs';
import { ownFolder } from './files/own.cjs';
import { isInside } from './files/paths.ts';
import { leadsOut, trackedData } from './files/tracked.ts';
import { findLane, type Lane } from './lane.ts';

export { userConfigDir } from './files/folders.cjs';
export { isInside, projectPath } from './files/paths.ts';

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
  const trackedInMain = trackedData(main);
  const shared = stateFoldersOf(main, trackedInMain);
  const own = main === root ? shared : stateFoldersOf(root);
  return {
    root,
    main,
    lane: lane ?? undefined,
    logDir: logFolderOf(main, lane, trackedInMain),
    stateDir: own.state,
    sharedStateDir: shared.state,
    cacheDir: own.cache,
    sharedCacheDir: shared.cache,
  };
}

/** Other tools share `state/` and `state/cache/`, so our data lives in a `hookline` folder in each. */
export function stateFoldersOf(root: string, tracked = trackedData(root)): { state: string; cache: string } {
  const base = join(root, '.claude', 'state');
  const rules = { tracked, ignoresItself: true };
  return { state: ownFolder(base, 'hookline', rules), cache: ownFolder(base, 'cache/hookline', rules) };
}

/** Other tools log to the same folder, so only these names are ours. */
const LOG_NAMES = /^(session_[^\\/]+\.jsonl[\w.]*|\.gitignore)$/;

function logFolderOf(main: string, lane: Lane | null, tracked: () => string[]): string {
  if (lane?.experiment) {
    const base = join(lane.experiment, 'logs');
    return ownFolder(base, lane.name, {
      names: LOG_NAMES,
      tracked: () => (leadsOut(dirname(base), base) ? [base] : []),
    });
  }
  return ownFolder(join(main, '.claude', 'logs'), '.', { names: LOG_NAMES, tracked });
}

/** A `hookline` command line that works in `cwd` with nothing on PATH but Node. */
export function commandLine(cwd: string, args: string, install = installDir): string {
  return `node ${pastable(join(install, 'bin', 'hookline.mjs'), cwd)} ${args}`.trim();
}
