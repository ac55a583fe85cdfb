/** Takes a snapshot: a git tree for the folder's repository, and one for each submodule and clone in it. */
import { existsSync, lstatSync, readdirSync, readFileSync, type Stats, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { writeOwn } from '../../files/own.cjs';
import { projectFiles } from '../../git.ts';
import { ask, askList, fromFolder, keep, kept, openRepo, type Place, type Repo, withScratch } from './repo.ts';

export interface Snapshot {
  /** By the repository's path in the folder, which is empty or ends in a slash. */
  trees: Record<string, string>;
  /** The size and time of each file whose contents are not kept. */
  stamps: Record<string, string>;
  /** By repository, as `trees` is: the files that were there but ignored, and the folders, which end in a slash. */
  ignored?: Record<string, string[]>;
}

const MAX_FILE_BYTES = 8 << 20;
/** What the new and changed files of one top-level folder may come to. */
const MAX_FOLDER = { files: 10_000, bytes: 128 << 20 };
/** How far below an ignored folder a clone is looked for. */
const CLONE_DEPTH = 2;
const NEVER_WORK = ['**/.claude/worktrees/', '**/.claude/state/', '**/.claude/logs/', '__pycache__/'];
/** Without git there may be no .gitignore either. */
const PACKAGES = ['node_modules', '.venv', 'venv'];

/** Gives the snapshot's id. If git is missing or fails, the snapshot has only stamps. */
export async function takeSnapshot(place: Place): Promise<string> {
  const snapshot: Snapshot = { trees: {}, stamps: {} };
  try {
    await addRepo(place, '', snapshot);
    return keep(place.store, snapshot);
  } catch {
    const paths = (await projectFiles(place.root)).filter((path) => !path.startsWith('.claude/'));
    const stamps = paths.map((path) => [path, stampOf(statOf(join(place.root, path)))]);
    return keep(place.store, { trees: {}, stamps: Object.fromEntries(stamps) });
  }
}

export async function snapshotOfCommit(place: Place, commit: string): Promise<string> {
  const tree = await ask(await openRepo(place), ['rev-parse', '--verify', `${commit}^{tree}`]);
  return keep(place.store, { trees: { '': tree }, stamps: {} });
}

/** What an ignore rule hid from a snapshot. A folder ends in a slash. */
export function ignoredPaths({ store }: Place, snapshot: string | undefined): string[] {
  return Object.values(kept<Snapshot>(store, snapshot)?.ignored ?? {}).flat();
}

async function addRepo(place: Place, prefix: string, snapshot: Snapshot): Promise<void> {
  const repo = await openRepo(place, prefix);
  const inFolder = (path: string): string => prefix + fromFolder(repo, path);
  const nested = await withScratch(repo, async (index) => {
    copyIndex(repo, index);
    const { files, unwatched, folders, ignored } = await survey(repo, index);
    snapshot.ignored = { ...snapshot.ignored, [prefix]: ignored.map(inFolder) };
    const stamped = new Set([...unwatched, ...tooLarge(repo, files)]);
    for (const path of stamped) snapshot.stamps[inFolder(path)] = stampOf(statOf(join(repo.top, path)));
    const input = files.flatMap((path) => (stamped.has(path) ? [] : `${path}\0`)).join('');
    if (input) await ask(repo, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { index, input });
    snapshot.trees[prefix] = await ask(repo, ['write-tree'], { index });
    return folders.flatMap((folder) => reposAt(repo.top, folder, CLONE_DEPTH));
  });
  for (const path of new Set(nested)) await addRepo(place, inFolder(path), snapshot);
}

/** The user's index spares git the reading of unchanged files. By its time git tells which entries are too new to trust. */
function copyIndex({ gitDir }: Repo, copy: string): void {
  const original = gitDir && join(gitDir, 'index');
  if (!original || !existsSync(original)) return;
  const seconds = Math.floor(statSync(original).mtimeMs / 1000);
  writeOwn(copy, readFileSync(original), { durable: false });
  utimesSync(copy, seconds, seconds);
}

interface Survey {
  /** Those that are new, changed or gone. */
  files: string[];
  /** Those that git was told to assume unchanged. */
  unwatched: string[];
  /** Those that may be repositories, or hold some. */
  folders: string[];
  /** The files and folders that an ignore rule hides. */
  ignored: string[];
}

async function survey(repo: Repo, index: string): Promise<Survey> {
  const excludes = [...NEVER_WORK, ...(repo.gitDir ? [] : PACKAGES)].map((pattern) => `--exclude=${pattern}`);
  const list = (...flags: string[]): Promise<string[]> =>
    askList(repo, ['ls-files', '-z', '--others', '--exclude-standard', ...flags, '--', repo.reach], { index });
  const [entries, ignored] = await Promise.all([
    list('-v', '--stage', '--modified', ...excludes),
    list('--ignored', '--directory'),
  ]);

  const folders = ignored.filter((path) => path.endsWith('/'));
  const found: Survey = { files: [], unwatched: [], folders, ignored: hiddenAmong(ignored) };
  for (const entry of entries) {
    const tag = entry[0];
    const path = entry.slice(tag === '?' ? 2 : entry.indexOf('\t') + 1);
    if (path.endsWith('/')) found.folders.push(path);
    else if (tag !== '?' && entry.startsWith('160000', 2)) found.folders.push(`${path}/`);
    else if (tag === 'h') found.unwatched.push(path);
    else if (tag !== 'H' && tag !== 'S') found.files.push(path);
  }
  return found;
}

/** Git also lists a folder that merely holds nothing but ignored files, and then lists those too. It hides no new file. */
export function hiddenAmong(ignored: string[]): string[] {
  const sorted = ignored.toSorted();
  const isOpen = (path: string, at: number): boolean => path.endsWith('/') && Boolean(sorted[at + 1]?.startsWith(path));
  const isNeverWork = (path: string): boolean =>
    NEVER_WORK.some((folder) => `/${path}`.includes(folder.replace(/^(\*\*\/)?/, '/')));
  return sorted.filter((path, at) => !isOpen(path, at) && !isNeverWork(path));
}

export function isHidden(hidden: Set<string>, path: string): boolean {
  const foldersAbove = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
  return [path, ...foldersAbove].some((each) => hidden.has(each));
}

function tooLarge(repo: Repo, paths: string[]): string[] {
  const large: string[] = [];
  const folders = new Map<string, { paths: string[]; bytes: number }>();
  for (const path of paths) {
    const size = statOf(join(repo.top, path))?.size ?? 0;
    if (size > MAX_FILE_BYTES) {
      large.push(path);
      continue;
    }
    const name = /^(?:\.\.\/)*[^/]*\//.exec(fromFolder(repo, path))?.[0] ?? '';
    const folder = folders.get(name) ?? { paths: [], bytes: 0 };
    folder.paths.push(path);
    folder.bytes += size;
    folders.set(name, folder);
  }
  const full = [...folders.values()].filter(
    (folder) => folder.paths.length > MAX_FOLDER.files || folder.bytes > MAX_FOLDER.bytes,
  );
  return [...large, ...full.flatMap((folder) => folder.paths)];
}

/** The repositories at or below a folder. A linked worktree is someone else's place of work. */
function reposAt(top: string, folder: string, depth: number): string[] {
  const path = join(top, folder.slice(0, -1));
  const isForeign = folder.split('/').some((name) => name === '.claude' || PACKAGES.includes(name));
  if (isForeign || !statOf(path)?.isDirectory()) return [];
  if (existsSync(join(path, '.git'))) {
    const checkout = findCheckout(path);
    return checkout && checkout.gitDir === checkout.commonDir && existsSync(checkout.gitDir) ? [folder] : [];
  }
  return depth === 0 ? [] : foldersIn(path).flatMap((name) => reposAt(top, `${folder}${name}/`, depth - 1));
}

function foldersIn(path: string): string[] {
  try {
    return readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  } catch {
    // A container may have left a folder that we cannot read.
    return [];
  }
}

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    // It is gone, or a folder on its path has become a file.
    return undefined;
  }
}

const stampOf = (stat: Stats | undefined): string => (stat ? `${stat.size} ${stat.mtimeMs}` : 'gone');
