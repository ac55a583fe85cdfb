/** Acts on verdicts: in the run, the user's list, the repository and the log. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { redact } from '../../../redact.ts';
import { oneLine, tail } from '../../../text.ts';
import { errorMessage } from '../../../values.ts';
import { type Change, keep, kept, netOf, runHook } from '../../snapshots/index.ts';
import { attemptsOf, type Conclusion, recordConclusions, type Task, type Verdict, type Worker } from '../run.ts';
import { tick } from '../task-list.ts';
import type { Work } from './attempt.ts';
import { applyHookChanges, commitNote, commitTask } from './commits.ts';
import { haltIfMoved } from './moves.ts';
import { saveDiscarded, setAside } from './patches.ts';
import { type Site, stepsOf, taskAt, update } from './site.ts';

/** Stores the verdicts in one write, and then acts on them. `elsewhere` is work that lies in a worktree. */
export async function conclude(
  site: Site,
  workers: Worker[],
  given: Map<string, Verdict>,
  elsewhere?: Work,
): Promise<void> {
  const { place, snapshot } = elsewhere ?? { place: site.place, snapshot: site.run.known.fingerprint };
  const conclusions: Conclusion[] = [];
  for (const [task, { kind, reason, runs }] of given) {
    const net = await netOf(place, snapshot, elsewhere?.steps ?? stepsOf(site, task));
    const files = net.map(({ path }) => path);
    conclusions.push({ task, kind, reason: redact(reason), runs, files, changes: keep(place.store, net) });
  }
  update(site, (run) => recordConclusions(run, workers, conclusions));
  for (const { task, http_status } of workers.filter(({ task, http_status }) => task && http_status))
    site.notices.push(
      `Ralph: an API error (${http_status}) ended the worker on ${task}. It costs the task no attempt.`,
    );
  await finishConclusions(site);
}

/** Each step can be repeated, so the next event finishes what a killed process began. */
export async function finishConclusions(site: Site): Promise<void> {
  for (const conclusion of site.run.conclusions ?? []) {
    await haltIfMoved(site);
    const notes = await actOn(site, conclusion.task, kept<Change[]>(site.place.store, conclusion.changes) ?? []);
    const task = taskAt(site.run, conclusion.task);
    if (task.snapshot_failure) notes.push(`A snapshot failed: ${oneLine(redact(task.snapshot_failure), 300)}`);
    log(site, task, conclusion);
    site.notices.push(
      [`Ralph: ${task.id} ${told(task, conclusion, attemptsOf(site.run))}`, ...notes].filter(Boolean).join('\n'),
    );
    update(site, (run) => run.conclusions?.shift());
    // Git also ignores how this hook ends.
    if (task.commit) await runHook(site.place, ['post-commit'], site).catch(() => {});
  }
}

/** Gives what the user is told. */
async function actOn(site: Site, id: string, changes: Change[]): Promise<string[]> {
  const { status, commit, accepted } = taskAt(site.run, id);
  // Changes that are taken out of the tree take their discarding with them.
  if (status !== 'open' && status !== 'done')
    return [await updateList(site, id), await setAside(site, id, changes), await saveDiscarded(site, id)];
  const discarded = commit || accepted ? '' : await saveDiscarded(site, id);
  if (status !== 'done' || !site.run.commit) return [discarded, await updateList(site, id)];
  if (!commit) await commitTask(site, id, changes);
  const formatted = await applyHookChanges(site, id);
  return [discarded, await updateList(site, id), await commitNote(site, id), formatted];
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

function told({ status, failures }: Task, { kind, reason }: Verdict, attempts: number): string {
  if (kind === 'verified') return `passed its check and is verified. ${reason}`;
  if (kind === 'unverified') return `is done, unverified. ${reason}`;
  if (kind === 'waiting') return `waits for your decision. ${reason}`;
  if (kind === 'sent_back') return `is sent back. ${reason}`;
  if (kind === 'held') return `is held for review, and not ticked. ${reason}`;
  const why = tail(reason.split('\n').at(-1) ?? '', 200);
  return `failed attempt ${failures} of ${attempts}${status === 'blocked' ? ' and is blocked' : ''}. ${why}`;
}

function log({ session, run }: Site, task: Task, { kind, reason }: Verdict): void {
  session.log('ralph_verdict', {
    file: run.file,
    task: task.id,
    title: session.keepsText ? oneLine(task.title, 100) : undefined,
    verdict: task.status === 'blocked' ? 'blocked' : kind,
    summary: oneLine(reason, 500),
    failures: task.failures,
    remaining: run.tasks.filter(({ status }) => status !== 'done').length,
    commit: task.commit,
    patch: task.patch,
  });
}
