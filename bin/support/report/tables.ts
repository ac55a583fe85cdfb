/** A report's figures as rows of text, for the terminal and the page alike. */
import type { Background } from './experiment.ts';
import type { Compared, Lane, Tally } from './lanes.ts';
import type { Comparison, Measure } from './pairs.ts';
import type { SessionRow } from './sessions.ts';
import type { Estimate } from './statistics.ts';
import { chance, count, dollars, duration, percent } from './units.ts';

export interface Report extends Compared {
  title: string;
  sessions: SessionRow[];
  damaged_lines: number;
}

export const HEADINGS: Record<Measure, { heading: string; format: (value: number) => string }> = {
  success_rate: { heading: 'Success rate', format: percent },
  cost_usd: { heading: 'Cost per run', format: dollars },
  active_seconds: { heading: 'Mean active time', format: duration },
  tokens: { heading: 'Mean tokens', format: count },
};

function shown(estimate: Estimate | null, format: (value: number) => string): string {
  if (!estimate) return '-';
  const { value, low, high } = estimate;
  return low === null || high === null ? format(value) : `${format(value)} (${format(low)} to ${format(high)})`;
}

/** The lanes side by side. A row in which no lane has anything is left out. */
export function laneTable(lanes: Lane[], { descriptions }: Background): string[][] {
  const row = (label: string, cell: (lane: Lane) => string): string[] => [label, ...lanes.map(cell)];
  const estimates = (measure: Measure): string[] =>
    row(`${HEADINGS[measure].heading} (95% CI)`, (lane) => shown(lane[measure], HEADINGS[measure].format));
  return [
    row('Lane', ({ lane }) => lane),
    row(descriptions.size ? 'Setup' : 'Model', ({ lane, model }) => descriptions.get(lane) || model || '-'),
    row('Succeeded', successesOf),
    row('Weakened the tests', ({ weakened }) => (weakened ? count(weakened) : '-')),
    estimates('success_rate'),
    estimates('cost_usd'),
    row('Cost per success', costPerSuccess),
    estimates('active_seconds'),
    estimates('tokens'),
  ].filter(([, ...cells]) => cells.some((cell) => cell !== '-'));
}

function successesOf({ succeeded, judged, runs }: Tally): string {
  return `${succeeded} of ${judged}${runs > judged ? `, ${runs - judged} unknown` : ''}`;
}

function costPerSuccess({ total_cost_usd, succeeded, priced, runs }: Lane): string {
  if (total_cost_usd === null) return '-';
  if (succeeded === 0) return 'no success';
  return `${priced < runs ? 'at least ' : ''}${dollars(total_cost_usd / succeeded)}`;
}

export function describeTally(tally: Tally): string {
  const { runs, priced, total_cost_usd, weakened } = tally;
  if (runs === 0) return '-';
  const parts = [
    successesOf(tally),
    weakened > 0 && `${weakened} weakened the tests`,
    total_cost_usd !== null && `${dollars(total_cost_usd / priced)} a run`,
    priced > 0 && priced < runs && `${runs - priced} of unknown cost`,
  ];
  return parts.filter(Boolean).join(', ');
}

export function taskTable({ lanes, tasks }: Report): string[][] {
  return [
    ['Task', ...lanes.map(({ lane }) => lane)],
    ...tasks.map((row) => [row.task, ...row.lanes.map(describeTally)]),
  ];
}

/** A row for each pair of lanes. */
export function differenceTable(comparisons: Comparison[]): string[][] {
  const pairOf = ({ lanes }: Comparison): string => lanes.join(' minus ');
  const measures = [...new Set(comparisons.map(({ measure }) => measure))];
  const rows = [...new Set(comparisons.map(pairOf))].map((pair) => {
    const own = comparisons.filter((each) => pairOf(each) === pair);
    return [pair, ...measures.map((measure) => describeDifference(own.find((each) => each.measure === measure)))];
  });
  return [['Difference', ...measures.map((measure) => HEADINGS[measure].heading)], ...rows];
}

function describeDifference(comparison: Comparison | undefined): string {
  if (!comparison) return '-';
  const { measure, difference, p } = comparison;
  const size = HEADINGS[measure].format(Math.abs(difference)).replace('%', ' points');
  const sign = difference < 0 ? '-' : '+';
  return `${/[1-9]/.test(size) ? sign : ''}${size}${p === null ? '' : ` (${chance(p)})`}`;
}

export function outcomeOf({ outcome, tests_weakened, timed_out }: SessionRow): string {
  return [outcome, tests_weakened && 'weakened the tests', timed_out && 'timed out'].filter(Boolean).join(', ');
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
    each.task ?? '-',
    outcomeOf(each),
    each.cost_usd === null ? '-' : dollars(each.cost_usd),
    duration(each.active_seconds),
    each.tokens === null ? '-' : count(each.tokens),
    ...[each.tool_calls, each.tool_failures, each.compactions, each.files_changed].map(count),
    `+${count(each.lines_added)} -${count(each.lines_removed)}`,
    hooksOf(each) || '-',
  ]);
  const origin = ['Project', 'Machine', 'Lane', 'Task'];
  const optional = [...origin, 'Cost'];
  const figures = ['Outcome', 'Cost', 'Active', 'Tokens', 'Tools', 'Failed', 'Compactions', 'Files', 'Lines', 'Hooks'];
  const head = ['Session', ...origin, ...figures];
  const isShown = head.map((name, column) => !optional.includes(name) || rows.some((row) => row[column] !== '-'));
  return [head, ...rows].map((row) => row.filter((_, column) => isShown[column]));
}
