/** What a report is made from, and how it is read from a folder. */
import { basename, join } from 'node:path';
import { everyLearning, hasLearnings, type Learning, withMemory } from '../../../lib/features/memory/index.ts';
import { type Review, reviewOf, runsToReview } from '../../../lib/features/ralph/index.ts';
import { allRecords } from '../../../lib/features/registry/index.ts';
import { newCursor } from '../../../lib/files/records.ts';
import { findLane, openProject, withEachStateDir } from '../../../lib/project.ts';
import { goalOf } from '../cli/logs.ts';
import { commandToRun } from '../cli/print.ts';
import { describeLane, readManifest } from '../experiment/manifest.ts';
import { readTaskTexts, runsIn, type TaskText } from '../experiment/results.ts';
import type { Compared } from './lanes.ts';
import { entriesOf, logsOf, sessionIdOf } from './logs.ts';
import { rowOf, type SessionRow } from './sessions.ts';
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
  damaged_lines: number;
  /** What was learned on the chosen days. Only a project's folder has it. */
  learned?: Pick<Learning, 'id' | 'at' | 'kind' | 'text'>[];
  /** The Ralph runs to review that began on the chosen days. A database does not have them. */
  reviews?: Review[];
  /** What only an experiment's folder has: each lane's setup, the tasks, and each session's diff. */
  experiment?: { setups: Record<string, string>; tasks: TaskText[]; diffs: Record<string, string> };
  timelineOf(session: SessionRow): Mark[] | Promise<Mark[]>;
}

/** It is printed as JSON, and the text and the page show the same. */
export type Report = Omit<Source, 'timelineOf'> & Compared;

export async function fromFiles(root: string, { since = 0, until = Infinity }: Filter): Promise<Source> {
  const isInTime = (time: string): boolean => since <= Date.parse(time) && Date.parse(time) <= until;
  const project = openProject(root);
  const records = new Map(allRecords(project).map((record) => [record.id, record]));
  const files = new Map<SessionRow, string>();
  let damaged_lines = 0;
  for (const file of logsOf(root)) {
    const cursor = newCursor();
    const [first] = entriesOf(file);
    if (first && !isInTime(new Date(first.time).toISOString())) continue;
    const row = rowOf(sessionIdOf(file, first?.entry ?? {}), first?.time ?? 0, entriesOf(file, cursor));
    if (first) files.set({ ...row, goal: goalOf(project, row.session_id, records.get(row.session_id)) || null }, file);
    damaged_lines += cursor.damaged;
  }
  if (files.size === 0 && (since > 0 || until < Infinity))
    throw new Error(`No session in ${root} began on those days. Leave out --since and --until to see all.`);
  if (files.size === 0)
    throw new Error(`There are no session logs in ${root}. Start a session there, or run: ${commandToRun('doctor')}`);

  const sessions = [...files.keys()];
  const runs = withEachStateDir(project)
    .flatMap(runsToReview)
    .filter(({ started_at }) => isInTime(started_at));
  const learnings = hasLearnings(project) ? await withMemory(project, everyLearning) : [];
  const learned = learnings.filter(({ at }) => isInTime(at));
  const experiment = experimentIn(root, sessions);
  return {
    title: basename(root),
    sessions,
    damaged_lines,
    learned: experiment ? undefined : learned.map(({ id, at, kind, text }) => ({ id, at, kind, text })),
    reviews: await Promise.all(runs.map(reviewOf)),
    experiment,
    timelineOf: (session) => timelineOf(entriesOf(files.get(session) ?? ''), session.active_seconds),
  };
}

/** `root` is the experiment, or a folder in it such as its `logs`. */
function experimentIn(root: string, sessions: SessionRow[]): Source['experiment'] {
  const laneNames = [...new Set(sessions.flatMap(({ lane }) => lane ?? []))];
  const places = laneNames.flatMap((name) => [join(root, name), join(root, '..', name)]);
  const dir = places.map((place) => findLane(place)?.experiment).find(Boolean);
  if (!dir) return undefined;
  const lanes = readManifest(dir).lanes.filter(({ name }) => laneNames.includes(name));
  const runs = runsIn(dir).filter(({ result }) => result);
  return {
    setups: Object.fromEntries(lanes.map((lane) => [lane.name, describeLane(lane, lanes)])),
    tasks: readTaskTexts(dir),
    diffs: Object.fromEntries(runs.map(({ folder, result }) => [result?.session_id, join(folder, 'changes.diff')])),
  };
}
