import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { codexHooksFile } from '../lib/clients/codex/settings.ts';
import { readJsonc } from '../lib/files/jsonc.ts';
import { isOwn, listOwn, ownFolder, removeIfEmpty, removeOwn } from '../lib/files/own.cjs';
import { editText, readText } from '../lib/files/text-file.ts';
import { leadsOut } from '../lib/files/tracked.ts';
import { LOCAL_OPTIONS_FILE } from '../lib/runtime/options.ts';
import { asFields, asList, asText, type Fields } from '../lib/values.ts';
import { print, shownPath } from './support/cli/print.ts';
import { buildBundles } from './support/install/bundles.ts';
import { takeExceptionsBack } from './support/install/committable.ts';
import { keepInLocalSettings } from './support/install/double-wiring.ts';
import { excludeFromGit, excludeLocalOptions } from './support/install/exclude.ts';
import {
  clearStaging,
  deleteAndTidy,
  filesIn,
  ownFile,
  readOwnFile,
  requireOwnInstall,
  usersFile,
} from './support/install/files.ts';
import { takeLinesBack } from './support/install/ignore-lists.ts';
import { CONFIGS_BESIDE } from './support/install/linters.ts';
import { isManifestEdited, stopCompiler } from './support/install/packages.ts';
import { namesIn, takeOut } from './support/install/selection.ts';
import { isEmptyJson, unwire } from './support/install/settings.ts';
import { hashOnDisk, recordedFiles } from './support/install/shipped.ts';
import { chosenInstall, type Receipt, readReceipt, type Target } from './support/install/target.ts';
import { archivesIn } from './support/update/originals.ts';

export default new Command('remove')
  .description('undo init, keeping the data and any script that you edited or added')
  .argument('[dir]', 'the project')
  .option('--user', 'the user-wide install')
  .option('--only <names>', 'take out just these hooks, comma-separated')
  .action(async (dir: string | undefined, { user, only }: { user?: boolean; only?: string }) => {
    const target = chosenInstall(dir, user);
    if (only !== undefined) return removeSome(target, namesIn(only));
    clearStaging(target);
    const receipt = readReceipt(target);
    const files = [target.settingsFile, receipt?.beforeCodex ? codexHooksFile(target.root) : []].flat();
    // This throws for a file that is not valid, before any has changed.
    for (const file of files) readJsonc(usersFile(target, file));
    restoreSettings(target, target.settingsFile, asFields(receipt?.before));
    if (receipt?.beforeCodex) restoreSettings(target, codexHooksFile(target.root), asFields(receipt.beforeCodex));
    keepInLocalSettings(target, {});
    const wasUnlinted =
      receipt?.lines || Object.keys(recordedFiles(target, receipt)).some((path) => path in CONFIGS_BESIDE);
    takeLinesBack(target, receipt?.lines ?? {});
    takeExceptionsBack(target);
    if (existsSync(join(target.configDir, LOCAL_OPTIONS_FILE))) excludeLocalOptions(target.root);
    await stopCompiler();
    removeFiles(target, receipt);
    removeCache(target);
    removeIfEmpty(ownFolder(target.configDir, '.'));

    const kept = isOwn(ownFile(target, '.')) ? filesIn(target.dir) : [];
    if (target.scope === 'local') keepHidden(target, receipt, kept);
    print(`Removed the hooks from ${files.map(shownPath).join(' and ')}. Logs and state are kept.`);
    if (kept.length) print(`Kept your files in ${shownPath(target.dir)}: ${kept.join(', ')}`);
    if (wasUnlinted && (kept.length || existsSync(join(target.configDir, 'state'))))
      print('Your linters and formatters no longer skip what is kept in .claude. Ignore it there, or delete it.');
  });

async function removeSome(target: Target, names: string[]): Promise<void> {
  requireOwnInstall(target);
  print(...(await takeOut(target, names)));
  await buildBundles(target);
}

function restoreSettings(target: Target, path: string, before: Fields): void {
  const file = usersFile(target, path);
  // A clone can write the receipt, so it may give the layout of empty settings and nothing more.
  const emptyText = typeof before.text === 'string' && isEmptyJson(before.text) ? before.text : undefined;
  editText(file, (text) => {
    const unwired = unwire(text, file, asList(before.emptyLists).map(asText));
    return isEmptyJson(unwired) ? (emptyText ?? unwired) : unwired;
  });
  if (before.text !== null || !isEmptyJson(readText(file) ?? '')) return;
  removeOwn(ownFolder(dirname(file), file));
  removeIfEmpty(ownFolder(dirname(file), '.'));
}

function removeFiles(target: Target, receipt: Receipt | undefined): void {
  for (const [path, hash] of Object.entries(recordedFiles(target, receipt))) {
    if (hashOnDisk(target, path) === hash) deleteAndTidy(target, path);
  }
  if (readOwnFile(target, target.optionsFile)?.toString().trim() === '{}') deleteAndTidy(target, target.optionsFile);
  if (!isManifestEdited(target)) deleteAndTidy(target, 'package.json');
  for (const path of [...archivesIn(target), 'package-lock.json', 'installed.json', 'node_modules']) {
    deleteAndTidy(target, path);
  }
}

/** What a local install leaves behind is still for this user alone, and the install's own .gitignore has gone. */
function keepHidden(target: Target, receipt: Receipt | undefined, kept: string[]): void {
  const beside = Object.keys(recordedFiles(target, receipt)).filter((path) => path.startsWith('../'));
  const files = [...kept, ...beside].map((path) => join(target.dir, path));
  excludeFromGit(target, [target.settingsFile, target.optionsFile, ...files].filter(existsSync));
}

/** The bundles always go. The rest of the cache goes too when there is no data that it could serve. */
function removeCache({ scope, root, configDir }: Target): void {
  const state = join(configDir, 'state');
  if (scope !== 'user' && leadsOut(root, state)) return;
  const cache = ownFolder(state, 'cache/hookline');
  removeOwn(join(cache, 'bundles'));

  const data = ownFolder(state, 'hookline');
  const hasState = listOwn(data).some((name) => name !== '.gitignore');
  const hasLogs = listOwn(ownFolder(join(configDir, 'logs'), '.'), /^session_/).length > 0;
  if (hasState || hasLogs) return;
  for (const folder of [cache, data]) if (isOwn(folder)) removeOwn(folder);
  for (const path of ['state/cache', 'state']) removeIfEmpty(ownFolder(configDir, path));
}
