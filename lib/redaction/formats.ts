/** Secrets that need no label: a prefix gives them away, or their place in a URL, a header, SQL or a well-known call. */
import { hasAny, type Kind, kindOf } from './appearance.ts';
import { findAfter, matchAt, type Setting, type Span, secretAt } from './verdict.ts';

interface Token {
  prefixes: string[];
  rest: RegExp;
  /** The prefix is an address, and worth keeping. */
  keepsPrefix?: boolean;
}

const TOKENS: Token[] = [
  { prefixes: ['sk-'], rest: /(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}/y }, // Anthropic (keys and OAuth), OpenAI, OpenRouter
  { prefixes: ['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_', 'whsec_'], rest: /\w{10,}/y }, // Stripe
  { prefixes: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'], rest: /\w{20,}/y },
  { prefixes: ['glpat-', 'glrt-', 'gldt-', 'glptt-'], rest: /[\w.-]{16,}/y }, // GitLab
  { prefixes: ['xox', 'xapp'], rest: /[a-z]?-[\w-]{10,}/y }, // Slack
  { prefixes: ['AKIA', 'ASIA'], rest: /[A-Z\d]{16}/y }, // AWS
  { prefixes: ['AIza'], rest: /[\w-]{30,}/y }, // Google
  { prefixes: ['ya29.', 'GOCSPX-'], rest: /[\w.-]{20,}/y }, // Google OAuth
  { prefixes: ['npm_', 'hf_', 'gsk_', 'r8_', 'dop_v1_', 'lin_api_', 'sbp_', 'ntn_'], rest: /[A-Za-z\d]{30,}/y },
  { prefixes: ['shpat_', 'shpss_', 'shpca_'], rest: /[A-Za-z\d]{30,}/y }, // Shopify
  { prefixes: ['pypi-', 'xai-'], rest: /[\w-]{40,}/y },
  { prefixes: ['SG.'], rest: /[\w-]{16,100}\.[\w-]{16,}/y }, // SendGrid
  { prefixes: ['hvs.', 'hvb.'], rest: /[\w-]{24,}/y }, // Vault
  { prefixes: ['AGE-SECRET-KEY-'], rest: /\w{20,}/y },
  { prefixes: ['eyJ'], rest: /[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*/y }, // JWT
  { prefixes: [':AA'], rest: /(?<=\d{8}:AA)[\w-]{30,}/y }, // Telegram
  {
    prefixes: ['hooks.slack.com/services/', 'discord.com/api/webhooks/', 'discordapp.com/api/webhooks/'],
    rest: /[\w/-]{16,}/y,
    keepsPrefix: true,
  },
  {
    prefixes: ['-----BEGIN '],
    rest: /[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{0,50}-----|$)/y,
  },
];

const SHORTEST_TOKEN = 14;

export function findTokens(text: string): Span[] {
  const spans: Span[] = [];
  if (text.length < SHORTEST_TOKEN) return spans;
  for (const token of TOKENS) {
    for (const prefix of token.prefixes) {
      let index = text.indexOf(prefix);
      while (index >= 0) {
        const span = tokenAt(text, index, prefix, token);
        if (span) spans.push(span);
        index = text.indexOf(prefix, span?.end ?? index + prefix.length);
      }
    }
  }
  return spans;
}

function tokenAt(text: string, index: number, prefix: string, { rest, keepsPrefix }: Token): Span | undefined {
  if (isInsideWord(text, index)) return undefined;
  const afterPrefix = index + prefix.length;
  const found = matchAt(rest, text, afterPrefix);
  if (!found) return undefined;
  return { start: keepsPrefix ? afterPrefix : index, end: afterPrefix + found.length };
}

/** As `sk-` is in `task-list`. The `n` of a written `\n`, as in the argument of printf, is no part of a word. */
function isInsideWord(text: string, index: number): boolean {
  return isWordCharacter(text[index]) && isWordCharacter(text[index - 1]) && text[index - 2] !== '\\';
}

function isWordCharacter(character = ''): boolean {
  const lower = character.toLowerCase();
  return (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') || lower === '_';
}

interface Format {
  /** In lower case. The pattern is not compiled until the text holds one of them. */
  clues: string[];
  /** Ends where the secret starts. */
  lead: RegExp;
  /** `literal` unless given. */
  setting?: Setting;
  /** `password` unless given. */
  kind?: Kind;
  /** How far a value without quotes reaches, where that is not to the next space. */
  shape?: RegExp;
}

/** A password may hold `@` and `/`, so it reaches to the last `@` before the host. */
const BEFORE_HOST = /[^\s"'`]{1,300}?(?=@[^\s@"'`?,]{1,200}(?:[\s"'`?,]|$)|@[\w-]{1,60}\.[\w.:-]{1,100}\/)/y;

const inAddresses = (): Format[] => [
  // Digits and a slash after the colon are a port and a path.
  { clues: ['@'], lead: /:\/\/[^\s/:"'[]{0,100}:(?!\d{1,5}[/?#,)]|\$\{?\w{1,40}\}?\/)/g, shape: BEFORE_HOST },
  { clues: ['@'], lead: /:\/\/(?=\w{20,200}(?::x-oauth-basic|:)?@)/g, shape: /\w+/y },
  { clues: ['@tcp(', '@unix('], lead: /(?<![^\s"'`=])[\w.-]{1,40}:/g, shape: /[^\s"'`]{1,200}(?=@(?:tcp|unix)\()/y },
  { clues: ['jdbc:oracle'], lead: /jdbc:oracle:\w{1,8}:\w{1,40}\//g, shape: /[^\s"'`]{1,200}(?=@)/y },
  // .pgpass
  { clues: [':5432:'], lead: /:5432:[\w*-]{1,64}:[\w*@.-]{1,64}:/g },
];

const inHeaders = (): Format[] => [
  {
    clues: ['authorization'],
    lead: /authorization\\?["']?\]?[ \t]{0,4}(?:=>|[:=,]| (?=["']))[ \t]{0,4}\\?["'`]?(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth|ssws|splunk) +(?!["']|\w{1,40}=["'])/gi,
    kind: 'secret',
    shape: /[\w.~+/=:|-]{4,}/y,
  },
  { clues: ['bearer '], lead: /\bbearer (?=\S{12})/gi, setting: 'statement', kind: 'secret' },
  {
    clues: ['cookie'],
    lead: /\bcookie\\?["']?(?:: ?| ?= ?(?=["']))(?=\\?["']?(?!(?:samesite|max-age|path|domain|expires)=)[\w.-]{1,80}=[^\s;"'])/gi,
    shape: /[^\n"'`]+(?<!\\)/y,
  },
];

const inSql = (): Format[] => [
  { clues: ['identified '], lead: /\bidentified (?:with \w{1,40} )?(?:by|as) (?:password )?(?=\\?["'])/gi },
  {
    clues: ['identified by'],
    lead: /\b(?:user|grant|role) [^\n;]{1,100}? identified by (?!password )(?=\w{1,60}(?:;|$)|\S{0,60}\d)/gim,
  },
  { clues: ['identified by'], lead: /IDENTIFIED BY (?!PASSWORD|RANDOM)/g },
  { clues: ['password'], lead: /\bpassword(?: for \S{1,100} ?= ?| )(?=[NE]?'[^\s'])/gi, setting: 'code' },
  { clues: ['pragma'], lead: /\bpragma (?:re)?key ?= ?/gi, setting: 'code' },
];

const inCalls = (): Format[] => [
  // PHP's third argument
  {
    clues: ['mysql', 'pdo('],
    lead: /\b(?:mysqli?_connect|new mysqli|new PDO)\((?:[^\n,()]{1,100}, ?){2}/g,
    setting: 'code',
  },
  // user, password = "me", "x"
  { clues: ['password ='], lead: /\w, \w{0,20}password = ["'][^\n"']{1,80}["'], /gi, setting: 'code' },
  // The last of a user and a password:  login("me", "x"),  auth=("me", "x"),  getConnection(url, "me", "x")
  {
    clues: ['auth', 'login', 'credential', 'connect', 'signin'],
    lead: /(?:auth(?:enticate|entication)?|login|signin|credentials?|getconnection) ?(?:= ?)?\((?:[^\n,()]{1,100}, ?){1,2}(?=["'][^\n"']{1,100}["'](?:\)|\.toCharArray))/gi,
    setting: 'code',
  },
  {
    clues: ['jwt.'],
    lead: /\bjwt\.(?:sign|verify|encode|decode)\((?:\{[^\n}]{0,200}\}|[\w.]{1,60}), ?/gi,
    setting: 'code',
  },
  { clues: ['createhmac'], lead: /\bcreateHmac\(["']\w{1,10}["'], ?/g, setting: 'code' },
  { clues: ['bcrypt.'], lead: /\bbcrypt\.(?:hash|compare|checkpw)\w{0,4}\(/g, setting: 'code' },
];

const inProse = (): Format[] => [
  // use x as the password
  {
    clues: ['password'],
    lead: /\b(?:use|using|with|enter|try|type) (?=\S{4,80} (?:as|for) (?:the |your |my |a )?(?:\w{1,20} )?password)/gi,
    setting: 'statement',
  },
  // credentials are admin / x
  { clues: ['cred'], lead: /\bcred(?:ential)?s(?::| are| is)? [\w@.-]{1,40}(?: \/ |[:/](?!\/))/gi, setting: 'mention' },
  // log in as admin / x
  {
    clues: ['login', 'log in', 'sign in'],
    lead: /\b(?:log ?in|sign in)(?: as| with| is|:) [\w@.-]{1,60} ?\/ ?/gi,
    setting: 'mention',
  },
];

/** Built at first use, because V8 parses each pattern when it is created. */
let formats: Format[] | undefined;

export function findInFormats(text: string, lower: string): Span[] {
  formats ??= [inAddresses, inHeaders, inSql, inCalls, inProse].flatMap((build) => build());
  const spans = formats.filter(({ clues }) => hasAny(lower, clues)).flatMap((format) => findFormat(text, format));
  return lower.includes('insert into') ? spans.concat(findInserted(text)) : spans;
}

function findFormat(text: string, { lead, setting = 'literal', kind = 'password', shape }: Format): Span[] {
  return findAfter(text, lead, (end) => secretAt(text, end, { setting, kind }, shape));
}

const INSERT = /\binsert into \S{1,80} ?\(([^()]{1,300})\)\s{0,20}values\s{0,20}\(/gi;
const CELL = /\s{0,20}(?:'[^'\n]{0,300}'|[^,'()\n]{1,100}(?:\([^()\n]{0,100}\))?)\s{0,20},\s{0,20}/y;

/** In `INSERT INTO t (name, password) VALUES ('me', 'x')`, the column names the value. */
function findInserted(text: string): Span[] {
  const spans: Span[] = [];
  for (const insert of text.matchAll(INSERT)) {
    CELL.lastIndex = insert.index + insert[0].length;
    for (const name of (insert[1] ?? '').split(',')) {
      const kind = kindOf(name);
      const span = kind && secretAt(text, CELL.lastIndex, { setting: 'code', kind });
      if (span) spans.push(span);
      if (!CELL.test(text)) break;
    }
  }
  return spans;
}
