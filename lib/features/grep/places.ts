/** Where a search's matches lie in the syntax tree: on a definition, or inside a function. */
import { decode } from '../../files/encoding.cjs';
import { someOf } from '../../text.ts';
import { languageOf, MAX_SOURCE_BYTES } from '../languages/index.ts';
import { type CodeSymbol, parseSource, readPlainFile, symbolsOf } from '../syntax/index.ts';

export interface Place {
  /** As the search named it. */
  path: string;
  symbol: CodeSymbol;
  /** Whether a match is the symbol's definition. */
  isDefinition?: boolean;
  /** Otherwise, the matching lines inside it. */
  matches: number[];
}

/**
 * The places of the rows that hold one of `names`. A row counts only if the file has that very line. With no rows, the
 * file was only listed, and its definitions of those names are given.
 */
export function placesIn(file: string, path: string, rows: string[], names: string[]): Place[] {
  const bytes = languageOf(file) && readPlainFile(file);
  if (!bytes || bytes.length > MAX_SOURCE_BYTES) return [];
  const source = decode(bytes);
  const lines = source.split(/\r?\n/);
  const shown = new Set(rows.map(bare));
  const isMatch = (text: string, number: number): boolean =>
    names.some((name) => text.includes(name)) &&
    (rows.length === 0 || shown.has(bare(`${number}:${text}`)) || shown.has(bare(text)));
  const matches = lines.flatMap((text, index) => (isMatch(text, index + 1) ? index + 1 : []));
  const parsed = matches.length > 0 && parseSource(file, source);
  if (!parsed) return [];

  const symbols = symbolsOf(parsed);
  const places = new Map<CodeSymbol, Place>();
  for (const line of matches) {
    const around = symbols.filter(({ start, end }) => start <= line && line <= end);
    const defined = around.find((symbol) => names.includes(symbol.name) && lineOfName(symbol, lines) === line);
    const holder = around.findLast(({ kind }) => kind !== 'value');
    if (defined) {
      places.set(defined, { path, symbol: defined, isDefinition: true, matches: [] });
    } else if (holder && rows.length > 0 && lineOfName(holder, lines) !== line) {
      const place = places.get(holder) ?? { path, symbol: holder, matches: [] };
      places.set(holder, { ...place, matches: [...place.matches, line] });
    }
  }
  return [...places.values()];
}

/** Tools differ from us in how they decode a file and end a line. */
const bare = (row: string): string => row.replace(/[^!-~]/g, '');

/** Decorators and attributes may come before it. */
function lineOfName({ start, end, name }: CodeSymbol, lines: string[]): number {
  return (
    start +
    lines.slice(start - 1, end).findIndex((text) => text.includes(name) && !/^\s*(?:@|#?\[).*[\w)\]]\s*$/.test(text))
  );
}

/** Only names and line ranges: a restriction that we cannot see may hide the text of a file. */
export function describePlaces(places: Place[]): string {
  const rows = places
    .filter(({ isDefinition }) => isDefinition)
    .map(({ path, symbol }) => `${nameOf(symbol)} is defined at ${path}:${symbol.start}-${symbol.end}`);
  const holders = places.filter(({ isDefinition }) => !isDefinition);
  for (const path of new Set(holders.map((place) => place.path))) {
    const inFile = holders.filter((place) => place.path === path);
    const parts = inFile.map(
      ({ symbol, matches }) => `${someOf(matches.map(String), 5)} in ${nameOf(symbol)} (${symbol.start}-${symbol.end})`,
    );
    rows.push(`${path}: ${parts.join('; ')}`);
  }
  return rows.join('\n');
}

const nameOf = ({ name, parent }: CodeSymbol): string => (parent ? `${parent}.${name}` : name);
