/** Says what `init` or `update` does with the files. */
import { isOwn } from '../../../lib/files/own.cjs';
import { libraryDir } from '../../../lib/project.ts';
import { plural, someOf } from '../../../lib/text.ts';
import { commandToRun, shownPath } from '../cli/print.ts';
import { ownFile } from '../install/files.ts';
import { CONFIGS_BESIDE } from '../install/linters.ts';
import type { Placed } from '../install/place.ts';
import { type Change, needsBackup } from '../install/plan.ts';
import { purposeOf } from '../install/scripts.ts';
import { readReceipt, type Target } from '../install/target.ts';
import { backupFile } from './take.ts';

/** Chooses between "Copied" and "Would copy". */
export type Tense = (past: string, future: string) => string;

export function describeFiles(target: Target, { changes, needsNpm, grammars }: Placed, did: Tense): string[] {
  const pathsThat = (fate: Change['fate']): string[] =>
    changes.flatMap((each) => (each.fate === fate ? each.path : []));
  const list = (lead: string, fate: Change['fate'], most = Infinity): string | false =>
    pathsThat(fate).length > 0 && `${lead}: ${someOf(pathsThat(fate), most)}`;
  const added = pathsThat('added');
  const scripts = added.filter((path) => path.startsWith('hooks/')).length;
  const withGrammars = grammars.length ? `, with grammars for ${grammars.map(({ name }) => name).join(', ')}` : '';
  const missed = commandToRun('diff --missed', target.dir);
  const commands = ownFile(target, '../commands');
  const configs = added.filter((path) => path in CONFIGS_BESIDE).map((path) => shownPath(ownFile(target, path)));

  const lines = [
    added.length > 0 &&
      `${did('Copied', 'copy')} ${plural(scripts, 'hook script')} and ${plural(added.length - scripts, 'other file')} to ${shownPath(target.dir)}`,
    list(did('Refreshed', 'refresh'), 'refreshed', 20),
    list(`${did('Removed', 'remove')}, as no longer needed`, 'removed', 5),
    list(`${did('Merged', 'merge')} your edits with ours`, 'merged'),
    list(`${did('Kept', 'keep')} your edited files`, 'kept'),
    list(`${did('Kept', 'keep')} your edited files that Hookline no longer ships`, 'orphaned'),
    list(`${did('Took', 'take')} ours`, 'taken'),
    list(`Warning: ${did('Replaced', 'replace')} these, because your edits could not be merged`, 'unmerged'),
    list(`Warning: ${did('Removed', 'remove')} these edited files, because the library is now a package`, 'obsolete'),
    ...changes
      .filter(needsBackup)
      .map(({ path }) => `${did('Backed', 'back')} up your ${path} as ${shownPath(backupFile(target, path))}`),
    changes.some((each) => needsBackup(each) && each.edit?.base) && `To see the edits that are left out: ${missed}`,
    ...configs.map((file) => `${did('Wrote', 'write')} ${file}, so that its tool skips that folder`),
    !isOwn(commands) && `Warning: ${shownPath(commands)} is a link, so Hookline's slash commands are left out.`,
    needsNpm && `${did('Installed', 'install')} the library and its packages${withGrammars}`,
  ];
  return lines.filter((line) => line !== false);
}

/** Names each hook that an update brings unasked. */
export function describeNews(target: Target, scripts: string[]): string[] {
  const previous = readReceipt(target);
  if (!previous || previous.only) return [];
  const arrivals = scripts.filter((name) => !previous.files?.[`hooks/${name}.ts`] && !previous.without?.includes(name));
  return arrivals.map((name) => {
    const disable = commandToRun(`disable ${name}`, target.dir);
    return `New: ${name}. ${purposeOf(libraryDir, name)} To switch it off: ${disable}`;
  });
}
