/** Tells a request that can be a goal from one that only steers the work in hand. */
import { isCommon, termsOf } from '../words/index.ts';

const GO_AHEAD =
  /^(?:y|yes|yeah|yep|yup|ok|okay|k|sure|fine|good|great|perfect|nice|cool|thanks|thank|you|please|pls|go|on|ahead|and|for|it|its|do|that|continue|proceed|carry|keep|going|next|resume|unfinished|earlier|yesterdays?|sounds|looks|lgtm|lets|hi|hello|hey|yo|there|claude|morning|afternoon|evening|\d+)$/;

const wordsIn = (request: string): string[] =>
  request
    .slice(0, 400)
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{N}_]+/gu) ?? [];
const isGoAheadWord = (word: string): boolean => GO_AHEAD.test(word.toLowerCase());

/** It says nothing by itself, like "yes", "go on" or a greeting. */
export const isGoAhead = (request: string): boolean => wordsIn(request).every(isGoAheadWord);

/** How many of its words name something. "Commit and push" has none, because any prompt may have those words. */
export function subjectCount(request: string): number {
  const words = wordsIn(request).filter((word) => !isGoAheadWord(word));
  return new Set(termsOf(words.join(' ')).filter((term) => !isCommon(term))).size;
}

/** Only such a request can replace an earlier goal. */
export const namesGoal = (request: string): boolean => subjectCount(request) >= 2;
