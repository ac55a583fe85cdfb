/** Brings an install in step with the running package, keeping what the user has changed. `init` and `update` share it. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { libraryDir } from '../../../lib/project.ts';
import { isUserWide } from '../../../lib/runtime/user-wide.ts';
import { oneLine, plural } from '../../../lib/text.ts';
import { errorMessage } from '../../../lib/values.ts';
import { describeFiles, describeNews, show, type Tense } from '../update/describe.ts';
import { buildBundles } from './bundles.ts';
import { unignore, whyUnshared } from './committable.ts';
import { isWiredTwice, localTwin, unwireDoubles } from './double-wiring.ts';
import { requireOwnInstall } from './files.ts';
import { addLine, describeMissing, missingLines } from './ignore-lists.ts';
import { type Choices, placeFiles } from './place.ts';
import { rewire, templateWiring } from './rewire.ts';
import { loadScript, scriptNames } from './scripts.ts';
import { type Selection, scriptsOf } from './selection.ts';
import { strictnessProblem, withWiring } from './settings.ts';
import { isStarted, type Receipt, readReceipt, type Target, writeReceipt } from './target.ts';

/** Gives a line for each thing done. Nothing is written until the settings are known to take our entries. */
export async function syncInstall(
  target: Target,
  root: string,
  selection: Selection,
  { dryRun = false, take = [] }: Partial<Pick<Choices, 'dryRun' | 'take'>> = {},
): Promise<string[]> {
  requireOwnInstall(target);
  refuseUnwiredClone(target);
  // This throws if the settings cannot take our entries.
  withWiring(readText(target.settingsFile) ?? '', target, templateWiring());
  const scripts = await scriptsOf(selection);
  const left = selection.without?.filter((name) => !scripts.includes(name));
  const chosen = { only: selection.only && scripts, without: left?.length ? left : undefined };
  const news = describeNews(target, readReceipt(target), scripts);

  const placed = await placeFiles(target, { root, scripts, selection: chosen, dryRun, take });
  const did: Tense = (past, future) => (dryRun ? `Would ${future}` : past);
  const lines = describeFiles(target, placed, did);
  lines.push(...(await wireHooks(target, placed.receipt, did, dryRun)));
  lines.push(...(await settleIn(target, placed.receipt, dryRun)));
  if (!dryRun && lines.length) console.error('Compiling the hooks.');
  if (!dryRun) lines.push(...(await compile(target)));
  const ignored = strictnessProblem(target.settingsFile);
  return [...lines, ...news, ...(ignored ? [`Warning: ${ignored}`] : [])];
}

/** Builds the bundles, and gives a warning for each script that does not load. */
async function compile(target: Target): Promise<string[]> {
  const problem = await buildBundles(target);
  if (problem) return [`Warning: the hooks do not compile: ${problem}`];
  const lines: string[] = [];
  for (const name of scriptNames(target.dir)) {
    await loadScript(target.dir, name).catch((error) => {
      lines.push(`Warning: ${name} does not load: ${oneLine(errorMessage(error), 400)}`);
    });
  }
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

async function wireHooks(target: Target, receipt: Receipt, did: Tense, dryRun: boolean): Promise<string[]> {
  const { added, removed, isChanged } = await rewire(target, receipt, { previewFrom: dryRun ? libraryDir : undefined });
  const events = Object.keys(added).length;
  const what = events
    ? `${did('Wired', 'wire')} ${plural(events, 'event')}`
    : `${did('Updated', 'update')} our entries`;
  const lines = isChanged ? [`${what} in ${show(target.settingsFile)}`] : [];
  const unwired = Object.entries(removed).flatMap(([event, names]) => names.map((name) => `${name} at ${event}`));
  if (unwired.length) lines.push(`${did('Unwired', 'unwire')}, as no longer handled: ${unwired.join(', ')}`);
  if (isWiredTwice(target)) {
    if (!dryRun) unwireDoubles(target);
    lines.push(`${did('Took', 'take')} the hooks that were wired twice out of ${show(localTwin(target).settingsFile)}`);
  }
  return lines;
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
