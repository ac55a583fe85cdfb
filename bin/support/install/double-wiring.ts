/** A pull can put a teammate's committed install over a local one. Both settings files then wire the same scripts. */
import { existsSync } from 'node:fs';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { leadsOut } from '../../../lib/files/tracked.ts';
import { entriesIn, readEntries } from '../../../lib/runtime/wiring.ts';
import { parseFields } from '../../../lib/values.ts';
import { excludeFromGit } from './exclude.ts';
import { deleteAndTidy } from './files.ts';
import { isEmptyJson, type Wiring, wiringOf, without, withWiring } from './settings.ts';
import { type Target, targetIn } from './target.ts';

/** What the local settings wire beside a committed install. The client skips a file that is not strict JSON. */
function localWiring({ scope, root }: Target): Wiring {
  const { settingsFile } = targetIn(root, 'local');
  if (scope !== 'project' || leadsOut(root, settingsFile)) return {};
  return wiringOf(entriesIn(parseFields(readText(settingsFile) ?? '') ?? {}));
}

/** If both files wire a script, gives what only the local one wires. */
export function wiredTwice(target: Target): Wiring | undefined {
  const [shared, local] = [wiringOf(readEntries(target.settingsFile)), localWiring(target)];
  const isDoubled = Object.entries(local).some(([event, names]) => names.some((name) => shared[event]?.includes(name)));
  return isDoubled ? without(local, shared) : undefined;
}

export function keepInLocalSettings(target: Target, wiring: Wiring): void {
  if (Object.keys(localWiring(target)).length === 0) return;
  const twin = targetIn(target.root, 'local');
  editText(twin.settingsFile, (text) => withWiring(text, twin, wiring));
  if (isEmptyJson(readText(twin.settingsFile) ?? '')) deleteAndTidy(target, twin.settingsFile);
  excludeFromGit(target, [twin.settingsFile].filter(existsSync));
}
