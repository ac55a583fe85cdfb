/** Outlines as answers to an agent: what goes into one, how it replaces a result, and whether outlines pay. */
export { liesInProject } from '../permissions/index.ts';
export { outlineFor } from './answer.ts';
export { charsShown, fileOfCat, showsFile, wayToWhole, wholeFile, withText } from './results.ts';
export { isStandingBack } from './score.ts';
export { chargeRead, noteOutline, sightOf } from './sight.ts';
