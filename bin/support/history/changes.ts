/** Which sessions changed a file, and why. */
import { type Entry, isMessage, queryJson, splitBefore, termList } from '../../../lib/features/history/index.ts';
import type { Database } from '../../../lib/files/database.ts';
import { oneLine } from '../../../lib/text.ts';

const EXCERPT_CHARS = 300;
/** A request with fewer terms, such as "yes, go on", gives no reason by itself. */
const MIN_REQUEST_TERMS = 3;

export interface Changers {
  /** The most recent first. */
  ids: string[];
  paths: Set<string>;
}

/** The first of `readings` that names a changed file or a folder of them counts. Failing that, the end of a path does. */
export function sessionsChanging(database: Database, readings: string[]): Changers {
  const known = queryJson<string[]>(database, 'SELECT json_group_array(DISTINCT path) FROM files');
  const fromRoot = readings.map((given) => known.filter((path) => `${path}/`.startsWith(`${given}/`)));
  const byEnding = known.filter((path) => readings.some((given) => path.endsWith(`/${given}`)));
  const paths = fromRoot.find((found) => found.length > 0) ?? byEnding;
  const sql = `SELECT json_group_array(id) FROM (SELECT id FROM sessions
    WHERE row IN (SELECT row FROM files WHERE path IN (SELECT value FROM json_each(?))) ORDER BY active DESC, id)`;
  return { ids: queryJson(database, sql, JSON.stringify(paths)), paths: new Set(paths) };
}

/** A passage for each request that led to a change: the request, the last words before it, and the next commit. */
export function reasonsFor(entries: Entry[], paths: Set<string>): Entry[][] {
  const isChange = ({ kind, text }: Entry): boolean => kind === 'file' && paths.has(text);
  const stretches = byRequest(entries);
  const passages: Entry[][] = [];
  for (const [index, stretch] of stretches.entries()) {
    const first = stretch.findIndex(isChange);
    if (first < 0) continue;
    const said = stretch.slice(0, first).filter(isMessage);
    const files = new Map(stretch.filter(isChange).map((entry) => [entry.text, entry]));
    const later = [...stretch.slice(first), ...stretches.slice(index + 1).flat()];
    const commit = later.find(({ kind }) => kind === 'commit');
    // A commit is told once, with the last change that went into it.
    const earlier = passages.at(-1);
    if (commit && earlier?.at(-1) === commit) earlier.pop();
    const passage = new Set([said[0], said.at(-1), ...files.values(), commit]);
    passages.push([...passage].filter((entry) => entry !== undefined));
  }
  const shorten = (entry: Entry): Entry => ({ ...entry, text: oneLine(entry.text, EXCERPT_CHARS) });
  return passages.map((passage) => passage.map(shorten));
}

/** Each request, with all that followed it up to the next. */
function byRequest(entries: Entry[]): Entry[][] {
  return splitBefore(entries, ({ kind, text }) => kind === 'prompt' && termList(text).length >= MIN_REQUEST_TERMS);
}
