/** Finds where a value ends, once a family has found where it starts. */
import { matchAt, type Span } from './spans.ts';
import { isValue, type Place } from './verdict.ts';

/** How much of a value and of its line is weighed. The bound keeps the work linear. */
const WINDOW = 160;
/** Closes the sentence or the brackets around a value without quotes. */
const CLOSING_PUNCTUATION = /[.,:)\]}]{1,4}$/;
const MAX_PUNCTUATION = 4;

/** With the prefixes of Python, C#, SQL and the shell. A quote before a space, a comma or a `+ name` is a closing one. */
const OPENING_QUOTE = /(?:[bfruNE@$]|br|rb)?(?:"""|'''|\\{0,3}["'`]|[“‘])(?![\s,;)\]]|[+.][\w$.]{1,40}[+.)]["'\s;])/y;

/** Up to a space, a quote, a written `\n`, the next command, or the next `name=` of a list. */
const BARE = /(?:(?!&&\s|[&,][\w.-]{1,40}=|;(?![^\s=;"']{1,40}(?:[\s"']|$))|\\{1,3}[n"']|<\/)[^\s"'`]){1,160}/y;
const REST_OF_LONG_VALUE = /[^\s"'`\\]*/y;

/** The span of the value at `start`, if it is a secret. `shape` overrides how far a value without quotes reaches. */
export function secretAt(text: string, start: number, place: Place, shape?: RegExp): Span | undefined {
  const quoted = readQuoted(text, start);
  const span = quoted ?? readBare(text, start, shape);
  if (!span) return undefined;

  // Spreading `place` here would take V8 longer than the whole verdict does.
  const candidate = {
    setting: place.setting,
    kind: place.kind,
    name: place.name,
    text: text.slice(span.start, Math.min(span.end, span.start + WINDOW)),
    quote: quoted ? text.charAt(span.start - 1) : '',
    before: lineBefore(text, start),
    after: text.slice(span.end, span.end + WINDOW).split('\n', 1)[0] ?? '',
  };
  if (!isValue(candidate)) return undefined;
  const mayGoOn = !shape && span.end - span.start >= WINDOW - MAX_PUNCTUATION;
  if (mayGoOn) span.end += matchAt(REST_OF_LONG_VALUE, text, span.end)?.length ?? 0;
  return span;
}

export function lineBefore(text: string, index: number): string {
  const window = text.slice(Math.max(0, index - WINDOW), index);
  return window.slice(window.lastIndexOf('\n') + 1);
}

function readQuoted(text: string, index: number): Span | undefined {
  const opening = matchAt(OPENING_QUOTE, text, index);
  if (!opening) return undefined;
  const start = index + opening.length;
  const end = closingQuote(text, start, opening);
  // Text that was cut short may have lost its closing quote.
  return end === undefined ? readBare(text, start) : { start, end };
}

function closingQuote(text: string, start: number, opening: string): number | undefined {
  const quote = opening.slice(-1).replace('“', '”').replace('‘', '’');
  if (opening.endsWith(quote.repeat(3))) {
    const end = text.indexOf(quote.repeat(3), start);
    return end < 0 ? undefined : end;
  }
  const closing = opening.includes('\\') ? opening.slice(opening.indexOf('\\')) : quote;
  for (let index = start; index < text.length && text[index] !== '\n'; index++) {
    const isDoubled = text[index] === "'" && text[index + 1] === "'" && index > start; // SQL's escape
    if (isDoubled) index++;
    else if (text.startsWith(closing, index)) return index;
    else if (text.startsWith(opening, index)) return undefined;
    else if (text[index] === '\\') index++;
  }
  return undefined;
}

function readBare(text: string, start: number, shape?: RegExp): Span | undefined {
  const found = matchAt(shape ?? BARE, text, start) ?? '';
  const value = shape ? found : found.replace(CLOSING_PUNCTUATION, '');
  return value ? { start, end: start + value.length } : undefined;
}
