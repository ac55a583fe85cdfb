/** The events that scripts can handle. Unknown fields pass through, and a missing one gets a neutral value. */
import * as z from 'zod/mini';
import type { ToolCall } from '../clients/claude-code/tools.ts';
import { errorMessage, type Fields, isFields } from '../values.ts';
import { explain } from './options.ts';

/** `z.catch` by its class. The function would bring all of zod's helpers into every event's bundle. */
function orElse<Schema extends z.core.$ZodType>(innerType: Schema, fallback: z.output<Schema>): z.ZodMiniCatch<Schema> {
  return new z.ZodMiniCatch({ type: 'catch', innerType, catchValue: () => fallback }) as z.ZodMiniCatch<Schema>;
}

// Building a schema costs more than using it, so the fields of an event share these.
const STRING = z.string();
const TEXT = orElse(STRING, '');
const OPTIONAL_TEXT = orElse(z.optional(STRING), undefined);
const textOr = (fallback: string) => orElse(STRING, fallback);
const texts = <Name extends string>(...names: Name[]) =>
  Object.fromEntries(names.map((name) => [name, TEXT])) as Record<Name, typeof TEXT>;
const fields = () => orElse(z.custom<Fields>(isFields), {});

const base = () => ({
  session_id: TEXT,
  transcript_path: TEXT,
  cwd: TEXT,
  permission_mode: OPTIONAL_TEXT,
  /** Present only inside a subagent. */
  agent_id: OPTIONAL_TEXT,
  agent_type: OPTIONAL_TEXT,
});

const call = () => ({ tool_name: STRING, tool_input: fields() });
const tool = () => ({ ...call(), tool_use_id: TEXT });

const endedTool = () => ({ ...tool(), duration_ms: orElse(z.optional(z.number()), undefined) });

const stop = () => ({
  stop_hook_active: orElse(z.boolean(), false),
  last_assistant_message: TEXT,
  background_tasks: orElse(z.optional(z.array(z.looseObject({ id: TEXT, type: TEXT, status: TEXT }))), undefined),
  session_crons: orElse(z.optional(z.array(z.looseObject({ prompt: TEXT }))), undefined),
});

const task = () => ({ ...texts('task_id', 'task_subject'), task_description: OPTIONAL_TEXT });
const modelSwitch = () => texts('from_model', 'to_model', 'source');

/** Functions, so that an event pays for building its own schema only. */
const SHAPES = {
  SessionStart: () => ({ source: textOr('startup') }),
  UserPromptSubmit: () => ({ prompt: STRING, source: OPTIONAL_TEXT }),
  PreToolUse: tool,
  PostToolUse: () => ({ ...endedTool(), tool_response: z.optional(z.unknown()) }),
  PostToolUseFailure: () => ({ ...endedTool(), error: TEXT, is_interrupt: orElse(z.boolean(), false) }),
  PreCompact: () => ({ trigger: textOr('auto') }),
  PostCompact: () => ({ trigger: textOr('auto'), compact_summary: TEXT }),
  SubagentStart: () => ({}),
  SubagentStop: () => ({ ...stop(), agent_transcript_path: TEXT }),
  Stop: stop,
  Notification: () => ({ message: TEXT, notification_type: TEXT }),
  SessionEnd: () => ({ reason: textOr('other') }),
  Setup: () => texts('trigger'),
  InstructionsLoaded: () => texts('file_path', 'memory_type', 'load_reason'),
  UserPromptExpansion: () => texts('prompt', 'expansion_type', 'command_name', 'command_args'),
  PreSkillShellCommand: () => ({ ...tool(), command_name: TEXT }),
  PermissionRequest: call,
  PermissionDenied: () => ({ ...tool(), reason: TEXT }),
  PostToolBatch: () => ({
    tool_calls: orElse(z.array(z.looseObject({ tool_name: TEXT, tool_input: z.unknown() })), []),
  }),
  MessageDisplay: () => ({ ...texts('message_id', 'delta'), final: orElse(z.boolean(), false) }),
  StopFailure: () => texts('error', 'error_details', 'last_assistant_message'),
  Interrupt: () => texts('source', 'reason'),
  PreModelSwitch: modelSwitch,
  PostModelSwitch: modelSwitch,
  TaskCreated: task,
  TaskCompleted: task,
  TeammateIdle: () => texts('teammate_name', 'team_name'),
  Elicitation: () => texts('mcp_server_name', 'message'),
  ElicitationResult: () => texts('mcp_server_name', 'action'),
  ConfigChange: () => texts('source', 'file_path'),
  CwdChanged: () => texts('old_cwd', 'new_cwd'),
  DirectoryAdded: () => texts('directory', 'source'),
  FileChanged: () => texts('file_path', 'event'),
  WorktreeCreate: () => texts('name'),
  WorktreeRemove: () => texts('worktree_path'),
};

export type EventName = keyof typeof SHAPES;
export const EVENT_NAMES = Object.keys(SHAPES) as EventName[];

export const isKnownEvent = (name: string): name is EventName => Object.hasOwn(SHAPES, name);

/** The events that are about one tool call, and can be limited to some tools. */
export const TOOL_EVENTS = [
  'PreToolUse',
  'PermissionRequest',
  'PermissionDenied',
  'PostToolUse',
  'PostToolUseFailure',
] as const;
export type ToolEventName = (typeof TOOL_EVENTS)[number];
export const isToolEvent = (name: string): name is ToolEventName => TOOL_EVENTS.some((each) => each === name);

type Parsed<Shape extends z.core.$ZodShape> = z.output<z.ZodMiniObject<Shape, z.core.$loose>>;

/** The fields that we parse for an event. */
export type FieldsOf<Name extends EventName> = { hook_event_name: Name } & Parsed<
  ReturnType<typeof base> & ReturnType<(typeof SHAPES)[Name]>
>;

type WithoutCall<Event> = { [Key in keyof Event as Key extends keyof ToolCall ? never : Key]: Event[Key] };

export type EventOf<Name extends EventName, Tool extends string = string> = Name extends ToolEventName
  ? WithoutCall<FieldsOf<Name>> & ToolCall<Tool>
  : FieldsOf<Name>;

/** Any event, also one that is newer than this list. */
export type HookEvent = { hook_event_name: string } & Parsed<ReturnType<typeof base>>;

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

/** An event that we do not know gets the base fields. */
export function parseEvent(given: Fields): HookEvent {
  const name = given.hook_event_name;
  if (typeof name !== 'string') throw new Error('The event has no "hook_event_name"');
  const schema = z.looseObject({ ...base(), ...(isKnownEvent(name) && SHAPES[name]()) });
  const result = z.safeParse(schema, given);
  if (!result.success) throw new Error(`The ${name} event is not valid: ${explain(schema, given)}`);
  return result.data as HookEvent;
}
