/** Before a worker starts: what the tree holds, and which of the task's checks fail on it. */
import { redact } from '../../../redact.ts';
import type { Session } from '../../../session.ts';
import { someOf } from '../../../text.ts';
import { takeSnapshot } from '../../snapshots/index.ts';
import { treeAt } from '../delegation.ts';
import { checksOf, type Run, running, taskOf, unsettled } from '../run.ts';
import { changeRun } from '../store.ts';
import { type Failures, failureOf, noteChecks } from './checks.ts';
import { type Rules, settleAll } from './settle.ts';
import { atSite, checksFor, type Site, taskAt, update, workBetween } from './site.ts';

/** Tries the default check when a run starts. */
export const tryDefaultCheck = (session: Session, seconds: number): Promise<string[]> =>
  atSite(session, seconds, takeBaseline);

/** `call` launches the worker, from `cwd`. Gives the notices of earlier workers that were still to be settled. */
export async function beforeLaunch(session: Session, call: string, cwd: string, rules: Rules): Promise<string[]> {
  try {
    return await atSite(session, rules.seconds, async (site) => {
      await settleAll(site, rules);
      followMainThread(site, cwd);
      await takeBaseline(site);
    });
  } finally {
    changeRun(session, (run) => release(run, call));
  }
}

/** After EnterWorktree the work is in another tree, and the attempts so far stay behind. */
function followMainThread(site: Site, cwd: string): void {
  const { root } = site.session.project;
  const tree = treeAt(root, cwd);
  const former = site.run.tree ?? root;
  if (tree === former || unsettled(site.run).some(({ waiting }) => !waiting)) return;
  const done = site.run.tasks.flatMap(({ id, status, steps }) => (status === 'done' && steps?.length ? id : []));
  const left = `The work of ${someOf(done, 10)} was done in ${former}, and is not carried over.`;
  site.place = { ...site.place, root: tree };
  update(site, (run) => {
    Object.assign(run, {
      tree: tree === root ? undefined : tree,
      known: { fingerprint: '', results: {} },
      refs: undefined,
    });
    if (done.length > 0) run.warnings = [...(run.warnings ?? []), left];
    for (const task of run.tasks) Object.assign(task, { start: undefined, steps: undefined });
  });
  if (done.length > 0) site.notices.push(`Ralph now works in ${tree}. ${left}`);
}

/** It covers every launch that is waiting, because once the first of them is editing it is too late. */
async function takeBaseline(site: Site): Promise<void> {
  const { run, place } = site;
  const snapshot = await takeSnapshot(place);
  const isUnchanged = (await workBetween(site, run.known.fingerprint, snapshot))?.length === 0;
  // An ignored file, such as an installed package, may have fixed a failure since.
  const passed = Object.keys(run.known.results).filter((check) => isUnchanged && run.known.results[check]);
  const waiting = running(run).flatMap(({ waiting, task }) => (waiting && task) || []);
  const wanted = waiting.flatMap((id) =>
    checksFor(site, id).filter((check) => taskAt(run, id).start?.failing.includes(redact(check)) ?? true),
  );
  const failures: Failures = new Map();
  for (const check of new Set([wanted, run.default_check ?? []].flat()))
    if (!passed.includes(redact(check))) failures.set(check, await failureOf(site, check));
  await noteChecks(site, snapshot, failures, passed);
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
  const having = (result: boolean): string[] => checksOf(run, task).filter((check) => results[check] === result);
  task.start ??= { snapshot: fingerprint, commit: run.refs?.commit, passing: having(true), failing: having(false) };
  task.start.failing = task.start.failing.filter((check) => !results[check]);
}
