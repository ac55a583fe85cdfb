/** Packages to update from and to. Run as a program with a git ref and a name, it archives that release. */
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pack, RELEASES, unpack } from '../../bin/support/update/originals.ts';
import { projectAt, REPO, tempFolder } from './project.ts';

const PARTS = ['bin', 'hooks', 'lib', 'package.json', 'settings.template.json'];
const archiveOf = (name) => join(REPO, RELEASES, `${name}.json.gz`);

function emptyPackage() {
  const folder = projectAt(tempFolder());
  fs.symlinkSync(join(REPO, 'node_modules'), folder.at('node_modules'), 'junction');
  return folder;
}

export function releasedPackage(name) {
  const folder = emptyPackage();
  for (const [path, text] of Object.entries(unpack(fs.readFileSync(archiveOf(name))))) folder.write(path, text);
  return folder;
}

/** A copy of the checkout, for a test to make a later release of. */
export function nextPackage() {
  const folder = emptyPackage();
  for (const path of PARTS) fs.cpSync(join(REPO, path), folder.at(path), { recursive: true });
  return folder;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [ref, name] = process.argv.slice(2);
  const git = (...args) => execFileSync('git', args, { cwd: REPO, encoding: 'utf8' });
  const paths = git('ls-tree', '-r', '--name-only', ref, ...PARTS).match(/.+/g);
  const sources = paths.filter((path) => !path.startsWith(RELEASES));
  fs.writeFileSync(
    archiveOf(name),
    pack(Object.fromEntries(sources.map((path) => [path, git('show', `${ref}:${path}`)]))),
  );
}
