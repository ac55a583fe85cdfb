import { Command, Help } from 'commander';
import { hasLiveOwner, type Review, reviewOf, runsToReview, type TaskReview } from '../lib/features/ralph/index.ts';
import { openProject, withEachStateDir } from '../lib/project.ts';
import { withCommandNames } from '../lib/runtime/user-wide.ts';
import { oneLine, plural, someOf } from '../lib/text.ts';
import { commandToRun, localTime, print, printJson } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';
import { count, duration } from './support/report/units.ts';

export const NO_RUN = 'There has been no Ralph run in this project. Start one in Claude Code with /ralph FILE.';

const WIDTH = 76;
const MAX_QUOTES = 12;

export default new Command('review')
  .description("show each task's verdict and its evidence, with those that need a decision first")
  .action(async ({ json }: { json?: boolean }) => {
    const project = openProject(findRoot());
    const own = runsToReview(project);
    // With no run of its own, a checkout shows those of the other worktrees, removed ones included.
    const runs = own.length > 0 ? own : withEachStateDir(project).flatMap(runsToReview);
    const reviews = await Promise.all(runs.map(async (run) => reviewOf(run, await hasLiveOwner(run))));
    if (json) return printJson(reviews);
    if (reviews.length === 0) return print(withCommandNames(NO_RUN));

    print(...reviews.flatMap((review) => ['', ...reviewLines(review)]).slice(1));
    const undecided = reviews.flatMap(({ tasks }) => tasks).filter((task) => task.needs_decision);
    if (undecided.length > 0) print('', own.length ? 'To decide:' : "To decide, in the run's worktree:");
    for (const command of decisionsFor(undecided)) print(`  ${commandToRun(`ralph ${command}`)}`);
    if (runs.some(({ status }) => status === 'paused')) print('', withCommandNames('To go on: /ralph'));
  });

function reviewLines({ file, state, branch, started_at, tasks }: Review): string[] {
  const done = tasks.filter(({ verdict }) => verdict === 'verified' || verdict === 'unverified').length;
  const heading = `${file}, started ${localTime(started_at).slice(0, -3)}${branch ? ` on ${branch}` : ''}`;
  const standing = wrap(`The run ${state}. Done: ${done} of ${tasks.length}.`);
  return [heading, ...standing, ...tasks.flatMap(taskLines)];
}

function taskLines(task: TaskReview): string[] {
  const { id, title, verdict, reason, quotes, files, commit, uncommitted, patch } = task;
  const details = [
    ...wrap(reason),
    ...quotes.slice(-MAX_QUOTES).map((line) => `> ${line}`),
    ...runLines(task),
    ...wrap(files.length > 0 && `Changed: ${someOf(files, 6)}`),
    ...wrap(uncommitted && `Not committed: ${uncommitted}`),
    ...wrap([commit && `Commit ${commit}`, ...costOf(task)].filter(Boolean).join(', ')),
    ...(patch ? [`Patch: ${patch}`] : []),
  ];
  const heading = oneLine(`${id} ${task.needs_decision ? verdict.toUpperCase() : verdict}: ${title}`, WIDTH);
  return ['', heading, ...details.map((line) => `  ${line}`)];
}

/** A run that was repeated with the same result is shown once. */
function runLines({ runs }: TaskReview): string[] {
  const lines = runs.map(({ check, on, passed, counts }) => {
    const numbers = Object.entries(counts ?? {}).flatMap(([outcome, number]) => (number ? `${number} ${outcome}` : []));
    const result = `${oneLine(check, 30)} ${passed ? 'passes' : 'fails'} on ${on}`;
    return numbers.length > 0 ? `${result} (${numbers.join(', ')})` : result;
  });
  return [...new Set(lines)];
}

function costOf({ attempts, seconds, tokens }: TaskReview): string[] {
  if (attempts === 0) return [];
  const time = seconds === null ? 'time unknown' : duration(seconds);
  return [plural(attempts, 'attempt'), time, tokens === null ? 'tokens unknown' : `${count(tokens)} tokens`];
}

function decisionsFor(tasks: TaskReview[]): string[] {
  const [waiting] = tasks.filter(({ verdict }) => verdict === 'waiting');
  const [other] = tasks.filter(({ verdict }) => verdict !== 'waiting');
  return [
    ...(other ? [`accept ${other.id}`, `reject ${other.id} "REASON"`] : []),
    ...(waiting ? [`answer ${waiting.id} "DECISION"`] : []),
  ];
}

const wrap = (text: string | false | undefined): string[] => (text ? new Help().boxWrap(text, WIDTH).split('\n') : []);
