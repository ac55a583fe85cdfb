/** If anyone but Ralph or a worker moves HEAD, the branch or the stash during a task, Ralph changes nothing and pauses. */
import { keep, kept, pathsMovedBetween, type Refs, refsOf, takeSnapshot, undoneIn } from '../../snapshots/index.ts';
import { restartCommand } from '../describe.ts';
import { type Activity, type Run, tasksUnderWay } from '../run.ts';
import { Halt, type Site, type Step, stepsOf, taskAt, update } from './site.ts';

const LONGEST_CALL_MS = 600_000;

function whatMoved({ refs, own_stash = [], agents }: Run, now: Refs | undefined): string | undefined {
  if (!refs) return undefined;
  if (!now) return 'git could not say where HEAD is';
  if (now.branch !== refs.branch) return `the branch changed from ${refs.branch} to ${now.branch}`;
  if (now.commit !== refs.commit) return `HEAD moved from ${short(refs)} to ${short(now)}`;
  // A worker in a worktree shares the stash, and may be between `git stash` and `git stash pop`.
  const isStashing = ({ in_call, ended, seen_at }: Activity): boolean =>
    in_call === 'stash' && !ended && Date.now() - seen_at < LONGEST_CALL_MS;
  if (Object.values(agents).some(isStashing)) return undefined;
  const usersStash = ({ stash }: Refs): string => stash.filter((entry) => !own_stash.includes(entry)).join();
  if (usersStash(now) === usersStash(refs)) return undefined;
  // A commit hook may have popped the entry into its copy of the files. `git stash apply` takes the hash.
  const gone = refs.stash.filter((entry) => !now.stash.includes(entry)).map((entry) => entry.slice(0, 7));
  return `the stash changed${gone.length > 0 ? ` (it no longer has ${gone.join(', ')})` : ''}`;
}

const short = ({ commit }: Refs): string => commit?.slice(0, 7) ?? 'no commit';

/** The files that someone else's move has changed. */
export async function pathsMoved({ run, place }: Site): Promise<Set<string>> {
  const now = await refsOf(place);
  if (!run.refs || !now || !whatMoved(run, now)) return new Set();
  const stash = [...run.refs.stash, ...now.stash.filter((entry) => run.own_stash?.includes(entry))];
  return pathsMovedBetween(place, { ...run.refs, stash }, now);
}

/** Gives the present state. Between tasks anything may move, except the branch of a run that commits. */
export async function haltIfMoved(site: Site): Promise<Refs | undefined> {
  const now = await refsOf(site.place);
  const moved = whatMoved(site.run, now);
  haltIfOffBranch(site.run, now);
  if (moved && tasksUnderWay(site.run).length > 0)
    throw new Halt(`${moved} during ${tasksUnderWay(site.run).join(', ')}. Look over the tree, then type /ralph.`);
  if (moved || !site.run.refs) update(site, (run) => Object.assign(run, { refs: now }));
  return now;
}

function haltIfOffBranch(run: Run, now: Refs | undefined): void {
  if (!run.commit || !run.refs || !now || now.branch === run.refs.branch) return;
  const choice = `Switch back and type /ralph, or start afresh on this branch: ${restartCommand(run)}`;
  throw new Halt(`${whatMoved(run, now)}. ${choice}`);
}

/** The user has typed /ralph, so the run goes on from where git is now. */
export async function acceptMove(site: Site): Promise<void> {
  const { place } = site;
  const refs = await refsOf(place);
  haltIfOffBranch(site.run, refs);
  if (!whatMoved(site.run, refs)) return;
  const moved = await pathsMoved(site);
  const snapshot = await takeSnapshot(place);
  for (const id of tasksUnderWay(site.run)) {
    const steps = stepsOf(site, id);
    const affected = steps.filter(({ path }) => moved.has(path));
    const gone = await undoneIn(place, snapshot, affected);
    // The user may have committed these changes, so they are never taken out of the tree.
    const left = steps.flatMap((step) => {
      if (gone.includes(step)) return [];
      return moved.has(step.path) ? { ...step, isShared: true } : step;
    });
    update(site, (run) => {
      const task = taskAt(run, id);
      const arrived = kept<Step[]>(place.store, task.arrived)?.filter(({ path }) => !moved.has(path));
      task.steps = left.length > 0 ? [keep(place.store, left)] : [];
      task.arrived = arrived && keep(place.store, arrived);
      if (gone.length > 0) retry(run, id);
    });
    if (gone.length > 0) site.notices.push(`Ralph: some of ${id}'s work has left the tree, so it is done again.`);
  }
  update(site, (run) => Object.assign(run, { refs, known: { fingerprint: snapshot, results: {} } }));
}

/** The move took some of the task's work out of the tree, as `git stash` does. That costs it no attempt. */
function retry(run: Run, id: string): void {
  const task = taskAt(run, id);
  for (const worker of run.workers) if (worker.task === id && worker.state !== 'settled') worker.state = 'lost';
  if (task.status !== 'done') return;
  Object.assign(task, { status: 'open', basis: undefined });
  run.conclusions = run.conclusions?.filter((conclusion) => conclusion.task !== id);
}
