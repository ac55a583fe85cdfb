/** The only file that starts git. It also has the common queries, which give no answer if git fails or hangs. */
import { type SpawnSyncReturns, spawn, spawnSync } from 'node:child_process';
import { accessSync, constants, type Dirent, readdirSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import type { Writable } from 'node:stream';
import { findCheckout } from './files/folders.cjs';
import { readText } from './files/text-file.ts';
import { errorCode, errorMessage } from './values.ts';

export const GIT_TIMEOUT_MS = 3000;
/** How long git gets to remove its locks when it is told to stop, and to show that it works at all. */
const GRACE_MS = 500;
/** Without this, `git status` takes the index lock and can make the user's own commit fail. */
const ENV = { GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' };
const MAX_OUTPUT_BYTES = 500 << 20;

export interface GitCall {
  input?: string | Buffer;
  env?: Record<string, string | undefined>;
  /** No limit by default. */
  timeoutMs?: number;
  /** Starts git in its own process group, so that a timeout or our exit also ends the programs that git started. */
  detached?: boolean;
  /** For an interactive command. Standard input stays open after `input`, until this function ends it. */
  onOutput?: (chunk: Buffer, stdin: Writable) => void;
}

export interface GitResult {
  stdout: Buffer;
  /** Why git failed. Absent if it exited with 0. */
  failure?: string;
  timedOut?: boolean;
}

/** Runs git with bytes in and out, and never rejects. It avoids execa, which takes longer to load than git to run. */
export const runGit = (cwd: string, args: string[], call: GitCall = {}): Promise<GitResult> =>
  spawnGit(cwd, args, call).catch((error) => ({ stdout: Buffer.alloc(0), failure: errorMessage(error) }));

async function spawnGit(cwd: string, args: string[], call: GitCall): Promise<GitResult> {
  const { input = '', timeoutMs, onOutput } = call;
  const detached = Boolean(call.detached) && process.platform !== 'win32';
  const child = spawn('git', args, { cwd, detached, env: { ...process.env, ...ENV, ...call.env } });
  const output: Buffer[] = [];
  const errors: Buffer[] = [];
  let outputBytes = 0;
  let problem: string | undefined;
  let timedOut = false;

  const kill = (signal: NodeJS.Signals): void => {
    try {
      if (child.pid) process.kill(detached ? -child.pid : child.pid, signal);
    } catch {
      // The processes have already exited.
    }
  };
  /** Git removes its locks at SIGTERM. It cannot at SIGKILL. */
  const stop = (): void => kill('SIGTERM');
  const timeOut = (): void => {
    timedOut = true;
    problem = `it was ended after ${Number(timeoutMs) / 1000} s`;
    stop();
  };
  const force = (): void => {
    kill('SIGKILL');
    // A process that left the group may still hold the pipes open.
    for (const stream of child.stdio) stream?.destroy();
  };
  const timers = timeoutMs ? [setTimeout(timeOut, timeoutMs), setTimeout(force, timeoutMs + GRACE_MS)] : [];
  if (detached) process.once('exit', stop);

  child.on('error', (error) => {
    problem = error.message;
  });
  child.stderr.on('data', (chunk: Buffer) => errors.push(chunk));
  child.stdout.on('data', (chunk: Buffer) => {
    outputBytes += chunk.length;
    if (outputBytes > MAX_OUTPUT_BYTES) return stop();
    output.push(chunk);
    onOutput?.(chunk, child.stdin);
  });
  // Git may exit without reading its input. Its exit code then tells why.
  child.stdin.on('error', () => {}).write(input);
  if (!onOutput) child.stdin.end();

  return new Promise((resolve) => {
    child.on('close', (code, signal) => {
      process.off('exit', stop);
      for (const timer of timers) clearTimeout(timer);
      const stdout = Buffer.concat(output);
      if (outputBytes > MAX_OUTPUT_BYTES) problem = `it printed more than ${MAX_OUTPUT_BYTES >> 20} MB`;
      else if (code === 0) return resolve({ stdout });
      const message = Buffer.concat(errors).toString().trim() || stdout.toString().trim();
      resolve({ stdout, timedOut, failure: problem ?? (message || `it exited with ${signal ?? code}`) });
    });
  });
}

/** The blocking form of `runGit`. */
export function runGitSync(cwd: string, args: string[], timeoutMs?: number): SpawnSyncReturns<string> {
  return spawnSync('git', args, {
    cwd,
    env: { ...process.env, ...ENV },
    encoding: 'utf8',
    maxBuffer: MAX_OUTPUT_BYTES,
    timeout: timeoutMs,
    killSignal: 'SIGKILL',
  });
}

/** The output without its final newline. Throws git's message if it fails. */
export async function gitOrThrow(cwd: string, args: string[], call?: GitCall): Promise<string> {
  const { stdout, failure } = await runGit(cwd, args, call);
  if (failure) throw new Error(`git ${args[0]} failed in ${cwd}: ${failure}`);
  return outputText(stdout);
}

const outputText = (stdout: Buffer): string => stdout.toString().replace(/\r?\n$/, '');

export interface GitOptions {
  /** 3 by default. Allow more for a command that runs the repository's own hooks, such as `commit`. */
  timeoutSeconds?: number;
  /** Throw an error that has git's message, in place of giving nothing. */
  throws?: boolean;
}

/** Once git itself is seen to hang, this process does not wait for it again. */
let hangs: boolean | undefined;

function reasonToSkip(cwd: string): string | undefined {
  if (hangs) return 'git hangs';
  return findCheckout(cwd) ? undefined : `${cwd} is not in a repository`;
}

/** Runs git in `cwd` with a time limit, and gives its output. Nothing if it fails. */
export async function git(cwd: string, args: string[], options: GitOptions = {}): Promise<string | undefined> {
  let failure = reasonToSkip(cwd);
  if (!failure) {
    const timeoutMs = options.timeoutSeconds ? options.timeoutSeconds * 1000 : GIT_TIMEOUT_MS;
    const result = await runGit(cwd, args, { timeoutMs, detached: true });
    if (!result.failure) return outputText(result.stdout);
    // One slow command must not cost the other scripts their git.
    if (result.timedOut) hangs ||= (await runGit(cwd, ['rev-parse'], { timeoutMs: GRACE_MS, detached: true })).timedOut;
    failure = result.failure;
  }
  if (options.throws) throw new Error(`git ${args[0]} failed: ${failure}`);
  return undefined;
}

/** For a quick read-only query, from code that cannot await. */
export function gitSync(cwd: string, args: string[]): string | undefined {
  if (reasonToSkip(cwd)) return undefined;
  const { status, stdout, error } = runGitSync(cwd, args, GIT_TIMEOUT_MS);
  hangs = errorCode(error) === 'ETIMEDOUT';
  return status === 0 ? stdout : undefined;
}

/** The command that runs one of a repository's hooks, if it has that one. */
export async function gitHookCommand(top: string, name: string): Promise<string[] | undefined> {
  const command = ['git', 'hook', 'run', name, '--'];
  const file = resolve(top, await gitOrThrow(top, ['rev-parse', '--git-path', `hooks/${name}`]));
  try {
    accessSync(file, constants.X_OK);
  } catch {
    // A newer git also takes hooks from its configuration, and only such a git can list them.
    return (await runGit(top, ['hook', 'list', name])).failure ? undefined : command;
  }
  // `git hook` came with git 2.36, and Ubuntu 22.04 has 2.34.
  return (await gitOrThrow(top, ['--list-cmds=builtins'])).split('\n').includes('hook') ? command : [file];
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

type IsIgnored = (path: string) => boolean;

async function walk(root: string): Promise<string[]> {
  const { default: ignore } = await import('ignore');
  const files: string[] = [];
  /** The nearest .gitignore with a rule for the path decides. */
  const withRulesOf = (folder: string, isIgnoredAbove: IsIgnored): IsIgnored => {
    const rules = ignore({ ignorecase: false, allowRelativePaths: true });
    rules.add(readText(join(root, folder, '.gitignore')) ?? '');
    return (path) => {
      const { ignored, unignored } = rules.test(path.slice(folder.length));
      return ignored || (!unignored && isIgnoredAbove(path));
    };
  };
  const visit = (folder: string, isIgnoredAbove: IsIgnored): void => {
    const entries = entriesOf(join(root, folder));
    const hasRules = entries.some((entry) => entry.name === '.gitignore' && entry.isFile());
    const isIgnored = hasRules ? withRulesOf(folder, isIgnoredAbove) : isIgnoredAbove;
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? '/' : '');
      if (isIgnored(path) || files.length >= MAX_WALKED || FOREIGN.test(entry.name)) continue;
      if (entry.isDirectory()) visit(path, isIgnored);
      else files.push(path);
    }
  };
  visit('', () => false);
  return files;
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
