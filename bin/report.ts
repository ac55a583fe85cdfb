import { existsSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { listFolder } from '../lib/files/state.ts';
import { openProject } from '../lib/project.ts';
import { plural, printable } from '../lib/text.ts';
import { print, printJson, printTable } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';
import { renderHtml } from './support/report/html.ts';
import { compareLanes } from './support/report/lanes.ts';
import { loadPlotting } from './support/report/plotting.ts';
import { type Mark, type SessionRow, summarize } from './support/report/sessions.ts';
import { laneTable, type Report, sessionTable } from './support/report/tables.ts';

const MAX_TIMELINES = 100;

export default new Command('report')
  .description('sum up the sessions of a project or an experiment, and compare its lanes')
  .argument('[dir]', 'a project, an experiment or a folder of logs')
  .addOption(new Option('--json', 'print JSON').conflicts('csv'))
  .option('--csv', 'print a row for each session, then a row for each lane')
  .option('--html <file>', 'write a page with charts')
  .action(async (dir: string | undefined, { json, csv, html }: { json?: boolean; csv?: boolean; html?: string }) => {
    const root = dir ? resolve(dir) : defaultRoot();
    if (!existsSync(root)) throw new Error(`There is no folder ${dir}`);
    const logs = logsOf(root).map((file) => ({ file, ...summarize(file) }));
    const found = logs
      .flatMap(({ file, row }) => (row ? { file, row } : []))
      .sort((a, b) => a.row.started_at.localeCompare(b.row.started_at));
    if (found.length === 0) throw new Error(`There are no session logs in ${root}.`);
    const sessions = found.map(({ row }) => row);
    const report: Report = {
      title: basename(root),
      sessions,
      ...compareLanes(sessions),
      damaged_lines: logs.reduce((sum, { damaged }) => sum + damaged, 0),
    };

    if (html) {
      const timelines = new Map(found.slice(-MAX_TIMELINES).map(({ file, row }) => [row, marksOf(file, row)]));
      writeFileSync(html, renderHtml(await loadPlotting(findRoot()), report, timelines));
    }
    if (json) printJson(report);
    else if (csv) printCsv(report);
    else if (html) print(`Wrote ${html}`);
    else printText(report);
  });

function defaultRoot(): string {
  const isInExperiment = existsSync('manifest.json') && existsSync('logs');
  return isInExperiment ? process.cwd() : findRoot();
}

function logsOf(root: string): string[] {
  const logs = basename(root) === 'logs' ? root : join(root, 'logs');
  const folders = new Set([root, openProject(root).logDir, logs, ...listFolder(logs).map((lane) => join(logs, lane))]);
  const files = [...folders].flatMap((folder) =>
    listFolder(folder).flatMap((name) => (/^session_.+\.jsonl$/.test(name) ? join(folder, name) : [])),
  );
  return files.filter((file) => statSync(file).isFile());
}

/** Marks of one kind that fall on the same spot of the chart are drawn once. */
function marksOf(file: string, { active_seconds }: SessionRow): Mark[] {
  const marks = new Map<string, Mark>();
  summarize(file, (mark) =>
    marks.set(
      `${mark.kind} ${[mark.from, mark.to].map((time) => Math.round((200 * time) / (active_seconds || 1)))}`,
      mark,
    ),
  );
  return [...marks.values()].sort((a, b) => Number(b.kind === 'tool') - Number(a.kind === 'tool'));
}

function printText({ sessions, lanes, verdict, damaged_lines }: Report): void {
  printTable(sessionTable(sessions));
  if (lanes.length) print('');
  if (lanes.length) printTable(laneTable(lanes));
  if (verdict) print('', verdict);
  if (damaged_lines) print('', `Skipped ${plural(damaged_lines, 'damaged line')}.`);
}

/** One table, so that any reader takes it. `row` tells a session from a lane, whose figures are means. */
function printCsv({ sessions, lanes, damaged_lines }: Report): void {
  const laneRows = lanes.map(({ success_rate, active_seconds, tokens, ...lane }) => {
    const bounds = Object.entries({ success_rate, active_seconds, tokens }).flatMap(([name, estimate]) => [
      [name, estimate?.value],
      [`${name}_low`, estimate?.low],
      [`${name}_high`, estimate?.high],
    ]);
    return { row: 'lane', ...lane, ...Object.fromEntries(bounds) };
  });
  const rows: Record<string, unknown>[] = [...sessions.map((session) => ({ row: 'session', ...session })), ...laneRows];
  const columns = Object.keys({ ...rows[0], ...rows.at(-1) });
  const cell = (value: unknown): string => {
    // A spreadsheet would run text that starts like a formula.
    const text = typeof value === 'string' ? printable(value).replace(/^(?=\s*[=+\-@])/, "'") : String(value ?? '');
    return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  print(columns.join(), ...rows.map((row) => columns.map((column) => cell(row[column])).join()));
  if (damaged_lines) console.error(`Skipped ${plural(damaged_lines, 'damaged line')}.`);
}
