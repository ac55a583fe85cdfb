/** The change from a commit to the working tree. */
import { join } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { git } from '../../git.ts';
import { type Change, changesBetween, type Place, snapshotOfCommit, takeSnapshot } from '../snapshots/index.ts';

/** It includes new files, and the changes in submodules. */
export async function changesSinceCommit(place: Place, ref: string): Promise<Change[]> {
  const { root, store } = place;
  if (!findCheckout(root)) throw new Error(`${root} is not in a git repository.`);
  const resolve = (name: string) => git(root, ['rev-parse', '--quiet', '--verify', '--end-of-options', name]);
  const commit = await resolve(`${ref}^{commit}`);
  if (!commit) throw new Error(`"${ref}" is not a commit in ${root}. In a shallow clone, fetch it first.`);
  const changes = await changesBetween(place, await snapshotOfCommit(place, commit), await takeSnapshot(place));
  if (!changes) throw new Error(`Git could not read the files in ${root}.`);

  for (const { path } of changes.filter(({ path, repo }) => path === repo)) {
    const pinned = await resolve(`${commit}:./${path.slice(0, -1)}`);
    const submodule = { root: join(root, path), store };
    const isKnown = pinned && (await git(submodule.root, ['cat-file', '-t', pinned])) === 'commit';
    const inner = isKnown ? await changesSinceCommit(submodule, pinned) : [];
    changes.push(...inner.map((change) => ({ ...change, path: path + change.path, repo: path + change.repo })));
  }
  return changes;
}
