/** Looks up the tasks that each task's dependencies name. */
import { collect } from './collect.ts';
import type { Entry, Need } from './entry.ts';

type Index = Map<string, Entry[]>;

interface Names {
  /** In the file's order. */
  entries: Entry[];
  positions: Map<Entry, number>;
  labels: Index;
  groups: Index;
  /** Ids that are only positions, and titles. */
  others: Index;
}

/** A dependency that is unknown is left out, and noted among the task's oddities. */
export function resolveDependencies(listed: Entry[]): Map<Entry, Entry[]> {
  const entries = listed.toSorted((a, b) => a.place - b.place);
  const names: Names = {
    entries,
    positions: new Map(entries.map((entry, position) => [entry, position])),
    labels: collect(entries, ({ label }) => (label ? [canonical(label)] : [])),
    groups: collect(entries, ({ groups }) => groups.map(canonical)),
    others: collect(entries, ({ id, title }) => [canonical(id), canonical(title)]),
  };
  return new Map(listed.map((entry) => [entry, dependenciesOf(entry, names)]));
}

function dependenciesOf(entry: Entry, names: Names): Entry[] {
  const found = new Set(entry.needs.flatMap((need) => meantBy(need, entry, names)));
  if (found.delete(entry)) entry.oddities.push('A dependency on the task itself is ignored');
  for (const { id, state } of found)
    if (state === 'skipped') entry.oddities.push(`Will not run while ${id} is skipped`);
  return [...found];
}

/** "All previous tasks". It leaves out what an open one of them waits for anyway, so a long chain stays linear. */
function previousTasks(before: number, entry: Entry, { entries, positions }: Names): Entry[] {
  const found: Entry[] = [];
  let covered = -1;
  for (let position = (positions.get(entry) ?? 0) - 1; position >= 0; position--) {
    const other = entries[position] as Entry;
    if (other.place < covered) break;
    if (other.place >= before || other.state === 'skipped') continue;
    found.push(other);
    if (other.state !== 'open' && entry.state === 'open') continue;
    for (const need of other.needs) if (need.kind === 'earlier') covered = Math.max(covered, need.than);
  }
  return found.reverse();
}

function meantBy(need: Need, entry: Entry, names: Names): Entry[] {
  if (need.kind === 'earlier') return previousTasks(need.than, entry, names);
  if (need.kind === 'range') {
    const first = meantBy({ kind: 'name', name: need.first }, entry, names);
    const last = meantBy({ kind: 'name', name: need.last }, entry, names);
    const from = first[0]?.place ?? Number.POSITIVE_INFINITY;
    const to = last.at(-1)?.place ?? -1;
    return [...first, ...names.entries.filter(({ place }) => place > from && place < to), ...last];
  }
  const found = named(canonical(need.name), entry, names);
  if (!found && !need.mayBeProse)
    entry.oddities.push(`The dependency "${need.name}" is not in the list, and is ignored`);
  return found ?? [];
}

function named(name: string, entry: Entry, { labels, groups, others }: Names): Entry[] | undefined {
  const group = groups.get(name);
  // A task cannot wait for the whole of its own group.
  if (group && !labels.has(name)) return entry.groups.map(canonical).includes(name) ? [] : group;

  const found = labels.get(name) ?? others.get(name) ?? others.get(`t${name}`) ?? labels.get(name.replace(/^t/, ''));
  if (!found || found.length === 1) return found;
  // Of tasks with one id, waiting for all the earlier ones is safe whichever was meant.
  const earlier = found.filter(({ place }) => place < entry.place);
  return earlier.length > 0 ? earlier : found.filter((other) => other !== entry).slice(0, 1);
}

/** `US-1` and `us-001` are one name. */
const canonical = (name: string): string => name.toLowerCase().replace(/(?<![\d.])0+(?=\d)/g, '');

/** Open tasks that wait for each other, with the first again at the end. It loops, as a long chain would overflow the stack. */
export function findCycle(dependencies: Map<Entry, Entry[]>): Entry[] | undefined {
  const open = [...dependencies.keys()].filter(({ state }) => state === 'open');
  const awaited = (entry: Entry): Entry[] => (dependencies.get(entry) ?? []).filter(({ state }) => state === 'open');
  const waiters = collect(open, awaited);
  const waitsLeft = new Map(open.map((entry) => [entry, awaited(entry).length]));
  const startable = open.filter((entry) => waitsLeft.get(entry) === 0);
  for (const entry of startable) {
    for (const waiter of waiters.get(entry) ?? []) {
      const left = (waitsLeft.get(waiter) ?? 0) - 1;
      waitsLeft.set(waiter, left);
      if (left === 0) startable.push(waiter);
    }
  }

  const isStuck = (entry: Entry): boolean => waitsLeft.get(entry) !== 0;
  const visited = new Set<Entry>();
  let current = open.find(isStuck);
  while (current && !visited.has(current)) {
    visited.add(current);
    current = awaited(current).find(isStuck);
  }
  const path = [...visited];
  return current && [...path.slice(path.indexOf(current)), current];
}
