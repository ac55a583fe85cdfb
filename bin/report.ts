import { writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { plural } from '../lib/text.ts';
import { endOfDate, startOfDate } from './support/cli/arguments.ts';
import { print, printJson, printTable } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';
import { csvOf } from './support/report/csv.ts';
import { type Background, NO_BACKGROUND } from './support/report/experiment.ts';
import { renderHtml } from './support/report/html.ts';
import { compareLanes } from './support/report/lanes.ts';
import { rootOfLogs } from './support/report/logs.ts';
import { loadPlotting } from './support/report/plotting.ts';
import type { SessionRow } from './support/report/sessions.ts';
import { type Filter, fromFiles, type Source } from './support/report/source.ts';
import { differenceTable, laneTable, type Report, sessionTable, taskTable } from './support/report/tables.ts';
import type { Mark } from './support/report/timeline.ts';
import { isUrl, URL_VARIABLE, withDatabase } from './support/team/connection.ts';
import { fromDatabase } from './support/team/figures.ts';

const MAX_TIMELINES = 100;

interface Flags extends Filter {
  json?: boolean;
  csv?: boolean;
  html?: string;
  database?: boolean;
}

export default new Command('report')
  .description("sum up the sessions of a project, an experiment or a team's database, and compare its lanes")
  .argument('[source]', 'a project, an experiment, a folder of logs or a postgres:// URL')
  .addOption(new Option('--json', 'print JSON').conflicts('csv'))
  .option('--csv', 'print a row for each session, then a row for each lane')
  .option('--html <file>', 'write a page with charts')
  .option('--database', `read the database that ${URL_VARIABLE} names`)
  .option('--project <name>', 'in a database, only the sessions of this project')
  .option('--since <date>', 'only sessions that began on this day or later', startOfDate)
  .option('--until <date>', 'only sessions that began on this day or earlier', endOfDate)
  .action(async (place: string | undefined, flags: Flags) => {
    if (flags.database || isUrl(place)) {
      await withDatabase(place, async (database) => show(await fromDatabase(database, flags), flags));
    } else {
      if (flags.project) throw new Error('--project chooses among the projects of a database. Name a folder instead.');
      await show(fromFiles(rootOfLogs(place), flags), flags);
    }
  });

async function show(source: Source, { json, csv, html }: Flags): Promise<void> {
  const sessions = source.sessions.toSorted(
    (a, b) => a.started_at.localeCompare(b.started_at) || a.session_id.localeCompare(b.session_id),
  );
  const report: Report = { title: source.title, sessions, ...compareLanes(sessions), damaged_lines: source.damaged };
  const { background = NO_BACKGROUND } = source;

  if (html) {
    const timelines = new Map<SessionRow, Mark[]>();
    for (const session of sessions.slice(-MAX_TIMELINES)) timelines.set(session, await source.timelineOf(session));
    const page = { timelines, background, folder: resolve(dirname(html)) };
    writeFileSync(html, renderHtml(await loadPlotting(findRoot()), report, page));
  }
  if (json) printJson(report);
  else if (csv) print(csvOf(report));
  else if (html) print(`Wrote ${html}`);
  else printText(report, background);
  const skipped = `Skipped ${plural(source.damaged, 'damaged line')}.`;
  if (source.damaged && csv) console.error(skipped);
  else if (source.damaged && !json && !html) print('', skipped);
}

function printText(report: Report, background: Background): void {
  const { sessions, lanes, tasks, comparisons, verdict } = report;
  const printBelow = (table: string[][]): void => {
    print('');
    printTable(table);
  };
  printTable(sessionTable(sessions));
  if (tasks.length) printBelow(taskTable(report));
  if (lanes.length) printBelow(laneTable(lanes, background));
  if (comparisons.length) printBelow(differenceTable(comparisons));
  if (verdict) print('', verdict);
}
