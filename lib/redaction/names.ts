/** What a name says about its value. */
import { hasAny } from './spans.ts';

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
export function wordsOf(name: string): string[] {
  const words = name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? [];
  return words.map((word) => word.toLowerCase());
}
