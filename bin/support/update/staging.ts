/** Builds the next install beside the present one. There, an import that leaves the install finds the same file. */
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensureFolder, linkOwn, ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { filesIn, modeFor, ownFile, readOwnFile, TO_COMMIT } from '../install/files.ts';
import { installElsewhere, type Packages, unfinishedPackages } from '../install/packages.ts';
import type { Plan } from '../install/plan.ts';
import type { Target } from '../install/target.ts';

/** Our folders beside the install. None outlasts an update that ran to its end. */
export interface Staging {
  next: string;
  /** A copy of the present install, for the trial. */
  present: string;
  /** What it takes to undo a swap. */
  undo: string;
}

export function stagingOf({ scope, configDir, dir }: Target): Staging {
  // The user-wide install may be a link to another disk, which no rename reaches.
  const parent = scope === 'user' && existsSync(dir) ? dirname(realpathSync(dir)) : configDir;
  const beside = (name: string): string =>
    ownFolder(parent, `.hookline-${name}`, { ...TO_COMMIT, ignoresItself: true });
  return { next: beside('next'), present: beside('present'), undo: beside('undo') };
}

export function clearStaging({ next, present }: Staging): void {
  removeOwn(next);
  removeOwn(present);
}

/** May be repeated with another plan. */
export function stageFiles(target: Target, { next }: Staging, { writes, removals, shipped }: Plan): void {
  const inside = [...writes].filter(([path]) => !path.startsWith('../'));
  const staying = filesIn(target.dir).filter((path) => !writes.has(path) && !removals.includes(path));
  // npm's files are staged once.
  const isNpms = (path: string): boolean => /^package(-lock)?\.json$/.test(path);
  const earlier = filesIn(next);
  for (const path of earlier.filter((each) => !isNpms(each))) removeOwn(join(next, path));
  for (const path of staying) if (!isNpms(path) || !earlier.includes(path)) duplicate(target, path, next);
  for (const [path, contents] of inside) {
    // An update repairs a shipped file that a power cut has left short. Only the others are worth a wait for the disk.
    const durable = contents !== shipped.get(path);
    writeOwn(join(next, path), contents, { mode: modeFor(target, path, contents), durable });
  }
}

/** True if npm had to run. If it need not, the staged install borrows the present one's packages. */
export async function stagePackages(target: Target, { next }: Staging, packages: Packages): Promise<boolean> {
  const hasAll = unfinishedPackages(target, packages).length === 0;
  if (hasAll) linkOwn(realpathSync(join(target.dir, 'node_modules')), join(next, 'node_modules'));
  else await installElsewhere(target, next);
  return !hasAll;
}

/** Gives the folder of a copy of the present install that has the staged packages. */
export function stagePresent(target: Target, { next, present }: Staging): string {
  removeOwn(present);
  for (const path of filesIn(target.dir)) duplicate(target, path, present);
  linkOwn(realpathSync(join(next, 'node_modules')), join(present, 'node_modules'));
  return present;
}

function duplicate(target: Target, path: string, folder: string): void {
  const source = ownFile(target, path);
  const bytes = readOwnFile(target, path);
  const copy = join(folder, path);
  ensureFolder(dirname(copy));
  if (bytes) writeOwn(copy, bytes, { durable: false });
  else if (lstatSync(source).isSymbolicLink() && existsSync(source)) linkOwn(realpathSync(source), copy);
}
