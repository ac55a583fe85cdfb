/** A report's sessions, summed up by the database. bin/support/report/sessions.ts comes to the same totals from files. */
import { someOf } from '../../../lib/text.ts';
import type { Fields } from '../../../lib/values.ts';
import { rowOf, type SessionRow, type Totals } from '../report/sessions.ts';
import type { Filter, Source } from '../report/source.ts';
import { type Mark, timelineOf } from '../report/timeline.ts';
import type { Database } from './connection.ts';
import { hasSchema } from './schema.ts';

const IS_CHOSEN = `($1::text IS NULL OR project = $1)
  AND ($2::timestamptz IS NULL OR started_at >= $2)
  AND ($3::timestamptz IS NULL OR started_at <= $3)`;

/** An entry as its log had it, as far as it was sent. */
const ENTRY = `jsonb_build_object('type', type, 'duration_ms', duration_ms, 'tool_name', tool_name, 'ok', ok, 'hook', hook,
  'action', action, 'lines_added', lines_added, 'lines_removed', lines_removed, 'summary', whole -> 'summary')
  || coalesce(fields, '{}')`;

const entryAt = (number: string): string =>
  `(SELECT ${ENTRY} FROM hookline.entries WHERE session = sessions.id AND number = totals.${number})`;

const TOTALS = `
SELECT id, project, machine, session_id, lane, model, started_at, damaged_lines::float8, totals.active_ms, counts, hooks, files,
  ${entryAt('judged')} AS judged, ${entryAt('corrected')} AS corrected, ${entryAt('run')} AS run
FROM hookline.sessions, LATERAL (
  SELECT
    sum(active_ms) AS active_ms,
    json_build_object(
      'tool_calls', count(*) FILTER (WHERE type = 'tool_use'),
      'tool_failures', count(*) FILTER (WHERE type = 'tool_use' AND NOT ok),
      'compactions', count(*) FILTER (WHERE type = 'session_start' AND fields ->> 'source' = 'compact'),
      'lines_added', coalesce(sum(lines_added) FILTER (WHERE type = 'tool_use'), 0),
      'lines_removed', coalesce(sum(lines_removed) FILTER (WHERE type = 'tool_use'), 0)
    ) AS counts,
    json_build_object(
      'hook_injections', count(*) FILTER (WHERE type = 'hook' AND action = 'inject'),
      'hook_denials', count(*) FILTER (WHERE type = 'hook' AND action = 'deny'),
      'hook_blocks', count(*) FILTER (WHERE type = 'hook' AND action = 'block'),
      'hook_failures', count(*) FILTER (WHERE type = 'hook' AND action = 'fail')
    ) AS hooks,
    array_agg(DISTINCT file) FILTER (WHERE file IS NOT NULL) AS files,
    max(number) FILTER (WHERE type = 'session_outcome' AND fields -> 'corrected' IS NULL) AS judged,
    max(number) FILTER (WHERE type = 'session_outcome' AND fields -> 'corrected' IS NOT NULL) AS corrected,
    max(number) FILTER (WHERE type = 'experiment_run') AS run
  FROM hookline.entries WHERE session = sessions.id
) AS totals
WHERE ${IS_CHOSEN}`;

interface Found extends Pick<Totals, 'session_id' | 'lane' | 'model' | 'counts' | 'hooks'> {
  id: string;
  project: string;
  machine: string;
  started_at: Date;
  damaged_lines: number;
  active_ms: number;
  files: string[] | null;
  judged: Fields | null;
  corrected: Fields | null;
  run: Fields | null;
}

export async function fromDatabase(database: Database, { project, since, until }: Filter): Promise<Source> {
  if (!(await hasSchema(database))) throw new Error(`Nothing has been pushed to ${database.name}.`);
  const dates = [since, until].map((time) => (time === undefined ? null : new Date(time).toISOString()));
  const found = await database.query<Found>(TOTALS, [project ?? null, ...dates]);
  if (found.length === 0) throw new Error(await whyNone(database, project));

  const ids = new Map(found.map((each) => [sessionOf(each), each.id]));
  return {
    title: project ?? database.name,
    sessions: [...ids.keys()],
    damaged: found.reduce((sum, { damaged_lines }) => sum + damaged_lines, 0),
    timelineOf: (session) => fetchTimeline(database, ids.get(session) ?? '', session),
  };
}

function sessionOf(found: Found): SessionRow {
  const { project, machine, judged, corrected, run } = found;
  const row = rowOf({
    ...found,
    startedAt: found.started_at.getTime(),
    activeMs: found.active_ms,
    files: new Set(found.files),
    last: { judged: judged ?? undefined, corrected: corrected ?? undefined, run: run ?? undefined },
  });
  return { ...row, project, machine };
}

async function whyNone(database: Database, project: string | undefined): Promise<string> {
  const rows = await database.query<{ project: string }>('SELECT DISTINCT project FROM hookline.sessions ORDER BY 1');
  const projects = rows.map((row) => row.project);
  if (projects.length === 0) return `Nothing has been pushed to ${database.name}.`;
  if (project === undefined || projects.includes(project)) return `No session in ${database.name} began on those days.`;
  return `${database.name} has no project ${project}. It has ${someOf(projects, 20)}.`;
}

async function fetchTimeline(database: Database, id: string, { active_seconds }: SessionRow): Promise<Mark[]> {
  const entries = await database.query<{ entry: Fields; activeMs: number }>(
    `SELECT ${ENTRY} AS entry, active_ms AS "activeMs" FROM hookline.entries WHERE session = $1 ORDER BY number`,
    [id],
  );
  return timelineOf(entries, active_seconds);
}
