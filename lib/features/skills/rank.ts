/** Scores skills against a prompt, from their names and descriptions alone. */
import { isStemOf, phrasesOf, rootOf, termsOf } from '../words/index.ts';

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

/** Words that fit any request, and so say little about which skill does. */
const EVERYDAY = `use user want ask say need like make get give take go help know think see look find show tell try keep
  start work create add new good best way thing time one two first last next many several different specific current
  existing change set run provide include based list write follow people information question answer mean name number
  example right well even still every something anything part kind type point real full high low long large small
  without across against especially seem cause general generate complete state case multiple involve expect`.split(
  /\s+/,
);

/** Against 1 for a word in the description. They were set with tests/bench/relevance.ts, and are not sensitive. */
const WORTH = { everyday: 0.3, related: 0.4, repeated: 1.4, inName: 0.4, phrase: 0.8, question: 0.5, named: 3 };

/** A score for each entry. About 1 is the weight of one word that only this skill has. */
export function scoresOf(entries: Indexed[], prompt: string): number[] {
  const asked = termsOf(prompt);
  const distinct = [...new Set(asked)];
  const scores = entries.map(() => 0);
  const everyTerm = entries.map(({ terms }) => terms).join('');

  const credit = (strengths: number[], worth: number): void => {
    const holders = strengths.filter(Boolean).length;
    if (holders === 0) return;
    // The padding keeps the scale alike for a collection of three and one of a hundred.
    const rarity = Math.log((entries.length + 5) / (holders + 0.5)) / Math.log((entries.length + 5) / 1.5);
    strengths.forEach((strength, index) => {
      scores[index] = (scores[index] ?? 0) + strength * rarity * worth;
    });
  };
  for (const term of distinct) {
    const whole = ` ${term} `;
    const start = term.length >= 5 && ` ${rootOf(term)}`;
    // Most words of a prompt are in no description, and one search tells that for all of them.
    if (!everyTerm.includes(start ? rootOf(term) : term)) continue;
    const strengthIn = ({ terms }: Indexed): number => {
      const first = terms.indexOf(whole);
      if (first < 0) return start && terms.includes(start) ? WORTH.related : 0;
      return terms.includes(whole, first + 1) ? WORTH.repeated : 1;
    };
    const worth = isStemOf(term, EVERYDAY) || term.length < 2 || /^\d+$/.test(term) ? WORTH.everyday : 1;
    credit(entries.map(strengthIn), worth);
    credit(
      entries.map(({ title }) => Number(title.includes(whole))),
      worth * WORTH.inName,
    );
  }
  for (const phrase of new Set(phrasesOf(asked).map((pair) => ` ${pair} `))) {
    if (!everyTerm.includes(phrase.trim())) continue;
    credit(
      entries.map(({ terms }) => Number(terms.includes(phrase))),
      WORTH.phrase,
    );
  }

  // Skills do tasks, and most questions want only an answer.
  const mood =
    /^(?:what|why|who|when|where|which|how|is|are|does|do|did|explain|describe)\b/i.test(prompt) &&
    !/\b(?:we|our|this|these|my)\b/i.test(prompt)
      ? WORTH.question
      : 1;
  const named = new Set(prompt.toLowerCase().match(/(?<=(?:^|\s)\/(?:[\w-]+:)?)[\w-]+(?![\w/:.-])|\w+(?:-\w+)+/g));
  return entries.map(({ slug, terms }, index) => {
    // A long prompt or a long description matches a few words by chance.
    const chance = Math.min(5, Math.max(1, distinct.length / 4)) ** 0.6 * (terms.length / 200) ** 0.3;
    return ((scores[index] ?? 0) / chance) * mood + (named.has(slug) ? WORTH.named : 0);
  });
}
