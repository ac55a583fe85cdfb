/** One run of the prompt in one lane. */
import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { ensureFolder, moveOwn, ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { readRecords } from '../../../lib/files/records.ts';
import { readState, updateState } from '../../../lib/files/state.ts';
import { openProject } from '../../../lib/project.ts';
import { redact } from '../../../lib/redact.ts';
import { logFile, openSession } from '../../../lib/session.ts';
import { someOf, tail } from '../../../lib/text.ts';
import { runBounded } from '../../../lib/time-limit.ts';
import { changedSince, gitIn, restore, type Snapshot, saveDiff, snapshotOf } from './checkout.ts';

export interface Setup {
  dir: string;
  base: string;
  prompt: string;
  check?: string;
  /** Passed on to the client. */
  args: string[];
  seconds: number;
  signal: AbortSignal;
}

export interface Result {
  session_id: string;
  repeat: number;
  /** `null` without a check. */
  check_passed: boolean | null;
  exit_code: number | null;
  files_changed: number;
}

/** Present while a lane holds our changes. Its time is the last moment at which we were alive. */
interface Unfinished {
  session_id: string;
  before: Snapshot;
}

const HEARTBEAT_MS = 100;
export const runsRoot = ({ dir }: Setup): string => ownFolder(join(dir, 'runs'), '.');
const runsDir = (setup: Setup, lane: string): string => join(runsRoot(setup), lane);
const markerOf = (setup: Setup, lane: string): string => join(runsDir(setup, lane), 'unfinished.json');
export const resultOf = (setup: Setup, lane: string, repeat: number): Result | undefined =>
  readState(join(runsDir(setup, lane), `${repeat}`, 'result.json'));

/** Clears away a run that was cut short. Throws if the lane has changes that may be someone else's. */
export async function requireClean(setup: Setup, lane: string): Promise<void> {
  const folder = join(setup.dir, lane);
  const unfinished = readState<Unfinished>(markerOf(setup, lane));
  const ourLast = unfinished ? statSync(markerOf(setup, lane)).mtimeMs + 3 * HEARTBEAT_MS : -1;
  const changedAt = (path: string): number => lstatSync(join(folder, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const foreign = (await changedSince(folder, setup.base)).filter((path) => changedAt(path) > ourLast);
  if ((await gitIn(folder, ['rev-parse', 'HEAD'])) !== setup.base && changedAt('.git/logs/HEAD') > ourLast)
    foreign.unshift('commits');
  if (foreign.length) {
    throw new Error(
      `${lane} has changes that this command did not make (${someOf(foreign, 5)}). Save what you need, and reset it to ${setup.base.slice(0, 12)}.`,
    );
  }
  if (unfinished) await setAside(setup, lane, unfinished);
}

/** Nothing if it was interrupted. Either way the lane is left at the base commit. */
export async function runTrial(setup: Setup, lane: string, model: string, repeat: number): Promise<Result | undefined> {
  const { base, check, signal, seconds } = setup;
  const cwd = join(setup.dir, lane);
  const folder = join(runsDir(setup, lane), `${repeat}`);
  const marker = markerOf(setup, lane);
  await requireClean(setup, lane);
  moveMemory(cwd, join(runsDir(setup, lane), `earlier-${Date.now()}`));
  const unfinished = { session_id: randomUUID(), before: await snapshotOf(cwd) };
  const session = openSession(openProject(cwd), unfinished.session_id);
  updateState(marker, () => unfinished);
  const heartbeat = setInterval(() => existsSync(marker) && utimesSync(marker, new Date(), new Date()), HEARTBEAT_MS);

  try {
    // The client has a memory of its own, which would carry one repeat's findings into the next.
    const env = { CLAUDE_PROJECT_DIR: cwd, CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1' };
    const command = ['claude', '-p', '--model', model, '--session-id', session.id, ...setup.args];
    const client = await runBounded(command, { cwd, seconds, env, signal, input: setup.prompt });
    const didWork = [...readRecords(logFile(session.project, session.id))].some(({ type }) => type === 'tool_use');
    if (!signal.aborted && client.exitCode && !didWork)
      throw new Error(`claude failed in ${lane} before doing any work:\n${tail(redact(client.output.trim()), 1000)}`);

    ensureFolder(folder);
    const changes = await saveDiff(cwd, base, join(folder, 'changes.diff'));
    const checked = check && !signal.aborted ? await runBounded(check, { cwd, seconds, signal }) : undefined;
    if (signal.aborted) return undefined;
    writeOwn(join(folder, 'output.txt'), redact(client.output));
    if (checked) writeOwn(join(folder, 'check.txt'), redact(checked.output));

    const result = {
      session_id: session.id,
      repeat,
      check_passed: checked ? checked.exitCode === 0 : null,
      exit_code: client.exitCode ?? null,
      ...changes,
    };
    session.log('experiment_run', result);
    moveMemory(cwd, folder);
    await restore(cwd, base, unfinished.before);
    updateState(join(folder, 'result.json'), () => result);
    removeOwn(marker);
    return result;
  } finally {
    if (existsSync(marker)) await setAside(setup, lane, unfinished).finally(() => clearInterval(heartbeat));
    clearInterval(heartbeat);
  }
}

/** Keeps all that an unfinished run left, out of the way of the next run and of the report. */
async function setAside(setup: Setup, lane: string, { session_id, before }: Unfinished): Promise<void> {
  const cwd = join(setup.dir, lane);
  const folder = join(runsDir(setup, lane), `interrupted-${Date.now()}`);
  ensureFolder(folder);
  await saveDiff(cwd, setup.base, join(folder, 'changes.diff'));
  const log = logFile(openProject(cwd), session_id);
  if (existsSync(log)) moveOwn(log, join(folder, 'log.jsonl'));
  moveMemory(cwd, folder);
  await restore(cwd, setup.base, before);
  removeOwn(markerOf(setup, lane));
}

function moveMemory(lane: string, folder: string): void {
  const { stateDir } = openProject(lane);
  if (!existsSync(stateDir)) return;
  moveOwn(stateDir, join(folder, `memory-${Date.now()}`));
}
