/** Acts on verdicts: in the run, the user's list, the repository and the log. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { projectPath } from '../../../files/folders.cjs';
import { writeOwn } from '../../../files/own.cjs';
import { redact } from '../../../redact.ts';
import { oneLine, safeName, tail } from '../../../text.ts';
import { errorMessage } from '../../../values.ts';
import { keep, patchOf, reversed, takeSnapshot } from '../../snapshots/index.ts';
import {
  activityOf,
  applyVerdict,
  checksOf,
  completes,
  MAX_ATTEMPTS,
  type Run,
  type Task,
  unfinishedBeside,
  type Verdict,
  type Worker,
} from '../run.ts';
import { patchDir } from '../store.ts';
import { tick } from '../task-list.ts';
import { netOf, type Work } from './attempt.ts';
import { commitTask } from './commits.ts';
import { saveDiscarded } from './discards.ts';
import { type Site, stepsOf, taskAt, update } from './site.ts';
import { carryIn } from './worktrees.ts';

/** Gives a notice for each verdict. `elsewhere` is work that lies in a worktree. */
export async function conclude(
  site: Site,
  workers: Worker[],
  given: Map<string, Verdict>,
  elsewhere?: Work,
): Promise<string[]> {
  const verdicts = [...given].map(([id, verdict]) => ({ id, verdict: aloneIn(site.run, id, verdict, given) }));
  update(site, (run) => {
    for (const worker of run.workers.filter(({ call }) => workers.some((each) => each.call === call))) {
      worker.state = 'settled';
      Object.assign(activityOf(run, worker) ?? {}, { report: undefined, files: undefined, spans: undefined });
    }
    for (const { id, verdict } of verdicts) applyVerdict(run, taskAt(run, id), verdict);
  });
  for (const { id, verdict } of verdicts) if (completes(verdict)) disown(site, id);

  const notices = workers
    .filter(({ task, http_status }) => task && http_status)
    .map(
      ({ task, http_status }) =>
        `Ralph: an API error (${http_status}) ended the worker on ${task}. It costs the task no attempt.`,
    );
  for (const { id, verdict } of verdicts) {
    const { status } = taskAt(site.run, id);
    const notes = [await updateList(site, id)];
    // The changes that are taken out of the tree take their discarding with them.
    const isTakenOut = site.run.commit && (status === 'held' || status === 'blocked');
    if (!isTakenOut) notes.push(await saveDiscarded(site, id));
    if (status === 'done' && site.run.commit) notes.push(await commitTask(site, id));
    if (status === 'held' || status === 'blocked') notes.push(await setAside(site, id, elsewhere));
    log(site, taskAt(site.run, id), verdict);
    const lines = [`Ralph: ${id} ${told(taskAt(site.run, id), verdict)}`, ...notes];
    notices.push(lines.filter(Boolean).join('\n'));
  }
  return notices;
}

/** A commit leaves out the unfinished work that was in the tree, so the pass was not seen on what it holds. */
function aloneIn(run: Run, id: string, verdict: Verdict, all: Map<string, Verdict>): Verdict {
  if (!run.commit || verdict.kind !== 'verified') return verdict;
  const other = unfinishedBeside(run, id).find(
    (task) => !completes(all.get(task.id) ?? { kind: 'not_done', reason: '' }),
  );
  return other
    ? { kind: 'unverified', reason: `it was checked with ${other.id}'s unfinished changes in the tree` }
    : verdict;
}

/** What a completed task changed or mended is no longer another's, to be credited with or to take out of the tree. */
function disown(site: Site, id: string): void {
  const accepted = new Set(stepsOf(site, id).map(({ path, after }) => `${path} ${after?.id}`));
  update(site, (run) => {
    const passed = checksOf(run, taskAt(run, id));
    for (const other of run.tasks.filter(({ status }) => status !== 'done')) {
      if (other.start) other.start.failing = other.start.failing.filter((check) => !passed.includes(check));
      const steps = stepsOf(site, other.id);
      const own = steps.filter(({ path, after, isShared }) => !isShared || !accepted.has(`${path} ${after?.id}`));
      if (own.length < steps.length) other.steps = own.length ? [keep(site.place.store, own)] : [];
    }
  });
}

/** A box that the worker ticked for a task that is not done is cleared again. */
async function updateList({ session, run, place }: Site, id: string): Promise<string> {
  const { key, status } = taskAt(run, id);
  const isDone = status === 'done';
  const { root } = session.project;
  try {
    const isFound = await tick(root, run.file, key, isDone);
    if (place.root !== root && existsSync(resolve(place.root, run.file))) await tick(place.root, run.file, key, isDone);
    return isFound || !isDone ? '' : `It is no longer in ${run.file}, so nothing was ticked.`;
  } catch (error) {
    return `${run.file} could not be updated: ${errorMessage(error)}`;
  }
}

/** Saves a task's changes as a patch. With `--commit` they then leave the tree, so that no later task builds on them. */
async function setAside(site: Site, id: string, elsewhere?: Work): Promise<string> {
  const { place, run, session } = site;
  const steps = stepsOf(site, id);
  const snapshot = await takeSnapshot(place);
  const work = elsewhere ?? { place, snapshot, steps };
  const contents = await patchOf(work.place, (await netOf(work)).changes);
  if (contents.length === 0) return '';
  const file = join(patchDir(session.project, run), `${safeName(id)}.patch`);
  writeOwn(file, contents);
  const patch = projectPath(session.project.root, file);
  update(site, (latest) => Object.assign(taskAt(latest, id), { patch }));

  const saved = `Its changes are saved in ${patch}`;
  if (steps.length === 0) return `${saved}, and are not in the tree.`;
  if (!run.commit) return `${saved}, and are still in the tree.`;
  const undone = await carryIn(site, snapshot, reversed(steps.filter(({ isOpaque }) => !isOpaque)));
  if (typeof undone === 'string') return `${saved}. They are still in the tree, because ${undone}.`;
  const fingerprint = await takeSnapshot(place);
  update(site, (latest) => {
    Object.assign(taskAt(latest, id), { steps: [], discarded: undefined });
    latest.known = { fingerprint, results: {} };
  });
  return `${saved}, and were taken out of the tree.`;
}

function told({ status, failures }: Task, { kind, reason }: Verdict): string {
  if (kind === 'verified') return `passed its check and is verified: ${reason}.`;
  if (kind === 'unverified') return `is done, unverified: ${redact(reason)}.`;
  if (kind === 'sent_back') return `is sent back. ${redact(reason)}`;
  if (kind === 'held') return `is held for review, and not ticked. ${redact(reason)}`;
  const why = tail(redact(reason).split('\n').at(-1) ?? '', 200);
  return `failed attempt ${failures} of ${MAX_ATTEMPTS}${status === 'blocked' ? ' and is blocked' : ''}. ${why}`;
}

function log({ session, run }: Site, task: Task, { kind, reason }: Verdict): void {
  session.log('ralph_verdict', {
    file: run.file,
    task: task.id,
    verdict: task.status === 'blocked' ? 'blocked' : kind,
    summary: oneLine(redact(reason), 500),
    failures: task.failures,
    remaining: run.tasks.filter(({ status }) => status !== 'done').length,
    commit: task.commit,
    patch: task.patch,
  });
}
