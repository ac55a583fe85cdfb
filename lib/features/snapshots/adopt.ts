/** Makes changes part of what git takes a throw-away worktree to have started with. */
import type { Change } from './changes.ts';
import { ask, fromTop, openRepo, type Place, usersOwn } from './repo.ts';

/** The user may have no identity, and the commit is not theirs. */
const IDENTITY = {
  GIT_AUTHOR_NAME: 'Hookline',
  GIT_AUTHOR_EMAIL: 'hookline@localhost',
  GIT_COMMITTER_NAME: 'Hookline',
  GIT_COMMITTER_EMAIL: 'hookline@localhost',
};

/** Commits changes that are in the folder already. HEAD is detached, so that no branch can be pushed or merged with them. */
export async function commitDetached(place: Place, changes: Change[], message: string): Promise<void> {
  const own = usersOwn(await openRepo(place));
  const repo = { ...own, env: { ...own.env, ...IDENTITY } };
  const input = changes.map(({ path }) => `${fromTop(repo, path)}\0`).join('');
  await ask(repo, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input });
  const tree = await ask(repo, ['write-tree']);
  const commit = await ask(repo, ['commit-tree', '--no-gpg-sign', '-p', 'HEAD', '-m', message, tree]);
  await ask(repo, ['update-ref', '--no-deref', 'HEAD', commit]);
}
