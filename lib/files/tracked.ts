/** Tells what came with the repository from what is the user's or ours, by asking git what it tracks. */
import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gitSync } from '../git.ts';
import { asList, asText } from '../values.ts';
import { findCheckout } from './folders.cjs';
import { isInside } from './paths.ts';
import { readState, saveCache } from './state.ts';

/** How soon git is asked again after it gave no answer. */
const RETRY_MS = 60_000;

interface Saved {
  /** The identity and times of git's index. No clone can know them, so none can bring an answer of its own. */
  stamp: string;
  paths: string[];
  failed_at?: number;
}

/** Gives a function that lists the tracked files of a `.claude/state` folder. Git is asked when its index has changed. */
export function trackedState(base: string): () => string[] {
  let files: string[] | undefined;
  return () => {
    if (files) return files;
    // Reading the saved answer asks this question too.
    files = [];
    const real = realpathSync.native(base);
    const gitDir = findCheckout(real)?.gitDir;
    const index = gitDir && statSync(join(gitDir, 'index'), { throwIfNoEntry: false });
    if (!index) return files;

    const file = join(base, 'cache', 'hookline', 'tracked.json');
    const stamp = `${index.ino} ${index.size} ${index.ctimeMs}`;
    const saved = readState<Saved>(file);
    const isDueAgain = saved?.failed_at !== undefined && Math.abs(Date.now() - saved.failed_at) > RETRY_MS;
    const answer = saved?.stamp === stamp && !isDueAgain ? saved : askGit(real, stamp);
    files = asList(answer.paths).map((path) => join(base, asText(path)));
    if (answer !== saved) saveCache(file, answer);
    return files;
  };
}

function askGit(folder: string, stamp: string): Saved {
  const paths = trackedPaths(folder, ['hookline', 'cache']);
  return paths ? { stamp, paths } : { stamp, paths: [], failed_at: Date.now() };
}

/** What git tracks at or below `paths`, which start in `folder`. Nothing if git cannot say. */
export function trackedPaths(folder: string, paths: string[]): string[] | undefined {
  const listed = gitSync(folder, ['--literal-pathspecs', 'ls-files', '-z', '--', ...paths]);
  return listed?.split('\0').filter(Boolean);
}

/** Whether a link that came with the repository leads `path` out of it. A link that the user made is their choice. */
export function leadsOut(root: string, path: string): boolean {
  if (path === root || !isInside(root, path)) return false;
  if (leadsOut(root, dirname(path))) return true;
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const top = realpathSync.native(findCheckout(root)?.top ?? root);
  if (existsSync(path) && isInside(top, realpathSync.native(path))) return false;
  return Boolean(trackedPaths(realpathSync.native(dirname(path)), [basename(path)])?.length);
}

/** Gives `path` back, unless a link that came with the repository leads it out. */
export function withinRepository(root: string, path: string): string {
  if (leadsOut(root, path)) throw new Error(`${path} leads out of the repository, through a link that git tracks.`);
  return path;
}
