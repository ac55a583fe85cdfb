/** What a session did, as its transcripts show it. Nothing here rests on what the model says of its own work. */
import { isAbsolute } from 'node:path';
import { projectPath } from '../../project.ts';
import type { Memo, Session } from '../../session.ts';
import { commitIn, type SimpleCommand } from '../../shell.ts';
import { contentText, editedFile, isAgentTool } from '../../tools.ts';
import { asFields, asText } from '../../values.ts';
import { planInPrompt } from '../plans/index.ts';
import { type CheckKind, covers, type ShellRun, shellRunOf } from './checks.ts';
import { type Fold, foldTranscript } from './fold.ts';
import { type Finding, type LessonState, newLessonState, noteLessons } from './lessons.ts';
import { type Result, wordsOfUser } from './steps.ts';
import { subagentTranscripts } from './subagents.ts';
import { type Task, tasksAfter } from './tasks.ts';
import { addUsage, newTally, sumUsage, type Tally, type Usage } from './usage.ts';

export interface Command {
  command: string;
  ok: boolean;
  at: string;
  /** The output of a failure. */
  output?: string;
  check?: CheckKind;
}

export interface AgentRun {
  id: string;
  type: string;
  task: string;
  /** Absent while the agent is at work. */
  report?: string;
}

export interface Facts {
  goal: string;
  /** The latest requests after the goal, oldest first. */
  requests: string[];
  plan: string;
  tasks: Task[];
  /** Changed through the edit tools, oldest first. */
  files: { path: string; at: string }[];
  /** Checks that still fail, the last of each kind that passed, and the last other failure and pass. Oldest first. */
  commands: Command[];
  commits: string[];
  agents: AgentRun[];
  usage: Usage;
  /** Found in the same pass, so that a long transcript is read once. */
  lessons: Finding[];
}

type State = Omit<Facts, 'usage' | 'lessons'> & { tally: Tally; learning: LessonState };

/** The client's own commands, and /remember, say nothing of the work. */
const BUILT_IN =
  /^\/(?:clear|compact|exit|quit|resume|model|effort|fast|config|cost|usage|context|status|help|login|logout|mcp|hooks|permissions|agents|memory|doctor|theme|rename|export|plugin|ide|add-dir|rewind|tasks|vim|remember)(?:\s|$)/;

/** Includes what the session's subagents changed, ran and spent. */
export function sessionFacts(session: Session): Facts {
  // A fork's transcript starts with a copy of its parent's, whose tokens are not the fork's to count.
  const forkedAt = forkTime(session).read().at;
  const step: typeof FACTS.step = (state, next) =>
    next.kind === 'usage' && next.at < forkedAt ? undefined : FACTS.step(state, next);
  const { tally, learning, ...own } = foldTranscript(
    session,
    forkedAt ? { ...FACTS, name: `${FACTS.name}-fork`, step } : FACTS,
  );
  const agents = subagentTranscripts(session.transcriptPath).map((file) => foldTranscript(session, FACTS, file));
  const inOrder = <Item extends { at: string }>(pick: (state: typeof own) => Item[]): Item[] =>
    agents.length ? [own, ...agents].flatMap(pick).sort((a, b) => a.at.localeCompare(b.at)) : pick(own);

  const files: Facts['files'] = [];
  for (const { path, at } of inOrder((state) => state.files)) {
    const shown = projectPath(session.project.root, projectPath(session.formerRoot ?? session.project.root, path));
    // The client keeps plans and its own memory in the user's .claude folder.
    if (!(isAbsolute(shown) && /[\\/]\.claude[\\/]/.test(shown))) noteFile(files, shown, at);
  }
  const commands: Command[] = [];
  for (const command of inOrder((state) => state.commands)) noteCommand(commands, command);
  const commits = [own, ...agents].flatMap((state) => state.commits);
  const lessons = [learning, ...agents.map((state) => state.learning)].flatMap(({ found }) => found);
  return { ...own, lessons, files, commands, commits, usage: sumUsage([tally, ...agents.map((state) => state.tally)]) };
}

export const forkTime = (session: Session): Memo<{ at: string }> => session.memo('fork', { at: '' }, { kept: true });
export const openTasks = (tasks: Task[]): Task[] => tasks.filter(({ status }) => status !== 'completed');
export const failingChecks = (commands: Command[]): Command[] => commands.filter(({ ok, check }) => check && !ok);

const FACTS: Fold<State> = {
  name: 'facts2',
  start: () => ({
    goal: '',
    requests: [],
    plan: '',
    tasks: [],
    files: [],
    commands: [],
    commits: [],
    agents: [],
    tally: newTally(),
    learning: newLessonState(),
  }),
  step(state, step) {
    const run = step.kind === 'result' ? shellRunOf(step) : undefined;
    noteLessons(state.learning, step, run);
    const words = step.kind === 'result' && !step.inSubagent ? wordsOfUser(step) : [];
    for (const { said, about } of words) notePrompt(state, `${said} (${about})`);

    if (step.kind === 'usage') addUsage(state.tally, step.messageId, step.usage);
    else if (step.kind === 'prompt' && !step.inSubagent) notePrompt(state, step.text);
    else if (step.kind === 'result' && (step.status === 'ok' || step.status === 'failed')) noteResult(state, step, run);
    else if (step.kind === 'notification') {
      const agent = state.agents.find(({ id }) => id === step.agentId);
      if (agent) agent.report = step.report || `(${step.status})`;
    }
  },
};

function notePrompt(state: State, text: string): void {
  if (BUILT_IN.test(text)) return;
  state.plan = planInPrompt(text) || state.plan;
  // A greeting or a bare slash command is the goal only until there is a real request.
  if (/^(?:(?:hi|hello|hey|yo|test|ok|continue|good \w+)(?: there| claude)?\W*|\/\S+|)$/i.test(state.goal))
    state.goal = text;
  else if (text !== state.goal) keepLatest(state.requests, text, 5, (request) => request === text);
}

function noteResult(state: State, result: Result, run: ShellRun | undefined): void {
  const { call, details, at } = result;
  if (run) noteShell(state, result, run);
  if (result.status !== 'ok') return;
  const file = editedFile(call.name, call.input);
  if (file) noteFile(state.files, file, at);
  if (result.inSubagent) return;

  if (isAgentTool(call.name)) noteAgent(state, result);
  else if (/^exit_?plan_?mode$/i.test(call.name)) state.plan = asText(details.plan ?? call.input.plan) || state.plan;
  else state.tasks = tasksAfter(state.tasks, call.name, call.input, details, result.text);
}

function noteShell(state: State, { text, details, at }: Result, { command, check, passed: ok }: ShellRun): void {
  if (ok !== undefined) noteCommand(state.commands, { command, ok, at, check, output: ok ? undefined : text });

  const committing = commitIn(command);
  if (!committing) return;
  const printed = /^\[[^\]\n]+ ([0-9a-f]{7,})\] (.*)/m.exec(text)?.slice(1).join(' ');
  const reported = asText(asFields(asFields(details.gitOperation).commit).sha);
  const isMade = ok && !/nothing (added )?to commit/.test(text);
  const commit = printed || reported || (isMade && quietSubject(committing));
  if (commit) keepLatest(state.commits, commit, 100, (other) => other === commit);
}

/** `git commit -q` prints nothing, so its message has to stand for it. */
function quietSubject({ args }: SimpleCommand): string | undefined {
  if (!args.some((arg) => /^(-[a-z]*q[a-z]*|--quiet)$/.test(arg))) return undefined;
  const flag = args.findIndex((arg) => /^(-[a-z]*m|--message)$/.test(arg));
  const [first = '', second] = flag < 0 ? [] : (args[flag + 1] ?? '').split('\n');
  // The client passes a long message as "$(cat <<EOF …)".
  return first.startsWith('$(') ? second : first;
}

/** A failing check stays until it, or a wider one, runs again. Otherwise only the latest of each sort is kept. */
function noteCommand(commands: Command[], latest: Command): void {
  const isOutdated = ({ check, ok, command }: Command): boolean => {
    if (check !== latest.check) return false;
    if (command === latest.command) return true;
    return check ? (ok && latest.ok) || covers(latest.command, command) : ok === latest.ok;
  };
  commands.splice(0, commands.length, ...commands.filter((command) => !isOutdated(command)).slice(-9), latest);
}

function noteFile(files: Facts['files'], path: string, at: string): void {
  keepLatest(files, { path, at }, 1000, (file) => file.path === path);
}

function noteAgent(state: State, { call, text, details }: Result): void {
  const id = asText(details.agentId) || call.id;
  const report = details.status === 'async_launched' ? undefined : contentText(details.content) || text;
  const task = [call.input.description, call.input.prompt].map(asText).filter(Boolean).join(': ');
  keepLatest(
    state.agents,
    { id, type: asText(call.input.subagent_type), task, report },
    20,
    (agent) => agent.id === id,
  );
}

/** Adds `item` at the end, in place of an earlier one like it, and drops the oldest beyond `max`. */
function keepLatest<Item>(items: Item[], item: Item, max: number, isSame: (other: Item) => boolean): void {
  const index = items.findLastIndex(isSame);
  if (index >= 0) items.splice(index, 1);
  items.push(item);
  if (items.length > max) items.shift();
}
