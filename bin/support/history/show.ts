/** Sessions and their entries, as people and programs read them. */
import type { Entry } from '../../../lib/features/history/index.ts';
import { namesGoal } from '../../../lib/features/transcript/index.ts';
import { oneLine } from '../../../lib/text.ts';
import { localTime } from '../cli/print.ts';

export interface Summary {
  session_id: string;
  started_at: string | null;
  active_at: string | null;
  /** The first request that names a goal. */
  title: string;
}

const LABELS = {
  prompt: 'user',
  reply: 'model',
  plan: 'plan',
  report: 'agent',
  command: 'ran',
  file: 'changed',
  commit: 'commit',
};

export function summaryOf(id: string, entries: Entry[]): Summary {
  const requests = entries.filter(({ kind }) => kind === 'prompt');
  const first =
    requests.find(({ text }) => namesGoal(text) && !/^\/(?:\S+$|remember\b)/.test(text)) ?? requests[0] ?? entries[0];
  return {
    session_id: id,
    started_at: entries.find(({ at }) => at)?.at ?? null,
    active_at: entries.findLast(({ at }) => at)?.at ?? null,
    title: oneLine(first?.text ?? '', 100),
  };
}

export function heading({ session_id, started_at, title }: Summary): string {
  return [session_id, started_at && localTime(started_at).slice(0, 16), title].filter(Boolean).join('  ');
}

/** Further lines are indented, so that no text can pass for another entry. */
export function lineOf({ kind, text, result, error, agent }: Entry, indent = ''): string {
  const notes = [agent && 'by an agent', result].filter(Boolean).join(', ');
  const line = `${LABELS[kind]}${notes && ` (${notes})`}: ${text}${error ? `\n${error}` : ''}`;
  return indent + line.replace(/\n(?=.)/g, `\n${indent}  `);
}

export const jsonOf = ({ key, ...entry }: Entry): Omit<Entry, 'key'> => entry;
