/** Which events and tools a script wants, and whether the matcher in the settings lets them through. */
import { join } from 'node:path';
import { readJsonc } from '../files/jsonc.ts';
import { commandLine, installDir, userConfigDir } from '../project.ts';
import { asFields, asList, asText } from '../values.ts';
import { EVENT_NAMES, type HookEvent, isKnownEvent, isToolEvent } from './events.ts';
import type { Hook, HookContext, Reply } from './hook.ts';
import type { Outcome } from './run-script.ts';
import { startedFrom, startedLocally, startedShared } from './wiring.ts';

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
    key !== 'advise' && !isKnownEvent(key) && typeof asFields(hook)[key] === 'function';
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

/** Names the edited and added scripts that want tools which our matcher keeps from them. The user's own matcher is their choice. */
export function starvedScripts(outcomes: Outcome[], event: string, root: string): string[] {
  const edited = outcomes.filter(({ script }) => !script.isAsShipped);
  if (edited.length === 0 || !isToolEvent(event)) return [];
  const entries = [
    ...startedShared(root),
    ...startedLocally(root),
    ...startedFrom(root, join(userConfigDir(), 'settings.json')),
  ].filter((entry) => entry.event === event && entry.install === installDir);

  return edited.flatMap(({ script: { name }, hook }) => {
    const matcher = entries.find(({ names }) => names.includes(name))?.matcher ?? '';
    if (!hook || !starves(matcher, hook, event)) return [];
    if (matcher !== asFields(readJsonc(join(installDir, 'installed.json'))?.matchers)[event]) return [];
    return `${name} wants tools that the ${event} matcher keeps from it. Run: ${commandLine(root, `enable ${name}`)}`;
  });
}
