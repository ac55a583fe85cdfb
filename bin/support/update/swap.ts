/** Puts the staged files in their places: all of them or, after an error or a kill on the way, none. */
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside } from '../../../lib/files/folders.cjs';
import { isOwn, moveOwn, ownPath, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { asList, asText, type Fields, parseFields } from '../../../lib/values.ts';
import { deleteAndTidy, modeFor, ownFile, readOwnFile, writeOwnFile } from '../install/files.ts';
import type { Plan } from '../install/plan.ts';
import { hashOnDisk, isRecordable } from '../install/shipped.ts';
import type { Target } from '../install/target.ts';
import type { Staging } from './staging.ts';

/** While this file exists, a swap is unfinished. It lists each path with the hash that the swap gives it. */
const JOURNAL = 'journal.json';
const PACKAGES = 'node_modules';

export function swap(target: Target, staging: Staging, { writes, removals }: Plan, hasNewPackages: boolean): void {
  const { next, undo } = staging;
  const files = new Map(writes);
  const lock = join(next, 'package-lock.json');
  if (hasNewPackages && existsSync(lock)) files.set('package-lock.json', readFileSync(lock));
  // An event may come at any moment, so a file is in place before those that import it are.
  const isNew = (path: string): boolean => !existsSync(join(target.dir, path));
  const ordered = [...[...files].filter(([path]) => isNew(path)), ...[...files].filter(([path]) => !isNew(path))];

  try {
    const hashes = ordered.map(([path, contents]) => [path, hashOf(contents.toString())]);
    writeJournal(target, undo, [...hashes, ...removals.map((path) => [path, ''])]);
    if (hasNewPackages) swapPackages(target, staging);
    for (const [path, contents] of ordered) {
      // What lies outside the install may be on another disk.
      if (path.startsWith('../')) writeOwnFile(target, path, contents);
      else moveOwn(join(next, path), ownFile(target, path));
    }
    for (const path of removals) deleteAndTidy(target, path);
    removeOwn(join(undo, JOURNAL));
  } finally {
    undoUnfinishedSwap(target, staging);
  }
}

function writeJournal(target: Target, undo: string, entries: string[][]): void {
  for (const [index, [path = '']] of entries.entries()) {
    ownPath(ownFile(target, path));
    const bytes = readOwnFile(target, path);
    if (bytes) writeOwn(join(undo, String(index)), bytes, { mode: modeFor(target, path, bytes) });
  }
  writeOwn(join(undo, JOURNAL), JSON.stringify({ v: 1, entries }));
}

function swapPackages(target: Target, { next, undo }: Staging): void {
  const folder = ownFile(target, PACKAGES);
  const present = lstatSync(folder, { throwIfNoEntry: false });
  // A worktree borrows the main checkout's packages, and links to them again whenever it has none.
  if (present?.isSymbolicLink()) removeOwn(folder);
  else if (present) moveOwn(folder, join(undo, PACKAGES));
  moveOwn(join(next, PACKAGES), folder);
}

export const isSwapUnfinished = ({ undo }: Staging): boolean =>
  isOwn(join(undo, JOURNAL)) && existsSync(join(undo, JOURNAL));

export function undoUnfinishedSwap(target: Target, staging: Staging): void {
  if (isSwapUnfinished(staging)) undoSwap(target, staging);
  removeOwn(staging.undo);
}

/** A file that was changed again since the swap stays as it is. */
function undoSwap(target: Target, { undo }: Staging): void {
  const journal: Fields = parseFields(readFileSync(join(undo, JOURNAL), 'utf8')) ?? {};
  for (const [index, entry] of asList(journal.entries).entries()) {
    const [path = '', hash] = asList(entry).map(asText);
    if (!isRecordable(target, path) || (hashOnDisk(target, path) ?? '') !== hash) continue;
    restore(target, path, ownPath(join(undo, String(index))));
  }
  if (existsSync(join(undo, PACKAGES))) {
    removeOwn(ownFile(target, PACKAGES));
    moveOwn(join(undo, PACKAGES), ownFile(target, PACKAGES));
  }
}

function restore(target: Target, path: string, saved: string): void {
  if (!existsSync(saved)) deleteAndTidy(target, path);
  else if (isInside(target.dir, resolve(target.dir, path))) moveOwn(saved, ownFile(target, path));
  else writeOwnFile(target, path, readFileSync(saved));
}
