/** What a handler can return. */
import type { Fields } from '../values.ts';

/** Starts every denial, so that readers of a transcript can tell it from a real failure. */
export const DENIAL_MARKER = '[hookline]';

export type Action =
  'inject' | 'notice' | 'deny' | 'ask' | 'allow' | 'block' | 'approve' | 'halt' | 'replace-input' | 'replace-output';

export interface Answer {
  action: Action;
  /** The text, written to fit `room` characters if it can be. */
  render(room: number): string;
  /** Further fields for the log's `hook` entry. */
  details?: Fields;
  /** What takes the place of a tool's input or output. */
  replacement?: unknown;
  /** For a block that is part of normal work, and should not look like a problem. */
  isRoutine?: boolean;
}

/** Tells the model something. Pass a function to shorten the text yourself when other hooks need room too. */
export function context(text: string | ((room: number) => string), details?: Fields): Answer {
  return { action: 'inject', render: typeof text === 'function' ? text : () => text, details };
}

/** Shows the user a message that the model does not see. */
export function notice(message: string): Answer {
  return { action: 'notice', render: () => message };
}

/** Refuses a tool call at PreToolUse or PermissionRequest. The model gets the reason. */
export function deny(reason: string, details?: Fields): Answer {
  return { action: 'deny', render: () => reason, details };
}

/** Has the user confirm a tool call, even one that their rules allow. They see the reason. */
export function ask(reason: string, details?: Fields): Answer {
  return { action: 'ask', render: () => reason, details };
}

/** Lets a tool call run without the user's permission prompt. It counts only if no script objects or fails. */
export function allow(reason: string, details?: Fields): Answer {
  return { action: 'allow', render: () => reason, details };
}

/** Keeps the model working at Stop, or stops a prompt at UserPromptSubmit. */
export function block(reason: string, details?: Fields): Answer {
  return { action: 'block', render: () => reason, details };
}

/** Gives the model its next step at Stop. It is a block that clients do not show as a problem, if they can help it. */
export function keepGoing(next: string, details?: Fields): Answer {
  return { ...block(next, details), isRoutine: true };
}

/** Agrees to a Stop. */
export function approve(reason: string): Answer {
  return { action: 'approve', render: () => reason };
}

/** Ends the model's turn. The user sees the reason. */
export function halt(reason: string, details?: Fields): Answer {
  return { action: 'halt', render: () => reason, details };
}

/** Runs the tool on this whole input instead. Later scripts and the permission check see the new one. */
export function replaceInput(input: Fields, details?: Fields): Answer {
  return { action: 'replace-input', render: () => '', replacement: input, details };
}

/** Gives the model this result instead. The client drops one that lacks the shape of the real `tool_response`. */
export function replaceOutput(output: unknown, details?: Fields): Answer {
  return { action: 'replace-output', render: () => '', replacement: output, details };
}
