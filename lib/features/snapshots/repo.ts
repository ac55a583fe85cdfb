/** Runs git on a user's folder with an index and an object folder of our own, so that it changes neither of theirs. */

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { devNull, homedir } from 'node:os';
import { join, posix, relative, resolve, sep } from 'node:path';
import * as z from 'zod/mini';
import { findCheckout, isInside } from '../../files/folders.cjs';
import type { Format } from '../../files/format.ts';
import { lendFolder, removeOwn, writeOwn } from '../../files/own.cjs';
import { readState } from '../../files/state.ts';
import { git, runGit } from '../../git.ts';
import { isSafeName, randomHex } from '../../text.ts';

export interface Place {
  /** The user's folder. */
  root: string;
  /** One of our own folders. All worktrees of a repository may share it. */
  store: string;
}

export interface Repo {
  store: string;
  top: string;
  /** The way from `top` to the folder, ending in a slash unless it is empty. */
  scope: string;
  /** The pathspec of what a snapshot covers. */
  reach: string;
  /** Absent for a folder that is in no repository. */
  gitDir?: string;
  env: Record<string, string | undefined>;
}

interface Call {
  input?: string | Buffer;
  index?: string;
}

const TIMEOUT_MS = 120_000;
const ENV = { GIT_NO_LAZY_FETCH: '1', GIT_LITERAL_PATHSPECS: '1' };
const NO_HOOKS = ['-c', `core.hooksPath=${devNull}`];
const SETTINGS = [
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.safecrlf=false',
  'index.sparse=false',
].flatMap((setting) => ['-c', setting]);

/** `nested` is the path of a submodule or clone in the folder. */
export async function openRepo({ root, store }: Place, nested = ''): Promise<Repo> {
  const folder = join(root, nested);
  const objects = join(store, 'objects');
  lendFolder(objects);
  const checkout = findCheckout(folder);
  const scope = checkout ? relative(checkout.top, folder).replaceAll(sep, '/') : '';
  const isIgnored = scope !== '' && (await git(folder, ['check-ignore', '.'])) !== undefined;
  if (checkout && !isIgnored) {
    // Quoted, because a colon would split the path.
    const alternates = JSON.stringify(join(checkout.commonDir, 'objects'));
    const env = { GIT_OBJECT_DIRECTORY: objects, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates };
    // A task may change any part of its repository, but a repository of dotfiles holds far more than the project.
    const reach = (isInside(checkout.top, homedir()) && scope) || '.';
    return { store, top: checkout.top, scope: scope && `${scope}/`, reach, gitDir: checkout.gitDir, env };
  }

  const standIn = join(store, 'git');
  lendFolder(standIn);
  const repo = { store, top: folder, scope: '', reach: '.', env: {} };
  if (!existsSync(join(standIn, 'HEAD'))) await ask(repo, ['init', '--quiet', '--bare', '--template=', standIn]);
  return { ...repo, env: { GIT_DIR: standIn, GIT_WORK_TREE: folder, GIT_OBJECT_DIRECTORY: objects } };
}

/** Git's name for a path from the folder. */
export const fromTop = ({ scope }: Repo, path: string): string => posix.normalize(scope + path);

/** The other way round. A path outside the folder starts with `../`. */
export function fromFolder({ scope }: Repo, path: string): string {
  if (path.startsWith(scope)) return path.slice(scope.length);
  return posix.relative(`/${scope}`, `/${path}`) + (path.endsWith('/') ? '/' : '');
}

/** The repository as the user has it. Only a commit writes there. */
export const usersOwn = (repo: Repo): Repo => ({ ...repo, env: {} });

/** Gives git's output, or throws its message. */
export async function askBytes(repo: Repo, args: string[], { input, index }: Call = {}): Promise<Buffer> {
  const env = { ...repo.env, ...ENV, GIT_INDEX_FILE: index };
  // Only a command that writes an index of ours could start a hook.
  const settings = [...SETTINGS, ...(index ? NO_HOOKS : [])];
  const { stdout, failure } = await runGit(repo.top, [...settings, ...args], { input, env, timeoutMs: TIMEOUT_MS });
  if (failure) throw new Error(`git ${args[0]} failed: ${failure}`);
  return stdout;
}

export async function ask(repo: Repo, args: string[], call?: Call): Promise<string> {
  return (await askBytes(repo, args, call)).toString().replace(/\n$/, '');
}

/** For a command that was given `-z`. */
export async function askList(repo: Repo, args: string[], call?: Call): Promise<string[]> {
  return (await ask(repo, args, call)).split('\0').filter(Boolean);
}

/** The object that a name stands for. Nothing if there is none. */
export const resolveName = (repo: Repo, name: string): Promise<string | undefined> =>
  ask(repo, ['rev-parse', '--quiet', '--verify', name]).catch(() => undefined);

/** For no commit, it is the empty tree. */
export const treeOf = async (repo: Repo, commit: string | null): Promise<string> =>
  (commit && (await resolveName(repo, `${commit}^{tree}`))) || ask(repo, ['mktree']);

/** Without `--missing-ok`, git would fetch every blob that a partial clone lacks. */
export const writeTree = (repo: Repo, index: string): Promise<string> =>
  ask(repo, ['write-tree', '--missing-ok'], { index });

/** Where git keeps one of its own files. */
export const gitPath = async (repo: Repo, name: string): Promise<string> =>
  resolve(repo.top, await ask(repo, ['rev-parse', '--git-path', name]));

/** Lends `action` a copy of the user's index, and what was copied. */
export function withUsersIndex<Result>(
  repo: Repo,
  action: (index: string, copied?: Buffer) => Promise<Result>,
): Promise<Result> {
  return withScratch(repo, async (index) => {
    const original = await gitPath(repo, 'index');
    if (!existsSync(original)) return action(index);
    // The copy keeps the file's time, by which git tells which entries are too new to trust.
    const seconds = Math.floor(statSync(original).mtimeMs / 1000);
    const contents = readFileSync(original);
    writeOwn(index, contents, { durable: false });
    utimesSync(index, seconds, seconds);
    return action(index, contents);
  });
}

/** Lends `action` the path of a file that does not exist yet. */
export async function withScratch<Result>(repo: Repo, action: (file: string) => Promise<Result>): Promise<Result> {
  const folder = join(repo.store, `scratch-${randomHex()}`);
  lendFolder(folder);
  try {
    return await action(join(folder, 'index'));
  } finally {
    removeOwn(folder);
  }
}

export const SNAPSHOT_FORMAT: Format = {
  name: 'snapshot',
  version: 1,
  schema: () => z.object({ value: z.unknown() }),
};

/** Stores a value, and gives the id that `kept` takes. Equal values have equal ids. */
export function keep(store: string, value: unknown): string {
  const text = JSON.stringify({ v: SNAPSHOT_FORMAT.version, value });
  const id = createHash('sha1').update(text).digest('hex');
  const file = join(store, `${id}.json`);
  if (!existsSync(file)) writeOwn(file, text);
  return id;
}

export function kept<Value>(store: string, id: string | undefined): Value | undefined {
  return isSafeName(id) ? readState<{ value: Value }>(join(store, `${id}.json`), SNAPSHOT_FORMAT)?.value : undefined;
}

/** When a value was first stored, by the file system's clock. */
export const keptAt = (store: string, id: string): number => statSync(join(store, `${id}.json`)).mtimeMs;
