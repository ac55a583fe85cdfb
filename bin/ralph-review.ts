import { Command } from 'commander';
import {
  type Review,
  reviewOf,
  runsToReview,
  type TaskReview,
  withOtherWorktrees,
} from '../lib/features/ralph/index.ts';
import { openProject } from '../lib/project.ts';
import { withCommandNames } from '../lib/runtime/user-wide.ts';
import { oneLine } from '../lib/text.ts';
import { commandToRun, print, printJson, wrap } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';
import { describeRun, evidenceOf } from './support/report/review.ts';

export const NO_RUN = 'There has been no Ralph run in this project. Start one in Claude Code with /ralph FILE.';

const WIDTH = 76;

export default new Command('review')
  .description("show each task's verdict and its evidence, with those that need a decision first")
  .action(async ({ json }: { json?: boolean }) => {
    const project = openProject(findRoot());
    const own = runsToReview(project);
    const runs = withOtherWorktrees(project, own);
    const reviews = await Promise.all(runs.map(reviewOf));
    if (json) return printJson(reviews);
    if (reviews.length === 0) return print(withCommandNames(NO_RUN));

    print(...reviews.flatMap((review) => ['', ...reviewLines(review)]).slice(1));
    printDecisions('To decide:', reviews.slice(0, own.length));
    printDecisions("To decide, in the run's worktree (if that is gone, apply the patch):", reviews.slice(own.length));
    if (runs.some(({ status }) => status === 'paused')) print('', withCommandNames('To go on: /ralph'));
  });

function printDecisions(heading: string, reviews: Review[]): void {
  const commands = decisionsFor(reviews.flatMap(({ tasks }) => tasks).filter((task) => task.needs_decision));
  if (commands.length > 0) print('', heading, ...commands.map((command) => `  ${commandToRun(`ralph ${command}`)}`));
}

function reviewLines(review: Review): string[] {
  return [...describeRun(review).flatMap((line) => wrap(line)), ...review.tasks.flatMap(taskLines)];
}

function taskLines(task: TaskReview): string[] {
  const { id, title, verdict, reason } = task;
  const { quotes, lines } = evidenceOf(task);
  const details = [
    ...wrap(reason, WIDTH),
    ...quotes.flatMap((line) => wrap(line, WIDTH - 2)).map((line) => `> ${line}`),
    ...lines.flatMap((line) => wrap(line, WIDTH)),
  ];
  const heading = oneLine(`${id} ${task.needs_decision ? verdict.toUpperCase() : verdict}: ${title}`, WIDTH);
  return ['', heading, ...details.map((line) => `  ${line}`)];
}

function decisionsFor(tasks: TaskReview[]): string[] {
  const [waiting] = tasks.filter(({ verdict }) => verdict === 'waiting');
  const [other] = tasks.filter(({ verdict }) => verdict !== 'waiting');
  return [
    ...(other ? [`accept ${other.id}`, `reject ${other.id} "REASON"`] : []),
    ...(waiting ? [`answer ${waiting.id} "DECISION"`] : []),
  ];
}
