/** A throwaway copy of a checkout, with its ignored files and its repository. Nothing in it leads back to the checkout. */
import * as fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { findCheckout, isInside } from '../../files/folders.cjs';
import { entriesOf, git, projectFiles } from '../../git.ts';
import { isRunning, pidSpace } from '../../processes.ts';
import { envForCopy } from '../../toolchains/index.ts';

export interface Copy {
  top: string;
  root: string;
  /** Replaces the checkout's path with the copy's. */
  relocate: (text: string) => string;
  /** For a program that runs in the copy. */
  env: Record<string, string>;
}

const NOT_COPIED = /[\\/](?:\.git|__pycache__|\.claude[\\/](?:worktrees|state|logs))$/;
const NOT_COPIED_FROM_GIT = ['objects', 'worktrees', 'modules', 'hooks', 'logs', 'lfs', 'hookline', 'index.lock'];
/** Installers write absolute paths into these. */
const INSTALLED = /\.(?:pth|egg-link)$|__editable__|[\\/]\.?bin[\\/]|CMake/;
/** These would tie a program to the user's repository, or to a test runner that started us. */
const UNSET = /^(?:GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)|NODE_TEST_CONTEXT)$/;
const MAX_RELOCATED_BYTES = 1 << 20;
const MIN_FREE_BYTES = 256 << 20;

/** Lends `action` a temporary folder. It also deletes those that killed processes have left. */
export async function withTempFolder<Result>(action: (folder: string) => Promise<Result>): Promise<Result> {
  if (!fs.existsSync(tmpdir())) throw new Error(`the temporary folder ${tmpdir()} does not exist`);
  const temp = fs.realpathSync(tmpdir());
  // A check may leave files that we cannot delete.
  const remove = (path: string) => fs.promises.rm(path, { recursive: true, force: true }).catch(() => {});
  for (const { name } of entriesOf(temp)) {
    const [, pid, space] = /^hookline-copy-(\d+)-([\w.]+)-\w{6}$/.exec(name) ?? [];
    if (pid && !isRunning({ pid: Number(pid), start: '', space })) await remove(join(temp, name));
  }
  const folder = fs.mkdtempSync(join(temp, `hookline-copy-${process.pid}-${pidSpace()}-`));
  return action(folder).finally(() => remove(folder));
}

interface Options {
  /** When to give up, as a value of `Date.now()`. */
  deadline?: number;
  signal: AbortSignal;
  /** Leaves the checkout's path as it is in the files that git sees. */
  keepsSources?: boolean;
}

/** Copies the repository around `folder` into `temp`. */
export async function copyCheckout(folder: string, temp: string, options: Options): Promise<Copy> {
  const { deadline = Infinity, signal, keepsSources } = options;
  const root = fs.realpathSync(folder);
  const enclosing = findCheckout(root)?.top ?? root;
  // A repository of dotfiles, or one that ignores this folder, is not the project.
  const isForeign = isInside(enclosing, homedir()) || (await git(root, ['check-ignore', '.'])) !== undefined;
  const top = isForeign ? root : enclosing;
  const inCopy = (path: string): string => join(temp, path.replace(/^(\w):/, '$1'));
  const mention = new RegExp(`(?<![\\w./-])(?:(?<=-[IL])|(file://)?)${escaped(top)}(?![\\w.-])`, 'g');
  const relocate = (text: string): string => text.replace(mention, (_, scheme = '') => scheme + inCopy(top));
  // A path as short as /app also occurs as a route or a fixture.
  const isAmbiguous = dirname(dirname(top)) === dirname(top);
  const sources = new Set((await projectFiles(top)).map((path) => join(top, path)));
  const started = new Date();

  const link = (from: string, text: string): void => {
    const staysInside = !isAbsolute(text) && isInside(top, join(dirname(from), text));
    const leadsBack = !staysInside && fs.existsSync(from) && isInside(top, fs.realpathSync(from));
    fs.symlinkSync(leadsBack ? inCopy(fs.realpathSync(from)) : relocate(text), inCopy(from));
  };
  const copyFile = (from: string): void => {
    const to = inCopy(from);
    const { size, mode, mtime } = fs.statSync(from);
    const mayChange = !(keepsSources && sources.has(from)) && (!isAmbiguous || INSTALLED.test(from));
    const bytes = mayChange && size <= MAX_RELOCATED_BYTES && fs.readFileSync(from);
    if (!bytes) fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    else fs.writeFileSync(to, bytes.includes(top) && isUtf8Text(bytes) ? relocate(bytes.toString()) : bytes, { mode });
    // Build output has the checkout's path compiled in, so the sources must look newer than it.
    fs.utimesSync(to, started, sources.has(from) ? started : mtime);
  };
  const copyFolder = async (from: string): Promise<void> => {
    await setImmediate();
    signal.throwIfAborted();
    requireTimeAndRoom(temp, deadline);
    fs.mkdirSync(inCopy(from), { recursive: true });
    copyRepository(from, inCopy(from));
    for (const entry of entriesOf(from)) {
      const path = join(from, entry.name);
      if (path === temp || NOT_COPIED.test(path)) continue;
      if (entry.isDirectory()) await copyFolder(path);
      else if (entry.isSymbolicLink()) unlessUnreadable(() => link(path, fs.readlinkSync(path)));
      else if (entry.isFile()) unlessUnreadable(() => copyFile(path));
    }
  };
  await copyFolder(top);

  // A check may need what is beside or above the checkout, such as `../common` or a parent's node_modules.
  for (let inner = top; dirname(inner) !== inner; inner = dirname(inner)) {
    const others = entriesOf(dirname(inner)).filter(({ name }) => name !== basename(inner) && name !== '.git');
    for (const path of others.map(({ name }) => join(dirname(inner), name))) unlessUnreadable(() => link(path, path));
  }
  const inherited = Object.entries(process.env).map(([name, value = '']) => [
    name,
    UNSET.test(name) ? undefined : relocate(value),
  ]);
  const env = { ...Object.fromEntries(inherited), ...(await envForCopy(inCopy(root), relocate)) };
  return { top: inCopy(top), root: inCopy(root), relocate, env };
}

function requireTimeAndRoom(temp: string, deadline: number): void {
  if (Date.now() > deadline) throw new Error('the time ran out while the checkout was being copied');
  const { bavail, blocks, bsize } = fs.statfsSync(temp);
  if (bavail < Math.min(MIN_FREE_BYTES / bsize, blocks / 4))
    throw new Error(`${dirname(temp)} has no room for a copy of the checkout (TMPDIR can name another folder)`);
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const isUtf8Text = (bytes: Buffer): boolean => !bytes.includes(0) && Buffer.from(bytes.toString()).equals(bytes);

/** A file may vanish meanwhile, or belong to a container's user. The check could not read it in the checkout either. */
function unlessUnreadable(action: () => void): void {
  try {
    action();
  } catch (error) {
    if (!/^E(?:NOENT|ACCES|PERM)/.test((error as Error).message)) throw error;
  }
}

/** The copy gets its own refs, index and configuration, and borrows the objects. */
function copyRepository(folder: string, copy: string): void {
  const checkout = fs.existsSync(join(folder, '.git')) ? findCheckout(folder) : undefined;
  if (checkout?.top !== folder || !fs.existsSync(checkout.gitDir)) return;
  const { gitDir, commonDir } = checkout;
  const to = join(copy, '.git');
  for (const from of new Set([commonDir, gitDir])) {
    const skipped = [...NOT_COPIED_FROM_GIT, 'commondir', 'gitdir', 'config.worktree'];
    for (const entry of entriesOf(from).filter(({ name }) => !skipped.includes(name))) {
      const options = { recursive: true, dereference: true };
      if (!entry.isSocket()) unlessUnreadable(() => fs.cpSync(join(from, entry.name), join(to, entry.name), options));
    }
  }
  fs.mkdirSync(join(to, 'objects', 'info'), { recursive: true });
  fs.writeFileSync(join(to, 'objects', 'info', 'alternates'), `${join(commonDir, 'objects')}\n`);
  const core = ['bare = false', 'fsmonitor = false', `worktree = ${JSON.stringify(copy)}`];
  fs.appendFileSync(join(to, 'config'), `\n[core]\n${core.join('\n')}\n`);
}
