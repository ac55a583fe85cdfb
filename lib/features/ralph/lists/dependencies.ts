/** Looks up the tasks that each task's dependencies name. */
import { collect } from './collect.ts';
import type { Entry, Need } from './entry.ts';

/** `US-1` and `us-001` are one name. */
const canonical = (name: string): string => name.toLowerCase().replace(/(?<![\d.])0+(?=\d)/g, '');

/** A dependency that is unknown is left out, and noted among the task's oddities. */
export function resolveDependencies(listed: Entry[]): Map<Entry, Entry[]> {
  const entries = listed.toSorted((a, b) => a.place - b.place);
  const labels = collect(entries, ({ label }) => (label ? [canonical(label)] : []));
  const groups = collect(entries, (entry) => entry.groups.map(canonical));
  // Ids that are only positions, titles, and the "H1" of "H1 Harden the parser".
  const others = collect(entries, ({ id, title }) => [id, title, ...(/^[A-Z]+\d+\b/.exec(title) ?? [])].map(canonical));

  const named = (written: string, entry: Entry, mayBeProse = false): Entry[] => {
    const name = canonical(written);
    const group = labels.has(name) ? undefined : groups.get(name);
    // A task cannot wait for the whole of its own group.
    if (group) return entry.groups.map(canonical).includes(name) ? [] : group;
    const found = labels.get(name) ?? others.get(name) ?? others.get(`t${name}`) ?? labels.get(name.replace(/^t/, ''));
    if (!found && !mayBeProse) entry.oddities.push(`The dependency "${written}" is not in the list, and is ignored`);
    // Of tasks with one id, waiting for all the earlier ones is safe whichever was meant.
    const earlier = found?.filter(({ place }) => place < entry.place) ?? [];
    return earlier.length > 0 ? earlier : (found?.slice(0, 1) ?? []);
  };
  const meantBy = (need: Need, entry: Entry, position: number): Entry[] => {
    if ('before' in need) return previousTasks(entries, position, need.before);
    const first = named(need.name, entry, need.mayBeProse);
    if (!need.last) return first;
    const last = named(need.last, entry);
    const [from, to] = [first[0]?.place ?? Number.POSITIVE_INFINITY, last.at(-1)?.place ?? -1];
    return [...first, ...entries.filter(({ place }) => place > from && place < to), ...last];
  };

  const dependencies = new Map<Entry, Entry[]>();
  for (const [position, entry] of entries.entries()) {
    const found = new Set(entry.needs.flatMap((need) => meantBy(need, entry, position)));
    if (found.delete(entry)) entry.oddities.push('A dependency on the task itself is ignored');
    for (const { id, state } of found)
      if (state === 'skipped') entry.oddities.push(`Will not run while ${id} is skipped`);
    dependencies.set(entry, [...found]);
  }
  return dependencies;
}

/** "All previous tasks". It leaves out what an open one of them waits for anyway, so a long chain stays linear. */
function previousTasks(entries: Entry[], position: number, before: number): Entry[] {
  const found: Entry[] = [];
  let covered = 0;
  for (let index = position - 1; (entries[index]?.place ?? -1) >= covered; index--) {
    const other = entries[index] as Entry;
    if (other.place >= before || other.state === 'skipped') continue;
    found.push(other);
    if (other.state !== 'open' && entries[position]?.state === 'open') continue;
    for (const need of other.needs) if ('before' in need) covered = Math.max(covered, need.before);
  }
  return found.reverse();
}

/** Open tasks that wait for each other, with the first again at the end. Recursion would overflow on a long chain. */
export function findCycle(dependencies: Map<Entry, Entry[]>): Entry[] | undefined {
  const unchecked = new Set([...dependencies.keys()].filter(({ state }) => state === 'open'));
  const visited = new Set<Entry>();
  for (const start of unchecked) {
    const path = [start];
    for (let current = path.at(-1); current; current = path.at(-1)) {
      visited.add(current);
      const next = dependencies.get(current)?.find((entry) => unchecked.has(entry));
      if (next && visited.has(next)) return [...path.slice(path.indexOf(next)), next];
      if (next) path.push(next);
      else unchecked.delete(path.pop() as Entry);
    }
  }
  return undefined;
}
