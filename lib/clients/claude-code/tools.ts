/** The client's tools, by what they do and what they take. Their names differ between client versions and systems. */
import { asFields, asList, asText, type Fields, isFields } from '../../values.ts';

export const SHELL_TOOLS = ['Bash', 'PowerShell'] as const;
export const EDIT_TOOLS = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'] as const;
export const AGENT_TOOLS = ['Agent', 'Task'] as const;

export const KNOWN_TOOLS = [
  ...[...SHELL_TOOLS, ...EDIT_TOOLS, ...AGENT_TOOLS],
  ...['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch', 'Skill', 'SendMessage', 'AskUserQuestion'],
  ...['EnterPlanMode', 'ExitPlanMode', 'EnterWorktree', 'ExitWorktree'],
  ...['TodoWrite', 'TaskCreate', 'TaskUpdate', 'TaskGet', 'TaskList', 'TaskStop'],
];

export const isShellTool = (name: string): boolean => SHELL_TOOLS.some((tool) => tool === name);
export const isAgentTool = (name: string): boolean => AGENT_TOOLS.some((tool) => tool === name);

/** The file that a call edits, or an empty string if it is not an edit. */
export function editedFile(name: string, input: Fields): string {
  return EDIT_TOOLS.some((tool) => tool === name) ? asText(input.file_path ?? input.notebook_path) : '';
}

type AnyInput = { name: string; input: Fields };

/** Each is empty for a call of another tool. */
export const shellCommand = ({ name, input }: AnyInput): string => (isShellTool(name) ? asText(input.command) : '');
export const searchPattern = ({ name, input }: AnyInput): string => (name === 'Grep' ? asText(input.pattern) : '');
export const replacementIn = (input: Fields): string[] => [input.old_string, input.new_string].map(asText);

export const isPowerShell = (name: string): boolean => name === 'PowerShell';

export const agentTaskIn = ({ subagent_type, description, prompt }: Fields): { type: string; task: string } => ({
  type: asText(subagent_type),
  task: [description, prompt].map(asText).filter(Boolean).join(': '),
});

export const withoutFileText = ({ content, old_string, new_string, new_source, edits, ...rest }: Fields): Fields =>
  rest;

/** The text of a message or a tool result, which is either a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content;
  return (isFields(content) ? [content] : asList(content))
    .map((block) => asText(asFields(block).text))
    .filter(Boolean)
    .join('\n');
}

interface Shell {
  command: string;
  description?: string;
  timeout?: number;
  run_in_background?: boolean;
}

interface Change {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

interface Agent {
  description: string;
  prompt: string;
  subagent_type?: string;
  run_in_background?: boolean;
}

/** What each tool takes, so that a check of `tool_name` gives `tool_input` its type. */
export interface ToolInputs {
  Bash: Shell;
  PowerShell: Shell;
  Read: { file_path: string; offset?: number; limit?: number };
  Write: { file_path: string; content: string };
  Edit: { file_path: string } & Change;
  MultiEdit: { file_path: string; edits: Change[] };
  NotebookEdit: { notebook_path: string; new_source: string; cell_id?: string };
  Glob: { pattern: string; path?: string };
  Grep: { pattern: string; path?: string; glob?: string; type?: string; output_mode?: string };
  WebFetch: { url: string; prompt: string };
  WebSearch: { query: string };
  Agent: Agent;
  /** The name of Agent before 2.1.63. */
  Task: Agent;
  TaskCreate: { subject: string; description: string };
  TaskUpdate: { taskId: string; subject?: string; status?: string };
  TodoWrite: { todos: { content: string; status: string }[] };
}

type Typed<Name extends keyof ToolInputs> = Name extends unknown
  ? { tool_name: Name; tool_input: ToolInputs[Name] & Fields }
  : never;

type Untyped = `mcp__${string}` | 'AskUserQuestion' | 'ExitPlanMode' | 'SendMessage' | 'Skill';

/**
 * The last member lets `tool_name` be compared with any name. No check can rule it out, so its fields are `never`,
 * which adds nothing to the type that they have in the other members.
 */
type AnyCall =
  | Typed<keyof ToolInputs>
  | { tool_name: Untyped; tool_input: Fields }
  | { tool_name: string; tool_input: Record<string, never> };

/** A call of one of these tools. */
export type ToolCall<Tool extends string = string> = [Tool] extends [keyof ToolInputs] ? Typed<Tool> : AnyCall;
