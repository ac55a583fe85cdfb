/** Packages that few people need are not installed with Hookline. The first command that needs them fetches them. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { userCacheDir } from '../../../lib/files/folders.cjs';
import { readJsonc } from '../../../lib/files/jsonc.ts';
import { inTurn } from '../../../lib/files/lock.ts';
import { ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { shortHash } from '../../../lib/text.ts';
import { npmInstall } from './npm.ts';
import { targetIn } from './target.ts';

export interface OnDemand {
  /** Names the folder. */
  name: string;
  /** Completes "npm could not fetch …". */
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
  // npm writes this record last.
  const isFetched = (): boolean => existsSync(join(dir, 'node_modules', '.package-lock.json'));
  async function fetch(): Promise<void> {
    if (isFetched()) return;
    removeOwn(join(dir, 'node_modules'));
    writeOwn(join(dir, 'package.json'), manifestOf(wanted.versions));
    const cause = await npmInstall({ ...targetIn(root, 'project'), dir });
    if (cause) throw new Error(`npm could not fetch ${wanted.description}.\n${cause}`);
  }
  if (!isFetched()) await inTurn(join(dir, 'fetch'), fetch, FETCH_WAIT_MS);
  return createRequire(join(dir, 'package.json'));
}

/** How long to wait for another command that is fetching the same packages. */
const FETCH_WAIT_MS = 5 * 60_000;

const manifestOf = (dependencies: Record<string, string>): string => JSON.stringify({ private: true, dependencies });

function versionFor(require: NodeJS.Require, name: string): unknown {
  const manifests = (require.resolve.paths(name) ?? []).map((folder) => join(folder, name, 'package.json'));
  const found = manifests.find(existsSync);
  return found && readJsonc(found)?.version;
}
