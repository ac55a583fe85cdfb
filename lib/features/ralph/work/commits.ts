/** With `--commit`: one commit for each completed task. */
import { basename, dirname } from 'node:path';
import { git, gitHead } from '../../../git.ts';
import { redact } from '../../../redact.ts';
import { oneLine, someOf, tail } from '../../../text.ts';
import { errorMessage } from '../../../values.ts';
import { openGate, ruleAgainstOutput } from '../../permissions/index.ts';
import {
  buildCommit,
  type Change,
  changesBetween,
  isPublished,
  keep,
  kept,
  publishCommit,
  uncommittedIn,
} from '../../snapshots/index.ts';
import { type TaskList, tick } from '../task-list.ts';
import { addsSecret } from './attempt.ts';
import { haltIfMoved } from './moves.ts';
import { changePath, Halt, type Site, type Step, stepsOf, taskAt, update } from './site.ts';
import { carryIn } from './worktrees.ts';

type Reader = () => Promise<TaskList | undefined>;

/** Throws if no commit could be made. If it goes to the run's branch, it gives that branch's own version of the list. */
export async function prepareCommits(root: string, branch: string | undefined, readList: Reader): ReturnType<Reader> {
  const head = await gitHead(root);
  if (!head) throw new Error('--commit needs a git repository.');
  // An older `git update-ref --stdin` does not answer until its input ends.
  const [major = 0, minor = 0] = (await git(root, ['version']))?.match(/\d+/g)?.map(Number) ?? [];
  if (major === 2 && minor < 34) throw new Error('--commit needs git 2.34 or later.');
  if (!(await git(root, ['var', 'GIT_COMMITTER_IDENT'])))
    throw new Error("--commit needs git's user.name and user.email.");
  if (!branch || branch === head.branch) return undefined;
  const isValid =
    !branch.startsWith('-') && (await git(root, ['check-ref-format', `refs/heads/${branch}`])) !== undefined;
  if (!isValid) throw new Error(`"${oneLine(branch, 100)}" is not a valid branch name.`);
  const exists = await git(root, ['rev-parse', '--verify', `refs/heads/${branch}`]);
  // Git would otherwise replace an ignored file, such as .env, that the branch tracks.
  const switchTo = (...target: string[]): Promise<unknown> =>
    git(root, ['switch', '--no-overwrite-ignore', ...target], { throws: true, timeoutSeconds: 45 });
  await switchTo(...(exists ? [] : ['--create']), branch);
  // A start that is refused leaves the checkout as it was.
  return readList().catch(async (error) => {
    const checkout = await switchTo(...(head.branch === 'HEAD' ? ['--detach', '-'] : [head.branch]))
      .then(() => 'The checkout is back where it was.')
      .catch((failure) => `The checkout is still on that branch: ${errorMessage(failure)}`);
    throw new Error(`The list cannot be run on the branch ${branch}. ${errorMessage(error)} ${checkout}`);
  });
}

/** `net` is what the tree still holds of the task's changes. What cannot be committed stays in the tree. */
export async function commitTask(site: Site, id: string, net: Change[]): Promise<void> {
  const paths = new Set(net.map(({ path }) => path));
  const isLitterGone = ({ path, after }: Step): boolean => !after && Boolean(site.run.litter?.includes(path));
  const steps = stepsOf(site, id).filter((step) => paths.has(step.path) && !isLitterGone(step));
  const isOurs = ({ repo, isOpaque }: Step): boolean => repo === '' && !isOpaque;
  const left = [...new Set(steps.filter((step) => !isOurs(step)).map(({ repo, path }) => repo || path))];
  let uncommitted = left.length ? `${someOf(left, 5)} (too large, or in another repository)` : undefined;
  const refs = await haltIfMoved(site);
  let commit: string | undefined;
  try {
    if (!refs) throw new Error('the project is not in a git repository');
    if (site.run.branch && !site.run.tree && refs.branch !== site.run.branch)
      throw new Error(`the checkout is no longer on ${site.run.branch}`);
    commit = await makeCommit(site, id, refs.commit, steps.filter(isOurs));
  } catch (error) {
    const cause = redact(errorMessage(error));
    const rule = ruleAgainstOutput(await openGate(site.session.project), cause, site.place.root);
    uncommitted = rule ? `the cause is left out, as it names a file that ${rule} denies` : tail(oneLine(cause), 400);
    if (uncommitted.includes('the commit-msg hook')) uncommitted += '. The option commitMessage sets the subject.';
    await haltIfMoved(site);
  }
  update(site, (run) => {
    taskAt(run, id).uncommitted = uncommitted;
    run.committing = commit ? { task: id, commit } : undefined;
  });
  if (!commit || !refs) return;

  try {
    await publishCommit(site.place, (await haltIfMoved(site)) ?? refs, commit);
  } catch (error) {
    await haltIfMoved(site);
    throw new Halt(`${id} could not be committed: ${oneLine(errorMessage(error), 300)}. Then type /ralph.`);
  }
  notePublished(site, id, commit);
}

/** A process that was killed may have moved the branch, and not recorded it. */
export async function recoverCommit(site: Site): Promise<void> {
  const { task = '', commit } = site.run.committing ?? {};
  if (commit && (await isPublished(site.place, commit))) notePublished(site, task, commit);
}

function notePublished(site: Site, id: string, commit: string): void {
  update(site, (run) => {
    taskAt(run, id).commit = commit.slice(0, 7);
    Object.assign(run.refs ?? {}, { commit });
    run.committing = undefined;
  });
}

async function makeCommit(site: Site, id: string, parent: string | null, changes: Step[]): Promise<string | undefined> {
  const { session, run, place, seconds, signal } = site;
  const { key, title, basis, earned, snapshot_failure, start } = taskAt(run, id);
  if (earned || snapshot_failure) throw new Error("its changes cannot be told from the user's");

  const fields: Record<string, string> = { '{id}': id, '{title}': oneLine(redact(title), 72) };
  const subject = (run.commit_message ?? '{title}').replace(/\{(id|title)\}/g, (name) => fields[name] ?? name);
  const body = redact(`Ralph task ${id} of ${run.file}, ${basis === 'check' ? 'verified' : 'unverified'}.`);
  // The tick is made again on the committed list, because the user's copy may hold other edits.
  const rewrite = {
    path: changePath(session.project.root, run.file),
    edit: (copy: string) => tick(dirname(copy), basename(copy), key, true).catch(() => false),
  };
  const message = `${subject}\n\n${body}\n`;
  const onBackup = (entry: string): void => {
    update(site, (latest) => Object.assign(latest, { own_stash: [...(latest.own_stash ?? []), entry] }));
    site.notices.push(`Ralph: a commit hook left its backup in the stash, as ${entry.slice(0, 7)}. You can drop it.`);
  };
  const draft = { parent, changes, start: start?.snapshot, message, rewrite, onBackup };
  const made = await buildCommit(place, { ...draft, seconds, signal });
  if (made && (await addsSecret(site, made.byHook))) throw new Error('a commit hook staged a known secret');
  update(site, (latest) => Object.assign(taskAt(latest, id), { by_hook: made && keep(place.store, made.byHook) }));
  return made?.commit;
}

/** The pre-commit hook ran in a copy, so the user's files lack what it formatted. Gives what the user is told. */
export async function applyHookChanges(site: Site, id: string): Promise<string> {
  const { commit, by_hook } = taskAt(site.run, id);
  const changes = (commit && kept<Change[]>(site.place.store, by_hook)) || [];
  const obstacle = changes.length > 0 && (await carryIn(site, changes));
  return obstacle ? `The pre-commit hook's changes are in the commit, but not in your files: ${obstacle}.` : '';
}

/** A change that no call of the worker made may be the user's, or a lockfile that the commit needs. */
export async function commitNote(site: Site, id: string): Promise<string> {
  const { run, place, session } = site;
  const { commit, uncommitted, start } = taskAt(run, id);
  const during = (await changesBetween(place, start?.snapshot, run.known.fingerprint)) ?? [];
  const ofTasks = run.tasks.flatMap((task) => stepsOf(site, task.id)).map(({ path }) => path);
  const known = new Set([...ofTasks, changePath(session.project.root, run.file)]);
  const byOthers = during.map(({ path }) => path).filter((path) => !known.has(path));
  const dirty = byOthers.length > 0 ? await uncommittedIn(place, run.known.fingerprint) : [];
  const lacking = byOthers.filter((path) => dirty.some((change) => change.path === path));
  const notes = [
    commit && `Committed as ${commit}.`,
    commit && lacking.length > 0 && `It lacks what a check or someone else wrote to ${someOf(lacking, 5)}.`,
    uncommitted && `Left in the tree, not committed: ${uncommitted}`,
  ];
  return notes.filter(Boolean).join(' ');
}
