/** Where a project's data lives, which also depends on the A/B lane that it is in. */

import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import { CONFIG_FOLDER } from './clients/claude-code/paths.cjs';
import { findStore, isInside, pastable } from './files/folders.cjs';
import { type Format, loadRecord } from './files/format.ts';
import { readJsonc } from './files/jsonc.ts';
import { moveData } from './files/move-data.ts';
import { listOwn, ownFolder, type Rules } from './files/own.cjs';
import { leadsOut, trackedData } from './files/tracked.ts';
import { installOf } from './runtime/packages.cjs';
import { asFields, asText, errorMessage, type Fields, isFields } from './values.ts';

export { projectRoot, userConfigDir } from './clients/claude-code/paths.cjs';
export { isInside, projectPath } from './files/folders.cjs';

export interface Project {
  root: string;
  /** The main checkout if `root` is a linked worktree that has one, else `root`. */
  main: string;
  /** The folder whose `.claude` holds the logs and state. All checkouts of a project have the same one. */
  dataRoot: string;
  lane?: Lane;
  logDir: string;
  /** Data of this checkout: handoffs and runs. A linked worktree's is inside `sharedStateDir`, and outlives it. */
  stateDir: string;
  /** Data that worktrees share with the main checkout. */
  sharedStateDir: string;
  /** What can be rebuilt, for this checkout and shared. */
  cacheDir: string;
  sharedCacheDir: string;
}

/** A session started under `<experiment>/<lane>/` belongs to that lane. */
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

/** The running package, with lib/, bin/ and the hooks as they are shipped. */
export const libraryDir: string = dirname(import.meta.dirname);

/** The folder whose hooks/ are run: the install that pins this library, else the package itself. */
export const installDir: string = installOf(libraryDir);

/** Pass `null` for a project that is known to be in no lane. */
export function openProject(root: string, lane: Lane | null = findLane(root) ?? null): Project {
  const { main, dataRoot, inGitDir, worktree } = findStore(root);
  // Lanes may be worktrees of one repository, and must still share nothing.
  if (lane && isInside(lane.folder, root) && !isInside(lane.folder, dataRoot)) return storedIn(root, lane);

  const shared = storedIn(dataRoot, lane, dataRoot === inGitDir);
  // The main checkout may have gained the project's folder since its worktrees began to store data.
  if (inGitDir && inGitDir !== dataRoot && existsSync(inGitDir)) moveData(storedIn(inGitDir, lane, true), shared);
  if (dataRoot === root) return shared;

  const own = storedIn(root, lane);
  const stateDir = worktree ? join(worktreesDir(shared), worktree) : shared.stateDir;
  const project = { ...shared, root, main, stateDir, cacheDir: own.cacheDir };
  moveData(own, project);
  return project;
}

/** A project that has all its data under `root`. No clone brings files into a git directory. */
function storedIn(root: string, lane: Lane | null, isInGitDir = false): Project {
  const rules = isInGitDir ? { makesParents: true } : { tracked: trackedData(root) };
  const { state, cache } = stateFoldersOf(root, rules);
  return {
    root,
    main: root,
    dataRoot: root,
    lane: lane ?? undefined,
    logDir: logFolderOf(root, lane, rules),
    stateDir: state,
    sharedStateDir: state,
    cacheDir: cache,
    sharedCacheDir: cache,
  };
}

const worktreesDir = (project: Project): string => join(project.sharedStateDir, 'worktrees');

/** The project once for the `stateDir` of each checkout, removed worktrees included. */
export function withEachStateDir(project: Project): Project[] {
  const ofWorktrees = listOwn(worktreesDir(project)).map((name) => join(worktreesDir(project), name));
  return [project.sharedStateDir, ...ofWorktrees].map((stateDir) => ({ ...project, stateDir }));
}

/** Other tools share `state/` and `state/cache/`, so our data lives in a `hookline` folder in each. */
export function stateFoldersOf(
  root: string,
  given: Rules = { tracked: trackedData(root) },
): { state: string; cache: string } {
  const base = join(root, CONFIG_FOLDER, 'state');
  const rules = { ...given, ignoresItself: true };
  return { state: ownFolder(base, 'hookline', rules), cache: ownFolder(base, 'cache/hookline', rules) };
}

/** Other tools log to the same folder, so only these names are ours. */
const LOG_NAMES = /^(session_[^\\/]+\.jsonl[\w.]*|\.gitignore)$/;

function logFolderOf(dataRoot: string, lane: Lane | null, rules: Rules): string {
  if (lane?.experiment) {
    const base = join(lane.experiment, 'logs');
    return ownFolder(base, lane.name, {
      names: LOG_NAMES,
      tracked: () => (leadsOut(dirname(base), base) ? [base] : []),
    });
  }
  return ownFolder(join(dataRoot, CONFIG_FOLDER, 'logs'), '.', { ...rules, names: LOG_NAMES });
}

/** A `hookline` command line that works in `cwd` with nothing on PATH but Node. */
export function commandLine(cwd: string, args: string, install = installDir): string {
  return `node ${pastable(join(install, 'bin', 'hookline.mjs'), cwd)} ${args}`.trim();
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

/** People write manifests too, so each field is checked where it is used. */
export const MANIFEST_FORMAT: Format = {
  name: 'experiment manifest',
  version: 1,
  schema: () => z.object({}),
};

function readManifest(folder: string): { manifest?: Fields; problem?: string } {
  try {
    // Web apps and browser extensions have a manifest.json too.
    const file = join(folder, 'manifest.json');
    const stored = readJsonc(file);
    const isExperiment = stored && (isFields(stored.assignments) || 'task_id' in stored);
    return isExperiment ? { manifest: loadRecord(stored, MANIFEST_FORMAT, file) } : {};
  } catch (error) {
    return { problem: errorMessage(error) };
  }
}
