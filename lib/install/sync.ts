/** Brings an install in step with the running package, keeping what the user has changed. `init` and `update` share it. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pastable } from '../files/folders.cjs';
import { parseJsonc } from '../files/jsonc.ts';
import { projectFiles } from '../files/listing.ts';
import { FORMAT } from '../files/state.ts';
import { editText, readText } from '../files/text-file.ts';
import { installDir, userConfigDir } from '../project.ts';
import { hashOf } from '../runtime/packages.cjs';
import { grammarPackage, grammarsFor } from '../syntax/languages.ts';
import { plural, someOf } from '../text.ts';
import { excludeFromGit } from './exclude.ts';
import { buildBundles, installPackages, runtimePackages, VERSION } from './packages.ts';
import { scriptNames, withNeeds } from './scripts.ts';
import {
  emptyLists,
  ourEntries,
  readEntries,
  strictnessProblem,
  TEMPLATE,
  type Wiring,
  wire,
  wiringOf,
} from './settings.ts';
import { deleteAndTidy, hashOnDisk, shippedFiles } from './shipped.ts';
import { isRunningFrom, type Receipt, readReceipt, receiptFile, type Target } from './target.ts';

/** The scripts that use grammars. */
const PARSING = ['tldr-read-enforcer', 'smart-search-router'];

interface Plan {
  receipt: Receipt;
  added: Map<string, string>;
  refreshed: Map<string, string>;
  kept: string[];
  dropped: string[];
  additions: Wiring;
}

/** Gives a line for each thing done. Nothing is written until the settings are known to take our entries. */
export async function syncInstall(
  target: Target,
  root: string,
  only: string[] | undefined,
  dryRun = false,
): Promise<string[]> {
  const show = (path: string): string => pastable(path, process.cwd());
  const settings = readText(target.settingsFile);
  const plan = await planSync(target, only, settings);
  const { receipt, added, refreshed, kept, dropped, additions } = plan;
  const isRewired = wire(settings ?? '', target.settingsFile, target.launcher, additions) !== (settings ?? '');

  const did = (past: string, future: string): string => (dryRun ? `Would ${future}` : past);
  const scripts = [...added.keys()].filter((path) => path.startsWith('hooks/')).length;
  const lines = [
    added.size > 0 &&
      `${did('Copied', 'copy')} ${plural(scripts, 'hook script')} and ${plural(added.size - scripts, 'other file')} to ${show(target.dir)}`,
    refreshed.size > 0 && `${did('Refreshed', 'refresh')}: ${someOf([...refreshed.keys()], 20)}`,
    dropped.length > 0 && `${did('Removed', 'remove')}, as no longer shipped: ${dropped.join(', ')}`,
    kept.length > 0 && `${did('Kept', 'keep')} your edited files: ${kept.join(', ')}`,
  ];
  const parses = (receipt.only ?? PARSING).some((name) => PARSING.includes(name)) && root !== dirname(userConfigDir());
  const grammars = parses ? grammarsFor(await projectFiles(root, true)) : [];
  const packages = {
    ...runtimePackages(),
    ...Object.fromEntries(grammars.map((each) => [grammarPackage(each), each.grammar as string])),
  };
  const withGrammars = grammars.length ? `, with grammars for ${grammars.map(({ name }) => name).join(', ')}` : '';
  if (dryRun) {
    if (!existsSync(join(target.dir, 'node_modules'))) lines.push(`Would install their packages${withGrammars}`);
  } else {
    writeFiles(target, plan);
    if (await installPackages(target, packages)) lines.push(`Installed their packages${withGrammars}`);
    editText(target.settingsFile, (text) => wire(text, target.settingsFile, target.launcher, additions));
    // Only now, so that a run that failed on the way adds the same entries when it is repeated.
    writeReceipt(target, receipt);
    const problem = await buildBundles(target);
    if (problem) lines.push(`Warning: the hooks do not compile: ${problem}`);
  }
  if (isRewired)
    lines.push(
      `${did('Wired', 'wire')} ${plural(Object.keys(additions).length, 'event')} in ${show(target.settingsFile)}`,
    );
  const ignored = strictnessProblem(target.settingsFile);
  if (ignored) lines.push(`Warning: ${ignored}`);
  return lines.filter((line) => line !== false);
}

async function planSync(target: Target, only: string[] | undefined, settings: string | undefined): Promise<Plan> {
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
    kept: [],
    dropped: [],
    additions: withNames(fresh),
  };
  if (!isCopy) planFiles(target, plan, await shippedFiles(scripts, target), previous?.files ?? {});
  return plan;
}

function planFiles(target: Target, plan: Plan, files: Map<string, string>, before: Receipt['files']): void {
  for (const [path, contents] of files) {
    const [onDisk, latest] = [hashOnDisk(target, path), hashOf(contents)];
    const isEdited = onDisk !== undefined && onDisk !== latest && onDisk !== before[path];
    plan.receipt.files[path] = isEdited ? (before[path] ?? latest) : latest;
    if (isEdited) plan.kept.push(path);
    else if (onDisk !== latest) plan[onDisk ? 'refreshed' : 'added'].set(path, contents);
  }
  for (const [path, hash] of Object.entries(before)) {
    const onDisk = files.has(path) ? undefined : hashOnDisk(target, path);
    if (onDisk) plan[onDisk === hash ? 'dropped' : 'kept'].push(path);
  }
}

function writeFiles(target: Target, { receipt, added, refreshed, dropped }: Plan): void {
  for (const [path, contents] of [...added, ...refreshed]) {
    mkdirSync(dirname(join(target.dir, path)), { recursive: true });
    writeFileSync(join(target.dir, path), contents, { mode: contents.startsWith('#!') ? 0o755 : 0o644 });
  }
  for (const path of dropped) deleteAndTidy(target, path);
  if (!existsSync(target.optionsFile)) writeFileSync(target.optionsFile, '{}\n');
  writeReceipt(target, { ...receipt, wiring: readReceipt(target)?.wiring ?? {} });
  if (target.scope !== 'local') return;
  const outside = Object.keys(receipt.files).filter((path) => path.startsWith('../'));
  excludeFromGit(target, [target.settingsFile, target.optionsFile, ...outside.map((path) => join(target.dir, path))]);
}

function writeReceipt(target: Target, receipt: Receipt): void {
  editText(receiptFile(target), () => `${JSON.stringify(receipt, null, 2)}\n`);
}
