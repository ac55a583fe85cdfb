/** Takes a snapshot: a git tree for the folder's repository, and one for each submodule and clone in it. */
import { existsSync, lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { entriesOf, projectFiles } from '../../git.ts';
import { errorMessage } from '../../values.ts';
import { ask, askList, fromFolder, keep, openRepo, type Place, type Repo, withUsersIndex, writeTree } from './repo.ts';

export interface Snapshot {
  /** By the repository's path in the folder, which is empty or ends in a slash. */
  trees: Record<string, string>;
  /** The size and time of each file whose contents are not kept. */
  stamps: Record<string, string>;
  /** By repository, as `trees` is: the files that were there but ignored, and the folders, which end in a slash. */
  ignored?: Record<string, string[]>;
  failure?: string;
}

const MAX_FILE_BYTES = 8 << 20;
/** What the new and changed files of one top-level folder may come to. */
const MAX_FOLDER = { files: 10_000, bytes: 128 << 20 };
/** How far below an ignored folder a clone is looked for. */
const CLONE_DEPTH = 2;
const NEVER_WORK = ['**/.claude/worktrees/', '**/.claude/state/', '**/.claude/logs/', '__pycache__/'];
/** Without git there may be no .gitignore either. */
const PACKAGES = ['node_modules', '.venv', 'venv'];

/** Gives the snapshot's id. If git is missing or fails, the snapshot has only stamps, and `snapshotFailure` says why. */
export async function takeSnapshot(place: Place): Promise<string> {
  const snapshot: Snapshot = { trees: {}, stamps: {} };
  try {
    await addRepo(place, '', snapshot);
    return keep(place.store, snapshot);
  } catch (error) {
    const paths = (await projectFiles(place.root)).filter((path) => !path.startsWith('.claude/'));
    const stamps = paths.map((path) => [path, stampOf(statOf(join(place.root, path)))]);
    return keep(place.store, { trees: {}, stamps: Object.fromEntries(stamps), failure: errorMessage(error) });
  }
}

async function addRepo(place: Place, prefix: string, snapshot: Snapshot): Promise<void> {
  const repo = await openRepo(place, prefix);
  const inFolder = (path: string): string => prefix + fromFolder(repo, path);
  // The user's index spares git the reading of unchanged files.
  const nested = await withUsersIndex(repo, async (index) => {
    const { files, unwatched, folders, ignored } = await survey(repo, index);
    snapshot.ignored = { ...snapshot.ignored, [prefix]: ignored.map(inFolder) };
    const stamped = new Set([...unwatched, ...tooLarge(repo, files)]);
    for (const path of stamped) snapshot.stamps[inFolder(path)] = stampOf(statOf(join(repo.top, path)));
    await updateIndex(repo, index, new Set(files.filter((path) => !stamped.has(path))));
    snapshot.trees[prefix] = await writeTree(repo, index);
    return folders.flatMap((folder) => reposAt(repo.top, folder, CLONE_DEPTH));
  });
  for (const path of new Set(nested)) await addRepo(place, inFolder(path), snapshot);
}

/** Git refuses a path that has become a folder, or whose folder has become a file or a link. Those are removed by force. */
async function updateIndex(repo: Repo, index: string, paths: Set<string>): Promise<void> {
  const isFile = (path: string): boolean => paths.has(path) && statOf(join(repo.top, path))?.isDirectory() === false;
  const isBelowFile = (path: string): boolean => foldersAbove(path).some((folder) => isFile(folder.slice(0, -1)));
  const gone = new Set([...paths].filter((path) => !isFile(path) || isBelowFile(path)));
  const present = [...paths].filter((path) => !gone.has(path));
  const update = (flags: string[], list: string[]): Promise<string> | false =>
    list.length > 0 && ask(repo, ['update-index', ...flags, '-z', '--stdin'], { index, input: `${list.join('\0')}\0` });
  await update(['--force-remove'], [...gone]);
  await update(['--add', '--remove', '--replace'], present);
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
function hiddenAmong(ignored: string[]): string[] {
  const sorted = ignored.toSorted();
  const isOpen = (path: string, at: number): boolean => path.endsWith('/') && Boolean(sorted[at + 1]?.startsWith(path));
  const isNeverWork = (path: string): boolean =>
    NEVER_WORK.some((folder) => `/${path}`.includes(folder.replace(/^(\*\*\/)?/, '/')));
  return sorted.filter((path, at) => !isOpen(path, at) && !isNeverWork(path));
}

/** Each ends in a slash. */
export const foldersAbove = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));

function tooLarge(repo: Repo, paths: string[]): string[] {
  const totals = new Map<string, typeof MAX_FOLDER>();
  const sized = paths.map((path) => {
    const size = statOf(join(repo.top, path))?.size ?? 0;
    const folder = /^(?:\.\.\/)*[^/]*\//.exec(fromFolder(repo, path))?.[0] ?? '';
    const { files = 0, bytes = 0 } = totals.get(folder) ?? {};
    if (size <= MAX_FILE_BYTES) totals.set(folder, { files: files + 1, bytes: bytes + size });
    return { path, size, folder };
  });
  const isFull = ({ files = 0, bytes = 0 } = {}): boolean => files > MAX_FOLDER.files || bytes > MAX_FOLDER.bytes;
  return sized
    .filter(({ size, folder }) => size > MAX_FILE_BYTES || isFull(totals.get(folder)))
    .map(({ path }) => path);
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
  const below = depth === 0 ? [] : entriesOf(path).filter((entry) => entry.isDirectory());
  return below.flatMap(({ name }) => reposAt(top, `${folder}${name}/`, depth - 1));
}

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    // It is gone, or a folder on its path has become a file.
    return undefined;
  }
}

export const stampOf = (stat: Stats | undefined): string => (stat ? `${stat.size} ${stat.mtimeMs}` : 'gone');
