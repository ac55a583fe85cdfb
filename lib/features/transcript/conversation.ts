/** What was asked, agreed and said to come next, on the branch of the conversation that the user has kept. */

import { isClientCommand, planInPrompt } from '../../clients/claude-code/prompts.ts';
import { proposedPlan } from '../../clients/claude-code/results.ts';
import { type Chain, follow, newChain, startTurn } from '../../clients/claude-code/rewinds.ts';
import { type Task, tasksAfter } from '../../clients/claude-code/tasks.ts';
import { type Result, type Step, wordsOfUser } from '../../clients/claude-code/transcript.ts';
import type { Fields } from '../../values.ts';
import { nextStepIn } from './next-step.ts';
import { type Weight, weightOf, withoutPlan } from './requests.ts';

export interface Dialogue {
  /** The first request. */
  goal: string;
  /** The request that the work is now about. */
  current?: string;
  /** The latest requests after the first, oldest first, without the likes of "yes" and "go on". */
  requests: string[];
  plan: string;
  tasks: Task[];
  /** How many requests the user has made since the model last touched its task list. */
  tasksIdleFor?: number;
  /** What the model's last reply said would come next, in its own words. */
  next?: string;
  /** The model had the last word: it was not stopped in the middle of a turn. */
  endedInReply?: boolean;
}

/** Everything carries the turn that it came in, so that a rewind can take it back. */
interface Said {
  text: string;
  turn: number;
}

export interface Conversation {
  chain: Chain;
  first?: Said;
  requests: (Said & { weight: Weight })[];
  goals: (Said & { weight: Weight })[];
  plans: Said[];
  reply?: Said;
  tasks: Task[];
  /** The subjects of the tasks. */
  added: Said[];
  tasksIdleFor: number;
  endedInReply?: boolean;
}

const MAX_REQUESTS = 5;
/** A few more are kept than are told, to fall back on after a rewind. */
const SPARE = 3;

export function newConversation(): Conversation {
  return { chain: newChain(), requests: [], goals: [], plans: [], tasks: [], added: [], tasksIdleFor: 0 };
}

export function dialogueOf(state: Conversation): Dialogue {
  const { first, requests, goals, plans, reply, tasks, tasksIdleFor, endedInReply } = state;
  const goal = first?.text ?? '';
  const later = requests.map(({ text }) => text).filter((text) => text !== goal);
  return {
    goal,
    current: goals.at(-1)?.text ?? goal,
    requests: later.slice(-MAX_REQUESTS),
    plan: plans.at(-1)?.text ?? '',
    tasks,
    tasksIdleFor,
    next: nextStepIn(reply?.text ?? ''),
    endedInReply,
  };
}

export function noteRecord(state: Conversation, record: Fields): void {
  undo(state, follow(state.chain, record));
}

/** For the steps of the main thread. */
export function noteTalk(state: Conversation, step: Step): void {
  if (step.kind === 'reply' || step.kind === 'call') state.endedInReply = step.kind === 'reply';
  if (step.kind === 'prompt') notePrompt(state, step.text);
  else if (step.kind === 'reply') state.reply = said(state, step.text);
  else if (step.kind === 'result') noteResult(state, step);
}

/** A question that the model answers by changing files was a request for that change. */
export function noteWork(state: Conversation): void {
  const latest = state.requests.at(-1);
  if (latest?.weight !== 'question') return;
  latest.weight = 'goal';
  keep(state.goals, { ...latest }, SPARE);
}

function notePrompt(state: Conversation, prompt: string): void {
  const plan = planInPrompt(prompt);
  // Approving a plan with "clear context" begins a new chain, and undoes nothing.
  undo(state, startTurn(state.chain, !plan));
  if (isClientCommand(prompt) || /^\/remember(?:\s|$)/.test(prompt)) return;
  if (plan) keep(state.plans, said(state, plan), 2);

  const request = { ...said(state, withoutPlan(prompt)), weight: plan ? 'goal' : weightOf(prompt) };
  // A greeting or a bare slash command is the first request only until there is a real one.
  const first = state.first?.text ?? '';
  if (first.length < 60 && (weightOf(first) === 'nudge' || /^(?:\/\S+|test)$/.test(first))) state.first = request;
  if (request.weight === 'nudge') return;

  keep(state.requests, request, MAX_REQUESTS + SPARE);
  state.reply = undefined;
  state.tasksIdleFor++;
  const isOnlyAsking = request.weight === 'question' && state.goals.at(-1)?.weight === 'question';
  const isFirst = request === state.first;
  if (request.weight === 'goal' || isOnlyAsking || isFirst) keep(state.goals, { ...request }, SPARE);
}

function noteResult(state: Conversation, result: Result): void {
  const { call, details, text, status } = result;
  for (const words of wordsOfUser(result)) {
    const request = said(state, `${words.said} (${words.about})`);
    keep(state.requests, { ...request, weight: 'aside' }, MAX_REQUESTS + SPARE);
  }
  if (status !== 'ok') return;
  const plan = proposedPlan(result);
  if (plan) keep(state.plans, said(state, plan), 2);

  const tasks = tasksAfter(state.tasks, call.name, call.input, details, text);
  if (tasks === state.tasks) return;
  const known = new Map(state.added.map((subject) => [subject.text, subject]));
  state.added = tasks.map(({ subject }) => known.get(subject) ?? said(state, subject));
  state.tasks = tasks;
  state.tasksIdleFor = 0;
}

/** Takes back all that came in the turn `from` and after it. Files and commands stay: a rewind need not restore the code. */
function undo(state: Conversation, from: number | undefined): void {
  if (from === undefined) return;
  const stands = (item: Said | undefined): boolean => item !== undefined && item.turn < from;
  if (!stands(state.first)) state.first = undefined;
  if (!stands(state.reply)) state.reply = undefined;
  state.requests = state.requests.filter(stands);
  state.goals = state.goals.filter(stands);
  state.plans = state.plans.filter(stands);
  state.tasks = state.tasks.filter((_, index) => stands(state.added[index]));
  state.added = state.added.filter(stands);
}

const said = ({ chain }: Conversation, text: string): Said => ({ text, turn: chain.turn });

/** Adds `item` at the end, in place of an earlier one with its text, and drops the oldest beyond `max`. */
function keep<Item extends Said>(items: Item[], item: Item, max: number): void {
  const earlier = items.findIndex(({ text }) => text === item.text);
  if (earlier >= 0) items.splice(earlier, 1);
  items.push(item);
  if (items.length > max) items.shift();
}
