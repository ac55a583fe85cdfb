/** Says what an update does with the files, or why it refuses. */
import { pastable } from '../../../lib/files/folders.cjs';
import { isOwn } from '../../../lib/files/own.cjs';
import { commandLine } from '../../../lib/project.ts';
import { plural, someOf } from '../../../lib/text.ts';
import { commandsFolder } from '../install/files.ts';
import type { Plan } from '../install/plan.ts';
import type { Receipt, Target } from '../install/target.ts';
import { fixesSince, NEWS } from './changes.ts';
import type { Outcome } from './edits.ts';
import { hunksBetween } from './git-text.ts';
import { withoutImports } from './merge-imports.ts';
import { RETIRED } from './retired.ts';
import { isSource } from './syntax.ts';
import { backupFile } from './take.ts';

/** Chooses between "Copied" and "Would copy". */
export type Tense = (past: string, future: string) => string;

export const show = (path: string): string => pastable(path, process.cwd());

const nameOf = (path: string): string => /^hooks\/([^/]+)\.ts$/.exec(path)?.[1] ?? path;

export function describeFiles(target: Target, plan: Plan, did: Tense): string[] {
  const { added, refreshed, repaired, dropped } = plan;
  const scripts = added.filter((path) => path.startsWith('hooks/')).length;
  const lines = [
    added.length > 0 &&
      `${did('Copied', 'copy')} ${plural(scripts, 'hook script')} and ${plural(added.length - scripts, 'other file')} to ${show(target.dir)}`,
    refreshed.length > 0 && `${did('Refreshed', 'refresh')}: ${someOf(refreshed, 20)}`,
    repaired.length > 0 && `${did('Repaired', 'repair')}, as cut short: ${repaired.join(', ')}`,
    dropped.length > 0 && `${did('Removed', 'remove')}, as moved or no longer needed: ${someOf(dropped, 10)}`,
    ...describeEdits(target, plan, did),
    added.includes('../biome.json') && `${did('Told', 'tell')} Biome to skip .claude, in .claude/biome.json`,
    added.includes('../.prettierrc.json') &&
      `${did('Told', 'tell')} Prettier to skip .claude, in .claude/.prettierrc.json`,
    !isOwn(commandsFolder(target)) &&
      `Warning: ${show(commandsFolder(target))} is a link, which Hookline does not follow, so its slash commands are left out.`,
  ];
  return lines.filter((line) => line !== false);
}

/** `previous` is the record from before the update. The next one has the script, so its news is told once. */
export function describeNews(target: Target, previous: Receipt | undefined, scripts: string[]): string[] {
  if (!previous) return [];
  const command = (args: string): string => commandLine(process.cwd(), args, target.dir);
  const arrivals = scripts.filter((name) => !previous.files?.[`hooks/${name}.ts`]);
  return arrivals.flatMap((name) => NEWS[name]?.(command) ?? []);
}

function describeEdits(target: Target, plan: Plan, did: Tense): string[] {
  const { outcomes, writes, orphaned, retired, time } = plan;
  const withFate = (wanted: Outcome['fate']): Outcome[] => outcomes.filter(({ fate }) => fate === wanted);
  const isWritten = ({ to }: Outcome): boolean => writes.has(to);
  const listOf = (some: Outcome[]): string[] => some.map(({ from, to }) => (from === to ? to : `${from} (now ${to})`));
  const line = (lead: string, items: string[]): string[] => (items.length ? [`${lead}: ${items.join(', ')}`] : []);

  const untouched = withFate('merged').filter((outcome) => !isWritten(outcome));
  const carried = [...withFate('own'), ...withFate('kept')].filter(isWritten).map(({ to }) => to);
  return [
    ...line(`${did('Merged', 'merge')} your edits with ours`, listOf(withFate('merged').filter(isWritten))),
    ...line(`${did('Kept', 'keep')} your edited files`, [...listOf(untouched), ...plan.linked]),
    ...line(`${did('Kept', 'keep')} your edited files that Hookline no longer ships or uses`, orphaned),
    ...line(`${did('Updated', 'update')} the imports of`, carried),
    ...line(`${did('Kept', 'keep')} in ${RETIRED}/ the earlier modules that your files use`, retired),
    ...withFate('taken').map(({ from }) => {
      return `${did('Took', 'take')} ours for ${from}, with a backup of yours in ${show(backupFile(target, from, time))}`;
    }),
    ...describeKept(target, plan, withFate('kept'), did),
  ];
}

function describeKept(target: Target, plan: Plan, kept: Outcome[], did: Tense): string[] {
  if (kept.length === 0) return [];
  const diff = commandLine(process.cwd(), 'diff NAME', target.dir);
  return [
    `${did('Kept', 'keep')} your version of these, which could not be merged with ours. What each one misses:`,
    ...kept.map((outcome) => `  ${nameOf(outcome.to)}: ${missedBy(outcome, plan)}`),
    `To see your changes: ${diff}. Add --missed to see ours. To take ours, run update again with --take NAME.`,
  ];
}

function missedBy({ to, base }: Outcome, { receipt, shipped }: Plan): string {
  const fixes = fixesSince(receipt.behind?.[to]?.changes ?? 0, to);
  if (fixes.length) return fixes.join(' ');
  if (base === undefined) return 'Unknown, as the version that you edited is not on record.';

  const ours = shipped.get(to) ?? '';
  const imports = isSource(to) ? withoutImports(ours).statements : [];
  const lineAt = (offset: number): number => ours.slice(0, offset).split('\n').length;
  const isImport = (line: number): boolean =>
    imports.some(({ start, end }) => line >= lineAt(start) && line <= lineAt(end));
  const hunks = hunksBetween(base, ours).map(({ after }) => after);
  const ranges = hunks
    .filter(({ start, count }) => !isImport(start) || !isImport(start + Math.max(count - 1, 0)))
    .map(({ start, count }) => (count > 1 ? `${start}-${start + count - 1}` : String(start)));
  if (ranges.length === 0) return 'Only changes of its imports.';
  const listed = someOf(ranges, 6);
  return `Our changes at ${/\D/.test(listed) ? 'lines' : 'line'} ${listed} of the new version.`;
}

const takeFlags = (paths: string[]): string => paths.map((path) => `--take ${nameOf(path)}`).join(' ');

export function blockedMessage(blocking: Outcome[]): string {
  const paths = blocking.map(({ from }) => from);
  return [
    `Nothing was changed. Your edits of ${paths.join(', ')} collide with changes that the rest of the new version needs.`,
    `To take ours and keep a backup of yours, run update again with ${takeFlags(paths)}`,
  ].join('\n');
}

export function brokenMessage(broken: Map<string, string>, { outcomes, linked }: Plan): string {
  const edited = outcomes.filter(({ fate }) => fate === 'kept' || fate === 'merged');
  const isNamed = ({ to }: Outcome): boolean => broken.has(to) || [...broken.values()].join().includes(to);
  const named = edited.filter(isNamed);
  const suspects = (named.length ? named : edited.filter(({ to }) => !to.startsWith('hooks/'))).map(({ from }) => from);
  const take = suspects.length ? ` To take ours and keep a backup of yours, add ${takeFlags(suspects)}` : '';
  const links = linked.length ? ` A link is never updated: ${linked.join(', ')}.` : '';
  return [
    'Nothing was changed, because these work now and would not after the update:',
    ...[...broken].map(([path, cause]) => `  ${path}: ${cause}`),
    `Mend the cause, or move the script out of hooks/ for now, and run update again.${links}${take}`,
  ].join('\n');
}
