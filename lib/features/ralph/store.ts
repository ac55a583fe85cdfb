/** Runs on disk: one file named for the session that owns it, which moves to `ended/` when the run is over. */

import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Format } from '../../files/format.ts';
import { withLock } from '../../files/lock.ts';
import { moveOwn, removeOwn, writeOwn } from '../../files/own.cjs';
import { loadRecords } from '../../files/records.ts';
import { readState, stateIds } from '../../files/state.ts';
import { clientProcess, isAlive, isRunning } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { redact, redactDeep } from '../../redact.ts';
import { LOG_FORMAT, logFile, type Session } from '../../session.ts';
import { compareTimes, isSafeName, shortHash } from '../../text.ts';
import { adopt, deadlineOf, type Run, type Task } from './run.ts';

export const RUN_FORMAT: Format = {
  name: 'Ralph run',
  version: 1,
  schema: () =>
    z.object({
      // It becomes part of a path.
      session: z.string().check(z.refine(isSafeName)),
      client: z.object({}),
      file: z.string(),
      tasks: z.array(z.unknown()),
      workers: z.array(z.unknown()),
      known: z.object({}),
      started_at: z.string(),
      updated_at: z.string(),
    }),
};

const runDir = (project: Project): string => join(project.stateDir, 'ralph');
const runFile = (project: Project, id: string): string => join(runDir(project), `${id}.json`);
const endedDir = (project: Project): string => join(runDir(project), 'ended');
const endedName = (run: Run): string => `${run.started_at.replace(/\W/g, '')}-${run.session}`;
const fileOf = (project: Project, run: Run): string =>
  run.status === 'ended' ? join(endedDir(project), `${endedName(run)}.json`) : runFile(project, run.session);

/** A stored text keeps both of its ends, within this length. */
export const MAX_STORED_CHARS = 3000;

/** It stays the same when another session takes the run over. */
export const runId = (run: Run): string => `${run.started_at.replace(/\W/g, '')}-${shortHash(run.file)}`;
export const snapshotDir = (project: Project, run: Run): string => join(runDir(project), 'snapshots', runId(run));
export const patchDir = (project: Project, run: Run): string => join(runDir(project), 'patches', runId(run));

const readRun = (file: string): Run | undefined => readState<Run>(file, RUN_FORMAT);

function runsIn(folder: string): Run[] {
  const runs = stateIds(folder).flatMap((id) => readRun(join(folder, `${id}.json`)) ?? []);
  return runs.sort((a, b) => compareTimes(b.updated_at, a.updated_at));
}

/** The session's own run, active or paused. */
export const ownRun = ({ project, id }: Session): Run | undefined => readRun(runFile(project, id));

export function activeRun(session: Session): Run | undefined {
  const run = ownRun(session);
  return run?.status === 'active' ? run : undefined;
}

export const openRuns = (project: Project): Run[] => runsIn(runDir(project));
export const endedRuns = (project: Project): Run[] => runsIn(endedDir(project));

/** The open runs, or else the one that ended last. */
export function currentRuns(project: Project): Run[] {
  const open = openRuns(project);
  return open.length > 0 ? open : endedRuns(project).slice(0, 1);
}

/** Of the ended runs, the one that started last. It reads no other. */
export function lastEndedRun(project: Project): Run | undefined {
  const name = stateIds(endedDir(project)).sort().at(-1);
  return name ? readRun(join(endedDir(project), `${name}.json`)) : undefined;
}

export const hasLiveOwner = async (run: Run): Promise<boolean> =>
  !run.orphaned && (await isAlive(run.client, Date.parse(run.updated_at)));

/** The client ends a hook within an hour, so a process that cannot be seen is gone by then. */
export const isBeingChecked = ({ checking, updated_at }: Run): boolean =>
  Boolean(checking && isRunning(checking, Date.now() - Date.parse(updated_at) < 3_600_000));

type Edit<Result> = (run: Run) => Result;

/** Changes a session's run in place, under the lock that all runs share. Nothing happens if it has none. */
export const changeRun = <Result>({ project, id }: Session, change: Edit<Result>): Result | undefined =>
  changeFile(project, runFile(project, id), change);

export const changeEndedRun = (project: Project, ended: Run, change: Edit<void>): void =>
  changeFile(project, fileOf(project, ended), change);

function changeFile<Result>(project: Project, file: string, change: Edit<Result>): Result | undefined {
  if (!existsSync(file)) return undefined;
  return withRuns(project, () => {
    const run = readRun(file);
    if (!run) return undefined;
    const before = JSON.stringify(run);
    const redacted = new Set(run.tasks);
    const result = change(run);
    // At its end the whole run is redacted again, since more secrets may be known by then.
    if (JSON.stringify(run) !== before) save(project, file, run, run.status === 'ended' ? undefined : redacted);
    return result;
  });
}

/** A check may be stored masked, now or once one of its words is a known secret. Checks are fixed at the start, and this shows that one is still the same. */
export const digestOf = (check: string | undefined): string | undefined =>
  check && createHash('sha256').update(check).digest('hex').slice(0, 16);

/** Of several sessions that start one list at once, one gets it, and for the others this throws. */
export async function createRun(session: Session, start: Pick<Run, 'file' | 'tasks'> & Partial<Run>): Promise<Run> {
  const { project, id } = session;
  const owner = { session: id, client: await clientProcess(), transcript: session.transcriptPath };
  const now = new Date().toISOString();
  const times = { started_at: now, updated_at: now, deadline: deadlineOf(start) };
  const counts = { iterations: 0, prompted: false, idle_stops: 0 };
  const known = { fingerprint: '', results: {} };
  const run: Run = { ...start, ...owner, ...times, ...counts, status: 'active', workers: [], agents: {}, known };
  for (const each of [run, ...run.tasks]) each.check_digest = digestOf(each.check);
  withRuns(project, () => {
    const isTaken = openRuns(project).some((other) => other.file === run.file && other.session !== id);
    if (isTaken) throw new Error(`Another live session is running ${run.file}.`);
    save(project, runFile(project, id), run);
  });
  return run;
}

/** Moves a run whose owner is gone to this session. Of two sessions that try at once, one gets it. */
export async function takeOver(session: Session, abandoned: Run): Promise<void> {
  const client = await clientProcess();
  changeRun({ ...session, id: abandoned.session }, (run) => {
    if (run.client.pid === abandoned.client.pid && run.orphaned === abandoned.orphaned) adopt(run, session.id, client);
  });
}

/** Erases a session's runs, and gives a sentence for each thing that stays. A patch may be the only copy of some work. */
export function forgetRuns(project: Project, session: string): string[] {
  const kept: string[] = [];
  for (const run of [...openRuns(project), ...endedRuns(project)]) {
    if (run.session === session) {
      removeOwn(snapshotDir(project, run));
      withRuns(project, () => removeOwn(fileOf(project, run)));
      if (existsSync(patchDir(project, run))) kept.push(`Its Ralph run's patches stay in ${patchDir(project, run)}.`);
    } else if (run.transcript?.includes(session)) {
      kept.push(`The Ralph run on ${run.file} stays, because session ${run.session} took it over.`);
    }
  }
  return kept;
}

export type LoggedVerdict = { file: string; task: string; verdict: string; remaining: number; timestamp: string };

/** The last verdict of each task in the session's log, oldest first. */
export function loggedVerdicts({ project, id }: Session): LoggedVerdict[] {
  if (!existsSync(runDir(project))) return [];
  const last = new Map<string, LoggedVerdict>();
  for (const entry of loadRecords(logFile(project, id), LOG_FORMAT, undefined, (line) =>
    line.includes('"ralph_verdict"'),
  )) {
    if (entry.type !== 'ralph_verdict') continue;
    const key = `${entry.file} ${entry.task}`;
    last.delete(key);
    last.set(key, entry as LoggedVerdict);
  }
  return [...last.values()];
}

const withRuns = <Result>(project: Project, action: () => Result): Result =>
  withLock(join(runDir(project), 'runs'), action);

/** It moves first and writes second, so that a crash in between never leaves two copies. */
function save(project: Project, from: string, run: Run, redacted?: Set<Task>): void {
  const file = fileOf(project, run);
  if (file !== from) moveOwn(from, file);
  const tasks = run.tasks.map((task) => {
    if (redacted?.has(task) && !task.failure) return task;
    const { title, details, failure, reason, runs, replies, check } = task;
    const texts = redactDeep({ title, details, failure, reason, runs, replies }, MAX_STORED_CHARS);
    return { ...task, ...texts, check: check && redact(check) };
  });
  const check = run.check && redact(run.check);
  writeOwn(
    file,
    `${JSON.stringify({ v: RUN_FORMAT.version, ...run, check, tasks, updated_at: new Date().toISOString() })}\n`,
  );
  // A process that is checking still needs the snapshots, and drops them itself.
  if (run.status === 'ended' && !isBeingChecked(run)) removeOwn(snapshotDir(project, run));
}
