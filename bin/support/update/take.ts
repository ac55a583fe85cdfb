/** What `--take` and `diff` call a file, and the backups of the files that give way to ours. */
import { dirname, join, relative, resolve, sep } from 'node:path';
import { ownFolder, writeOwn } from '../../../lib/files/own.cjs';
import { openProject } from '../../../lib/project.ts';
import { readOwnFile, usersFile } from '../install/files.ts';
import type { Target } from '../install/target.ts';

/** The one of `paths` that `name` stands for: a hook, a path from the install, or a path from the working folder. */
export function pathNamed(target: Target, name: string, paths: string[]): string | undefined {
  const meanings = [`hooks/${name}.ts`, name, relative(target.dir, resolve(name))];
  return meanings.map((path) => path.replaceAll(sep, '/')).find((path) => paths.includes(path));
}

/** Backups are state, so git ignores them, and they outlive `remove` and a worktree. */
export function backupFile(target: Target, path: string, time: Date): string {
  const state = usersFile(target, join(target.configDir, 'state'));
  const folder =
    target.scope === 'user'
      ? ownFolder(state, 'hookline', { ignoresItself: true })
      : openProject(dirname(target.configDir)).stateDir;
  const stamp = time.toISOString().replace(/[-:]/g, '');
  return join(folder, 'backups', stamp, `${path.replace(/^\.\.\//, '')}.bak`);
}

export function backUp(target: Target, path: string, time: Date): void {
  writeOwn(backupFile(target, path, time), readOwnFile(target, path) ?? '');
}
