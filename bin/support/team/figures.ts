/** A report's sessions from a database. It only groups equal entries: the figures are computed as for a log file. */
import { someOf } from '../../../lib/text.ts';
import type { Fields } from '../../../lib/values.ts';
import { commandToRun } from '../cli/print.ts';
import { type EntryGroup, rowOf, type SessionRow } from '../report/sessions.ts';
import type { Filter, Source } from '../report/source.ts';
import { type Mark, timelineOf } from '../report/timeline.ts';
import type { Database } from './connection.ts';
import { hasSchema } from './schema.ts';

const PROJECTS = 'SELECT DISTINCT project FROM hookline.sessions ORDER BY 1';

const IS_CHOSEN = `($1::text IS NULL OR project = $1)
  AND ($2::timestamptz IS NULL OR started_at >= $2)
  AND ($3::timestamptz IS NULL OR started_at <= $3)`;

/** An entry as its log had it, as far as it was sent. */
const ENTRY = `jsonb_build_object('type', type, 'duration_ms', duration_ms, 'tool_name', tool_name, 'ok', ok, 'hook', hook,
  'action', action, 'lines_added', lines_added, 'lines_removed', lines_removed, 'summary', whole -> 'summary')
  || coalesce(fields, '{}')`;

const sumOf = (field: string): string =>
  `sum((fields ->> '${field}')::float8) FILTER (WHERE type IN ('hook', 'charge') AND jsonb_typeof(fields -> '${field}') = 'number')`;

/** Starts, outcomes and results are read by their fields, so each is a group of its own. */
const SESSIONS = `
SELECT id, project, machine, session_id, lane, model, damaged_lines::float8,
  round(extract(epoch FROM started_at) * 1000)::float8 AS started_at, (
  SELECT json_agg(grouped ORDER BY last) FROM (
    SELECT count(*), sum(active_ms) AS "activeMs", max(number) AS last,
      coalesce(array_agg(file) FILTER (WHERE file IS NOT NULL), '{}') AS files,
      jsonb_build_object('type', type, 'ok', ok, 'action', action, 'lines_added', sum(lines_added),
        'lines_removed', sum(lines_removed), 'chars', ${sumOf('chars')}, 'avoided_chars', ${sumOf('avoided_chars')}) || coalesce(jsonb_agg(fields) FILTER (WHERE single > 0 AND fields IS NOT NULL) -> 0, '{}') AS entry
    FROM hookline.entries,
      LATERAL (SELECT CASE WHEN type IN ('session_start', 'session_outcome', 'experiment_run') THEN number END) AS kind (single)
    WHERE session = sessions.id GROUP BY type, ok, action, single
  ) AS grouped
) AS groups
FROM hookline.sessions WHERE ${IS_CHOSEN}`;

interface Found extends Required<Pick<SessionRow, 'session_id' | 'project' | 'machine' | 'lane' | 'model'>> {
  id: string;
  /** In milliseconds, because a time as text follows the server's DateStyle. */
  started_at: number;
  damaged_lines: number;
  groups: EntryGroup[] | null;
}

export async function fromDatabase(database: Database, { project, since, until }: Filter): Promise<Source> {
  const rows = (await hasSchema(database)) ? await database.query<Pick<Found, 'project'>>(PROJECTS) : [];
  const projects = rows.map((row) => row.project);
  if (projects.length === 0)
    throw new Error(`Nothing has been pushed to ${database.name}. Run: ${commandToRun('push')}`);
  if (project !== undefined && !projects.includes(project))
    throw new Error(`${database.name} has no project ${project}. It has ${someOf(projects, 20)}.`);
  const dates = [since, until].map((time) => (time === undefined ? null : new Date(time).toISOString()));
  const found = await database.query<Found>(SESSIONS, [project ?? null, ...dates]);
  if (found.length === 0)
    throw new Error(`No session in ${database.name} began on those days. Leave out --since and --until to see all.`);

  const ids = new Map(found.map((each) => [sessionOf(each), each.id]));
  return {
    title: project ?? database.name,
    sessions: [...ids.keys()],
    damaged_lines: found.reduce((sum, { damaged_lines }) => sum + damaged_lines, 0),
    timelineOf: (session) => fetchTimeline(database, ids.get(session) ?? '', session),
  };
}

function sessionOf({ session_id, started_at, groups, lane, model, project, machine }: Found): SessionRow {
  return { ...rowOf(session_id, started_at, groups ?? []), lane, model, project, machine };
}

async function fetchTimeline(database: Database, id: string, { active_seconds }: SessionRow): Promise<Mark[]> {
  const entries = await database.query<{ entry: Fields; activeMs: number }>(
    `SELECT ${ENTRY} AS entry, active_ms AS "activeMs" FROM hookline.entries WHERE session = $1 ORDER BY number`,
    [id],
  );
  return timelineOf(entries, active_seconds);
}
