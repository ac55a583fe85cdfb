/** What the main thread and the workers are told of a task. */
import { abridge, clip, tail } from '../../../text.ts';
import { alsoReady, lines, nextStep, retryNote } from '../describe.ts';
import { withOriginals } from '../originals.ts';
import { checksOf, type Reply, type Run, readyTasks, type Task, taskOf } from '../run.ts';
import { readList } from '../task-list.ts';

/** The main thread shares its room with other hooks. A worker's prompt has no such limit. */
const MAX_CHARS = { briefing: 3000, assignment: 30_000, rules: 12_000 };

/** The next step for the main thread, with the task's text. */
export async function briefing(root: string, stored: Run): Promise<string> {
  const run = await withOriginals(root, stored);
  const [task] = readyTasks(run);
  if (!task) return nextStep(run);
  return lines(
    `Delegate task ${task.id} with the Agent tool. Do not edit code or tick boxes yourself. Start the agent's prompt with "Ralph task ${task.id}", and Ralph adds all of this:`,
    taskText(run, task, MAX_CHARS.briefing),
    checksNote(run, task),
    task.failure && retryNote(task),
    alsoReady(run),
    readyTasks(run).length > 1 && 'Agents that work at the same time should each have isolation: "worktree".',
  );
}

/** What is added to a worker's prompt. Nothing if the task is not open. */
export async function assignment(root: string, stored: Run, id: string): Promise<string | undefined> {
  const run = await withOriginals(root, stored);
  const task = taskOf(run, id);
  if (task?.status !== 'open') return undefined;
  const { rules } = await readList(root, run.file).catch(() => ({ rules: '' }));
  return lines(
    `Your task, from ${run.file}:`,
    taskText(run, task, MAX_CHARS.assignment),
    rules && `\nThe list's own text, which holds for every task:\n${abridge(rules, MAX_CHARS.rules)}\n`,
    `The whole list is in ${run.file}. Read it if you need more, and do only your task.`,
    ...(task.replies ?? []).map(replyText),
    task.failure && `\nThe last attempt was not accepted:\n${tail(task.failure, 1500)}`,
    checksNote(run, task),
    `Do not skip or weaken tests, or change the check, unless the task asks for it. Do not tick the list${run.commit ? ' or commit: Ralph does both' : ''}.`,
    'Leave changes that were there before you, unless the task is about them.',
    'End your report with one line: "RALPH: DONE", or "RALPH: NOT DONE" and the reason, or "RALPH: QUESTION" and what the user must decide.',
  );
}

function taskText({ file }: Run, { title, details }: Task, max: number): string {
  const rest = details.length > max && `This is only the start of the task. Read the rest in ${file}.`;
  return lines(!details.startsWith(title) && title, clip(details, max), rest);
}

function replyText({ kind, text, patch }: Reply): string {
  const lead = kind === 'answer' ? 'The user has decided' : 'The user rejected an earlier attempt';
  return lines(`\n${lead}: ${text}`, patch && `That attempt is not in the tree. It is saved in ${patch}.`);
}

function checksNote(run: Run, task: Task): string | false {
  const checks = checksOf(run, task).map((check) => `\`${check}\``);
  return checks.length > 0 && `When the agent ends, Ralph runs ${checks.join(' and ')}.`;
}
