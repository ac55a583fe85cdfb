/** Runs the repository's own hooks for a commit. */
import { copyFileSync, cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitHookCommand } from '../../git.ts';
import { someOf, tail } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { copyCheckout, withTempFolder } from '../copy/index.ts';
import { type Change, diffTrees } from './changes.ts';
import { copyObjects } from './publish.ts';
import { ask, askList, fromTop, gitPath, openRepo, type Place, usersOwn, writeTree } from './repo.ts';

/** Runs one of the repository's hooks, if it has that one. Throws with the output if it fails. */
export async function runHook(place: Place, [name = '', ...args]: string[], seconds: number, env = {}): Promise<void> {
  const { top } = await openRepo(place);
  const command = await gitHookCommand(top, name);
  if (!command) return;
  const limits = { cwd: top, seconds, env: { ...env, GIT_EDITOR: ':' } };
  const { exitCode, timedOut, output } = await runBounded([...command, ...args], limits);
  if (exitCode === 0) return;
  const ending = timedOut ? `was ended after ${seconds} s` : `exited with ${exitCode ?? 'a signal'}`;
  throw new Error(`${tail(output.replaceAll(`${top}/`, '').trim(), 5000)} (the ${name} hook ${ending})`.trim());
}

/**
 * Runs the pre-commit hook on `index`, and gives the changes that the hook staged. Such hooks stash, format and restore
 * files while the user may be editing them. So this one runs in a copy of the checkout.
 */
export async function runPreCommit(place: Place, index: string, seconds: number): Promise<Change[]> {
  const repo = usersOwn(await openRepo(place));
  if (!(await gitHookCommand(repo.top, 'pre-commit'))) return [];
  return withTempFolder(async (temp) => {
    const copy = await copyCheckout(place.root, temp, Date.now() + seconds * 1000);
    if (!existsSync(join(copy.top, '.git'))) throw new Error('a pre-commit hook in your home repository is not run');
    const inCopy = { ...repo, top: copy.top };
    copyFileSync(index, join(copy.top, '.git', 'index'));
    const hooks = await gitPath(repo, 'hooks');
    if (!existsSync(copy.relocate(hooks)) && existsSync(hooks))
      cpSync(hooks, copy.relocate(hooks), { recursive: true, verbatimSymlinks: true });
    await ask(inCopy, ['config', 'core.hooksPath', copy.relocate(hooks)]);
    await ask(inCopy, ['update-index', '-q', '--refresh']);

    const listUnstaged = () => askList(inCopy, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']);
    const unstaged = new Set(await listUnstaged());
    await runHook({ ...place, root: copy.root }, ['pre-commit'], seconds, copy.env);
    const staged = await diffTrees(inCopy, '', [await writeTree(repo, index), await writeTree(inCopy)]);
    // A plain `git add` stages the user's lines too. lint-staged does not, so the file then still differs.
    for (const path of await listUnstaged()) unstaged.delete(path);
    const swept = staged.map(({ path }) => path).filter((path) => unstaged.has(fromTop(repo, path)));
    if (swept.length > 0) throw new Error(`a commit hook staged ${someOf(swept, 5)}, where there is uncommitted work`);
    await copyObjects(inCopy, repo, staged);
    return staged;
  });
}
