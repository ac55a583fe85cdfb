/** What a piece of text looks like on its own. `verdict.ts` weighs these against where it stands. */
import { wordsOf } from './names.ts';

const TEMPLATE = /\$\{|\$\(|\{\{|#\{|<%|\{[a-z_][a-z_.]{2,}[}[(]|^\{[\w.[\]'"()]*\}?$/;
const FORMAT_SLOT = /^%(?:\w+%$|[sdvq]\b|\(\w+\))/;
const SHELL_VARIABLE = /^\$(?:\d|[A-Z_][A-Z\d_]*)(?:$|[/:$\\])/;
const SCRIPT_VARIABLE = /^\$[A-Za-z_]+(?:$|->|[[.:])/;

/** `$VAR`, `${{ secrets.X }}`, `%VAR%`, `{name}`, `%s` and the like. */
export function isReference(text: string, quote: string): boolean {
  if (TEMPLATE.test(text) || FORMAT_SLOT.test(text) || SHELL_VARIABLE.test(text)) return true;
  // Single quotes expand nothing, so `'$ecret'` is a password.
  return quote !== "'" && SCRIPT_VARIABLE.test(text);
}

const BLANK_TO_FILL = /^<[\w .:/-]*>?$|^\[[a-z _-]*\]?$|^your[\s_-]|[\s_-]here$/i;
const ELIDED = /^[\s!-/:-@[-`{-~•—]+$|^xxx$|(?:\.\.\.|…|\*{3}|xxxx)$/i;
const KEYWORD = /^(?:true|false|null|nil|none|undefined|yes|no|on|off|include|omit|same-origin|bearer|basic|oauth) ?$/i;
const DUMMY = /^(?:test|dummy|fake|placeholder|redacted|todo|abcdef|xyz)$/i;
const CONSTANT = /^(?:[A-Z]+\d?_){0,5}(?:PASSWORD|TOKEN|SECRET|KEY|VALUE)$/;

export function isPlaceholder(text: string): boolean {
  return [BLANK_TO_FILL, ELIDED, KEYWORD, DUMMY, CONSTANT].some((pattern) => pattern.test(text));
}

/** Base64 may start with a slash too, but soon has a capital. */
const ADDRESS = /^(?:https?:\/\/|\.{1,2}\/|~\/|\/(?:[a-z._-]+|Users)(?:\/|$)|[A-Z]:\\)/;
const FILE_NAME = /^[\w./-]+\.(?:txt|json|pem|ya?ml|key|env|md|[jt]sx?|py|go)$/;

/** Says where the secret is. */
export function isLocation(text: string): boolean {
  return ADDRESS.test(text) || FILE_NAME.test(text);
}

/** `"Password is required"`, where `"purple rain falls"` is a passphrase. */
export function isMessage(text: string): boolean {
  if (!text.includes(' ')) return false;
  const isAboutSecrets = /^[A-Z]/.test(text) && /\b(?:password|token|secret|key|credentials)s?\b/i.test(text);
  return isAboutSecrets || /\b(?:required|invalid|incorrect|missing|must|cannot|too short|not match)\b|: $/i.test(text);
}

const OPENS_WITH_SYNTAX = /^(?:[[{(<>=|?/\\-]|[&*!@:]+[A-Za-z_]+$)/;
const CALL_OR_SUBSCRIPT = /^[&*!@:]*[A-Za-z_$][\w$]*(?:(?:[?!&]?\.|::|->)[\w$#]+)*[?!]?\.?[([<{]/;
const MEMBER = /^[&*!@]*[A-Za-z_$][\w$]*(?:(?:[?!&]?\.|::|->)[A-Za-z_$#][\w$]*)+[?!]?$/;
const BASE64 = /^[\w+/-]{16,}=*$/;

/** A call, a subscript, a member, a generic type, a collection or an operator. */
export function isExpression(text: string): boolean {
  if (OPENS_WITH_SYNTAX.test(text)) return !BASE64.test(text);
  if (CALL_OR_SUBSCRIPT.test(text)) return !isNoise(text);
  return MEMBER.test(text) && !/\d{3}$/.test(text) && !text.split('.').some(looksGenerated);
}

/** A generated password may hold a bracket, but then it goes on after the closing one, or starts unlike any name. */
function isNoise(text: string): boolean {
  if (/^\w+\(\w*\)\w+$/.test(text)) return true;
  const head = /^\w*/.exec(text)?.[0] ?? '';
  return /\d[A-Za-z]/.test(head) && !/[a-z]{3}/.test(head) && looksGenerated(text);
}

const PART_OF_NAME = /^(?:[a-z]*[aeiouy][a-z]*|db|pw|pwd|jwt|csrf|str|cfg)$/;

/** `client_secret`, `oauth2Token` or `DEFAULT_VALUE`: whole words, joined as programmers join them. */
export function isVariableName(text: string): boolean {
  if (!/^[A-Za-z_]\w*\??$/.test(text) || looksGenerated(text)) return false;
  const words = wordsOf(text.replace(/(?<=auth|sha|base|utf)\d+/gi, '_'));
  const joinsWords = words.length > 1 || text.startsWith('_');
  return joinsWords && words.every((word) => PART_OF_NAME.test(word));
}

/** A count, a size, a range, a version or a standard. */
const MEASURE = /^(?:\d{1,3}|~?\d[\d.,/]{0,6}(?:[kms%+h]|ms)|\d{1,3}[.,/-]\d{1,3}|\d{1,3}-[a-z]+)$/i;
const VERSION_RANGE = /^(?:[\^~]|[<>]?=|[<>])?\d{1,4}\.\d{1,4}\.[\dx]{1,4}(?:-[a-z]{1,10}\.?\d{0,3})?$/;
const STANDARD = /^(?:sha|aes|[hre]s|base|utf|oauth|argon|pbkdf|md|v)-?\d[\d.]{0,4}(?:id|-[a-z]+)?$/i;

/** What a dependency such as `jsonwebtoken` is set to. */
export const isVersion = (text: string): boolean => VERSION_RANGE.test(text);

export function isTerm(text: string): boolean {
  return MEASURE.test(text) || STANDARD.test(text);
}

/** Not a word of any language: it has a digit or a symbol, as password rules demand, or is generated. */
export function looksChosen(text: string): boolean {
  const withoutEmphasis = text.replace(/^\*{1,2}([a-z]+)\*{0,2}$/i, '$1');
  return /[\d!@#$%^&*+~=]/.test(withoutEmphasis) || looksGenerated(text);
}

/** Letters and digits, or capitals and small letters, alternate more often than in any name. */
export function looksGenerated(text: string): boolean {
  if (text.length < 8 || /\s/.test(text)) return false;
  if (/^[a-f\d]{12,}$/i.test(text)) return true;
  const digitChanges = text.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  const caseChanges = text.match(/[a-z](?=[A-Z])/g)?.length ?? 0;
  return digitChanges >= 3 || (caseChanges >= 3 && caseChanges * 4.5 > text.length);
}
