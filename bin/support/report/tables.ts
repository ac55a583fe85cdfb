/** A report's figures as rows of text, for the terminal and the page alike. */
import type { compareLanes, Estimate, Lane } from './lanes.ts';
import type { SessionRow } from './sessions.ts';

export interface Report extends ReturnType<typeof compareLanes> {
  title: string;
  sessions: SessionRow[];
  damaged_lines: number;
}

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
export const count = (value: number): string => Math.round(value).toLocaleString('en');

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${Number(seconds.toFixed(1))}s`;
  return whole < 3600
    ? `${Math.floor(whole / 60)}m ${whole % 60}s`
    : `${Math.floor(whole / 3600)}h ${Math.floor(whole / 60) % 60}m`;
}

function shown(estimate: Estimate | null, format: (value: number) => string): string {
  if (!estimate) return '-';
  const { value, low, high } = estimate;
  return low === null || high === null ? format(value) : `${format(value)} (${format(low)} to ${format(high)})`;
}

/** The lanes side by side. */
export function laneTable(lanes: Lane[]): string[][] {
  const row = (label: string, cell: (lane: Lane) => string): string[] => [label, ...lanes.map(cell)];
  return [
    row('Lane', ({ lane }) => lane),
    row('Model', ({ model }) => model ?? '-'),
    row(
      'Succeeded',
      ({ succeeded, judged, runs }) => `${succeeded} of ${judged}${runs > judged ? `, ${runs - judged} unknown` : ''}`,
    ),
    row('Success rate (95% CI)', ({ success_rate }) => shown(success_rate, percent)),
    row('Mean active time (95% CI)', ({ active_seconds }) => shown(active_seconds, duration)),
    row('Mean tokens (95% CI)', ({ tokens }) => shown(tokens, count)),
  ];
}

export const shortId = ({ session_id }: SessionRow): string =>
  session_id.length === 36 ? session_id.slice(0, 8) : session_id;

export function sessionTable(sessions: SessionRow[]): string[][] {
  const hooksOf = ({ hook_injections, hook_denials, hook_blocks, hook_failures }: SessionRow): string =>
    Object.entries({ injected: hook_injections, denied: hook_denials, blocked: hook_blocks, failed: hook_failures })
      .flatMap(([verb, times]) => (times ? `${times} ${verb}` : []))
      .join(', ');
  const rows = sessions.map((each) => [
    shortId(each),
    each.project ?? '-',
    each.machine ?? '-',
    each.lane ?? '-',
    each.outcome,
    duration(each.active_seconds),
    each.tokens === null ? '-' : count(each.tokens),
    ...[each.tool_calls, each.tool_failures, each.compactions, each.files_changed].map(count),
    `+${count(each.lines_added)} -${count(each.lines_removed)}`,
    hooksOf(each) || '-',
  ]);
  const origin = ['Project', 'Machine', 'Lane'];
  const figures = ['Outcome', 'Active', 'Tokens', 'Tools', 'Failed', 'Compactions', 'Files', 'Lines', 'Hooks'];
  const head = ['Session', ...origin, ...figures];
  const isShown = head.map((name, column) => !origin.includes(name) || rows.some((row) => row[column] !== '-'));
  return [head, ...rows].map((row) => row.filter((_, column) => isShown[column]));
}
