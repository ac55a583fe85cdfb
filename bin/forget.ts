import { Command } from 'commander';
import { ownFilesUnder } from '../lib/files/own.cjs';
import type { Project } from '../lib/project.ts';
import { listLogs } from './support/cli/logs.ts';
import { print } from './support/cli/print.ts';
import { damagedRecords, formatOf } from './support/cli/stored-files.ts';
import { forgetAll } from './support/forget/all.ts';
import { forgetLearning } from './support/forget/learning.ts';
import { forgetSession } from './support/forget/session.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('forget')
  .description('erase a learning, a session or all records from disk')
  .argument('[id]', "the start of a learning's id")
  .option('--session <id>', "the start of a session's id")
  .option('--all', "all records of the project and its worktrees; backups and Ralph's patches are kept")
  .action(async (learning: string | undefined, { session, all }: { session?: string; all?: boolean }) => {
    const chosen = [learning, session, all].filter((each) => each !== undefined);
    if (chosen.length !== 1 || chosen[0] === '')
      throw new Error("Give one of a learning's id, --session ID and --all.");
    const project = currentProject();
    if (!all) refuseNewerData(project);
    if (all) print(...(await forgetAll(project)));
    else if (session) print(...(await forgetSession(project, session)));
    else print(...(await forgetLearning(project, learning ?? '')));
  });

/** Erasing one item rewrites files as text, which could damage or miss data in a format that is not known here. */
function refuseNewerData(project: Project): void {
  const files = [...ownFilesUnder(project.sharedStateDir), ...listLogs(project).map(({ file }) => file)];
  for (const file of files.filter(formatOf)) damagedRecords(file);
}
