/** What the model and the user are told about a run. */
import { clip, oneLine, plural, printable, someOf, tail } from '../../text.ts';
import { withOriginals } from './originals.ts';
import { checksOf, limitOf, MAX_ATTEMPTS, MAX_IDLE_STOPS, type Run, readyTasks, type Task, unsettled } from './run.ts';

const nameOf = ({ id, title }: Task): string => `${id} "${oneLine(title, 100)}"`;
const having = (run: Run, status: Task['status']): Task[] => run.tasks.filter((task) => task.status === status);

export function progressLine(run: Run): string {
  const unverified = run.tasks.filter(({ basis }) => basis === 'unverified').length;
  const busy = unsettled(run).flatMap(({ task }) => task ?? []);
  const [next] = run.status === 'ended' || run.iterations >= limitOf(run) ? [] : readyTasks(run);
  return [
    `Ralph (${run.file}): ${having(run, 'done').length}/${run.tasks.length} done${unverified ? ` (${unverified} unverified)` : ''}`,
    having(run, 'blocked').length > 0 && `${having(run, 'blocked').length} blocked`,
    busy.length > 0 && `at work on ${busy.join(', ')}`,
    `iteration ${run.iterations}/${limitOf(run)}`,
    next && `next ${nameOf(next)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function retryNote(task: Task): string {
  return `Task ${task.id} needs attempt ${task.failures + 1} of ${MAX_ATTEMPTS}. Give the worker the last failure:\n${tail(task.failure ?? '', 1500)}`;
}

/** The next step, for the main thread. */
export async function briefing(root: string, stored: Run): Promise<string> {
  const run = await withOriginals(root, stored);
  if (run.tasks.length === 0) {
    return `Write the plan's steps to ${run.file} as a Markdown checklist, one "- [ ] step" per line. Then stop, and Ralph will give you the first task.`;
  }
  const [task, ...alsoReady] = readyTasks(run);
  if (!task) return 'No task is ready to delegate now. End your turn, and Ralph will say what comes next.';
  const checks = checksOf(run, task).map((check) => `\`${check}\``);
  return [
    `Delegate task ${task.id} with the Agent tool. Do not edit code or tick boxes yourself. Start the agent's prompt with "Ralph task ${task.id}", and give it all of this:`,
    `${task.title}\n${clip(task.details, 3000)}`.trim(),
    checks.length > 0 && `When the agent ends, Ralph runs ${checks.join(' and ')}. Only a pass completes the task.`,
    task.failure && retryNote(task),
    alsoReady.length > 0 &&
      `Also ready, one agent each: ${someOf(
        alsoReady.map(({ id }) => id),
        8,
      )}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** The commands that the run will execute, in full, for the user. */
export function checkList(run: Run): string {
  const own = run.tasks.flatMap(({ id, check, status }) =>
    check && status === 'open' ? `Check for ${id}: ${check}` : [],
  );
  const lines = [...(run.check ? [`Check after every task: ${run.check}`] : []), ...own];
  const unchecked = run.check ? 0 : having(run, 'open').length - own.length;
  if (lines.length === 0) return 'There is no check, so completions are unverified. Add one with --check "CMD".';
  return printable(
    [...lines, ...(unchecked ? [`No check for ${plural(unchecked, 'task')}: unverified.`] : [])].join('\n'),
  );
}

/** The command that starts the same run afresh. */
export function restartCommand({ file, check }: Run): string {
  const quoted = (text: string): string => (/^[\w./-]+$/.test(text) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`);
  return `/ralph ${quoted(file)}${check ? ` --check ${quoted(check)}` : ''}`;
}

const ENDINGS = {
  done: 'finished: all tasks are done',
  blocked: 'ended: the tasks that remain are blocked',
  limit: 'ended: it reached its iteration limit',
  stalled: `ended: the model stopped ${MAX_IDLE_STOPS} times in a row without launching a worker`,
  stopped: 'was stopped',
};

export function summary(run: Run, isLive = true): string {
  const state = run.ending ? ENDINGS[run.ending] : `is ${!isLive ? 'interrupted' : run.status}`;
  const open = having(run, 'open');
  return [
    `The run ${state}. ${progressLine(run)}.`,
    ...having(run, 'blocked')
      .slice(0, 10)
      .map((task) => `Blocked: ${nameOf(task)}. ${tail(oneLine(task.failure ?? ''), 300)}`),
    open.length > 0 && `Open: ${someOf(open.map(nameOf), 5)}`,
    run.ending && run.ending !== 'done' && `To go on: ${restartCommand(run)}`,
    !run.ending && (run.status === 'paused' || !isLive) && 'To go on: /ralph',
  ]
    .filter(Boolean)
    .join('\n');
}
