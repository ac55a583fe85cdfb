/** What `--take` and `diff` call a file, and the backups of the files that give way to ours. */
import { join, relative, resolve, sep } from 'node:path';
import { decode } from '../../../lib/files/encoding.cjs';
import { listOwn, ownFolder, writeOwn } from '../../../lib/files/own.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import { openProject } from '../../../lib/project.ts';
import { shownPath } from '../cli/print.ts';
import { filesIn, usersFile, withLf } from '../install/files.ts';
import type { Target } from '../install/target.ts';
import { unifiedDiff } from './git-text.ts';

/** An edited file: the user's bytes, and the text that was installed if that is on record. */
export interface Edit {
  bytes: Buffer;
  base?: string;
}

/** The one of `paths` that `name` stands for: a hook, a path from the install, or a path from the working folder. */
export function pathNamed(target: Target, name: string, paths: string[]): string {
  const meanings = [`hooks/${name}.ts`, name, relative(target.dir, resolve(name))];
  const path = meanings.map((each) => each.replaceAll(sep, '/')).find((each) => paths.includes(each));
  if (!path) throw new Error(`"${name}" is neither a hook nor a file of the install.`);
  return path;
}

/** Backups are state, so git ignores them, and they outlive `remove` and a worktree. */
function backupsFolder(target: Target): string {
  const state = usersFile(target, join(target.configDir, 'state'));
  if (target.scope !== 'user') return join(openProject(target.root).stateDir, 'backups');
  return join(ownFolder(state, 'hookline', { ignoresItself: true }), 'backups');
}

/** The backups of one command share a folder. */
const STAMP = new Date().toISOString().replace(/[-:]/g, '');

export const backupFile = (target: Target, path: string): string =>
  join(backupsFolder(target), STAMP, `${path.replace(/^\.\.\//, '')}.bak`);

/** With the text that was installed, the user's edit is also saved as a diff. Gives the backup's path, to print. */
export function backUp(target: Target, path: string, { bytes, base }: Edit): string {
  const file = backupFile(target, path);
  writeOwn(file, bytes);
  if (base !== undefined) writeOwn(file.replace(/bak$/, 'diff'), unifiedDiff(base, withLf(decode(bytes))));
  return shownPath(file);
}

/** By path, the latest diff that was saved with a backup. */
export function backedUpEdits(target: Target): Map<string, string> {
  const folder = backupsFolder(target);
  const edits = new Map<string, string>();
  for (const stamp of listOwn(folder, /^\d/).sort()) {
    for (const path of filesIn(join(folder, stamp)).filter((each) => each.endsWith('.diff'))) {
      edits.set(path.replace(/\.diff$/, ''), readText(join(folder, stamp, path)) ?? '');
    }
  }
  return edits;
}
