/** What an agent is after just now, in the words that it was given or has used. */
import { subagentTranscript } from '../../clients/claude-code/subagents.ts';
import { type Task, tasksAfter } from '../../clients/claude-code/tasks.ts';
import { searchPattern, shellCommand } from '../../clients/claude-code/tools.ts';
import type { Call, Step } from '../../clients/claude-code/transcript.ts';
import type { Session } from '../../session.ts';
import { gitArguments, simpleCommands } from '../../shell.ts';
import { type Fold, foldTranscript } from './fold.ts';

export interface Interests {
  /** The pattern of its last search since the last request. */
  search: string;
  /** The tasks in progress, then the latest requests, newest first. */
  prose: string[];
}

interface State {
  pattern: string;
  command: string;
  requests: string[];
  tasks: Task[];
}

/** A request may be no more than "go on". */
const MAX_REQUESTS = 3;

/** `agent` is empty for the main thread. A subagent's request is the task that it was started with. */
export function interestsOf(session: Session, agent: string): Interests {
  const file = agent ? subagentTranscript(session.transcriptPath, agent) : session.transcriptPath;
  if (!file) return { search: '', prose: [] };

  const fold: Fold<State> = {
    name: 'interests1',
    start: () => ({ pattern: '', command: '', requests: [], tasks: [] }),
    step: (state, step) => (step.inSubagent && !agent ? undefined : note(state, step)),
  };
  const { pattern, command, requests, tasks } = foldTranscript(session, fold, file);
  const inProgress = tasks.filter(({ status }) => status === 'in_progress').map(({ subject }) => subject);
  return { search: pattern || patternsIn(command), prose: [...inProgress, ...requests] };
}

function note(state: State, step: Step): void {
  if (step.kind === 'prompt') {
    Object.assign(state, { pattern: '', command: '', requests: [step.text, ...state.requests].slice(0, MAX_REQUESTS) });
  } else if (step.kind === 'call') {
    noteSearch(state, step.call);
  } else if (step.kind === 'result' && step.status === 'ok') {
    state.tasks = tasksAfter(state.tasks, step.call.name, step.call.input, step.details, step.text);
  }
}

/** Only the last command is parsed. */
function noteSearch(state: State, call: Call): void {
  const command = shellCommand(call);
  if (searchPattern(call)) Object.assign(state, { pattern: searchPattern(call), command: '' });
  else if (/(?<!\| ?)\b(?:e?grep|rg) /.test(command)) Object.assign(state, { pattern: '', command });
}

/** Flags and paths come along, and name no definition. */
function patternsIn(line: string): string {
  const searches = (line ? simpleCommands(line) : []).filter(
    (command) => /^(?:e?grep|rg)$/.test(command.program) || gitArguments(command)[0] === 'grep',
  );
  return searches.flatMap(({ args }) => args.filter((arg) => !arg.startsWith('-'))).join(' ');
}
