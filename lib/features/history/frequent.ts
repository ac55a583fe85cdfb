/** Words that say little about a prompt, because this project's sessions have them all the time. */
import { type Database, peekAtIndex } from '../../files/database.ts';
import type { Session } from '../../session.ts';
import { searchIndex } from './database.ts';

/** It was set with tests/bench/recall-notes.ts. A session's words include its replies and commands. */
const FREQUENT_SHARE = 0.4;
/** Fewer sessions may all be about one task. */
const MIN_SESSIONS = 10;
/** Only the rows that were indexed last are counted, so that the cost does not grow with the history. */
const MAX_ROWS = 200;

/** Those of `terms` that many other sessions have. There are none if the index cannot tell at once. */
export async function frequentTerms({ project, id }: Session, terms: string[]): Promise<string[]> {
  if (terms.length === 0) return [];
  return (await peekAtIndex(searchIndex(project), (database) => frequentIn(database, terms, id))) ?? [];
}

function frequentIn(database: Database, terms: string[], ownId: string): string[] {
  const latest = 'SELECT row, id FROM sessions WHERE id != ? ORDER BY row DESC LIMIT ?';
  const totals = database.prepare(`SELECT count(*), min(row) FROM (${latest})`).raw();
  const [sessions, firstRow] = totals.get([ownId, MAX_ROWS]) as [number, number];
  if (sessions < MIN_SESSIONS) return [];

  const holders = database
    .prepare(
      `SELECT count(*) FROM search JOIN sessions ON row = search.rowid
     WHERE search MATCH ? AND search.rowid >= CAST(? AS INTEGER) AND id != ?`,
    )
    .raw();
  return terms.filter((term) => {
    const [count] = holders.get([`"${term}"`, firstRow, ownId]) as [number];
    return count / sessions >= FREQUENT_SHARE;
  });
}
