/** Where a project keeps its roadmap. Ralph and the roadmap's own hooks both have to know. */
import { join } from 'node:path';
import { listFolder } from '../../files/state.ts';
import { leadsOut } from '../../files/tracked.ts';

/** Its path from the root. */
export function findRoadmap(root: string): string | undefined {
  for (const folder of ['', '.claude/', 'docs/']) {
    const name = listFolder(join(root, folder)).find((each) => each.toLowerCase() === 'roadmap.md');
    if (name && !leadsOut(root, join(root, folder, name))) return folder + name;
  }
  return undefined;
}
