/** Compiles an install's bundles ahead of its events. */
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { leadsOut } from '../../../lib/files/tracked.ts';
import { readEntries } from '../../../lib/runtime/wiring.ts';
import { tail } from '../../../lib/text.ts';
import type { Target } from './target.ts';

/** esbuild is written in Go. Collecting garbage less often saves it a quarter of its time. */
const BUILDER_ENV = { GOGC: '400' };

/** Compiles every event's bundle now, so that no event has to. Gives the cause if that fails. */
export async function buildBundles(target: Target): Promise<string | undefined> {
  const state = join(target.configDir, 'state');
  if (target.scope !== 'user' && leadsOut(dirname(target.configDir), state)) {
    return `${state} leads out of the repository, through a link that git tracks.`;
  }
  const lists = readEntries(target.settingsFile).flatMap(({ names }) => names.join(',') || []);
  const builder = join(target.dir, 'lib', 'runtime', 'bundle.cjs');
  const { failed, stderr } = await execa(process.execPath, [builder, ...lists], { env: BUILDER_ENV, reject: false });
  return failed ? tail(stderr, 1200) : undefined;
}
