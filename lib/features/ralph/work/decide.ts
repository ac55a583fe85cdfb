/** Acts on the user's decision about a held, waiting or blocked task. Its work is found again from its patch. */
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Project } from '../../../project.ts';
import { redact } from '../../../redact.ts';
import { openSession } from '../../../session.ts';
import { type Change, changesByPatch, keep, kept, refsOf, reversed, takeSnapshot } from '../../snapshots/index.ts';
import { end, endingByTasks, needsDecision, type Reply, type Run, unsettled, updateBlocked } from '../run.ts';
import { changeEndedRun, changeRun, hasLiveOwner, ownRun } from '../store.ts';
import { addsSecret } from './attempt.ts';
import { noteChecks } from './checks.ts';
import { conclude } from './conclude.ts';
import { recover } from './settle.ts';
import { atSite, type Site, taskAt, update } from './site.ts';
import { carryIn } from './worktrees.ts';

const COMMIT_HOOK_SECONDS = 300;

/** A task's changes, and whether the run's tree has them now. */
type SavedWork = { changes: Change[]; isInTree: boolean };

/** Without a reply, the task is accepted. Gives what the user is told. */
export async function decide(project: Project, run: Run, id: string, reply?: Reply): Promise<string[]> {
  const session = openSession(project, run.session);
  if (run.ending && ownRun(session))
    throw new Error('The session of this run has started another. Let that end first.');
  // This also keeps a run's own agents from deciding.
  if (run.status === 'active' && (await hasLiveOwner(run)))
    throw new Error('The run is still going. Type any prompt in its session to pause it.');
  if (!run.ending && unsettled(run).length > 0)
    throw new Error('A worker of this run has not been judged yet. Type /ralph to go on, or /ralph stop.');

  if (run.ending) changeEndedRun(project, run, reopen);
  const openIn = ({ tasks }: Run): number => tasks.filter(({ status }) => status === 'open').length;
  try {
    return await atSite(session, COMMIT_HOOK_SECONDS, (site) => actOnDecision(site, id, reply));
  } finally {
    changeRun(session, (latest) => {
      const ending = endingByTasks(latest) ?? run.ending;
      // The tasks that the decision opened get the whole iteration limit.
      if (openIn(latest) > openIn(run)) latest.iterations = 0;
      // A commit that could not be made yet keeps the run open, so that the next try finishes it.
      else if (ending && !latest.conclusions?.length) end(latest, ending);
    });
  }
}

/** An ended run has dropped its snapshots. It comes back paused and with no owner, so that /ralph resumes it. */
function reopen(run: Run): void {
  const dropped = { conclusions: undefined, committing: undefined, calls: undefined, checking: null };
  Object.assign(run, dropped, { status: 'paused', orphaned: true, ending: undefined, halted: undefined });
  for (const worker of run.workers) worker.state = 'settled';
  for (const task of run.tasks.filter(({ status }) => status === 'open'))
    Object.assign(task, { start: undefined, steps: undefined, arrived: undefined });
}

async function actOnDecision(site: Site, id: string, reply: Reply | undefined): Promise<void> {
  const branch = site.run.commit && site.run.refs?.branch;
  if (branch && branch !== (await refsOf(site.place))?.branch)
    throw new Error(`The run commits on ${branch}. Switch to that branch first.`);
  const wasPending = site.run.conclusions?.some(({ task }) => task === id);
  await recover(site, true);
  const task = taskAt(site.run, id);
  if (wasPending && task.status === 'done') return;
  if (!needsDecision(task)) throw new Error(`${id} is ${task.status}, and needs no decision. ${task.failure ?? ''}`);

  const snapshot = await takeSnapshot(site.place);
  const work = await savedWork(site, id, snapshot);
  await (reply ? sendBack(site, id, reply, work) : accept(site, id, snapshot, work));
}

/** Nothing if the patch fits neither way. The user may have applied or reverted it by hand. */
async function savedWork({ session, run, place }: Site, id: string, snapshot: string): Promise<SavedWork | undefined> {
  const { patch, steps } = taskAt(run, id);
  if (!patch) return { changes: [], isInTree: true };
  const file = resolve(session.project.root, patch);
  if (!existsSync(file)) throw new Error(`The changes of ${id} were saved in ${patch}, which is gone.`);
  for (const isInTree of steps?.length ? [true, false] : [false, true]) {
    const changes = await changesByPatch(place, snapshot, readFileSync(file), isInTree);
    if (changes.length > 0) return { changes: isInTree ? reversed(changes) : changes, isInTree };
  }
  return undefined;
}

async function accept(site: Site, id: string, snapshot: string, work: SavedWork | undefined): Promise<void> {
  const { place, run } = site;
  const { patch, steps, files } = taskAt(run, id);
  const refusal = (cause: string | undefined): Error =>
    new Error(`${id} was not accepted, and nothing changed: ${cause}. Reject it, or take what you need from ${patch}.`);
  // Work that was left in the tree, and edited there since, only needs its tick.
  if (!work && (run.commit || !steps?.length)) throw refusal('its changes conflict with later ones');
  if (run.commit && work && (await addsSecret(site, work.changes)))
    throw refusal('its commit would add a known secret');
  const obstacle = work?.isInTree === false && (await carryIn(site, work.changes, id));
  if (obstacle) throw refusal(obstacle);

  await noteChecks(site, await takeSnapshot(place), new Map());
  const changes = kept<Change[]>(place.store, taskAt(site.run, id).arrived) ?? work?.changes ?? [];
  const fields = { steps: [keep(place.store, changes)], start: { snapshot, failing: [] }, arrived: undefined };
  update(site, (latest) => Object.assign(taskAt(latest, id), fields));
  await conclude(site, [], new Map([[id, { kind: 'unverified', reason: 'You accepted it.' }]]));
  if (!work) update(site, (latest) => Object.assign(taskAt(latest, id), { files }));
}

/** Rejected work leaves the tree. Work that waited for an answer stays, and is judged with the next attempt. */
async function sendBack(site: Site, id: string, reply: Reply, work: SavedWork | undefined): Promise<void> {
  const { patch, steps } = taskAt(site.run, id);
  let inTree = work?.isInTree ? work.changes : [];
  if (reply.kind === 'reject' && inTree.length > 0) {
    const obstacle = await carryIn(site, reversed(inTree));
    if (obstacle) throw new Error(`${id} was not rejected, and nothing changed: ${obstacle}.`);
    site.notices.push(`The changes of ${id} were taken out of the tree. They are saved in ${patch}.`);
    inTree = [];
  }
  const isStuck = !work && Boolean(steps?.length);
  if (isStuck) site.notices.push(`The changes of ${id} stay in the tree, because the same lines were edited since.`);
  update(site, (run) => {
    const task = taskAt(run, id);
    const question = task.status === 'waiting' ? `\n(${task.failure})` : '';
    const saved = inTree.length > 0 || isStuck ? undefined : patch;
    task.replies = [...(task.replies ?? []), { ...reply, text: redact(reply.text) + question, patch: saved }];
    task.steps = inTree.length > 0 ? [keep(site.place.store, inTree)] : undefined;
    Object.assign(task, { status: 'open', failures: 0, failure: undefined, start: undefined, patch: undefined });
    Object.assign(task, { runs: undefined, files: undefined, sent_back: undefined });
    updateBlocked(run.tasks);
  });
  site.notices.push(`${id} is open again, and its next worker gets your words.`);
}
