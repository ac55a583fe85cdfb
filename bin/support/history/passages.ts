/** Cuts a session down to what shows why it matched. */
import { type Entry, entryText, isMessage, termList, turnsOf } from '../../../lib/features/history/index.ts';
import { clip, oneLine } from '../../../lib/text.ts';
import type { Passage } from './rank.ts';

type Weights = Map<string, number>;

const EXCERPT_CHARS = 400;
/** A message with no match is shown too, since an answer seldom repeats the words of its question. */
const NEIGHBOUR_CHARS = 200;
/** How much of an excerpt comes before its first match. */
const LEAD_CHARS = 80;
const MAX_ACTIONS = 3;
/** A passage that scores less than this share of the session's best is left out. */
const MIN_SHARE = 0.5;

/** Up to `count` passages that do not overlap, best first, each as its entries with their text cut short. */
export function excerptsOf(entries: Entry[], passages: Passage[], weights: Weights, count: number): Entry[][] {
  const chosen: Passage[] = [];
  for (const passage of passages) {
    if (chosen.length === count || passage.score < MIN_SHARE * (chosen[0]?.score ?? 0)) break;
    if (chosen.every(({ start, end }) => passage.end <= start || passage.start >= end)) chosen.push(passage);
  }
  const turns = turnsOf(entries);
  return chosen.map(({ start, end }) => shorten(turns.slice(start, end).flat(), weights));
}

function shorten(entries: Entry[], weights: Weights): Entry[] {
  const actions = new Map(entries.filter((entry) => !isMessage(entry)).map((entry) => [entryText(entry), entry]));
  const telling = [...actions]
    .map(([text, entry]) => ({ entry, weight: weightOf(termList(text), weights) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MAX_ACTIONS)
    .map(({ entry }) => entry);
  return entries
    .filter((entry) => isMessage(entry) || telling.includes(entry))
    .map((entry) => ({
      ...entry,
      text: excerpt(entry.text, weights),
      error: entry.error && excerpt(entry.error, weights),
    }));
}

function weightOf(terms: string[], weights: Weights): number {
  return [...new Set(terms)].reduce((total, term) => total + (weights.get(term) ?? 0), 0);
}

/** The stretch of `text` that has the most of the query. */
function excerpt(text: string, weights: Weights): string {
  const line = oneLine(text);
  if (line.length <= EXCERPT_CHARS) return line;
  // Text with no spaces is taken in short runs.
  const matches = [...line.matchAll(/\S{1,40}/gu)]
    .map((word) => ({ at: word.index, terms: termList(word[0]).filter((term) => weights.has(term)) }))
    .filter(({ terms }) => terms.length > 0);
  if (matches.length === 0) return clip(line, NEIGHBOUR_CHARS);

  const reach = EXCERPT_CHARS - 2 * LEAD_CHARS;
  let best = { at: 0, weight: 0 };
  for (const [index, { at }] of matches.entries()) {
    const near = matches.slice(index, index + reach / 2).filter((match) => match.at < at + reach);
    const weight = weightOf(
      near.flatMap(({ terms }) => terms),
      weights,
    );
    if (weight > best.weight) best = { at, weight };
  }
  if (best.at <= LEAD_CHARS) return clip(line, EXCERPT_CHARS);
  const fromWholeWord = line.slice(best.at - LEAD_CHARS).replace(/^\S{0,30} |^[\udc00-\udfff]/, '');
  return `…${clip(fromWholeWord, EXCERPT_CHARS)}`;
}
