/** Runs one script by itself on the event in standard input. */
import { basename } from 'node:path';
import { errorMessage, parseFields } from '../values.ts';
import { dispatch } from './dispatch.ts';
import { type HookEvent, isKnownEvent, parseEvent, parseInput } from './events.ts';
import { eventsOf } from './handlers.ts';
import type { Hook } from './hook.ts';
import { guardProcess } from './main.ts';
import { readInput } from './stdio.ts';
import { isUserWide } from './user-wide.ts';

/** With `asJson`, an answer that is empty or plain text is printed as `{ "text": … }`. */
export async function runAlone(file: string, hook: Hook, args: string[], asJson = false): Promise<never> {
  const finish = guardProcess();
  const name = basename(file, '.ts');
  try {
    const scripts = [{ name, file, load: async () => ({ default: hook }) }];
    const { output, warnings } = await dispatch(await readEvent(hook, args), { scripts, isUserWide: isUserWide() });
    return finish({ output: asJson && !parseFields(output) ? JSON.stringify({ text: output }) : output, warnings });
  } catch (error) {
    return finish({ warnings: [`${name}: ${errorMessage(error)}`] }, hook.alone?.badInputCode ?? 1);
  }
}

async function readEvent(hook: Hook, args: string[]): Promise<HookEvent> {
  const words = hook.alone?.arguments ?? {};
  const unknown = args.find((word, index) => index > 0 || !Object.hasOwn(words, word));
  if (unknown !== undefined) {
    throw new Error(`Unknown argument "${unknown}"; expected ${Object.keys(words).join(' or ') || 'none'}`);
  }
  const fields = parseInput(await readInput());
  const handled = eventsOf(hook);
  const assumed = hook.alone?.event ?? (handled.length === 1 ? handled[0] : undefined);
  const named = words[args[0] ?? ''] ?? fields.hook_event_name ?? assumed;
  const hook_event_name = hook.alone?.aliases?.[String(named)] ?? named;
  const event = parseEvent({ ...fields, hook_event_name });
  if (!isKnownEvent(event.hook_event_name) && !handled.includes(event.hook_event_name)) {
    throw new Error(`Unknown event "${hook_event_name}"; this script handles ${handled.join(', ')}`);
  }
  return event;
}
