/** The one place that decides whether what follows a label is a value, or is code, a type or prose. */
import {
  isExpression,
  isLocation,
  isMessage,
  isPlaceholder,
  isReference,
  isTerm,
  isVariableName,
  looksChosen,
  looksGenerated,
} from './appearance.ts';
import { type Kind, kindOf } from './names.ts';
import { MASK } from './spans.ts';
import { isOrdinaryWord, isTypeName } from './vocabulary.ts';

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

export interface Candidate extends Place {
  text: string;
  /** The quote that opens it, or nothing. */
  quote: string;
  /** The rest of its line, on each side. */
  before: string;
  after: string;
}

export function isValue(candidate: Candidate): boolean {
  const { text, kind, setting, quote } = candidate;
  // The mask's last bracket may have been taken for punctuation.
  if (text === '' || text.startsWith(MASK.slice(0, -1))) return false;
  if (setting === 'code' && !quote) return false;
  if (isReference(text, quote) || isPlaceholder(text) || isLocation(text) || repeatsName(candidate)) return false;
  if (kind === 'vague') return looksGenerated(text) && (quote !== '' || !isExpression(text));
  if (setting === 'statement' || setting === 'mention') return isValueInProse(candidate);
  if (quote) return isValueInQuotes(candidate);
  return setting === 'literal' ? isLiteralValue(candidate) : isValueInPair(candidate);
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
  const isFlagOrRedirection = /^--?[a-z]|^\d?[<>]/.test(text);
  const isCall = /^[a-z_][\w.]*[([]$/i.test(text) || /^(?:process\.env|os\.environ)\b/.test(text);
  // "Add a --password flag" has the form of a command.
  const isInSentence = before.endsWith(' ') && !after.startsWith(' -') && isOrdinaryWord(text, { byEnding: false });
  return !isFlagOrRedirection && !isCall && !isInSentence;
}

function isValueInPair(candidate: Candidate): boolean {
  const { text, before } = candidate;
  if (isExpression(text) || isTypeName(text) || isTerm(text)) return false;
  const isParserError = /\b(?:(?:un)?expected|invalid|unknown|illegal) token: $/i.test(before);
  if (isParserError || isInCode(candidate)) return looksChosen(text) && !/^[a-z_]+\d?[!?]?$|^\d+$/i.test(text);
  if (isVariableName(text)) return isNameAsValue(candidate);
  return looksChosen(text) || isWordAsValue(candidate);
}

/** `password: MySecretWord` is configuration, and `password = new_password` and `token: AccessToken` are code. */
function isNameAsValue(candidate: Candidate): boolean {
  const { text, before, kind, name = '' } = candidate;
  if (before.endsWith(' = ') || !hasLineToItself(candidate)) return false;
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
  const isInBrackets = /[({][^)}"'`]*$/.test(before);
  const goesOn = /^(?:[,;]\s*(?:$|\/\/|#)|[)}]|\s+(?:[=?+{]|or |if |as ))/.test(after);
  const hasOperator = before.endsWith(' ') && /^ (?:\||&&)/.test(after) && !before.includes('|');
  return declares.test(before) || isInBrackets || goesOn || hasOperator;
}

/** Allows for a list mark, a comment, and the line numbers that grep and the Read tool put in front. */
function hasLineToItself({ before, after }: Candidate): boolean {
  const startsLine = /^(?:\S*\d[:→\t])?[\s#>+-]*["']?\w[\w.-]*["']?\s*[:=]\s*$|\\n\s*[\w.-]+: $/.test(before);
  return startsLine && /^\s*(?:$|#|\\n)/.test(after);
}

function isValueInProse({ text, quote, kind, setting, after }: Candidate): boolean {
  if (isMessage(text) || isTypeName(text) || isTerm(text)) return false;
  const isAnnounced = setting === 'statement';
  // Backticks mark code, and other quotes mark the very words.
  const isCited = quote !== '' && quote !== '`';
  if (isCited && kind === 'password' && !isOrdinaryWord(text)) return true;
  if (isExpression(text)) return false;
  if (isVariableName(text)) return isAnnounced && kind === 'password' && !quote && kindOf(text) === undefined;

  if (isOrdinaryWord(text.replace(/!$/, ''))) return false;
  if (kind !== 'password') return looksGenerated(text) || (isAnnounced && text.length >= 6 && looksChosen(text));
  if (looksChosen(text)) return text.length >= (isAnnounced ? 4 : 6);
  if (!isAnnounced || !/^\p{L}[\p{L}-]{3,}$/u.test(text)) return false;
  const endsClause = /^(?:[.,;!)"']|\s*$|\s+(?:and|but|for|on|to|if|so|then|until|now|please|[(—-])(?!\w))/;
  return quote !== '' || endsClause.test(after);
}
