/** The mark on a stale tree. Tool events set it, so this file loads nothing that builds one. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { saveCache } from '../../files/state.ts';
import type { Project } from '../../project.ts';

export const treeFile = (project: Project): string => join(project.cacheDir, 'tree.json');
export const staleMark = (project: Project): string => join(project.cacheDir, 'tree.stale');

export function markTreeStale(project: Project): void {
  if (!existsSync(staleMark(project)) && existsSync(treeFile(project))) saveCache(staleMark(project), {});
}
