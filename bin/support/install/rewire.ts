/** Works out which names go into the settings and which come out, leaving the user's order and removals alone. */
import { existsSync } from 'node:fs';
import { ourEntries, readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { asText } from '../../../lib/values.ts';
import type { Verdict } from '../update/check.ts';
import type { Plan } from './plan.ts';
import { loadScript, scriptFile } from './scripts.ts';
import { type Wiring, wiringOf } from './settings.ts';
import type { Target } from './target.ts';

export function narrowed(wiring: Wiring, isWanted: (event: string, name: string) => boolean): Wiring {
  const pairs = Object.entries(wiring).map(([event, names]) => [event, names.filter((name) => isWanted(event, name))]);
  return Object.fromEntries(pairs.filter(([, names]) => names?.length));
}

export const without = (wiring: Wiring, other: Wiring): Wiring =>
  narrowed(wiring, (event, name) => !other[event]?.includes(name));

export const shippedWiring = (scripts: string[]): Wiring =>
  narrowed(wiringOf(readEntries(TEMPLATE)), (_, name) => scripts.includes(name));

/** What we wired before and is gone now was removed by the user, unless all of it is gone. */
export function additionsTo(settings: string, file: string, shipped: Wiring, previous: Wiring): Wiring {
  const entries = ourEntries(settings, file);
  if (entries.length === 0) return shipped;
  // A script that the user took off an event stays off the event that takes that one's place.
  const moved = without(without(previous, shipped), wiringOf(entries));
  const isRetired = (name: string): boolean => Object.values(moved).flat().includes(name);
  return narrowed(without(shipped, previous), (_, name) => !isRetired(name));
}

/**
 * Of what we wired before and no longer do, gives what can come out, and the wiring to record. A script that still
 * handles the event stays in both, so that it comes out once the user takes ours.
 */
export async function retractions(
  target: Target,
  { receipt, removals: removedFiles }: Plan,
  shipped: Wiring,
  verdicts: Map<string, Verdict>,
): Promise<{ removals: Wiring; wiring: Wiring }> {
  const former = without(receipt.wiring, shipped);
  const handlers = new Map<string, string[] | undefined>();
  for (const name of new Set(Object.values(former).flat().map(asText))) {
    const path = `hooks/${name}.ts`;
    const isGone =
      removedFiles.includes(path) || !/^[\w-][\w.-]*$/.test(name) || !existsSync(scriptFile(target.dir, name));
    const tried = verdicts.get(path);
    if (tried) handlers.set(name, tried.keys);
    else handlers.set(name, isGone ? [] : await loadScript(target.dir, name).then(Object.keys, () => undefined));
  }

  // Once it is mended, a script that does not load may handle any event.
  const staying = narrowed(former, (event, name) => handlers.get(name)?.includes(event) ?? true);
  const wiring = { ...shipped };
  for (const [event, names] of Object.entries(staying)) wiring[event] = [...(shipped[event] ?? []), ...names];
  return { removals: without(former, staying), wiring };
}
