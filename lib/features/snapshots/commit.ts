/** Makes a commit of some changes and nothing else, whatever the user has changed or staged. It moves no branch. */
import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeOwn } from '../../files/own.cjs';
import { someOf } from '../../text.ts';
import { replayOn, stage } from './carry.ts';
import { blobOf, type Change, type Files, filesOf } from './changes.ts';
import { type PreCommit, runHook, runPreCommit } from './commit-hooks.ts';
import { stageForUser } from './publish.ts';
import { isOperationUnderWay } from './refs.ts';
import { ask, openRepo, type Place, type Repo, treeOf, usersOwn, withUsersIndex, writeTree } from './repo.ts';
import { copiedBy, ignoredGoneSince, movedInSince, uncommittedDeletions } from './uncommitted.ts';

interface Draft extends PreCommit {
  parent: string | null;
  changes: Change[];
  /** The snapshot from before the changes. */
  start: string | undefined;
  message: string;
  /** An edit to the committed version of one file. `edit` gets the path of a copy. */
  rewrite: { path: string; edit(copy: string): Promise<unknown> };
}

/** `byHook` is what the pre-commit hook changed in the commit. The user's files do not have that yet. */
type Built = { commit: string; byHook: Change[] };

/** Runs the hooks that `git commit` runs. Gives nothing if there is nothing to commit. */
export async function buildCommit(place: Place, draft: Draft): Promise<Built | undefined> {
  const repo = usersOwn(await openRepo(place));
  if (await isOperationUnderWay(repo)) throw new Error('a merge, rebase or cherry-pick is under way');
  const base = await treeOf(repo, draft.parent);
  const files = await filesOf(repo, '', base);
  const changes = await changesTo(files, place, draft);
  // A copy of the user's index keeps their sparse checkout, and what git knows of unchanged files.
  return withUsersIndex(repo, async (index) => {
    const rewriteOf = (version: Files): Promise<Change[]> => rewritten(repo, version, draft.rewrite, dirname(index));
    // A hook that stashes and pops needs something staged, or it would pop an entry of the user's.
    const staged = changes.length > 0 ? changes : await rewriteOf(files);
    if (staged.length === 0) return undefined;
    await ask(repo, ['read-tree', '--reset', base], { index });
    await stageForUser(place, staged, index);
    const hooksIndex = `${index}-pre-commit`;
    writeOwn(hooksIndex, readFileSync(index), { durable: false });
    // Only the hook's changes to files are taken. A submodule's commit stays as it was.
    const byHook = await runPreCommit(place, hooksIndex, staged, draft);
    await stage(repo, byHook, 'after', index);
    await stage(repo, await rewriteOf(await filesOf(repo, '', undefined, index)), 'after', index);
    await ask(repo, ['update-index', '-q', '--refresh'], { index });
    const tree = await writeTree(repo, index);

    const message = join(dirname(index), 'COMMIT_EDITMSG');
    writeOwn(message, draft.message, { durable: false });
    await runHook(place, ['prepare-commit-msg', message, 'message'], draft, { GIT_INDEX_FILE: index });
    await runHook(place, ['commit-msg', message], draft, { GIT_INDEX_FILE: index });
    const signs = (await ask(repo, ['config', '--type=bool', '--default=false', 'commit.gpgSign'])) === 'true';
    const flags = [...(draft.parent ? ['-p', draft.parent] : []), ...(signs ? ['-S'] : [])];
    return { commit: await ask(repo, ['commit-tree', ...flags, '-F', message, tree]), byHook };
  });
}

/** The draft's changes as they apply to the committed `files`. Throws if they would bring along uncommitted work. */
async function changesTo(files: Files, place: Place, { changes, start }: Draft): Promise<Change[]> {
  const repo = await openRepo(place);
  const { changes: made, conflicts } = await replayOn(repo, files, changes);
  conflicts.push(...(await uncommittedDeletions(repo, files, changes)), ...(await copiedBy(place, start, made)));
  if (movedInSince(place, start, made).length > 0) conflicts.push(...ignoredGoneSince(place, start));
  if (conflicts.length === 0) return made;
  throw new Error(`its changes build on uncommitted work in ${someOf([...new Set(conflicts)], 5)}`);
}

async function rewritten(repo: Repo, files: Files, { path, edit }: Draft['rewrite'], temp: string): Promise<Change[]> {
  const before = files.get(path);
  if (!before?.mode.startsWith('100')) return [];
  const copy = join(temp, 'copy', basename(path));
  writeOwn(copy, await blobOf(repo, before), { durable: false });
  await edit(copy);
  const id = await ask(repo, ['hash-object', '-w', '--no-filters', '--stdin'], { input: readFileSync(copy) });
  return id === before.id ? [] : [{ path, repo: '', before, after: { ...before, id } }];
}
