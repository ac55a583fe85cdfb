/** Checked by `npm run typecheck`: each field that we parse must exist in the client's own types, with a type that fits. */
import type { HookInput } from '@anthropic-ai/claude-agent-sdk';
import type * as Tools from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { ToolInputs } from '../lib/clients/claude-code/tools.ts';
import type { EventName, EventOf, FieldsOf } from '../lib/runtime/events.ts';

type Named<Type> = { [Key in keyof Type as string extends Key ? never : Key]: Type[Key] };
type Theirs<Name> = Extract<HookInput, { hook_event_name: Name }>;

type Mismatched<Ours, Client> = {
  [Key in keyof Ours]-?: Key extends keyof Client
    ? unknown extends Client[Key]
      ? never
      : NonNullable<Client[Key]> extends Ours[Key]
        ? never
        : Key
    : Key;
}[keyof Ours];

type None<Fields extends never> = Fields;
export type Mismatches = None<{ [Name in EventName]: Mismatched<Named<FieldsOf<Name>>, Theirs<Name>> }[EventName]>;
export type EventsThatWeLack = None<Exclude<HookInput['hook_event_name'], EventName>>;

interface TheirInputs {
  Bash: Tools.BashInput;
  Read: Tools.FileReadInput;
  Write: Tools.FileWriteInput;
  Edit: Tools.FileEditInput;
  NotebookEdit: Tools.NotebookEditInput;
  Glob: Tools.GlobInput;
  Grep: Tools.GrepInput;
  WebFetch: Tools.WebFetchInput;
  WebSearch: Tools.WebSearchInput;
  Agent: Tools.AgentInput;
  TaskCreate: Tools.TaskCreateInput;
  TaskUpdate: Tools.TaskUpdateInput;
  TodoWrite: Tools.TodoWriteInput;
}
export type WrongInputs = None<
  { [Name in keyof TheirInputs]: TheirInputs[Name] extends ToolInputs[Name] ? never : Name }[keyof TheirInputs]
>;

/** A check of the tool's name gives its input a type, and any name can be checked for. */
export function narrows({ tool_name, tool_input }: EventOf<'PreToolUse'>): string | undefined {
  if (tool_name === 'Bash') return tool_input.command;
  // @ts-expect-error: nothing is known of this tool's input
  if (tool_name === 'mcp__server__tool') return tool_input.command;
  if (tool_name === 'NewerTool') return String(tool_input.anything);
  // @ts-expect-error: a limit is a number
  return tool_name === 'Read' ? tool_input.limit : undefined;
}
