import { Command } from 'commander';
import { allRecords, type SessionRecord, sessionOf } from '../lib/features/registry/index.ts';
import { loadRecords } from '../lib/files/records.ts';
import { isAlive } from '../lib/processes.ts';
import { openProject, type Project } from '../lib/project.ts';
import { LOG_FORMAT, logFile } from '../lib/session.ts';
import { oneLine } from '../lib/text.ts';
import { asFields, asText } from '../lib/values.ts';
import { goalOf, listLogs, outcomeEntry } from './support/cli/logs.ts';
import { localTime, print, printJson, printTable } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('sessions')
  .description("list the project's sessions, newest first")
  .option('--all', 'not just the latest 20')
  .action(async ({ all, json }: { all?: boolean; json?: boolean }) => {
    const project = openProject(findRoot());
    const records = new Map(allRecords(project).map((record) => [record.id, record]));
    const ids = [...new Set([...listLogs(project).map(({ id }) => id), ...records.keys()])].slice(
      0,
      all ? undefined : 20,
    );
    const sessions = await Promise.all(ids.map((id) => describe(project, id, records.get(id))));
    sessions.sort((a, b) => b.started_at.localeCompare(a.started_at));

    if (json) return printJson(sessions);
    if (sessions.length === 0) return print('No sessions yet.');
    printTable([
      ['SESSION', 'STARTED', 'STATE', 'BRANCH', 'OUTCOME', 'GOAL'],
      ...sessions.map(({ id, started_at, state, branch, outcome, goal }) => [
        id.length === 36 ? id.slice(0, 8) : id,
        localTime(started_at),
        state,
        branch ?? '-',
        outcome ?? '-',
        oneLine(goal, 60),
      ]),
    ]);
  });

interface Row {
  id: string;
  started_at: string;
  ended_at: string | null;
  state: string;
  branch: string | null;
  outcome: string | null;
  goal: string;
}

/** A session has no record if session-register was off, or if another tool wrote its log. */
async function describe(project: Project, id: string, record: SessionRecord | undefined): Promise<Row> {
  const home = record ? sessionOf(project, record).project : project;
  const [first] = loadRecords(logFile(home, id), LOG_FORMAT);
  const state = await stateOf(record);
  return {
    id,
    started_at: record?.started_at ?? asText(first?.timestamp),
    ended_at: record?.ended_at ?? null,
    state,
    branch: record?.branch ?? (asText(asFields(first?.git_metadata).branch) || null),
    outcome: asText(outcomeEntry(logFile(home, id))?.outcome) || null,
    goal: goalOf(project, id, record),
  };
}

async function stateOf(record: SessionRecord | undefined): Promise<string> {
  if (!record) return 'logged';
  if (record.ended_at) return record.end_reason === 'killed' ? 'killed' : 'ended';
  return (await isAlive(record.client)) ? 'live' : 'killed';
}
