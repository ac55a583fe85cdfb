/** Merges the scripts' answers into the one output that the client expects for an event. */
import { clip } from '../text.ts';
import type { Fields } from '../values.ts';
import { type Answer, DENIAL_MARKER } from './answers.ts';
import type { EventName } from './events.ts';

/** The client swaps context of over 10,000 characters for a preview and a file path. */
export const CONTEXT_BUDGET = 9000;
const SEPARATOR = '\n\n';

export interface Said {
  action: Answer['action'];
  text: string;
}

const ACCEPTED: Record<EventName, Answer['action'][]> = {
  SessionStart: ['inject'],
  UserPromptSubmit: ['inject', 'block'],
  PreToolUse: ['inject', 'deny', 'block'],
  PostToolUse: ['inject', 'block'],
  PostToolUseFailure: ['inject'],
  PreCompact: ['inject'],
  PostCompact: [],
  SubagentStart: ['inject'],
  SubagentStop: ['inject', 'block', 'approve'],
  Stop: ['inject', 'block', 'approve'],
  Notification: [],
  SessionEnd: [],
};

export const accepts = (event: EventName, action: Answer['action']): boolean =>
  action === 'notice' || ACCEPTED[event].includes(action);

/** All of PreCompact's output goes into the summary request, and nobody is watching at SessionEnd. */
export const showsNotices = (event: EventName): boolean => event !== 'PreCompact' && event !== 'SessionEnd';

/** Room for each text: short ones stay whole, and long ones split the rest evenly. */
export function shareBudget(lengths: number[]): number[] {
  const rooms = [...lengths];
  let left = CONTEXT_BUDGET - SEPARATOR.length * (lengths.length - 1);
  const shortestFirst = [...lengths.entries()].sort((a, b) => a[1] - b[1]);
  for (const [rank, [index, length]] of shortestFirst.entries()) {
    const room = Math.min(length, Math.floor(left / (lengths.length - rank)));
    rooms[index] = room;
    left -= room;
  }
  return rooms;
}

export function fit(text: string, room: number): string {
  const note = ' [cut to fit]';
  return text.length <= room ? text : clip(clip(text, room - note.length) + note, room);
}

/** The text for standard output; empty when no script had anything to say. */
export function envelope(event: EventName, said: Said[]): string {
  const joined = (...actions: Answer['action'][]): string =>
    said.flatMap(({ action, text }) => (actions.includes(action) ? text : [])).join(SEPARATOR);
  const context = joined('inject');
  if (event === 'PreCompact') return context;

  const output: Fields = {};
  const specific: Fields = context ? { additionalContext: context } : {};
  const refusal = joined('deny', 'block');
  if (refusal && event === 'PreToolUse') {
    Object.assign(specific, { permissionDecision: 'deny', permissionDecisionReason: `${DENIAL_MARKER} ${refusal}` });
  } else if (refusal || joined('approve')) {
    Object.assign(output, { decision: refusal ? 'block' : 'approve', reason: refusal || joined('approve') });
  }
  if (Object.keys(specific).length) output.hookSpecificOutput = { hookEventName: event, ...specific };
  if (joined('notice')) output.systemMessage = joined('notice');
  return Object.keys(output).length ? JSON.stringify(output) : '';
}
