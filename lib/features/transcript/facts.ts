/** What a session did, as its transcripts show it. Only `next` rests on what the model says. */

import { isAbsolute } from 'node:path';
import {
  agentResultOf,
  agentTaskIn,
  editedFile,
  isAgentTool,
  isClientFile,
  type Result,
  type Step,
  shellCommand,
  subagentTranscripts,
  type Task,
  type Usage,
} from '../../clients/index.ts';
import { projectPath } from '../../project.ts';
import type { Memo, Session } from '../../session.ts';
import { onlyReads, withoutContents } from '../../shell.ts';
import { compareTimes } from '../../text.ts';
import { type Check, checksIn, failingTestsIn, firstAssertionIn, strongestKind } from '../../toolchains/index.ts';
import { keepLatest } from '../../values.ts';
import { commitOf } from './commits.ts';
import { type Conversation, type Dialogue, dialogueOf, newConversation, noteRecord, noteTalk } from './conversation.ts';
import { type Fold, foldTranscript } from './fold.ts';
import { type Finding, type LessonState, newLessonState, noteLessons } from './lessons.ts';
import { type ShellRun, shellRunOf } from './runs.ts';
import { type Command, reran, standingCommands } from './standing.ts';
import { addUsage, newTally, sumUsage, type Tally } from './usage.ts';
import { isOneFile, shellWrites } from './writes.ts';

export interface AgentRun {
  id: string;
  type: string;
  task: string;
  /** Absent while the agent is at work. */
  report?: string;
}

export interface Facts extends Dialogue {
  /** Changed through the edit tools, or by a command that names them. Oldest first. */
  files: { path: string; at: string; byShell?: boolean }[];
  /** Checks that still fail, the last of each kind that passed, and the last other failure and pass. Oldest first. */
  commands: Command[];
  /** When the latest commands that may have changed files began and ended. */
  shellTimes?: [string, string][];
  commits: string[];
  agents: AgentRun[];
  /** Absent if no transcript tells. */
  usage?: Usage;
  /** Found in the same pass, so that a long transcript is read once. */
  lessons: Finding[];
}

interface State extends Required<Pick<Facts, 'files' | 'shellTimes' | 'commits' | 'agents'>> {
  conversation: Conversation;
  /** The last result of each of the latest commands. */
  history: Command[];
  isStashed?: boolean;
  tally: Tally;
  learning: LessonState;
}

/** Includes what the session's subagents changed, ran and spent. */
export function sessionFacts(session: Session): Facts {
  // A fork's transcript starts with a copy of its parent's, whose tokens are not the fork's to count.
  const forkedAt = forkTime(session).read().at;
  const step: typeof FACTS.step = (state, next) =>
    next.kind === 'usage' && next.at < forkedAt ? undefined : FACTS.step(state, next);
  const own = foldTranscript(session, forkedAt ? { ...FACTS, name: `${FACTS.name}-fork`, step } : FACTS);
  const all = [own, ...subagentTranscripts(session.transcriptPath).map((file) => foldTranscript(session, FACTS, file))];
  const inOrder = <Item extends { at: string }>(pick: (state: State) => Item[]): Item[] =>
    all.length > 1 ? all.flatMap(pick).sort((a, b) => compareTimes(a.at, b.at)) : pick(own);

  const files: Facts['files'] = [];
  for (const file of inOrder((state) => state.files)) {
    const path = projectPath(session.project.root, projectPath(session.formerRoot ?? session.project.root, file.path));
    // Commands leave scratch files anywhere.
    const isScratch = isAbsolute(path) && (file.byShell || isClientFile(path));
    if (!isScratch) noteFile(files, { ...file, path });
  }
  return {
    ...dialogueOf(own.conversation, (files.findLast(({ path }) => isCode(path)) ?? files.at(-1))?.at),
    files,
    commands: standingCommands(inOrder((state) => state.history)),
    shellTimes: all.flatMap((state) => state.shellTimes),
    commits: all.flatMap((state) => state.commits),
    agents: own.agents,
    usage: sumUsage(all.map((state) => state.tally)),
    lessons: all.flatMap((state) => state.learning.found),
  };
}

/** For `import`, which needs no other fact. Gathering and redacting those would add a third to its time. */
export function sessionLessons(session: Session): Finding[] {
  const files = [session.transcriptPath, ...subagentTranscripts(session.transcriptPath)];
  return files.flatMap((file) => foldTranscript(session, LESSONS, file).learning.found);
}

export const forkTime = (session: Session): Memo<{ at: string }> => session.memo('fork', { at: '' }, { kept: true });
export const isCode = (path: string): boolean => !isAbsolute(path) && !/\.(md|mdx|rst|txt|log)$/i.test(path);
export const openTasks = (tasks: Task[]): Task[] => tasks.filter(({ status }) => status !== 'completed');

const FACTS: Fold<State> = {
  name: 'facts-10',
  start: () => ({
    conversation: newConversation(),
    files: [],
    history: [],
    shellTimes: [],
    commits: [],
    agents: [],
    tally: newTally(),
    learning: newLessonState(),
  }),
  record: (state, record) => noteRecord(state.conversation, record),
  step(state, step) {
    const run = followShell(state, step);
    noteLessons(state.learning, step, run);
    if (!step.inSubagent) noteTalk(state.conversation, step);

    if (step.kind === 'usage') addUsage(state.tally, step.messageId, step.tokens);
    else if (step.kind === 'result' && (step.status === 'ok' || step.status === 'failed')) noteResult(state, step, run);
    else if (step.kind === 'notification') {
      const agent = state.agents.find(({ id }) => id === step.agentId);
      if (agent) agent.report = step.report || `(${step.status})`;
    }
  },
};

const LESSONS: Fold<Pick<State, 'learning' | 'isStashed'>> = {
  name: `lessons-of-${FACTS.name}`,
  start: () => ({ learning: newLessonState() }),
  step: (state, step) => noteLessons(state.learning, step, followShell(state, step)),
};

/** Gives how a step's shell call went, and notes whether the work is now in a stash. */
function followShell(state: Pick<State, 'isStashed'>, step: Step): ShellRun | undefined {
  if (step.kind !== 'result') return undefined;
  const run = shellRunOf(step, state.isStashed);
  if (run) state.isStashed = run.isStashed;
  // A stash that stays while the work goes on is not the work.
  else if (state.isStashed && step.status === 'ok' && editedFile(step.call.name, step.call.input))
    state.isStashed = false;
  return run;
}

function noteResult(state: State, result: Result, run: ShellRun | undefined): void {
  const { call, at } = result;
  if (run) noteShell(state, result, run);
  else if (shellCommand(call)) noteUnknown(state, checksIn(shellCommand(call)), true);
  if (result.status !== 'ok') return;
  const path = editedFile(call.name, call.input);
  if (path) noteFile(state.files, { path, at });
  if (!result.inSubagent && isAgentTool(call.name)) noteAgent(state, result);
}

function noteShell(state: State, result: Result, run: ShellRun): void {
  const { text, at } = result;
  const { passing, failing, unknown, passed: ok } = run;
  const command = run.command.includes('<<') ? withoutContents(run.command) : run.command;
  noteUnknown(state, unknown, result.status === 'ok');
  if (ok) noteCommand(state.history, { command, ok, at, checks: passing });
  else if (passing.length > 0) noteCommand(state.history, { command, ok: true, at, checks: passing, isPart: true });
  if (ok === false) {
    const failure = { output: text, failing: failingTestsIn(text), assertion: firstAssertionIn(text) || undefined };
    noteCommand(state.history, { command, ok, at, checks: failing, ...failure });
  }
  if (!run.parts.every(onlyReads)) noteWrites(state, result, run);

  const made = commitOf(run, result);
  const commit = made && `${made.hash} ${made.message.split('\n')[0]}`.trim();
  if (commit) keepLatest(state.commits, commit, 100, (other) => other === commit);
}

/** A failure may be mended if files changed since. A pass may no longer hold if the call failed. */
function noteUnknown({ history, files }: State, checks: Check[], exitedOk: boolean): void {
  const changedAt = files.at(-1)?.at ?? '';
  for (const earlier of checks.length ? history : []) {
    const mayDiffer = earlier.ok ? !exitedOk : earlier.at < changedAt;
    if (mayDiffer && reran({ command: '', ok: true, checks }, earlier)) earlier.isInDoubt = true;
  }
}

const MAX_HISTORY = 60;

/** Of commands that check nothing, only the last failure and the last pass are kept. */
function noteCommand(history: Command[], run: Command): void {
  const latest = { ...run, check: strongestKind(run.checks ?? []) };
  const isReplaced = ({ command, ok, check }: Command): boolean =>
    ok === latest.ok && check === latest.check && (!check || command === latest.command);
  keepLatest(history, latest, MAX_HISTORY, isReplaced);
}

function noteWrites(state: State, { call, at, status }: Result, { command, parts }: ShellRun): void {
  keepLatest(state.shellTimes, [call.at ?? at, at], 200);
  // A command that failed may not have come as far as the write.
  if (status !== 'ok') return;
  const isWork = (path: string): boolean => isOneFile(path) && !/\.(?:log|out|tmp|bak)$/.test(path);
  for (const path of shellWrites(call.name, command, call.cwd || '.', parts).filter(isWork)) {
    noteFile(state.files, { path, at, byShell: true });
  }
}

function noteFile(files: Facts['files'], file: Facts['files'][number]): void {
  keepLatest(files, file, 1000, ({ path }) => path === file.path);
}

function noteAgent(state: State, { call, text, details }: Result): void {
  const { agentId, report } = agentResultOf(details, text);
  const id = agentId || call.id;
  keepLatest(state.agents, { id, ...agentTaskIn(call.input), report }, 20, (agent) => agent.id === id);
}
