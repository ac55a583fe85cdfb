/** Which connections to a real PostgreSQL are encrypted. */
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { withDatabase } from '../../bin/support/team/connection.ts';
import { lacksPostgres, PASSWORD, startPostgres } from '../support/postgres.ts';

const QUERY = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';

async function usesTls(url, env = {}) {
  Object.assign(process.env, env);
  try {
    return await withDatabase(url, async (database) => (await database.query(QUERY))[0].ssl);
  } finally {
    for (const name of Object.keys(env)) delete process.env[name];
  }
}

describe('TLS', { skip: lacksPostgres }, () => {
  const hba = [
    'hostnossl template1 all 127.0.0.1/32 scram-sha-256',
    'host postgres all 127.0.0.1/32 scram-sha-256',
  ].join('\n');
  let offering;
  let plain;
  before(async () => {
    [offering, plain] = [await startPostgres({ tls: true, hba }), await startPostgres()];
  });
  after(() => Promise.all([offering.stop(), plain.stop()]));

  for (const [name, query, env] of [
    ['no sslmode', ''],
    ['sslmode=prefer', '?sslmode=prefer'],
    ['PGSSLMODE=prefer', '', { PGSSLMODE: 'prefer' }],
  ]) {
    test(`with ${name}, TLS is used exactly when the server offers it`, async () => {
      assert.equal(await usesTls(offering.urlOf('postgres') + query, env), true);
      assert.equal(await usesTls(plain.urlOf('postgres') + query, env), false);
    });
  }

  test('a database that pg_hba.conf opens only without TLS is reached without it', async () => {
    assert.equal(await usesTls(offering.urlOf('template1')), false);
  });

  test('sslmode=disable in the URL wins over PGSSLMODE', async () => {
    assert.equal(await usesTls(`${offering.urlOf('postgres')}?sslmode=disable`, { PGSSLMODE: 'require' }), false);
  });

  test('require accepts a self-signed certificate, and never falls back to clear text', async () => {
    assert.equal(await usesTls(offering.urlOf('postgres'), { PGSSLMODE: 'require' }), true);
    await assert.rejects(usesTls(plain.urlOf('postgres'), { PGSSLMODE: 'require' }), /does not support SSL/);
    await assert.rejects(usesTls(`${plain.urlOf('postgres')}?ssl=true`), /does not support SSL/);
  });

  test('verify-ca checks the certificate against PGSSLROOTCERT', async () => {
    const url = offering.urlOf('postgres');
    assert.equal(await usesTls(`${url}?sslmode=verify-ca`, { PGSSLROOTCERT: offering.certificate }), true);
    await assert.rejects(usesTls(`${url}?sslmode=verify-full`), /self-signed certificate/);
  });

  test('a wrong password is the error, with or without TLS', async () => {
    for (const server of [offering, plain]) {
      const url = server.urlOf('postgres').replace(PASSWORD, 'wrong');
      await assert.rejects(usesTls(url), /password authentication failed/);
    }
  });
});
