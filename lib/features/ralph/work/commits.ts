/** `--commit`: one commit for each completed task. */
import { basename, dirname } from 'node:path';
import { git, gitHead } from '../../../git.ts';
import { redact } from '../../../redact.ts';
import { oneLine, someOf, tail } from '../../../text.ts';
import { errorMessage } from '../../../values.ts';
import { commitChanges, uncommittedIn } from '../../snapshots/index.ts';
import { tick } from '../task-list.ts';
import { changePath, type Site, type Step, stepsOf, taskAt, update } from './site.ts';

/** Goes to the list's branch, which is made if it is new, and gives the way back. Throws if no commit could be made. */
export async function prepareCommits(
  root: string,
  branch: string | undefined,
): Promise<(() => Promise<unknown>) | undefined> {
  const head = await gitHead(root);
  if (!head) throw new Error('--commit needs a git repository.');
  if (!(await git(root, ['var', 'GIT_COMMITTER_IDENT'])))
    throw new Error("--commit needs git's user.name and user.email.");
  if (!branch || branch === head.branch) return undefined;
  const isValid =
    !branch.startsWith('-') && (await git(root, ['check-ref-format', `refs/heads/${branch}`])) !== undefined;
  if (!isValid) throw new Error(`The list's branchName, "${oneLine(branch, 100)}", is not a valid branch name.`);
  const exists = await git(root, ['rev-parse', '--verify', `refs/heads/${branch}`]);
  // Git would otherwise replace an ignored file, such as .env, that the branch tracks.
  const switchTo = (...target: string[]): Promise<unknown> =>
    git(root, ['switch', '--no-overwrite-ignore', ...target], { throws: true, timeoutSeconds: 45 });
  await switchTo(...(exists ? [] : ['--create']), branch);
  return () => (head.branch === 'HEAD' ? switchTo('--detach', '-') : switchTo(head.branch));
}

/** Gives what the user is told. Changes that could not be committed stay in the tree. */
export async function commitTask(site: Site, id: string): Promise<string> {
  const steps = stepsOf(site, id);
  const isOurs = ({ repo, isOpaque }: Step): boolean => repo === '' && !isOpaque;
  const left = [...new Set(steps.filter((step) => !isOurs(step)).map(({ repo, path }) => repo || path))];
  let commit: string | undefined;
  let uncommitted = left.length ? `${someOf(left, 5)} (too large, or in another repository)` : undefined;
  try {
    commit = await makeCommit(site, id, steps.filter(isOurs));
  } catch (error) {
    uncommitted = tail(oneLine(redact(errorMessage(error))), 400);
  }
  update(site, (run) => Object.assign(taskAt(run, id), { commit, uncommitted }));
  const missing = site.run.tasks.flatMap((other) => (other.id !== id && other.uncommitted ? other.id : []));
  const lack =
    missing.length > 0 && `The commit lacks what was left uncommitted of ${someOf(missing, 5)}, and may need it.`;
  const notes = [
    commit && `Committed as ${commit}.`,
    commit && lack,
    commit && (await noteByproducts(site, steps)),
    uncommitted && `Left in the tree, not committed: ${uncommitted}`,
  ];
  return notes.filter(Boolean).join(' ');
}

/** A check's output may be junk, or a lockfile that the commit needs. Only the user can tell, so each is named once. */
async function noteByproducts(site: Site, steps: Step[]): Promise<string | false> {
  const { litter = [], rewritten = [], byproducts: told = [], known } = site.run;
  const written = new Set([...litter, ...rewritten]);
  for (const { path } of steps) written.delete(path);
  const uncommitted = written.size > 0 ? await uncommittedIn(site.place, known.fingerprint) : [];
  const byproducts = uncommitted.map(({ path }) => path).filter((path) => written.has(path));
  update(site, (run) => {
    run.byproducts = byproducts;
    run.rewritten = rewritten.filter((path) => written.has(path));
  });
  const untold = byproducts.filter((path) => !told.includes(path));
  return untold.length > 0 && `It lacks what a check wrote to ${someOf(untold, 5)}.`;
}

async function makeCommit(
  { session, run, originals, place, seconds }: Site,
  id: string,
  changes: Step[],
): Promise<string | undefined> {
  const { key, basis, earned, start } = taskAt(run, id);
  const { title } = taskAt(originals, id);
  if (earned) throw new Error("its changes cannot be told from the user's");
  if (run.branch && !run.tree && (await gitHead(place.root))?.branch !== run.branch)
    throw new Error(`the checkout is no longer on ${run.branch}`);
  const message = `${oneLine(title, 72)}\n\nRalph task ${id} of ${run.file}, ${basis === 'check' ? 'verified' : 'unverified'}.\n`;
  // The tick is made again on the committed list, because the user's copy may hold other edits.
  const rewrite = {
    path: changePath(session.project.root, run.file),
    edit: (copy: string) => tick(dirname(copy), basename(copy), key, true).catch(() => false),
  };
  return commitChanges(place, { message, changes, start: start?.snapshot, rewrite, seconds });
}
