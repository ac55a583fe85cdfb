/** What the model and the user are told about a run. */
import { existsSync } from 'node:fs';
import { commandLine } from '../../project.ts';
import { oneLine, plural, printable, someOf, tail } from '../../text.ts';
import { isMadeFor } from './delegation.ts';
import { limitOf, limitReached, needsDecision, type Run, readyTasks, type Task, unsettled } from './run.ts';

export const nameOf = ({ id, title }: Task): string => `${id} "${oneLine(title, 100)}"`;
const having = (run: Run, status: Task['status']): Task[] => run.tasks.filter((task) => task.status === status);

export function progressLine(run: Run): string {
  const unverified = run.tasks.filter(({ basis }) => basis === 'unverified').length;
  const busy = unsettled(run).flatMap(({ task }) => task ?? []);
  const [next] = run.status === 'ended' || limitReached(run) ? [] : readyTasks(run);
  return [
    `Ralph (${run.file}): ${having(run, 'done').length}/${run.tasks.length} done${unverified ? ` (${unverified} unverified)` : ''}`,
    having(run, 'blocked').length > 0 && `${having(run, 'blocked').length} blocked`,
    having(run, 'held').length > 0 && `${having(run, 'held').length} held for review`,
    having(run, 'waiting').length > 0 && `${having(run, 'waiting').length} waiting for a decision`,
    busy.length > 0 && `at work on ${busy.join(', ')}`,
    `iteration ${run.iterations}/${limitOf(run)}`,
    next && `next ${nameOf(next)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** The next step in a line or two, because the user sees it too. */
export function nextStep(run: Run): string {
  if (run.tasks.length === 0) {
    return `Add the plan's steps to ${run.file} as a Markdown checklist, one "- [ ] step" per line. Then stop, and Ralph will give you the first task.`;
  }
  const [task] = readyTasks(run);
  if (!task) return 'No task is ready to delegate now. End your turn, and Ralph will say what comes next.';
  return lines(
    `Delegate task ${task.id} with the Agent tool. Start the prompt with "Ralph task ${task.id}", and Ralph adds the task's text.`,
    alsoReady(run),
  );
}

export function alsoReady(run: Run): string | false {
  const ids = readyTasks(run).map(({ id }) => id);
  return ids.length > 1 && `Also ready, one agent each: ${someOf(ids.slice(1), 8)}.`;
}

export const lines = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n');

/** The commands that the run will execute, in full, for the user. */
export function checkList(run: Run): string {
  const own = run.tasks.flatMap(({ id, check, status }) =>
    check && status === 'open' ? `Check for ${id}: ${check}` : [],
  );
  const unchecked = run.check ? 0 : having(run, 'open').length - own.length;
  const text = lines(
    run.check && `Check after every task: ${run.check}`,
    ...own,
    run.default_check
      ? `Check after ${own.length ? 'the other tasks' : 'every task'}: ${run.default_check}\nName another with --check "CMD", or use --no-check.`
      : unchecked > 0 &&
          `There is no check for ${plural(unchecked, 'task')}, so completions are unverified. Add one with --check "CMD".`,
  );
  return printable(text);
}

/** The command that starts the same run afresh. */
export function restartCommand({ file, check, default_check, commit, branch }: Run): string {
  const quoted = (text: string): string => (/^[\w./-]+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`);
  const checking = check ? `--check ${quoted(check)}` : default_check === null && '--no-check';
  const flags = [checking, commit && '--commit', branch && `--branch ${quoted(branch)}`];
  return ['/ralph', quoted(file), ...flags.filter(Boolean)].join(' ');
}

const ENDINGS = {
  done: 'finished: all tasks are done',
  blocked: 'ended: the tasks that remain need you',
  limit: 'ended: it reached its iteration limit',
  time: 'ended: it reached its time limit',
  stopped: 'was stopped',
};

export function stateOf(run: Run, isLive = true): string {
  if (run.ending === 'done' && run.warnings?.length) return 'finished the tasks that it took from the list';
  if (run.ending === 'stalled')
    return `ended: the model stopped ${run.idle_stops} times in a row without launching a worker`;
  if (run.ending) return ENDINGS[run.ending];
  if (!isLive && run.status === 'active') return 'is interrupted';
  if (run.halted) return `is paused, because ${run.halted.replace(/\.$/, '')}`;
  return run.error ? `is paused by an API error (${run.error})` : `is ${run.status}`;
}

/** Such as "Held: T2." */
export function decisionLines(run: Run): string[] {
  const headings = { held: 'Held', waiting: 'Waiting for you', blocked: 'Blocked' };
  return Object.entries(headings).flatMap(([status, heading]) => {
    const ids = having(run, status as Task['status']).map(({ id }) => id);
    return ids.length > 0 ? `${heading}: ${someOf(ids, 5)}.` : [];
  });
}

export const limitText = (run: Run): string =>
  `${plural(limitOf(run), 'iteration')}${run.max_minutes ? ` or ${plural(run.max_minutes, 'minute')}` : ''}`;

export function warningLines({ warnings = [] }: Run): string[] {
  return warnings.map((warning) => `Warning: ${oneLine(warning, 1000)}`);
}

export function summary(run: Run, isLive = true): string {
  const open = having(run, 'open');
  const unverified = run.tasks.filter(({ basis }) => basis === 'unverified');
  const worktrees = Object.entries(run.ending ? run.agents : {}).flatMap(([agent, { tree }]) =>
    tree && isMadeFor(agent, tree) && existsSync(tree) ? `agent-${agent}` : [],
  );
  const isUndecided = run.tasks.some(needsDecision);
  const saved = ({ patch }: Task): string => (patch ? `\n  Its changes: ${patch}` : '');
  return lines(
    `The run ${stateOf(run, isLive)}. ${progressLine(run)}.`,
    unverified.length > 0 && `Unverified: ${someOf(unverified.map(nameOf), 5)}`,
    ...having(run, 'held').map(
      (task) => `Held for review: ${nameOf(task)}. ${oneLine(task.failure ?? '', 300)}${saved(task)}`,
    ),
    ...having(run, 'waiting').map(
      (task) => `Waiting for your decision: ${nameOf(task)}. ${oneLine(task.failure ?? '', 600)}${saved(task)}`,
    ),
    ...having(run, 'blocked')
      .filter((task, index) => index < 10 || task.patch)
      .map((task) => `Blocked: ${nameOf(task)}. ${tail(task.failure?.split('\n').at(-1) ?? '', 300)}${saved(task)}`),
    ...run.tasks.map((task) => task.uncommitted && `Not committed: ${nameOf(task)}: ${task.uncommitted}`),
    ...run.tasks.map(
      ({ id, discarded }) =>
        discarded &&
        `Discarded or replaced by ${id}'s worker: uncommitted work in ${someOf(discarded.paths, 5)}\n  Saved in: ${discarded.patch}`,
    ),
    ...(run.conclusions ?? []).map(({ task }) => `Judged, but not yet ticked, committed or set aside: ${task}`),
    run.tree && `The run's tree is ${run.tree}`,
    worktrees.length > 0 &&
      `Worktrees kept under .claude/worktrees, which may hold more work: ${someOf(worktrees, 10)}. Drop one with git worktree remove.`,
    open.length > 0 && `Open: ${someOf(open.map(nameOf), 5)}`,
    ...warningLines(run),
    isUndecided && `To decide: ${commandLine(process.cwd(), 'ralph review')}`,
    run.ending && run.ending !== 'done' && (!isUndecided || open.length > 0) && `To go on: ${restartCommand(run)}`,
    !run.ending && (run.status === 'paused' || !isLive) && 'To go on: /ralph',
  );
}
