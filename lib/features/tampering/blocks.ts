/** Finds where each function, test or suite starts and ends. */
import { lineStart, type Range, type Source, seek } from './source.ts';

export interface Block {
  name: string;
  /** Where its keyword or name stands. */
  at: number;
  /** Its annotations and signature. */
  head: Range;
  body: Range;
  /** Calls that are chained on after the body, as Pest's `->skip()` is. */
  tail?: Range;
}

type Extent = Omit<Block, 'name' | 'at'> & { title?: Range };

/** No signature or list of annotations is longer, and the limit keeps broken code from costing quadratic time. */
const MAX_HEAD_CHARS = 4000;

export function blocksOf(source: Source, pattern: RegExp | undefined): Block[] {
  if (!pattern) return [];
  const extentOf = { call: callExtent, braces: bracedExtent, indent: indentedExtent }[source.framework.blocks];
  const blocks: Block[] = [];
  for (const match of source.code.matchAll(new RegExp(pattern, `${pattern.flags}d`))) {
    const extent = extentOf(source, { start: match.index, end: match.index + match[0].length });
    if (!extent) continue;
    const [start, end] = match.indices?.slice(1).find(Boolean) ?? [extent.title?.start ?? 0, extent.title?.end ?? 0];
    const name = source.plain.slice(start, Math.min(end, start + 300)).replace(/^["'`\s]+|["'`\s]+$/g, '');
    blocks.push({ name, at: match.index, head: extent.head, body: extent.body, tail: extent.tail });
  }
  return blocks;
}

function callExtent(source: Source, opening: Range): Extent | undefined {
  const { code, partners } = source;
  if (/^(?:function|const|let)\b/.test(code.slice(opening.start, opening.end))) return bracedExtent(source, opening);
  const first = partners.get(opening.end - 1);
  if (first === undefined) return undefined;
  // In `test.each(rows)('title', body)` it is the second call that counts.
  const open = code[first + 1] === '(' ? first + 1 : opening.end - 1;
  const end = partners.get(open) ?? first;
  const title = { start: open + 1, end: seek(source, { start: open + 1, end }, ',') };
  const arrow = seek(source, { start: title.start, end }, '>');
  const brace = functionBrace(source, { start: title.start, end });
  const start = brace === undefined ? Math.min(arrow === end ? title.end : arrow, end - 1) + 1 : brace + 1;
  const body = { start, end: brace === undefined ? end : (partners.get(brace) ?? end) };
  return { title, head: { start: opening.start, end: start }, body };
}

/** The brace that opens a function among a call's arguments, as opposed to an object of options. */
function functionBrace(source: Source, { start, end }: Range): number | undefined {
  let at = seek(source, { start, end }, '{');
  while (at < end) {
    if (/(?:=>|\))\s*$/.test(source.code.slice(Math.max(start, at - 20), at))) return at;
    at = seek(source, { start: (source.partners.get(at) ?? at) + 1, end }, '{');
  }
  return undefined;
}

/** What may stand between a function's parameters and its body. */
const SIGNATURE_END = /^\s*(?:(?:->|[:\w*([])[^;{}=]*)?(?:(?:=>\s*)?\{|=>)/;

function bracedExtent(source: Source, opening: Range): Extent | undefined {
  const { code, partners } = source;
  const last = opening.end - 1;
  const close = partners.get(last);
  if (close === undefined) return undefined;
  const headStart = source.framework.blocks === 'call' ? opening.start : annotationsStart(source, opening.start);
  const extent = (start: number, end: number): Extent => ({
    head: { start: headStart, end: start },
    body: { start, end },
  });
  if (code[last] === '{') return extent(opening.end, close);

  const closure = /^[a-z]+\($/.test(code.slice(opening.start, opening.end)) && code[opening.end] === '"';
  if (closure) {
    const brace = functionBrace(source, { start: opening.end, end: close }) ?? last;
    const tail = { start: close, end: seek(source, { start: close + 1, end: limit(source, close) }, ';') };
    return { ...extent(brace + 1, partners.get(brace) ?? close), tail };
  }

  const rest = SIGNATURE_END.exec(code.slice(close + 1, close + 200))?.[0];
  if (!rest) return undefined;
  const start = close + 1 + rest.length;
  if (rest.endsWith('{')) return extent(start, partners.get(start - 1) ?? start);
  return extent(start, seek(source, { start, end: limit(source, start) }, ';'));
}

const limit = ({ code }: Source, offset: number): number => Math.min(code.length, offset + MAX_HEAD_CHARS);

/** Annotations reach back to the end of the previous statement or block. */
function annotationsStart({ code, partners }: Source, offset: number): number {
  let at = offset - 1;
  for (let steps = 0; at >= 0 && steps < MAX_HEAD_CHARS && !';{}'.includes(code.charAt(at)); steps++) {
    if (')]'.includes(code.charAt(at))) at = partners.get(at) ?? at;
    at--;
  }
  return at + 1;
}

function indentedExtent(source: Source, opening: Range): Extent | undefined {
  const start = lineStart(source, opening.start);
  const end = source.blockEnds.get(start);
  if (end === undefined) return undefined;
  const isPython = source.framework.languages.includes('python');
  const headEnd = seek(source, { start: opening.end, end }, isPython ? ':\n' : '{;\n');
  const bodyStart = Math.min(headEnd + 1, end);
  const head = { start: isPython ? decoratorsStart(source, start) : start, end: bodyStart };
  return { head, body: { start: bodyStart, end } };
}

function decoratorsStart({ code, partners }: Source, offset: number): number {
  let start = offset;
  let at = offset - 1;
  while (at > 0) {
    const end = at;
    for (at--; at >= 0 && code[at] !== '\n'; at--) if (')]}'.includes(code.charAt(at))) at = partners.get(at) ?? at;
    const statement = code.slice(at + 1, end).trim();
    if (statement.startsWith('@')) start = at + 1;
    else if (statement) break;
  }
  return start;
}
