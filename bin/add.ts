import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { Command } from 'commander';
import { libraryDir } from '../lib/project.ts';
import { errorMessage } from '../lib/values.ts';
import { print, shownPath } from './support/cli/print.ts';
import { deleteAndTidy, readOwnFile, requireOwnInstall, writeOwnFile } from './support/install/files.ts';
import { isFileName, requireScript, scriptFile, scriptNames } from './support/install/scripts.ts';
import { selectionWith } from './support/install/selection.ts';
import { wireScript } from './support/install/switch.ts';
import { syncInstall } from './support/install/sync.ts';
import { chosenInstall, readReceipt, type Target } from './support/install/target.ts';

export default new Command('add')
  .description('bring one more hook into the install, or a script file of your own, and wire it')
  .argument('<name>', "a hook's name, or a path such as ./guard.ts")
  .option('--user', 'the user-wide install')
  .action(async (name: string, { user }: { user?: boolean }) => {
    const target = chosenInstall(undefined, user);
    requireOwnInstall(target);
    print(...(await (isFileName(name) ? addFile(target, name) : addHook(target, name))));
  });

async function addHook(target: Target, name: string): Promise<string[]> {
  if (scriptNames(target.dir).includes(name)) {
    const events = await wireScript(target, name);
    return [events.length ? `Wired ${name} to ${events.join(', ')}` : `${name} is already in this install.`];
  }
  await requireScript(libraryDir, name);
  const before = scriptNames(target.dir);
  const lines = await syncInstall(target, selectionWith(readReceipt(target), [name]));
  const others = scriptNames(target.dir).filter((each) => each !== name && !before.includes(each));
  return others.length ? [...lines, `These came with ${name}: ${others.join(', ')}`] : lines;
}

/** A script that does not load is taken out again, so that no event meets it. */
async function addFile(target: Target, source: string): Promise<string[]> {
  if (!existsSync(source) || !statSync(source).isFile()) throw new Error(`There is no file ${source}`);
  const name = basename(source, extname(source));
  if (!/^\w[\w.-]*$/.test(name)) throw new Error(`Rename ${source}: a hook's name has letters, digits and hyphens.`);
  const file = scriptFile(target.dir, name);
  const shown = shownPath(file);
  const bytes = readFileSync(source);
  const isNew = !existsSync(file);
  if (isNew && scriptNames(libraryDir).includes(name))
    throw new Error(`Hookline has a hook named ${name}. Rename your file.`);
  if (!isNew && !readOwnFile(target, file)?.equals(bytes)) {
    throw new Error(`${shown} is already there, and differs. Edit that file, or rename yours.`);
  }

  if (isNew) writeOwnFile(target, file, bytes);
  try {
    const events = await wireScript(target, name);
    if (events.length) return [`Added ${shown} and wired it to ${events.join(', ')}. From now on, edit that copy.`];
    if (isNew) throw new Error('it handles no event.');
    return [`${name} is already in this install.`];
  } catch (error) {
    if (isNew) deleteAndTidy(target, file);
    throw new Error(`${source} was not added: ${errorMessage(error)}`);
  }
}
