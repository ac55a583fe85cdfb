/** The cached knowledge tree, and when it is stale. */
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readState, updateState } from '../files/state.ts';
import type { Project } from '../project.ts';
import { DAY_MS, shortHash } from '../text.ts';
import { buildTree, type Tree } from './build.ts';

interface Saved {
  tree: Tree;
  stamp: string;
  built_at: number;
}

const treeFile = (project: Project): string => join(project.cacheDir, 'tree.json');
const staleMark = (project: Project): string => join(project.cacheDir, 'tree.stale');

export function markTreeStale(project: Project): void {
  if (existsSync(treeFile(project))) writeFileSync(staleMark(project), '', { mode: 0o600 });
}

/** The cached tree, rebuilt first if it is missing or stale. */
export async function currentTree(project: Project, rebuild = false): Promise<Tree> {
  const saved = readState<Saved>(treeFile(project));
  const isRecent = saved?.tree && Math.abs(Date.now() - saved.built_at) < DAY_MS;
  if (isRecent && !rebuild && !existsSync(staleMark(project)) && saved.stamp === stampOf(project.root, saved.tree))
    return saved.tree;

  // The mark goes first, so that a change during the build marks the new tree.
  if (existsSync(staleMark(project))) rmSync(staleMark(project), { force: true });
  const tree = await buildTree(project.root);
  updateState<Saved>(treeFile(project), () => ({ tree, stamp: stampOf(project.root, tree), built_at: Date.now() }), {
    durable: false,
  });
  return tree;
}

/** Catches what happens outside a session, such as a pull: the manifests' times, and the names in the main folders. */
function stampOf(root: string, { manifests, folders }: Tree): string {
  const times = manifests.map((path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs);
  const names = ['.', ...folders.map(({ path }) => path)].map((path) =>
    listFolder(join(root, path)).filter((name) => name[0] !== '.'),
  );
  return shortHash(`${times} ${names}`);
}
