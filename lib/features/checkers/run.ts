/** Runs a checker: one copy at a time, within a time limit, and with a cache folder of its own. */
import { join } from 'node:path';
import { inTurn, LockTimeout } from '../../files/lock.ts';
import { lendFolder } from '../../files/own.cjs';
import { now } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { oneLine, shortHash } from '../../text.ts';
import { type Outcome, runBounded } from '../../time-limit.ts';
import { errorMessage } from '../../values.ts';
import type { Job, Report } from './checker.ts';
import { checkCargo, checkCommand, checkGo, checkMypy, checkPyright, checkRuff } from './others.ts';
import { checkTypeScript } from './typescript.ts';

const CHECKERS = {
  tsc: checkTypeScript,
  pyright: checkPyright,
  mypy: checkMypy,
  ruff: checkRuff,
  go: checkGo,
  cargo: checkCargo,
  command: checkCommand,
};

/** How the words for a run that reached its limit begin. */
export const TOO_SLOW = 'was ended';

export const idOf = (job: Job): string => `${job.checker}-${shortHash(job.cwd + job.program)}`;
const cacheOf = (job: Job, project: Project): string => join(project.cacheDir, 'checkers', idOf(job));

/** The checker's report, or the words for why there is none. */
export async function runChecker(job: Job, seconds: number, project: Project): Promise<Report | string> {
  const deadline = now() + seconds * 1000;
  const cache = cacheOf(job, project);
  lendFolder(cache);
  const run = async (command: string | string[], env?: Record<string, string>): Promise<Outcome> => {
    const outcome = await runBounded(command, { cwd: job.cwd, env, seconds: (deadline - now()) / 1000 });
    if (outcome.timedOut) throw new Error(`${TOO_SLOW} after ${seconds} s.`);
    return outcome;
  };
  return CHECKERS[job.checker](job, { root: project.root, cache, run }).catch((error) =>
    oneLine(errorMessage(error), 400),
  );
}

/** Runs `action` when no other event is running this checker. Nothing if that takes over `seconds`. */
export function whenFree<Result>(
  job: Job,
  seconds: number,
  project: Project,
  action: () => Promise<Result>,
): Promise<Result | undefined> {
  return inTurn(cacheOf(job, project), action, seconds * 1000).catch((error) => {
    if (error instanceof LockTimeout) return undefined;
    throw error;
  });
}
