/** Changes the user's files, all of them or none. The new contents are written aside first, then renamed into place. */
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { byRepo, type Replayed, replay, stage } from './carry.ts';
import type { Change } from './changes.ts';
import { ask, openRepo, type Place, withScratch } from './repo.ts';
import { stampOf, statOf, takeSnapshot } from './take.ts';

/** It is in the tree, because a rename cannot cross file systems. */
const STAGING = '.hookline-incoming';

/** One change's file in the tree, its new contents, and a copy of the old ones. */
interface Swap {
  change: Change;
  target: string;
  fresh: string;
  backup: string;
}

/** Merges `changes` into the files as they are now. `confirm` is called before the first file changes, and may throw. */
export async function applyChanges(
  place: Place,
  changes: Change[],
  confirm?: (replayed: Replayed) => Promise<unknown>,
): Promise<Replayed> {
  const stampAt = (path: string): string => stampOf(statOf(join(place.root, path)));
  const stamps = new Map(changes.map(({ path }) => [path, stampAt(path)]));
  const replayed = await replay(place, await takeSnapshot(place), changes);
  const staging = join(place.root, STAGING);
  fs.rmSync(staging, { recursive: true, force: true });
  try {
    fs.mkdirSync(staging, { mode: 0o700 });
    fs.writeFileSync(join(staging, '.gitignore'), '*\n');
    const swaps = await prepareSwaps(place, replayed.changes, staging);
    await confirm?.(replayed);
    const saved = replayed.changes.find(({ path }) => stampAt(path) !== stamps.get(path));
    if (saved) throw new Error(`${saved.path} was saved at the same moment`);
    swapAll(place.root, swaps);
    return replayed;
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}

/** Git checks out both sides of each change, with the filters that apply to its path. */
async function prepareSwaps(place: Place, changes: Change[], staging: string): Promise<Swap[]> {
  const swaps: Swap[] = [];
  for (const [prefix, own] of byRepo(changes)) {
    const repo = await openRepo(place, prefix);
    const folder = fs.mkdtempSync(join(staging, 'repo-'));
    const named = own.map((change) => ({ ...change, path: change.path.slice(prefix.length) }));
    for (const side of ['before', 'after'] as const) {
      await withScratch(repo, async (index) => {
        await stage(repo, named, side, index);
        await ask(repo, ['checkout-index', '--all', `--prefix=${folder}/${side}/`], { index });
      });
    }
    for (const change of named) {
      const copyIn = (side: string): string => join(folder, side, repo.scope, change.path);
      const target = join(place.root, prefix, change.path);
      const swap = { change, target, fresh: copyIn('after'), backup: copyIn('backup') };
      if (change.before) fs.cpSync(target, swap.backup, { verbatimSymlinks: true, preserveTimestamps: true });
      if (change.before && isFile(target) && isFile(swap.fresh)) keepModeAndLineEndings(swap, copyIn('before'));
      swaps.push(swap);
    }
  }
  return swaps;
}

const isFile = (path: string): boolean => Boolean(statOf(path)?.isFile());

/** Git records only the executable bit, and may normalise line endings. `checkedOut` is the old file as git writes it. */
function keepModeAndLineEndings({ change, target, fresh }: Swap, checkedOut: string): void {
  const hasCrlf = (file: string): boolean => fs.readFileSync(file).includes('\r\n');
  if (hasCrlf(target) !== hasCrlf(checkedOut)) {
    const text = fs.readFileSync(fresh, 'latin1').replace(/\r?\n/g, hasCrlf(target) ? '\r\n' : '\n');
    fs.writeFileSync(fresh, text, 'latin1');
  }
  const { mode } = fs.statSync(target);
  const readers = mode & 0o444;
  const toggled = change.after?.mode === '100755' ? mode | (readers >> 2) : mode & ~0o111;
  fs.chmodSync(fresh, change.before?.mode === change.after?.mode ? mode : toggled);
}

/** Deletions go first, because a file may take the place of a folder, or a folder that of a file. */
function swapAll(root: string, swaps: Swap[]): void {
  const done: Swap[] = [];
  try {
    for (const swap of swaps.toSorted((a, b) => Number(Boolean(a.change.after)) - Number(Boolean(b.change.after)))) {
      const { change, target, fresh } = swap;
      if (!change.before) refuseObstacles(root, target);
      put(root, change.after && fresh, target);
      done.push(swap);
    }
  } catch (error) {
    for (const { change, target, backup } of done.reverse()) put(root, change.before && backup, target);
    throw error;
  }
}

/** A snapshot does not show an ignored file that is in a new file's place, or an ignored link above it. */
function refuseObstacles(root: string, target: string): void {
  if (statOf(target)) throw new Error(`${target} is in the way`);
  for (let folder = dirname(target); !root.startsWith(folder); folder = dirname(folder)) {
    if (statOf(folder)?.isSymbolicLink()) throw new Error(`${folder} is a symbolic link`);
  }
}

/** Without a source it deletes the target, and the folders that this leaves empty. */
function put(root: string, source: string | undefined, target: string): void {
  if (source) {
    fs.mkdirSync(dirname(target), { recursive: true });
    fs.renameSync(source, target);
    return;
  }
  fs.unlinkSync(target);
  for (let folder = dirname(target); folder !== root && !fs.readdirSync(folder).length; folder = dirname(folder)) {
    fs.rmdirSync(folder);
  }
}
