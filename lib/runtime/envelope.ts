/** Merges the scripts' answers into the one output that the client expects for an event, within the room it allows. */
import { goesOnAfterContext } from '../clients/environment.ts';
import { clip, oneLine } from '../text.ts';
import type { Fields } from '../values.ts';
import { type Action, type Answer, DENIAL_MARKER } from './answers.ts';
import { type EventName, isKnownEvent } from './events.ts';

export interface Said {
  action: Action;
  text: string;
  replacement?: unknown;
  answer?: Answer;
}

/** The client swaps context of over 10,000 characters for a preview and a file path. */
export const CONTEXT_BUDGET = 9000;
const SEPARATOR = '\n\n';

/** What each event takes, beside a notice. */
const ACCEPTED: Partial<Record<EventName, Action[]>> = {
  Setup: ['inject'],
  SessionStart: ['inject'],
  UserPromptSubmit: ['inject', 'block', 'halt'],
  UserPromptExpansion: ['inject', 'block', 'halt'],
  PreToolUse: ['inject', 'deny', 'block', 'ask', 'allow', 'replace-input', 'halt'],
  PreSkillShellCommand: ['deny', 'ask', 'allow', 'replace-input'],
  PermissionRequest: ['deny', 'ask', 'allow', 'halt'],
  PostToolUse: ['inject', 'block', 'replace-output', 'halt'],
  PostToolUseFailure: ['inject'],
  PostToolBatch: ['inject', 'block', 'halt'],
  PreCompact: ['inject'],
  SubagentStart: ['inject'],
  SubagentStop: ['inject', 'block', 'approve', 'halt'],
  Stop: ['inject', 'block', 'approve', 'halt'],
  PreModelSwitch: ['deny', 'ask', 'allow'],
  PostModelSwitch: ['inject'],
  TaskCreated: ['block'],
  TaskCompleted: ['block'],
  TeammateIdle: ['block', 'halt'],
  ConfigChange: ['block'],
  WorktreeCreate: ['replace-output'],
};
/** These have the same form at every event that takes them, so they are passed on at one that we do not know. */
const COMMON: Action[] = ['inject', 'block', 'halt'];

export function accepts(event: string, action: Action): boolean {
  const accepted = isKnownEvent(event) ? (ACCEPTED[event] ?? []) : COMMON;
  return action === 'notice' || accepted.includes(action);
}

/** The client takes the output of the first two as plain text, and shows nobody that of the others. */
const WITHOUT_NOTICES = ['PreCompact', 'WorktreeCreate', 'SessionEnd', 'StopFailure'];
export const showsNotices = (event: string): boolean => !WITHOUT_NOTICES.includes(event);

/** Turns routine blocks into context where that keeps the model going too. An approval would contradict it. */
export function softened(event: string, said: Said[]): Said[] {
  const blocks = said.filter(({ action }) => action === 'block');
  if (event !== 'Stop' || blocks.length === 0 || !blocks.every(({ answer }) => answer?.isRoutine)) return said;
  if (!goesOnAfterContext()) return said;
  const kept = said.filter(({ action }) => action !== 'approve');
  return kept.map((each) => (each.action === 'block' ? { ...each, action: 'inject' } : each));
}

/** The text for standard output; empty when no script had anything to say. */
export function envelope(event: string, said: Said[]): string {
  const context = joinAnswers(said, 'inject');
  const updatedToolOutput = lastReplacement(said, 'replace-output');
  if (event === 'PreCompact') return context;
  if (event === 'WorktreeCreate') return String(updatedToolOutput ?? '');

  if (event === 'StopFailure') return desktopNotification(joinAnswers(said, 'notice'));

  const decidesOnCall = accepts(event, 'deny');
  const specific = withValues({
    additionalContext: context || undefined,
    updatedToolOutput,
    ...(decidesOnCall && permission(event, said)),
  });
  const stopReason = joinAnswers(said, 'halt');
  const output = withValues({
    ...(!decidesOnCall && decision(said)),
    ...(stopReason && { continue: false, stopReason }),
    hookSpecificOutput: specific && { hookEventName: event, ...specific },
    systemMessage: joinAnswers(said, 'notice') || undefined,
  });
  return output ? JSON.stringify(output) : '';
}

/** After an API error the client shows no message of a hook, but it passes this sequence on to the terminal. */
function desktopNotification(text: string): string {
  return text && JSON.stringify({ terminalSequence: `\x1b]9;${oneLine(text, 200)}\x07` });
}

/** A refusal beats a question, which beats leave to go ahead. A halt refuses too, or the call would still run. */
function permission(event: string, said: Said[]): Fields {
  const refusal = joinAnswers(said, 'deny', 'block', 'halt');
  const question = joinAnswers(said, 'ask');
  const leave = joinAnswers(said, 'allow');
  const message = `${DENIAL_MARKER} ${refusal}`;
  if (event === 'PermissionRequest') {
    if (refusal) return { decision: { behavior: 'deny', message, interrupt: Boolean(joinAnswers(said, 'halt')) } };
    // The client is about to ask anyway.
    return leave && !question ? { decision: { behavior: 'allow' } } : {};
  }

  if (refusal) return { permissionDecision: 'deny', permissionDecisionReason: message };
  const updatedInput = lastReplacement(said, 'replace-input');
  if (question) return { permissionDecision: 'ask', permissionDecisionReason: question, updatedInput };
  if (leave) return { permissionDecision: 'allow', permissionDecisionReason: leave, updatedInput };
  return { updatedInput };
}

function decision(said: Said[]): Fields {
  const refusal = joinAnswers(said, 'block');
  const approval = joinAnswers(said, 'approve');
  if (refusal) return { decision: 'block', reason: refusal };
  return approval ? { decision: 'approve', reason: approval } : {};
}

function joinAnswers(said: Said[], ...actions: Action[]): string {
  const wanted = said.filter(({ action }) => actions.includes(action));
  return wanted.map(({ text }) => text).join(SEPARATOR);
}

const lastReplacement = (said: Said[], action: Action): unknown =>
  said.findLast((each) => each.action === action)?.replacement;

/** The fields that have a value; nothing if none has. */
function withValues(fields: Fields): Fields | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return entries.length ? Object.fromEntries(entries) : undefined;
}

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
