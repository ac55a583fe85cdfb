/** The install's own package.json and node_modules. */
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { grammarPackage, type Language } from '../../../lib/features/languages/index.ts';
import { pastable } from '../../../lib/files/folders.cjs';
import { putJson, removeJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc, readJsonc } from '../../../lib/files/jsonc.ts';
import { listOwn, moveOwn, ownPath, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { libraryIn } from '../../../lib/runtime/installed.cjs';
import { asFields, asText, type Fields, parseFields } from '../../../lib/values.ts';
import { modeFor, ownFile, readOwnFile, requireOwnInstall, usersText, withStaging } from './files.ts';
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

/** For an install whose files stay as they are. */
export async function installPackages(target: Target): Promise<void> {
  requireOwnInstall(target);
  if (unfinishedPackages(target).length === 0) return;
  await withStaging(target, async (staging) => {
    await stagePackages(target, staging, new Map());
    movePackagesIn(target, staging);
  });
}

/** Runs npm in the staging folder, so that one that fails leaves the install whole. `changed` overrides its files. */
export async function stagePackages(
  target: Target,
  staging: string,
  changed: Map<string, string | Buffer>,
): Promise<void> {
  ownPath(ownFile(target, LOCKFILE));
  if (trackedPaths(target.dir, ['node_modules'])?.length) {
    throw new Error(`git tracks ${ownFile(target, 'node_modules')}, so npm is not run. Take it out with git rm -r.`);
  }
  for (const name of new Set([
    ...listOwn(target.dir, /^(package(-lock)?\.json|\.npmrc|.*\.tgz)$/),
    ...changed.keys(),
  ])) {
    const contents = changed.get(name) ?? readOwnFile(target, name) ?? '';
    writeOwn(join(staging, name), contents, { mode: modeFor(target, name, '') });
  }
  // Another zlib packs the same library to other bytes, which would fail the lockfile's integrity check.
  const isRepacked = [...changed.keys()].some((name) => TARBALL.test(name));
  if (isRepacked) editLockfile(staging, (packages) => delete packages['node_modules/hookline']);

  const cause = await npmInstall({ ...target, dir: staging });
  const shown = pastable(target.dir, process.cwd());
  if (cause) throw new Error(`npm could not install the packages in ${shown}, so nothing was changed.\n${cause}`);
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

export function movePackagesIn(target: Target, staging: string): void {
  const folder = ownFile(target, 'node_modules');
  // A worktree's link goes, and the main checkout's packages stay as that checkout needs them.
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) moveOwn(folder, join(staging, 'replaced'));
  else removeOwn(folder);
  for (const name of listOwn(staging, /^(node_modules|package(-lock)?\.json|.*\.tgz)$/)) {
    moveOwn(join(staging, name), ownFile(target, name));
  }
}

/** The packages that are missing, that are not the pinned library, or that an interrupted npm left. */
export function unfinishedPackages({ dir }: Target): string[] {
  const read = (...path: string[]): Fields => parseFields(readText(join(...path)) ?? '') ?? {};
  const modules = join(dir, 'node_modules');
  const library = read(libraryIn(dir), 'package.json');
  const listed = asFields(readJsonc(join(dir, 'package.json'))?.dependencies);
  if (listed.hookline && listed.hookline !== `file:${asText(library.tarball)}`) return ['hookline'];

  // A package's folder can be half unpacked. npm writes its record of the whole tree last.
  const record = asFields(read(modules, '.package-lock.json').packages);
  const isFromOtherManager = ['.modules.yaml', '.yarn-integrity', '.yarn-state.yml'].some((mark) =>
    existsSync(join(modules, mark)),
  );
  return Object.keys(isFromOtherManager ? listed : { ...asFields(library.dependencies), ...listed }).filter((name) => {
    const { version } = read(modules, name, 'package.json');
    const recorded = asFields(record[`node_modules/${name}`]);
    return !version || !(isFromOtherManager || recorded.link || recorded.version === version);
  });
}
