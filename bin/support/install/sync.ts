/** Brings an install in step with the running package, keeping what the user has changed. `init` and `update` share it. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { isUserWide } from '../../../lib/runtime/user-wide.ts';
import { ourEntries } from '../../../lib/runtime/wiring.ts';
import { oneLine, plural } from '../../../lib/text.ts';
import { errorMessage } from '../../../lib/values.ts';
import { describeFiles, describeNews, show, type Tense } from '../update/describe.ts';
import { buildBundles } from './bundles.ts';
import { unignore, whyUnshared } from './committable.ts';
import { isWiredTwice, localTwin, unwireDoubles } from './double-wiring.ts';
import { requireOwnInstall } from './files.ts';
import { addLine, describeMissing, missingLines } from './ignore-lists.ts';
import { adjustMatchers } from './matchers.ts';
import { type Choices, type Placed, placeFiles } from './place.ts';
import { additionsTo, narrowed, shippedWiring, without } from './rewire.ts';
import { loadScript, scriptNames } from './scripts.ts';
import { type Selection, scriptsOf } from './selection.ts';
import { strictnessProblem, unwireScripts, type Wiring, wire, wiringOf } from './settings.ts';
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
  const scripts = await scriptsOf(selection);
  const left = selection.without?.filter((name) => !scripts.includes(name));
  const chosen = { only: selection.only && scripts, without: left?.length ? left : undefined };
  const rewiring = planRewiring(target, scripts);
  const news = describeNews(target, readReceipt(target), scripts);

  const placed = await placeFiles(target, { root, scripts, selection: chosen, dryRun, take });
  const did: Tense = (past, future) => (dryRun ? `Would ${future}` : past);
  const lines = describeFiles(target, placed, did);
  lines.push(...rewire(target, placed, rewiring, did, dryRun));
  lines.push(...(await settleIn(target, placed.receipt, dryRun)));
  if (!dryRun) lines.push(...(await compile(target, lines)), ...(await brokenScripts(target)));
  const ignored = strictnessProblem(target.settingsFile);
  return [...lines, ...news, ...(ignored ? [`Warning: ${ignored}`] : [])];
}

async function brokenScripts({ dir }: Target): Promise<string[]> {
  const lines: string[] = [];
  for (const name of scriptNames(dir)) {
    await loadScript(dir, name).catch((error) => {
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

interface Rewiring {
  shipped: Wiring;
  additions: Wiring;
  withAdditions(settings: string): string;
}

/** Throws if the settings cannot take our entries. */
function planRewiring(target: Target, scripts: string[]): Rewiring {
  const file = target.settingsFile;
  const shipped = shippedWiring(scripts);
  const settings = readText(file) ?? '';
  const additions = additionsTo(settings, file, shipped, readReceipt(target)?.wiring ?? {});
  const wired = wire(settings, file, target.launcher, additions);
  // The user may save the settings while npm runs.
  const withAdditions = (text: string): string =>
    text === settings ? wired : wire(text, file, target.launcher, additions);
  return { shipped, additions, withAdditions };
}

function rewire(
  target: Target,
  { changes, receipt }: Placed,
  { shipped, additions, withAdditions }: Rewiring,
  did: Tense,
  dryRun: boolean,
): string[] {
  const file = target.settingsFile;
  const before = readText(file) ?? '';
  // An edited hook that we no longer ship is now the user's own, and so is its wiring.
  const orphans = changes.flatMap(({ path, fate }) => (fate === 'orphaned' ? basename(path, '.ts') : []));
  const removals = narrowed(without(receipt.wiring, shipped), (_, name) => !orphans.includes(name));
  const wired = wiringOf(ourEntries(before, file));
  const unwired = Object.entries(removals).flatMap(([event, names]) =>
    names.filter((name) => wired[event]?.includes(name)).map((name) => `${name} at ${event}`),
  );
  const edit = (text: string): string => withAdditions(unwired.length ? unwireScripts(text, file, removals) : text);

  const lines: string[] = [];
  if (withAdditions(before) !== before) {
    const events = Object.keys(additions).length;
    const what = events
      ? `${did('Wired', 'wire')} ${plural(events, 'event')}`
      : `${did('Updated', 'update')} our entries`;
    lines.push(`${what} in ${show(file)}`);
  }
  if (unwired.length) lines.push(`${did('Unwired', 'unwire')}, as no longer handled: ${unwired.join(', ')}`);
  if (!dryRun) {
    editText(file, edit);
    // Only now, so that a run that failed on the way makes the same changes when it is repeated.
    receipt.wiring = shipped;
    writeReceipt(target, receipt);
  }
  if (isWiredTwice(target)) {
    if (!dryRun) unwireDoubles(target);
    lines.push(`${did('Took', 'take')} the hooks that were wired twice out of ${show(localTwin(target).settingsFile)}`);
  }
  return lines;
}

/** Sets the matchers and builds the bundles. `said` has the lines so far. */
async function compile(target: Target, said: string[]): Promise<string[]> {
  const lines: string[] = [];
  const place = ` in ${show(target.settingsFile)}`;
  const hasNewMatchers = await adjustMatchers(target);
  if (hasNewMatchers && !said.some((line) => line.endsWith(place))) lines.push(`Updated our matchers${place}`);
  if (said.length || lines.length) console.error('Compiling the hooks.');
  const problem = await buildBundles(target);
  return problem ? [...lines, `Warning: the hooks do not compile: ${problem}`] : lines;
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
