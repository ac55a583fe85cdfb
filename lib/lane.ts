/** A/B lanes: a session started under `<experiment>/<lane>/` belongs to that lane. */
import { basename, dirname, join, resolve } from 'node:path';
import { readJsonc } from './files/jsonc.ts';
import { isInside } from './files/paths.ts';
import { asFields, asText, errorMessage, type Fields, isFields } from './values.ts';

export interface Lane {
  name: string;
  folder: string;
  /** The folder that holds the manifest; absent if there is no readable one. */
  experiment?: string;
  taskId?: string;
  modelName?: string;
  /** Why the manifest could not be read. */
  problem?: string;
}

/** The innermost lane that has a manifest, else the innermost `model_a` or `model_b`. */
export function findLane(start: string): Lane | undefined {
  let withoutManifest: Lane | undefined;
  for (let folder = start; dirname(folder) !== folder; folder = dirname(folder)) {
    const name = basename(folder);
    const isStandard = name === 'model_a' || name === 'model_b';
    const { manifest, problem } = readManifest(dirname(folder));
    const assignments = asFields(manifest?.assignments);
    if (manifest && (isStandard || Object.hasOwn(assignments, name))) {
      const taskId = manifest.task_id == null ? undefined : String(manifest.task_id);
      return { name, folder, experiment: dirname(folder), taskId, modelName: asText(assignments[name]) || undefined };
    }
    if (isStandard) withoutManifest ??= { name, folder, problem };
  }
  return withoutManifest;
}

/** A lane that was read from state, if it can be one of `root`'s: it says where the log is written. */
export function checkedLane(stored: unknown, root: string): Lane | undefined {
  const { name, folder, experiment } = asFields(stored);
  if (typeof folder !== 'string' || folder !== resolve(folder) || name !== basename(folder)) return undefined;
  if (!isInside(root, folder) && !isInside(folder, root)) return undefined;
  return experiment === undefined || experiment === findLane(folder)?.experiment ? (stored as Lane) : undefined;
}

function readManifest(folder: string): { manifest?: Fields; problem?: string } {
  try {
    // Web apps and browser extensions have a manifest.json too.
    const manifest = readJsonc(join(folder, 'manifest.json'));
    return manifest && (isFields(manifest.assignments) || 'task_id' in manifest) ? { manifest } : {};
  } catch (error) {
    return { problem: errorMessage(error) };
  }
}
