/** Packages to update from and to. */
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { projectAt, REPO, tempFolder } from './project.ts';

const PARTS = ['bin', 'hooks', 'lib', 'package.json', 'settings.template.json'];

/** The commits of the releases whose installs have a copy of the library. */
export const RELEASES = { first: 'a698bb1', second: 'c86a71f' };

function emptyPackage() {
  const folder = projectAt(tempFolder());
  fs.symlinkSync(join(REPO, 'node_modules'), folder.at('node_modules'), 'junction');
  return folder;
}

export function releasedPackage(commit) {
  const folder = emptyPackage();
  const input = execFileSync('git', ['archive', commit, ...PARTS], { cwd: REPO, maxBuffer: 1 << 28 });
  execFileSync('tar', ['-xf', '-'], { cwd: folder.root, input });
  return folder;
}

/** A copy of the checkout, for a test to make a later release of. */
export function nextPackage() {
  const folder = emptyPackage();
  for (const path of PARTS) fs.cpSync(join(REPO, path), folder.at(path), { recursive: true });
  return folder;
}
