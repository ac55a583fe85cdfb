/** Acts on the user's decision about a held, waiting or blocked task. Its work is found again from its patch. */
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { git } from '../../../git.ts';
import type { Project } from '../../../project.ts';
import { redact } from '../../../redact.ts';
import { openSession } from '../../../session.ts';
import { someOf } from '../../../text.ts';
import { type Change, keep, kept, type PatchState, refsOf, stateOfPatch, takeSnapshot } from '../../snapshots/index.ts';
import { end, endingByTasks, needsDecision, type Reply, type Run, unsettled, updateBlocked } from '../run.ts';
import { changeEndedRun, changeRun, hasLiveOwner, ownRun } from '../store.ts';
import { addsSecret } from './attempt.ts';
import { noteChecks } from './checks.ts';
import { conclude } from './conclude.ts';
import { recover } from './settle.ts';
import { atSite, type Site, taskAt, update } from './site.ts';
import { carryIn, takeOut } from './worktrees.ts';

const COMMIT_HOOK_SECONDS = 300;

const NO_WORK: PatchState = { missing: [], present: [], edited: [] };

/** Without a reply, the task is accepted. With `asIs`, its patch is left aside. */
export type Decision = { reply?: Reply; asIs?: boolean };

/** Gives what the user is told. */
export async function decide(project: Project, run: Run, id: string, decision: Decision): Promise<string[]> {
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
    return await atSite(session, COMMIT_HOOK_SECONDS, (site) => actOnDecision(site, id, decision));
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

async function actOnDecision(site: Site, id: string, { reply, asIs }: Decision): Promise<void> {
  await followMerge(site);
  const wasPending = site.run.conclusions?.some(({ task }) => task === id);
  await recover(site, true);
  const task = taskAt(site.run, id);
  if (wasPending && task.status === 'done') return;
  if (reply && task.status === 'open') return addReply(site, id, reply);
  if (!needsDecision(task)) throw new Error(`${id} is ${task.status}, and needs no decision. ${task.failure ?? ''}`);

  const snapshot = await takeSnapshot(site.place);
  const file = task.patch && resolve(site.session.project.root, task.patch);
  if (file && !asIs && !existsSync(file)) throw new Error(`The patch of ${id} is gone: ${task.patch}`);
  const work = file && !asIs ? await stateOfPatch(site.place, snapshot, readFileSync(file)) : NO_WORK;
  await (reply ? sendBack(site, id, reply, work) : accept(site, id, snapshot, work));
}

/** A run that commits goes on from the present branch once its own is merged there, or deleted. */
async function followMerge(site: Site): Promise<void> {
  const branch = site.run.commit && site.run.refs?.branch;
  const refs = await refsOf(site.place);
  if (!branch || branch === refs?.branch) return;
  if (await git(site.place.root, ['branch', '--list', '--no-merged', 'HEAD', branch]))
    throw new Error(`The run commits on ${branch}. Switch to that branch first, or merge it.`);
  update(site, (run) => Object.assign(run, { refs, branch: run.branch && refs?.branch }));
}

/** The user may have applied, edited or undone some of the work. Their version is never changed. */
async function accept(site: Site, id: string, snapshot: string, work: PatchState): Promise<void> {
  const { missing, present, edited } = work;
  const { place, run } = site;
  const { patch, steps, files, status } = taskAt(run, id);
  const refusal = (cause: string): Error =>
    new Error(
      `${id} was not accepted, and nothing changed: ${cause}. Take what you need from ${patch}, and add --as-is.`,
    );
  const isInTree = Boolean(steps?.length) || present.length > 0;
  const differing = [...edited, ...(isInTree ? missing.map(({ path }) => path) : [])];
  // Work that is in the tree needs only its tick, unless it is to be committed.
  if (differing.length > 0 && (run.commit || !isInTree))
    throw refusal(`its changes do not fit ${someOf(differing, 5)}`);
  if (run.commit && (await addsSecret(site, [...missing, ...present])))
    throw refusal('its commit would add a known secret');
  const obstacle = !isInTree && (await carryIn(site, missing, id));
  if (obstacle) throw refusal(obstacle);

  await noteChecks(site, await takeSnapshot(place), new Map());
  const changes = kept<Change[]>(place.store, taskAt(site.run, id).arrived) ?? present;
  const fields = { steps: [keep(place.store, changes)], start: { snapshot, failing: [] }, arrived: undefined };
  update(site, (latest) => Object.assign(taskAt(latest, id), fields, { accepted: true }));
  const reason = `It was ${status}, and you accepted it with no check.`;
  await conclude(site, [], new Map([[id, { kind: 'unverified', reason }]]));
  update(site, (latest) => Object.assign(taskAt(latest, id), { files }));
  if (differing.length > 0) site.notices.push(`Your version of ${someOf(differing, 5)} stays.`);
}

/** Rejected work leaves the tree. Work that waited for an answer stays, and is judged with the next attempt. */
async function sendBack(site: Site, id: string, reply: Reply, { present, edited }: PatchState): Promise<void> {
  const { patch, steps, status, failure } = taskAt(site.run, id);
  const staying = reply.kind === 'answer' ? present : [];
  if (reply.kind === 'reject' && present.length > 0) {
    const obstacle = await takeOut(site, present);
    if (obstacle) throw new Error(`${id} was not rejected, and nothing changed: ${obstacle}.`);
    site.notices.push(`The changes of ${id} were taken out of the tree. They are saved in ${patch}`);
  }
  if (edited.length > 0 && (steps?.length || present.length > 0))
    site.notices.push(`Check ${someOf(edited, 5)}: the lines of ${id} were edited since, so they stay as they are.`);
  update(site, (run) => {
    const task = Object.assign(taskAt(run, id), { status: 'open', failures: 0, failure: undefined, start: undefined });
    Object.assign(task, { patch: undefined, runs: undefined, files: undefined, sent_back: undefined });
    task.steps = staying.length > 0 ? [keep(site.place.store, staying)] : undefined;
    updateBlocked(run.tasks);
  });
  const text = status === 'waiting' ? `${reply.text}\n(${failure})` : reply.text;
  addReply(site, id, { ...reply, text, patch: staying.length > 0 ? undefined : patch });
}

function addReply(site: Site, id: string, reply: Reply): void {
  const replies = [...(taskAt(site.run, id).replies ?? []), { ...reply, text: redact(reply.text) }];
  update(site, (run) => Object.assign(taskAt(run, id), { replies }));
  site.notices.push(`${id} is open, and its next worker gets your words.`);
}
