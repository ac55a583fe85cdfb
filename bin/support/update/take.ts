/** What `--take` and `diff` call a file, and the backups of the files that give way to ours. */
import { dirname, join, relative, resolve, sep } from 'node:path';
import { decode } from '../../../lib/files/encoding.cjs';
import { listOwn, ownFolder, writeOwn } from '../../../lib/files/own.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import { openProject } from '../../../lib/project.ts';
import { filesIn, usersFile, withLf } from '../install/files.ts';
import type { Target } from '../install/target.ts';
import { unifiedDiff } from './git-text.ts';

/** The one of `paths` that `name` stands for: a hook, a path from the install, or a path from the working folder. */
export function pathNamed(target: Target, name: string, paths: string[]): string | undefined {
  const meanings = [`hooks/${name}.ts`, name, relative(target.dir, resolve(name))];
  return meanings.map((path) => path.replaceAll(sep, '/')).find((path) => paths.includes(path));
}

/** Backups are state, so git ignores them, and they outlive `remove` and a worktree. */
function backupsFolder(target: Target): string {
  const state = usersFile(target, join(target.configDir, 'state'));
  const folder =
    target.scope === 'user'
      ? ownFolder(state, 'hookline', { ignoresItself: true })
      : openProject(dirname(target.configDir)).stateDir;
  return join(folder, 'backups');
}

export function backupFile(target: Target, path: string, time: Date): string {
  const stamp = time.toISOString().replace(/[-:]/g, '');
  return join(backupsFolder(target), stamp, `${path.replace(/^\.\.\//, '')}.bak`);
}

/** With the text that was installed, the user's edit is also saved as a diff. */
export function backUp(
  target: Target,
  path: string,
  time: Date,
  { bytes, base }: { bytes: Buffer; base?: string },
): void {
  const file = backupFile(target, path, time);
  writeOwn(file, bytes);
  if (base !== undefined) writeOwn(file.replace(/bak$/, 'diff'), unifiedDiff(base, withLf(decode(bytes))));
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
