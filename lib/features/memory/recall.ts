/** Finds learnings: by words, by an error, or the few that every session should know. */
import { termsOf } from '../words/index.ts';
import type { Memory } from './database.ts';
import { type Learning, subjectOf } from './learning.ts';

export interface Match extends Learning {
  /** BM25, as SQLite gives it. */
  score: number;
  /** The query's terms that it holds. */
  matchedTerms: string[];
  /** The matched share of the query's terms or of the learning's, whichever is larger. */
  coverage: number;
}

const MAX_TERMS = 32;
/** A prompt is ranked by its rarest terms that together are in this many learnings. */
const MAX_POSTINGS = 500;

const termsAsked = (query: string): string[] => [...new Set(termsOf(query))].slice(0, MAX_TERMS);
/** Terms hold only letters and digits, so quoting them is all the escaping that they need. */
const quoted = (term: string): string => `"${term}"`;

/** Searches all that is stored, best first. If no learning has one of the words, it looks for words that start alike. */
export function search(memory: Memory, query: string, limit: number): Match[] {
  const asked = termsAsked(query);
  const whole = ranked(memory, asked, asked.map(quoted), limit);
  if (whole.length > 0) return whole;
  const starts = asked.filter((term) => term.length >= 5).map((term) => `${quoted(term.slice(0, 5))}*`);
  return ranked(memory, asked, starts, limit);
}

/** The learnings that the model may be told unasked, best first. It stays quick in a large store. */
export function recall(memory: Memory, query: string, limit: number): Match[] {
  const asked = termsAsked(query);
  return ranked(memory, asked, rarest(memory, asked).map(quoted), limit, 0);
}

function rarest(memory: Memory, terms: string[]): string[] {
  const counts = memory.all<{ term: string; doc: number }>(
    'SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?)) ORDER BY doc',
    JSON.stringify(terms),
  );
  const kept: string[] = [];
  let postings = 0;
  for (const { term, doc } of counts) {
    postings += doc;
    if (kept.length === 0 || postings <= MAX_POSTINGS) kept.push(term);
  }
  return kept;
}

/** `words` are in FTS5's syntax. */
function ranked(memory: Memory, asked: string[], words: string[], limit: number, minStanding = -1): Match[] {
  if (words.length === 0) return [];
  const rows = memory.all<{ doc: string; rank: number }>(
    `SELECT doc, bm25(search) AS rank FROM search JOIN learnings ON learnings.rowid = search.rowid
     WHERE search MATCH ? AND standing >= ? ORDER BY bm25(search) LIMIT ?`,
    words.join(' OR '),
    minStanding,
    limit,
  );
  return rows.map(({ doc, rank }) => {
    const learning: Learning = JSON.parse(doc);
    const own = new Set(termsOf(subjectOf(learning)));
    const matchedTerms = asked.filter((term) => own.has(term));
    const coverage = matchedTerms.length / Math.min(asked.length, own.size || 1);
    return { ...learning, score: -rank, matchedTerms, coverage };
  });
}

const learningsWhere = (memory: Memory, clause: string, ...values: unknown[]): Learning[] =>
  memory.all<{ doc: string }>(`SELECT doc FROM learnings WHERE ${clause}`, ...values).map(({ doc }) => JSON.parse(doc));

export const everyLearning = (memory: Memory): Learning[] => learningsWhere(memory, "state = 'active' ORDER BY rowid");

export const standingLearnings = (memory: Memory, limit: number): Learning[] =>
  learningsWhere(memory, 'standing > 0 ORDER BY standing DESC, rowid DESC LIMIT ?', limit);

export const fixesFor = (memory: Memory, errorKeys: string[]): Learning[] =>
  errorKeys.flatMap((key) => learningsWhere(memory, 'error = ? AND standing >= 0 ORDER BY rowid DESC LIMIT 2', key));

/** The one learning whose id starts with `prefix`. */
export function learningById(memory: Memory, prefix: string): Learning {
  const [found, another] = learningsWhere(
    memory,
    "state = 'active' AND id >= ? AND id < ? LIMIT 2",
    prefix,
    `${prefix}~`,
  );
  if (!found || !prefix) throw new Error(`No learning has an id that starts with "${prefix}".`);
  if (another) throw new Error(`"${prefix}" matches more than one learning.`);
  return found;
}
