/** The plotting packages are larger than all the others together, so the first report that needs them fetches them. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeOwn } from '../../../lib/files/own.cjs';
import { loadersOf } from '../../../lib/launch.cjs';
import { fetchOnce, folderFor, type OnDemand } from '../install/on-demand.ts';

export interface Plotting {
  Plot: typeof import('@observablehq/plot');
  document: ReturnType<typeof import('linkedom').parseHTML>['document'];
}

export const PLOTTING: OnDemand = {
  name: 'plotting',
  description: 'the packages that draw the charts',
  versions: { '@observablehq/plot': '0.6.19', linkedom: '0.18.15' },
};

const ENTRY = `import { parseHTML } from 'linkedom';
export * as Plot from '@observablehq/plot';
export const { document } = parseHTML('<html><body></body></html>');
`;

/** They are hundreds of ES modules, so they are loaded as one cached bundle. */
export async function loadPlotting(root: string): Promise<Plotting> {
  const entry = join(folderFor(PLOTTING), 'plotting.mjs');
  if (!existsSync(entry)) writeOwn(entry, ENTRY);
  await fetchOnce(PLOTTING, root);
  const [load] = await loadersOf([entry]);
  return load?.();
}
