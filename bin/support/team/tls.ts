/** libpq's settings for TLS and channel binding. The driver knows only some of them, and gives those other meanings. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import type { Client } from 'pg';

export interface Protection {
  /** The URL without the settings that are read here. */
  url: string;
  /** The TLS options of each try, in order. `false` is clear text. */
  tries: (ConnectionOptions | false)[];
  channelBinding: string;
}

/** Each setting of a URL, with the variable that it overrides. */
const VARIABLES = {
  sslmode: 'PGSSLMODE',
  requiressl: 'PGREQUIRESSL',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslcrl: 'PGSSLCRL',
  ssl_min_protocol_version: 'PGSSLMINPROTOCOLVERSION',
  ssl_max_protocol_version: 'PGSSLMAXPROTOCOLVERSION',
  channel_binding: 'PGCHANNELBINDING',
  gssencmode: 'PGGSSENCMODE',
  sslcertmode: 'PGSSLCERTMODE',
  sslcrldir: 'PGSSLCRLDIR',
  require_auth: 'PGREQUIREAUTH',
  requirepeer: 'PGREQUIREPEER',
  service: 'PGSERVICE',
  hostaddr: 'PGHOSTADDR',
};

type Settings = Partial<Record<keyof typeof VARIABLES | 'ssl' | 'sslpassword', string>>;

/** Whether each try uses TLS, by sslmode. `no-verify` is the driver's name for `require`. */
const MODES: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  'verify-ca': [true],
  'verify-full': [true],
  'no-verify': [true],
};

/** The values that we can honour. Any other may ask for a protection that the connection would lack. */
const HONOURED: Partial<Record<keyof typeof VARIABLES, string[]>> = {
  sslmode: Object.keys(MODES),
  channel_binding: ['disable', 'prefer', 'require'],
  gssencmode: ['disable', 'prefer'],
  sslcertmode: ['allow'],
  sslcrldir: [],
  require_auth: [],
  requirepeer: [],
  service: [],
  hostaddr: [],
};

export function protectionOf(given: URL): Protection {
  const url = new URL(given);
  const settings: Settings = {};
  for (const [name, variable] of [...Object.entries(VARIABLES), ['ssl'], ['sslpassword']] as [
    keyof Settings,
    string?,
  ][]) {
    const value = url.searchParams.getAll(name).at(-1) || (variable && process.env[variable]);
    url.searchParams.delete(name);
    const honoured = HONOURED[name as keyof typeof VARIABLES];
    if (value && honoured && !honoured.includes(value)) {
      const choice = honoured.length > 0 ? `Use ${honoured.join(', ')}.` : 'Leave it out.';
      throw new Error(`Hookline cannot honour ${name}=${value} (in the URL or ${variable}). ${choice}`);
    }
    settings[name] = value || undefined;
  }

  const mode = modeOf(settings, given.searchParams.has('sslmode'));
  const host = url.searchParams.get('host') ?? (decodeURIComponent(url.hostname) || process.env.PGHOST);
  // As in libpq, a Unix socket has no TLS.
  const tries = (host?.startsWith('/') ? [false] : (MODES[mode] ?? [])).map(
    (isTls) => isTls && tlsOptions(mode, settings),
  );
  return { url: url.href, tries, channelBinding: settings.channel_binding ?? 'prefer' };
}

function modeOf({ sslmode, ssl, requiressl, sslrootcert }: Settings, isInUrl: boolean): string {
  if (ssl && !isInUrl) return { true: 'require', 1: 'require', 0: 'disable', false: 'disable' }[ssl] ?? 'require';
  const mode = sslmode ?? (requiressl === '1' ? 'require' : undefined);
  if (sslrootcert !== 'system') return mode ?? 'prefer';
  if (mode && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full.');
  return 'verify-full';
}

/** As in libpq, the server's certificate is checked in every mode if there is a root certificate. */
function tlsOptions(mode: string, settings: Settings): ConnectionOptions {
  const folder = process.env.APPDATA ? join(process.env.APPDATA, 'postgresql') : join(homedir(), '.postgresql');
  const read = (named: string | undefined, usual: string): Buffer | undefined => {
    const file = named ?? join(folder, usual);
    return existsSync(file) ? readFileSync(file) : undefined;
  };
  const { sslrootcert } = settings;
  const ca = sslrootcert === 'system' ? undefined : read(sslrootcert, 'root.crt');
  // With no file named, verify-full trusts Node's authorities, which libpq does only for sslrootcert=system.
  const trustsSystem = mode === 'verify-full' && (!sslrootcert || sslrootcert === 'system');
  if (mode.startsWith('verify') && !ca && !trustsSystem)
    throw new Error(
      `sslmode=${mode} needs a root certificate, and ${sslrootcert ?? join(folder, 'root.crt')} is missing.`,
    );
  const cert = read(settings.sslcert, 'postgresql.crt');
  return {
    ca,
    crl: ca && read(settings.sslcrl, 'root.crl'),
    cert,
    key: cert && read(settings.sslkey, 'postgresql.key'),
    passphrase: settings.sslpassword,
    minVersion: (settings.ssl_min_protocol_version ?? 'TLSv1.2') as SecureVersion,
    maxVersion: settings.ssl_max_protocol_version as SecureVersion | undefined,
    rejectUnauthorized: Boolean(ca) || trustsSystem,
    ...(mode !== 'verify-full' && { checkServerIdentity: () => undefined }),
  };
}

/** The driver only prefers channel binding. This ends any other login before a password or a statement is sent. */
export function requireChannelBinding({ connection, ssl }: Client): void {
  let isBound = false;
  const refuse = (): void => {
    connection.emit(
      'error',
      new Error('channel binding is required, but this connection has no TLS or no SCRAM login'),
    );
    connection.stream.destroy();
  };
  connection.on('authenticationCleartextPassword', refuse);
  connection.on('authenticationMD5Password', refuse);
  connection.on(
    'authenticationSASL',
    ({ mechanisms }) => (ssl && mechanisms.includes('SCRAM-SHA-256-PLUS')) || refuse(),
  );
  connection.on('authenticationSASLFinal', () => {
    isBound = true;
  });
  connection.on('readyForQuery', () => isBound || refuse());
}
