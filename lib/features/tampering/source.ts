/** A source file with as much structure as brackets and indentation give, found in linear time. */
import type { Framework } from './frameworks.ts';
import type { Line } from './types.ts';

export interface Range {
  start: number;
  end: number;
}

/** Its three texts have the same length, so an offset in one holds in all. */
export interface Source {
  framework: Framework;
  text: string;
  /** Without comments. */
  plain: string;
  /** Without comments, and with `~` for what is in a string. */
  code: string;
  /** For each bracket, the offset of its partner. */
  partners: Map<number, number>;
  lineStarts: number[];
  /** For each statement that starts a line, where its indented block ends. Empty where blocks have brackets. */
  blockEnds: Map<number, number>;
}

export function readSource(original: string, framework: Framework): Source {
  const text = original.replaceAll('\r\n', '\n');
  let plain = '';
  let code = '';
  let done = 0;
  for (const { 0: prose, 1: comment, index } of text.matchAll(framework.prose)) {
    const between = text.slice(done, index);
    const blank = comment?.replace(/[^\n]/g, ' ');
    plain += between + (blank ?? prose);
    code += between + (blank ?? filled(prose));
    done = index + prose.length;
  }
  plain += text.slice(done);
  code += text.slice(done);

  const partners = pairBrackets(code);
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const blockEnds = framework.blocks === 'indent' ? indentedBlocks(code, partners) : new Map<number, number>();
  return { framework, text, plain, code, partners, lineStarts, blockEnds };
}

function filled(string: string): string {
  if (string.length < 2) return string;
  const quote = string.startsWith('`') ? '`' : '"';
  return quote + '~'.repeat(string.length - 2) + quote;
}

function pairBrackets(code: string): Map<number, number> {
  const partners = new Map<number, number>();
  // A stack for each kind keeps one stray bracket from unsettling the others.
  const round: number[] = [];
  const square: number[] = [];
  const curly: number[] = [];
  const stacks: Record<string, number[]> = { '(': round, ')': round, '[': square, ']': square, '{': curly, '}': curly };
  for (const { 0: bracket, index } of code.matchAll(/[()[\]{}]/g)) {
    if ('([{'.includes(bracket)) {
      stacks[bracket]?.push(index);
      continue;
    }
    const opener = stacks[bracket]?.pop();
    if (opener !== undefined) partners.set(opener, index).set(index, opener);
  }
  return partners;
}

/** The offset of the first of the characters `wanted` in `range` that is outside its brackets, or else its end. */
export function seek({ code, partners }: Pick<Source, 'code' | 'partners'>, range: Range, wanted: string): number {
  for (let at = range.start; at < range.end; at++) {
    const character = code.charAt(at);
    if (wanted.includes(character)) return at;
    if ('([{'.includes(character)) at = partners.get(at) ?? at;
  }
  return range.end;
}

function indentedBlocks(code: string, partners: Map<number, number>): Map<number, number> {
  const ends = new Map<number, number>();
  const open: { start: number; indent: number }[] = [];
  for (let start = 0, end = 0; start < code.length; start = end + 1) {
    end = seek({ code, partners }, { start, end: code.length }, '\n');
    const statement = code.slice(start, end);
    const indent = statement.search(/\S/);
    // Ruby's `rescue` stands at the depth of the block that it belongs to.
    if (indent < 0 || /^\s*(?:rescue|ensure)\b/.test(statement)) continue;
    while ((open.at(-1)?.indent ?? -1) >= indent) ends.set(open.pop()?.start ?? 0, start);
    open.push({ start, indent });
  }
  for (const { start } of open) ends.set(start, code.length);
  return ends;
}

/** How many of the ascending `offsets` are at or before `offset`. */
export function rankOf(offsets: number[], offset: number): number {
  let low = 0;
  let high = offsets.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((offsets[middle] ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const lineStart = ({ lineStarts }: Source, offset: number): number =>
  lineStarts[rankOf(lineStarts, offset) - 1] ?? 0;

const MAX_LINE_CHARS = 300;

export function lineAt({ text, lineStarts }: Source, offset: number): Line {
  const line = rankOf(lineStarts, offset);
  const start = Math.max(lineStarts[line - 1] ?? 0, offset - MAX_LINE_CHARS / 2);
  const end = Math.min(lineStarts[line] ?? text.length, start + MAX_LINE_CHARS);
  return { line, text: text.slice(start, end).trim() };
}

/** The matches of the global `pattern` within `range` of `text`, each with its offset in the whole. */
export function matchesIn(text: string, range: Range, pattern: RegExp | undefined): { at: number; text: string }[] {
  if (!pattern) return [];
  const matches = text.slice(range.start, range.end).matchAll(pattern);
  return Array.from(matches, (match) => ({ at: range.start + match.index, text: match[0] }));
}

/** The code of the same line that stands before `offset`. */
export const leadUpTo = (source: Source, offset: number): string =>
  source.code.slice(Math.max(lineStart(source, offset), offset - MAX_LINE_CHARS), offset);
