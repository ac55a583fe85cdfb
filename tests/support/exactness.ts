/** Holds an outline's text against the source, by a route of its own: the parser's leaves. */
import { parseSource } from '../../lib/features/syntax/parse.ts';
import { symbolsOf } from '../../lib/features/syntax/symbols.ts';

const dense = (text) => text.replace(/\s/g, '');
const LITERALS = /^(string|template_string|regex|char(acter)?_literal|rune_literal|\w*string_literal|encapsed_string)$/;

/** The number of rows, and a line for each that alters a literal, has text that the source lacks, or hides a cut. */
export function inexactRows(file, source) {
  const parsed = parseSource(file, source);
  const literals = [];
  const characters = source.split('');
  const visit = (node) => {
    const { start, end } = node.range();
    if (/comment$/.test(node.kind())) return characters.fill(' ', start.index, end.index);
    if (node.isNamed() && LITERALS.test(node.kind())) literals.push({ line: start.line + 1, text: node.text() });
    else node.children().forEach(visit);
  };
  visit(parsed.root);
  const code = characters
    .map((each, index) => (source[index] === '\n' ? '\n' : each))
    .join('')
    .split('\n');

  const symbols = symbolsOf(parsed);
  const faults = symbols.flatMap(({ signature, doc, start, end, kind }) => {
    const whole = dense(code.slice(start - 1, end).join(''));
    const own = literals.filter(({ line }) => start <= line && line <= end).map(({ text }) => text);
    const isShown = (text) => dense(signature).includes(dense(text));
    const isExact = (text) => own.some((twin) => dense(twin) === dense(text) && signature.includes(twin));
    const lastLine = dense(code[end - 1]).replace(/[;,]$/, '');
    const endsWell = end === start || signature.includes('…') || dense(signature).includes(lastLine.slice(0, 1));
    const fault = [
      own.some((text) => isShown(text) && !isExact(text)) && 'alters a literal',
      signature.split('…').some((piece) => !whole.includes(dense(piece))) && 'is not in the source',
      !source.includes(doc.replace(/…$/, '')) && 'has a doc line that is not in the source',
      kind === 'value' && !endsWell && 'hides a cut',
    ].find(Boolean);
    return fault ? `${file}:${start} ${fault}: ${signature.slice(0, 200)}` : [];
  });
  return { rows: symbols.length, faults };
}
