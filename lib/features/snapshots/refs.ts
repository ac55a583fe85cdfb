/** Where HEAD, the branch and the stash are, and which files differ between two such states. */
import { existsSync } from 'node:fs';
import { gitHead, type Head } from '../../git.ts';
import { diffTrees } from './changes.ts';
import { ask, gitPath, openRepo, type Place, type Repo, resolveName, treeOf } from './repo.ts';

export interface Refs extends Head {
  /** The commits of the stash, newest first. */
  stash: string[];
}

/** Nothing outside a repository. */
export async function refsOf(place: Place): Promise<Refs | undefined> {
  const args = ['rev-list', '--walk-reflogs', '--ignore-missing', 'refs/stash', '--'];
  const stash = await ask(await openRepo(place), args).catch(() => '');
  const head = await gitHead(place.root);
  return head && { ...head, stash: stash.split('\n').filter(Boolean) };
}

/** The files that differ between the two HEADs, and those in a stash entry that came or went. */
export async function pathsMovedBetween(place: Place, from: Refs, to: Refs): Promise<Set<string>> {
  const repo = await openRepo(place);
  const entries = [...from.stash, ...to.stash].filter((id) => from.stash.includes(id) !== to.stash.includes(id));
  // A stash entry's third parent holds its untracked files.
  const pairs = entries.flatMap((id): (string | null)[][] => [
    [`${id}^`, id],
    [null, `${id}^3`],
  ]);
  if (from.commit !== to.commit) pairs.push([from.commit, to.commit]);
  const paths = new Set<string>();
  for (const pair of pairs) {
    const trees = await Promise.all(pair.map((commit) => treeOf(repo, commit)));
    for (const { path } of await diffTrees(repo, '', trees)) paths.add(path);
  }
  return paths;
}

/** The git commands that have moved HEAD since it was at `commit`, as the reflog names them. */
export async function commandsSince(place: Place, commit: string | null): Promise<string[]> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--max-count=100', '--format=%H %gs'];
  const entries = (await ask(await openRepo(place), args).catch(() => '')).split('\n');
  const count = entries.findIndex((entry, index) => index > 0 && commit && entry.startsWith(commit));
  return entries.slice(0, count < 0 ? undefined : count).map((entry) => entry.split(/[ :]/)[1] ?? '');
}

/** A commit made now would land in the middle of the user's own operation. */
export async function isOperationUnderWay(repo: Repo): Promise<boolean> {
  const heads = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].map((name) => resolveName(repo, name));
  const folders = ['rebase-merge', 'rebase-apply'].map(async (name) => existsSync(await gitPath(repo, name)));
  return (await Promise.all([...heads, ...folders])).some(Boolean);
}
