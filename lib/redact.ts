/** Removes secrets from text before it is stored. Nothing inside the text can switch this off. */
import { abridge, printable } from './text.ts';
import { isFields } from './values.ts';

const MASK = '[REDACTED]';

/** Credentials that announce themselves. */
const TOKENS = [
  /\bsk-(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}/, // Anthropic (keys and OAuth), OpenAI, OpenRouter
  /\b(?:[sr]k_(?:live|test)|whsec)_\w{10,}/, // Stripe
  /\b(?:gh[pousr]|github_pat)_\w{20,}/,
  /\bgl(?:pat|rt|dt|ptt)-[\w.-]{16,}/, // GitLab
  /\b(?:xox[a-z]|xapp)-[\w-]{10,}/, // Slack
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}/, // AWS
  /\b(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})/, // Google
  /\b(?:npm|hf|gsk|r8|dop_v1|shp(?:at|ss|ca)|lin_api|sbp|ntn)_[A-Za-z0-9]{30,}/,
  /\b(?:pypi|xai)-[\w-]{40,}/,
  /\bSG\.[\w-]{16,}\.[\w-]{16,}/, // SendGrid
  /\bhv[sb]\.[\w-]{24,}/, // Vault
  /\bAGE-SECRET-KEY-\w{20,}/,
  /\b\d{8,10}:AA[\w-]{30,}/, // Telegram
  /\beyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*/, // JWT
  /(?<=hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{16,}/,
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/,
];
/** A token may also follow a written `\n`, as in the argument of printf. */
const ANY_TOKEN = new RegExp(
  TOKENS.map(({ source }) => source.replace(/^\\b/, String.raw`(?:\b|(?<=\\[nrt]))`)).join('|'),
  'g',
);

const SECRET_NAME =
  '(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd)|secret|(?<!(?:expected|invalid|unknown|illegal) )token|credentials?|(?:api|access|account|private|secret|signing|encryption|master|license)[_-]?key(?:_base)?)';
/** Not yet masked, and not just the name of a variable. */
const FRESH = String.raw`(?!\[REDACTED\]|"?\$[({]?[A-Z_]+[)}]?(?![^\s"&;]))`;
/** A quote with a space after it closes something, and opens no value. */
const VALUE = String.raw`${FRESH}(?:\\?"[^\s"][^"\n]{0,500}"|'[^\s'][^'\n]{0,500}'|["']?[^\s"';*](?:[^\s"'&;]|&(?!&|\w+=))*)`;
const IS_SECRET_NAME = new RegExp(`(?:${SECRET_NAME}|^authorization|^cookie)$`, 'i');

/** Values that their surroundings give away. The first group is kept. */
const LABELLED = [
  new RegExp(
    String.raw`(${SECRET_NAME}(?:\\?["'*\x60]){0,2}[ \t]{0,8}(?::=|=>|=(?![=>])|:(?![:=]))(?:\*\*)?[ \t]{0,8})${VALUE}`,
    'gi',
  ),
  new RegExp(String.raw`((?:(?:PASSWORD|SECRET|TOKEN|_KEY)(?:_[A-Z\d]{1,20}){0,3}|\bPASS)(?:=|: ))${VALUE}`, 'g'),
  new RegExp(
    String.raw`((?:--[\w-]{0,30}|\bset \w{0,30})${SECRET_NAME} +|\b(?:password|identified by) (?='))(?!-)${VALUE}`,
    'gi',
  ),
  new RegExp(String.raw`(<\w{0,20}${SECRET_NAME}>)[^<\s]{1,500}(?=</)`, 'gi'),
  /(\bauthorization\\?["']?\s{0,4}[:=]\s{0,4}\\?["']?(?:[a-z]{3,12} )?|\bbearer (?=\S{12}))(?!\w+ [[$])[\w.~+/=-]{6,}/gi,
  /(\bcookie: ?)[^\n"']+/gi,
  /(:\/\/[^\s/:@]{0,100}:|:\/\/(?=\w{20,200}@))[^\s/]{1,200}(?=@)/g,
  /(\bcurl\b[^\n|;]{0,300}? (?:-u ?|--user[ =])["']?[^\s:]{1,100}:)[^\s"']+/g,
  /(\b(?:mysql\w{0,8}|mariadb)\b[^\n|;]{0,200}? -p|\b(?:sshpass|docker login[^\n|;]{0,200}?) -p ?)\S+/g,
  /(\b(?:password|passphrase|api key|token) is )(?=\S{0,60}\d)\S{6,}/gi,
];

/** Two cheap tests spare most text the patterns above, which take longer to compile than a log entry takes to write. */
const MAY_HOLD_TOKEN = /[\w./-]{15}|-----BEGIN/;
const HAS_LABEL = /pass|pwd|secret|token|cred|key|author|bearer|cookie|:\/\/|curl|mysql|maria|login|identified/i;

/** Colour codes go too: one that touches a secret would hide it from the patterns. */
export function redact(text: string): string {
  const plain = text.includes('\x1b') ? printable(text) : text;
  const masked = MAY_HOLD_TOKEN.test(plain) ? plain.replace(ANY_TOKEN, MASK) : plain;
  if (!HAS_LABEL.test(masked)) return masked;
  return LABELLED.reduce((result, pattern) => result.replace(pattern, `$1${MASK}`), masked);
}

/** Redacts every string in a JSON value, and only then shortens it: a token cut in half would not be recognised. */
export function redactDeep<Value>(value: Value, maxChars = Number.POSITIVE_INFINITY): Value {
  if (typeof value === 'string') return abridge(redact(value), maxChars) as Value;
  if (Array.isArray(value)) return value.map((item) => redactDeep(item, maxChars)) as Value;
  if (!isFields(value) || value instanceof Date) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key.length < 20 ? key : redact(key),
      typeof item === 'string' && IS_SECRET_NAME.test(key) ? MASK : redactDeep(item, maxChars),
    ]),
  ) as Value;
}
