/** Takes an existing install to the next version, all or nothing. */
import { errorMessage } from '../../../lib/values.ts';
import { type Packages, unfinishedPackages } from '../install/packages.ts';
import type { Plan } from '../install/plan.ts';
import type { Target } from '../install/target.ts';
import { type Trial, tryInstall, type Verdict } from './check.ts';
import { blockedMessage, brokenMessage, show } from './describe.ts';
import { clearStaging, stageFiles, stagePackages, stagingOf } from './staging.ts';
import { swap } from './swap.ts';
import { backUp } from './take.ts';

export interface Request {
  root: string;
  packages: Packages;
  dryRun: boolean;
  /** Makes the plan, in which the files named are not merged. */
  plan(unmergeable: string[]): Promise<Plan>;
}

export interface Applied {
  plan: Plan;
  ranNpm: boolean;
  /** How each script of the next install loads. Empty if nothing had to be tried. */
  verdicts: Map<string, Verdict>;
}

/** A dry run does all of it but the swap, so that it fails where the real one would. */
export async function applyUpdate(target: Target, request: Request): Promise<Applied> {
  const { root, packages, dryRun } = request;
  let plan = unlessBlocked(await request.plan([]));
  if (changesNothing(plan) && unfinishedPackages(target, packages).length === 0) {
    return { plan, ranNpm: false, verdicts: new Map() };
  }

  const staging = stagingOf(target);
  const attempt = (): Trial => tryInstall(target, staging, plan, root);
  try {
    clearStaging(staging);
    writing(target, () => stageFiles(target, staging, plan));
    const ranNpm = await stagePackages(target, staging, packages);
    console.error('Trying the hooks of the new version.');
    let trial = attempt();

    const badMerges = plan.outcomes.filter(({ fate, to }) => fate === 'merged' && trial.broken.has(to));
    if (badMerges.length) {
      plan = unlessBlocked(await request.plan(badMerges.map(({ to }) => to)));
      writing(target, () => stageFiles(target, staging, plan));
      trial = attempt();
    }
    if (trial.broken.size) throw new Error(brokenMessage(trial.broken, plan));

    if (!dryRun) {
      writing(target, () => {
        for (const { from, fate } of plan.outcomes) if (fate === 'taken') backUp(target, from, plan.time);
        swap(target, staging, plan, ranNpm);
      });
    }
    return { plan, ranNpm, verdicts: trial.verdicts };
  } finally {
    clearStaging(staging);
  }
}

const changesNothing = ({ writes, removals }: Plan): boolean => writes.size === 0 && removals.length === 0;

function unlessBlocked(plan: Plan): Plan {
  const blocking = plan.outcomes.filter(({ fate }) => fate === 'blocking');
  if (blocking.length) throw new Error(blockedMessage(blocking));
  return plan;
}

export function writing(target: Target, action: () => void): void {
  try {
    action();
  } catch (error) {
    throw new Error(`Could not write to ${show(target.dir)}. Mend this and run it again: ${errorMessage(error)}`);
  }
}
