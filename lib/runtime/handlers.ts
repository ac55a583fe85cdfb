/** Which events and tools a script wants, and whether the matcher in the settings lets them through. */
import { join } from 'node:path';
import { readJsonc } from '../files/jsonc.ts';
import { installDir } from '../project.ts';
import { asFields, asList, asText, type Fields } from '../values.ts';
import { EVENT_NAMES, type HookEvent, isKnownEvent, isToolEvent, TOOL_EVENTS } from './events.ts';
import type { Hook, HookContext, Reply } from './hook.ts';
import { type Started, startedIn } from './wiring.ts';

export type Handler = (event: HookEvent, context: HookContext) => Reply | Promise<Reply>;

/** An event's name starts with a capital, and no other field of a definition does. */
export function eventsOf(hook: Hook): string[] {
  return Object.keys(hook).filter((key) => /^[A-Z]/.test(key) && typeof asFields(hook)[key] === 'function');
}

/** The tools that the script wants at this event. Nothing stands for all of them. */
export function toolsOf({ tools }: Hook, event: string): string[] | undefined {
  const listed = Array.isArray(tools) ? tools : asFields(tools)[event];
  return isToolEvent(event) && listed ? asList([listed].flat()).map(asText) : undefined;
}

/** Whether the script declares that `other` must have run before it at this event. */
export function mustFollow(hook: Hook | undefined, other: string, event: string): boolean {
  const names = Array.isArray(hook?.runsAfter) ? hook.runsAfter : asList(asFields(hook?.runsAfter)[event]);
  return names.includes(other) || names.includes('*');
}

/** The script as the settings should have it under these options. */
export function asWired(hook: Hook, options: Fields): Hook {
  const wiring = hook.wiring?.(options);
  if (!wiring) return hook;
  const tools = TOOL_EVENTS.map((event) => [event, wiring[event] ?? toolsOf(hook, event)]);
  const unwired = TOOL_EVENTS.filter((event) => wiring[event]?.length === 0).map((event) => [event, undefined]);
  return { ...hook, ...Object.fromEntries(unwired), tools: Object.fromEntries(tools) };
}

/** The script's handler, if it wants this event. */
export function handlerFor(hook: Hook, event: HookEvent): Handler | undefined {
  const name = event.hook_event_name;
  const tools = toolsOf(hook, name);
  const isWanted =
    eventsOf(hook).includes(name) && (!tools || tools.some((tool) => fits(tool, asText(event.tool_name))));
  return isWanted ? (asFields(hook)[name] as Handler) : undefined;
}

const isPlainName = (tool: string): boolean => /^\w+$/.test(tool);
const fits = (tool: string, name: string): boolean =>
  isPlainName(tool) ? tool === name : new RegExp(`^(?:${tool})$`).test(name);

export interface UnknownHandler {
  name: string;
  /** Whether it is so close to a known event that it cannot be a newer one. */
  isMisspelt: boolean;
  message: string;
}

/** Handlers for events that we do not know. Each is a slip, or an event of a newer client. */
export async function unknownHandlers(hook: Hook): Promise<UnknownHandler[]> {
  const isUnknown = (key: string): boolean =>
    key !== 'advise' && key !== 'wiring' && !isKnownEvent(key) && typeof asFields(hook)[key] === 'function';
  const names = Object.keys(hook).filter(isUnknown);
  if (names.length === 0) return [];

  const { distance } = await import('fastest-levenshtein');
  return names.flatMap((name) => {
    const distanceTo = (event: string): number => distance(name.toLowerCase().replaceAll('_', ''), event.toLowerCase());
    const cutShort = EVENT_NAMES.find((event) => event.startsWith(name));
    const [closest = ''] = EVENT_NAMES.toSorted((a, b) => distanceTo(a) - distanceTo(b));
    const isMisspelt = distanceTo(closest) <= 2 || cutShort !== undefined;
    // Any other function whose name is in lower case is the script's own business.
    if (!isMisspelt && !/^[A-Z]/.test(name)) return [];
    const nearest = distanceTo(closest) <= 2 ? closest : (cutShort ?? closest);
    return { name, isMisspelt, message: `"${name}" is no event that Hookline knows. Did you mean "${nearest}"?` };
  });
}

/**
 * The matcher that lets through what these scripts want at an event. It spares the process for other tools, and can
 * fall behind an edit. An empty one lets through everything.
 */
export function matcherFor(hooks: Hook[], event: string): string {
  const wants = hooks.filter((hook) => eventsOf(hook).includes(event)).map((hook) => toolsOf(hook, event));
  if (wants.includes(undefined)) return '';
  const tools = [...new Set(wants.flatMap((each) => each ?? []))].sort();
  // The client takes plain names whole, and anything else as a regex that may match a part.
  return tools.every(isPlainName) ? tools.join('|') : `^(?:${tools.join('|')})$`;
}

/** Whether a matcher keeps from a script some tool that it wants. */
export function starves(matcher: string, hook: Hook, event: string): boolean {
  if (!matcher || matcher === '*' || !isToolEvent(event) || !eventsOf(hook).includes(event)) return false;
  const alternatives = matcher.replace(/^\^\(\?:(.*)\)\$$/, '$1').split('|');
  const isLetThrough = (tool: string): boolean =>
    tool.split('|').every((part) => alternatives.includes(part)) ||
    (!alternatives.every(isPlainName) && new RegExp(matcher).test(tool));
  return !toolsOf(hook, event)?.every(isLetThrough);
}

/** The entries that start this install. `isManaged` is false where the user has written the matcher. */
function entriesHere(root: string): (Started & { isManaged: boolean })[] {
  const ourMatchers = asFields(readJsonc(join(installDir, 'installed.json'))?.matchers);
  const entries = startedIn(root, 'shared', 'local', 'user').filter(({ install }) => install === installDir);
  return entries.map((entry) => ({ ...entry, isManaged: entry.matcher === asText(ourMatchers[entry.event]) }));
}

/** Whether we manage the entry that has started this process. It lets a tool through if any of its scripts wants it. */
export function isStartedByUs(event: string, root: string): boolean {
  const names = process.argv.slice(2).join();
  return entriesHere(root).some((entry) => entry.event === event && entry.names.join() === names && entry.isManaged);
}

/** The event at which our wiring keeps calls from a script: the current one, or one that its options have rewired. */
export function starvedEvent(name: string, wired: Hook, current: string, rewired: string[], root: string) {
  const entries = entriesHere(root);
  return [current, ...rewired].find((event) => {
    const entry = entries.find((each) => each.event === event && each.names.includes(name));
    if (entry) return entry.isManaged && starves(entry.matcher, wired, event);
    return entries.length > 0 && rewired.includes(event) && eventsOf(wired).includes(event);
  });
}
