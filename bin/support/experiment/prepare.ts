/** Makes a lane: a clone with its own files, the hooks and its dependencies. */
import { join } from 'node:path';
import { gitOrThrow } from '../../../lib/git.ts';
import { redact } from '../../../lib/redact.ts';
import { readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { abridge } from '../../../lib/text.ts';
import { runBounded } from '../../../lib/time-limit.ts';
import { buildBundles } from '../install/bundles.ts';
import { installPackages } from '../install/packages.ts';
import { syncInstall } from '../install/sync.ts';
import { isStarted, projectInstall, targetIn } from '../install/target.ts';
import type { LaneRequest } from './lane-flags.ts';
import type { LanePlan } from './manifest.ts';
import { layOver } from './mirror.ts';

const SETUP_SECONDS = 3600;
/** The scripts that stay on in a lane without Hookline's helpers. They tell the model nothing. */
const LOGGERS = ['capture-session-event', 'session-outcome'];

/** Gives its commit. It has no remote, so nothing that a model does there can reach the source. */
export async function cloneLane(dir: string, name: string, source: string, base: string): Promise<string> {
  const lane = join(dir, name);
  // Git's upkeep runs in the background, where it could delete objects while the lane is being restored.
  const noUpkeep = ['--config', 'gc.auto=0', '--config', 'maintenance.auto=false'];
  await gitOrThrow(dir, ['clone', '--quiet', '--no-hardlinks', ...noUpkeep, '--origin', 'origin', '--', source, name]);
  await gitOrThrow(lane, ['reset', '--quiet', '--hard', base || 'HEAD']);
  await gitOrThrow(lane, ['remote', 'remove', 'origin']);
  return gitOrThrow(lane, ['rev-parse', 'HEAD']);
}

/** Gives the paths that were laid over the project. */
export async function furnishLane(
  lane: string,
  request: LaneRequest,
  setup: string | undefined,
  signal: AbortSignal,
): Promise<string[]> {
  for (const path of request.removed) {
    if (!(await gitOrThrow(lane, ['--literal-pathspecs', 'rm', '-r', '--ignore-unmatch', '--', path])))
      throw new Error(`--remove names ${path}, which is not in the repository's last commit.`);
  }
  const files = request.overlays.flatMap((source) => layOver(source, lane));
  await installHooks(lane, request);
  signal.throwIfAborted();
  if (setup) await runSetup(lane, request, setup, signal);
  return files;
}

async function installHooks(lane: string, { helpers }: LaneRequest): Promise<void> {
  // A repository that has committed its hooks keeps those, unless the lane's own settings leave them out.
  const committed = projectInstall(lane);
  if (committed && isStarted(committed)) await installPackages(committed).then(() => buildBundles(committed));
  else await syncInstall(targetIn(lane, 'local'), helpers === false ? { only: LOGGERS } : {});
}

/** A lane without helpers switches them off, since the project may have committed all of the hooks. */
export function environmentOf({ env, helpers }: LanePlan): Record<string, string> {
  if (helpers !== false) return env;
  const shipped = new Set(readEntries(TEMPLATE).flatMap(({ names }) => names));
  const off = [...shipped].filter((name) => !LOGGERS.includes(name));
  const offAlready = env.HOOKLINE_DISABLE ?? process.env.HOOKLINE_DISABLE ?? [];
  return { ...env, HOOKLINE_DISABLE: off.concat(offAlready).join() };
}

async function runSetup(cwd: string, { name, env }: LaneRequest, command: string, signal: AbortSignal): Promise<void> {
  console.error(`Setting up ${name}.`);
  const { exitCode, timedOut, output } = await runBounded(command, { cwd, env, seconds: SETUP_SECONDS, signal });
  if (exitCode === 0) return;
  throw new Error(`--setup ${timedOut ? 'timed out' : 'failed'} in ${name}:\n${abridge(redact(output.trim()), 2000)}`);
}

/**
 * Commits what makes the lane differ, so that it is in no run's diff and the model finds a clean checkout. It uses
 * plumbing, which neither signs nor runs the project's git hooks.
 */
export async function commitLane(lane: string): Promise<string> {
  const identity = ['-c', 'user.name=Hookline', '-c', 'user.email=hookline@localhost'];
  await gitOrThrow(lane, ['add', '--all']);
  const tree = await gitOrThrow(lane, ['write-tree']);
  const commit = await gitOrThrow(lane, [...identity, 'commit-tree', '-p', 'HEAD', '-m', 'Set up the project', tree]);
  await gitOrThrow(lane, ['reset', '--quiet', '--soft', commit]);
  return commit;
}
