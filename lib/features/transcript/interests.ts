/** What an agent is after just now, in the words that it was given or has used. */
import {
  type Step,
  searchPattern,
  shellCommand,
  subagentTranscripts,
  type Task,
  tasksAfter,
} from '../../clients/index.ts';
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
  search: string;
  requests: string[];
  tasks: Task[];
}

/** A request may be no more than "go on". */
const MAX_REQUESTS = 3;

/** `agent` is empty for the main thread. A subagent's request is the task that it was started with. */
export function interestsOf(session: Session, agent: string): Interests {
  const { transcriptPath: main } = session;
  const file = agent ? subagentTranscripts(main).find((each) => each.endsWith(`-${agent}.jsonl`)) : main;
  if (!file) return { search: '', prose: [] };

  const fold: Fold<State> = {
    name: 'interests2',
    start: () => ({ search: '', requests: [], tasks: [] }),
    step: (state, step) => (step.inSubagent && !agent ? undefined : note(state, step)),
  };
  const { search, requests, tasks } = foldTranscript(session, fold, file);
  const inProgress = tasks.filter(({ status }) => status === 'in_progress').map(({ subject }) => subject);
  return { search, prose: [...inProgress, ...requests] };
}

function note(state: State, step: Step): void {
  if (step.kind === 'prompt') {
    Object.assign(state, { search: '', requests: [step.text, ...state.requests].slice(0, MAX_REQUESTS) });
  } else if (step.kind === 'call') {
    state.search = searchPattern(step.call) || patternsIn(shellCommand(step.call)) || state.search;
  } else if (step.kind === 'result' && step.status === 'ok') {
    state.tasks = tasksAfter(state.tasks, step.call.name, step.call.input, step.details, step.text);
  }
}

/** Flags and paths come along, and name no definition. */
function patternsIn(line: string): string {
  const searches = (/(?<!\| ?)\b(?:e?grep|rg) /.test(line) ? simpleCommands(line) : []).filter(
    (command) => /^(?:e?grep|rg)$/.test(command.program) || gitArguments(command)[0] === 'grep',
  );
  return searches.flatMap(({ args }) => args.filter((arg) => !arg.startsWith('-'))).join(' ');
}
