/** A real PostgreSQL server on loopback, in a temporary folder. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';
const versions = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
const programs = [...process.env.PATH.split(delimiter), ...versions].find((folder) =>
  fs.existsSync(join(folder, 'initdb')),
);

/** The reason to skip, or false. */
export const lacksPostgres = !programs && 'PostgreSQL is not installed (no initdb on PATH)';
export const psql = [...versions, ...process.env.PATH.split(delimiter)]
  .map((folder) => join(folder, 'psql'))
  .find(fs.existsSync);
export const PASSWORD = 'plum-Otter-7731';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** With `tls`, it has a self-signed certificate. `hba` replaces its pg_hba.conf. */
export async function startPostgres({ tls = false, hba } = {}) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'hookline-postgres-'));
  // PostgreSQL refuses to run as root.
  const nobody = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  if (nobody) fs.chownSync(folder, nobody.uid, nobody.gid);
  const options = { ...nobody, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: 'C' } };
  fs.writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  const setup = ['-D', 'data', '-U', 'admin', '--pwfile=password', '--auth=scram-sha-256', '-E', 'UTF8', '--no-sync'];
  execFileSync(join(programs, 'initdb'), setup, options);

  if (hba) fs.writeFileSync(join(folder, 'data', 'pg_hba.conf'), hba);
  if (tls) {
    const request =
      'req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout data/server.key -out data/server.crt';
    execFileSync('openssl', request.split(' '), { ...options, stdio: 'pipe' });
    fs.appendFileSync(join(folder, 'data', 'postgresql.conf'), 'ssl = on\n');
  }

  const port = await freePort();
  const server = spawn(join(programs, 'postgres'), ['-D', 'data', '-h', '127.0.0.1', '-p', port, '-k', ''], options);
  const stopAtExit = () => server.kill('SIGQUIT');
  process.on('exit', stopAtExit);
  await new Promise((resolve, reject) => {
    let log = '';
    server.stderr.on('data', (chunk) => {
      log = (log + chunk).slice(-2000);
      if (log.includes('ready to accept connections')) resolve();
    });
    server.on('exit', () => reject(new Error(log)));
  });

  const urlOf = (database, user = 'admin') => `postgres://${user}:${PASSWORD}@127.0.0.1:${port}/${database}`;
  async function query(database, sql) {
    const client = new pg.Client(urlOf(database));
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }
  let count = 0;
  return {
    urlOf,
    certificate: join(folder, 'data', 'server.crt'),
    async newDatabase() {
      const name = `team${++count}`;
      await query('postgres', `CREATE DATABASE ${name}`);
      return { name, url: urlOf(name), urlFor: (user) => urlOf(name, user), query: (sql) => query(name, sql) };
    },
    async stop() {
      stopAtExit();
      await once(server, 'exit');
      fs.rmSync(folder, { recursive: true });
    },
  };
}
