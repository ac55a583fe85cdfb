/** Removes the worktrees that the client made for workers, once they provably hold nothing of their own. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findCheckout } from '../../../files/folders.cjs';
import { removeOwn } from '../../../files/own.cjs';
import { git } from '../../../git.ts';
import type { Project } from '../../../project.ts';
import { changesBetween, ignoredPaths, takeSnapshot } from '../../snapshots/index.ts';
import { isMadeFor } from '../delegation.ts';
import type { Run } from '../run.ts';
import { snapshotDir } from '../store.ts';
import type { Worktree } from './worktrees.ts';

/** The run's summary waits for this. */
const BUDGET_MS = 30_000;

/** Whether the changes that count are all that the worker left: no ignored file, and no edit to the list or the roadmap. */
export async function holdsOnlyWork({ place, base, snapshot, changes }: Worktree): Promise<boolean> {
  const all = await changesBetween(place, base, snapshot);
  if (all?.length !== changes.length) return false;
  return ignoredPaths(place, snapshot).every((path) => isRebuildable(join(place.root, path)));
}

/** Cargo, pytest, ruff, mypy and uv mark their folders with CACHEDIR.TAG. */
const isRebuildable = (path: string): boolean =>
  basename(path) === 'node_modules' || existsSync(join(path, 'CACHEDIR.TAG'));

/** For a run that has ended. Until then a message can resume a worker in its worktree. */
export async function removeSpentWorktrees(project: Project, run: Run): Promise<void> {
  const deadline = Date.now() + BUDGET_MS;
  const store = snapshotDir(project, run);
  for (const [agent, { tree, spent }] of Object.entries(run.agents)) {
    if (!tree || !spent || !isMadeFor(agent, tree) || !existsSync(tree) || Date.now() > deadline) continue;
    const top = findCheckout(tree)?.top;
    if (!top || basename(top) !== `agent-${agent}`) continue;
    if ((await takeSnapshot({ root: tree, store })) !== spent) continue;
    // Git refuses a worktree that is locked, and a branch with commits of its own.
    await git(project.root, ['worktree', 'remove', '--force', top], { timeoutSeconds: 20 });
    await git(project.root, ['branch', '--delete', `worktree-agent-${agent}`]);
  }
  removeOwn(store);
}
