/** Searches by the Grep tool, grep, rg and git grep: what one asks before it runs, and what it has shown. */
export { filesSearchedBy } from './files.ts';
export { folderOfLine } from './folder.ts';
export { describePlaces, type Place, placesIn } from './places.ts';
export { charsOfGrep, questionIn } from './question.ts';
export { type Grep, grepOfCommand, grepOfTool } from './request.ts';
export { type Shown, shownByCommand, shownByTool } from './shown.ts';
