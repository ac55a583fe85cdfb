/** The files that an install gets from the package, and which of them the user has edited since. */

import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { installDir, isInside } from '../project.ts';
import { hashOf } from '../runtime/packages.cjs';
import { loadScript } from './scripts.ts';
import type { Target } from './target.ts';

/** Contents by path from the install, with forward slashes. */
export async function shippedFiles(scripts: string[], target: Target): Promise<Map<string, string>> {
  const paths = [
    ...scripts.map((name) => `hooks/${name}.ts`),
    ...filesUnder('lib'),
    ...filesUnder('bin'),
    'settings.template.json',
  ];
  const copied = paths.filter((path) => path !== 'bin/demo.ts');
  const files = new Map(copied.map((path) => [path, readFileSync(join(installDir, path), 'utf8')]));
  files.set('.gitignore', target.scope === 'local' ? '*\n' : 'node_modules\n');
  for (const name of scripts) {
    const { slashCommands = {} } = await loadScript(installDir, name);
    for (const [command, text] of Object.entries(slashCommands)) files.set(`../commands/${command}.md`, text);
  }
  return files;
}

function filesUnder(folder: string): string[] {
  return readdirSync(join(installDir, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
  );
}

/** Nothing for a missing file, or for a path that leads out of the `.claude` folder. */
export function hashOnDisk(target: Target, path: string): string | undefined {
  const file = resolve(target.dir, path);
  return isInside(target.configDir, file) && existsSync(file) ? hashOf(readFileSync(file, 'utf8')) : undefined;
}

/** Deletes `path`, and then the folders that this leaves empty, up to the `.claude` folder. */
export function deleteAndTidy(target: Target, path: string): void {
  const file = resolve(target.dir, path);
  rmSync(file, { force: true, recursive: true });
  for (let folder = dirname(file); isInside(target.configDir, folder); folder = dirname(folder)) {
    try {
      rmdirSync(folder);
    } catch {
      return;
    }
  }
}
