/** What a session's timeline shows. */
import { isAgentTool } from '../../../lib/clients/claude-code/tools.ts';
import { oneLine } from '../../../lib/text.ts';
import { asNumber, asText, type Fields } from '../../../lib/values.ts';
import type { TimedEntry } from './logs.ts';

/** The row of the chart that each kind is drawn in, and its colour. */
export const MARK_KINDS = {
  tool: { row: 'Tools', colour: 'var(--c0)' },
  'failed tool': { row: 'Tools', colour: 'var(--bad)' },
  agent: { row: 'Agents', colour: 'var(--c2)' },
  compaction: { row: 'Hooks', colour: 'var(--c3)' },
  denial: { row: 'Hooks', colour: 'var(--c1)' },
};

/** One thing on a timeline, in seconds of active time. */
export interface Mark {
  kind: keyof typeof MARK_KINDS;
  from: number;
  to: number;
  label: string;
}

/** A chart can tell about this many places apart. */
const SPOTS = 200;

/** Marks of one kind that fall on the same spot of the chart are drawn once. Plain tool calls come first, at the back. */
export function timelineOf(entries: Iterable<Omit<TimedEntry, 'time'>>, activeSeconds: number): Mark[] {
  const spotOf = (seconds: number): number => Math.round((SPOTS * seconds) / (activeSeconds || 1));
  const marks = new Map<string, Mark>();
  const agentsSeenAt = new Map<unknown, number>();
  let now = 0;
  for (const { entry, activeMs } of entries) {
    now += activeMs / 1000;
    for (const mark of marksOf(entry, now, agentsSeenAt)) {
      marks.set(`${mark.kind} ${spotOf(mark.from)} ${spotOf(mark.to)}`, mark);
    }
  }
  return [...marks.values()].sort((a, b) => Number(b.kind === 'tool') - Number(a.kind === 'tool'));
}

function* marksOf(entry: Fields, now: number, agentsSeenAt: Map<unknown, number>): Generator<Mark> {
  const { type, action, agent_id } = entry;
  const began = Math.max(0, now - asNumber(entry.duration_ms) / 1000);
  const labelOf = (name: unknown): string => oneLine(`${name} ${asText(entry.summary)}`, 160);
  const mark = (kind: Mark['kind'], name: unknown, from = began): Mark => ({
    kind,
    from,
    to: now,
    label: labelOf(name),
  });

  if (type === 'session_start' && entry.source === 'compact') yield mark('compaction', 'Compaction');
  if (type === 'hook' && (action === 'deny' || action === 'block')) yield mark('denial', entry.hook, now);
  if (type !== 'tool_use') return;
  if (entry.ok === false) yield mark('failed tool', entry.tool_name);
  else yield mark(isAgentTool(asText(entry.tool_name)) ? 'agent' : 'tool', entry.tool_name);
  // A background agent shows only through its own tool calls.
  if (agent_id) {
    yield mark('agent', entry.agent_type, agentsSeenAt.get(agent_id));
    agentsSeenAt.set(agent_id, now);
  }
}
