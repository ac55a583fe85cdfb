/** Gives an install its files and packages. */
import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { grammarsFor, type Language } from '../../../lib/features/languages/index.ts';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { projectFiles } from '../../../lib/git.ts';
import { userConfigDir } from '../../../lib/project.ts';
import { packageProblem } from '../../../lib/runtime/installed.cjs';
import { LOCAL_OPTIONS_FILE } from '../../../lib/runtime/options.ts';
import { archivesIn, unzipped } from '../update/originals.ts';
import { backUp } from '../update/take.ts';
import { excludeFromGit } from './exclude.ts';
import { deleteAndTidy, writeOwnFile } from './files.ts';
import { packLibrary } from './library.ts';
import { installPackages, nextManifest } from './packages.ts';
import { type Change, needsBackup, planFiles } from './plan.ts';
import { loadScripts, scriptFile, scriptNames } from './scripts.ts';
import { type Receipt, type Target, writeReceipt } from './target.ts';

export interface Placed {
  changes: Change[];
  needsNpm: boolean;
  grammars: Language[];
}

export interface Choices {
  dryRun?: boolean;
  /** The user's names for the files that give way to ours. */
  take?: string[];
}

export async function placeFiles(
  target: Target,
  shipped: Map<string, string>,
  receipt: Receipt,
  { dryRun, take = [] }: Choices,
): Promise<Placed> {
  const planned = planFiles(target, shipped, take);
  const library = packLibrary();
  const grammars = await languagesToParse(target, shipped);
  const manifest = nextManifest(target, library.name, grammars);
  const forNpm = new Map<string, string | Buffer>();
  if (!unzipped(target, library.name).equals(library.tar)) forNpm.set(library.name, gzipSync(library.tar));
  if (manifest !== readText(join(target.dir, 'package.json'))) forNpm.set('package.json', manifest);
  const needsNpm = forNpm.size > 0 || packageProblem(target.dir) !== undefined;
  if (dryRun) return { changes: planned, needsNpm, grammars };

  await installPackages(target, forNpm);
  // The user may have saved a hook while npm ran.
  const changes = planFiles(target, shipped, take);
  applyChanges(target, shipped, changes);
  // The receipt and the old tarball change last, so that the next run can finish after a kill.
  writeReceipt(target, receipt);
  for (const name of archivesIn(target)) if (name !== library.name) deleteAndTidy(target, name);
  await undoBrokenMerges(target, shipped, changes);
  return { changes, needsNpm, grammars };
}

function applyChanges(target: Target, shipped: Map<string, string>, changes: Change[]): void {
  const outside = [...shipped.keys()].flatMap((path) => (path.startsWith('../') ? join(target.dir, path) : []));
  const localOptions = join(target.configDir, LOCAL_OPTIONS_FILE);
  if (target.scope === 'local')
    excludeFromGit(target, [target.settingsFile, target.optionsFile, localOptions, ...outside]);
  for (const { path, edit } of changes.filter(needsBackup)) if (edit) backUp(target, path, edit);
  for (const { path, contents } of changes) if (contents) writeOwnFile(target, path, contents);
  for (const { path, contents } of changes) if (contents === null) deleteAndTidy(target, path);
  if (!lstatSync(target.optionsFile, { throwIfNoEntry: false })) editText(target.optionsFile, () => '{}\n');
}

/** Git can merge an edit that uses what we have removed. A hook that then fails to load counts as unmerged. */
async function undoBrokenMerges(target: Target, shipped: Map<string, string>, changes: Change[]): Promise<void> {
  const merged = changes.filter(({ fate }) => fate === 'merged');
  for (const { name, failure } of merged.length ? await loadScripts(target) : []) {
    const change = merged.find(({ path }) => path === `hooks/${name}.ts`);
    if (!failure || !change?.edit) continue;
    backUp(target, change.path, change.edit);
    writeOwnFile(target, change.path, shipped.get(change.path) ?? '');
    change.fate = 'unmerged';
  }
}

/** Grammars are large, so they are fetched only if a script imports the feature that parses. */
async function languagesToParse({ dir, root }: Target, shipped: Map<string, string>): Promise<Language[]> {
  const present = scriptNames(dir).map((name) => readText(scriptFile(dir, name)) ?? '');
  const parses = [...shipped.values(), ...present].some((text) => text.includes('hookline/syntax'));
  return parses && root !== dirname(userConfigDir()) ? grammarsFor(await projectFiles(root, true)) : [];
}
