/** The cached knowledge tree, and when it is stale. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { removeOwn } from '../../files/own.cjs';
import { listFolder, readState, saveCache } from '../../files/state.ts';
import type { Project } from '../../project.ts';
import { DAY_MS, shortHash } from '../../text.ts';
import { TASK_FILES } from '../../toolchains/index.ts';
import { openGate } from '../permissions/index.ts';
import { buildTree, type Tree } from './build.ts';
import { staleMark, treeFile } from './stale.ts';

interface Saved {
  tree: Tree;
  stamp: string;
  built_at: number;
  /** Whether the permission rules let the build read each file. Absent in the cache of an earlier release. */
  readable?: Record<string, boolean>;
}

/** The cached tree, rebuilt first if it is missing or stale, or if a rule for one of its files has changed. */
export async function currentTree(project: Project, rebuild = false): Promise<Tree> {
  const saved = readState<Saved>(treeFile(project));
  const denies = await openGate(project);
  const isRecent = saved?.tree && Math.abs(Date.now() - saved.built_at) < DAY_MS;
  const hasSameRules =
    saved?.readable && Object.entries(saved.readable).every(([path, was]) => was === !denies('Read', path));
  const isUsable = isRecent && hasSameRules && !rebuild && !existsSync(staleMark(project));
  if (isUsable && saved.stamp === stampOf(project.root, saved.tree)) return saved.tree;

  // The mark goes first, so that a change during the build marks the new tree.
  removeOwn(staleMark(project));
  const readable: Record<string, boolean> = {};
  const tree = await buildTree(project, (path) => {
    readable[path] = !denies('Read', path);
    return readable[path];
  });
  const stamp = stampOf(project.root, tree);
  saveCache(treeFile(project), { tree, stamp, built_at: Date.now(), readable } satisfies Saved);
  return tree;
}

/** Catches what happens outside a session, such as a pull: the times of manifests and task files, and the names in the main folders. */
function stampOf(root: string, { manifests, folders }: Tree): string {
  const times = [...manifests, ...TASK_FILES].map(
    (path) => existsSync(join(root, path)) && statSync(join(root, path)).mtimeMs,
  );
  const names = ['.', ...folders.map(({ path }) => path)].map((path) =>
    listFolder(join(root, path)).filter((name) => name[0] !== '.'),
  );
  return shortHash(`${times} ${names}`);
}
