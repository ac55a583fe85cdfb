/** Gives an install its files and packages. */
import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { grammarsFor, type Language } from '../../../lib/features/languages/index.ts';
import { moveOwn, writeOwn } from '../../../lib/files/own.cjs';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { projectFiles } from '../../../lib/git.ts';
import { userConfigDir } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { archivesIn, unzipped } from '../update/originals.ts';
import { backUp, pathNamed } from '../update/take.ts';
import { excludeFromGit } from './exclude.ts';
import { deleteAndTidy, isWritable, modeFor, ownFile, withStaging, writeOwnFile } from './files.ts';
import { packLibrary, VERSION } from './library.ts';
import { movePackagesIn, nextManifest, stagePackages, unfinishedPackages } from './packages.ts';
import { type Change, needsBackup, planFiles } from './plan.ts';
import { loadScript, scriptFile, scriptNames } from './scripts.ts';
import type { Selection } from './selection.ts';
import { stateBefore } from './settings.ts';
import { shippedFiles } from './shipped.ts';
import { RECEIPT_FORMAT, type Receipt, readReceipt, receiptText, type Target } from './target.ts';

export interface Choices {
  root: string;
  scripts: string[];
  selection: Selection;
  dryRun: boolean;
  /** The user's names for the files that give way to ours. */
  take: string[];
}

export interface Placed {
  changes: Change[];
  /** It has the wiring from before, until the settings have taken the new one. */
  receipt: Receipt;
  /** Names the backups. */
  time: Date;
  needsNpm: boolean;
  grammars: Language[];
}

export async function placeFiles(target: Target, { root, scripts, selection, dryRun, take }: Choices): Promise<Placed> {
  const shipped = await shippedFiles(scripts, target);
  const receipt = nextReceipt(target, selection, shipped);
  const taken = take.map((name) => pathToTake(target, shipped, name));
  const plan = (): Change[] => planFiles(target, shipped, taken).filter(({ path }) => isWritable(target, path));

  const library = packLibrary();
  const grammars = await languagesToParse(target, shipped, root);
  const manifest = nextManifest(target, library.name, grammars);
  const forNpm = new Map<string, string | Buffer>();
  if (!unzipped(target, library.name).equals(library.tar)) forNpm.set(library.name, gzipSync(library.tar));
  if (manifest !== readText(join(target.dir, 'package.json'))) forNpm.set('package.json', manifest);
  const needsNpm = forNpm.size > 0 || unfinishedPackages(target).length > 0;
  const placed = { receipt, time: new Date(), needsNpm, grammars };
  if (dryRun) return { ...placed, changes: plan() };

  const changes = await withStaging(target, async (staging) => {
    if (needsNpm) await stagePackages(target, staging, forNpm);
    // The user may save a hook while npm runs, so the plan is made afterwards.
    const planned = plan();
    swapIn(target, staging, { ...placed, changes: planned });
    return planned;
  });
  for (const name of archivesIn(target)) if (name !== library.name) deleteAndTidy(target, name);
  await undoBrokenMerges(target, shipped, changes, placed.time);
  return { ...placed, changes };
}

/**
 * All is written to the staging folder first, so that a full disk changes nothing. The receipt and the old tarball
 * change last, so that the next run can finish after a kill.
 */
function swapIn(target: Target, staging: string, { changes, receipt, time, needsNpm }: Placed): void {
  const writes = changes.flatMap(({ path, contents }) => (contents == null ? [] : { path, contents }));
  const staged = (path: string): string => join(staging, 'files', encodeURIComponent(path));
  for (const { path, contents } of [...writes, { path: 'installed.json', contents: receiptText(receipt) }]) {
    writeOwn(staged(path), contents, { mode: modeFor(target, path, contents) });
  }
  for (const { path, edit } of changes.filter(needsBackup)) if (edit) backUp(target, path, time, edit);

  prepareProject(target, receipt);
  if (needsNpm) movePackagesIn(target, staging);
  for (const { path, contents } of writes) {
    // What lies outside the install may be on another disk.
    if (path.startsWith('../')) writeOwnFile(target, path, contents);
    else moveOwn(staged(path), ownFile(target, path));
  }
  for (const { path, contents } of changes) if (contents === null) deleteAndTidy(target, path);
  moveOwn(staged('installed.json'), ownFile(target, 'installed.json'));
}

/** Git can merge an edit that uses what we have removed. A hook that then fails to load counts as unmerged. */
async function undoBrokenMerges(
  target: Target,
  shipped: Map<string, string>,
  changes: Change[],
  time: Date,
): Promise<void> {
  const broken: Change[] = [];
  for (const change of changes.filter(({ fate }) => fate === 'merged')) {
    const name = /^hooks\/(.+)\.ts$/.exec(change.path)?.[1];
    if (name) await loadScript(target.dir, name).catch(() => broken.push(change));
  }
  for (const change of broken) {
    if (change.edit) backUp(target, change.path, time, change.edit);
    writeOwnFile(target, change.path, shipped.get(change.path) ?? '');
    change.fate = 'unmerged';
  }
}

/** Grammars are large, so they are fetched only if a script imports the feature that parses. */
async function languagesToParse(target: Target, shipped: Map<string, string>, root: string): Promise<Language[]> {
  const ours = [...shipped].flatMap(([path, text]) => (path.startsWith('hooks/') ? text : []));
  const theirs = scriptNames(target.dir).map((name) => readText(scriptFile(target.dir, name)) ?? '');
  const parses = [...ours, ...theirs].some((text) => text.includes('hookline/syntax'));
  return parses && root !== dirname(userConfigDir()) ? grammarsFor(await projectFiles(root, true)) : [];
}

function pathToTake(target: Target, shipped: Map<string, string>, name: string): string {
  const path = pathNamed(target, name, [...shipped.keys(), ...Object.keys(readReceipt(target)?.files ?? {})]);
  if (path) return path;
  throw new Error(
    `--take needs the name of a hook or the path of a file that Hookline ships, and "${name}" is neither.`,
  );
}

function nextReceipt(target: Target, { only, without }: Selection, shipped: Map<string, string>): Receipt {
  const {
    unwired,
    wiring = {},
    matchers,
    before = stateBefore(target.settingsFile),
    lines,
  } = readReceipt(target) ?? {};
  const files = Object.fromEntries([...shipped].map(([path, text]) => [path, hashOf(text)]));
  return {
    v: RECEIPT_FORMAT.version,
    version: VERSION,
    only,
    without,
    files,
    wiring,
    before,
    matchers,
    lines,
    unwired,
  };
}

function prepareProject(target: Target, { files }: Receipt): void {
  if (target.scope === 'local') {
    const outside = Object.keys(files).filter((path) => path.startsWith('../'));
    excludeFromGit(target, [target.settingsFile, target.optionsFile, ...outside.map((path) => join(target.dir, path))]);
  }
  if (!lstatSync(target.optionsFile, { throwIfNoEntry: false })) editText(target.optionsFile, () => '{}\n');
}
