/** Turns text into terms that can be searched and compared. */
export { isCommon } from './common.ts';
export { gistOf } from './gist.ts';
export { requestIn } from './request.ts';
export { isStemOf, phrasesOf, termsOf } from './terms.ts';
