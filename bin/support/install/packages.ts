/** The install's own package.json and node_modules. */
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { grammarPackage, type Language } from '../../../lib/features/languages/index.ts';
import { putJson, removeJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { listOwn, moveOwn, ownPath, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { requireUnbundled } from '../../../lib/launch.cjs';
import { packageProblem } from '../../../lib/runtime/installed.cjs';
import { nativesToFetch } from '../../../lib/runtime/natives.cjs';
import { asFields, type Fields, parseFields } from '../../../lib/values.ts';
import { shownPath } from '../cli/print.ts';
import { clearStaging, modeFor, ownFile, readOwnFile, requireOwnInstall, usersText } from './files.ts';
import { libraryDependencies, TARBALL } from './library.ts';
import { npmInstall } from './npm.ts';
import { refuseConflict, type Target } from './target.ts';

/** Under the name `hookline`, the install would shadow its library. Without a name, the lockfile takes the folder's. */
const BARE_MANIFEST = { name: 'hookline-hooks', private: true, type: 'module' };
const LOCKFILE = 'package-lock.json';

/** The install's package.json, with the pin and the grammars. Any package that the user has added stays. */
export function nextManifest(target: Target, tarball: string, grammars: Language[]): string {
  const file = ownPath(ownFile(target, 'package.json'));
  refuseConflict(file, "Keep either side and any package that you added, as Hookline's own are set again");
  let text = readText(file) || `${JSON.stringify(BARE_MANIFEST, null, 2)}\n`;
  text = withoutCopiedLibrary(text);

  const wanted = [['hookline', `file:${tarball}`], ...grammars.map((each) => [grammarPackage(each), each.grammar])];
  const listed = asFields(parseJsonc(text, file).dependencies);
  for (const [name = '', version] of wanted) {
    if (listed[name] !== version) text = putJson(text, ['dependencies', name], version);
  }
  return text;
}

/** An install with a copy of the library has no pin. It lists the library's packages, and may have its name and exports. */
function withoutCopiedLibrary(manifest: string): string {
  const { exports, dependencies } = parseFields(manifest) ?? {};
  if (!dependencies || asFields(dependencies).hookline) return manifest;
  const ours = [...Object.keys(libraryDependencies()), '@observablehq/plot', 'linkedom'];
  let text = putJson(exports ? removeJson(manifest, ['exports']) : manifest, ['name'], BARE_MANIFEST.name);
  for (const each of ours) if (asFields(dependencies)[each]) text = removeJson(text, ['dependencies', each]);
  return text;
}

/** Whether the install's package.json has anything that `init` and `update` did not put there. */
export function isManifestEdited(target: Target): boolean {
  const { dependencies, ...rest } = parseFields(withoutCopiedLibrary(usersText(target, 'package.json') ?? '')) ?? {};
  const isOurs = (name: string): boolean => name === 'hookline' || name.startsWith('@ast-grep/lang-');
  return !isDeepStrictEqual(rest, BARE_MANIFEST) || !Object.keys(asFields(dependencies)).every(isOurs);
}

/**
 * Runs npm in a folder beside the install, and then moves the result in. So an npm that fails or is killed leaves the
 * install whole, and nothing for git to add. `changed` has the files that are to replace the install's.
 */
export async function installPackages(target: Target, changed = new Map<string, string | Buffer>()): Promise<void> {
  requireOwnInstall(target);
  if (changed.size === 0 && !packageProblem(target.dir)) {
    const dir = nativesToFetch(target.dir);
    return dir ? npmInstall({ ...target, dir }, 'the packages for this system') : undefined;
  }
  const staging = clearStaging(target);
  try {
    await stagePackages(target, staging, changed);
    await stopCompiler();
    const folder = ownFile(target, 'node_modules');
    // A worktree's link goes, and the main checkout's packages stay as that checkout needs them.
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) moveOwn(folder, join(staging, 'replaced'));
    else removeOwn(folder);
    for (const name of listOwn(staging, /^(node_modules|package(-lock)?\.json|.*\.tgz)$/)) {
      moveOwn(join(staging, name), ownFile(target, name));
    }
  } finally {
    clearStaging(target);
  }
}

/** Windows cannot delete a running program, and this command may have started the install's esbuild. */
export async function stopCompiler(): Promise<void> {
  if (process.platform === 'win32') await requireUnbundled('esbuild').stop();
}

async function stagePackages(target: Target, staging: string, changed: Map<string, string | Buffer>): Promise<void> {
  ownPath(ownFile(target, LOCKFILE));
  if (trackedPaths(target.dir, ['node_modules'])?.length) {
    throw new Error(`git tracks ${ownFile(target, 'node_modules')}, so npm is not run. Take it out with git rm -r.`);
  }
  const present = listOwn(target.dir, /^(package(-lock)?\.json|\.npmrc|.*\.tgz)$/);
  for (const name of new Set([...present, ...changed.keys()])) {
    const contents = changed.get(name) ?? readOwnFile(target, name) ?? '';
    writeOwn(join(staging, name), contents, { mode: modeFor(target, name, '') });
  }
  // Another zlib packs the same library to other bytes, which would fail the lockfile's integrity check.
  const isRepacked = [...changed.keys()].some((name) => TARBALL.test(name));
  if (isRepacked) editLockfile(staging, (packages) => delete packages['node_modules/hookline']);

  await npmInstall({ ...target, dir: staging }, `the packages in ${shownPath(target.dir)}, so nothing was changed`);
  // npm 10 deletes this field, which would leave a teammate with a changed lockfile. Later versions do not put it back.
  editLockfile(staging, (packages) => {
    for (const entry of Object.values(packages)) delete asFields(entry).libc;
  });
}

function editLockfile(folder: string, edit: (packages: Fields) => void): void {
  const file = join(folder, LOCKFILE);
  const lock = parseFields(readText(file) ?? '');
  if (!lock) return;
  edit(asFields(lock.packages));
  writeOwn(file, `${JSON.stringify(lock, null, 2)}\n`, { mode: lstatSync(file).mode & 0o777 });
}
