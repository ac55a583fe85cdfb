/** Runs checkers in a detached process, which outlives the event that asked for the run. */
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, now, type ProcessId, processId } from '../../processes.ts';
import { installDir, type Lane, libraryDir, openProject } from '../../project.ts';
import { type Memo, openSession, type Session } from '../../session.ts';
import type { Job } from './checker.ts';
import { idOf, type Result, runChecker } from './run.ts';

type Purpose = 'baseline' | 'check';

/** One agent's runs of one job. The latest result for each purpose is kept until it is taken. */
export interface Queue extends Partial<Record<Purpose, Result>> {
  due: Purpose[];
  /** It clears this when nothing more is due, so one that is set and not running was killed. */
  worker?: ProcessId;
}

const POLL_MS = 10;

export const queueOf = (job: Job, session: Session): Memo<Queue> =>
  session.memo<Queue>(`runs-${idOf(job)}-${job.agent}`, { due: [] });

/** What all agents of the session know of a job. */
interface Health {
  /** Why it is not run again. */
  offBecause?: string;
  /** How long its last run took, and when the one in progress started. */
  milliseconds?: number;
  startedAt?: number;
}

export const healthOf = (job: Job, session: Session): Memo<Health> => session.memo(`health-${idOf(job)}`, {});

/** How long a run is likely to take, or 0 if that is unknown. */
export function expectedMs(job: Job, session: Session): number {
  const { milliseconds = 0, startedAt = Date.now() } = healthOf(job, session).read();
  return Math.max(milliseconds, Date.now() - startedAt);
}

export const isBusy = ({ worker }: Queue): boolean => worker !== undefined && isRunning(worker, false);

export function requestRun(purpose: Purpose, job: Job, session: Session): void {
  if (healthOf(job, session).read().offBecause) return;
  queueOf(job, session).update((queue) => ({
    due: [...new Set([...queue.due, purpose])],
    worker: isBusy(queue) ? queue.worker : startWorker(job, session),
  }));
}

/** The queue once its runs have ended, or at `deadline`, which is on the clock of `now`. */
export async function awaitRuns(job: Job, session: Session, deadline: number): Promise<Queue> {
  const memo = queueOf(job, session);
  const queue = memo.read();
  while (isBusy(queue) && now() < deadline) await sleep(POLL_MS);
  return memo.read();
}

/** Loads this file from a cached bundle, as the `hookline` command loads its own. */
const WORKER = `const [install, launcher, file, order] = process.argv.slice(1);
if (install) globalThis[Symbol.for('hookline.install')] = install;
require(launcher).loadersOf([file]).then(([load]) => load()).then(({ work }) => work(JSON.parse(order)));`;

function startWorker(job: Job, { id, project: { root, lane } }: Session): ProcessId {
  const order = JSON.stringify({ job, id, root, lane });
  const install = installDir === libraryDir ? '' : installDir;
  const args = ['-e', WORKER, install, join(libraryDir, 'lib', 'launch.cjs'), import.meta.filename, order];
  const options = { cwd: root, detached: true, stdio: 'ignore', windowsHide: true } as const;
  const { pid = 0 } = spawn(process.execPath, args, options);
  return processId(pid);
}

/** The detached process. It does the runs that are due, and ends. */
export async function work({ job, id, root, lane }: Order): Promise<void> {
  const session = openSession(openProject(root, lane ?? null), id);
  const memo = queueOf(job, session);
  const health = healthOf(job, session);
  for (let purpose = takeNext(memo); purpose; purpose = takeNext(memo)) {
    if (health.read().offBecause) continue;
    const startedAt = Date.now();
    health.update(() => ({ startedAt }));
    const result = await runChecker(job, session.project);
    // The session may have ended and removed its memos.
    if (!memo.read().worker) return;
    const isHopeless = purpose === 'baseline' && 'reason' in result && result.isLasting;
    const ending = { startedAt: undefined, milliseconds: Date.now() - startedAt };
    health.update(() => (isHopeless ? { ...ending, offBecause: result.reason } : ending));
    memo.update(({ due }) => ({ due, [purpose]: result }));
  }
}

type Order = { job: Job; id: string; root: string; lane?: Lane };

function takeNext(memo: Memo<Queue>): Purpose | undefined {
  let next: Purpose | undefined;
  memo.update(({ worker, due: [first, ...due] }) => {
    next = first;
    return worker && { due, worker: first && worker };
  });
  return next;
}
