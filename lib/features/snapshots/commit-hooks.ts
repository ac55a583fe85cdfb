/** Runs the repository's own hooks for a commit. */
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gitHookCommand, gitOrThrow } from '../../git.ts';
import { someOf, tail } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { type Copy, copyCheckout, withTempFolder } from '../copy/index.ts';
import { blobOf, type Change, diffTrees } from './changes.ts';
import { refsOf } from './refs.ts';
import {
  ask,
  askList,
  fromFolder,
  fromTop,
  openRepo,
  type Place,
  type Repo,
  treeOf,
  usersOwn,
  writeTree,
} from './repo.ts';

/** `seconds` is how long each hook may take. */
export type HookLimits = { seconds: number; signal: AbortSignal };

/** `onBackup` gets the stash entry that a failed hook left, as lint-staged does when it is killed. */
export type PreCommit = HookLimits & { onBackup(entry: string): void };

/** Runs one of the repository's hooks, if it has that one. Throws with the output if it fails. */
export async function runHook(
  place: Place,
  [name = '', ...args]: string[],
  limits: HookLimits,
  env = {},
): Promise<void> {
  const { top } = await openRepo(place);
  const command = await gitHookCommand(top, name);
  if (!command) return;
  const author = await gitOrThrow(top, ['var', 'GIT_AUTHOR_IDENT']);
  const [GIT_AUTHOR_NAME = '', GIT_AUTHOR_EMAIL = ''] = author.split(/ <|>/);
  const { seconds, signal } = limits;
  const settings = { cwd: top, seconds, signal, env: { ...env, GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_EDITOR: ':' } };
  const { exitCode, timedOut, output } = await runBounded([...command, ...args], settings);
  if (exitCode === 0) return;
  const ending = timedOut ? `was ended after ${seconds} s` : `exited with ${exitCode ?? 'a signal'}`;
  throw new Error(`${tail(output.replaceAll(top, '.').trim(), 5000)} (the ${name} hook ${ending})`.trim());
}

/**
 * Runs the pre-commit hook on `index`, which has `changes` staged, and gives what the hook changed there. Such hooks
 * stash, format and restore files while the user may be editing them. So this one gets a copy of the files.
 */
export async function runPreCommit(place: Place, index: string, changes: Change[], call: PreCommit): Promise<Change[]> {
  const repo = usersOwn(await openRepo(place));
  if (!(await gitHookCommand(repo.top, 'pre-commit'))) return [];
  return withTempFolder(async (temp) => {
    const limits = { deadline: Date.now() + call.seconds * 1000, signal: call.signal };
    const copy = await copyCheckout(place.root, temp, { ...limits, keepsSources: true });
    const env = { ...(await shareRepository(repo, copy)), GIT_INDEX_FILE: index };
    const inCopy = { ...repo, top: copy.top, env };
    const drafted = await writeTree(repo, index);
    const users = await unstagedIn(repo, index);
    const input = changes.flatMap(({ path, after }) => (after ? `${fromTop(repo, path)}\0` : [])).join('');
    // The commit's files lose the user's lines, so that a hook can format and stage them whole.
    await ask(inCopy, ['checkout-index', '--force', '-z', '--stdin'], { index, input });
    await ask(inCopy, ['update-index', '-q', '--refresh'], { index });
    const usersInCopy = await unstagedIn(inCopy, index);

    const earlier = (await refsOf(place))?.stash;
    const run = (): Promise<void> => runHook({ ...place, root: copy.root }, ['pre-commit'], call, env);
    await run().catch(async (failure) => {
      // A stash entry's second parent holds the index that it was made from.
      const [entry] = (await refsOf(place))?.stash ?? [];
      const isBackup = entry && !earlier?.includes(entry) && (await treeOf(repo, `${entry}^2`)) === drafted;
      if (isBackup) call.onBackup(entry);
      // The formatters of the pre-commit framework fix files and then fail. Their users stage the fixes and try again.
      await ask(inCopy, ['update-index', '--remove', '-z', '--stdin'], { index, input });
      if (isBackup || call.signal.aborted || (await writeTree(repo, index)) === drafted) throw failure;
      await run();
    });

    const staged = await diffTrees(repo, '', [drafted, await writeTree(repo, index)]);
    // A hook that goes to the checkout by its absolute path stages the user's own version of a file.
    const left = staged.some(({ path }) => users.includes(path)) ? await unstagedIn(repo, index) : users;
    const isUsers = (path: string): boolean =>
      usersInCopy.includes(path) || (users.includes(path) && !left.includes(path));
    const swept = staged.map(({ path }) => path).filter(isUsers);
    if (swept.length > 0) throw new Error(`a commit hook staged ${someOf(swept, 5)}, where there is uncommitted work`);
    for (const { path, after } of staged)
      if (after && (await blobOf(repo, after)).includes(temp))
        throw new Error(`a commit hook wrote a temporary path into ${path}`);
    return staged;
  });
}

async function unstagedIn(repo: Repo, index: string): Promise<string[]> {
  const paths = await askList(repo, ['ls-files', '-z', '--modified', '--others', '--exclude-standard'], { index });
  return paths.map((path) => fromFolder(repo, path));
}

/** Links the copy to the user's repository, which has the hook's configuration and LFS objects. Gives the hook's variables. */
async function shareRepository(repo: Repo, copy: Copy): Promise<Repo['env']> {
  const link = join(copy.top, '.git');
  if (!repo.gitDir || !existsSync(link)) throw new Error('the pre-commit hook needs a copy of your home folder');
  rmSync(link, { recursive: true });
  symlinkSync(repo.gitDir, link, 'junction');
  // A submodule's configuration names its folder, and a file system monitor watches only the user's files.
  const namesFolder = await ask(repo, ['config', '--default=', 'core.worktree']);
  const GIT_CONFIG_PARAMETERS = `${process.env.GIT_CONFIG_PARAMETERS ?? ''} 'core.fsmonitor=false'`.trim();
  return { ...copy.env, GIT_CONFIG_PARAMETERS, GIT_WORK_TREE: namesFolder ? copy.top : undefined };
}
