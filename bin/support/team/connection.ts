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

export const URL_VARIABLE = 'HOOKLINE_DATABASE_URL';
export const DRIVER: OnDemand = { name: 'postgres', description: 'the PostgreSQL driver', versions: { pg: '8.23.1' } };

const CONNECT_SECONDS = 10;
const STATEMENT_SECONDS = 120;
const MAX_TRIES = 6;
/** The server undid the statement because it crossed another one: a serialization failure, or a deadlock. */
const CROSSED = ['40001', '40P01'];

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
  const connectionString = checkedUrl(given ?? process.env[URL_VARIABLE]);
  const driver: typeof import('pg') = (await fetchOnce(DRIVER, findRoot()))('pg');
  // The driver warns that its next version will not read ~/.pgpass. Ours is pinned, so the user has nothing to do.
  process.noDeprecation = true;
  const client = new driver.Client({
    connectionString,
    fallback_application_name: 'hookline',
    connectionTimeoutMillis: CONNECT_SECONDS * 1000,
    query_timeout: STATEMENT_SECONDS * 1000,
  });
  // A connection that breaks also fails the statement, which reports it.
  client.on('error', () => {});
  const name = `${client.host}:${client.port}/${client.database}`;
  try {
    await client.connect().catch((error) => {
      const lacksPassword = !client.password && causeOf(error).startsWith('SASL');
      throw new Error(`Could not connect to ${name}: ${lacksPassword ? 'it wants a password' : causeOf(error)}`);
    });
    return await work({ name, query: (sql, values) => query(client, name, sql, values) });
  } finally {
    // A server that has stopped answering would not answer a goodbye either.
    await Promise.race([client.end(), wait(1000, undefined, { ref: false })]);
    client.connection.stream.destroy();
  }
}

function checkedUrl(text: string | undefined): string {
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
  // Otherwise the driver gives `sslmode` another meaning than psql does.
  url.searchParams.set('uselibpqcompat', 'true');
  return url.href;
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
