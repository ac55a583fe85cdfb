/** Compiles an install's bundles ahead of its events. */
import { join } from 'node:path';
import { execa } from 'execa';
import { BUILD } from '../../../lib/launch.cjs';
import { requirePackages } from '../../../lib/runtime/packages.cjs';
import { readEntries } from '../../../lib/runtime/wiring.ts';
import { tail } from '../../../lib/text.ts';
import { errorMessage } from '../../../lib/values.ts';
import { usersFile } from './files.ts';
import type { Target } from './target.ts';

/** esbuild is written in Go. Collecting garbage less often saves it a quarter of its time. */
const BUILDER_ENV = { GOGC: '400', HOOKLINE_DISABLE: '' };

/** Compiles every event's bundle now, so that no event has to. Gives the cause if that fails. */
export async function buildBundles(target: Target): Promise<string | undefined> {
  try {
    usersFile(target, join(target.configDir, 'state'));
    requirePackages(target.dir);
  } catch (error) {
    return errorMessage(error);
  }
  const lists = readEntries(target.settingsFile).flatMap(({ names }) => names.join(',') || []);
  const args = [join(target.dir, 'lib', 'launch.cjs'), BUILD, ...lists];
  const { failed, stderr } = await execa(process.execPath, args, { env: BUILDER_ENV, reject: false, stdin: 'ignore' });
  return failed ? tail(stderr, 1200) : undefined;
}
