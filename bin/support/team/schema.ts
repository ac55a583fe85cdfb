/** The tables that `push` fills. docs/guides/teams.md describes each column. */
import { errorCode, errorMessage } from '../../../lib/values.ts';
import type { Database } from './connection.ts';

const VERSION = 1;
const NO_SUCH_TABLE = ['42P01', '3F000'];

/** Statements that are sent together are one transaction, so a schema is whole or absent. */
const TABLES = `
CREATE TABLE hookline.schema_version (version integer PRIMARY KEY);
CREATE TABLE hookline.sessions (
  id uuid PRIMARY KEY,
  project text NOT NULL,
  machine text NOT NULL,
  session_id text NOT NULL,
  lane text,
  model text,
  started_at timestamptz NOT NULL,
  damaged_lines integer NOT NULL,
  entries integer NOT NULL,
  whole_entries integer NOT NULL,
  last_digest text NOT NULL,
  bytes bigint NOT NULL
);
CREATE INDEX sessions_by_project ON hookline.sessions (project, started_at);
CREATE TABLE hookline.entries (
  session uuid NOT NULL REFERENCES hookline.sessions ON DELETE CASCADE,
  number integer NOT NULL,
  logged_at timestamptz NOT NULL,
  type text NOT NULL,
  active_ms double precision NOT NULL,
  duration_ms double precision,
  tool_name text,
  ok boolean,
  file text,
  lines_added double precision,
  lines_removed double precision,
  hook text,
  action text,
  fields jsonb,
  whole jsonb,
  PRIMARY KEY (session, number)
);
INSERT INTO hookline.schema_version VALUES (${VERSION})`;

/** False if nothing was ever pushed. Throws for tables of a later Hookline. */
export async function hasSchema(database: Database): Promise<boolean> {
  const [found] = await database
    .query<{ version: number }>('SELECT max(version) AS version FROM hookline.schema_version')
    .catch((error) => (NO_SUCH_TABLE.includes(errorCode(error)) ? [] : Promise.reject(error)));
  if (found && Number(found.version) !== VERSION) {
    throw new Error(
      `${database.name} has version ${found.version} of Hookline's tables, and this Hookline knows version ${VERSION}. Update Hookline.`,
    );
  }
  return Boolean(found);
}

/** Only the first push needs the right to create anything. */
export async function ensureSchema(database: Database): Promise<void> {
  if (await hasSchema(database)) return;
  // Even with IF NOT EXISTS, creating a schema takes a right that the owner of one made for us may lack.
  const [schema] = await database.query("SELECT 1 FROM pg_catalog.pg_namespace WHERE nspname = 'hookline'");
  try {
    await database.query(schema ? TABLES : `CREATE SCHEMA hookline; ${TABLES}`);
  } catch (error) {
    const wasMadeByAnother = await hasSchema(database);
    if (!wasMadeByAnother) throw new Error(`Could not create the schema "hookline" in ${errorMessage(error)}`);
  }
}
