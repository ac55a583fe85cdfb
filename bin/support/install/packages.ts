/** The install's own package.json and node_modules. */
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { pastable } from '../../../lib/files/folders.cjs';
import { putJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc, readJsonc } from '../../../lib/files/jsonc.ts';
import { listOwn, ownPath, removeOwn } from '../../../lib/files/own.cjs';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { installDir } from '../../../lib/project.ts';
import { asFields, asText, type Fields, parseFields } from '../../../lib/values.ts';
import { ownFile, requireOwnInstall } from './files.ts';
import { npmInstall } from './npm.ts';
import { usersText } from './survey.ts';
import { type Receipt, refuseConflict, type Target } from './target.ts';

export type Packages = Record<string, string>;

const ownManifest = readJsonc(join(installDir, 'package.json')) ?? {};
const ownReceipt = readJsonc(join(installDir, 'installed.json'));

export const VERSION: string = asText((ownReceipt ?? ownManifest).version);

export const isLightCopy = (): boolean => ownReceipt?.light === true;

/** What the copied scripts and commands need, with the types that an editor needs for them. */
export function runtimePackages(): Packages {
  const all = Object.entries(asFields(ownManifest.dependencies) as Packages);
  const typed = ['node', ...all.map(([name]) => name)].map((name) => `@types/${name}`);
  const types = Object.entries(asFields(ownManifest.devDependencies) as Packages).filter(([name]) =>
    typed.includes(name),
  );
  return Object.fromEntries([...all, ...types]);
}

/** Leaves alone any package that the user has added. */
function withPackages(manifest: string, file: string, packages: Packages): string {
  let text = manifest || `${JSON.stringify({ name: 'hookline', private: true, type: 'module' }, null, 2)}\n`;
  // With these two, a script's `import … from 'hookline'` finds the install's own lib/, in an editor too.
  if (!parseJsonc(text, file).exports)
    text = putJson(putJson(text, ['name'], 'hookline'), ['exports'], './lib/index.ts');
  const listed = asFields(parseJsonc(text, file).dependencies);
  for (const [name, version] of Object.entries(packages)) {
    if (listed[name] !== version) text = putJson(text, ['dependencies', name], version);
  }
  return text;
}

/** The install's package.json with `packages` in it, or nothing if it has them. */
export function nextManifest(target: Target, packages: Packages): string | undefined {
  const file = ownPath(ownFile(target, 'package.json'));
  refuseConflict(file, "Keep either side and any package that you added, as Hookline's own are set again");
  const before = readText(file) ?? '';
  const after = withPackages(before, file, packages);
  return after === before ? undefined : after;
}

/** Whether the install's package.json has anything that `init` and `update` did not put there. */
export function isManifestEdited(target: Target, receipt: Receipt | undefined): boolean {
  const manifest = parseFields(usersText(target, 'package.json') ?? '');
  const ours = receipt?.packages ?? runtimePackages();
  const listed = Object.entries(asFields(manifest?.dependencies) as Packages);
  const unedited = listed.filter(([name, version]) => ours[name] === version || name.startsWith('@ast-grep/lang-'));
  return !isDeepStrictEqual(manifest, parseFields(withPackages('', 'package.json', Object.fromEntries(unedited))));
}

/** For an install whose files stay as they are. True if npm had to run. */
export async function installPackages(target: Target, packages: Packages): Promise<boolean> {
  requireOwnInstall(target);
  const file = ownPath(ownFile(target, 'package.json'));
  editText(file, (text) => withPackages(text, file, packages));
  if (unfinishedPackages(target, packages).length === 0) return false;

  requireOwnPackages(target);
  // A worktree borrows the main checkout's packages, which must stay as that checkout needs them.
  const folder = ownFile(target, 'node_modules');
  if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) removeOwn(folder);
  dropUnfinished(target);
  const cause = await npmInstall(target);
  if (cause) {
    dropUnfinished(target);
    throw npmFailure(target, 'no hook was wired', cause);
  }
  dropUnread(target.dir);
  return true;
}

/** Installs the packages of the next version in `folder`, so that an npm that fails leaves the present ones whole. */
export async function installElsewhere(target: Target, folder: string): Promise<void> {
  requireOwnPackages(target);
  const cause = await npmInstall({ ...target, dir: folder });
  if (cause) throw npmFailure(target, 'nothing was changed', cause);
  dropUnread(folder);
}

/** zod comes with its sources and their tests: an eighth of a light install, and nothing loads them. */
const dropUnread = (install: string): void => removeOwn(join(install, 'node_modules', 'zod', 'src'));

const npmFailure = ({ dir }: Target, result: string, cause: string): Error =>
  new Error(`npm could not install the packages in ${pastable(dir, process.cwd())}, so ${result}.\n${cause}`);

/** The dependencies that are missing, of another version than `wanted`, or left by an npm that was interrupted. */
export function unfinishedPackages(target: Target, wanted: Packages = {}): string[] {
  const finished = finishedVersions(target);
  const listed = asFields(readJsonc(join(target.dir, 'package.json'))?.dependencies);
  return Object.keys({ ...listed, ...wanted }).filter((name) => {
    const version = finished(name);
    return !version || version !== (wanted[name] ?? version);
  });
}

/** A package's folder can be half unpacked. npm writes its record of the whole tree last, so that is what vouches. */
function finishedVersions({ dir }: Target): (name: string) => string | undefined {
  const read = (...path: string[]): Fields => parseFields(readText(join(dir, 'node_modules', ...path)) ?? '') ?? {};
  const record = asFields(read('.package-lock.json').packages);
  const isFromOtherManager = ['.modules.yaml', '.yarn-integrity', '.yarn-state.yml'].some((mark) =>
    existsSync(join(dir, 'node_modules', mark)),
  );
  return (name) => {
    const version = asText(read(name, 'package.json').version);
    const recorded = asFields(record[`node_modules/${name}`]);
    return isFromOtherManager || recorded.link || recorded.version === version ? version : undefined;
  };
}

/** npm would take any folder that has a package.json for a whole package. */
function dropUnfinished(target: Target): void {
  const folder = ownFile(target, 'node_modules');
  const finished = finishedVersions(target);
  const names = listOwn(folder, /^[^.]/).flatMap((name) =>
    name.startsWith('@') ? listOwn(join(folder, name)).map((inner) => `${name}/${inner}`) : name,
  );
  for (const name of names) if (!finished(name)) removeOwn(join(folder, name));
}

/** We cannot check npm's writes, so nothing that it writes to may be a link or have come with the repository. */
function requireOwnPackages(target: Target): void {
  for (const name of ['package-lock.json', 'npm-shrinkwrap.json']) ownPath(ownFile(target, name));
  const folder = ownFile(target, 'node_modules');
  if (trackedPaths(target.dir, ['node_modules'])?.length) {
    throw new Error(`git tracks ${folder}, so npm is not run there. Take it out with git rm -r.`);
  }
}
