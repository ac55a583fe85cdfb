import { Command } from 'commander';
import { allRecords } from '../lib/features/registry/index.ts';
import { compareTimes, oneLine, shortId } from '../lib/text.ts';
import { describeSession, listLogs, START_A_SESSION } from './support/cli/logs.ts';
import { localTime, print, printJson, printTable } from './support/cli/print.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('sessions')
  .description("list the project's sessions, newest first")
  .option('--all', 'not just the latest 20')
  .action(async ({ all, json }: { all?: boolean; json?: boolean }) => {
    const project = currentProject();
    const records = new Map(allRecords(project).map((record) => [record.id, record]));
    const ids = [...new Set([...listLogs(project).map(({ id }) => id), ...records.keys()])];
    const shown = all ? ids : ids.slice(0, 20);
    const sessions = await Promise.all(shown.map((id) => describeSession(project, id, records.get(id))));
    sessions.sort((a, b) => compareTimes(b.started_at, a.started_at));

    if (json) return printJson(sessions);
    if (sessions.length === 0) return print(`No sessions yet. ${START_A_SESSION}`);
    printTable([
      ['SESSION', 'STARTED', 'STATE', 'BRANCH', 'OUTCOME', 'GOAL'],
      ...sessions.map(({ id, started_at, state, branch, outcome, goal }) => [
        shortId(id),
        localTime(started_at),
        state,
        branch ?? '-',
        outcome ?? '-',
        oneLine(goal, 60),
      ]),
    ]);
  });
