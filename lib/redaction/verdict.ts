/** The one place that decides how far a value reaches, and whether it is a secret or is code, a type or prose. */
import {
  isExpression,
  isLocation,
  isMessage,
  isOrdinaryWord,
  isPlaceholder,
  isReference,
  isTerm,
  isTypeName,
  isVariableName,
  isVersion,
  type Kind,
  kindOf,
  looksChosen,
  looksGenerated,
} from './appearance.ts';

export const MASK = '[REDACTED]';

/** Every family reports where its secrets lie in the same text, and they are masked together. */
export interface Span {
  start: number;
  end: number;
}

/**
 * How a word without quotes reads where it stands.
 * - `literal`: as itself, as in a command, a URL or XML.
 * - `pair`: after `name:` or `name =`, which configuration, code and prose all use.
 * - `code`: as a variable.
 * - `statement`: in a sentence that announces a value, such as "the password is".
 * - `mention`: in a sentence that only names a secret, such as "the password".
 */
export type Setting = 'literal' | 'pair' | 'code' | 'statement' | 'mention';

export interface Place {
  setting: Setting;
  kind: Kind;
  name?: string;
}

interface Candidate extends Place {
  text: string;
  /** The quote that opens it, or nothing. */
  quote: string;
  /** The rest of its line, on each side. */
  before: string;
  after: string;
}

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

/** Tries `secretAfter` at each match of the global pattern `lead`, and goes on behind each secret that it gives. */
export function findAfter(
  text: string,
  lead: RegExp,
  secretAfter: (end: number, found: RegExpExecArray) => Span | undefined,
): Span[] {
  const spans: Span[] = [];
  for (let found = lead.exec(text); found; found = lead.exec(text)) {
    const span = secretAfter(lead.lastIndex, found);
    if (!span) continue;
    spans.push(span);
    lead.lastIndex = span.end;
  }
  return spans;
}

export function lineBefore(text: string, index: number): string {
  const window = text.slice(Math.max(0, index - WINDOW), index);
  return window.slice(window.lastIndexOf('\n') + 1);
}

/** What a sticky pattern matches exactly at `index`. */
export function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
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

function isValue(candidate: Candidate): boolean {
  const { text, kind, setting, quote } = candidate;
  if (text === '' || isMasked(text)) return false;
  if (setting === 'code' && !quote) return false;
  // A mask must not shield what is joined to it.
  if (text.startsWith(MASK)) return true;
  if (isReference(text, quote) || isPlaceholder(text) || isLocation(text) || repeatsName(candidate)) return false;
  if (isVersion(text)) return false;
  if (kind === 'vague') return looksGenerated(text) && (quote !== '' || !isExpression(text));
  if (setting === 'statement' || setting === 'mention') return isValueInProse(candidate);
  if (quote) return isValueInQuotes(candidate);
  return setting === 'literal' ? isLiteralValue(candidate) : isValueInPair(candidate);
}

/** Nothing but a mask and punctuation. The mask's last bracket may have been taken for punctuation itself. */
function isMasked(text: string): boolean {
  const opening = MASK.slice(0, -1);
  return text.startsWith(opening) && !/^\] ?\w/.test(text.slice(opening.length));
}

/** `token=token`, or `ACCESS_TOKEN = "access_token"`. `DB_PASSWORD=password` is a poor password, but it is one. */
function repeatsName({ text, name, setting }: Candidate): boolean {
  if (!name || setting === 'literal') return false;
  const squeeze = (words: string): string => words.toLowerCase().replace(/[\s_.:-]/g, '');
  return squeeze(name).endsWith(squeeze(text)) && kindOf(text) !== undefined;
}

function isValueInQuotes({ text, kind, after }: Candidate): boolean {
  const isPrefix = /^["'] ?\+/.test(after) && text.length < 8;
  // A word in quotes that opens a sentence:  token: 'type' field is missing
  const isSubject = isOrdinaryWord(text, { byEnding: false }) && /^["'`] [a-z]+ [a-z]/.test(after);
  const isKindOfToken = kind === 'secret' && /^(?:access|refresh|id|auth|csrf|session)[_-]?token$/i.test(text);
  return !isMessage(text) && !isPrefix && !isSubject && !isKindOfToken;
}

function isLiteralValue({ text, before, after }: Candidate): boolean {
  const isFlagOrRedirection = before.endsWith(' ') && /^--?[a-z]|^\d?[<>]/i.test(text);
  const isCall = /^[a-z_][\w.]*[([]$/i.test(text) || /^(?:process\.env|os\.environ)\b/.test(text);
  // "Add a --password flag" has the form of a command.
  const isInSentence = before.endsWith(' ') && !after.startsWith(' -') && isOrdinaryWord(text, { byEnding: false });
  const isMount = /^(?:id|type|src)=/.test(text); // docker build --secret id=npm
  return !isFlagOrRedirection && !isCall && !isInSentence && !isMount;
}

function isValueInPair(candidate: Candidate): boolean {
  const { text, before } = candidate;
  if (isExpression(text) || isTypeName(text) || isTerm(text)) return false;
  const isParserError = /\b(?:(?:un)?expected|invalid|unknown|illegal) token: $/i.test(before);
  if (isParserError) return looksGenerated(text);
  if (isInCode(candidate)) return looksChosen(text) && !isNumberOrVariable(text);
  if (isVariableName(text)) return isNameAsValue(candidate);
  return looksChosen(text) || isWordAsValue(candidate);
}

/** `3600`, `token2` and `secret!` are code, and `hunter2` is not. */
function isNumberOrVariable(text: string): boolean {
  if (/^(?:\d+|[a-z_]+[!?]|[a-z]{1,3}\d)$/i.test(text)) return true;
  const stem = text.replace(/\d$/, '');
  return isVariableName(stem) || isOrdinaryWord(stem);
}

/** `password: MySecretWord` is configuration, and `password = new_password` and `token: AccessToken` are code. */
function isNameAsValue(candidate: Candidate): boolean {
  const { text, before, kind, name = '' } = candidate;
  if (!hasLineToItself(candidate)) return false;
  const isHomemade = /^(?:my|super|top)_?(?!password$|token$)[a-z]/i.test(text) && /secret|pass/i.test(text);
  if (isHomemade) return true;
  if (before.endsWith(' = ')) return false;
  if (name === name.toUpperCase()) return true;
  return kind === 'password' && kindOf(text) === undefined && !/^[A-Z_]+$|(?:Str|String|Field|Hash|Input)$/.test(text);
}

/** A plain word, where only its surroundings can tell. */
function isWordAsValue(candidate: Candidate): boolean {
  const { text, before, after, kind, name = '' } = candidate;
  if (isOrdinaryWord(text, { byEnding: false })) return false;
  if (/\S=$/.test(before)) return true;
  if (hasLineToItself(candidate)) {
    const isLocalVariable = /^\s.* = $/.test(before);
    const isClass = /^[A-Z][A-Za-z]*$/.test(text);
    return kind === 'password' || !(isLocalVariable || isClass);
  }
  const endsThere = /^(?:[.)]?\s*$|["'`]|, |\s+[\w-]+[:=]|\s+[(|/])/.test(after);
  const isTechnicalName = /[_-]/.test(name);
  return endsThere && !isOrdinaryWord(text) && (kind === 'password' || isTechnicalName);
}

/** The line declares something, stands inside brackets, or goes on as a statement does. */
function isInCode({ before, after }: Candidate): boolean {
  if (/;[\w ]+=$/.test(before)) return false; // A connection string
  const declares = /\b(?:const|let|var|val|return|if|while)\b.* = $|(?:\bself\.|\bthis\.|[@$])\w+ ?= ?$|:= ?$/;
  const isInBrackets = /(?:\w\(|\{)[^)}"'`]*$/.test(before);
  const goesOn = /^(?:[,;]\s*(?:$|\/\/|#)|\}|\)[,;:]|\s+(?:[=?+{]|or |if |as ))/.test(after);
  const hasOperator = before.endsWith(' ') && /^ (?:\||&&)/.test(after) && !before.includes('|');
  return declares.test(before) || isInBrackets || goesOn || hasOperator;
}

/** Allows for a list mark, a comment, and the line numbers that grep and the Read tool put in front. */
function hasLineToItself({ before, after }: Candidate): boolean {
  const startsLine = /^(?:\S*\d[:→\t])?[\s#>+-]*["']?\w[\w.-]*["']?\s*[:=]\s*$|\\n\s*[\w.-]+: $/.test(before);
  return startsLine && /^\s*(?:$|#|\\n)/.test(after);
}

function isValueInProse(candidate: Candidate): boolean {
  const { text, quote, kind, setting } = candidate;
  if (isMessage(text) || isTypeName(text) || isTerm(text)) return false;
  const isAnnounced = setting === 'statement';
  // Backticks mark code, and other quotes mark the very words.
  const isCited = quote !== '' && quote !== '`';
  const mayBeWords = kind === 'password' || (isAnnounced && text.length >= 8 && !isVariableName(text));
  if (isCited && mayBeWords && !isOrdinaryWord(text)) return true;
  if (isExpression(text)) return false;
  if (isVariableName(text)) return isAnnounced && kind === 'password' && !quote && kindOf(text) === undefined;

  if (isOrdinaryWord(text.replace(/!$/, ''))) return false;
  return kind === 'password' ? isPasswordInProse(candidate, isAnnounced) : isKeyInProse(text, isAnnounced);
}

function isKeyInProse(text: string, isAnnounced: boolean): boolean {
  const mixesDigitsIn = /\d/.test(text) && /[a-z]/i.test(text) && !/[/:]/.test(text);
  return looksGenerated(text) || (mixesDigitsIn && text.length >= (isAnnounced ? 6 : 10));
}

function isPasswordInProse({ text, quote, after }: Candidate, isAnnounced: boolean): boolean {
  if (looksChosen(text)) return text.length >= (isAnnounced ? 4 : 6);
  if (!isAnnounced || !/^[A-Za-z\xc0-\u1fff-]{4,}$/.test(text)) return false;
  const endsClause =
    /^(?:[.,;!)"']|\s*$|\s+(?:and|but|for|on|to|if|so|by|as|in|at|when|then|until|now|please|[(—-])(?!\w))/;
  return quote !== '' || endsClause.test(after);
}
