/** Saves work that would otherwise be lost: a task's that is set aside, and the user's that a worker discarded. */
import { join } from 'node:path';
import { projectPath } from '../../../files/folders.cjs';
import { writeOwn } from '../../../files/own.cjs';
import { safeName, someOf } from '../../../text.ts';
import { type Change, discardedBy, onlyCopyIn, patchOf, takeSnapshot } from '../../snapshots/index.ts';
import { patchDir } from '../store.ts';
import { type Site, stepsOf, taskAt, update } from './site.ts';
import { takeOut } from './worktrees.ts';

/** Gives the patch's path. */
async function savePatch({ session, run, place }: Site, name: string, changes: Change[]): Promise<string> {
  const file = join(patchDir(session.project, run), `${safeName(name)}.patch`);
  writeOwn(file, await patchOf(place, changes));
  return projectPath(session.project.root, file);
}

/** Saves a task's changes. With `--commit` they then leave the tree, so that no later task builds on them. */
export async function setAside(site: Site, id: string, net: Change[]): Promise<string> {
  const { place, run } = site;
  if (net.every(({ isOpaque }) => isOpaque)) return '';
  // An attempt that the user has sent back keeps its own patch.
  const round = taskAt(run, id).replies?.length;
  const patch = await savePatch(site, round ? `${id}.${round + 1}` : id, net);
  update(site, (latest) => Object.assign(taskAt(latest, id), { patch }));

  const saved = `Its changes are saved in ${patch}`;
  const steps = stepsOf(site, id);
  if (steps.length === 0) return `${saved}, and are not in the tree.`;
  if (!run.commit) return `${saved}, and are still in the tree.`;
  const unseen = onlyCopyIn(place, taskAt(run, id).start?.snapshot, net);
  const own = steps.filter(({ isOpaque, isShared }) => !isOpaque && !isShared);
  const obstacle = unseen ? `they may hold the only copy of ${unseen}` : await takeOut(site, own);
  if (obstacle) return `${saved}. They are still in the tree, because ${obstacle}.`;
  const fingerprint = await takeSnapshot(place);
  update(site, (latest) => {
    Object.assign(taskAt(latest, id), { steps: [], discarded: undefined });
    latest.known = { fingerprint, results: {} };
  });
  const left = steps.filter((step) => !own.includes(step)).map(({ path }) => path);
  return `${saved}, and were taken out of the tree${left.length > 0 ? `, except in ${someOf(left, 5)}` : ''}.`;
}

/** A worker can wipe uncommitted work, as `git checkout FILE` does. Gives what the user is told, unless they know it. */
export async function saveDiscarded(site: Site, id: string): Promise<string> {
  const { discarded, start } = taskAt(site.run, id);
  const others = site.run.tasks.flatMap((task) => (task.id === id ? [] : stepsOf(site, task.id)));
  const steps = stepsOf(site, id);
  // After the user's commit, what was uncommitted is measured from where HEAD was before.
  const base = (steps.some(({ isShared }) => isShared) && start?.commit) || 'HEAD';
  const lost = await discardedBy(site.place, site.run.known.fingerprint, steps, others, base);
  const paths = lost.map(({ path }) => path);
  if (paths.length === 0) return '';
  const patch = await savePatch(site, `${id}.discarded`, lost);
  update(site, (run) => Object.assign(taskAt(run, id), { discarded: { paths, patch } }));
  if (paths.every((path) => discarded?.paths.includes(path))) return '';
  return `Its worker discarded or replaced uncommitted work in ${someOf(paths, 5)}. That is saved in ${patch}.`;
}
