/** Questions to git. Each has no answer when git is missing, fails or hangs, and the caller goes on without one. */
import { relative, resolve, sep } from 'node:path';
import { findCheckout } from './files/folders.cjs';

export const GIT_TIMEOUT_MS = 3000;

/** After one timeout, the rest of this event does not wait for git again. */
let hangs = false;

/** Runs git in `cwd` and gives its output. */
export async function git(cwd: string, args: string[]): Promise<string | undefined> {
  if (hangs || !findCheckout(cwd)) return undefined;
  const { execa } = await import('execa');
  const child = execa('git', args, {
    cwd,
    reject: false,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: GIT_TIMEOUT_MS,
    killSignal: 'SIGKILL',
    // Without this, `git status` takes the index lock and can make the user's own commit fail.
    env: { GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' },
  });
  // A wrapper script's children would hold the pipe open after the kill.
  child.once('exit', (_code, signal) => signal && child.stdout?.destroy());
  const result = await child;
  hangs ||= result.timedOut;
  return result.failed ? undefined : result.stdout;
}

export interface Head {
  /** `HEAD` when detached. */
  branch: string;
  /** `null` before the first commit. */
  commit: string | null;
}

const heads = new Map<string, Promise<Head | undefined>>();

/** Asked once per event, however many scripts want it. */
export function gitHead(root: string): Promise<Head | undefined> {
  const head = heads.get(root) ?? readHead(root);
  heads.set(root, head);
  return head;
}

async function readHead(root: string): Promise<Head | undefined> {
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
