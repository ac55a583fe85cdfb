/** The cached knowledge tree, and when it is stale. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { removeOwn } from '../../files/own.cjs';
import { listFolder, readState, saveCache } from '../../files/state.ts';
import type { Project } from '../../project.ts';
import { DAY_MS, shortHash } from '../../text.ts';
import { TASK_FILES } from '../../toolchains/index.ts';
import { type Gate, openGate } from '../permissions/index.ts';
import { buildTree, type Tree } from './build.ts';
import { staleMark, treeFile } from './stale.ts';

interface Saved {
  tree: Tree;
  stamp: string;
  built_at: number;
  /** The files that the build wanted to read. */
  sources?: string[];
}

/** The cached tree, rebuilt first if it is missing or stale, or if a rule for one of its files has changed. */
export async function currentTree(project: Project, rebuild = false): Promise<Tree> {
  const saved = readState<Saved>(treeFile(project));
  const denies = await openGate(project);
  const isRecent = saved?.tree && Math.abs(Date.now() - saved.built_at) < DAY_MS;
  const isUsable = isRecent && !rebuild && !existsSync(staleMark(project));
  if (isUsable && saved.stamp === stampOf(project.root, saved, denies)) return saved.tree;

  // The mark goes first, so that a change during the build marks the new tree.
  removeOwn(staleMark(project));
  const sources: string[] = [];
  const tree = await buildTree(project, (path) => {
    sources.push(path);
    return !denies('Read', path);
  });
  const stamp = stampOf(project.root, { tree, sources }, denies);
  saveCache(treeFile(project), { tree, sources, stamp, built_at: Date.now() } satisfies Saved);
  return tree;
}

/** Catches a new rule, and what happens outside a session, such as a pull: changed sources, and the names in the main folders. */
function stampOf(
  root: string,
  { tree: { folders }, sources = [] }: Pick<Saved, 'tree' | 'sources'>,
  denies: Gate,
): string {
  const times = [...sources, ...TASK_FILES].map(
    (path) => denies('Read', path) ?? (existsSync(join(root, path)) && statSync(join(root, path)).mtimeMs),
  );
  const names = ['.', ...folders.map(({ path }) => path)].map((path) =>
    listFolder(join(root, path)).filter((name) => name[0] !== '.'),
  );
  return shortHash(`${times} ${names}`);
}
