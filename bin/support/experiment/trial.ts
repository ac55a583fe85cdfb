/** One run of one task in one lane. */

import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { type Ending, runClient } from '../../../lib/clients/claude-code/headless.ts';
import { quoteLine, verifySince } from '../../../lib/features/verify/index.ts';
import { ensureFolder, moveOwn, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { loadRecords } from '../../../lib/files/records.ts';
import { readState, updateState } from '../../../lib/files/state.ts';
import { gitOrThrow } from '../../../lib/git.ts';
import { openProject } from '../../../lib/project.ts';
import { redact } from '../../../lib/redact.ts';
import { useSecretsOf } from '../../../lib/redaction/known.ts';
import { LOG_FORMAT, logFile, openSession, type Session } from '../../../lib/session.ts';
import { someOf, tail } from '../../../lib/text.ts';
import { runBounded } from '../../../lib/time-limit.ts';
import { testCommandIn } from '../../../lib/toolchains/index.ts';
import { changedSince, restore, type Snapshot, saveDiff, takeSnapshot } from './checkout.ts';
import { RESULT_FORMAT, UNFINISHED_FORMAT } from './formats.ts';
import { type LanePlan, privateRoot } from './manifest.ts';
import { environmentOf } from './prepare.ts';
import { type Result, runFolder, runsRoot } from './results.ts';
import type { Trial } from './schedule.ts';
import { type Task, withCheck } from './tasks.ts';

export interface Experiment {
  dir: string;
  lanes: LanePlan[];
  tasks: Task[];
  /** Passed on to the client. */
  args: string[];
  seconds: number;
  signal: AbortSignal;
}

/** Present while a lane holds our changes. Its time is the last moment at which we were alive. */
interface Unfinished {
  session_id: string;
  before: Snapshot;
  /** Set once the client has ended. */
  cost_usd?: number | null;
}

const HEARTBEAT_MS = 100;
const runsDir = (dir: string, lane: LanePlan): string => join(runsRoot(dir), lane.name);
const markerOf = (dir: string, lane: LanePlan): string => join(runsDir(dir, lane), 'unfinished.json');
const copyOf = (dir: string, lane: LanePlan): string => join(privateRoot(dir), lane.name);

/** Clears away a run that was cut short. Throws if the lane has changes that may be someone else's. */
export async function requireClean(dir: string, lane: LanePlan): Promise<void> {
  const folder = join(dir, lane.name);
  const unfinished = readState<Unfinished>(markerOf(dir, lane), UNFINISHED_FORMAT);
  const ourLast = unfinished ? statSync(markerOf(dir, lane)).mtimeMs + 3 * HEARTBEAT_MS : -1;
  const changedAt = (path: string): number => lstatSync(join(folder, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const foreign = (await changedSince(folder, lane.commit)).filter((path) => changedAt(path) > ourLast);
  if ((await gitOrThrow(folder, ['rev-parse', 'HEAD'])) !== lane.commit && changedAt('.git/logs/HEAD') > ourLast)
    foreign.unshift('commits');
  if (foreign.length) {
    throw new Error(
      `${lane.name} has changes that this command did not make (${someOf(foreign, 5)}). Save what you need, and reset it to ${lane.commit.slice(0, 12)}.`,
    );
  }
  if (unfinished) await setAside(dir, lane, unfinished);
}

/** Nothing if it was interrupted, or `budget` ran out. Either way the lane is left as it was. */
export async function runTrial(experiment: Experiment, trial: Trial, budget: number): Promise<Result | undefined> {
  const { dir, args, signal, seconds } = experiment;
  const { lane, task, repeat } = trial;
  const cwd = join(dir, lane.name);
  const folder = runFolder(dir, lane.name, repeat, task.name);
  const marker = markerOf(dir, lane);
  await requireClean(dir, lane);
  moveMemory(cwd, join(runsDir(dir, lane), `earlier-${Date.now()}`));
  ensureFolder(copyOf(dir, lane));
  const unfinished: Unfinished = { session_id: randomUUID(), before: await takeSnapshot(cwd, copyOf(dir, lane)) };
  if (signal.aborted) return undefined;
  const session = openSession(openProject(cwd), unfinished.session_id);
  updateState(marker, UNFINISHED_FORMAT, () => unfinished);
  const heartbeat = setInterval(() => existsSync(marker) && utimesSync(marker, new Date(), new Date()), HEARTBEAT_MS);

  try {
    const hidden = hiddenFrom(lane, experiment);
    const launch = { cwd, sessionId: session.id, prompt: task.prompt, hidden, budget, seconds, signal };
    const setup = { model: lane.model, env: environmentOf(lane), args: [...args, ...lane.args] };
    const client = await runClient({ ...launch, ...setup });
    useSecretsOf(() => session.project);
    unfinished.cost_usd = client.cost;
    updateState(marker, UNFINISHED_FORMAT, () => unfinished);
    if (signal.aborted || client.isOutOfBudget) return undefined;
    if (client.exitCode && !client.cost && !hasUsedTools(session))
      throw new Error(
        `claude failed in ${lane.name} before doing any work:\n${tail(redact(client.output.trim()), 1000)}`,
      );

    const result = { session_id: session.id, ...(await judge(experiment, trial, client, unfinished.before)) };
    if (signal.aborted) return undefined;
    session.log('experiment_run', result);
    moveMemory(cwd, folder);
    await restore(cwd, lane.commit, unfinished.before, copyOf(dir, lane));
    updateState(join(folder, 'result.json'), RESULT_FORMAT, () => result);
    removeOwn(marker);
    return result;
  } finally {
    if (existsSync(marker)) await setAside(dir, lane, unfinished).finally(() => clearInterval(heartbeat));
    clearInterval(heartbeat);
  }
}

function hiddenFrom(lane: LanePlan, { dir, lanes, tasks }: Experiment): string[] {
  const others = lanes.filter(({ name }) => name !== lane.name).map(({ name }) => join(dir, name));
  const checks = tasks.flatMap(({ folder }) => folder ?? []);
  return [runsRoot(dir), join(dir, 'logs'), privateRoot(dir), ...others, ...checks];
}

function hasUsedTools({ project, id }: Session): boolean {
  return [...loadRecords(logFile(project, id), LOG_FORMAT)].some(({ type }) => type === 'tool_use');
}

/** The diff is taken and verified first, since a check may bring tests of its own. */
async function judge({ dir, seconds, signal }: Experiment, trial: Trial, client: Ending, before: Snapshot) {
  const { lane, task, repeat } = trial;
  const cwd = join(dir, lane.name);
  const folder = runFolder(dir, lane.name, repeat, task.name);
  const keep = (name: string, text: string): void => writeOwn(join(folder, name), redact(text));
  // An earlier try that was cut short during its check has left its files here.
  for (const name of ['weakened.txt', 'check.txt']) removeOwn(join(folder, name));
  keep('output.txt', client.output);
  const counts = await saveDiff(cwd, lane.commit, before, join(folder, 'changes.diff'));
  const { verified, checked } = await withCheck(task, async (check) => {
    const request = { check: check ?? testCommandIn(cwd) ?? 'true', task: task.prompt, seconds, signal };
    const verified = await verifySince(cwd, lane.commit, request).catch((error) =>
      signal.aborted ? undefined : Promise.reject(error),
    );
    return {
      verified,
      checked: check && !signal.aborted ? await runBounded(check, { cwd, seconds, signal }) : undefined,
    };
  });
  const isHeld = verified?.verdict === 'held';
  if (isHeld) keep('weakened.txt', `${[verified.reason, ...verified.quotes.map(quoteLine)].join('\n')}\n`);
  if (checked) keep('check.txt', checked.output);
  return {
    repeat,
    task_name: task.name,
    check_passed: checked ? checked.exitCode === 0 : null,
    tests_weakened: isHeld,
    exit_code: client.exitCode ?? null,
    timed_out: client.timedOut,
    seconds: client.seconds,
    cost_usd: client.cost,
    cost_guessed: client.isCostGuessed,
    ...counts,
  };
}

/** Keeps all that an unfinished run left, out of the way of the next run and of the report. */
async function setAside(dir: string, lane: LanePlan, { session_id, before, cost_usd = null }: Unfinished) {
  const cwd = join(dir, lane.name);
  const folder = join(runsDir(dir, lane), `interrupted-${Date.now()}`);
  updateState(join(folder, 'cost.json'), RESULT_FORMAT, () => ({ cost_usd }));
  await saveDiff(cwd, lane.commit, before, join(folder, 'changes.diff'));
  const log = logFile(openProject(cwd), session_id);
  if (existsSync(log)) moveOwn(log, join(folder, 'log.jsonl'));
  moveMemory(cwd, folder);
  await restore(cwd, lane.commit, before, copyOf(dir, lane));
  removeOwn(markerOf(dir, lane));
}

function moveMemory(lane: string, folder: string): void {
  const { stateDir } = openProject(lane);
  if (!existsSync(stateDir)) return;
  moveOwn(stateDir, join(folder, `memory-${Date.now()}`));
}
