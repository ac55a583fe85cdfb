/** Runs a checker: one copy at a time, within a time limit, and with a cache folder of its own. */
import { join } from 'node:path';
import { inTurn, LockTimeout } from '../../files/lock.ts';
import { lendFolder } from '../../files/own.cjs';
import { now } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { oneLine, shortHash } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { errorMessage } from '../../values.ts';
import type { Job, Report, Run } from './checker.ts';
import { checkCargo, checkCommand, checkGo } from './others.ts';
import { checkMypy, checkPyright, checkRuff } from './python.ts';
import { checkSvelte } from './svelte.ts';
import { checkTypeScript } from './typescript.ts';

const CHECKERS = {
  tsc: checkTypeScript,
  'vue-tsc': checkTypeScript,
  'svelte-check': checkSvelte,
  pyright: checkPyright,
  mypy: checkMypy,
  ruff: checkRuff,
  go: checkGo,
  cargo: checkCargo,
  command: checkCommand,
};

/** How the words for a run that reached its limit begin. */
export const TOO_SLOW = 'was ended';

/** A job gets another id, and so another baseline, when its packages are installed. */
export function idOf({ checker, cwd, program, args, python, lacksPackages }: Job): string {
  return `${checker.replace('-', '')}-${shortHash(JSON.stringify([cwd, program, args, python, lacksPackages]))}`;
}

const cacheOf = (job: Job, project: Project): string => join(project.cacheDir, 'checkers', idOf(job));

/** The checker's report, or the words for why there is none. */
export async function runChecker(job: Job, seconds: number, project: Project): Promise<Report | string> {
  const cache = cacheOf(job, project);
  lendFolder(cache);
  const tools = { root: job.site?.root ?? project.root, cache, run: runnerIn(job.cwd, seconds) };
  return CHECKERS[job.checker](job, tools).catch((error) => oneLine(errorMessage(error), 400));
}

/** All its runs together get `seconds`. */
export function runnerIn(cwd: string, seconds: number): Run {
  const deadline = now() + seconds * 1000;
  return async (command, env) => {
    const outcome = await runBounded(command, { cwd, env, seconds: (deadline - now()) / 1000 });
    if (outcome.timedOut) throw new Error(`${TOO_SLOW} after ${seconds} s.`);
    return outcome;
  };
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
