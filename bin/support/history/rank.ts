/**
 * A session's score is its BM25 as a whole plus that of its best passage. FTS5 only picks the candidates: it has no
 * passages, and it gives no weight to a word that half of the sessions have, which in a young archive is any word.
 */

import { queryJson, termList } from '../../../lib/features/history/index.ts';
import type { Database } from '../../../lib/files/database.ts';

const PASSAGE_TURNS = 3;
const CANDIDATES = 100;
/** Of a longer query, the rarest terms count. */
const MAX_TERMS = 40;
const K1 = 1.2;
const B = 0.75;

/** The turns from `start` up to `end`. */
export interface Passage {
  start: number;
  end: number;
  score: number;
}

export interface Ranked {
  id: string;
  score: number;
  /** Those that match, best first. They may overlap. */
  passages: Passage[];
}

export interface Ranking {
  sessions: Ranked[];
  /** How much each term of the query says about a passage. */
  weights: Map<string, number>;
}

/** A stretch of text: its length in characters of terms, and how often it has each term of the query. */
interface Tally {
  length: number;
  counts: number[];
}

/** The figures of a collection that BM25 needs. */
interface Collection {
  meanLength: number;
  weights: number[];
}

/** `among` limits the search to those sessions. */
export function rank(database: Database, query: string, limit: number, among?: string[]): Ranking {
  const frequencies = rarestTerms(database, query);
  const terms = frequencies.map(([term]) => term);
  if (terms.length === 0) return { sessions: [], weights: new Map() };

  const totals = 'SELECT json_array(count(*), avg(length)) FROM sessions';
  const [count, meanLength] = queryJson<[number, number]>(database, totals);
  const ofSessions = { meanLength, weights: frequencies.map(([, having]) => rarity(having, count)) };

  const candidates = candidatesFor(database, terms, Math.max(limit, CANDIDATES), among).map(({ id, text }) => {
    const lines = tallyLines(text, terms);
    return { id, whole: sum(lines), windows: windowsOf(lines.slice(1)) };
  });
  const ofPassages = collectionOf(
    candidates.flatMap(({ windows }) => windows),
    terms,
  );

  const scored = candidates.map(({ id, whole, windows }): Ranked => {
    const passages = windows
      .map((window, start) => ({ start, end: start + PASSAGE_TURNS, score: bm25(window, ofPassages) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
    return { id, passages, score: bm25(whole, ofSessions) + (passages[0]?.score ?? 0) };
  });
  const sessions = scored.filter(({ passages }) => passages.length > 0).sort((a, b) => b.score - a.score);
  const weights = new Map(terms.map((term, index) => [term, ofPassages.weights[index] ?? 0]));
  return { sessions: sessions.slice(0, limit), weights };
}

/** The query's terms that the archive has, each with the number of sessions that have it. */
function rarestTerms(database: Database, query: string): [string, number][] {
  const sql = `SELECT json_group_array(json_array(term, doc))
    FROM json_each(?) AS asked CROSS JOIN vocabulary ON term = asked.value`;
  const found = queryJson<[string, number][]>(database, sql, JSON.stringify([...new Set(termList(query))]));
  return found.sort((a, b) => a[1] - b[1]).slice(0, MAX_TERMS);
}

/** The most recent first, which is how equal scores stay. */
function candidatesFor(database: Database, terms: string[], count: number, among?: string[]) {
  const within = among ? 'AND +rowid IN (SELECT row FROM sessions WHERE id IN (SELECT value FROM json_each(?)))' : '';
  const sql = `SELECT id, terms AS text FROM
    (SELECT rowid AS found FROM search WHERE search MATCH ? ${within} ORDER BY bm25(search), rowid DESC LIMIT ?)
    CROSS JOIN sessions ON row = found CROSS JOIN search ON search.rowid = found ORDER BY active DESC, id`;
  // A term has only letters and digits, so in quotes it is never an operator.
  const match = terms.map((term) => `"${term}"`).join(' OR ');
  const values = among ? [match, JSON.stringify(among), count] : [match, count];
  return database.prepare(sql).all(values) as { id: string; text: string }[];
}

/** In the index, every term has a space on each side. */
function tallyLines(text: string, terms: string[]): Tally[] {
  const needles = terms.map((term) => `${term} `);
  return text.split('\n').map((line) => ({
    length: line.length + 1,
    counts: needles.map((needle) => occurrences(line, needle)),
  }));
}

function occurrences(line: string, needle: string): number {
  let count = 0;
  for (let at = line.indexOf(needle); at >= 0; at = line.indexOf(needle, at + needle.length)) {
    if (line[at - 1] === ' ') count++;
  }
  return count;
}

function windowsOf(turns: Tally[]): Tally[] {
  const starts = turns.slice(0, Math.max(1, turns.length - PASSAGE_TURNS + 1));
  return starts.map((_, start) => sum(turns.slice(start, start + PASSAGE_TURNS)));
}

function sum(tallies: Tally[]): Tally {
  return tallies.reduce((a, b) => ({
    length: a.length + b.length,
    counts: a.counts.map((count, index) => count + (b.counts[index] ?? 0)),
  }));
}

function collectionOf(tallies: Tally[], terms: string[]): Collection {
  const having = (index: number): number => tallies.filter(({ counts }) => counts[index]).length;
  return {
    meanLength: tallies.reduce((total, { length }) => total + length, 0) / tallies.length,
    weights: terms.map((_, index) => rarity(having(index), tallies.length)),
  };
}

const rarity = (having: number, total: number): number => Math.log(1 + (total - having + 0.5) / (having + 0.5));

function bm25({ length, counts }: Tally, { meanLength, weights }: Collection): number {
  const saturation = K1 * (1 - B + (B * length) / meanLength);
  return counts.reduce(
    (score, count, index) => score + ((weights[index] ?? 0) * count * (K1 + 1)) / (count + saturation),
    0,
  );
}
