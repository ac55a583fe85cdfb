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

const all = (): boolean => true;
const isMajor = ({ kind, local }: CodeSymbol): boolean => kind !== 'value' && !local;

/** From the fullest to the barest. */
const DETAILS: Detail[] = [
  { doc: 60, signature: 140, keeps: all, omits: '' },
  { doc: 0, signature: 140, keeps: all, omits: 'doc lines' },
  { doc: 0, signature: 100, keeps: isMajor, omits: 'doc lines, constants, fields and nested functions' },
  { doc: 0, signature: 0, keeps: isMajor, omits: 'signatures, doc lines, constants, fields and nested functions' },
  {
    doc: 0,
    signature: 0,
    keeps: (symbol) => isMajor(symbol) && symbol.depth === 0,
    omits: 'all but the names of top-level functions and types',
  },
];

/** Drops detail until the outline fits in `maxChars`, and says what it dropped. */
export function renderOutline({ imports, symbols, lines: total }: Outline, maxChars = Infinity): string {
  const head = imports.length ? [`Imports: ${clip(someOf(imports, 12), 300)}`] : [];
  const keptAt = (detail: Detail): CodeSymbol[] => symbols.filter(detail.keeps);
  for (const detail of DETAILS) {
    const rows = keptAt(detail).map((symbol) => rowOf(symbol, detail));
    const text = [...head, ...rows, ...(detail.omits ? [`Left out to fit: ${detail.omits}.`] : [])].join('\n');
    // A file that is one class has little at the top level, so its members are cut short instead.
    if (text.length <= maxChars && (detail !== DETAILS.at(-1) || rows.length >= 20)) return text;
  }

  const detail = DETAILS[3] as Detail;
  const kept = keptAt(detail).length ? keptAt(detail) : symbols;
  let size = 450;
  const fitting = kept.filter((symbol) => {
    size += rowOf(symbol, detail).length + 1;
    return size <= maxChars;
  });
  const rest = `${plural(kept.length - fitting.length, 'symbol')} in lines ${kept[fitting.length]?.start ?? total}-${total}`;
  return [
    ...head,
    ...fitting.map((symbol) => rowOf(symbol, detail)),
    `Left out to fit: ${detail.omits}, and ${rest}.`,
  ].join('\n');
}

function rowOf({ start, end, depth, signature, name, doc, kind }: CodeSymbol, detail: Detail): string {
  const label = detail.signature ? clip(signature, kind === 'value' ? 60 : detail.signature) : name;
  return `${' '.repeat(depth)}${start}${end > start ? `-${end}` : ''} ${label}${doc && detail.doc ? ` // ${clip(doc, kind === 'value' ? detail.doc / 2 : detail.doc)}` : ''}`;
}
