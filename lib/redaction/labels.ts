/** Values that a name gives away. Each name in the text is found once, and then each way to link it to a value is tried. */
import { type Kind, kindOf, NAME_CLUES } from './names.ts';
import { lineBefore, secretAt } from './read-value.ts';
import { hasAny, matchAt, type Span } from './spans.ts';
import type { Setting } from './verdict.ts';

interface Link {
  /** From the end of the name to the start of the value. */
  between: RegExp;
  setting: Setting;
  /** What the line must hold just before the name. */
  before?: RegExp;
  /** What the name itself must look like. */
  name?: RegExp;
  /** The one kind of name that it is for. */
  only?: Kind;
  /** How far a value without quotes reaches, where that is not to the next space. */
  shape?: RegExp;
}

const CONFIGURATION: Link[] = [
  // ;Password=two words;  and  ;PWD={a;b}
  {
    between: /=\{/y,
    before: /;$/,
    setting: 'literal',
    shape: /[^}\n]{1,200};[^}\n]{0,200}(?=\})|[^}\n]{0,200}\d[^}\n]{0,200}(?=\})/y,
  },
  { between: /=/y, before: /=[^;=]+;$/, setting: 'literal', shape: /[^;"'\n]{1,200}(?=;)/y },
  // ?token=x
  { between: /=(?!=)/y, before: /[^\s&][?&]$|^[?&]$/, setting: 'literal' },
  // DB_PASSWORD=x  and  --password=x
  { between: /=(?!=)/y, name: /^(?:[A-Z\d_]+|-.*)$/, before: /(?<![(,] ?)$/, setting: 'literal' },
  // ${DB_PASSWORD:-x}  and Spring's  ${db.password:x}
  { between: /(?::?[-=]|:(?![?+]))/y, before: /\$\{$/, setting: 'literal', shape: /[^}\n]{1,200}/y },
  // A YAML block:  password: |
  { between: /: [|>][+-]?\r?\n/y, setting: 'literal', shape: /( {1,40})\S.*(?:\r?\n\1.+){0,200}/y },
  // name: DB_PASSWORD, then value: x.  Also in JSON, XML attributes and HCL.
  {
    between: /\\?["']?,?\s{1,40}\\?["']?\w{0,12}value\\?["']? ?[:=] ?|\\?",\\?"\w{0,12}value\\?": ?/iy,
    before: /(?:name|key)\\?["']? ?[:=] ?\\?["']?(?:[\w/:-]{0,60}[/:])?$/i,
    setting: 'literal',
  },
  { between: /" \{[^{}]{0,200}?\bdefault *= */y, before: /variable "$/, setting: 'code' },
  // <password>x</password>,  <property name="password">x<  and  <key>Password</key><string>x<
  {
    between: /(?: [^<>\n]{0,80})?>(?:<!\[CDATA\[)?/y,
    before: /<(?:\w+:)?$/,
    setting: 'literal',
    shape: /[^<\n]{1,2000}?(?=(?:\]\]>)?<\/)/y,
  },
  {
    between: /">|<\/(?:key|name)>\s{0,40}<(?:string|value)>/y,
    before: /(?:name|key)(?:="|>)$/,
    setting: 'literal',
    shape: /[^<\n]{1,2000}(?=<\/)/y,
  },
  // A row of a Markdown table
  { between: /[`*]{0,2} {1,20}\| {1,20}/y, before: /\| [`*]{0,2}$/, setting: 'mention' },
  // .netrc, and files of directives such as redis.conf
  { between: / +/y, name: /^password$/, before: /\b(?:machine \S+|default) login \S+ $/, setting: 'literal' },
  {
    between: /[ \t]{1,20}(?=\S{1,200} ?\r?(?:\n|$))/y,
    name: /^[a-z_-]{5,}$/,
    before: /^\s*$/,
    only: 'password',
    setting: 'statement',
  },
];

const COMMANDS: Link[] = [
  // pulumi config set --secret NAME x
  { between: / [\w:.-]{1,60} (?!-)/y, name: /^--secret$/, before: /\bconfig set $/, setting: 'literal' },
  // --password x
  {
    between: / +(?:\\\n\s{0,20})?/y,
    name: /^--?(?!no-|ask-|with-|show-|use-)[a-z]/i,
    before: /(?:^|[\s"'`])$/,
    setting: 'literal',
  },
  // ["--password", "x"]
  { between: /["'], ?(?!["']-)(?![^\n]{0,80}\b(?:help|type|default|action)=)/y, name: /^--/, setting: 'code' },
  // config set NAME x,  ENV NAME x
  {
    between: /["']? +(?:(?:--body|--value|-b) +)?/y,
    before:
      /(?:\b(?:config|configure|secrets?|env|variables)[ :](?:set|add|put)|\bgit config|\bset(?= -)|\bsetx|\bsetenv|^\s*(?:ENV|ARG))(?: --?[\w-]+)* ["']?(?:\S*[:/])?$/i,
    setting: 'literal',
  },
  { between: / +/y, name: /_/, before: /\bset $/, setting: 'literal' },
  { between: /["']? [^\n|;]{0,80}?--value[ =]/y, before: /--name[ =]\S*$/, setting: 'literal' },
];

const CODE: Link[] = [
  // password: str = "x",  var password string = "x",  char secret[32] = "x",  Password { get; set; } = "x"
  {
    between:
      /(?:\??: ?[\w&'[\]<>|.?]{1,40}(?: [\w|]{1,20}){0,2}| (?:string|String|text|\{ get;[\w ;]{0,20}\}|As String)|\[\w{0,20}\]) ?:?= ?/y,
    setting: 'code',
  },
  // Any assignment or comparison, through a conversion or a fallback:  key = []byte("x"),  secret = env.S || "x"
  {
    between:
      /(?:\\?["'`])?\]? {0,20}(?:[=!]==?|\|\|=?|\?\?=?|\?=|<-|\?:|:?=>?|:) {0,20}(?:\r?\n\s{1,40}(?=["'][^"'\n]{1,200}["'](?! ?:)))?(?:(?:\[\]byte|(?:new )?(?:Secret)?Str(?:ing)?(?:::from|::new)?|Some|Buffer\.from|new TextEncoder\(\)\.encode|crypt|md5|PASSWORD)\()?/y,
    before: /(?<!typeof [\w.]{0,40}|\btype |\? ["']?|case ["']?)$/,
    setting: 'code',
  },
  { between: /["']?[\])]? (?:\|\||\?\?|\?:|or) |["']\) \{ /y, setting: 'code' },
  { between: / ?[:=] ?[\w.]{1,60}(?:[([]["'\w.]{1,60}[)\]])? (?:\|\||\?\?|or) /y, setting: 'code' },
  // setPassword("x"),  .password("x"),  password.equals("x")
  {
    between: /\(/y,
    name: /(?:^|\.)(?:(?:set|with|Set|With)\w+|password|secret|token|api_?[kK]ey|bearer_auth)$/,
    setting: 'code',
  },
  // put("password", "x"),  getenv("SECRET", "x"),  fill('#password', 'x')
  {
    between: /["'], ?(?:default ?= ?)?/y,
    before:
      /(?:set|put|add|append|env|get|fetch|define|fill|type|header|property|variable|default|item)\w{0,20}\( ?["']#?$/i,
    setting: 'code',
  },
  { between: /["'],[^\n]{0,80}?\bdefault=/y, name: /^--/, setting: 'code' },
  // getByLabel('Password').fill('x')
  { between: /["'\]]{1,3}\){1,2}\.(?:fill|type|send_?[kK]eys)\(/y, setting: 'code' },
  { between: /[ \t]+/y, before: /#define +$/, setting: 'code' },
];

const PAIRS: Link[] = [
  // A passphrase of several words, alone on its line
  {
    between: /(?:: | = )/y,
    name: /phrase$/i,
    before: /^\s*$/,
    setting: 'literal',
    shape: /(?!(?:an?|the) )[a-z]+(?: [a-z]+){2,12}(?=\r?\n|$)/y,
  },
  // name: x  and  name = x, also with Markdown's emphasis
  {
    between: /(?:\\?["'`*]){0,2}[ \t]{0,20}(?::=|=>|=(?![=>~])|:(?![:=]))(?:\*\*)?[ \t]{0,20}/y,
    before: /(?<!\w:|\/|\? |\btype )$|\d:$/,
    setting: 'pair',
  },
];

const PROSE: Link[] = [
  // the password is x,  Password for the VPN: x
  {
    between:
      /(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}){1,4}?:|(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}){1,4}?)? (?:is|was|will be|should be)(?: now| still| just| set to)?:?) /y,
    setting: 'statement',
  },
  {
    between: / (?:for [\w@.-]{1,40} )?to /y,
    before: /\b(?:set|reset|chang|updat|rotat)\w* (?:[\w'-]+ ){0,3}$/i,
    setting: 'statement',
  },
  {
    between: / /y,
    before: /(?:\b(?:with|using|use|try|enter|and)(?: the)?|,) $/i,
    only: 'password',
    setting: 'statement',
  },
  { between: / (?:[-–—] )?/y, name: /^[A-Za-z_]+$/, setting: 'mention' },
];

const LINKS = [CONFIGURATION, COMMANDS, CODE, PAIRS, PROSE].flat();

const NAME_END = /[\w.-]{0,60}/y;
let clue: RegExp | undefined;

export function findLabelled(text: string, lower: string): Span[] {
  const spans: Span[] = [];
  if (!hasAny(lower, NAME_CLUES)) return spans;
  clue ??= new RegExp(NAME_CLUES.join('|'), 'gi');
  clue.lastIndex = 0;
  for (let found = clue.exec(text); found; found = clue.exec(text)) {
    const name = nameAround(text, found.index);
    const span = secretAfter(text, name);
    if (span) spans.push(span);
    clue.lastIndex = span?.end ?? name.end;
  }
  return spans;
}

function nameAround(text: string, index: number): Span {
  let start = index;
  while (start > index - 60 && /[\w.-]/.test(text.charAt(start - 1))) start--;
  // The `n` of a written `\n` belongs to the line before.
  if (text[start - 1] === '\\' && text[start] === 'n') start++;
  return { start, end: index + (matchAt(NAME_END, text, index)?.length ?? 1) };
}

function secretAfter(text: string, { start, end }: Span): Span | undefined {
  const name = text.slice(start, end);
  const plainKind = name.endsWith('.') ? undefined : kindOf(name);
  if (!plainKind) return undefined;
  const before = lineBefore(text, start);
  const kind = kindInLine(plainKind, name, before, text.charAt(end));

  for (const link of LINKS) {
    if (link.only && link.only !== kind) continue;
    const between = matchAt(link.between, text, end);
    if (between === undefined || link.name?.test(name) === false || link.before?.test(before) === false) continue;
    const span = secretAt(text, end + between.length, { setting: link.setting, kind, name }, link.shape);
    if (span) return span;
  }
  return undefined;
}

/** Some names mean more, or less, for what stands around them. */
function kindInLine(kind: Kind, name: string, before: string, next: string): Kind {
  if (kind === 'vague') {
    const isApiKey = /^key$/i.test(name) && /\b(?:api|secret|access|private|license|signing) $/i.test(before);
    const isVariable = next === '=' && /^[A-Z\d_]+_(?:KEY|AUTH|SALT)$|^_auth$/.test(name);
    return isApiKey || isVariable || name === 'PIN' ? 'secret' : kind;
  }
  if (name.toLowerCase() !== 'pass' || (next !== ' ' && next !== ':')) return kind;
  // Tests pass, and compilers make a second pass.
  const isField = name === 'pass' && /^\s*$|[{,] ?$/.test(before);
  return isField || /\b(?:user|username|login)\b/i.test(before) ? kind : 'vague';
}
