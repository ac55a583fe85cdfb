/** Values that a name gives away. Each name is found once, and then each way to link it to a value is tried. */
import { hasAny, type Kind, kindOf, NAME_CLUES } from './appearance.ts';
import { lineBefore, matchAt, type Setting, type Span, secretAt } from './verdict.ts';

interface Link {
  /** From the end of the name to the start of the value. */
  between: RegExp;
  setting: Setting;
  /** What the line must hold just before the name. It ends in `$`. */
  before?: RegExp;
  /** What the name itself must look like. */
  name?: RegExp;
  /** The one kind of name that it is for. */
  only?: Kind;
  /** How far a value without quotes reaches, where that is not to the next space. */
  shape?: RegExp;
}

const SETTING_COMMAND =
  /\b(?:config|configure|secrets?|env|variables)[ :](?:set|add|put)|\b(?:git config|set(?= -)|setx|setenv)|^\s*(?:ENV|ARG)/;
const DECLARED_TYPE =
  /\??: ?[\w&'[\]<>|.?]{1,40}(?: \| \w{1,20}| str){0,2}| (?:[Ss]tring|text|\{ get;[\w ;]{0,20}\}|As String)|\[\w{0,20}\]/;
const END_OF_SUBSCRIPT = /(?:\\?["'`])?\]?/;
const OPERATOR = / {0,20}(?:[=!]==?|\|\|=?|\?\?=?|\?=|<-|\?:|:?=>?|:) {0,20}/;
/** A string on the next line, unless it is the next key. */
const WRAPPED_LINE = /(?:\r?\n\s{1,40}(?=["'][^"'\n]{1,200}["'](?! ?:)))?/;
const CONVERSION =
  /(?:(?:\[\]byte|(?:new )?\w{0,6}Str(?:ing)?(?:::\w+)?|Some|useState|Buffer\.from|new TextEncoder\(\)\.encode|crypt|md5|PASSWORD)\()?/;
/** "for the staging database" */
const OWNER = /(?: (?:for|of|on|to)(?: [\w@.'-]{1,40}){1,4}?)?/;

function sequence(flags: string, ...parts: RegExp[]): RegExp {
  return new RegExp(parts.map((part) => `(?:${part.source})`).join(''), flags);
}

const inConfiguration = (): Link[] => [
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
  // An app password, which mail providers show as four groups of four letters
  {
    between: /=/y,
    name: /^[A-Z\d_]+$/,
    before: /^$/,
    only: 'password',
    setting: 'literal',
    shape: /[a-z]{4}(?: [a-z]{4}){3}(?=\r?\n|$)/y,
  },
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

const inCommands = (): Link[] => [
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
    before: sequence('i', SETTING_COMMAND, /(?: -[\w-]+){0,4} ["']?(?:\S*[:/])?$/),
    setting: 'literal',
  },
  { between: / +/y, name: /_/, before: /\bset $/, setting: 'literal' },
  { between: /["']? [^\n|;]{0,80}?--value[ =]/y, before: /--name[ =]\S*$/, setting: 'literal' },
];

const inCode = (): Link[] => [
  // password: str = "x",  var password string = "x",  char secret[32] = "x",  Password { get; set; } = "x"
  {
    between: sequence('y', DECLARED_TYPE, / ?:?= ?/),
    setting: 'code',
  },
  // Any assignment or comparison, through a conversion or a fallback:  key = []byte("x"),  secret = env.S || "x"
  {
    between: sequence('y', END_OF_SUBSCRIPT, OPERATOR, WRAPPED_LINE, CONVERSION),
    before: /(?<!typeof [\w.]{0,40}|\btype |\? ["']?|case ["']?)$/,
    setting: 'code',
  },
  { between: /["']?[\])]? (?:\|\||\?\?|\?:|or) |["']\) \{ /y, setting: 'code' },
  { between: / ?[:=] ?[\w.]{1,60}(?:[([]["'\w.]{1,60}[)\]])? (?:\|\||\?\?|or) /y, setting: 'code' },
  { between: /: [\w[\]]{1,40} = Field\((?:default=)?|, set\w{1,40}\] = useState\(|\{/y, setting: 'code' },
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
  { between: /[ \t]+/y, before: /(?:#define|\(def\w{0,5}|\(setq) +$/, setting: 'code' },
];

const inPairs = (): Link[] => [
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
    between: /(?:\\?["'`*]){0,2}[ \t]{0,20}(?:[:?]=|=>|=(?![=>~])|:(?![:=]))(?:\*\*)?[ \t]{0,20}/y,
    before: /(?<!\w:|\/|\? |\btype )$|\d:$/,
    setting: 'pair',
  },
];

const inProse = (): Link[] => [
  { between: /['’]s /y, only: 'password', setting: 'statement' },
  // my password is correct horse battery staple
  {
    between: / is /y,
    before: /\bmy $/i,
    only: 'password',
    setting: 'statement',
    shape: /[a-z]{4,12}(?: [a-z]{4,12}){3,7}(?=\.?(?:\n|$))/y,
  },
  // Password for the VPN: x
  { between: sequence('y', /(?= )/, OWNER, /: /), setting: 'statement' },
  // the password for staging is x
  {
    between: sequence('y', OWNER, / (?:is|was|will be|should be)(?: now| still| just| set to)?:? /),
    setting: 'statement',
  },
  {
    between: / (?:for [\w@.-]{1,40} )?to /y,
    before: /\b(?:set|reset|chang|updat|rotat)\w* (?:[\w'-]+ ){0,3}$/i,
    setting: 'statement',
  },
  {
    between: / /y,
    before: /(?:\b(?:with|using|use|try|enter|and)(?: the)? |, |\()$/i,
    only: 'password',
    setting: 'statement',
  },
  { between: / (?:[-–—] )?/y, name: /^[A-Za-z_]+$/, before: /(?<!\/)$/, setting: 'mention' },
];

/** Built at first use, because V8 parses each pattern when it is created. */
let links: Link[] | undefined;

const LONGEST_LINK = 250;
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

  // Two cheap tests spare most mentions of a name most of the links.
  const ahead = text.slice(end, end + LONGEST_LINK);
  if (kind === 'vague' && !/\d|[a-z][A-Z]/.test(ahead)) return undefined;
  const hasQuote = hasAny(ahead, ['"', "'", '`']);

  links ??= [inConfiguration, inCommands, inCode, inPairs, inProse].flatMap((build) => build());
  for (const link of links) {
    if (!isWorthTrying(link, kind, hasQuote)) continue;
    const between = matchAt(link.between, text, end);
    if (between === undefined || !fitsName(link, name, before)) continue;
    const span = secretAt(text, end + between.length, { setting: link.setting, kind, name }, link.shape);
    if (span) return span;
  }
  return undefined;
}

function isWorthTrying(link: Link, kind: Kind, hasQuote: boolean): boolean {
  if (link.setting === 'code' && !hasQuote) return false;
  return !link.only || link.only === kind;
}

function fitsName(link: Link, name: string, before: string): boolean {
  if (link.name && !link.name.test(name)) return false;
  return !link.before || endsWith(before, link.before);
}

const backwards = new Map<RegExp, RegExp>();

/** As a lookbehind, a pattern is tried once from the end, and not from every position of the line. */
function endsWith(line: string, pattern: RegExp): boolean {
  const lookbehind = backwards.get(pattern) ?? new RegExp(`(?<=${pattern.source})`, `${pattern.flags}y`);
  backwards.set(pattern, lookbehind);
  return matchAt(lookbehind, line, line.length) !== undefined;
}

/** Some names mean more, or less, for what stands around them. */
function kindInLine(kind: Kind, name: string, before: string, next: string): Kind {
  if (kind === 'vague') {
    const isApiKey = /^key$/i.test(name) && /\b(?:api|secret|access|private|license|signing) $/i.test(before);
    const isVariable = next === '=' && /^[A-Z\d_]+_(?:KEY|AUTH|SALT)$|^_auth$/.test(name);
    if (name === 'PIN') return 'password';
    return isApiKey || isVariable ? 'secret' : kind;
  }
  if (name.toLowerCase() !== 'pass' || before.endsWith('$') || (next !== ' ' && next !== ':')) return kind;
  // Tests pass, and compilers make a second pass.
  const isField = name === 'pass' && /^\s*$|[{,] ?$|\b(?:const|let|var|val|[Ss]tring) $/.test(before);
  return isField || /\b(?:user|username|login)\b/i.test(before) ? kind : 'vague';
}
