/** A worker in the run's tree can wipe the user's uncommitted work, as `git checkout FILE` does. The snapshots still have it. */
import { join } from 'node:path';
import { projectPath } from '../../../files/folders.cjs';
import { writeOwn } from '../../../files/own.cjs';
import { safeName, someOf } from '../../../text.ts';
import { patchOf, uncommittedIn, undoneIn } from '../../snapshots/index.ts';
import { patchDir } from '../store.ts';
import { type Site, stepsOf, taskAt, update } from './site.ts';

/** Saves what the task has discarded as a patch. Gives what the user is told, unless they know it. */
export async function saveDiscarded(site: Site, id: string): Promise<string> {
  const { place, run, session } = site;
  const { start, discarded } = taskAt(run, id);
  const steps = run.tasks.flatMap((task) => stepsOf(site, task.id));
  const madeByTasks = new Set(steps.filter(({ before }) => !before).map(({ path }) => path));
  const touched = new Set(stepsOf(site, id).flatMap(({ path }) => (madeByTasks.has(path) ? [] : path)));
  if (touched.size === 0) return '';
  const moved = new Set(stepsOf(site, id).map(({ after }) => after?.id));
  const atRisk = (await uncommittedIn(place, start?.snapshot)).filter(
    ({ path, after }) => after && touched.has(path) && !moved.has(after.id),
  );
  const lost = await undoneIn(place, run.known.fingerprint, atRisk);
  const paths = lost.map(({ path }) => path);
  if (paths.every((path) => discarded?.paths.includes(path))) return '';

  const file = join(patchDir(session.project, run), `${safeName(id)}.discarded.patch`);
  writeOwn(file, await patchOf(place, lost));
  const patch = projectPath(session.project.root, file);
  update(site, (latest) => Object.assign(taskAt(latest, id), { discarded: { paths, patch } }));
  return `Its worker discarded uncommitted work in ${someOf(paths, 5)}. That is saved in ${patch}.`;
}
