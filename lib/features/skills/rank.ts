/** Scores skills against a prompt, from their names and descriptions alone. */
import { isCommon, phrasesOf, rootOf, termsOf } from '../words/index.ts';

export interface Indexed {
  slug: string;
  /** Terms, with a space at both ends and between them, so that `includes` finds whole ones. */
  title: string;
  terms: string;
}

const spaced = (terms: string[]): string => ` ${terms.join(' ')} `;

export function indexed(name: string, description: string): Indexed {
  return { slug: name.toLowerCase(), title: spaced(termsOf(name)), terms: spaced(termsOf(`${name} ${description}`)) };
}

/** Against 1 for a word in the description. They were set with tests/bench/relevance.ts. */
const WORTH = { common: 0.3, inCode: 0.3, related: 0.25, repeated: 1.8, inName: 0.4, phrase: 0.8, named: 3 };
/** What is left of a score when the match is weak, or the prompt is of a sort that seldom starts a task. */
const SHARE = { nameOnly: 0.6, commonOnly: 0.5, question: 0.5, followUp: 0.5 };

const CODE = /`[^`]*`|\S+[/_]\S+|\b\w*[a-z][A-Z]\w*/g;
const QUESTION = /^(?:what|why|who|when|where|which|how|is|are|does|do|did|explain|describe)\b/i;
const OWN_WORK = /\b(?:we|our|this|these|my)\b/i;
const FOLLOW_UP =
  /^\W*(?:yes|yeah|no|ok|okay|hmm+|so|and|but|then|wait|sorry)\b|\b(?:also|again|too|instead|you (?:said|wrote|did))\b/i;
const NAME = /(?<=(?:^|\s)\/(?:[\w-]+:)*)[\w-]+(?![\w/:.-])|\b\w+(?:-\w+)+/g;

/** What one entry has in common with the prompt. */
interface Overlap {
  entry: Indexed;
  weight: number;
  words: number;
  /** Those of the words that not just any prompt has. */
  telling: string[];
}

/** A score for each entry. In a short prompt, a word that only this skill has is worth about 1. */
export function scoresOf(entries: Indexed[], prompt: string): number[] {
  const asked = termsOf(prompt);
  const distinct = new Set(asked);
  const isQuestion = QUESTION.test(prompt) && !OWN_WORK.test(prompt);
  const mood = (isQuestion ? SHARE.question : 1) * (FOLLOW_UP.test(prompt) ? SHARE.followUp : 1);
  const named = new Set(prompt.toLowerCase().match(NAME));

  return overlapsOf(entries, prompt, asked).map((overlap) => {
    const { slug, terms } = overlap.entry;
    // A long prompt or a long description matches a few words by chance.
    const chance = Math.max(1, distinct.size / 6) ** 0.75 * (terms.length / 200) ** 0.3;
    const fit = overlap.weight && (overlap.weight * shareOf(overlap, distinct) * mood) / chance;
    return named.has(slug) ? fit + WORTH.named : fit;
  });
}

/** One word is not enough, nor are two common ones, unless they name the skill. */
function shareOf({ entry: { title }, words, telling }: Overlap, asked: Set<string>): number {
  if (words < 2) return telling.some((term) => title.includes(` ${term} `)) ? SHARE.nameOnly : 0;
  if (telling.length > 0 || words > 2) return 1;
  const name = title.trim().split(' ');
  return name.every((term) => asked.has(term)) ? 1 : SHARE.commonOnly;
}

function overlapsOf(entries: Indexed[], prompt: string, asked: string[]): Overlap[] {
  const overlaps = entries.map((entry): Overlap => ({ entry, weight: 0, words: 0, telling: [] }));
  // Most words of a prompt are in no description, and one search tells that for all of them.
  const everyTerm = entries.map(({ terms }) => terms).join('');
  const prose = prompt.replace(CODE, ' ');
  const inProse = new Set(prose === prompt ? asked : termsOf(prose));
  for (const term of new Set(asked)) {
    if (everyTerm.includes(rootOf(term))) creditWord(overlaps, term, inProse.has(term));
  }
  for (const phrase of new Set(phrasesOf(asked))) {
    if (everyTerm.includes(phrase)) creditPhrase(overlaps, phrase);
  }
  return overlaps;
}

function creditWord(overlaps: Overlap[], term: string, isProse: boolean): void {
  const whole = ` ${term} `;
  const start = term.length >= 5 ? ` ${rootOf(term)}` : whole;
  const holders = overlaps.filter(({ entry }) => entry.terms.includes(start));
  const namesakes = holders.filter(({ entry }) => entry.title.includes(whole));
  const common = isCommon(term);
  const worth = (common ? WORTH.common : 1) * (isProse ? 1 : WORTH.inCode);
  const weight = worth * rarityOf(holders.length, overlaps.length);
  for (const holder of holders) {
    holder.weight += weight * strengthOf(whole, holder.entry);
    holder.words++;
    if (!common) holder.telling.push(term);
  }
  for (const holder of namesakes) holder.weight += worth * WORTH.inName * rarityOf(namesakes.length, overlaps.length);
}

function creditPhrase(overlaps: Overlap[], phrase: string): void {
  const holders = overlaps.filter(({ entry }) => entry.terms.includes(` ${phrase} `));
  const worth = WORTH.phrase * (phrase.split(' ').every(isCommon) ? WORTH.common : 1);
  for (const holder of holders) holder.weight += worth * rarityOf(holders.length, overlaps.length);
}

/** From 1 down to a half: a word that all the skills share still tells that the prompt is on their subject. */
function rarityOf(holders: number, entries: number): number {
  // The padding keeps the scale alike for a collection of three and one of a hundred.
  const padded = entries + 5;
  return (1 + Math.log(padded / (holders + 0.5)) / Math.log(padded / 1.5)) / 2;
}

function strengthOf(whole: string, { terms }: Indexed): number {
  const first = terms.indexOf(whole);
  if (first < 0) return WORTH.related;
  return terms.includes(whole, first + 1) ? WORTH.repeated : 1;
}
