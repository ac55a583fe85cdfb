/** Which events and tools a script wants. */
import { asFields, asList, asText } from '../values.ts';
import { EVENT_NAMES, type HookEvent, isKnownEvent, isToolEvent } from './events.ts';
import type { Hook, HookContext, Reply } from './hook.ts';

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

export const isPlainName = (tool: string): boolean => /^\w+$/.test(tool);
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
