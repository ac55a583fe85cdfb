/** Turns text into search terms. The same function serves what is indexed and what is asked. */
import { stemmer } from 'stemmer';
import { foldToAscii } from '../../files/parsers.cjs';

const STOP_WORDS = new Set(
  `a about after again all also am an and any are as at be because been before being both but by can could d did do does
  doing don down each few for from had has have having he her here him his how i if in into is it its just let ll m me
  might more most much must my no nor not now of off on once only or other our out over own please re s same shall she
  should so some such t than that the their them then there these they this those through to too under until up us ve
  very was we were what when where whether which while who whom why will with would you your`.split(/\s+/),
);

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー';

/** Words as they are written, without accents. A run of Chinese, Japanese or Korean is one word. */
export function wordsIn(text: string): string[] {
  // Unicode classes take a millisecond to compile, which most prompts need not pay.
  if (!/[^\n-~\t]/.test(text)) return text.match(/\w+/g) ?? [];
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  return plain.match(new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}_])+`, 'gu')) ?? [];
}

/** Stems, in order. `parseConfig` and `parse_config` both give the parts, and CJK text gives overlapping pairs. */
export function termsOf(text: string): string[] {
  return wordsIn(text).flatMap((word) => {
    if (word.charCodeAt(0) >= 0x1100 && new RegExp(`^[${UNSPACED}]`, 'u').test(word)) return pairsOf([...word]);
    const parts = folded(word)
      .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3_$2$4')
      .toLowerCase()
      .split('_')
      .filter(Boolean);
    // `GitHub` is also written `github`.
    const whole = parts.length > 1 ? [parts.join('')] : [];
    return [...parts, ...whole].flatMap((part) => (STOP_WORDS.has(part) || part.length > 40 ? [] : stemmer(part)));
  });
}

/** `ß` is `ss` and `ø` is `o`, which Unicode's decomposition leaves as they are. */
const folded = (word: string): string => (/^\w+$/.test(word) ? word : foldToAscii(word));

/** Whether `term` is the stem of one of `words`. Stemming is slow and keeps a word's start, so few of them need it. */
export function isStemOf(term: string, words: string[]): boolean {
  const start = term.slice(0, -1);
  return words.some((word) => word.startsWith(start) && stemmer(word) === term);
}

function pairsOf(characters: string[]): string[] {
  return characters.length === 1
    ? characters
    : characters.slice(1).map((character, index) => characters[index] + character);
}

/** Each pair of neighbouring terms. */
export const phrasesOf = (terms: string[]): string[] => terms.slice(1).map((term, index) => `${terms[index]} ${term}`);
