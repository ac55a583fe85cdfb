/** Decides what becomes of each file that the user has edited or added. */
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { type Carrier, carry } from './carry.ts';
import { findHomes } from './homes.ts';
import { merge } from './merge.ts';
import { isLibrary } from './moves.ts';
import { openRelease } from './release.ts';
import { isRetired, retiredFor, retirementOf } from './retired.ts';
import { isCompatible } from './syntax.ts';

/** Files are named by their path from the install. All texts have LF line endings. */
export interface Situation {
  /** The installed release. Where the shipped text of an edited file is unknown, the user's stands in. */
  installed: Map<string, string>;
  shipped: Map<string, string>;
  /** The edited and added files, each with the shipped text that it started from, if that is known. */
  users: Map<string, { text: string; base?: string }>;
  /** How many entries of `CHANGES` the installed release has. */
  changes: number | undefined;
  /** Files that are not to be merged, because their merge was tried and does not load. */
  unmergeable: string[];
  /** Files that give way to ours. Each is named by either of its paths. */
  take: string[];
}

export interface Outcome {
  from: string;
  to: string;
  /**
   * - `own`: we ship no such file.
   * - `merged`: it has all our changes, if there were any.
   * - `kept`: it lacks our changes.
   * - `blocking`: it lacks changes that the rest of the library needs.
   */
  fate: 'own' | 'merged' | 'kept' | 'blocking' | 'taken';
  text: string;
  /** What the next merge starts from. */
  base?: string;
}

export async function settleEdits(
  situation: Situation,
): Promise<{ outcomes: Outcome[]; retired: Map<string, string> }> {
  const { installed, shipped, users, changes } = situation;
  const before = openRelease(installed);
  const { retire, formerPaths } = retirementOf(before);
  const carrier: Carrier = { ...findHomes(before, openRelease(shipped), changes), retire };

  const outcomes: Outcome[] = [];
  for (const path of users.keys()) outcomes.push(await settle(path, situation, carrier));

  const theirs = outcomes.filter(({ fate }) => fate !== 'taken');
  const retired = retiredFor(new Map(theirs.map(({ to, text }) => [to, text])), (path) => {
    const former = formerPaths.get(path) ?? path;
    const isTaken = outcomes.some(({ from, fate }) => from === former && fate === 'taken');
    // The user's edit of a library file stays in force for the scripts that go on using it.
    const text = (isTaken ? undefined : users.get(former)?.text) ?? installed.get(former);
    return text === undefined ? undefined : carry(carrier, text, former, path);
  });
  return { outcomes, retired };
}

async function settle(from: string, situation: Situation, carrier: Carrier): Promise<Outcome> {
  const { installed, shipped, users, take, unmergeable } = situation;
  const user = users.get(from) ?? { text: '' };
  const moved = installed.has(from) ? carrier.moved(from) : undefined;
  // Another file of the user's may have that place.
  const to = moved && !users.has(moved) ? moved : from;
  const ours = isRetired(to) ? undefined : shipped.get(to);
  if (take.includes(from) || take.includes(to)) return { from, to, fate: 'taken', text: ours ?? '' };

  const theirs = carry(carrier, user.text, from, to);
  if (ours === undefined) return { from, to, fate: 'own', text: theirs };
  if (user.base === undefined) return { from, to, fate: 'kept', text: theirs };

  const base = carry(carrier, user.base, from, to);
  if (hashOf(base) === hashOf(ours)) return { from, to, fate: 'merged', text: theirs, base };
  const merged = unmergeable.includes(to) ? undefined : await merge({ base, theirs, ours }, to, carrier.after);
  if (merged !== undefined) return { from, to, fate: 'merged', text: merged, base: ours };
  const isBlocking = isLibrary(to) && hasNewInterface(carrier, from, to);
  return { from, to, fate: isBlocking ? 'blocking' : 'kept', text: theirs, base };
}

/** Whether our other files may expect something of this one that its earlier version does not offer. */
function hasNewInterface({ before, after, homeOf }: Carrier, from: string, to: string): boolean {
  return [...after.exportsOf(to)].some(([name, ours]) => {
    const earlier = before.exportsOf(from).get(name);
    if (!earlier || earlier.shape !== ours.shape) return true;
    return !isCompatible(ours.signature, earlier.signature) || !homeOf(earlier, '');
  });
}
