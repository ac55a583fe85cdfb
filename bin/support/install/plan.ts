/** Works out what `init` or `update` has to change, without changing anything. */
import { lstatSync } from 'node:fs';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { isOwn } from '../../../lib/files/own.cjs';
import { FORMAT } from '../../../lib/files/state.ts';
import { installDir } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { ourEntries, readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { commandsFolder, ownFile } from './files.ts';
import { VERSION } from './packages.ts';
import { scriptNames, withNeeds } from './scripts.ts';
import { emptyLists, type Wiring, wiringOf } from './settings.ts';
import { hashOnDisk, isCutShort, recordedFiles, shippedFiles } from './shipped.ts';
import { isRunningFrom, type Receipt, readReceipt, type Target } from './target.ts';

/** Files are named by their path from the install. Those to write come with their contents. */
export interface Plan {
  receipt: Receipt;
  added: Map<string, string>;
  refreshed: Map<string, string>;
  repaired: Map<string, string>;
  kept: string[];
  dropped: string[];
  additions: Wiring;
}

export async function planSync(
  target: Target,
  only: string[] | undefined,
  settings: string | undefined,
): Promise<Plan> {
  const { settingsFile } = target;
  const previous = readReceipt(target);
  const isEmpty = Object.keys(parseJsonc(settings ?? '', settingsFile)).length === 0;
  const scripts = only ? await withNeeds(installDir, only) : scriptNames(installDir);
  // An install cannot refresh its own files. It can still wire its scripts and fetch packages.
  const isCopy = isRunningFrom(target);

  const shipped = Object.entries(wiringOf(readEntries(TEMPLATE))).map(
    ([event, names]) => [event, names.filter((name) => scripts.includes(name))] as const,
  );
  // What we wired before and is gone now was removed by the user, unless all of it is gone.
  const offered = ourEntries(settings ?? '', settingsFile).length ? (previous?.wiring ?? {}) : {};
  const fresh = shipped.map(
    ([event, names]) => [event, names.filter((name) => !offered[event]?.includes(name))] as const,
  );
  const withNames = (pairs: typeof shipped): Wiring => Object.fromEntries(pairs.filter(([, names]) => names.length));

  const plan: Plan = {
    receipt: (isCopy && previous) || {
      ...previous,
      v: FORMAT,
      version: VERSION,
      only: only && scripts,
      files: {},
      wiring: withNames(shipped),
      before: previous?.before ?? {
        text: isEmpty ? (settings ?? null) : undefined,
        emptyLists: emptyLists(settings ?? '', settingsFile),
      },
    },
    added: new Map(),
    refreshed: new Map(),
    repaired: new Map(),
    kept: [],
    dropped: [],
    additions: withNames(fresh),
  };
  const recorded = recordedFiles(target, previous);
  if (isCopy) plan.dropped = Object.keys(recorded).filter((path) => !previous?.files[path]);
  else await planFiles(target, plan, await shippedFiles(scripts, target), recorded);
  return plan;
}

async function planFiles(
  target: Target,
  plan: Plan,
  files: Map<string, string>,
  before: Receipt['files'],
): Promise<void> {
  for (const [path, contents] of files) {
    if (path.startsWith('../commands/') && !isOwn(commandsFolder(target))) continue;
    const onDisk = hashOnDisk(target, path);
    const latest = hashOf(contents);
    plan.receipt.files[path] = latest;
    if (onDisk === latest) continue;

    if (!lstatSync(ownFile(target, path), { throwIfNoEntry: false })) plan.added.set(path, contents);
    else if (onDisk && onDisk === before[path]) plan.refreshed.set(path, contents);
    else if (await isCutShort(target, path, contents)) plan.repaired.set(path, contents);
    else {
      // A link in a file's place counts as an edit too.
      plan.kept.push(path);
      plan.receipt.files[path] = before[path] ?? latest;
    }
  }
  for (const [path, hash] of Object.entries(before)) {
    const onDisk = files.has(path) ? undefined : hashOnDisk(target, path);
    if (onDisk) plan[onDisk === hash ? 'dropped' : 'kept'].push(path);
  }
}
