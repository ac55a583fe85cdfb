/** Tells what came with the repository from what is the user's or ours, by asking git what it tracks. */
import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CONFIG_FOLDER } from '../clients/claude-code/paths.cjs';
import { gitSync } from '../git.ts';
import { asList, asText } from '../values.ts';
import { findCheckout, isInside } from './folders.cjs';
import { readState, saveCache } from './state.ts';

/** How soon git is asked again after it gave no answer. */
const RETRY_MS = 60_000;

interface Saved {
  /** The identity and times of git's index. No clone can know them, so none can bring an answer of its own. */
  stamp: string;
  paths: string[];
  failed_at?: number;
}

/**
 * Gives a function that lists what git tracks of a project's data: files in its state folders, and links that lead a
 * data folder out of the repository. Git is asked when its index has changed.
 */
export function trackedData(root: string): () => string[] {
  let files: string[] | undefined;
  return () => {
    if (files) return files;
    // Reading the saved answer asks this question too.
    files = [];
    try {
      const { answer, isNew } = currentAnswer(root);
      files = asList(answer.paths).map((path) => join(root, CONFIG_FOLDER, asText(path)));
      if (isNew) saveCache(answerFile(root), answer);
      return files;
    } catch (error) {
      files = undefined;
      throw error;
    }
  };
}

const answerFile = (root: string): string => join(root, CONFIG_FOLDER, 'state', 'cache', 'hookline', 'tracked.json');

function currentAnswer(root: string): { answer: Saved; isNew: boolean } {
  const state = join(root, CONFIG_FOLDER, 'state');
  // The state may lie in a submodule, or behind a link in another repository.
  const real = existsSync(state) ? realpathSync.native(state) : undefined;
  const stamp = [root, real].map(indexStamp).join('');
  if (!stamp) return { answer: { stamp, paths: [] }, isNew: false };

  const isSaved = existsSync(answerFile(root)) && statSync(answerFile(root)).isFile();
  const saved = isSaved ? readState<Saved>(answerFile(root)) : undefined;
  const isDueAgain = saved?.failed_at !== undefined && Math.abs(Date.now() - saved.failed_at) > RETRY_MS;
  if (saved?.stamp === stamp && !isDueAgain) return { answer: saved, isNew: false };

  const links = ['state', 'logs'].filter((name) => leadsOut(root, join(root, CONFIG_FOLDER, name)));
  const inState = real && findCheckout(real) ? trackedPaths(real, ['hookline', 'cache']) : [];
  const paths = [...links, ...(inState ?? []).map((path) => `state/${path}`)];
  return { answer: { stamp, paths, failed_at: inState ? undefined : Date.now() }, isNew: true };
}

function indexStamp(folder: string | undefined): string {
  const gitDir = folder && findCheckout(folder)?.gitDir;
  const index = gitDir && statSync(join(gitDir, 'index'), { throwIfNoEntry: false });
  return index ? `${index.ino} ${index.size} ${index.ctimeMs};` : '';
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
