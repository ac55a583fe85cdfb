import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { pastable } from '../lib/files/folders.cjs';
import { ownFolder, removeOwn, writeOwn } from '../lib/files/own.cjs';
import { FORMAT, listFolder } from '../lib/files/state.ts';
import { commandLine } from '../lib/project.ts';
import { redact } from '../lib/redact.ts';
import { print } from './support/cli/print.ts';
import { gitIn } from './support/experiment/checkout.ts';
import { buildBundles, installPackages } from './support/install/packages.ts';
import { syncInstall } from './support/install/sync.ts';
import { projectInstall, targetIn } from './support/install/target.ts';

export default new Command('init')
  .description('make a clone for each lane at one commit, with the hooks installed')
  .argument('<dir>', 'a new or empty folder')
  .requiredOption('--from <repo>', 'the repository to clone')
  .requiredOption('--task <id>', 'a name for the task')
  .requiredOption('--lane <name=model>', 'a lane and its model; give two or more', (lane, lanes: string[] = []) => [
    ...lanes,
    lane,
  ])
  .action(async (folder: string, { from, task, lane }: { from: string; task: string; lane: string[] }) => {
    const dir = resolve(folder);
    const assignments = parseLanes(lane);
    if (listFolder(dir).length > 0) throw new Error(`${folder} is not empty.`);
    const source = existsSync(from) ? resolve(from) : from;
    mkdirSync(dir, { recursive: true });
    ownFolder(dir, '.');

    let base = '';
    try {
      for (const name of Object.keys(assignments)) base = await makeLane(dir, name, source, base);
    } catch (error) {
      for (const name of Object.keys(assignments)) removeOwn(join(dir, name));
      throw error;
    }
    const manifest = { v: FORMAT, task_id: task, assignments, base_commit: base, source: redact(source) };
    writeOwn(join(dir, 'manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`, { mode: 0o644 });

    const show = (path: string): string => pastable(path, process.cwd());
    print(
      `The lanes are at commit ${base.slice(0, 12)}. To work in one:`,
      ...Object.entries(assignments).map(
        ([name, model]) =>
          `  cd ${show(join(dir, name))} && claude --model ${/^[\w.:/@-]+$/.test(model) ? model : `'${model}'`}`,
      ),
      'To run one prompt in all of them:',
      `  ${commandLine(process.cwd(), `experiment run ${show(dir)} --prompt FILE --check CMD --repeat 5 -- --permission-mode acceptEdits`)}`,
    );
  });

function parseLanes(lanes: string[]): Record<string, string> {
  const pairs = lanes.map((lane) => {
    const [, name, model] = /^(?!(?:logs|runs)=)(\w[\w-]*)=([^\s'-][^\s']*)$/.exec(lane) ?? [];
    if (!name || !model)
      throw new Error(`--lane ${lane} must look like model_a=opus, and a lane cannot be named logs or runs.`);
    return [name, model] as const;
  });
  const assignments = Object.fromEntries(pairs);
  if (Object.keys(assignments).length < Math.max(2, pairs.length))
    throw new Error('Give two or more lanes, each with a name of its own.');
  return assignments;
}

/** Gives its commit. It has no remote, so nothing that a model does there can reach the source. */
async function makeLane(dir: string, name: string, source: string, base: string): Promise<string> {
  const lane = join(dir, name);
  await gitIn(dir, ['clone', '--quiet', '--no-hardlinks', '--origin', 'origin', '--', source, name]);
  await gitIn(lane, ['reset', '--quiet', '--hard', base || 'HEAD']);
  await gitIn(lane, ['remote', 'remove', 'origin']);
  // A repository that has committed its hooks keeps those.
  const committed = projectInstall(lane);
  if (committed) await installPackages(committed, {}).then(() => buildBundles(committed));
  else await syncInstall(targetIn(lane, 'local'), lane, {});
  return gitIn(lane, ['rev-parse', 'HEAD']);
}
