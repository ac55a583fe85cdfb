import { resolve } from 'node:path';
import { Command } from 'commander';
import { decide, needsDecision, openRuns, type Reply, runsToReview, type Task } from '../lib/features/ralph/index.ts';
import { projectPath } from '../lib/files/folders.cjs';
import { openProject } from '../lib/project.ts';
import { withCommandNames } from '../lib/runtime/user-wide.ts';
import { addToJson, commandToRun, print, wrap } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

type Flags = { list?: string; asIs?: boolean };

/** The worker's prompt gets the whole text. */
const MAX_REPLY_CHARS = 2000;

const decision = (name: string, description: string): Command =>
  new Command(name)
    .description(description)
    .argument('<task>', "the task's id")
    .option('--list <file>', 'its task list, if several runs have that id');

export const accept = decision('accept', "bring in a task's work, tick it, and commit it if the run commits")
  .option('--as-is', 'only tick it, and leave the files to you')
  .action((id: string, flags: Flags) => act(id, flags));

export const reject = decision('reject', "take a task's work out of the tree, and send the task back")
  .argument('<reason...>', 'what its next worker is told')
  .action((id: string, words: string[], flags: Flags) => act(id, flags, { kind: 'reject', text: words.join(' ') }));

export const answer = decision('answer', 'give a waiting task your decision')
  .argument('<decision...>', 'what its next worker is told')
  .action((id: string, words: string[], flags: Flags) => act(id, flags, { kind: 'answer', text: words.join(' ') }));

async function act(typed: string, { list, asIs }: Flags, reply?: Reply): Promise<void> {
  if (reply && (!reply.text.trim() || reply.text.length > MAX_REPLY_CHARS))
    throw new Error(`The text needs 1 to ${MAX_REPLY_CHARS} characters. Put a longer one in a file, and name that.`);
  const project = openProject(findRoot());
  const isMeant = ({ id }: Task): boolean => id.toLowerCase() === typed.toLowerCase();
  const runs = runsToReview(project).filter(({ file }) => !list || file === projectPath(project.root, resolve(list)));
  const found = runs.flatMap((run) => run.tasks.filter(isMeant).map((task) => ({ run, task })));
  const [chosen = found[0], another] = found.filter(({ task }) => needsDecision(task));
  if (!chosen) throw new Error(`No run in this checkout has a task ${typed}. See: ${commandToRun('ralph review')}`);
  if (another) throw new Error(`${chosen.run.file} and ${another.run.file} both have ${typed}. Name one with --list.`);

  const notices = await decide(project, chosen.run, chosen.task.id, { reply, asIs });
  print(...notices.flatMap((text) => wrap(withCommandNames(text.replace(/^Ralph: /, '')))));
  const paused = openRuns(project).find(({ file }) => file === chosen.run.file);
  if (paused) print(withCommandNames('To go on, type /ralph in Claude Code.'));
  if (paused?.conclusions?.length) process.exitCode = 1;
  addToJson({ file: chosen.run.file, task: chosen.task.id, is_run_open: Boolean(paused) });
}
