/** Where a report's sessions come from. */
import { basename } from 'node:path';
import { type Background, backgroundOf } from './experiment.ts';
import { entriesOf, logsOf } from './logs.ts';
import { type SessionRow, summarize } from './sessions.ts';
import { type Mark, timelineOf } from './timeline.ts';

/** The times are those between which a session must have begun, in milliseconds. */
export interface Filter {
  project?: string;
  since?: number;
  until?: number;
}

export interface Source {
  title: string;
  /** At least one. */
  sessions: SessionRow[];
  damaged: number;
  /** Only an experiment's folder has one. */
  background?: Background;
  timelineOf(session: SessionRow): Mark[] | Promise<Mark[]>;
}

export function fromFiles(root: string, { since = 0, until = Number.POSITIVE_INFINITY }: Filter): Source {
  const logs = logsOf(root).map((file) => ({ file, ...summarize(file) }));
  if (!logs.some(({ row }) => row)) throw new Error(`There are no session logs in ${root}.`);
  const isInTime = ({ started_at }: SessionRow): boolean =>
    since <= Date.parse(started_at) && Date.parse(started_at) <= until;
  const chosen = logs.filter(({ row }) => !row || isInTime(row));
  const files = new Map(chosen.flatMap(({ row, file }) => (row ? [[row, file]] : [])));
  if (files.size === 0) throw new Error(`No session in ${root} began on those days.`);
  return {
    title: basename(root),
    sessions: [...files.keys()],
    damaged: chosen.reduce((sum, { damaged }) => sum + damaged, 0),
    background: backgroundOf(root, [...new Set([...files.keys()].flatMap(({ lane }) => lane ?? []))]),
    timelineOf: (session) => timelineOf(entriesOf(files.get(session) ?? ''), session.active_seconds),
  };
}
