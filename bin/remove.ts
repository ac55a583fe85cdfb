import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { print } from '../lib/cli/print.ts';
import { pastable } from '../lib/files/folders.cjs';
import { parseJsonc } from '../lib/files/jsonc.ts';
import { editText, readText } from '../lib/files/text-file.ts';
import { excludeFromGit } from '../lib/install/exclude.ts';
import { unwire } from '../lib/install/settings.ts';
import { deleteAndTidy, hashOnDisk } from '../lib/install/shipped.ts';
import { chosenInstall, type Receipt, readReceipt, type Target } from '../lib/install/target.ts';

export default new Command('remove')
  .description('undo init, keeping the data and any script that you edited or added')
  .argument('[dir]', 'the project')
  .option('--user', 'the user-wide install')
  .action((dir: string | undefined, { user }: { user?: boolean }) => {
    const target = chosenInstall(dir, user);
    const receipt = readReceipt(target);
    restoreSettings(target, receipt?.before ?? { emptyLists: [] });

    for (const [path, hash] of Object.entries(receipt?.files ?? {})) {
      if (hashOnDisk(target, path) === hash) deleteAndTidy(target, path);
    }
    if (readText(target.optionsFile)?.trim() === '{}') deleteAndTidy(target, target.optionsFile);
    for (const path of ['node_modules', 'package-lock.json', 'installed.json']) deleteAndTidy(target, path);
    // A kept script may use a package that the user added.
    if (!existsSync(join(target.dir, 'hooks'))) deleteAndTidy(target, 'package.json');
    removeBundles(target);
    if (target.scope === 'local') excludeFromGit(target, [target.settingsFile, target.optionsFile].filter(existsSync));

    const kept = existsSync(target.dir) ? readdirSync(target.dir, { recursive: true, encoding: 'utf8' }) : [];
    const files = kept.filter((path) => !lstatSync(join(target.dir, path)).isDirectory());
    print(`Removed the hooks from ${pastable(target.settingsFile, process.cwd())}. Logs and state are kept.`);
    if (files.length) print(`Kept your files in ${pastable(target.dir, process.cwd())}: ${files.join(', ')}`);
  });

function restoreSettings(target: Target, before: Receipt['before']): void {
  const file = target.settingsFile;
  let isOurs = false;
  editText(file, (text) => {
    const unwired = unwire(text, file, before.emptyLists);
    const isBare = Object.keys(parseJsonc(unwired, file)).length === 0 && !unwired.includes('/');
    isOurs = isBare && before.text === null;
    return isBare ? (before.text ?? unwired) : unwired;
  });
  if (isOurs) deleteAndTidy(target, file);
}

function removeBundles(target: Target): void {
  const cache = join(target.configDir, 'state', 'cache', 'hookline');
  deleteAndTidy(target, join(cache, 'bundles'));
  if (existsSync(cache) && readdirSync(cache).every((name) => name === '.gitignore')) deleteAndTidy(target, cache);
}
