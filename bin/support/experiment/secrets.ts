/** A manifest is shown and shared, so a lane's environment and arguments are masked there, and kept whole elsewhere. */

import { join } from 'node:path';
import { readState, updateState } from '../../../lib/files/state.ts';
import { isMasked, redact } from '../../../lib/redact.ts';
import { MASK } from '../../../lib/redaction/verdict.ts';
import { LANE_SECRETS_FORMAT } from './formats.ts';
import { type LanePlan, privateRoot, type Variant } from './manifest.ts';

type Settings = Pick<Variant, 'env' | 'args'>;

/** No pattern knows every secret, so only a value that is plainly a setting is shown: a small number or a switch. */
const SETTING = /^(\d{0,6}|true|false|on|off|yes|no|auto|none|all|low|medium|high|max)$/i;

const fileOf = (dir: string, lane: string): string => join(privateRoot(dir), `${lane}.json`);

/** Gives what the manifest may hold. */
export function hideSecrets(dir: string, lane: string, { env, args }: Settings): Settings {
  const isShown = (name: string, value: string): boolean =>
    SETTING.test(value) && !isMasked(redact(`${name}=${value}`));
  const shownEnv = Object.entries(env).map(([name, value]) => [name, isShown(name, value) ? value : MASK]);
  // The flag before an argument can be what shows it to be a secret.
  const shownArgs = args.map((word, index) => {
    const isWhole = redact(`claude ${args[index - 1] ?? ''} ${word}`).endsWith(word);
    return isWhole ? redact(word) : MASK;
  });
  const shown = { env: Object.fromEntries(shownEnv), args: shownArgs };
  if (isMasked(JSON.stringify(shown))) updateState(fileOf(dir, lane), LANE_SECRETS_FORMAT, () => ({ env, args }));
  return shown;
}

export function withSecrets(dir: string, lane: LanePlan): LanePlan {
  const file = fileOf(dir, lane.name);
  const kept = readState<Settings>(file, LANE_SECRETS_FORMAT);
  const whole = (shown: string, original: string | undefined): string => {
    if (!isMasked(shown)) return shown;
    if (original === undefined) throw new Error(`The manifest masks a value of ${lane.name}, and ${file} lacks it.`);
    return original;
  };
  const env = Object.entries(lane.env).map(([name, value]) => [name, whole(value, kept?.env[name])]);
  return { ...lane, env: Object.fromEntries(env), args: lane.args.map((word, at) => whole(word, kept?.args[at])) };
}
