/** A worker can wipe the user's uncommitted work, as `git checkout FILE` does. The snapshots still have it. */
import { join } from 'node:path';
import { projectPath } from '../../../files/folders.cjs';
import { writeOwn } from '../../../files/own.cjs';
import { safeName, someOf } from '../../../text.ts';
import { type Change, overwrittenIn, patchOf, uncommittedIn, undoneIn } from '../../snapshots/index.ts';
import { patchDir } from '../store.ts';
import { type Site, stepsOf, taskAt, update } from './site.ts';

/** Saves what the task has discarded as a patch. Gives what the user is told, unless they know it. */
export async function saveDiscarded(site: Site, id: string): Promise<string> {
  const { place, run, session } = site;
  const { discarded } = taskAt(run, id);
  const lost = await lostTo(site, id);
  const paths = lost.map(({ path }) => path);
  if (paths.every((path) => discarded?.paths.includes(path))) return '';

  const file = join(patchDir(session.project, run), `${safeName(id)}.discarded.patch`);
  writeOwn(file, await patchOf(place, lost));
  const patch = projectPath(session.project.root, file);
  update(site, (latest) => Object.assign(taskAt(latest, id), { discarded: { paths, patch } }));
  return `Its worker discarded or replaced uncommitted work in ${someOf(paths, 5)}. That is saved in ${patch}.`;
}

async function lostTo(site: Site, id: string): Promise<Change[]> {
  const { place, run } = site;
  const own = stepsOf(site, id);
  if (!own.some(({ before }) => before)) return [];
  const others = run.tasks.flatMap((task) => (task.id === id ? [] : stepsOf(site, task.id)));
  const touched = new Set(own.map(({ path }) => path));
  // A file that a task or a check made is not the user's, and one that was moved is not lost.
  for (const { path, before } of others) if (!before) touched.delete(path);
  for (const path of run.litter ?? []) touched.delete(path);
  const moved = new Set(own.map(({ after }) => after?.id));
  const uncommitted = await uncommittedIn(place, taskAt(run, id).start?.snapshot);
  const atRisk = uncommitted.filter(({ path, after }) => after && touched.has(path) && !moved.has(after.id));

  // It is usual for one task to rewrite the lines of another.
  const usersAlone = atRisk.filter(({ path }) => !others.some((step) => step.path === path));
  const undone = await undoneIn(place, run.known.fingerprint, atRisk);
  const overwritten = await overwrittenIn(place, run.known.fingerprint, usersAlone);
  return [...new Set([...undone, ...overwritten])];
}
