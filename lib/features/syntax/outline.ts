/** A source file's outline as text. */
import { clip, plural, someOf } from '../../text.ts';
import type { Parsed } from './parse.ts';
import { type CodeSymbol, symbolsOf } from './symbols.ts';
import { importsOf } from './usages.ts';

export interface Outline {
  language: string;
  lines: number;
  imports: string[];
  symbols: CodeSymbol[];
}

export function outlineOf(parsed: Parsed): Outline {
  const modules = importsOf(parsed).map(({ text }) => {
    const quoted = /["'<]([^"'<>]+)["'>]/.exec(text)?.[1];
    return (
      quoted ??
      text.replace(/^(?:pub\S* |global )?(?:from|import|use|using)(?: static)? | import .*|(?:::\{.*)?;$/g, '')
    );
  });
  const lines = parsed.source.replace(/\n$/, '').split('\n').length;
  return {
    language: parsed.language.name.toLowerCase(),
    lines,
    imports: [...new Set(modules)],
    symbols: symbolsOf(parsed),
  };
}

interface Detail {
  doc: number;
  signature: number;
  keeps(symbol: CodeSymbol): boolean;
  omits: string;
}

/** A constant or a nested function of this many lines is code that someone may look for. */
const LONG_LINES = 10;

const lengthOf = ({ start, end }: CodeSymbol): number => end - start + 1;
const all = (): boolean => true;
const isMajor = (symbol: CodeSymbol): boolean =>
  (symbol.kind !== 'value' && !symbol.local) || lengthOf(symbol) >= LONG_LINES;

const BAREST: Detail = {
  doc: 0,
  signature: 0,
  keeps: isMajor,
  omits: 'signatures, doc lines, and short constants, fields and nested functions',
};

/** From the fullest to the barest. */
const DETAILS: Detail[] = [
  { doc: 60, signature: 140, keeps: all, omits: '' },
  { doc: 0, signature: 140, keeps: all, omits: 'doc lines' },
  { doc: 0, signature: 100, keeps: isMajor, omits: 'doc lines, and short constants, fields and nested functions' },
  BAREST,
];

/** Drops detail until the outline fits in `maxChars`, and says what it dropped. The longest code is the last to go. */
export function renderOutline({ imports, symbols }: Outline, maxChars = Infinity): string {
  const head = imports.length ? [`Imports: ${clip(someOf(imports, 12), Math.min(300, maxChars / 5))}`] : [];
  const render = (kept: CodeSymbol[], detail: Detail, omits: string): string =>
    [...head, ...kept.map((symbol) => rowOf(symbol, detail)), ...(omits ? [`Left out to fit: ${omits}.`] : [])].join(
      '\n',
    );
  for (const detail of DETAILS) {
    const kept = withParents(symbols, detail.keeps);
    const text = render(kept, detail, detail.omits);
    if (text.length <= maxChars && (kept.length > 0 || symbols.length === 0)) return text;
  }

  const omitting = (count: number): string => `signatures, doc lines and the ${plural(count, 'shortest definition')}`;
  const longest = longestWithin(symbols, maxChars - render([], BAREST, omitting(symbols.length)).length);
  const kept = symbols.filter((symbol) => longest.has(symbol));
  return render(kept, BAREST, omitting(symbols.length - kept.length));
}

/** Without its parent, a member would seem to belong to the symbol above it. */
function withParents(symbols: CodeSymbol[], keeps: Detail['keeps']): CodeSymbol[] {
  const kept: CodeSymbol[] = [];
  for (const symbol of symbols.toReversed()) {
    if (keeps(symbol) || symbol.depth < (kept.at(-1)?.depth ?? 0)) kept.push(symbol);
  }
  return kept.reverse();
}

/** What holds a symbol is at least as long, so it is never left out before it. */
function longestWithin(symbols: CodeSymbol[], maxChars: number): Set<CodeSymbol> {
  const longest = new Set<CodeSymbol>();
  let size = 0;
  for (const symbol of symbols.toSorted((a, b) => lengthOf(b) - lengthOf(a))) {
    size += rowOf(symbol, BAREST).length + 1;
    if (size > maxChars) break;
    longest.add(symbol);
  }
  return longest;
}

function rowOf({ start, end, depth, signature, name, doc, kind }: CodeSymbol, detail: Detail): string {
  const label = detail.signature ? clip(signature, kind === 'value' ? 60 : detail.signature) : name;
  return `${' '.repeat(depth)}${start}${end > start ? `-${end}` : ''} ${label}${doc && detail.doc ? ` // ${clip(doc, kind === 'value' ? detail.doc / 2 : detail.doc)}` : ''}`;
}
