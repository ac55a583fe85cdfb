/** What was asked, agreed and said to come next, on the branch of the conversation that the user has kept. */

import {
  type Chain,
  follow,
  isClientCommand,
  newChain,
  parentSessionIn,
  planInPrompt,
  proposedPlan,
  type Result,
  type Step,
  startTurn,
  type Task,
  tasksAfter,
  wordsOfUser,
} from '../../clients/index.ts';
import { type Fields, keepLatest } from '../../values.ts';
import { planTitle } from '../plans/index.ts';
import { nextStepIn } from './next-step.ts';
import { isGoAhead, namesGoal } from './requests.ts';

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
  /** The id of the session whose work this one carries on. */
  continues?: string;
}

/** Everything carries the turn that it came in, so that a rewind can take it back. */
interface Said {
  text: string;
  turn: number;
  at: string;
}

export interface Conversation {
  chain: Chain;
  first?: Said;
  requests: Said[];
  /** The typed requests, of which one is the goal. */
  candidates: Said[];
  plans: Said[];
  reply?: Said;
  tasks: Task[];
  /** The subjects of the tasks. */
  added: Said[];
  tasksIdleFor: number;
  endedInReply?: boolean;
  continues?: string;
}

const MAX_REQUESTS = 5;
/** A few more are kept than are told, to fall back on after a rewind. */
const SPARE = 3;
const MAX_CANDIDATES = 40;

export function newConversation(): Conversation {
  return { chain: newChain(), requests: [], candidates: [], plans: [], tasks: [], added: [], tasksIdleFor: 0 };
}

/** A later request becomes the goal once it has led to an edit or to an approved plan. `editedAt` is the last edit. */
export function dialogueOf(state: Conversation, editedAt = ''): Dialogue {
  const { first, requests, candidates, plans, reply, tasks, tasksIdleFor, endedInReply, continues } = state;
  const goal = first?.text ?? '';
  const plannedAt = plans.at(-1)?.at ?? '';
  const canBeGoal = ({ text, at }: Said): boolean => at === plannedAt || namesGoal(text);
  const current = candidates.findLast((each) => (each.at <= editedAt || each.at <= plannedAt) && canBeGoal(each));
  const later = requests
    .map(({ text }) => text)
    .filter((text) => text !== goal)
    .slice(-MAX_REQUESTS);
  // The answers to a row of questions must not crowd out the request that they are about.
  const latestCandidate = [candidates.findLast(canBeGoal)?.text ?? goal];
  return {
    goal,
    current: current?.text ?? goal,
    requests: [...later, ...latestCandidate.filter((text) => text !== goal && !later.includes(text))],
    plan: plans.at(-1)?.text ?? '',
    tasks,
    tasksIdleFor,
    next: nextStepIn(reply?.text ?? ''),
    endedInReply,
    continues,
  };
}

export function noteRecord(state: Conversation, record: Fields): void {
  undo(state, follow(state.chain, record));
  if (!state.first) state.continues ??= parentSessionIn(record);
}

/** For the steps of the main thread. */
export function noteTalk(state: Conversation, step: Step): void {
  if (step.kind === 'reply' || step.kind === 'call') state.endedInReply = step.kind === 'reply';
  if (step.kind === 'prompt') notePrompt(state, step.text, step.at);
  else if (step.kind === 'reply') state.reply = said(state, step.text, step.at);
  else if (step.kind === 'result') noteResult(state, step);
}

function notePrompt(state: Conversation, prompt: string, at: string): void {
  const plan = planInPrompt(prompt);
  // Approving a plan with "clear context" begins a new chain, and undoes nothing.
  undo(state, startTurn(state.chain, !plan));
  if (isClientCommand(prompt) || /^\/remember(?:\s|$)/.test(prompt)) return;
  if (plan) keep(state.plans, said(state, plan, at), 2);

  // The plan has its own place, so the request that carries it only names it.
  const request = said(state, plan ? `Implement the plan "${planTitle(plan)}"` : prompt, at);
  // A greeting is the first request only until there is a real one.
  if (isGoAhead(state.first?.text ?? '')) state.first = request;
  if (isGoAhead(request.text)) return;

  keep(state.requests, request, MAX_REQUESTS + SPARE);
  keep(state.candidates, request, MAX_CANDIDATES);
  state.reply = undefined;
  state.tasksIdleFor++;
}

function noteResult(state: Conversation, result: Result): void {
  const { call, details, text, status, at } = result;
  for (const words of wordsOfUser(result)) {
    keep(state.requests, said(state, `${words.said} (${words.about})`, at), MAX_REQUESTS + SPARE);
  }
  if (status !== 'ok') return;
  const plan = proposedPlan(result);
  if (plan) keep(state.plans, said(state, plan, at), 2);

  const tasks = tasksAfter(state.tasks, call.name, call.input, details, text);
  if (tasks === state.tasks) return;
  const known = new Map(state.added.map((subject) => [subject.text, subject]));
  state.added = tasks.map(({ subject }) => known.get(subject) ?? said(state, subject, at));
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
  state.candidates = state.candidates.filter(stands);
  state.plans = state.plans.filter(stands);
  state.tasks = state.tasks.filter((_, index) => stands(state.added[index]));
  state.added = state.added.filter(stands);
}

const said = ({ chain }: Conversation, text: string, at: string): Said => ({ text, at, turn: chain.turn });

const keep = (items: Said[], item: Said, max: number): void =>
  keepLatest(items, item, max, ({ text }) => text === item.text);
