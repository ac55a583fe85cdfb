import { Command } from 'commander';
import {
  currentRuns,
  dropPlan,
  hasLiveOwner,
  openRuns,
  stopRun,
  summary,
  withOtherWorktrees,
} from '../lib/features/ralph/index.ts';
import { listOwn } from '../lib/files/own.cjs';
import { stateIds } from '../lib/files/state.ts';
import { openProject } from '../lib/project.ts';
import { withCommandNames } from '../lib/runtime/user-wide.ts';
import { keptRoot, memoRoot, openSession } from '../lib/session.ts';
import { accept, answer, reject } from './ralph-decide.ts';
import preview from './ralph-preview.ts';
import review, { NO_RUN } from './ralph-review.ts';
import { print, printJson } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

const status = new Command('status')
  .description('show the open runs, or else the last one')
  .action(async ({ json }: { json?: boolean }) => {
    const project = openProject(findRoot());
    const runs = withOtherWorktrees(project, currentRuns(project));
    if (json) return printJson(runs);
    if (runs.length === 0) print(NO_RUN);
    for (const run of runs) print(withCommandNames(summary(run, await hasLiveOwner(run))));
  });

const stop = new Command('stop').description('end the open runs and lift the plan gate').action(async () => {
  const project = openProject(findRoot());
  const stopped = [];
  for (const run of openRuns(project)) stopped.push((await stopRun(openSession(project, run.session))) ?? run);
  const sessions = [...stateIds(keptRoot(project)), ...listOwn(memoRoot(project))];
  const plans = sessions.filter((id) => dropPlan(openSession(project, id)));
  print(...stopped.map((run) => withCommandNames(summary(run))));
  if (stopped.length === 0) print(plans.length ? 'The plan gate is lifted.' : 'There is no Ralph run to stop.');
});

export default new Command('ralph')
  .description('show, review or stop Ralph runs')
  .addCommand(status)
  .addCommand(review)
  .addCommand(accept)
  .addCommand(reject)
  .addCommand(answer)
  .addCommand(stop)
  .addCommand(preview);
