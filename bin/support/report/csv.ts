/** A report as one table, so that any reader takes it. `row` tells a session from a lane, whose figures are means. */
import { printable } from '../../../lib/text.ts';
import type { Fields } from '../../../lib/values.ts';
import type { Lane } from './lanes.ts';
import type { Report } from './tables.ts';

/** Scripts read these by position, so any other column follows them. The lanes' own are there only with lanes. */
const FIXED_COLUMNS = [
  ...['row', 'session_id', 'lane', 'model', 'started_at', 'outcome', 'active_seconds', 'tokens'],
  ...['tool_calls', 'tool_failures', 'compactions', 'files_changed', 'lines_added', 'lines_removed'],
  ...['hook_injections', 'hook_denials', 'hook_blocks', 'hook_failures'],
  ...['runs', 'judged', 'succeeded', 'success_rate', 'success_rate_low', 'success_rate_high'],
  ...['active_seconds_low', 'active_seconds_high', 'tokens_low', 'tokens_high'],
];

export function csvLines({ sessions, lanes }: Report): string[] {
  const rows: Fields[] = [...sessions.map((session) => ({ row: 'session', ...session })), ...lanes.map(laneRow)];
  const present = Object.keys({ ...rows[0], ...rows.at(-1) });
  const columns = [...new Set([...FIXED_COLUMNS.filter((column) => present.includes(column)), ...present])];
  return [columns.join(), ...rows.map((row) => columns.map((column) => cell(row[column])).join())];
}

function laneRow({ success_rate, active_seconds, tokens, cost_usd, ...lane }: Lane): Fields {
  const bounds = Object.entries({ success_rate, active_seconds, tokens, cost_usd }).flatMap(([name, estimate]) => [
    [name, estimate?.value],
    [`${name}_low`, estimate?.low],
    [`${name}_high`, estimate?.high],
  ]);
  return { row: 'lane', ...lane, ...Object.fromEntries(bounds) };
}

function cell(value: unknown): string {
  // A spreadsheet would run text that starts like a formula.
  const text = typeof value === 'string' ? printable(value).replace(/^(?=\s*[=+\-@])/, "'") : String(value ?? '');
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
