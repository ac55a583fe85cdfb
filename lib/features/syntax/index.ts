/** Outlines and searches from syntax trees. It is slow to load, so hooks import it where they need it. */
export { commandToAdd, grammarFolder, isInstalled, workingGrammars } from './grammars.ts';
export { type Outline, outlineOf, renderOutline } from './outline.ts';
export { hasGrammar, parseSource } from './parse.ts';
export { type Findings, type Intent, readPlainFile, renderFindings, searchName } from './search.ts';
export { type CodeSymbol, symbolsOf } from './symbols.ts';
export { type Usage, usageOf } from './usages.ts';
