/** What must hold before a run, for its result to mean anything beside the others. */

import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { readState, updateState } from '../../../lib/files/state.ts';
import { gitOrThrow } from '../../../lib/git.ts';
import { isInside } from '../../../lib/project.ts';
import { SETUP_FORMAT } from './formats.ts';
import { readManifest } from './manifest.ts';
import { runsIn, runsRoot } from './results.ts';
import type { Experiment } from './trial.ts';

/** `digest` is of the client's arguments, with the prompt and the check if there is only one. */
type Digests = { digest: string } & Partial<Record<'lanes' | 'tasks', Record<string, string>>>;

const digestOf = (...parts: unknown[]): string => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

/** A task or a lane may be added, or changed until it has a result. */
export function requireSameAsBefore({ dir, tasks, args }: Experiment): void {
  const file = join(runsRoot(dir), 'setup.json');
  const earlier = readState<Digests>(file, SETUP_FORMAT);
  const lone = tasks.find(({ name }) => name === undefined);
  const now = {
    digest: digestOf(lone?.prompt, lone?.check, args),
    lanes: { ...earlier?.lanes },
    tasks: { ...earlier?.tasks },
  };
  for (const { name, prompt, check } of tasks) if (name) now.tasks[name] = digestOf(prompt, check);
  // As the manifest has them, so that a key that was renewed makes no difference.
  for (const { name, model, commit, env, args, helpers } of readManifest(dir).lanes)
    now.lanes[name] = digestOf(model, commit, env, args, helpers);

  const refuse = (what: string): never => {
    throw new Error(`Earlier runs here had ${what}, so the results could not be compared. Make a new experiment.`);
  };
  const isChanged = (kind: 'lanes' | 'tasks', name: string): boolean =>
    (earlier?.[kind]?.[name] ?? now[kind][name]) !== now[kind][name];
  for (const { lane, result } of runsIn(dir).filter(({ result }) => result)) {
    if (earlier?.digest !== now.digest) refuse('another prompt, check or arguments');
    if (isChanged('lanes', lane)) refuse(`another version of the lane ${lane}`);
    if (isChanged('tasks', result?.task_name ?? '')) refuse(`another version of the task ${result?.task_name}`);
  }
  updateState(file, SETUP_FORMAT, () => now);
}

export async function requireChecksOutOfSight({ dir, lanes, tasks }: Experiment): Promise<void> {
  const scripts = tasks.flatMap(({ folder, script }) => (folder && script ? `/${basename(folder)}/check.sh` : []));
  if (scripts.length === 0) return;
  if (tasks.some(({ folder }) => folder && isInside(dir, folder)))
    throw new Error(`The tasks are inside ${dir}, where the model would come across their checks. Move them out.`);
  for (const { name } of lanes) {
    const tracked = (await gitOrThrow(join(dir, name), ['ls-files', '-z', '--', '*check.sh'])).split('\0');
    const copy = tracked.find((path) => scripts.some((script) => `/${path}`.endsWith(script)));
    if (!copy) continue;
    throw new Error(
      `${name} has ${copy}, so the model could read its check. Make the experiment again, with --remove LANE=PATH for the tasks' folder in each lane.`,
    );
  }
}
