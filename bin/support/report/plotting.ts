/** The plotting packages are larger than all the others together, so the first report that needs them fetches them. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { loadersOf } from '../../../lib/launch.cjs';
import { shortHash } from '../../../lib/text.ts';
import { npmInstall } from '../install/npm.ts';
import { targetIn } from '../install/target.ts';

export interface Plotting {
  Plot: typeof import('@observablehq/plot');
  document: ReturnType<typeof import('linkedom').parseHTML>['document'];
}

export const PLOTTING = { '@observablehq/plot': '0.6.19', linkedom: '0.18.15' };

const ENTRY = `import { parseHTML } from 'linkedom';
export * as Plot from '@observablehq/plot';
export const { document } = parseHTML('<html><body></body></html>');
`;

/** They are kept in the user's cache folder, for every project. npm takes the registry of the project at `root`. */
export async function loadPlotting(root: string): Promise<Plotting> {
  const manifest = JSON.stringify({ private: true, dependencies: PLOTTING });
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const dir = ownFolder(cache, `hookline/plotting-${shortHash(manifest)}`);
  const entry = join(dir, 'plotting.mjs');
  if (!existsSync(entry)) writeOwn(entry, ENTRY);

  // npm writes this record last.
  const isFetched = existsSync(join(dir, 'node_modules', '.package-lock.json'));
  if (!isFetched && !Object.keys(PLOTTING).every(isInstalledHere)) {
    removeOwn(join(dir, 'node_modules'));
    writeOwn(join(dir, 'package.json'), manifest);
    const cause = await npmInstall({ ...targetIn(root, 'project'), dir });
    if (cause) throw new Error(`npm could not fetch the packages that draw the charts.\n${cause}`);
  }
  const [load] = await loadersOf([entry]);
  return load?.();
}

function isInstalledHere(name: string): boolean {
  const folders = createRequire(import.meta.url).resolve.paths(name) ?? [];
  return folders.some((folder) => existsSync(join(folder, name, 'package.json')));
}
