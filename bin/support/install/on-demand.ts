/** Packages that few people need are not installed with Hookline. The first command that needs them fetches them. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { userCacheDir } from '../../../lib/files/folders.cjs';
import { inTurn } from '../../../lib/files/lock.ts';
import { ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { isFetched } from '../../../lib/runtime/installed.cjs';
import { versionFor } from '../../../lib/runtime/packages.cjs';
import { shortHash } from '../../../lib/text.ts';
import { npmInstall } from './npm.ts';
import { type Target, targetIn } from './target.ts';

export interface OnDemand {
  /** Names the folder. */
  name: string;
  /** Completes "npm could not install …". */
  description: string;
  versions: Record<string, string>;
}

/** In the user's cache folder, for every project. */
export function folderFor({ name, versions }: OnDemand): string {
  return ownFolder(userCacheDir(), `hookline/${name}-${shortHash(manifestOf(versions))}`);
}

/** Gives a `require` for the packages. npm takes the registry of the project at `root`. */
export async function fetchOnce(wanted: OnDemand, root: string): Promise<NodeJS.Require> {
  const requireHere = createRequire(import.meta.url);
  const isHere = Object.entries(wanted.versions).every(([name, version]) => versionFor(requireHere, name) === version);
  if (isHere) return requireHere;

  const dir = folderFor(wanted);
  const target = { ...targetIn(root, 'project'), dir };
  const fetch = async () => isFetched(dir) || fetchAnew(target, wanted.versions, wanted.description);
  if (!isFetched(dir)) await inTurn(join(dir, 'fetch'), fetch, FETCH_WAIT_MS);
  return createRequire(join(dir, 'package.json'));
}

/** Gives `target.dir` just these packages. Any that it has go first, as npm would take a damaged one for a whole one. */
export function fetchAnew(target: Target, versions: OnDemand['versions'], description: string): Promise<void> {
  removeOwn(join(target.dir, 'node_modules'));
  writeOwn(join(target.dir, 'package.json'), manifestOf(versions));
  return npmInstall(target, description);
}

/** How long to wait for another command that is fetching the same packages. */
const FETCH_WAIT_MS = 5 * 60_000;

const manifestOf = (dependencies: Record<string, string>): string => JSON.stringify({ private: true, dependencies });
