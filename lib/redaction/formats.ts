/** Secrets whose place in a URL, a header, an SQL statement or a well-known call gives them away. */
import { type Kind, kindOf } from './names.ts';
import { secretAt } from './read-value.ts';
import { hasAny, type Span } from './spans.ts';
import type { Setting } from './verdict.ts';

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

const ADDRESSES: Format[] = [
  // Digits and a slash after the colon are a port and a path.
  { clues: ['@'], lead: /:\/\/[^\s/:"'[]{0,100}:(?!\d{1,5}[/?#,)]|\$\{?\w{1,40}\}?\/)/g, shape: BEFORE_HOST },
  { clues: ['@'], lead: /:\/\/(?=\w{20,200}(?::x-oauth-basic|:)?@)/g, shape: /\w+/y },
  { clues: ['@tcp(', '@unix('], lead: /(?<![^\s"'`=])[\w.-]{1,40}:/g, shape: /[^\s"'`]{1,200}(?=@(?:tcp|unix)\()/y },
  { clues: ['jdbc:oracle'], lead: /jdbc:oracle:\w{1,8}:\w{1,40}\//g, shape: /[^\s"'`]{1,200}(?=@)/y },
  // .pgpass
  { clues: [':5432:'], lead: /:5432:[\w*-]{1,64}:[\w*@.-]{1,64}:/g },
];

const HEADERS: Format[] = [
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

const SQL: Format[] = [
  { clues: ['identified '], lead: /\bidentified (?:with \w{1,40} )?(?:by|as) (?:password )?(?=\\?["'])/gi },
  {
    clues: ['identified by'],
    lead: /\b(?:user|grant|role) [^\n;]{1,100}? identified by (?!password )(?=\w{1,60}(?:;|$)|\S{0,60}\d)/gim,
  },
  { clues: ['identified by'], lead: /IDENTIFIED BY (?!PASSWORD|RANDOM)/g },
  { clues: ['password'], lead: /\bpassword(?: for \S{1,100} ?= ?| )(?=[NE]?'[^\s'])/gi, setting: 'code' },
  { clues: ['pragma'], lead: /\bpragma (?:re)?key ?= ?/gi, setting: 'code' },
];

const CALLS: Format[] = [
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

const PROSE: Format[] = [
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

const FORMATS = [ADDRESSES, HEADERS, SQL, CALLS, PROSE].flat();

export function findInFormats(text: string, lower: string): Span[] {
  const spans = FORMATS.flatMap((format) => (hasAny(lower, format.clues) ? findFormat(text, format) : []));
  return lower.includes('insert into') ? spans.concat(findInserted(text)) : spans;
}

function findFormat(text: string, { lead, setting = 'literal', kind = 'password', shape }: Format): Span[] {
  const spans: Span[] = [];
  while (lead.test(text)) {
    const span = secretAt(text, lead.lastIndex, { setting, kind }, shape);
    if (!span) continue;
    spans.push(span);
    lead.lastIndex = span.end;
  }
  return spans;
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
