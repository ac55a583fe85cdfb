/** Questions to git. When it is missing, fails or hangs, files are listed by a walk, and the others get no answer. */
import { type Dirent, readdirSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import type { Ignore } from 'ignore';
import { findCheckout } from './files/folders.cjs';
import { readText } from './files/text-file.ts';
import { childProcess } from './runtime/stdio.cjs';
import { errorCode } from './values.ts';

export const GIT_TIMEOUT_MS = 3000;
/** How long git gets to remove its locks when it is told to stop, and to show that it works at all. */
const GRACE_MS = 500;
/** Without this, `git status` takes the index lock and can make the user's own commit fail. */
const ENV = { GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' };

export interface GitOptions {
  /** 3 by default. Allow more for a command that runs the repository's own hooks, such as `commit`. */
  timeoutSeconds?: number;
  /** Throw an error that has git's message, in place of giving nothing. */
  throws?: boolean;
}

interface Ending {
  output?: string;
  failure?: string;
  timedOut?: boolean;
}

/** Once git itself is seen to hang, this process does not wait for it again. */
let hangs = false;

/** Runs git in `cwd` and gives its output. */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string | undefined> {
  const limit = options.timeoutSeconds ? options.timeoutSeconds * 1000 : GIT_TIMEOUT_MS;
  const ending = await run(cwd, args, limit);
  // One slow command must not cost the other scripts their git.
  if (ending.timedOut) hangs ||= Boolean((await run(cwd, ['rev-parse'], GRACE_MS)).timedOut);
  if (ending.failure && options.throws) throw new Error(`git ${args[0]} failed: ${ending.failure}`);
  return ending.output;
}

async function run(cwd: string, args: string[], limitMs: number): Promise<Ending> {
  if (hangs) return { failure: 'git hangs' };
  if (!findCheckout(cwd)) return { failure: `${cwd} is not in a repository` };
  const { execa } = await import('execa');
  const detached = process.platform !== 'win32';
  const child = execa('git', args, { cwd, detached, reject: false, stdin: 'ignore', env: ENV });

  /** Reaches the programs that git started too. At SIGTERM git removes its locks, and at SIGKILL it cannot. */
  const signalAll = (signal: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(detached ? -child.pid : child.pid, signal);
    } catch {
      // They have all gone already.
    }
  };
  let timedOut = false;
  const stop = (): void => {
    timedOut = true;
    signalAll('SIGTERM');
  };
  const force = (): void => {
    signalAll('SIGKILL');
    // A process that left the group may still hold the pipes open.
    for (const stream of child.stdio) stream?.destroy();
  };
  const timers = [setTimeout(stop, limitMs), setTimeout(force, limitMs + GRACE_MS)];
  process.once('exit', stop);
  const result = await child;
  process.off('exit', stop);
  for (const timer of timers) clearTimeout(timer);

  if (child.exitCode === 0) return { output: result.stdout };
  if (timedOut) return { failure: `it was ended after ${limitMs / 1000} s`, timedOut };
  return { failure: result.stderr || result.stdout || String(result.shortMessage) };
}

/** For a quick question that only reads, from code that cannot await. */
export function gitSync(cwd: string, args: string[]): string | undefined {
  if (hangs || !findCheckout(cwd)) return undefined;
  const { status, stdout, error } = childProcess().spawnSync('git', args, {
    cwd,
    env: { ...process.env, ...ENV },
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    timeout: GIT_TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  hangs = errorCode(error) === 'ETIMEDOUT';
  return status === 0 ? stdout : undefined;
}

export interface Head {
  /** `HEAD` when detached. */
  branch: string;
  /** `null` before the first commit. */
  commit: string | null;
}

/** Nothing outside a repository. */
export async function gitHead(root: string): Promise<Head | undefined> {
  const branchOf = (ref: string): string => ref.replace(/^refs\/heads\//, '');
  const [commit, ref] =
    (await git(root, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--']))?.split('\n') ?? [];
  if (commit && ref) return { branch: branchOf(ref), commit };
  const unborn = await git(root, ['symbolic-ref', '--quiet', 'HEAD']);
  return unborn ? { branch: branchOf(unborn), commit: null } : undefined;
}

/** Where HEAD was at `time`, by the reflog. */
export async function headAt(root: string, time: Date): Promise<Head | undefined> {
  const [head, reflog] = await Promise.all([
    gitHead(root),
    git(root, ['reflog', '-500', '--date=unix', '--format=%gd %H %gs']),
  ]);
  let branch = head?.branch;
  for (const line of reflog?.split('\n') ?? []) {
    const [, seconds, commit = null, left] = /^HEAD@\{(\d+)\} (\w+) (?:checkout: moving from (\S+))?/.exec(line) ?? [];
    if (branch && Number(seconds) * 1000 <= time.getTime()) return { branch, commit };
    branch = left ?? branch;
  }
  return undefined;
}

/** Modified, staged and untracked files under `root`, as paths from it. */
export async function uncommittedFiles(root: string): Promise<string[] | undefined> {
  const status = await git(root, ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--', '.']);
  const top = findCheckout(root)?.top ?? root;
  const entries = status?.split('\0').filter(Boolean);
  return entries?.map((entry) => relative(root, resolve(top, entry.slice(3))).replaceAll(sep, '/'));
}

/** `<short hash> <subject>` for each commit after `commit`, newest first. Nothing if git no longer knows `commit`. */
export async function commitsSince(root: string, commit: string | null): Promise<string[] | undefined> {
  if (commit && !/^[0-9a-f]+$/.test(commit)) return undefined;
  const log = await git(root, ['log', '--max-count=200', '--format=%h %s', commit ? `${commit}..HEAD` : 'HEAD', '--']);
  return log?.split('\n').filter(Boolean);
}

/** Without git there may be no .gitignore either, and these are never the project's own. */
const FOREIGN = /^(\.git|node_modules|__pycache__|\.venv|venv)$/;

/** A walk stops here: a larger folder is no project. */
const MAX_WALKED = 300_000;

/**
 * The files that git would not ignore, with or without git, as paths from `root` with forward slashes. Tracked files
 * that were deleted are listed too, unless `exactly` is worth its stats.
 */
export async function projectFiles(root: string, exactly = false): Promise<string[]> {
  const list = async (...flags: string[]) =>
    (await git(root, ['ls-files', '-z', ...flags]))?.split('\0').filter(Boolean) ?? [];
  const [listed, deleted] = await Promise.all([
    list('--cached', '--others', '--exclude-standard'),
    exactly ? list('--deleted') : [],
  ]);
  const gone = new Set(deleted);
  // No files at all can mean that an enclosing repository ignores this folder.
  return listed.length ? listed.filter((path, index) => path !== listed[index - 1] && !gone.has(path)) : walk(root);
}

/** The rules of the .gitignore in the folder `base`. */
interface Layer {
  base: string;
  rules: Ignore;
}

async function walk(root: string): Promise<string[]> {
  const { default: ignore } = await import('ignore');
  const files: string[] = [];
  const visit = (folder: string, inherited: Layer[]): void => {
    const entries = entriesOf(join(root, folder));
    const own = ignoreFileIn(join(root, folder), entries);
    const layers = own
      ? [{ base: folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(own) }, ...inherited]
      : inherited;
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? '/' : '');
      if (isIgnored(path, layers) || files.length >= MAX_WALKED || FOREIGN.test(entry.name)) continue;
      if (entry.isDirectory()) visit(path, layers);
      else files.push(path);
    }
  };
  visit('', []);
  return files;
}

function ignoreFileIn(folder: string, entries: Dirent[]): string | undefined {
  const hasOne = entries.some((entry) => entry.name === '.gitignore' && entry.isFile());
  return hasOne ? readText(join(folder, '.gitignore')) : undefined;
}

/** The nearest .gitignore with a rule for the path decides. */
function isIgnored(path: string, layers: Layer[]): boolean {
  const verdicts = layers.map(({ base, rules }) => rules.test(path.slice(base.length)));
  return verdicts.find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
