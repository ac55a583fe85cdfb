/** Scores skills against a prompt, from their names and descriptions alone. */
import { isCommon, phrasesOf, termsOf } from '../words/index.ts';

export interface Indexed {
  name: string;
  /** Its terms in order, with a space at both ends and between them, so that `includes` finds whole ones. */
  terms: string;
}

export const indexed = (name: string, description: string): Indexed => ({
  name,
  terms: ` ${termsOf(`${name} ${description}`).join(' ')} `,
});

/** Against 1 for a word that only one skill has. They were set on the tuning set of tests/bench/relevance.ts. */
const WORTH = { common: 0.5, repeated: 2, phrase: 0.5 };
/** A prompt with more terms than this matches a few by chance, and its scores shrink. */
const SHORT_PROMPT = 4;

export function scoresOf(entries: Indexed[], prompt: string): number[] {
  const asked = termsOf(prompt);
  const words = [...new Set(asked)];
  const phrases = [...new Set(phrasesOf(asked))];
  const chance = Math.sqrt(Math.max(1, words.length / SHORT_PROMPT));
  const holders = new Map(words.map((word) => [word, entries.filter(({ terms }) => terms.includes(` ${word} `))]));

  return entries.map((entry) => {
    const shared = words.filter((word) => holders.get(word)?.includes(entry));
    if (!isEvidence(shared, entry)) return 0;
    let score = 0;
    for (const word of shared) {
      const isRepeated = entry.terms.indexOf(` ${word} `) < entry.terms.lastIndexOf(` ${word} `);
      score += worthOf(word) * (isRepeated ? WORTH.repeated : 1) * rarityOf(holders.get(word)?.length, entries.length);
    }
    for (const phrase of phrases) if (entry.terms.includes(` ${phrase} `)) score += WORTH.phrase * worthOf(phrase);
    return score / chance;
  });
}

/** One word is not enough, nor are common ones, unless they spell the skill's name. */
const isEvidence = (shared: string[], { name }: Indexed): boolean =>
  shared.length > 1 && (!shared.every(isCommon) || termsOf(name).every((term) => shared.includes(term)));

const worthOf = (text: string): number => (text.split(' ').every(isCommon) ? WORTH.common : 1);

/** The padding keeps the scale alike for a collection of three and one of a hundred. */
function rarityOf(holders = 1, entries = 1): number {
  const padded = entries + 5;
  return Math.log(padded / (holders + 0.5)) / Math.log(padded / 1.5);
}
