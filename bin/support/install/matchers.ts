/** Keeps our entries and their matchers in step with the tools that their scripts declare. */
import { editText } from '../../../lib/files/text-file.ts';
import { eventsOf, matcherFor } from '../../../lib/runtime/handlers.ts';
import type { Hook } from '../../../lib/runtime/hook.ts';
import { type Entry, readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { narrowed, without } from './rewire.ts';
import { loadScript, loadWired, shippedNames } from './scripts.ts';
import { unwireScripts, type Wiring, wire, wiringOf, withMatcher } from './settings.ts';
import { readReceipt, type Target, writeReceipt } from './target.ts';

/** True if the settings changed. A matcher that the user wrote, or that another tool's hook shares, stays. */
export async function adjustMatchers(target: Target): Promise<boolean> {
  let isChanged = await followOptions(target);
  const receipt = readReceipt(target);
  const matchers: Record<string, string> = {};
  for (const entry of entriesOfOurs(target)) {
    const matcher = await wantedBy(entry, target);
    if (matcher) matchers[entry.event] = matcher;
    if (matcher === entry.matcher) continue;
    editText(target.settingsFile, (text) => withMatcher(text, entry, matcher));
    isChanged = true;
  }
  if (receipt) writeReceipt(target, { ...receipt, matchers });
  return isChanged;
}

function entriesOfOurs(target: Target): Entry[] {
  const written = readReceipt(target)?.matchers;
  const entries = readEntries(target.settingsFile);
  return entries.filter((entry) => {
    const isOurs = entry.matcher === '' || entry.matcher === written?.[entry.event];
    const isOnlyOne = entries.every((other) => other === entry || other.event !== entry.event);
    return isOurs && isOnlyOne && !entry.sharesGroup;
  });
}

/** A script's options can take it off an event, or put it on one that the template leaves out. True on a change. */
async function followOptions(target: Target): Promise<boolean> {
  const file = target.settingsFile;
  const present = wiringOf(readEntries(file));
  const usual = wiringOf(readEntries(TEMPLATE));
  const ours = entriesOfOurs(target).map(({ event }) => event);
  const { handled, wanted } = await optionalWiring(target, Object.values(present).flat());

  const unwanted = without(handled, wanted);
  const removals = narrowed(unwanted, (event, name) => ours.includes(event) && Boolean(present[event]?.includes(name)));
  const additions = narrowed(without(without(wanted, usual), present), (_, name) => shippedNames().includes(name));
  if (Object.keys({ ...removals, ...additions }).length === 0) return false;
  editText(file, (text) => wire(unwireScripts(text, file, removals), file, target.launcher, additions));
  // Otherwise a later update would take these for the user's own removals.
  const receipt = readReceipt(target);
  if (receipt) writeReceipt(target, { ...receipt, wiring: without(receipt.wiring, removals) });
  return true;
}

/** For the scripts whose wiring follows their options: the events that they handle, and those that they want now. */
async function optionalWiring(target: Target, names: string[]): Promise<{ handled: Wiring; wanted: Wiring }> {
  const handled: Wiring = {};
  const wanted: Wiring = {};
  const add = (wiring: Wiring, name: string, hook: Hook): void => {
    for (const event of eventsOf(hook)) wiring[event] = [...(wiring[event] ?? []), name];
  };
  for (const name of new Set(names)) {
    const hook = await loadScript(target.dir, name).catch(() => undefined);
    if (!hook?.wiring) continue;
    add(handled, name, hook);
    add(wanted, name, await loadWired(target, name));
  }
  return { handled, wanted };
}

async function wantedBy({ event, names }: Entry, target: Target): Promise<string> {
  const hooks: Hook[] = [];
  try {
    for (const name of names) hooks.push(await loadWired(target, name));
  } catch {
    // Once it is mended, the script that does not load may want any tool.
    return '';
  }
  return matcherFor(hooks, event);
}
