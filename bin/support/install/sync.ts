/** Brings an install in step with the running package, keeping what the user has changed. `init` and `update` share it. */
import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { grammarPackage, grammarsFor } from '../../../lib/features/languages/index.ts';
import { findCheckout, pastable } from '../../../lib/files/folders.cjs';
import { projectFiles } from '../../../lib/files/listing.ts';
import { isOwn, moveOwn, ownPath, removeOwn } from '../../../lib/files/own.cjs';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { userConfigDir } from '../../../lib/project.ts';
import { isUserWide } from '../../../lib/runtime/user-wide.ts';
import { plural, someOf } from '../../../lib/text.ts';
import { errorMessage } from '../../../lib/values.ts';
import { unignore, whyUnshared } from './committable.ts';
import { isWiredTwice, localTwin, unwireDoubles } from './double-wiring.ts';
import { excludeFromGit } from './exclude.ts';
import { commandsFolder, deleteAndTidy, ownFile, requireOwnInstall, writeOwnFile } from './files.ts';
import { addLine, describeMissing, missingLines } from './ignore-lists.ts';
import { adjustMatchers } from './matchers.ts';
import { buildBundles, installPackages, runtimePackages } from './packages.ts';
import { type Plan, planSync } from './plan.ts';
import { strictnessProblem, wire } from './settings.ts';
import { isStarted, type Receipt, readReceipt, receiptText, type Target, writeReceipt } from './target.ts';

/** The scripts that use grammars. */
const PARSING = ['tldr-read-enforcer', 'smart-search-router'];
const STAGING = '.staging';

const show = (path: string): string => pastable(path, process.cwd());

/** Gives a line for each thing done. Nothing is written until the settings are known to take our entries. */
export async function syncInstall(
  target: Target,
  root: string,
  only: string[] | undefined,
  dryRun = false,
): Promise<string[]> {
  requireOwnInstall(target);
  refuseUnwiredClone(target);
  const settings = readText(target.settingsFile);
  const plan = await planSync(target, only, settings);
  const { receipt, additions } = plan;
  const rewire = (text: string): string => wire(text, target.settingsFile, target.launcher, additions);
  const isRewired = rewire(settings ?? '') !== (settings ?? '');

  const did = (past: string, future: string): string => (dryRun ? `Would ${future}` : past);
  const lines = describeFiles(target, plan, did);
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
    editText(target.settingsFile, rewire);
    // Only now, so that a run that failed on the way adds the same entries when it is repeated.
    writeReceipt(target, receipt);
  }

  if (isRewired) {
    const events = Object.keys(additions).length;
    const what = events
      ? `${did('Wired', 'wire')} ${plural(events, 'event')}`
      : `${did('Updated', 'update')} our entries`;
    lines.push(`${what} in ${show(target.settingsFile)}`);
  }
  if (isWiredTwice(target)) {
    if (!dryRun) unwireDoubles(target);
    lines.push(`${did('Took', 'take')} the hooks that were wired twice out of ${show(localTwin(target).settingsFile)}`);
  }
  lines.push(...(await settleIn(target, receipt, dryRun)));

  if (!dryRun) {
    if ((await adjustMatchers(target)) && !isRewired)
      lines.push(`Updated our matchers in ${show(target.settingsFile)}`);
    if (lines.length) console.error('Compiling the hooks.');
    const problem = await buildBundles(target);
    if (problem) lines.push(`Warning: the hooks do not compile: ${problem}`);
  }
  const ignored = strictnessProblem(target.settingsFile);
  if (ignored) lines.push(`Warning: ${ignored}`);
  return lines;
}

/** A sync keeps the scripts that it finds, loads them and runs npm there. The user-wide copy does not do that unasked. */
function refuseUnwiredClone(target: Target): void {
  if (target.scope === 'user' || !isUserWide() || !existsSync(target.dir) || isStarted(target)) return;
  const isFromUs = findCheckout(target.dir) && trackedPaths(target.dir, ['.'])?.length === 0;
  if (isFromUs) return;
  throw new Error(
    `${show(target.dir)} came with the project, and its settings do not wire it, so nothing in it is run. Delete it first. If you trust it, run init from the package.`,
  );
}

function describeFiles(target: Target, plan: Plan, did: (past: string, future: string) => string): string[] {
  const { added, refreshed, repaired, kept, dropped } = plan;
  const scripts = [...added.keys()].filter((path) => path.startsWith('hooks/')).length;
  const lines = [
    added.size > 0 &&
      `${did('Copied', 'copy')} ${plural(scripts, 'hook script')} and ${plural(added.size - scripts, 'other file')} to ${show(target.dir)}`,
    refreshed.size > 0 && `${did('Refreshed', 'refresh')}: ${someOf([...refreshed.keys()], 20)}`,
    repaired.size > 0 && `${did('Repaired', 'repair')}, as cut short: ${[...repaired.keys()].join(', ')}`,
    dropped.length > 0 && `${did('Removed', 'remove')}, as no longer shipped: ${dropped.join(', ')}`,
    kept.length > 0 && `${did('Kept', 'keep')} your edited files: ${kept.join(', ')}`,
    added.has('../biome.json') && `${did('Told', 'tell')} Biome to skip .claude, in .claude/biome.json`,
    added.has('../.prettierrc.json') && `${did('Told', 'tell')} Prettier to skip .claude, in .claude/.prettierrc.json`,
    !isOwn(commandsFolder(target)) &&
      `Warning: ${show(commandsFolder(target))} is a link, which Hookline does not follow, so its slash commands are left out.`,
  ];
  return lines.filter((line) => line !== false);
}

/** Every file is written before any takes its place, so a write that fails leaves the version before it whole. */
function writeFiles(target: Target, { receipt, added, refreshed, repaired, dropped }: Plan): void {
  const files = [...added, ...refreshed, ...repaired];
  const inside = files.filter(([path]) => !path.startsWith('../'));
  if (files.length) console.error(`Copying ${plural(files.length, 'file')}.`);
  if (!lstatSync(target.optionsFile, { throwIfNoEntry: false })) editText(target.optionsFile, () => '{}\n');
  if (target.scope === 'local') {
    const outside = Object.keys(receipt.files).filter((path) => path.startsWith('../'));
    excludeFromGit(target, [target.settingsFile, target.optionsFile, ...outside.map((path) => join(target.dir, path))]);
  }

  const staging = ownFile(target, STAGING);
  const unwired = { ...receipt, wiring: readReceipt(target)?.wiring ?? {} };
  if (files.length || dropped.length) inside.push(['installed.json', receiptText(unwired)]);
  try {
    removeOwn(staging);
    for (const [path, contents] of inside) {
      ownPath(ownFile(target, path));
      writeOwnFile(target, join(STAGING, path), contents);
    }
    // These may be on another disk, which no rename reaches.
    for (const [path, contents] of files) if (path.startsWith('../')) writeOwnFile(target, path, contents);
    for (const [path] of inside) moveOwn(join(staging, path), ownFile(target, path));
  } catch (error) {
    throw new Error(`Could not write to ${show(target.dir)}. Mend this and run it again: ${errorMessage(error)}`);
  } finally {
    removeOwn(staging);
  }
  for (const path of dropped) deleteAndTidy(target, path);
}

/** Fits the install into the project's git and linters, and gives a line for each thing done or left to do. */
async function settleIn(target: Target, receipt: Receipt, dryRun: boolean): Promise<string[]> {
  const lines: string[] = [];
  const unshared = target.scope === 'project' && (await whyUnshared(target));
  if (unshared) lines.push(`Warning: ${unshared}`);
  const isShared = target.scope === 'project' && !unshared;
  if (isShared && !dryRun && (await unignore(target, Object.keys(receipt.files)))) {
    lines.push(`Listed the files that git would have ignored in ${show(join(target.configDir, '.gitignore'))}`);
  }

  for (const missing of missingLines(target)) {
    if (!missing.canBeAdded) {
      lines.push(`Warning: ${describeMissing(missing)}`);
      continue;
    }
    lines.push(`${dryRun ? 'Would tell' : 'Told'} ${missing.tool} to skip .claude, in ${show(missing.file)}`);
    if (dryRun) continue;
    receipt.lines = { ...receipt.lines, [basename(missing.file)]: addLine(missing) };
    writeReceipt(target, receipt);
  }
  return lines;
}
