/** Before a worker starts: what the tree holds, and which of the task's checks fail on it. */
import { isMasked, redact } from '../../../redact.ts';
import type { Session } from '../../../session.ts';
import { someOf } from '../../../text.ts';
import { takeSnapshot } from '../../snapshots/index.ts';
import { treeAt } from '../delegation.ts';
import { checksOf, type Run, running, type Task, taskOf, unfinishedBeside, unsettled } from '../run.ts';
import { changeRun } from '../store.ts';
import { afterChecks, failureOf } from './checks.ts';
import { haltIfMoved } from './moves.ts';
import { type Rules, settleAll } from './settle.ts';
import { atSite, checksFor, type Site, taskAt, update, workBetween } from './site.ts';

/** `call` launches the worker, from `cwd`. Gives the notices of earlier workers that were still to be settled. */
export async function beforeLaunch(session: Session, call: string, cwd: string, rules: Rules): Promise<string[]> {
  try {
    return await atSite(session, rules.seconds, async (site) => {
      await settleAll(site, rules);
      followMainThread(site, cwd);
      await takeBaseline(site);
      await haltIfMoved(site);
    });
  } finally {
    changeRun(session, (run) => release(run, call));
  }
}

/** After EnterWorktree the work is in another tree, and what failed in the old one says nothing of it. */
function followMainThread(site: Site, cwd: string): void {
  const { root } = site.session.project;
  const tree = treeAt(root, cwd);
  const former = site.run.tree ?? root;
  if (tree === former || unsettled(site.run).some(({ waiting }) => !waiting)) return;
  const elsewhere = site.run.former_trees?.flatMap(({ tasks }) => tasks) ?? [];
  const tasks = site.run.tasks
    .filter(({ id, status, steps }) => status === 'done' && steps?.length && !elsewhere.includes(id))
    .map(({ id }) => id);
  site.place = { ...site.place, root: tree };
  update(site, (run) => {
    run.tree = tree === root ? undefined : tree;
    run.known = { fingerprint: '', results: {} };
    run.refs = undefined;
    if (tasks.length > 0) run.former_trees = [...(run.former_trees ?? []), { tree: former, tasks }];
    for (const task of run.tasks) {
      if (task.start) task.start.failing = [];
      // Its attempts so far stay behind, so they must not be committed here or count as a change.
      if (task.status !== 'done') task.steps &&= [];
    }
  });
  const left = `The work of ${someOf(tasks, 10)} was done in ${former}, and is not carried over.`;
  if (tasks.length > 0) site.notices.push(`Ralph now works in ${tree}. ${left}`);
}

/** It covers every launch that is waiting, because once the first of them is editing it is too late. */
async function takeBaseline(site: Site): Promise<void> {
  const { known } = site.run;
  const snapshot = await takeSnapshot(site.place);
  const isUnchangedSince = async (earlier?: string): Promise<boolean> =>
    (await workBetween(site, earlier, snapshot))?.length === 0;
  // A failure is what earns "verified", so it is never taken from memory.
  const passes = Object.entries(known.results).filter(([, passed]) => passed);
  const results = Object.fromEntries((await isUnchangedSince(known.fingerprint)) ? passes : []);

  let hasRun = false;
  const untouched: string[] = [];
  for (const task of waitingTasks(site.run)) {
    if (task.start && (await isUnchangedSince(task.left ?? task.start.snapshot))) {
      untouched.push(task.id);
      continue;
    }
    // Someone else may have mended a check since the last attempt.
    const wanted = checksFor(site, task.id).filter((check) => task.start?.failing.includes(redact(check)) ?? true);
    for (const check of wanted) {
      if (isMasked(check) || Object.hasOwn(results, redact(check))) continue;
      results[redact(check)] = (await failureOf(site, check, site.place.root)) === undefined;
      hasRun = true;
    }
  }

  const fingerprint = hasRun ? await afterChecks(site, site.place, snapshot) : snapshot;
  update(site, (run) => {
    run.known = { fingerprint, results };
    for (const id of untouched) taskAt(run, id).left = fingerprint;
  });
}

function waitingTasks(run: Run): Task[] {
  const tasks = running(run).map(({ waiting, task }) => (waiting ? taskOf(run, task) : undefined));
  return tasks.filter((task): task is Task => task?.status === 'open');
}

/** Lets the worker go. Beside a worker that is editing already, it starts from what was known before that one. */
function release(run: Run, call: string): void {
  const worker = run.workers.find((each) => each.call === call);
  if (!worker?.waiting) return;
  worker.waiting = undefined;
  // The hook refuses the launch.
  if (run.halted) worker.state = 'settled';
  const task = taskOf(run, worker.task);
  if (task?.status !== 'open' || run.halted) return;

  const { fingerprint, results } = run.known;
  if (task.start) {
    if (task.left !== fingerprint) task.start.failing = task.start.failing.filter((check) => results[check] !== true);
    return;
  }
  // Another task's unfinished changes may be what broke a check, unless it failed before them too.
  const others = unfinishedBeside(run, task.id);
  const isOwnFailure = (check: string): boolean =>
    results[check] === false && others.every(({ start }) => start?.failing.includes(check));
  const isFirstAttempt = !task.steps && !task.earned && task.failures === 0;
  if (isFirstAttempt) task.start = { snapshot: fingerprint, failing: checksOf(run, task).filter(isOwnFailure) };
}
