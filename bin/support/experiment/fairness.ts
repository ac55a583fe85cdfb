/** What must hold before a run, for its result to mean anything beside the others. */

import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { readState, updateState } from '../../../lib/files/state.ts';
import { gitOrThrow } from '../../../lib/git.ts';
import { isInside } from '../../../lib/project.ts';
import { SETUP_FORMAT } from './formats.ts';
import { readManifest } from './manifest.ts';
import { resultIn, runFolders, runsRoot } from './results.ts';
import type { Experiment } from './trial.ts';

interface Digests {
  /** Of the client's arguments, with the prompt and the check if there is only one. */
  digest: string;
  lanes?: Record<string, string>;
  tasks?: Record<string, string>;
}

const digestOf = (...parts: unknown[]): string => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

/** A task or a lane may be added, or changed until it has a result. */
export function requireSameAsBefore({ dir, tasks, args }: Experiment): void {
  const file = join(runsRoot(dir), 'setup.json');
  const earlier = readState<Digests>(file, SETUP_FORMAT);
  const refuse = (what: string): never => {
    throw new Error(`Earlier runs here had ${what}, so the results could not be compared. Make a new experiment.`);
  };
  // As the manifest has them, so that a key that was renewed makes no difference.
  const { lanes } = readManifest(dir);
  const results = lanes.flatMap(({ name }) =>
    runFolders(dir, name).flatMap((folder) => {
      const result = resultIn(folder);
      return result ? { lane: name, task: result.task_name } : [];
    }),
  );

  const lone = tasks.find(({ name }) => name === undefined);
  const digest = digestOf(lone?.prompt, lone?.check, args);
  if (results.length && earlier?.digest !== digest) refuse('another prompt, check or arguments');

  const merged = (kind: 'lane' | 'task', now: [string, string][], known = {}): Record<string, string> => {
    const all = new Map<string, string>(Object.entries(known));
    for (const [name, sum] of now) {
      const isChanged = all.has(name) && all.get(name) !== sum;
      if (isChanged && results.some((result) => result[kind] === name))
        refuse(`another version of the ${kind} ${name}`);
      all.set(name, sum);
    }
    return Object.fromEntries(all);
  };
  const ofLanes = lanes.map((lane): [string, string] => [
    lane.name,
    digestOf(lane.model, lane.commit, lane.env, lane.args, lane.helpers),
  ]);
  const ofTasks = tasks.flatMap(({ name, prompt, check }): [string, string][] =>
    name ? [[name, digestOf(prompt, check)]] : [],
  );
  const digests = {
    digest,
    lanes: merged('lane', ofLanes, earlier?.lanes),
    tasks: merged('task', ofTasks, earlier?.tasks),
  };
  updateState(file, SETUP_FORMAT, () => digests);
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
