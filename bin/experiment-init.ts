import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { instructionsAbove } from '../lib/clients/claude-code/headless.ts';
import { ownFolder, removeOwn, writeOwn } from '../lib/files/own.cjs';
import { listFolder } from '../lib/files/state.ts';
import { gitOrThrow } from '../lib/git.ts';
import { isInside, MANIFEST_FORMAT } from '../lib/project.ts';
import { redact } from '../lib/redact.ts';
import type { Fields } from '../lib/values.ts';
import { commandToRun, print, shownPath } from './support/cli/print.ts';
import { changedSince } from './support/experiment/checkout.ts';
import { type LaneFlags, type LaneRequest, lanesFrom } from './support/experiment/lane-flags.ts';
import { describeLane, privateRoot, readManifest } from './support/experiment/manifest.ts';
import { cloneLane, commitLane, furnishLane } from './support/experiment/prepare.ts';
import { hideSecrets } from './support/experiment/secrets.ts';

interface Flags extends LaneFlags {
  from: string;
  task: string;
  setup?: string;
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export default new Command('init')
  .description('make a clone for each lane at one commit, with the hooks installed')
  .argument('<dir>', 'a new or empty folder')
  .requiredOption('--from <repo>', 'the repository to clone')
  .requiredOption('--task <id>', 'a name for the task, or for the set of tasks')
  .option('--lane <name=model>', 'a lane and its model; give two or more', repeated)
  .option('--compare-hookline <model>', "two lanes: `hookline` has Hookline's helpers, and `plain` only logs")
  .option('--files <lane=path>', "a file, or a folder's contents, to lay over the project in that lane", repeated)
  .option('--remove <lane=path>', 'a file or folder of the project to take out of that lane', repeated)
  .option('--env <lane=name=value>', 'an environment variable for that lane', repeated)
  .option('--args <lane=words>', "more arguments for that lane's claude", repeated)
  .option('--setup <command>', "a command that installs the project's dependencies, run in each lane")
  .action(async (folder: string, flags: Flags) => {
    const dir = resolve(folder);
    const requests = lanesFrom(flags);
    if (listFolder(dir).length > 0) throw new Error(`${folder} is not empty.`);
    const enclosing = requests.flatMap(({ overlays }) => overlays).find((path) => isInside(path, dir));
    if (enclosing) throw new Error(`--files names ${enclosing}, which holds the experiment itself.`);
    mkdirSync(dir, { recursive: true });
    ownFolder(dir, '.');

    const interrupt = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => interrupt.abort());
    try {
      const manifest = await makeLanes(dir, requests, flags, interrupt.signal);
      writeOwn(join(dir, 'manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`, { mode: 0o644 });
    } catch (error) {
      for (const { name } of requests) removeOwn(join(dir, name));
      removeOwn(privateRoot(dir));
      throw interrupt.signal.aborted ? new Error('Interrupted. No lane was kept.') : error;
    }
    printNextSteps(dir);
  });

/** Gives the manifest. */
async function makeLanes(
  dir: string,
  requests: LaneRequest[],
  { from, task, setup }: Flags,
  signal: AbortSignal,
): Promise<Fields> {
  const source = existsSync(from) ? resolve(from) : from;
  const lanes = new Map<string, Fields>();
  let base = '';
  let isAnyChanged = false;
  for (const request of requests) {
    const { name, removed, helpers } = request;
    const lane = join(dir, name);
    base = await cloneLane(dir, name, source, base);
    const files = await furnishLane(lane, request, setup, signal);
    lanes.set(name, { files, removed, helpers, ...hideSecrets(dir, name, request) });
    isAnyChanged ||=
      (await changedSince(lane, base)).length > 0 || (await gitOrThrow(lane, ['rev-parse', 'HEAD'])) !== base;
  }
  // The client shows the model the latest commits, so every lane gets one if any does.
  if (isAnyChanged) for (const [name, lane] of lanes) lane.start_commit = await commitLane(join(dir, name));
  return {
    v: MANIFEST_FORMAT.version,
    task_id: task,
    assignments: Object.fromEntries(requests.map(({ name, model }) => [name, model])),
    base_commit: base,
    source: redact(source),
    setup: setup && redact(setup),
    lanes: Object.fromEntries(lanes),
  };
}

function printNextSteps(dir: string): void {
  const { base, lanes } = readManifest(dir);
  print(
    `The lanes are at commit ${base.slice(0, 12)}:`,
    ...lanes.map((lane) => `  ${lane.name}: ${describeLane(lane, lanes)}`),
  );
  // Only `experiment run` passes on a lane's environment and arguments.
  const isPlain = lanes.every(
    ({ env, args, helpers }) => !Object.keys(env).length && !args.length && helpers !== false,
  );
  if (isPlain) {
    const quoted = (model: string): string => (/^[\w.:/@-]+$/.test(model) ? model : `'${model}'`);
    const commands = lanes.map(
      ({ name, model }) => `  cd ${shownPath(join(dir, name))} && claude --model ${quoted(model)}`,
    );
    print('To work in one:', ...commands);
  }
  print(
    'To run a prompt, or a folder of tasks, in all of them:',
    `  ${commandToRun(`experiment run ${shownPath(dir)} --prompt FILE --check CMD --repeat 5 -- --permission-mode acceptEdits`)}`,
    ...instructionsAbove(dir).map(
      (file) => `Warning: every lane also reads ${shownPath(file)}, since it lies above them.`,
    ),
  );
}
