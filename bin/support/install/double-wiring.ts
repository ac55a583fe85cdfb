/** A pull can put a teammate's committed install over a local one. Both settings files then wire the same scripts. */
import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { leadsOut } from '../../../lib/files/tracked.ts';
import { type Entry, readEntries } from '../../../lib/runtime/wiring.ts';
import { excludeFromGit } from './exclude.ts';
import { deleteAndTidy } from './files.ts';
import { unwire, wiringOf, without, withWiring } from './settings.ts';
import { type Target, targetIn } from './target.ts';

export const localTwin = ({ configDir }: Target): Target => targetIn(dirname(configDir), 'local');

/** Our entries in the local settings beside a committed install. A file that we cannot edit has none. */
function localEntries(target: Target): Entry[] {
  const { settingsFile } = localTwin(target);
  if (target.scope !== 'project' || leadsOut(dirname(target.configDir), settingsFile)) return [];
  try {
    return readEntries(settingsFile);
  } catch {
    // The client skips a file that is not JSON, so nothing runs from it.
    return [];
  }
}

export function isWiredTwice(target: Target): boolean {
  const shared = wiringOf(readEntries(target.settingsFile));
  return localEntries(target).some(({ event, names }) => names.some((name) => shared[event]?.includes(name)));
}

/** A script that only the local settings wire stays there. */
export function unwireDoubles(target: Target): void {
  const shared = wiringOf(readEntries(target.settingsFile));
  const rest = without(wiringOf(localEntries(target)), shared);
  editLocalSettings(target, (text) => withWiring(text, localTwin(target), rest));
}

export function unwireLocalTwin(target: Target): void {
  if (localEntries(target).length) editLocalSettings(target, (text, file) => unwire(text, file, []));
}

function editLocalSettings(target: Target, edit: (text: string, file: string) => string): void {
  const file = localTwin(target).settingsFile;
  editText(file, (text) => edit(text, file));
  const rest = readText(file) ?? '';
  if (Object.keys(parseJsonc(rest, file)).length === 0 && !rest.includes('/')) deleteAndTidy(target, file);
  excludeFromGit(target, [file].filter(existsSync));
}
