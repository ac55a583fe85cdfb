/** Copies a definition's header and doc line from the source. Only comments and line breaks go unmarked. */
import { clip, printable } from '../../text.ts';
import type { SyntaxNode } from './parse.ts';

const MAX_CHARS = 1500;
const LITERAL = /string|heredoc|regex|text_block|template_literal_type|jsx_text|preproc_arg/;

/** The text up to its first line break or control character. An ellipsis marks a cut. */
export function firstLineOf(text: string, max = MAX_CHARS): string {
  const [line = ''] = text.split(/\r?\n/, 1);
  const safe = printable(line);
  let end = 0;
  while (end < safe.length && safe[end] === line[end]) end++;
  return clip(end < text.length ? `${line.slice(0, end)}…` : line, max);
}

/** The lines of `source` from `start` to `end`, without comments. A line break inside a literal ends no line. */
function linesOf(node: SyntaxNode, source: string, start: number, end: number): string[] {
  const lines = [''];
  let position = start;
  const copyUpTo = (index: number, isLiteral = false): void => {
    const text = source.slice(position, Math.min(index, end));
    const [first, ...others] = isLiteral ? [text] : text.split('\n');
    lines.push(`${lines.pop()}${first}`, ...others);
    position = Math.max(position, index);
  };
  const visit = (inner: SyntaxNode): void => {
    const { start: from, end: to } = inner.range();
    // Most nodes have neither a comment nor a line break in them.
    if (from.index >= end || !/[\n/#]/.test(source.slice(from.index, Math.min(to.index, end)))) return;
    const kind = `${inner.kind()}`;
    if (kind.includes('comment') || LITERAL.test(kind)) {
      copyUpTo(from.index);
      if (LITERAL.test(kind)) copyUpTo(to.index, true);
      position = Math.max(position, to.index);
    } else inner.children().forEach(visit);
  };
  visit(node);
  copyUpTo(end);
  return lines.map((line) => line.trim()).filter(Boolean);
}

/** A header on one line. With `name`, only the first line is kept, and the first that has the name. */
export function headerOf(node: SyntaxNode, source: string, [start, end]: [number, number], name?: string): string {
  const lines = linesOf(node, source, start, Math.min(end, start + MAX_CHARS));
  const named = lines.findIndex((line) => line.includes(name ?? ''));
  const shown = lines.map((line, index) =>
    name === undefined || index === 0 || index === named ? firstLineOf(line) : '…',
  );
  const joined = shown.reduce((text, line) => {
    if (line === '…') return text.endsWith('…') ? text : `${text}…`;
    return !text || text.endsWith('(') || line.startsWith(')') ? text + line : `${text} ${line}`;
  }, '');
  return end > start + MAX_CHARS && !joined.endsWith('…') ? `${joined}…` : joined.replace(/\s*(?:[:;,]|=>)$/, '');
}

/** The first sentence of a Python docstring, else of the comment above `line`. */
export function docOf(lines: string[], line: number, body?: SyntaxNode): string {
  const docstring = body?.child(0)?.child(0);
  if (docstring?.kind() === 'string')
    return firstSentence(
      docstring
        .children()
        .slice(1, -1)
        .map((part) => part.text())
        .join('')
        .split('\n'),
    );
  let end = line;
  while (/^\s*(@\w|#\[|\[\w.*\]\s*$)/.test(lines[end - 1] ?? '')) end--;
  let start = end;
  while (/^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|#|$))/.test(lines[start - 1] ?? '')) start--;
  return firstSentence(
    lines.slice(start, end).map((text) => text.replace(/^\s*(\/[/*!]+|\*+\/?|#+)|\*\/\s*$|<\/?summary>/g, '')),
  );
}

function firstSentence(lines: string[]): string {
  const isProse = (text = ''): boolean => /\p{L}/u.test(text) && !/^\s*(@(?!brief)|eslint-|biome-|:nodoc:)/.test(text);
  const index = lines.findIndex(isProse);
  const sentence = firstLineOf(lines[index]?.trim() ?? '', 200).replace(/(?<=\w\.) +[A-Z].*/, '');
  return isProse(lines[index + 1]) && !/[.!?…]$/.test(sentence) ? `${sentence}…` : sentence;
}
