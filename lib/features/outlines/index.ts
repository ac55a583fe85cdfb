/** Outlines as answers to an agent: what goes into one, how it replaces a result, and whether outlines pay. */

export { charsShown, showsFile, wayToWhole, wholeFile, withText } from '../../clients/index.ts';
export { liesInProject } from '../permissions/index.ts';
export { type OutlineText, outlineFor, type Subject } from './answer.ts';
export { fileOfCat } from './cat.ts';
export { chargeRead, linesSeen, noteOutline } from './lines-seen.ts';
export { outlinesPaused } from './score.ts';
