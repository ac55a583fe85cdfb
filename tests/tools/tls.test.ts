/** Connections to a real PostgreSQL, each compared with what psql does under the same settings. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { withDatabase } from '../../bin/support/team/connection.ts';
import { lacksPostgres, PASSWORD, psql, startPostgres } from '../support/postgres.ts';
import { makeProject } from '../support/project.ts';

const QUERY = "SELECT CASE WHEN ssl THEN 'tls' ELSE 'clear' END AS kind FROM pg_stat_ssl WHERE pid = pg_backend_pid()";

async function connect(url, env = {}) {
  const saved = { ...process.env };
  Object.assign(process.env, { HOME: makeProject({ git: false }).home }, env);
  try {
    return await withDatabase(url, async (database) => (await database.query(QUERY))[0].kind);
  } finally {
    for (const name of Object.keys(env)) delete process.env[name];
    Object.assign(process.env, saved);
  }
}

function connectWithPsql(url, env) {
  const options = { env: { HOME: makeProject({ git: false }).home, ...env }, encoding: 'utf8' };
  const { status, stdout, error } = spawnSync(psql, ['-X', '-At', '-w', '-c', QUERY, url], options);
  assert.ifError(error);
  return status === 0 ? stdout.trim() : 'refused';
}

describe('TLS', { skip: lacksPostgres }, () => {
  const hba = [
    'hostnossl template1 all 127.0.0.1/32 scram-sha-256',
    'host postgres all 127.0.0.1/32 scram-sha-256',
    'hostssl team1 all 127.0.0.1/32 scram-sha-256',
    'host team2 all 127.0.0.1/32 password',
    'host team3 all 127.0.0.1/32 trust',
  ].join('\n');
  const servers = {};
  const places = {};
  before(async () => {
    servers.offering = await startPostgres({ tls: true, hba });
    servers.plain = await startPostgres();
    servers.other = await startPostgres({ tls: true });
    for (let count = 0; count < 3; count++) await servers.offering.newDatabase();
    const { offering, plain, other } = servers;
    const home = makeProject({ git: false }).home;
    cpSync(other.certificate, join(home, '.postgresql', 'root.crt'));
    Object.assign(places, {
      OFFERS: offering.urlOf('postgres'),
      NAMED: offering.urlOf('postgres').replace('127.0.0.1', 'localhost'),
      PLAIN: plain.urlOf('postgres'),
      ONLY_CLEAR: offering.urlOf('template1'),
      ONLY_TLS: offering.urlOf('team1'),
      ASKS_PASSWORD: offering.urlOf('team2'),
      TRUSTS: offering.urlOf('team3'),
      RIGHT_CA: offering.certificate,
      WRONG_CA: other.certificate,
      HOME_WITH_WRONG_CA: home,
    });
  });
  after(() => Promise.all(Object.values(servers).map((server) => server.stop())));

  for (const [address, variables, expected] of [
    ['OFFERS', '', 'tls'],
    ['PLAIN', '', 'clear'],
    ['ONLY_CLEAR', '', 'clear'],
    ['OFFERS?sslmode=prefer', '', 'tls'],
    ['PLAIN?sslmode=prefer', '', 'clear'],
    ['OFFERS?sslmode=allow', '', 'clear'],
    ['ONLY_TLS?sslmode=allow', '', 'tls'],
    ['OFFERS?sslmode=disable', 'PGSSLMODE=require', 'clear'],
    ['OFFERS', 'PGSSLMODE=require', 'tls'],
    ['PLAIN', 'PGSSLMODE=require', 'refused'],
    ['PLAIN', 'PGREQUIRESSL=1', 'refused'],
    ['PLAIN?ssl=true', '', 'refused'],
    ['OFFERS?ssl=true', '', 'tls'],
    ['OFFERS?sslmode=requird', '', 'refused'],
    ['OFFERS?sslmode=verify-ca', 'PGSSLROOTCERT=RIGHT_CA', 'tls'],
    ['OFFERS?sslmode=verify-ca&sslrootcert=WRONG_CA', 'PGSSLROOTCERT=RIGHT_CA', 'refused'],
    ['OFFERS?sslmode=verify-ca', '', 'refused'],
    ['OFFERS?sslmode=verify-full', 'PGSSLROOTCERT=RIGHT_CA', 'refused'],
    ['NAMED?sslmode=verify-full', 'PGSSLROOTCERT=RIGHT_CA', 'tls'],
    ['NAMED?sslmode=verify-full', 'PGSSLROOTCERT=/missing.crt', 'refused'],
    ['NAMED?sslmode=verify-full', '', 'refused'],
    ['NAMED?sslmode=verify-full&sslrootcert=system', '', 'refused'],
    ['OFFERS?sslmode=require', 'PGSSLROOTCERT=WRONG_CA', 'refused'],
    ['OFFERS?sslmode=require', 'HOME=HOME_WITH_WRONG_CA', 'refused'],
    ['OFFERS?sslmode=require&sslrootcert=/missing.crt', '', 'tls'],
    ['OFFERS?sslmode=prefer', 'PGSSLROOTCERT=WRONG_CA', 'clear'],
    ['OFFERS?channel_binding=require', '', 'tls'],
    ['OFFERS?channel_binding=disable', '', 'tls'],
    ['PLAIN?channel_binding=require', '', 'refused'],
    ['PLAIN', 'PGCHANNELBINDING=require', 'refused'],
    ['ONLY_CLEAR?channel_binding=require', '', 'refused'],
    ['ASKS_PASSWORD?channel_binding=require', '', 'refused'],
    ['TRUSTS?channel_binding=require', '', 'refused'],
    ['OFFERS?gssencmode=require', '', 'refused'],
  ]) {
    test(`${address} ${variables} is ${expected}, as in psql`, async () => {
      const filled = (text) => text.replace(/\b[A-Z_]+\b/g, (name) => places[name] ?? name);
      const env = variables ? Object.fromEntries([filled(variables).split('=')]) : {};
      assert.equal(connectWithPsql(filled(address), env), expected);
      assert.equal(await connect(filled(address), env).catch(() => 'refused'), expected);
    });
  }

  test('a setting that cannot be honoured is named', async () => {
    await assert.rejects(connect(places.OFFERS, { PGREQUIREAUTH: 'gss' }), /cannot honour require_auth=gss/);
  });

  test('a wrong password is the error, with or without TLS', async () => {
    for (const url of [places.OFFERS, places.PLAIN])
      await assert.rejects(connect(url.replace(PASSWORD, 'wrong')), /: password authentication failed[^;]*$/);
  });
});

test('with channel_binding=require, a server that asks for the plain password does not get it', async (t) => {
  let received = '';
  const server = createServer((socket) => {
    socket.on('data', (bytes) => {
      received += bytes;
      socket.write(Buffer.from([0x52, 0, 0, 0, 8, 0, 0, 0, 3]));
    });
    socket.on('close', () => server.emit('finished'));
    socket.on('error', () => {});
  });
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const finished = once(server, 'finished');
  const url = `postgres://me:${PASSWORD}@127.0.0.1:${server.address().port}/team`;
  await assert.rejects(connect(`${url}?sslmode=disable&channel_binding=require`), /channel binding is required/);
  await finished;
  assert.match(received, /team/);
  assert.ok(!received.includes(PASSWORD));
});
