import { writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { compareTimes, plural } from '../lib/text.ts';
import { endOfDate, startOfDate } from './support/cli/arguments.ts';
import { print, printJson, printTable, printWrapped, wrap } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';
import { loadPlotting } from './support/report/charts.ts';
import { csvOf } from './support/report/csv.ts';
import { describeSession, groupsOf, sectionsOf } from './support/report/describe.ts';
import { renderHtml } from './support/report/html.ts';
import { compareLanes } from './support/report/lanes.ts';
import { rootOfLogs } from './support/report/logs.ts';
import { describeRun } from './support/report/review.ts';
import { type Filter, fromFiles, type Report, type Source } from './support/report/source.ts';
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
  .addOption(new Option('--csv', 'print a row for each session, then a row for each lane').conflicts('json'))
  .option('--html <file>', 'write a page with charts')
  .option('--database', `read the database that ${URL_VARIABLE} names`)
  .option('--project <name>', 'in a database, only the sessions of this project')
  .option('--since <date>', 'only sessions that began on this day or later', startOfDate)
  .option('--until <date>', 'only sessions that began on this day or earlier', endOfDate)
  .action(async (place: string | undefined, flags: Flags) => {
    if (flags.database || isUrl(place))
      return withDatabase(place, async (database) => show(await fromDatabase(database, flags), flags));
    if (flags.project) throw new Error('--project chooses among the projects of a database. Name a folder instead.');
    await show(await fromFiles(rootOfLogs(place), flags), flags);
  });

async function show({ timelineOf, ...source }: Source, { json, csv, html }: Flags): Promise<void> {
  const { sessions, damaged_lines } = source;
  sessions.sort((a, b) => compareTimes(a.started_at, b.started_at) || a.session_id.localeCompare(b.session_id));
  const report: Report = { ...source, ...compareLanes(sessions) };
  if (html) {
    const page = { plotting: await loadPlotting(findRoot()), timelines: new Map(), folder: resolve(dirname(html)) };
    for (const session of sessions.slice(-MAX_TIMELINES)) page.timelines.set(session, await timelineOf(session));
    writeFileSync(html, renderHtml(report, page));
  }
  if (json) printJson(report);
  else if (csv) print(csvOf(report));
  else if (html) print(`Wrote ${html}`);
  else printText(report);
  if (csv && damaged_lines) console.error(`Skipped ${plural(damaged_lines, 'damaged line')}.`);
}

/** The totals come last, where a terminal still shows them. */
function printText(report: Report): void {
  for (const [name, sessions] of groupsOf(report.sessions)) {
    print(name);
    for (const session of sessions) {
      const { title, lines } = describeSession(session);
      printWrapped(title, `  ${session.outcome.padEnd(9)}  `);
      for (const line of lines) printWrapped(line, ' '.repeat(13));
      print('');
    }
  }
  for (const review of report.reviews ?? []) print(...wrap(`Ralph: ${describeRun(review).join('. ')}`), '');
  for (const [index, { heading, lines, tables = [] }] of sectionsOf(report).entries()) {
    print(index ? `\n${heading}` : heading);
    for (const line of lines) printWrapped(line, '  ');
    for (const table of tables) {
      print('');
      printTable(table);
    }
  }
}
