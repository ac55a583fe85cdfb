import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { inTurn, LockTimeout } from '../lib/files/lock.ts';
import { oneLine, plural } from '../lib/text.ts';
import { positiveNumber } from './support/cli/arguments.ts';
import { addToJson, commandToRun, print, shownPath } from './support/cli/print.ts';
import { requireChecksOutOfSight, requireSameAsBefore } from './support/experiment/fairness.ts';
import { type LanePlan, readManifest } from './support/experiment/manifest.ts';
import { type Result, resultIn, runFolder, runsRoot, saveTaskTexts, spendingOf } from './support/experiment/results.ts';
import { scheduleOf, type Trial } from './support/experiment/schedule.ts';
import { withSecrets } from './support/experiment/secrets.ts';
import { readTasks } from './support/experiment/tasks.ts';
import { type Experiment, requireClean, runTrial } from './support/experiment/trial.ts';
import { outcomeOfRun } from './support/report/sessions.ts';
import { dollars } from './support/report/units.ts';

interface Flags {
  prompt: string;
  check?: string;
  repeat: number;
  timeout: number;
  maxCost?: number;
}

const INTERRUPTED = 'Interrupted. Run the same command to go on.';
const OUT_OF_BUDGET = 'Stopped by --max-cost. To go on, run the same command with a higher one.';
const COST_UNKNOWN = 'Stopped, since --max-cost cannot count a run of unknown cost. Run the same command to go on.';

export default new Command('run')
  .description('run each task in each lane through `claude -p`; run it again to resume')
  .argument('<dir>')
  .argument('[claude-args...]', 'what follows -- is passed on to claude')
  .requiredOption('--prompt <path>', 'a file with the prompt, or a folder of tasks: NAME/prompt.md and NAME/check.sh')
  .option('--check <command>', 'a command whose exit code decides success, for a task without a check.sh')
  .option('--repeat <n>', 'runs per task and lane, in all', positiveNumber, 1)
  .option('--timeout <seconds>', 'the limit for one run, and for one check', positiveNumber, 3600)
  .option('--max-cost <dollars>', 'stop when the experiment has cost this much, earlier runs included', amount)
  .action(async (folder: string, args: string[], flags: Flags) => {
    const lanes = lanesOf(folder);
    const tasks = readTasks(flags.prompt, flags.check);
    const dir = realpathSync(folder);
    const interrupt = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupt.abort());
    const experiment = { dir, lanes, tasks, args, seconds: flags.timeout, signal: interrupt.signal };

    const stop = await inTurn(join(runsRoot(dir), 'run'), () => runAll(experiment, flags)).catch((error) => {
      throw error instanceof LockTimeout ? new Error(`This experiment is already running. ${error.message}`) : error;
    });
    const { spent, unknown } = spendingOf(dir);
    print(`Spent so far: ${dollars(spent)}${unknown ? `, and ${plural(unknown, 'run')} of unknown cost` : ''}.`);
    addToJson({ spent_usd: spent, runs_of_unknown_cost: unknown, finished: !stop });
    if (stop) process.exitCode = stop === INTERRUPTED ? 130 : 3;
    print(stop ?? `To compare the lanes: ${commandToRun(`report ${shownPath(dir)}`)}`);
  });

function amount(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) === 0)
    throw new InvalidArgumentError('Expected dollars above 0, such as 20 or 2.50.');
  return Number(text);
}

function lanesOf(folder: string): LanePlan[] {
  const { lanes } = readManifest(folder);
  const isMade = ({ name, commit }: LanePlan): boolean =>
    /^[0-9a-f]+$/.test(commit) && /^\w[\w-]*$/.test(name) && existsSync(join(folder, name, '.git', 'HEAD'));
  if (lanes.length === 0 || !lanes.every(isMade)) {
    throw new Error(
      `${folder} is not an experiment made by \`experiment init\`: it needs a manifest.json with a base_commit, and a clone for each lane.`,
    );
  }
  return lanes.map((lane) => withSecrets(realpathSync(folder), lane));
}

/** Gives the reason, if it stopped before the end. */
async function runAll(
  experiment: Experiment,
  { repeat: repeats, maxCost = Infinity }: Flags,
): Promise<string | undefined> {
  const { dir, lanes, tasks, signal } = experiment;
  for (const lane of lanes) await requireClean(dir, lane);
  await requireChecksOutOfSight(experiment);
  requireSameAsBefore(experiment);
  saveTaskTexts(dir, tasks);

  const trials = scheduleOf(lanes, tasks, repeats);
  const unknownAtStart = spendingOf(dir).unknown;
  for (const [index, trial] of trials.entries()) {
    const heading = `[${index + 1}/${trials.length}] ${nameOf(trial)}: `;
    const earlier = resultIn(runFolder(dir, trial.lane.name, trial.repeat, trial.task.name));
    if (earlier) {
      print(heading + describe(earlier, ' earlier'));
      continue;
    }
    const { spent, unknown } = spendingOf(dir);
    if (spent >= maxCost) return OUT_OF_BUDGET;
    // To go on after a run of unknown cost is the user's choice.
    if (maxCost < Infinity && unknown > unknownAtStart) return COST_UNKNOWN;

    console.error(`${heading}running…`);
    const result = await runTrial(experiment, trial, maxCost - spent);
    print(heading + describe(result));
    if (!result) return signal.aborted ? INTERRUPTED : OUT_OF_BUDGET;
  }
  return undefined;
}

function nameOf({ lane, task, repeat }: Trial): string {
  return oneLine([`${lane.name} (${lane.model})`, task.name, `repeat ${repeat}`].filter(Boolean).join(', '));
}

function describe(result: Result | undefined, when = ''): string {
  if (!result) return 'cut short, and not counted';
  const { tests_weakened, timed_out, files_changed, cost_usd } = result;
  const parts = [
    (outcomeOfRun({ ...result }) ?? 'ran') + when,
    `${plural(files_changed, 'file')} changed`,
    tests_weakened && 'weakened the tests',
    timed_out && 'timed out',
    typeof cost_usd === 'number' ? dollars(cost_usd) : 'cost unknown',
  ];
  return parts.filter(Boolean).join(', ');
}
