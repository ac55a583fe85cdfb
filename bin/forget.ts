import { Command } from 'commander';
import { openProject } from '../lib/project.ts';
import { print } from './support/cli/print.ts';
import { forgetAll } from './support/forget/all.ts';
import { forgetLearning } from './support/forget/learning.ts';
import { forgetSession } from './support/forget/session.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('forget')
  .description('erase a learning, a session or all records from disk')
  .argument('[id]', "the start of a learning's id")
  .option('--session <id>', "the start of a session's id")
  .option('--all', "all records of the project and its worktrees; backups and Ralph's patches are kept")
  .action(async (learning: string | undefined, { session, all }: { session?: string; all?: boolean }) => {
    const chosen = [learning, session, all].filter((each) => each !== undefined);
    if (chosen.length !== 1 || session === '') throw new Error("Give one of a learning's id, --session ID and --all.");
    const project = openProject(findRoot());
    if (all) print(...(await forgetAll(project)));
    else if (session) print(...(await forgetSession(project, session)));
    else print(...(await forgetLearning(project, learning ?? '')));
  });
