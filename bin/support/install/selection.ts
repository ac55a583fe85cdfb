/** Which of the shipped hooks an install has, and how one is taken out. */
import { libraryDir } from '../../../lib/project.ts';
import { readEntries } from '../../../lib/runtime/wiring.ts';
import { commandToRun } from '../cli/print.ts';
import { backUp } from '../update/take.ts';
import { deleteAndTidy, readOwnFile } from './files.ts';
import { rewire } from './rewire.ts';
import { loadScripts, requireScript, type Script } from './scripts.ts';
import { hashOnDisk, recordedFiles, scriptFiles } from './shipped.ts';
import { type Receipt, requireReceipt, type Target, userFlag } from './target.ts';

/** With neither field, it is all of them. */
export type Selection = Pick<Receipt, 'only' | 'without'>;

/** The value of `--only`. */
export function namesIn(list: string): string[] {
  const names = [...new Set(list.split(',').flatMap((name) => name.trim() || []))];
  if (names.length === 0) throw new Error('--only needs the name of at least one hook.');
  return names;
}

/** The package's scripts that are selected and, in turn, every script that they need. */
export async function scriptsOf(target: Target, { only, without = [] }: Selection): Promise<Script[]> {
  const all = await loadScripts(target, libraryDir);
  const names = new Set(only ?? all.map(({ name }) => name).filter((name) => !without.includes(name)));
  for (const name of names) {
    await requireScript(libraryDir, name);
    const script = all.find((each) => each.name === name);
    if (script?.failure) throw new Error(script.failure);
    for (const need of script?.hook?.needs ?? []) names.add(need);
  }
  return all.filter(({ name }) => names.has(name));
}

/** Adds to what is there, and never takes away. */
export function selectionWith(present: Selection | undefined, names: string[]): Selection {
  if (present && !present.only) return { without: present.without?.filter((name) => !names.includes(name)) };
  return { only: [...(present?.only ?? []), ...names] };
}

/** Unwires the scripts and deletes those that we shipped. Gives the lines to print. */
export async function takeOut(target: Target, names: string[]): Promise<string[]> {
  const receipt = requireReceipt(target);
  for (const name of names) await requireScript(target.dir, name);
  const scripts = await loadScripts(target);
  refuseNeeded(target, scripts, names);

  const recorded = recordedFiles(target, receipt);
  const leaving = scripts.filter(({ name }) => names.includes(name));
  const lines: string[] = [];
  for (const script of leaving) {
    const { name } = script;
    if (!recorded[`hooks/${name}.ts`]) {
      receipt.unwired = [...new Set([...(receipt.unwired ?? []), name])].sort();
      lines.push(`Unwired ${name}. The script is yours, so it stays in hooks/.`);
      continue;
    }
    if (receipt.only) receipt.only = receipt.only.filter((each) => each !== name);
    else receipt.without = [...(receipt.without ?? []), name].sort();
    lines.push(`Removed ${name}.`);
    for (const path of Object.keys(scriptFiles(script, target.dir)).filter((each) => recorded[each])) {
      const bytes = hashOnDisk(target, path) !== recorded[path] && readOwnFile(target, path);
      if (bytes) lines.push(`Your edited file is kept as ${backUp(target, path, { bytes })}`);
      deleteAndTidy(target, path);
      delete receipt.files[path];
    }
  }
  await rewire(target, receipt, { remove: names });
  const staying = new Set(leaving.flatMap(({ hook }) => hook?.needs ?? []).filter((need) => !names.includes(need)));
  return staying.size ? [...lines, `These were needed for that, and still run: ${[...staying].join(', ')}`] : lines;
}

/** An update would bring back a script that one which stays needs. */
function refuseNeeded(target: Target, scripts: Script[], names: string[]): void {
  const wired = readEntries(target.settingsFile).flatMap((entry) => entry.names);
  if (wired.length && wired.every((name) => names.includes(name))) {
    throw new Error('That would leave no hook. Run remove without --only.');
  }
  const leaving = new Set(names);
  for (const needed of leaving) {
    for (const { name, hook } of scripts) if (wired.includes(name) && hook?.needs?.includes(needed)) leaving.add(name);
  }
  const needers = [...leaving].filter((name) => !names.includes(name));
  if (needers.length === 0) return;
  const command = commandToRun(`remove${userFlag(target)} --only ${[...leaving].join(',')}`, target.dir);
  throw new Error(`${names.join(', ')} is needed by ${needers.join(', ')}. To take them all out, run: ${command}`);
}
