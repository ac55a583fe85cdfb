/** Works out which names go into the settings and which come out, leaving the user's order and removals alone. */
import { ourEntries, readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { type Wiring, wiringOf } from './settings.ts';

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
