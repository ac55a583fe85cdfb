/** A Ralph run and its rules. These functions change the run in place and touch nothing else. */
import { isSameProcess, type ProcessId, whereIs } from '../../processes.ts';
import type { TestCounts } from '../../toolchains/index.ts';
import type { Refs } from '../snapshots/index.ts';
import { collect } from './lists/collect.ts';
import type { ListedTask } from './task-list.ts';

export interface Task extends Omit<ListedTask, 'state'> {
  /** A waiting task needs the user's decision. */
  status: 'open' | 'done' | 'blocked' | 'held' | 'waiting';
  /** How a done task came to be done. `check` is verified. */
  basis?: 'check' | 'unverified' | 'ticked';
  /** Attempts that have failed, and why the last one did. */
  failures: number;
  failure?: string;
  /** Set when an attempt may have changed the project, and no snapshot shows how. */
  earned?: boolean;
  /** Why a snapshot failed during one of its attempts. */
  snapshot_failure?: string;
  /** The snapshot and HEAD that its first attempt started from, the checks that passed there, and those that fail still. */
  start?: { snapshot: string; commit?: string | null; passing?: string[]; failing: string[] };
  /** The ids of its attempts' changes that lie in the run's tree. */
  steps?: string[];
  /** The id of the changes that were brought in from a worktree, until they are accepted or taken out again. */
  arrived?: string;
  /** Set once it has been sent back for weakening the tests or the check. */
  sent_back?: boolean;
  /** Where the changes of a held or blocked task are saved, from the project's root. */
  patch?: string;
  /** The files in which its worker undid uncommitted work, and where that work is saved. */
  discarded?: { paths: string[]; patch: string };
  /** With `--commit`: its commit, and why some or all of its changes are not in one. */
  commit?: string;
  uncommitted?: string;
  /** The id of the changes that the pre-commit hook made to its commit. */
  by_hook?: string;
  /** A hash of the check as it was written. The stored one may be masked. */
  check_digest?: string;
  /** For the review: why it counts as done, the runs behind its last verdict, and the files that it changed. */
  reason?: string;
  runs?: CheckRun[];
  files?: string[];
  /** What the user said when they sent it back, and where the attempt before that is saved. */
  replies?: Reply[];
  accepted?: boolean;
}

/** One run of a check. `on` names the state of the files, such as "old tests, new code". */
export type CheckRun = { check: string; on: string; passed: boolean; counts?: TestCounts };

export type Reply = { kind: 'reject' | 'answer'; text: string; patch?: string };

export interface Worker {
  /** The id of the tool call that launched it. */
  call: string;
  agent?: string;
  /** What a message can call it, beside its id. */
  name?: string;
  task?: string;
  launched_at: number;
  ended_at?: number;
  /** `failed` ended without a report. `lost` went with its client or the API, which is not the task's fault. */
  state: 'running' | 'ended' | 'failed' | 'lost' | 'settled';
  /** The status of the API error that ended it. */
  http_status?: string;
  /** Set while its launch is held up for the checks. */
  waiting?: boolean;
  /** Set if it was launched into a worktree of its own. */
  isolated?: boolean;
  teammate?: boolean;
  flagged?: boolean;
}

/** What the events of a subagent show. A foreground one is matched to its launch only when it ends. */
export interface Activity {
  seen_at: number;
  wrote?: boolean;
  ended?: boolean;
  /** The files that it edited. */
  files?: string[];
  /** The run's tree when its last call began or ended, and the refs before a command. */
  snapshot?: string;
  refs?: Refs;
  /** Set during a call, which may be a command that uses the stash. */
  in_call?: 'stash' | 'other';
  /** Its worktree if that is not the run's tree, and the snapshot that it started from there. */
  tree?: string;
  base?: string;
  /** The id of the changes that gave its worktree the run's files. */
  filled?: string;
  /** The snapshot of its worktree once all the work there had reached the run's tree. */
  spent?: string;
  /** Its last words, until it is settled. */
  report?: string;
  transcript?: string;
}

/** What is known at a launch. */
export type Delegation = Pick<Worker, 'task' | 'agent' | 'name' | 'isolated' | 'teammate'>;

export interface Run {
  session: string;
  client: ProcessId;
  /** Set when the owner's session has ended. */
  orphaned?: boolean;
  status: 'active' | 'paused' | 'ended';
  ending?: 'done' | 'blocked' | 'limit' | 'time' | 'stalled' | 'stopped';
  ended_at?: string;
  /** Set once a later session has told the user how it ended. */
  announced?: boolean;
  /** The task list, as a path from the project's root. */
  file: string;
  check?: string;
  /** For tasks that have no check: the list's verification, else the project's test command. Null with `--no-check`. */
  default_check?: string | null;
  /** A hash of the check as it was typed, and the transcript that has it. The stored one may be masked. */
  check_digest?: string;
  transcript?: string;
  /** Whether each completed task is committed, and on which branch if one is named. */
  commit?: boolean;
  branch?: string;
  commit_message?: string;
  /** The worktree that the main thread has entered. Without it, the run's tree is the project's root. */
  tree?: string;
  /** For the summary: what was odd about the list, and work that stayed in another tree. */
  warnings?: string[];
  /** The API error that paused the run. */
  error?: string;
  /** Hashes of the prompts that were scheduled at the last Stop. */
  scheduled?: string[];
  /** Notices that the user has not seen yet. */
  untold?: string[];
  /** Files that a check has created, which are nobody's work. */
  litter?: string[];
  /** Where Ralph and its workers left HEAD and the stash, and the stash entries that they made. */
  refs?: Refs;
  own_stash?: string[];
  /** Why Ralph paused the run itself. */
  halted?: string;
  /** The id of what each call changed, until its worker is settled. It is absent if the snapshots cannot be compared. */
  calls?: { agent: string; changes?: string; failure?: string }[];
  /** When the client last reported an agent's tool call, or ended an agent whose transcript it had written. */
  observed_at?: number;
  /** The journal: verdicts that are not fully acted on, and a commit that may not be on its branch yet. */
  conclusions?: Conclusion[];
  committing?: { task: string; commit: string };
  /** Empty while the model is still to write the list. */
  tasks: Task[];
  /** Absent for the default. */
  max_iterations?: number;
  max_attempts?: number;
  /** The time limit, and when it runs out. A resume starts it again. */
  max_minutes?: number;
  deadline?: number;
  iterations: number;
  /** Whether the last Stop was blocked with no launch since, and how many such Stops came before it in a row. */
  prompted: boolean;
  idle_stops: number;
  workers: Worker[];
  agents: Record<string, Activity>;
  /** The process that is running a check. */
  checking?: ProcessId | null;
  /** The keys of tasks that were ticked in the file but not done, at the last Stop. */
  claims?: string[];
  /** The latest snapshot of the run's tree, and what each check gave for it. */
  known: { fingerprint: string; results: Record<string, boolean> };
  started_at: string;
  updated_at: string;
}

/** What the user said of a task in an `earlier` run of the list still holds. A held task still awaits their decision. */
export function asTasks(listed: ListedTask[], earlier: Task[] = []): Task[] {
  const byKey = new Map(earlier.map((task) => [task.key, task]));
  const tasks = listed.map(({ state, ...task }): Task => {
    if (state === 'done') return { ...task, status: 'done', basis: 'ticked', failures: 0 };
    const before = byKey.get(task.key);
    return before?.status === 'held'
      ? { ...before, ...task }
      : { ...task, status: 'open', failures: 0, replies: before?.replies };
  });
  updateBlocked(tasks);
  return tasks;
}

/** A run that was stored without this limit had three. */
export const attemptsOf = (run: Run): number => run.max_attempts ?? 3;
export const limitOf = (run: Run): number =>
  run.max_iterations ?? Math.max(30, attemptsOf(run) * run.tasks.filter(({ basis }) => basis !== 'ticked').length);
export const deadlineOf = ({ max_minutes }: Partial<Run>): number | undefined =>
  max_minutes && Date.now() + max_minutes * 60_000;

/** The limit that keeps the run from launching another worker. */
export function limitReached(run: Run): 'limit' | 'time' | undefined {
  if (run.iterations >= limitOf(run)) return 'limit';
  return run.deadline && Date.now() >= run.deadline ? 'time' : undefined;
}

/** A task that is blocked only by another needs no decision of its own. */
export const needsDecision = ({ status, failures }: Task): boolean =>
  status === 'held' || status === 'waiting' || (status === 'blocked' && failures > 0);

export const taskOf = (run: Run, id: string | undefined): Task | undefined => run.tasks.find((task) => task.id === id);
export const checksOf = (run: Run, task: Task): string[] => [
  ...new Set([task.check ?? run.default_check ?? [], run.check ?? []].flat()),
];
export const running = (run: Run): Worker[] => run.workers.filter(({ state }) => state === 'running');
export const unsettled = (run: Run): Worker[] => run.workers.filter(({ state }) => state !== 'settled');

export const activityOf = (run: Run, { agent, call }: Worker): Activity | undefined => run.agents[agent ?? call];

/** An agent's own definition can ask for a worktree too, and then only its events show it. */
export const isIsolated = (run: Run, worker: Worker): boolean =>
  Boolean(worker.isolated || activityOf(run, worker)?.tree);

/** The workers that may be changing the run's tree now. */
export const editing = (run: Run): Worker[] =>
  running(run).filter((worker) => !worker.waiting && !isIsolated(run, worker));

/** The ids of the tasks that have been begun and not concluded. */
export function tasksUnderWay(run: Run): string[] {
  const worked = unsettled(run).flatMap(({ task, waiting }) => (task && !waiting ? task : []));
  const begun = run.tasks.filter(({ status, steps }) => status === 'open' && steps?.length).map(({ id }) => id);
  return [...new Set([...worked, ...begun, ...(run.conclusions ?? []).map(({ task }) => task)])];
}

/** Open tasks that nobody is on, whose dependencies are done. */
export function readyTasks(run: Run): Task[] {
  const taken = unsettled(run).map(({ task, state }) => state !== 'lost' && task);
  const done = new Set(run.tasks.flatMap(({ id, status }) => (status === 'done' ? id : [])));
  return run.tasks.filter(
    ({ id, status, dependsOn }) =>
      status === 'open' && !taken.includes(id) && dependsOn.every((other) => done.has(other)),
  );
}

/** The task that a prompt names. Of several, the one that is called the task, else the first that is ready. */
export function taskNamedIn(run: Run, prompt: string): Task | undefined {
  const ready = readyTasks(run);
  const mentions = run.tasks.flatMap((task) => {
    const id = task.id.replace(/[^\w]/g, '\\$&');
    // A bare number could be anything.
    const lead = `(ralph )?((?:task|story|id)[\\s:#*]+)${/^[\d.]+$/.test(task.id) ? '' : '?'}`;
    const matches = [...prompt.matchAll(new RegExp(`${lead}(?<![\\w-])${id}(?!\\w|[.-]\\d)`, 'gi'))];
    return matches.map((match) => ({ task, isCalledTheTask: Boolean(match[1] && match[2]), at: match.index }));
  });
  mentions.sort((a, b) => a.at - b.at);
  const best =
    mentions.find(({ isCalledTheTask }) => isCalledTheTask) ??
    mentions.find(({ task }) => task.status === 'open' && ready.includes(task)) ??
    mentions.find(({ task }) => task.status === 'open') ??
    mentions[0];
  return best?.task;
}

/** Counts a launch once, however often it is reported. Nothing if it would pass the limit, unless it has happened anyway. */
export function launch(run: Run, call: string, about: Delegation, hasHappened = false): Worker | undefined {
  const known = run.workers.find((worker) => worker.call === call);
  if (known || (limitReached(run) && !hasHappened)) return known;
  const worker: Worker = { call, ...about, launched_at: Date.now(), state: 'running' };
  if (!hasHappened) worker.waiting = true;
  if (about.agent) {
    const { tree, base } = run.agents[about.agent] ?? {};
    run.agents[about.agent] = { seen_at: Date.now(), tree, base };
  }
  run.workers.push(worker);
  Object.assign(run, { iterations: run.iterations + 1, prompted: false, idle_stops: 0 });
  return worker;
}

export function endWorker(worker: Worker | undefined, state: 'ended' | 'failed' | 'lost'): void {
  if (worker?.state === 'running')
    Object.assign(worker, { state, ended_at: state === 'lost' ? undefined : Date.now() });
}

export interface Verdict {
  kind: 'verified' | 'unverified' | 'not_done' | 'sent_back' | 'held' | 'waiting';
  reason: string;
  runs?: CheckRun[];
}

/** `changes` is the id of what the task's attempts come to. */
export type Conclusion = Verdict & { task: string; changes: string; files: string[] };

export const completes = ({ kind }: Verdict): boolean => kind === 'verified' || kind === 'unverified';

/** Settles the workers, applies the verdicts to their tasks, and puts them in the journal. */
export function recordConclusions(run: Run, workers: Worker[], conclusions: Conclusion[]): void {
  for (const worker of run.workers.filter(({ call }) => workers.some((each) => each.call === call))) {
    worker.state = 'settled';
    Object.assign(activityOf(run, worker) ?? {}, { report: undefined, files: undefined });
  }
  for (const each of conclusions) applyVerdict(run, each);
  updateBlocked(run.tasks);
  run.conclusions = conclusions;
}

function applyVerdict(run: Run, conclusion: Conclusion): void {
  const task = taskOf(run, conclusion.task) as Task;
  const { kind, reason, files, runs = task.runs } = conclusion;
  Object.assign(task, { failure: reason, runs, files });
  const basis = kind === 'verified' ? 'check' : 'unverified';
  if (completes(conclusion)) Object.assign(task, { status: 'done', basis, failure: undefined, reason });
  if (kind === 'sent_back') task.sent_back = true;
  if (kind === 'held' || kind === 'waiting') task.status = kind;
  if (kind === 'not_done') task.failures++;
  if (kind === 'not_done' && task.failures >= attemptsOf(run)) task.status = 'blocked';
}

/** A task is blocked while it depends, directly or through others, on one that is skipped or needs a decision. */
export function updateBlocked(tasks: Task[]): void {
  for (const task of tasks.filter((task) => task.status === 'blocked' && !needsDecision(task)))
    Object.assign(task, { status: 'open', failure: undefined });
  const dependents = collect(tasks, ({ dependsOn }) => dependsOn);
  // A run has no skipped tasks.
  const ids = new Set(tasks.map(({ id }) => id));
  const skipped = [...dependents.keys()].filter((id) => !ids.has(id));
  const stuck = new Set([...skipped, ...tasks.filter(needsDecision).map(({ id }) => id)]);
  for (const id of stuck) {
    const advice = ids.has(id) ? '' : ', which the list skips. To run it, tick that task or remove the dependency';
    for (const task of dependents.get(id)?.filter(({ status }) => status === 'open') ?? []) {
      Object.assign(task, { status: 'blocked', failure: `It depends on ${id}${advice}.` });
      stuck.add(task.id);
    }
  }
}

/** What to do at a Stop: keep quiet, ask for more work, or end the run. */
export function atStop(run: Run, maxIdleStops: number): 'wait' | 'ask' | 'end' {
  if (running(run).length > 0) return 'wait';
  if (run.prompted) Object.assign(run, { iterations: run.iterations + 1, idle_stops: run.idle_stops + 1 });
  if (endingByTasks(run)) end(run, endingByTasks(run));
  else if (limitReached(run)) end(run, limitReached(run));
  else if (run.idle_stops >= maxIdleStops) end(run, 'stalled');
  run.prompted = run.status !== 'ended';
  return run.prompted ? 'ask' : 'end';
}

/** Nothing while a task is open. */
export function endingByTasks({ tasks }: Run): Run['ending'] {
  if (tasks.length === 0 || tasks.some(({ status }) => status === 'open')) return undefined;
  return tasks.every(({ status }) => status === 'done') ? 'done' : 'blocked';
}

export function end(run: Run, ending: Run['ending']): Run {
  return Object.assign(run, { status: 'ended', ending, ended_at: run.ended_at ?? new Date().toISOString() });
}

/** Gives a run to a client. Workers do not outlive the client that launched them. */
export function adopt(run: Run, session: string, client: ProcessId): void {
  if (!isSameProcess(run.client, client) || run.session !== session)
    for (const worker of run.workers) endWorker(worker, 'lost');
  if (run.checking && whereIs(run.checking) !== 'here') run.checking = null;
  Object.assign(run, { session, client, orphaned: false, prompted: false, idle_stops: 0 });
}
