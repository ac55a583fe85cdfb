/** Runs a checker: one copy at a time, within a time limit, and with a cache folder of its own. */
import { join } from 'node:path';
import { isInside } from '../../files/folders.cjs';
import { inTurn } from '../../files/lock.ts';
import { lendFolder } from '../../files/own.cjs';
import { gitHead } from '../../git.ts';
import { now } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { oneLine, shortHash } from '../../text.ts';
import { runBounded, TimeoutError } from '../../time-limit.ts';
import { errorMessage } from '../../values.ts';
import { isInPackage } from '../permissions/index.ts';
import type { Job, Report, Run } from './checker.ts';
import { doubtAbout } from './doubts.ts';
import { type Keyed, withKeys } from './new-errors.ts';
import { checkCargo, checkCommand, checkGo } from './others.ts';
import { checkMypy, checkPyright, checkRuff } from './python.ts';
import { checkSvelte, checkTypeScript } from './typescript.ts';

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

export type Findings = Omit<Report, 'errors'> & { errors: Keyed[]; commit: string };

/** `reason` follows the checker's name. A lasting one would hold for another run too. */
export type Result = Findings | { reason: string; isLasting: boolean };

/** A run may have to wait for those of this many other agents. */
const MAX_RUNS_AHEAD = 3;

/** A job gets another id, and so another baseline, when its packages are installed. */
export function idOf({ checker, cwd, program, config, args, python, lacksPackages }: Job): string {
  const identity = JSON.stringify([cwd, program, config, args, python, lacksPackages]);
  return `${checker.replace('-', '')}-${shortHash(identity)}`;
}

export const commitOf = async ({ cwd }: Job): Promise<string> => (await gitHead(cwd))?.commit ?? 'none';

export async function runChecker(job: Job, project: Project): Promise<Result> {
  const cache = join(project.cacheDir, 'checkers', idOf(job));
  try {
    lendFolder(cache);
    return await inTurn(cache, () => findingsOf(job, cache), MAX_RUNS_AHEAD * job.seconds * 1000);
  } catch (error) {
    return { reason: oneLine(errorMessage(error), 400), isLasting: error instanceof TimeoutError };
  }
}

async function findingsOf(job: Job, cache: string): Promise<Result> {
  const started = now();
  const run: Run = async (command, env) => {
    const outcome = await runBounded(command, { cwd: job.cwd, env, seconds: job.seconds - (now() - started) / 1000 });
    if (outcome.timedOut) throw new TimeoutError(`was ended after ${job.seconds} s, the limit in timeoutSeconds.`);
    return outcome;
  };
  const { errors, covered, ...others } = await CHECKERS[job.checker](job, { cache, run });
  // A checker that walks the whole tree also finds the worktrees of other agents.
  const own = errors.filter(({ file }) => !file || !isInside(join(job.site.root, '.claude'), file));
  const report = { errors: withKeys(own), covered: covered?.filter((file) => !isInPackage(file)), ...others };
  const doubt = doubtAbout(report, job);
  return doubt ? { reason: doubt, isLasting: true } : { ...report, commit: await commitOf(job) };
}
