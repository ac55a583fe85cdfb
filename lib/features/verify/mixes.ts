/** Splits a change into its tests and its code, and puts any mix of their old and new versions into the copy. */
import * as fs from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isInside } from '../../files/folders.cjs';
import { isAllTests, isCheckConfig, tasksIn, withTestParts } from '../../toolchains/index.ts';
import type { Copy } from '../copy/index.ts';
import { applyChanges, type Change, contentOf, type Place, reversed } from '../snapshots/index.ts';

export type Side = 'old' | 'new';

/** `text` has one character for each byte, so that any file survives. For a symbolic link it is the target. */
export interface Version {
  text: string;
  mode: number;
}

/** A changed file in each mix, as `versions[tests][code]`. */
export interface MixedFile {
  path: string;
  isConfig: boolean;
  versions: Record<Side, Record<Side, Version | undefined>>;
}

export const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|php|java|kt|cs|c|cc|cpp|sh)$/;
/** Installed packages that git does not ignore are still no part of a change. */
const PACKAGES = /(?:^|\/)(?:node_modules|\.venv|venv|__pycache__)\//;
const CHECK_SCRIPT =
  /(?:^|[/_.-])(?:checks?|verify|ci|lint|smoke)[/_.-]|(?:^|\/)(?:check|verify|ci|run[\w-]*\.sh|scripts\/.*\.sh)$/;

/** False only if `splitChange` would find no change to the tests or the check. It needs no copy. */
export async function mayChangeTests(place: Place, changes: Change[], check: string): Promise<boolean> {
  for (const change of changes) {
    const { path } = change;
    if (isAllTests(path) || CHECK_SCRIPT.test(path) || names(check, path)) return true;
    const [before, after] = await Promise.all([contentOf(place, change, 'before'), contentOf(place, change, 'after')]);
    if (after && withTestParts(path, after, before ?? '') !== after) return true;
  }
  return false;
}

/** Leaves the copy in the old state. */
export async function splitChange(copy: Copy, store: string, changes: Change[], check: string): Promise<MixedFile[]> {
  const own = changes.filter(({ path, before, isOpaque }) => !isOpaque && (before || !PACKAGES.test(path)));
  const paths = [...new Set(own.map(({ path }) => path))];
  const readAll = () => paths.map((path) => readVersion(join(copy.root, path)));
  const scripts = () => tasksIn(copy.root, copy.top).map(({ script }) => script);
  const [news, newScripts] = [readAll(), scripts()];
  const { conflicts } = await applyChanges({ root: copy.root, store }, reversed(own));
  if (conflicts.length) throw new Error(`later edits to ${conflicts[0]} overlap the change`);
  const olds = readAll();
  const commands = [check, ...newScripts, ...scripts()].join('\n');

  // A check that names a new test file cannot run without it, so the new test files are in every mix.
  const isNewTest = (path: string, at: number): boolean => !olds[at] && isAllTests(path) && !isCheckConfig(path);
  const needsNewTests = paths.some((path, at) => isNewTest(path, at) && names(check, posix.parse(path).name));
  return paths.map((path, at) => {
    const isScript =
      names(commands, path) && (CHECK_SCRIPT.test(path) || check.replace(/^(?:\w*sh )?(?:\.\/)?/, '') === path);
    const isNeeded = (needsNewTests && isNewTest(path, at)) || (isScript && !olds[at] && names(check, path));
    const sides = { old: isNeeded ? news[at] : olds[at], new: news[at] };
    const mix = (tests: Side, code: Side): Version | undefined => {
      const [withTests, withCode] = [sides[tests], sides[code]];
      if (isScript || isAllTests(path) || tests === code) return withTests;
      // A file that came or went goes with the code, as its own tests cannot run without it.
      return withCode && withTests
        ? { ...withCode, text: withTestParts(path, withCode.text, withTests.text) }
        : withCode;
    };
    const versions = {
      old: { old: mix('old', 'old'), new: mix('old', 'new') },
      new: { old: mix('new', 'old'), new: mix('new', 'new') },
    };
    return { path, isConfig: isScript || isCheckConfig(path), versions };
  });
}

const names = (command: string, name: string): boolean =>
  command.split(name).some((rest, at, parts) => at > 0 && !/^[\w-]/.test(rest) && !/[\w-]$/.test(parts[at - 1] ?? ''));

export const differs = (a?: Version, b?: Version): boolean => a?.text !== b?.text || a?.mode !== b?.mode;
const isLink = (mode: number): boolean => (mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK;

function readVersion(file: string): Version | undefined {
  const isInFolder = fs.existsSync(`${dirname(file)}/`);
  const stat = isInFolder ? fs.lstatSync(file, { throwIfNoEntry: false }) : undefined;
  if (!stat || stat.isDirectory()) return undefined;
  return { mode: stat.mode, text: isLink(stat.mode) ? fs.readlinkSync(file) : fs.readFileSync(file, 'latin1') };
}

/** Writes the files that differ, or deletes those without a version. `time` becomes their modification time. */
export function writeVersions(copy: Copy, versions: Map<string, Version | undefined>, time: Date): void {
  const files = [...versions].map(([path, version]) => ({ file: join(copy.root, path), version }));
  const stale = files.filter(({ file, version }) => differs(readVersion(file), version));
  const requireInside = (folder: string): void => {
    if (!fs.existsSync(folder)) requireInside(dirname(folder));
    else if (!isInside(copy.top, fs.realpathSync(folder))) throw new Error(`${folder} is a link out of the copy`);
  };
  for (const { file } of stale) {
    requireInside(dirname(file));
    if (readVersion(file)) fs.rmSync(file);
    // Python imports an empty folder as a package.
    for (let folder = dirname(file); isEmptyFolder(folder) && folder !== copy.root; folder = dirname(folder))
      fs.rmdirSync(folder);
  }
  for (const { file, version } of stale) {
    if (!version) continue;
    requireInside(dirname(file));
    fs.mkdirSync(dirname(file), { recursive: true });
    if (isLink(version.mode)) fs.symlinkSync(copy.relocate(version.text), file);
    else fs.writeFileSync(file, version.text, { encoding: 'latin1', mode: version.mode });
    fs.lutimesSync(file, time, time);
  }
}

const isEmptyFolder = (path: string): boolean => fs.existsSync(`${path}/`) && fs.readdirSync(path).length === 0;
