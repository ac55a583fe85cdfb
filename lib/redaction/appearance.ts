/** What a name or a value looks like on its own. `verdict.ts` weighs that against where it stands. */

/**
 * A `password` may be any word that a person thought of. A `secret` is a key or token, usually generated.
 * A `vague` name, such as `key` or `auth`, counts only beside a value that looks generated.
 */
export type Kind = 'password' | 'secret' | 'vague';

/** Every name that has a kind holds one of these. */
export const NAME_CLUES = 'pass pw psk secret token cred key auth cookie sig salt pin _pat'.split(' ');

const PASSWORD =
  /(?:pass(?:word|wd|phrase|code)|pwd|(?<!by|com|sur|tres|over|under|multi)pass|^(?:root|db|bind|admin|user)?pw|^psk|masterauth)$/;
const SECRET = /(?:secret|token|credentials?|^creds|^authorization)$/;
const SECRET_KEY =
  /(?:api|access|(?:^|storage)account|private|secret|signing|encryption|master|license|subscription|auth|jwt|hmac|shared)key$/;
const VAGUE = /^(?:\w*key|auth|cookie|sig|signature|pat|salt|pin|secrets|passwords)$/;

/** `DB_PASSWORD_PROD` is still a password. */
const QUALIFIER = /^(?:\d+|v|prod|production|dev|staging|test|local|base|value|str|string|plain|hex|confirmation)$/;
/** `TOKEN_URL` is about a token, and is not one. */
const PROPERTY =
  /^(?:ur[il]|endpoint|file|path|dir|name|id|type|len|length|size|count|limit|ttl|method|alg|enc|algorithm|header|field|prefix|pattern|regex|version|ref|arn|at|in|expiry|expiration|timeout|usage|stdin|fd|env|class|error|format)s?$/;
/** Keys and tokens of data structures, parsers and pagination. */
const HARMLESS =
  /\b(?:(?:public|pub|sort|primary|foreign|partition|cache|idempotency|object|row) key|(?:page|cancellation|[be]os|pad|unk|max) token)$/;

export function kindOf(name: string): Kind | undefined {
  const words = wordsOf(name);
  while (QUALIFIER.test(words.at(-1) ?? '')) words.pop();
  const last = words.at(-1) ?? '';
  if (HARMLESS.test(words.join(' '))) return undefined;
  if (PASSWORD.test(last)) return 'password';
  if (SECRET.test(last) || SECRET_KEY.test(words.join(''))) return 'secret';
  if (VAGUE.test(last)) return 'vague';
  if (PROPERTY.test(last)) return undefined;
  const ownWords = wordsOf(name.slice(name.lastIndexOf('.') + 1));
  return ownWords.some((word) => /^(?:password|secret|token|key)$/.test(word)) ? 'vague' : undefined;
}

/** Whether a field of a record is masked whatever it holds. */
export function isSecretField(name: string): boolean {
  const lower = name.toLowerCase();
  // Our own records are full of `key`, and should not pay for the patterns.
  if (lower === 'key' || !hasAny(lower, FIELD_CLUES)) return false;
  const kind = kindOf(name.slice(-100));
  return kind === 'password' || kind === 'secret' || lower === 'cookie' || lower === 'set-cookie';
}

const FIELD_CLUES = ['pass', 'pw', 'secret', 'token', 'cred', 'key', 'authorization', 'cookie'];

/** `dbPassword2` and `DB_PASSWORD_2` both give db, password and 2. */
function wordsOf(name: string): string[] {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? [];
  return words.map((word) => word.toLowerCase());
}

/** The cheap test before a pattern. V8 compiles a pattern at its first use, which costs more than a hook's own work. */
export function hasAny(text: string, clues: string[]): boolean {
  return clues.some((clue) => text.includes(clue));
}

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

/**
 * Words that often follow a label and are nobody's password. Spelt out as text, because a set costs time to build and is
 * rarely needed.
 */
const ORDINARY = `
a an the this that these those it its my our your their his her any all some each every both one two same other another
and or but not nor if so as at by for from in into of on to via with without per then than when where which what how why
is are was were be been has have had do does did can will would should must may just only also still now always never
again here there too very already instead later first last next once before after below above inside
new old empty blank wrong right correct incorrect valid invalid weak strong short long safe unsafe secure insecure fine
good bad ok okay optional mandatory present absent unknown unique secret private public plain plaintext cleartext clear
required expired hashed encrypted missing changed stored saved masked hidden set unset reset sent shown given known kept
broken gone lost stale ready random visible sensitive different necessary enabled disabled default auto read write
flag flags option options argument arguments parameter param params field fields input inputs prompt form page screen
file files path value values data text name type header body payload result response request config settings env
variable column entry item user users account email login logout auth flow manager policy rules hash length strength
check change recovery support grant mode store storage vault keychain keyring stdin bcrypt scrypt provider
await async yield return function lambda typeof require import self super raw arg args val res req resp ctx tok pwd pw
password passwords pass token tokens key keys credentials jwt id code command client server cached candidate combo combos combination pair verified works fails needs uses
`;

const ORDINARY_ENDING = /^[a-z-]{3,}(?:ed|ing|[bdeltsu]ly|tion|sion|ment|able|ible|less|ness|ity|ive|ory)$/;

const TYPE =
  /^&?(?:str|string|text|bytes?|char|varchar|bool|boolean|int|integer|number|float|long|any|unknown|never|void|object|dict|list|symbol|buffer|date|uuid|[uif]\d{1,3}|u?int\d{1,2}(?:array)?)(?:\[\]?)?[?!]?$/i;

let ordinaryWords: Set<string> | undefined;

/** `byEnding` also counts words that end as English participles and abstract nouns do. */
export function isOrdinaryWord(word: string, { byEnding = true } = {}): boolean {
  ordinaryWords ??= new Set(ORDINARY.trim().split(/\s/));
  const lower = word.toLowerCase();
  return ordinaryWords.has(lower) || (byEnding && ORDINARY_ENDING.test(lower));
}

export function isTypeName(word: string): boolean {
  return TYPE.test(word);
}
