/** What a run came to, task by task, for the terminal and for the HTML report. */
import { type Project, withEachStateDir } from '../../project.ts';
import { compareTimes } from '../../text.ts';
import { tokensBetween } from '../transcript/index.ts';
import { stateOf } from './describe.ts';
import { activityOf, needsDecision, type Run, type Task, type Worker } from './run.ts';
import { endedRuns, hasLiveOwner, openRuns } from './store.ts';

export interface TaskReview extends Pick<Task, 'id' | 'title' | 'commit' | 'uncommitted' | 'patch' | 'replies'> {
  verdict: 'verified' | 'unverified' | Exclude<Task['status'], 'done'>;
  needs_decision: boolean;
  reason: string;
  /** The changed lines that held it, or the end of its check's output. */
  quotes: string[];
  runs: NonNullable<Task['runs']>;
  files: string[];
  attempts: number;
  /** Those of its workers. Null if unknown. */
  seconds: number | null;
  tokens: number | null;
}

export interface Review extends Pick<Run, 'file' | 'session' | 'branch' | 'started_at' | 'ended_at'> {
  /** It completes "The run …". */
  state: string;
  /** Those that need a decision come first. Those that were ticked before the run are left out. */
  tasks: TaskReview[];
}

const ORDER = ['open', 'blocked', 'unverified', 'verified'];

/** The newest run, and the last run of any other list that is open or awaits a decision. */
export function runsToReview(project: Project): Run[] {
  const all = [...openRuns(project), ...endedRuns(project)].sort((a, b) => compareTimes(b.started_at, a.started_at));
  const latest = all.filter((run) => run === all.find(({ file }) => file === run.file));
  return latest.filter((run, index) => index === 0 || !run.ending || run.tasks.some(needsDecision));
}

/** `own`, and the other worktrees' runs that await a decision. Without runs of its own, a checkout shows all of theirs. */
export function withOtherWorktrees(project: Project, own: Run[]): Run[] {
  const others = withEachStateDir(project).filter(({ stateDir }) => stateDir !== project.stateDir);
  return [...own, ...others.flatMap(runsToReview).filter((run) => own.length === 0 || run.tasks.some(needsDecision))];
}

export async function reviewOf(run: Run): Promise<Review> {
  const { file, session, branch, started_at, ended_at } = run;
  const rank = (task: TaskReview): number => (task.needs_decision ? -1 : ORDER.indexOf(task.verdict));
  const tasks = run.tasks.filter(({ basis }) => basis !== 'ticked').map((task) => reviewTask(run, task));
  tasks.sort((a, b) => rank(a) - rank(b));
  return { file, session, branch, started_at, ended_at, state: stateOf(run, await hasLiveOwner(run)), tasks };
}

function reviewTask(run: Run, task: Task): TaskReview {
  const { id, title, status, basis, commit, patch, replies, runs = [], files = [] } = task;
  const isPending = run.commit && status === 'done' && !commit && run.conclusions?.some((each) => each.task === id);
  const quotes = (task.failure ?? task.reason ?? '').split('\n');
  // A failed check's output comes before the line that says how it ended.
  const reason = (status === 'blocked' || (status === 'open' && task.failures) ? quotes.pop() : quotes.shift()) ?? '';
  const workers = run.workers.filter((worker) => worker.task === id);
  const done = basis === 'check' ? 'verified' : 'unverified';
  return {
    id,
    title,
    verdict: status === 'done' ? done : status,
    needs_decision: needsDecision(task),
    reason,
    quotes: quotes.filter((line) => line.trim()),
    runs,
    commit,
    uncommitted: isPending ? 'the run has not come as far as its commit' : task.uncommitted,
    patch: status === 'done' ? undefined : patch,
    replies,
    files,
    attempts: workers.length,
    seconds: total(workers.map(({ launched_at, ended_at }) => ended_at && Math.round((ended_at - launched_at) / 1000))),
    tokens: total(workers.map((worker) => tokensOf(run, worker))),
  };
}

/** A message can give one agent several tasks in turn, and a forked agent's transcript starts with its parent's. */
function tokensOf(run: Run, worker: Worker): number | undefined {
  const { transcript } = activityOf(run, worker) ?? {};
  const next = run.workers.find(({ agent, launched_at }) => agent === worker.agent && launched_at > worker.launched_at);
  return transcript ? tokensBetween(transcript, worker.launched_at, next?.launched_at ?? Infinity) : undefined;
}

function total(parts: (number | undefined)[]): number | null {
  const known = parts.filter((part) => part !== undefined);
  return known.length > 0 && known.length === parts.length ? known.reduce((sum, part) => sum + part) : null;
}
