/** A report as one table, so that any reader takes it. `row` tells a session from a lane, whose figures are means. */
import { stringify } from 'csv-stringify/sync';
import { printable } from '../../../lib/text.ts';
import type { Fields } from '../../../lib/values.ts';
import type { Lane } from './lanes.ts';
import type { Report } from './source.ts';

export function csvOf({ sessions, lanes }: Report): string {
  const rows: Fields[] = [...sessions.map((session) => ({ row: 'session', ...session })), ...lanes.map(laneRow)];
  const columns = Object.keys({ ...rows[0], ...rows.at(-1) });
  return stringify(rows, { header: true, columns, eof: false, cast: { boolean: String, string: withoutFormula } });
}

/** A spreadsheet would run text that starts like a formula. */
const withoutFormula = (text: string): string => printable(text).replace(/^(?=\s*[=+\-@])/, "'");

function laneRow({ success_rate, active_seconds, tokens, cost_usd, ...lane }: Lane): Fields {
  const bounds = Object.entries({ success_rate, active_seconds, tokens, cost_usd }).flatMap(([name, estimate]) => [
    [name, estimate?.value],
    [`${name}_low`, estimate?.low],
    [`${name}_high`, estimate?.high],
  ]);
  return { row: 'lane', ...lane, ...Object.fromEntries(bounds) };
}
