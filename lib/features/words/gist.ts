/** Whether two texts say the same thing. */
import { stemmer } from 'stemmer';
import { wordsIn } from './terms.ts';

const FILLER = /^(a|an|the|please|always|just|that|is|are|be|to|we|you|i|our|should|must|do|of|for|in|this)$/;

/** The words that carry a text's meaning, in order. Unlike search terms, they keep "not", "<" and the case of a flag. */
export function gistOf(text: string): string[] {
  const words = wordsIn(
    text.replace(/[+#<>]|!=|(?<= -)[A-Z]\b/g, (sign) => ` sign${sign.charCodeAt(0)} `).toLowerCase(),
  );
  const telling = words.filter((word) => !FILLER.test(word)).map(stemmer);
  return telling.length > 1 ? telling : [text.toLowerCase().trim()];
}
