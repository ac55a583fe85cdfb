import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { pastable } from '../lib/files/folders.cjs';
import { readJsonc } from '../lib/files/jsonc.ts';
import { inTurn, LockTimeout } from '../lib/files/lock.ts';
import { readState, updateState } from '../lib/files/state.ts';
import { readText } from '../lib/files/text-file.ts';
import { commandLine } from '../lib/project.ts';
import { plural } from '../lib/text.ts';
import { asFields, asText } from '../lib/values.ts';
import { positiveNumber } from './support/cli/arguments.ts';
import { print } from './support/cli/print.ts';
import { type Result, requireClean, resultOf, runsRoot, runTrial, type Setup } from './support/experiment/trial.ts';

interface Flags {
  prompt: string;
  check?: string;
  repeat: number;
  timeout: number;
}

export default new Command('run')
  .description('run one prompt in each lane through `claude -p`; run it again to resume')
  .argument('<dir>')
  .argument('[claude-args...]', 'what follows -- is passed on to claude')
  .requiredOption('--prompt <file>', 'a file with the prompt')
  .option('--check <command>', 'a command whose exit code decides success')
  .option('--repeat <n>', 'runs per lane, in all', positiveNumber, 1)
  .option('--timeout <seconds>', 'the limit for one run, and for one check', positiveNumber, 3600)
  .action(async (folder: string, args: string[], { prompt: file, check, repeat, timeout }: Flags) => {
    const manifest = readJsonc(join(folder, 'manifest.json'));
    const lanes = Object.entries(asFields(manifest?.assignments)).map(
      ([lane, model]) => [lane, asText(model)] as const,
    );
    const base = asText(manifest?.base_commit);
    if (
      !/^[0-9a-f]+$/.test(base) ||
      lanes.some(([lane]) => !/^\w[\w-]*$/.test(lane) || !existsSync(join(folder, lane, '.git')))
    ) {
      throw new Error(
        `${folder} is not an experiment made by \`experiment init\`: it needs a manifest.json with a base_commit, and a clone for each lane.`,
      );
    }
    const prompt = readText(file);
    if (!prompt?.trim()) throw new Error(`The prompt file ${file} is ${prompt === undefined ? 'missing' : 'empty'}.`);

    const interrupt = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupt.abort());
    const setup: Setup = {
      dir: realpathSync(folder),
      base,
      prompt,
      check,
      args,
      seconds: timeout,
      signal: interrupt.signal,
    };
    await inTurn(join(runsRoot(setup), 'run'), () => runAll(setup, lanes, repeat)).catch((error) => {
      throw error instanceof LockTimeout ? new Error(`This experiment is already running. ${error.message}`) : error;
    });
    if (interrupt.signal.aborted) process.exitCode = 130;
    print(
      interrupt.signal.aborted
        ? 'Interrupted. Run the same command to go on.'
        : `To compare the lanes: ${commandLine(process.cwd(), `report ${pastable(setup.dir, process.cwd())}`)}`,
    );
  });

async function runAll(setup: Setup, lanes: (readonly [string, string])[], repeats: number): Promise<void> {
  for (const [lane] of lanes) await requireClean(setup, lane);
  const record = join(runsRoot(setup), 'setup.json');
  const digest = createHash('sha256')
    .update(JSON.stringify([setup.prompt, setup.check, setup.args]))
    .digest('hex');
  if (lanes.some(([lane]) => resultOf(setup, lane, 1)) && readState<{ digest: string }>(record)?.digest !== digest) {
    throw new Error(
      'Earlier runs here had another prompt, check or arguments, so the results could not be compared. Make a new experiment.',
    );
  }
  updateState(record, () => ({ digest }));

  let step = 0;
  for (let repeat = 1; repeat <= repeats; repeat++) {
    // The lanes take turns at going first, so that none always meets a warm cache or a busy hour.
    for (const [lane, model] of repeat % 2 ? lanes : lanes.toReversed()) {
      if (setup.signal.aborted) return;
      step++;
      process.stdout.write(`[${step}/${repeats * lanes.length}] ${lane} (${model}), repeat ${repeat}: `);
      print(await runOrRecall(setup, lane, model, repeat));
    }
  }
}

/** Runs a trial unless it has a result already, and says how it went. */
async function runOrRecall(setup: Setup, lane: string, model: string, repeat: number): Promise<string> {
  const earlier = resultOf(setup, lane, repeat);
  const result = earlier ?? (await runTrial(setup, lane, model, repeat));
  if (!result) return 'interrupted';
  return `${verdictOf(result)}${earlier ? ' earlier' : ''}, ${plural(result.files_changed, 'file')} changed`;
}

function verdictOf({ check_passed }: Result): string {
  if (check_passed === null) return 'ran';
  return check_passed ? 'passed' : 'failed';
}
