/** The events that scripts can handle. Unknown fields pass through, and a missing one gets a neutral value. */
import * as z from 'zod/mini';
import { errorMessage, type Fields, isFields } from '../values.ts';
import { explain } from './explain.ts';

const text = (fallback = '') => z.catch(z.string(), fallback);
const optionalText = () => z.catch(z.optional(z.string()), undefined);

const base = () => ({
  session_id: text(),
  transcript_path: text(),
  cwd: text(),
  permission_mode: optionalText(),
  /** Present only inside a subagent. */
  agent_id: optionalText(),
  agent_type: optionalText(),
});

const tool = () => ({
  tool_name: z.string(),
  tool_input: z.catch(z.custom<Fields>(isFields), {}),
  tool_use_id: text(),
});

const endedTool = () => ({ ...tool(), duration_ms: z.catch(z.optional(z.number()), undefined) });

const stop = () => ({
  stop_hook_active: z.catch(z.boolean(), false),
  last_assistant_message: text(),
  background_tasks: z.catch(
    z.optional(z.array(z.looseObject({ id: text(), type: text(), status: text() }))),
    undefined,
  ),
});

/** Functions, so that an event pays for building its own schema only. */
const SHAPES = {
  SessionStart: () => ({ source: text('startup') }),
  UserPromptSubmit: () => ({ prompt: z.string(), source: optionalText() }),
  PreToolUse: tool,
  PostToolUse: () => ({ ...endedTool(), tool_response: z.optional(z.unknown()) }),
  PostToolUseFailure: () => ({ ...endedTool(), error: text(), is_interrupt: z.catch(z.boolean(), false) }),
  PreCompact: () => ({ trigger: text('auto') }),
  PostCompact: () => ({ trigger: text('auto'), compact_summary: text() }),
  SubagentStart: () => ({}),
  SubagentStop: () => ({ ...stop(), agent_transcript_path: text() }),
  Stop: stop,
  Notification: () => ({ message: text(), notification_type: text() }),
  SessionEnd: () => ({ reason: text('other') }),
};

export type EventName = keyof typeof SHAPES;
export const EVENT_NAMES = Object.keys(SHAPES) as EventName[];

export type EventOf<Name extends EventName> = { hook_event_name: Name } & z.output<
  z.ZodMiniObject<ReturnType<typeof base> & ReturnType<(typeof SHAPES)[Name]>, z.core.$loose>
>;
export type HookEvent = { [Name in EventName]: EventOf<Name> }[EventName];

/** Throws an error that names what is wrong with the input. */
export function parseInput(input: string): Fields {
  if (!input.trim()) throw new Error('Expected an event as JSON on standard input, but the input is empty');
  let value: unknown;
  try {
    value = JSON.parse(input);
  } catch (error) {
    // V8 quotes the input in some messages, and the input may hold a secret.
    throw new Error(`The input is not valid JSON: ${errorMessage(error).replace(/, (\.\.\.)?".*/s, '')}`);
  }
  if (!isFields(value)) throw new Error('The input must be a JSON object');
  return value;
}

/** Nothing for an event that no script can handle. */
export function parseEvent(fields: Fields): HookEvent | undefined {
  if (typeof fields.hook_event_name !== 'string') throw new Error('The event has no "hook_event_name"');
  const name = EVENT_NAMES.find((known) => known === fields.hook_event_name);
  if (!name) return undefined;
  const schema = z.looseObject({ ...base(), ...SHAPES[name]() });
  const result = z.safeParse(schema, fields);
  if (!result.success) throw new Error(`The ${name} event is not valid: ${explain(schema, fields)}`);
  return result.data as HookEvent;
}
