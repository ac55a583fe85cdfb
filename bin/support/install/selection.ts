/** Which of the shipped hooks an install has, and how one is taken out. */
import { pastable } from '../../../lib/files/folders.cjs';
import { commandLine, libraryDir } from '../../../lib/project.ts';
import { readEntries } from '../../../lib/runtime/wiring.ts';
import { backUp, backupFile } from '../update/take.ts';
import { deleteAndTidy, readOwnFile } from './files.ts';
import { rewire } from './rewire.ts';
import { loadScript, requireScript, scriptNames, withNeeds } from './scripts.ts';
import { commandPath, hashOnDisk, recordedFiles } from './shipped.ts';
import type { Receipt, Target } from './target.ts';

/** With neither field, it is all of them. */
export type Selection = Pick<Receipt, 'only' | 'without'>;

/** The value of `--only`. */
export function namesIn(list: string): string[] {
  const names = [...new Set(list.split(',').flatMap((name) => name.trim() || []))];
  if (names.length === 0) throw new Error('--only needs the name of at least one hook.');
  return names;
}

export function scriptsOf({ only, without = [] }: Selection): Promise<string[]> {
  return withNeeds(libraryDir, only ?? scriptNames(libraryDir).filter((name) => !without.includes(name)));
}

/** Adds to what is there, and never takes away. */
export function selectionWith(present: Selection | undefined, names: string[]): Selection {
  if (!present) return { only: names };
  if (present.only) return { only: [...present.only, ...names] };
  return { without: present.without?.filter((name) => !names.includes(name)) };
}

/** Unwires the scripts and deletes those that we shipped. Gives a line for each. */
export async function takeOut(target: Target, receipt: Receipt, names: string[]): Promise<string[]> {
  for (const name of names) await requireScript(target.dir, name);
  await refuseNeeded(target, names);

  const recorded = recordedFiles(target, receipt);
  const shipped = names.filter((name) => recorded[`hooks/${name}.ts`]);
  const lines = names.map((name) =>
    shipped.includes(name) ? `Removed ${name}.` : `Unwired ${name}. The script is yours, so it stays in hooks/.`,
  );
  const hooks = await Promise.all(names.map((name) => loadScript(target.dir, name).catch(() => undefined)));
  const staying = new Set(hooks.flatMap((hook) => hook?.needs ?? []).filter((need) => !names.includes(need)));
  if (staying.size) lines.push(`These were needed for that, and still run: ${[...staying].join(', ')}`);

  const paths = (await Promise.all(shipped.map((name) => filesOf(target, name)))).flat();
  for (const path of paths.filter((each) => recorded[each])) {
    lines.push(...deleteShipped(target, path, recorded[path]));
    delete receipt.files[path];
  }

  if (receipt.only) receipt.only = receipt.only.filter((name) => !shipped.includes(name));
  else if (shipped.length) receipt.without = [...(receipt.without ?? []), ...shipped].sort();
  const own = names.filter((name) => !shipped.includes(name));
  if (own.length) receipt.unwired = [...new Set([...(receipt.unwired ?? []), ...own])].sort();
  await rewire(target, receipt, { remove: names });
  return lines;
}

/** An update would bring back a script that one which stays needs. */
async function refuseNeeded(target: Target, names: string[]): Promise<void> {
  const wired = new Set(readEntries(target.settingsFile).flatMap((entry) => entry.names));
  const leaving = new Set(names);
  for (const name of leaving) {
    for (const other of wired) {
      const hook = await loadScript(target.dir, other).catch(() => undefined);
      if (hook?.needs?.includes(name)) leaving.add(other);
    }
  }
  const needers = [...leaving].filter((name) => !names.includes(name));
  if (needers.length === 0) return;
  const user = target.scope === 'user' ? ' --user' : '';
  const command = commandLine(process.cwd(), `remove${user} --only ${[...leaving].join(',')}`, target.dir);
  throw new Error(`${names.join(', ')} is needed by ${needers.join(', ')}. To take them all out, run: ${command}`);
}

async function filesOf({ dir }: Target, name: string): Promise<string[]> {
  const hook = await loadScript(dir, name).catch(() => undefined);
  return [`hooks/${name}.ts`, ...Object.keys(hook?.slashCommands ?? {}).map(commandPath)];
}

function deleteShipped(target: Target, path: string, hash: string | undefined): string[] {
  const bytes = readOwnFile(target, path);
  const isEdited = bytes && hashOnDisk(target, path) !== hash;
  const time = new Date();
  if (isEdited) backUp(target, path, time, { bytes });
  deleteAndTidy(target, path);
  return isEdited ? [`Your edited file is kept as ${pastable(backupFile(target, path, time), process.cwd())}`] : [];
}
