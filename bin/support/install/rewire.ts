/** Regenerates our entries in the settings from the scripts. The user's order, removals and own matchers stay. */
import { editText, readText } from '../../../lib/files/text-file.ts';
import { eventsOf, matcherFor, mustFollow } from '../../../lib/runtime/handlers.ts';
import { type Entry, ourEntries, readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { loadScripts, type Script } from './scripts.ts';
import { type Wiring, wiringOf, withMatcher, without, withWiring } from './settings.ts';
import { type Receipt, type Target, writeReceipt } from './target.ts';

interface Request {
  /** A script to wire to every event that it handles, even where the user took it off. */
  add?: string;
  /** Scripts to take off every event. */
  remove?: string[];
  /** For a dry run, which writes nothing: the folder with the scripts that the install would have. */
  previewFrom?: string;
}

type Scripts = Map<string, Script>;

/** It updates `receipt`, and saves it once the settings are written. */
export async function rewire(
  target: Target,
  receipt: Receipt,
  { add, remove = [], previewFrom }: Request = {},
): Promise<{ added: Wiring; removed: Wiring; isChanged: boolean }> {
  const loaded = [...(await loadScripts(target)), ...(previewFrom ? await loadScripts(target, previewFrom) : [])];
  const scripts: Scripts = new Map(loaded.map((script) => [script.name, script]));
  const file = target.settingsFile;
  const before = readText(file) ?? '';
  const entries = ourEntries(before, file);
  const present = wiringOf(entries);
  // What we wired before and is gone now was removed by the user, unless all of it is gone.
  const previous = entries.length ? receipt.wiring : {};
  const shipped = Object.keys(receipt.files).flatMap((path) => /^hooks\/(.+)\.ts$/.exec(path)?.[1] ?? []);
  const offered = wiringFor(scripts, shipped, previous);

  // A script that the user took off an event stays off the event that takes that one's place.
  const declined = Object.values(without(without(previous, offered), present)).flat();
  const asked = wiringFor(scripts, add ? [add] : [], {});
  const arrivals = without(offered, previous);
  const isStale = (event: string, name: string): boolean => {
    const { hook, wired, failure } = scripts.get(name) ?? {};
    if (failure || (wired && eventsOf(wired).includes(event))) return false;
    // Only its options take it off this event. Wiring that the user wrote may still want it there.
    if (hook && eventsOf(hook).includes(event)) return Boolean(managedEntry(entries, event, receipt));
    return Boolean(previous[event]?.includes(name));
  };

  const wiring: Wiring = {};
  for (const event of Object.keys({ ...templateWiring(), ...present, ...offered, ...asked })) {
    const staying = (present[event] ?? []).filter((name) => !remove.includes(name) && !isStale(event, name));
    const coming = [...(arrivals[event] ?? []).filter((name) => !declined.includes(name)), ...(asked[event] ?? [])];
    const names = coming.reduce((list, name) => inserted(list, name, event, scripts), staying);
    // The runtime has to hear of each start and compaction, whichever scripts are wired.
    if (names.length || event === 'SessionStart') wiring[event] = names;
  }

  const { text, matchers } = withMatchers(withWiring(before, target, wiring), file, scripts, receipt);
  if (!previewFrom) {
    editText(file, () => text);
    writeReceipt(target, Object.assign(receipt, { wiring: offered, matchers }));
  }
  return { added: without(wiring, present), removed: without(present, wiring), isChanged: text !== before };
}

export const templateWiring = (): Wiring => wiringOf(readEntries(TEMPLATE));

/** The events that these scripts want. One that does not load keeps those that it has in `fallback`. */
function wiringFor(scripts: Scripts, names: string[], fallback: Wiring): Wiring {
  const wiring: Wiring = {};
  for (const name of names) {
    const hook = scripts.get(name)?.wired;
    const events = hook ? eventsOf(hook) : Object.keys(fallback).filter((event) => fallback[event]?.includes(name));
    for (const event of events) wiring[event] = [...(wiring[event] ?? []), name];
  }
  return wiring;
}

/** A script goes where the scripts' `runsAfter` allow. Within that, a shipped one follows the template. */
function inserted(names: string[], name: string, event: string, scripts: Scripts): string[] {
  if (names.includes(name)) return names;
  const follows = (later: string, earlier: string): boolean => mustFollow(scripts.get(later)?.hook, earlier, event);
  const order = templateWiring()[event] ?? [];
  const laterInTemplate = order.includes(name) ? order.slice(order.indexOf(name)) : [];
  const earliest = names.findLastIndex((other) => follows(name, other)) + 1;
  const next = names.findIndex(
    (other, index) => follows(other, name) || (index >= earliest && laterInTemplate.includes(other)),
  );
  return names.toSpliced(next < 0 ? names.length : next, 0, name);
}

/** The event's one entry, unless the user wrote its matcher or another tool's hook shares that. */
function managedEntry(entries: Entry[], event: string, { matchers }: Receipt): Entry | undefined {
  const [entry, other] = entries.filter((each) => each.event === event);
  const isOurs = entry && (entry.matcher === '' || entry.matcher === matchers?.[event]);
  return isOurs && !other && !entry.sharesGroup ? entry : undefined;
}

function withMatchers(source: string, file: string, scripts: Scripts, receipt: Receipt) {
  const entries = ourEntries(source, file);
  const matchers: Record<string, string> = {};
  let text = source;
  for (const entry of entries.filter((each) => each === managedEntry(entries, each.event, receipt))) {
    const hooks = entry.names.flatMap((name) => scripts.get(name)?.wired ?? []);
    // Once it is mended, a script that does not load may want any tool.
    const matcher = hooks.length === entry.names.length ? matcherFor(hooks, entry.event) : '';
    if (matcher) matchers[entry.event] = matcher;
    if (matcher !== entry.matcher) text = withMatcher(text, entry, matcher);
  }
  return { text, matchers };
}
