/**
 * A connection to the team's database. Statements keep no state in it, so a pooler may hand each to another server.
 * No message made here holds the URL, which may have a password.
 */
import { existsSync } from 'node:fs';
import { setTimeout as wait } from 'node:timers/promises';
import type { Client } from 'pg';
import { asFields, asList, errorCode, errorMessage } from '../../../lib/values.ts';
import { fetchOnce, type OnDemand } from '../install/on-demand.ts';
import { findRoot } from '../install/target.ts';
import { protectionOf, requireChannelBinding } from './tls.ts';

export const URL_VARIABLE = 'HOOKLINE_DATABASE_URL';
export const DRIVER: OnDemand = { name: 'postgres', description: 'the PostgreSQL driver', versions: { pg: '8.23.1' } };

const CONNECT_SECONDS = 10;
const STATEMENT_SECONDS = 120;
const MAX_TRIES = 6;
/** The server undid the statement because it crossed another one: a serialization failure, or a deadlock. */
const CROSSED = ['40001', '40P01'];
/** The driver's message. It has no code. */
const NO_TLS = 'The server does not support SSL connections';
const REFUSED_BY_PG_HBA = '28000';

type Driver = typeof import('pg');

export interface Database {
  /** `host:port/database`. */
  name: string;
  /** An error has the server's code. */
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
}

/** One that lacks its scheme counts too, or it would be printed as a missing folder, password and all. */
export const isUrl = (text = ''): boolean => /:\/\/|:.*@/.test(text) && !existsSync(text);

/** Without a URL, it takes the one in the environment. */
export async function withDatabase<Result>(
  given: string | undefined,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const url = checkedUrl(given ?? process.env[URL_VARIABLE]);
  const driver: Driver = (await fetchOnce(DRIVER, findRoot()))('pg');
  // The driver warns that its next version will not read ~/.pgpass. Ours is pinned, so the user has nothing to do.
  process.noDeprecation = true;
  const client = await connect(driver, url);
  const name = nameOf(client);
  try {
    return await work({ name, query: (sql, values) => query(client, name, sql, values) });
  } finally {
    await close(client);
  }
}

/** As in psql, the next mode is tried if TLS cannot be set up, or the server refuses this kind of connection. */
async function connect(driver: Driver, url: URL): Promise<Client> {
  const failures: { name: string; cause: string }[] = [];
  const { url: connectionString, tries, channelBinding } = protectionOf(url);
  for (const ssl of tries) {
    const client = new driver.Client({
      connectionString,
      ssl,
      enableChannelBinding: Boolean(ssl) && channelBinding !== 'disable',
      fallback_application_name: 'hookline',
      connectionTimeoutMillis: CONNECT_SECONDS * 1000,
      query_timeout: STATEMENT_SECONDS * 1000,
    });
    // A connection that breaks also fails the statement, which reports it.
    client.on('error', () => {});
    if (channelBinding === 'require') requireChannelBinding(client);
    try {
      await client.connect();
      return client;
    } catch (error) {
      await close(client);
      const cause = !client.password && causeOf(error).startsWith('SASL') ? 'it wants a password' : causeOf(error);
      failures.push({ name: nameOf(client), cause });
      if (!mayTryNextMode(error)) break;
    }
  }
  // Of two failures, the server's lack of TLS is not the one to mend.
  const causes = new Set(
    failures.map(({ cause }) => cause).filter((cause) => failures.length === 1 || cause !== NO_TLS),
  );
  throw new Error(`Could not connect to ${failures[0]?.name}: ${[...causes].join('; then ')}`);
}

/** A wrong password is never sent again in clear text. */
const mayTryNextMode = (error: unknown): boolean =>
  causeOf(error) === NO_TLS ||
  errorCode(error) === REFUSED_BY_PG_HBA ||
  /CERT|SIGNATURE|^ERR_SSL/.test(errorCode(error));

const nameOf = ({ host, port, database }: Client): string => `${host}:${port}/${database}`;

async function close(client: Client): Promise<void> {
  // A server that has stopped answering would not answer a goodbye either.
  await Promise.race([client.end(), wait(1000, undefined, { ref: false })]);
  client.connection.stream.destroy();
}

function checkedUrl(text: string | undefined): URL {
  if (!text?.trim()) throw new Error(`Name a database: give a postgres:// URL, or set ${URL_VARIABLE}.`);
  if (!/^postgres(ql)?:\/\//.test(text.trim())) throw new Error("A database's URL must start with postgres://.");
  // The host may be left out where `?host=` names a socket.
  const withHost = text.includes('host=') ? text.replace('@/', '@localhost/') : text;
  const url = URL.canParse(withHost) ? new URL(withHost) : undefined;
  // A password with one of these signs spills into the parts of the URL that messages show.
  const isSpilt = ({ hash, pathname, search, searchParams }: URL): boolean =>
    hash !== '' || [pathname || search, ...searchParams.keys()].some((part) => part.includes('@'));
  if (!url || isSpilt(url)) {
    throw new Error(
      'The URL must look like postgres://user:password@host:5432/database. In a password, write / as %2F, ? as %3F, # as %23 and % as %25.',
    );
  }
  return url;
}

async function query<Row>(client: Client, name: string, sql: string, values?: unknown[]): Promise<Row[]> {
  for (let tries = 1; ; tries++) {
    try {
      return (await client.query(sql, values)).rows;
    } catch (error) {
      const code = errorCode(error);
      if (!CROSSED.includes(code) || tries === MAX_TRIES) {
        throw Object.assign(new Error(`${name}: ${causeOf(error)}`), { code });
      }
      await wait(Math.random() * 50 * 2 ** tries);
    }
  }
}

/** A host with several addresses fails with one error for each, and no message of its own. */
const causeOf = (error: unknown): string => errorMessage(asList(asFields(error).errors)[0] ?? error);
