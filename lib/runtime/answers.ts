/** What a handler can return. */
import type { Fields } from '../values.ts';

/** Starts every denial, so that readers of a transcript can tell it from a real failure. */
export const DENIAL_MARKER = '[hookline]';

export interface Answer {
  action: 'inject' | 'deny' | 'block' | 'approve' | 'notice';
  /** The text, written to fit `room` characters if it can be. */
  render(room: number): string;
  /** Further fields for the log's `hook` entry. */
  details?: Fields;
}

/** Tells the model something. Pass a function to shorten the text yourself when other hooks need room too. */
export function context(text: string | ((room: number) => string), details?: Fields): Answer {
  return { action: 'inject', render: typeof text === 'function' ? text : () => text, details };
}

/** Refuses a tool call at PreToolUse. The model gets the reason. */
export function deny(reason: string, details?: Fields): Answer {
  return { action: 'deny', render: () => reason, details };
}

/** Keeps the model working at Stop, or stops a prompt at UserPromptSubmit. */
export function block(reason: string, details?: Fields): Answer {
  return { action: 'block', render: () => reason, details };
}

/** Agrees to a Stop. It is refused at PreToolUse, where it would skip the user's permission prompt. */
export function approve(reason: string): Answer {
  return { action: 'approve', render: () => reason };
}

/** Shows the user a message that the model does not see. */
export function notice(message: string): Answer {
  return { action: 'notice', render: () => message };
}
