/** Whether two texts say the same thing. */
import { stemmer } from 'stemmer';
import { wordsIn } from './terms.ts';

const FILLER = /^(a|an|the|please|always|just|that|is|are|be|to|we|you|i|our|should|must|do|of|for|in|this)$/;
const DECISIVE =
  /^(no|not|never|don|t|without|avoid|stop|skip|drop|remov|disabl|longer|instead|except|unless|only|onli|before|befor|after|if|when)$|\d/;

/** The words that carry a text's meaning, in order. Unlike search terms, they keep "not", "<" and the case of a flag. */
export function gistOf(text: string): string[] {
  const words = wordsIn(
    text.replace(/[+#<>]|!=|(?<= -)[A-Z]\b/g, (sign) => ` sign${sign.charCodeAt(0)} `).toLowerCase(),
  );
  const telling = words.filter((word) => !FILLER.test(word)).map(stemmer);
  return telling.length > 1 ? telling : [text.toLowerCase().trim()];
}

/** One gist adds a few harmless words to the other. A changed word, or a new first one, may be the whole point. */
export function isNearDuplicate(a: string[], b: string[]): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  let matched = 0;
  const extra: string[] = [];
  for (const word of long) {
    if (word === short[matched]) matched++;
    else extra.push(word);
  }
  return (
    matched === short.length &&
    long[0] === short[0] &&
    extra.length <= long.length / 4 &&
    !extra.some((word) => DECISIVE.test(word))
  );
}
