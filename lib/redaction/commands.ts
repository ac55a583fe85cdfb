/** Passwords that only the program can tell: behind a short flag, in a fixed position, or piped in. */
import { hasAny } from './appearance.ts';
import { findAfter, lineBefore, type Span, secretAt } from './verdict.ts';

interface Client {
  /** How the command begins. A longer name, such as `mysqldump` for `mysql`, counts too. */
  programs: string[];
  /** What stands right before the password, anywhere in that command. */
  lead: RegExp;
}

const listClients = (): Client[] => [
  // With a space after -p, the word is a database and the password is asked for.
  { programs: ['mysql', 'mariadb', '7z', 'unrar'], lead: / -p(?! |assword|\d+:\d)/ },
  { programs: ['mysqladmin'], lead: / password +/ },
  { programs: ['redis-cli', 'valkey-cli', 'keydb-cli'], lead: / (?:-a|AUTH(?: \w+(?= [^\s&|-]))?|auth|requirepass) +/ },
  {
    programs: ['mongo', 'cqlsh', 'cypher-shell', 'couchbase-cli', 'rabbitmqadmin', 'beeline'],
    lead: / -p[ =]+(?!\d{1,5}(?::|\s|$))/,
  },
  { programs: ['sqlcmd', 'bcp ', 'isql', 'osql', 'mosquitto_', 'ipmitool', 'unzip ', 'zip '], lead: / -P */ },
  { programs: ['sqlplus', 'expdp', 'impdp', 'sqlldr', 'rman '], lead: / ["']?\w+\/(?=[^\s/]+(?:\s|$))/ },
  // docker, podman, helm, az, oc, cf and most other clients of a registry or a cloud
  { programs: [' login ', 'twine '], lead: / -p[ =]+(?!\d{1,5}(?::|\s|$))/ },
  { programs: ['docker login', 'podman login'], lead: / -p(?![ =])/ },
  { programs: ['useradd', 'usermod'], lead: / -p +/ },
  { programs: ['doctl ', 'flyctl ', 'fly '], lead: / -t +/ },
  { programs: ['lftp'], lead: / -u [^\s,]{1,80},/ },
  { programs: ['net use'], lead: / \/user:\S{1,80} (?!\/)/ },
  { programs: ['nmcli'], lead: / (?:password|wifi-sec\.psk) / },
  { programs: ['cf auth', 'net user'], lead: /(?<=auth|user) \S{1,80} (?!\/)/ },
  { programs: ['sshpass'], lead: /(?<=sshpass) -p */ },
  { programs: ['vault login'], lead: /(?<=login) (?![\w-]+=)/ },
  { programs: ['nuget push'], lead: / -k +/ },
  { programs: ['ldap'], lead: / -w +/ },
  { programs: ['ssh-keygen'], lead: / -[NP] +/ },
  { programs: ['openssl'], lead: / (?:-k +|-pass(?:in|out)? pass:)/ },
  { programs: ['smbclient', 'rpcclient'], lead: / (?:-U ?|--user=)["']?[^\s%]{1,80}%/ },
  { programs: ['curl', 'etcdctl'], lead: / (?:-[A-Za-z]{0,8}[uU] ?|--(?:proxy-)?user[ =])\\?["']?[^\s:]{0,100}:/ },
  { programs: ['curl'], lead: / (?:-b|--cookie) (?=["']?[\w.-]{1,80}=)/ },
  { programs: ['http ', 'https ', 'xh '], lead: / (?:-a|--auth)[ =]["']?[^\s:]{1,100}:/ },
  { programs: ['htpasswd'], lead: / -(?:\w{0,3}(?:n\w?b|b\w?n)\w{0,3}|\w{0,3}b\w{0,3} \S{1,200}) \S{1,80} / },
  { programs: ['rabbitmqctl'], lead: / (?:add_user|change_password) \S{1,80} / },
  { programs: ['mc alias set', 'mc config host add'], lead: / http\S{1,200} \S{1,80} / },
  { programs: ['secret set', 'secretsmanager'], lead: / (?:-b|--body|--value|--secret-string)[ =]/ },
  { programs: ['put-parameter'], lead: / --value[ =](?=[^\n]{0,200}SecureString)/ },
  { programs: ['ConvertTo-SecureString'], lead: /(?<=SecureString) (?:-String )?(?=["'])/ },
];

/** The arguments between the program and its lead: not past the end of the command, and not without bound. */
const ARGUMENTS = String.raw`(?:\\\r?\n|(?!&&| \| |; )[^\n]){0,300}?`;

/** Commands that read a secret from their input. */
const READER_CLUES = [
  'stdin',
  'sudo',
  ' su ',
  'passw',
  'token',
  'secret',
  'passphrase',
  'cryptsetup',
  'kinit',
  'login',
  ' env ',
];
const READERS = [
  /-(?:password|passphrase|token|key)-stdin|--with-token|--passphrase-fd/,
  /\bsudo(?: -\w+)* (?:-[a-zA-Z]*S|--stdin)|\| ?su /,
  /(?<![\w/])(?:(?:ch|smb|vnc|ht)?passwd|cryptsetup|kinit)\b/,
  /\bsecrets? (?:put|set|create|versions add)\b|\benv add\b/,
  /\b(?:docker|podman|vault|npm|registry) login\b/,
];
const WRITER = /\b(?:echo(?: -[neE]+)?|yes|printf(?: ["']?(?:%s|\\n){1,4}["']?)?) +/g;
const UP_TO_PIPE =
  /(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s|;"']{1,500})(?: [^\s|;&]{1,100})? ?(\|(?!\|)[^\n;&]{0,200})/y;
const HERE = /<<< ?|<<-? ?["']?\w{1,20}["']?(?: ?\|[^\n]{1,200})?\r?\n/g;

/** The rest of `"user:two words"`, or else of the word. */
const AFTER_USER = /(?<=["'][^\s"']{0,100}[:%])[^"'\n]{1,200}(?<!\\)(?=\\?["'])|[^\s"'`]+/y;
/** `user/password@service` */
const BEFORE_SERVICE = /[^\s"'@]+/y;

const PLACE = { setting: 'literal', kind: 'password' } as const;
/** Built at first use, because V8 parses each pattern when it is created. */
let clients: Client[] | undefined;

export function findInCommands(text: string): Span[] {
  clients ??= listClients();
  // Most strings of a record, such as times and paths, are one word. A command with arguments is not.
  const named = text.includes(' ') ? clients.filter(({ programs }) => hasAny(text, programs)) : [];
  const spans = named.flatMap((client) => findArguments(text, client));
  if (!hasAny(text, ['|', '<<']) || !hasAny(text, READER_CLUES)) return spans;
  return spans.concat(findPiped(text), findHereStrings(text));
}

function findArguments(text: string, { programs, lead }: Client): Span[] {
  const names = programs.map((name) => name.trim() + (name.endsWith(' ') ? '(?= )' : '')).join('|');
  const pattern = new RegExp(`\\b(?:${names})${ARGUMENTS}(?:${lead.source})`, 'g');
  return findAfter(text, pattern, (end, [found]) => secretAt(text, end, PLACE, shapeAfter(found)));
}

function shapeAfter(lead: string): RegExp | undefined {
  if (lead.endsWith(':') || lead.endsWith('%')) return AFTER_USER;
  return lead.endsWith('/') ? BEFORE_SERVICE : undefined;
}

/** `echo x | docker login --password-stdin` */
function findPiped(text: string): Span[] {
  return findAfter(text, WRITER, (end) => {
    UP_TO_PIPE.lastIndex = end;
    return isReader(UP_TO_PIPE.exec(text)?.[1] ?? '') ? secretAt(text, end, PLACE, /[^\s|]+/y) : undefined;
  });
}

/** `sudo -S id <<< x`, or the first line of a here-document. */
function findHereStrings(text: string): Span[] {
  return findAfter(text, HERE, (end, here) =>
    isReader(lineBefore(text, here.index) + here[0]) ? secretAt(text, end, PLACE) : undefined,
  );
}

function isReader(command: string): boolean {
  return READERS.some((reader) => reader.test(command));
}
