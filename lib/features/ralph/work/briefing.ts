/** What the main thread and the workers are told of a task. */
import { clip } from '../../../text.ts';
import { alsoReady, lines, nextStep } from '../describe.ts';
import { withOriginals } from '../originals.ts';
import { checksOf, type Run, readyTasks, type Task, taskOf } from '../run.ts';
import { readList } from '../task-list.ts';

/** The main thread shares its room with other hooks. */
const MAX_CHARS = 3000;

/** The next step for the main thread, with the task's text. */
export async function briefing(root: string, stored: Run): Promise<string> {
  const run = await withOriginals(root, stored);
  const [task] = readyTasks(run);
  if (!task) return nextStep(run);
  return lines(
    `Delegate task ${task.id} with the Agent tool. Do not edit code or tick boxes yourself. Start the agent's prompt with "Ralph task ${task.id}", and Ralph adds all of this:`,
    taskText(run, task, MAX_CHARS),
    checksNote(run, task),
    alsoReady(run),
    readyTasks(run).length > 1 && 'Agents that work at the same time should each have isolation: "worktree".',
  );
}

type Assignment = { task: Task; rules: string | undefined; text: string; checks: string | false };

/** What a worker needs to know, in the user's own words. Nothing if the task is not open. */
export async function assignment(
  root: string,
  stored: Run,
  id: string,
  maxChars: number,
): Promise<Assignment | undefined> {
  const run = await withOriginals(root, stored);
  const task = taskOf(run, id);
  if (task?.status !== 'open') return undefined;
  const { rules } = await readList(root, run.file).catch(() => ({ rules: '' }));
  return { task, rules, text: taskText(run, task, maxChars), checks: checksNote(run, task) };
}

function taskText({ file }: Run, { title, details }: Task, max: number): string {
  const rest = details.length > max && `This is only the start of the task. Read the rest in ${file}.`;
  return lines(!details.startsWith(title) && title, clip(details, max), rest);
}

function checksNote(run: Run, task: Task): string | false {
  const checks = checksOf(run, task).map((check) => `\`${check}\``);
  return checks.length > 0 && `When the agent ends, Ralph runs ${checks.join(' and ')}.`;
}
