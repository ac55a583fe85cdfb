/** Searches by the Grep tool, grep, rg and git grep: what one asks before it runs, and what it has shown. */
export { folderOfLine } from './folder.ts';
export { describePlaces, type Place, placesIn } from './places.ts';
export { charsOfGrep, filesSearchedAt, questionOfCommand, questionOfTool } from './question.ts';
export { type Shown, shownByCommand, shownByTool } from './shown.ts';
