/** Brings an install in step with the running package, keeping what the user has changed. `init` and `update` share it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { libraryDir } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { isUserWide } from '../../../lib/runtime/user-wide.ts';
import { plural } from '../../../lib/text.ts';
import { shownPath } from '../cli/print.ts';
import { describeFiles, describeNews, type Tense } from '../update/describe.ts';
import { buildBundles } from './bundles.ts';
import { unignore, whyUnshared } from './committable.ts';
import { keepInLocalSettings, wiredTwice } from './double-wiring.ts';
import { requireOwnInstall } from './files.ts';
import { addLine, missingLines } from './ignore-lists.ts';
import { VERSION } from './library.ts';
import { type Choices, placeFiles } from './place.ts';
import { rewire, templateWiring } from './rewire.ts';
import { loadScripts } from './scripts.ts';
import { type Selection, scriptsOf } from './selection.ts';
import { stateBefore, strictnessProblem, withWiring } from './settings.ts';
import { shippedFiles } from './shipped.ts';
import { isStarted, RECEIPT_FORMAT, type Receipt, readReceipt, type Target, writeReceipt } from './target.ts';

/** Gives a line for each thing done. Nothing is written until the settings are known to take our entries. */
export async function syncInstall(target: Target, selection: Selection, choices: Choices = {}): Promise<string[]> {
  const { dryRun = false } = choices;
  requireOwnInstall(target);
  refuseUnwiredClone(target);
  // This throws if the settings cannot take our entries.
  withWiring(readText(target.settingsFile) ?? '', target, templateWiring());
  const scripts = await scriptsOf(target, selection);
  const names = scripts.map(({ name }) => name);
  const shipped = shippedFiles(target, scripts);
  const receipt = nextReceipt(target, selection, names, shipped);
  const news = describeNews(target, names);

  const did: Tense = (past, future) => (dryRun ? `Would ${future}` : past);
  const lines = describeFiles(target, await placeFiles(target, shipped, receipt, choices), did);
  lines.push(...(await wireHooks(target, receipt, did, dryRun)));
  lines.push(...(await settleIn(target, receipt, did, dryRun)));
  if (!dryRun && lines.length) console.error('Compiling the hooks.');
  const problems = [...(dryRun ? [] : await compile(target)), strictnessProblem(target.settingsFile)];
  return [...lines, ...news, ...problems.flatMap((problem) => (problem ? `Warning: ${problem}` : []))];
}

/** It has the wiring from before, until the settings have taken the new one. */
function nextReceipt(target: Target, selection: Selection, names: string[], shipped: Map<string, string>): Receipt {
  const previous = readReceipt(target);
  const { unwired, wiring = {}, matchers, lines, beforeCodex } = previous ?? {};
  const before = previous?.before ?? stateBefore(target.settingsFile);
  const left = selection.without?.filter((name) => !names.includes(name));
  const chosen = { only: selection.only && names, without: left?.length ? left : undefined };
  const files = Object.fromEntries([...shipped].map(([path, text]) => [path, hashOf(text)]));
  const kept = { wiring, before, matchers, lines, unwired, beforeCodex };
  return { v: RECEIPT_FORMAT.version, version: VERSION, ...chosen, files, ...kept };
}

/** Builds the bundles, and gives the reason for each script that does not load. */
async function compile(target: Target): Promise<string[]> {
  const problem = await buildBundles(target);
  if (problem) return [`the hooks do not compile: ${problem}`];
  return (await loadScripts(target)).flatMap(({ failure }) => failure ?? []);
}

/** A sync keeps the scripts that it finds, loads them and runs npm there. The user-wide copy does not do that unasked. */
function refuseUnwiredClone(target: Target): void {
  if (target.scope === 'user' || !isUserWide() || !existsSync(target.dir) || isStarted(target)) return;
  const isFromUs = findCheckout(target.dir) && trackedPaths(target.dir, ['.'])?.length === 0;
  if (isFromUs) return;
  throw new Error(
    `${shownPath(target.dir)} came with the project, and its settings do not wire it, so nothing in it is run. Delete it first. If you trust it, run init from the package.`,
  );
}

async function wireHooks(target: Target, receipt: Receipt, did: Tense, dryRun: boolean): Promise<string[]> {
  const { added, removed, isChanged } = await rewire(target, receipt, { previewFrom: dryRun ? libraryDir : undefined });
  const events = Object.keys(added).length;
  const file = shownPath(target.settingsFile);
  const lines: string[] = [];
  if (events) lines.push(`${did('Wired', 'wire')} ${plural(events, 'event')} in ${file}`);
  else if (isChanged) lines.push(`${did('Updated', 'update')} our entries in ${file}`);
  const unwired = Object.entries(removed).flatMap(([event, names]) => names.map((name) => `${name} at ${event}`));
  if (unwired.length) lines.push(`${did('Unwired', 'unwire')}, as no longer handled: ${unwired.join(', ')}`);

  const onlyLocal = wiredTwice(target);
  if (onlyLocal && !dryRun) keepInLocalSettings(target, onlyLocal);
  if (onlyLocal) lines.push(`${did('Took', 'take')} the hooks that were wired twice out of your local settings`);
  return lines;
}

/** Fits the install into the project's git and linters, and gives a line for each thing done or left to do. */
async function settleIn(target: Target, receipt: Receipt, did: Tense, dryRun: boolean): Promise<string[]> {
  const lines: string[] = [];
  const unshared = target.scope === 'project' && (await whyUnshared(target));
  if (unshared) lines.push(`Warning: ${unshared}`);
  else if (target.scope === 'project' && !dryRun && (await unignore(target, Object.keys(receipt.files)))) {
    lines.push(`Listed the files that git would have ignored in ${shownPath(join(target.configDir, '.gitignore'))}`);
  }

  for (const { folder, name, warning } of missingLines(target)) {
    const made = addLine(target, folder, name, dryRun);
    lines.push(made ? `${did('Added', 'add')} an ignore pattern for our files to ${name}` : `Warning: ${warning}`);
    if (made && !dryRun) writeReceipt(target, Object.assign(receipt, { lines: { ...receipt.lines, [name]: made } }));
  }
  return lines;
}
