/** Finds learnings: by words, by an error, or the few that every session should know. */
import { phrasesOf, rootOf, termsOf } from '../words/index.ts';
import type { Memory } from './database.ts';
import type { Learning } from './learning.ts';

export interface Match extends Learning {
  score: number;
  /** How many of the query's terms it holds. */
  matched: number;
  /** The matched share of the query or of the learning, whichever is larger, by weight of terms. */
  coverage: number;
}

const MAX_TERMS = 32;
/** SQLite ranks by the rarest terms that together are in this many learnings. The others still count in our ranking. */
const MAX_POSTINGS = 2000;
/** In a store of this size, a search for the start of a word becomes slow. */
const MANY_LEARNINGS = 4000;
const K1 = 1.2;
const B = 0.75;

/** BM25, with some credit for a related word and for two words side by side. Best first. */
export function recall(memory: Memory, query: string, limit: number): Match[] {
  const asked = termsOf(query);
  const { documents, terms: allTerms } = memory.totals;
  const frequencyOf = (term: string): number =>
    memory.all<{ doc: number }>('SELECT doc FROM vocabulary WHERE term = ?', term)[0]?.doc ?? 0;
  const terms = [...new Set(asked)]
    .slice(0, MAX_TERMS)
    .map((term) => ({ term, root: rootOf(term), frequency: frequencyOf(term) }));
  const weightOf = (frequency: number): number =>
    Math.log(1 + (Math.max(0, documents - frequency) + 0.5) / (frequency + 0.5));

  let postings = 0;
  const rare = terms
    .toSorted((a, b) => a.frequency - b.frequency)
    .filter(({ frequency }) => {
      postings += frequency;
      return postings === frequency || postings <= MAX_POSTINGS;
    });
  // Terms hold only letters and digits, so quoting them is all the escaping that they need.
  const words = rare.map(({ term }) =>
    documents < MANY_LEARNINGS && term.length >= 5 ? `"${rootOf(term)}"*` : `"${term}"`,
  );
  if (words.length === 0) return [];
  const search =
    'SELECT doc, terms FROM learnings WHERE rowid IN (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rank LIMIT ?)';
  const candidates = memory.all<{ doc: string; terms: string }>(search, words.join(' OR '), limit + 40);

  const phrases = new Set(phrasesOf(asked));
  // A word that no learning has says little about whether this one fits.
  const queryWeight = terms.reduce((sum, { frequency }) => sum + weightOf(frequency || 1), 0);
  const scored = candidates.map(({ doc, terms: joined }) => {
    const own = joined.split(' ');
    const roots = own.map(rootOf);
    const damping = K1 * (1 - B + (B * own.length * documents) / allTerms);
    let score = 0;
    let weight = 0;
    let matched = 0;
    for (const { term, root, frequency } of terms) {
      const exact = own.filter((each) => each === term).length;
      const count = exact || 0.4 * roots.filter((each) => each === root).length;
      score += (weightOf(frequency || 1) * count * (K1 + 1)) / (count + damping);
      if (exact) {
        weight += weightOf(frequency);
        matched++;
      }
    }
    score += 0.5 * new Set(phrasesOf(own).filter((phrase) => phrases.has(phrase))).size;
    return { doc, score, matched, coverage: Math.max(weight / queryWeight, matched / new Set(own).size) };
  });
  const best = scored.sort((a, b) => b.score - a.score).slice(0, limit);
  return best.map(({ doc, ...measures }) => ({ ...JSON.parse(doc), ...measures }));
}

const learningsWhere = (memory: Memory, clause: string, ...values: unknown[]): Learning[] =>
  memory.all<{ doc: string }>(`SELECT doc FROM learnings WHERE ${clause}`, ...values).map(({ doc }) => JSON.parse(doc));

export const everyLearning = (memory: Memory): Learning[] => learningsWhere(memory, "state = 'active' ORDER BY rowid");

export const standingLearnings = (memory: Memory, limit: number): Learning[] =>
  learningsWhere(memory, 'standing > 0 ORDER BY standing DESC, rowid DESC LIMIT ?', limit);

export const fixesFor = (memory: Memory, errorKeys: string[]): Learning[] =>
  errorKeys.flatMap((key) => learningsWhere(memory, 'error = ? ORDER BY rowid DESC LIMIT 2', key));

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
