/** The search terms of the archive: the usual ones, and more for languages that those serve badly. */
import { memoize } from '../../text.ts';
import { termsOf } from '../words/index.ts';

/** Splitting here changes no word, and leaves pieces that come again and again. */
const PIECE = /[\w\u0080-\uffff]+/g;

/** Scripts with no spaces between words, whose characters say too little to be taken in pairs. */
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]/;
/** Each of these characters can be a word by itself. */
const IDEOGRAPH = /[\u3400-\u9fff\uac00-\ud7a3]/g;
/** The stemmer knows only English. Other languages also put most of their endings after this many letters. */
const ROOT_LETTERS = 5;

let segmenter: Intl.Segmenter | undefined;

/** The terms of `text`, each followed by a space. */
export function spacedTerms(text: string): string {
  return (text.match(PIECE) ?? []).map(cachedTerms).join('');
}

export const termList = (text: string): string[] => spacedTerms(text).split(' ').slice(0, -1);

/** Stemming is most of the cost of indexing. */
const cachedTerms = memoize(100_000, (piece) => [...termsOfPiece(piece), ''].join(' '));

function termsOfPiece(piece: string): string[] {
  if (/^\w+$/.test(piece)) return termsOf(piece);
  const terms = termsOf(UNSPACED.test(piece) ? withSpaces(piece) : piece);
  const inflected = terms.filter((term) => term.length > ROOT_LETTERS && /^[\u0370-\u0dff]/.test(term));
  const roots = inflected.map((term) => term.slice(0, ROOT_LETTERS));
  return [...terms, ...roots, ...(piece.match(IDEOGRAPH) ?? [])];
}

function withSpaces(text: string): string {
  segmenter ??= new Intl.Segmenter(undefined, { granularity: 'word' });
  return Array.from(segmenter.segment(text), ({ segment }) => segment).join(' ');
}
