/** A report in words, for the terminal and the page alike. */
import { oneLine, plural, shortId } from '../../../lib/text.ts';
import type { Lane, Tally } from './lanes.ts';
import { type Comparison, MEASURES, type Measure } from './pairs.ts';
import { type Chars, netChars } from './savings.ts';
import type { SessionRow } from './sessions.ts';
import type { Report } from './source.ts';
import { sum } from './statistics.ts';
import { compact, count, dollars, duration } from './units.ts';

const MAX_GOAL_CHARS = 150;
const MAX_COMMITS = 5;
const MAX_LEARNINGS = 10;
const NOTHING_LEARNED = 'Nothing yet. To keep a note for later sessions, type /remember TEXT.';

export interface Section {
  heading: string;
  lines: string[];
  /** The first row of each is its head. */
  tables?: string[][][];
}

const listOf = (...parts: unknown[]): string => parts.filter(Boolean).join(', ');
const tokenCount = (tokens: number): string => `${compact(tokens)} tokens`;

/** The last `max` lines, and how many came before them. */
const latest = (lines: string[], max: number): string[] =>
  lines.length > max ? [`… ${lines.length - max} earlier`, ...lines.slice(-max)] : lines;

/** An experiment's runs go by their task, and other sessions by the day on which they began. */
export function groupsOf(sessions: SessionRow[]): Map<string, SessionRow[]> {
  const groups = new Map<string, SessionRow[]>();
  for (const session of sessions) {
    const name = session.task ? `Task ${session.task}` : session.started_at.slice(0, 10);
    groups.set(name, [...(groups.get(name) ?? []), session]);
  }
  return groups;
}

export function describeSession(session: SessionRow): { title: string; lines: string[] } {
  const { session_id, lane, goal, tokens, cost_usd, files_changed, tool_failures, compactions, commits } = session;
  const id = shortId(session_id);
  const { hook_injections: injected, hook_denials: denied, hook_blocks: blocked, hook_failures: failed } = session;
  const hooks = Object.entries({ injected, denied, blocked, failed }).map(
    ([verb, times]) => times && `${times} ${verb}`,
  );
  const result = listOf(
    session.tests_weakened && 'weakened the tests',
    session.timed_out && 'timed out',
    duration(session.active_seconds),
    tokens === null ? 'tokens unknown' : tokenCount(tokens),
    cost_usd !== null && dollars(cost_usd),
    files_changed && `${plural(files_changed, 'file')} +${count(session.lines_added)} -${count(session.lines_removed)}`,
    goal && `session ${id}`,
  );
  const activity = listOf(
    session.client,
    `${plural(session.tool_calls, 'tool call')}${tool_failures ? ` (${tool_failures} failed)` : ''}`,
    compactions && plural(compactions, 'compaction'),
    hooks.some(Boolean) && `hooks: ${listOf(...hooks)}`,
  );
  return {
    title: listOf(session.project, session.machine, lane, goal ? oneLine(goal, MAX_GOAL_CHARS) : `session ${id}`),
    lines: [result, activity, ...latest(commits?.map((commit) => `commit ${commit}`) ?? [], MAX_COMMITS)],
  };
}

/** A sum names the sessions that it lacks. */
export function totalsOf(sessions: SessionRow[]): string[] {
  const total = (pick: (session: SessionRow) => number | null | undefined, format: (sum: number) => string) => {
    const known = sessions.flatMap((each) => pick(each) ?? []);
    const lacking = sessions.length - known.length;
    return known.length > 0 && format(sum(known)) + (lacking ? ` (unknown for ${plural(lacking, 'session')})` : '');
  };
  const outcomes = sessions.map(({ outcome }) => outcome).sort();
  const tally = [...new Set(outcomes)].map((name) => `${outcomes.filter((each) => each === name).length} ${name}`);
  // A fork's transcript repeats its parent's commits.
  const commitCount = (): string => plural(new Set(sessions.flatMap(({ commits }) => commits ?? [])).size, 'commit');
  const figures = listOf(
    `${total((each) => each.active_seconds, duration)} active`,
    total((each) => each.commits?.length, commitCount),
    total((each) => each.tokens, tokenCount),
    total((each) => each.cost_usd, dollars),
  );
  return [`${plural(sessions.length, 'session')}: ${listOf(...tally)}`, figures];
}

/** What follows the sessions. */
export function sectionsOf(report: Report): Section[] {
  const { title, sessions, lanes, learned, damaged_lines } = report;
  const days = new Set([sessions[0], sessions.at(-1)].map((session) => session?.started_at.slice(0, 10)));
  const damage = damaged_lines ? [`Skipped ${plural(damaged_lines, 'damaged line')}.`] : [];
  const notes = latest(learned?.map(({ text }) => `- ${oneLine(text, 300)}`) ?? [], MAX_LEARNINGS);
  const summary = { heading: `${title}, ${[...days].join(' to ')}`, lines: [...totalsOf(sessions), ...damage] };
  const sections: Section[] = [summary, { heading: 'What Hookline saved', lines: describeSaving(sessions) }];
  if (learned) sections.push({ heading: 'What Hookline learned', lines: notes.length ? notes : [NOTHING_LEARNED] });
  return lanes.length ? [...sections, laneSection(report)] : sections;
}

function describeSaving(sessions: SessionRow[]): string[] {
  const chars = (name: keyof Chars): string => count(sum(sessions.map((each) => each[name])));
  const net = sum(sessions.map(netChars));
  const added = `The hooks added ${chars('injected_chars')} characters of context.`;
  if (sessions.every(({ avoided_chars }) => !avoided_chars)) return ['No outline has replaced a large read.', added];
  return [
    `Outlines and searches replaced ${chars('avoided_chars')} characters of tool output.`,
    `${added} Repeated reads cost ${chars('charged_chars')}.`,
    `In all, the model was given ${count(Math.abs(net))} ${net < 0 ? 'more' : 'fewer'} characters.`,
  ];
}

function laneSection({ lanes, tasks, comparisons, verdict, experiment }: Report): Section {
  const row = (label: string, cell: (lane: Lane) => string): string[] => [label, ...lanes.map(cell)];
  const measures = Object.keys(MEASURES) as Measure[];
  const figures = [
    row('Lane (95% intervals)', ({ lane }) => lane),
    row('Succeeded', successesOf),
    ...measures.map((measure) => row(MEASURES[measure].heading, (lane) => describeEstimate(lane, measure))),
    row('Cost per success', costPerSuccess),
  ].filter(([, ...cells]) => cells.some((cell) => cell !== '-'));
  const byTask = [
    row('Task', ({ lane }) => lane),
    ...tasks.map((each) => [each.task, ...each.lanes.map(describeTask)]),
  ];
  const differences = [['Lanes', 'Measure', 'Difference'], ...comparisons.map(differenceRow)];
  const setups = lanes.map(({ lane, model }) => `${lane}: ${experiment?.setups[lane] ?? model ?? 'model unknown'}`);
  return {
    heading: 'Lanes',
    lines: [verdict ?? [], ...setups].flat(),
    tables: [figures, byTask, differences].filter((table) => table.length > 1),
  };
}

function describeEstimate(lane: Lane, measure: Measure): string {
  const { format } = MEASURES[measure];
  if (!lane[measure]) return '-';
  const { value, low, high } = lane[measure];
  return low === null || high === null ? format(value) : `${format(value)} (${format(low)} to ${format(high)})`;
}

function successesOf({ succeeded, judged, runs, weakened }: Tally): string {
  return listOf(
    `${succeeded} of ${judged}`,
    runs > judged && `${runs - judged} unknown`,
    weakened && `${weakened} weakened`,
  );
}

const describeTask = (tally: Tally): string =>
  listOf(successesOf(tally), tally.total_cost_usd !== null && `${dollars(tally.total_cost_usd / tally.priced)} a run`);

function costPerSuccess({ total_cost_usd, succeeded, priced, runs }: Lane): string {
  if (total_cost_usd === null) return '-';
  if (succeeded === 0) return 'no success';
  return `${priced < runs ? 'at least ' : ''}${dollars(total_cost_usd / succeeded)}`;
}

function differenceRow({ lanes, measure, difference, p }: Comparison): string[] {
  const { heading, format } = MEASURES[measure];
  const size = format(Math.abs(difference)).replace('%', ' points');
  const chance = p === null ? '' : ` (p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`})`;
  return [lanes.join(' minus '), heading, `${difference < 0 ? '-' : '+'}${size}${chance}`];
}
