/** Which notes a prompt gets in a project that has a history, in process. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { test } from 'node:test';
import Database from 'libsql';
import * as z from 'zod/mini';
import awareness from '../../hooks/memory-awareness.ts';
import archive from '../../hooks/session-archive.ts';
import { frequentTerms, topUpIndex, withHistory } from '../../lib/features/history/index.ts';
import { learn } from '../../lib/features/memory/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const INDEX = '.claude/state/cache/hookline/history.db';
const INVOICES = 'Invoices in the ledger are rounded to cents';
const RAW_BODY = 'Stripe webhooks need the raw body';
const RETRIES = 'Stripe webhooks are retried for three days';
const ABOUT_INVOICES = 'Show the invoices of the ledger in a table';

/** Each of the `sessions` is about invoices and the ledger. */
async function setUp(sessions, ...notes) {
  const folder = makeProject({ git: false });
  const project = openProject(folder.root);
  const contextOf = (hook, id, options = {}) => ({
    project,
    session: openSession(project, id, folder.transcriptOf(id)),
    options: z.parse(z.object(hook.options), options),
  });
  const write = (id, text) =>
    folder.write(`.claude/state/hookline/history/${id}.jsonl`, `${JSON.stringify({ kind: 'prompt', text })}\n`);
  for (let n = 0; n < sessions; n++) write(`past${n}`, 'Add invoices to the ledger');
  await topUpIndex(project);
  await learn(
    project,
    notes.map((text) => ({ text, kind: 'convention', origin: 'request', evidence: '' })),
  );
  let serial = 0;
  return {
    folder,
    project,
    write,
    end: (id) => archive.SessionEnd({ reason: 'other' }, contextOf(archive, id)),
    frequent: (id, ...terms) => frequentTerms(openSession(project, id), terms),
    indexed: () => new Database(folder.at(INDEX)).prepare('SELECT id FROM sessions ORDER BY id').raw().all().flat(),
    async told(prompt, options) {
      const answer = await awareness.UserPromptSubmit({ prompt }, contextOf(awareness, `q${++serial}`, options));
      return notes.filter((note) => answer?.render(9000).includes(note));
    },
  };
}

test('frequent words recall a note only beside a rare one, or when it repeats the prompt', async () => {
  const { told } = await setUp(10, INVOICES);
  assert.deepEqual(await told(ABOUT_INVOICES), []);
  assert.deepEqual(await told('Show the invoices in cents in a table'), [INVOICES]);
  assert.deepEqual(await told('Invoices in the ledger?'), [INVOICES]);
});

test('two rare words bring every such note, and one brings only the best', async () => {
  const fixtures = ['Stripe tests use fixtures', 'Stripe tests are slow on the shared runner'];
  const { told } = await setUp(10, RAW_BODY, RETRIES, ...fixtures);
  assert.deepEqual(await told('Why do the stripe webhooks time out?'), [RAW_BODY, RETRIES]);
  assert.equal((await told('Why do the stripe webhooks time out?', { maxLearnings: 1 })).length, 1);
  assert.deepEqual(await told('Why do the stripe webhooks time out?', { minCoverage: 0.9 }), []);
  assert.deepEqual(await told('Add stripe tests for refunds'), [fixtures[0]]);
});

test("words become frequent as the tenth session ends, with no search, and a session's own do not count", async () => {
  const { folder, told, end, frequent } = await setUp(9, INVOICES);
  assert.deepEqual(await told(ABOUT_INVOICES), [INVOICES]);
  transcript(folder, 'tenth').prompt('Add invoices to the ledger');
  await end('tenth');
  assert.deepEqual(await told(ABOUT_INVOICES), []);
  assert.deepEqual(await frequent('tenth', 'ledger'), []);
});

test('a word is frequent from two in five of the other sessions', async () => {
  const { project, write, frequent } = await setUp(6);
  for (const id of ['a', 'b', 'c', 'd', 'own']) write(id, id === 'a' ? 'quokka' : 'quokka wombat');
  await topUpIndex(project);
  assert.deepEqual(await frequent('own', 'quokka', 'wombat', 'numbat'), ['quokka']);
});

test('an index that is busy, outdated, damaged or missing is left as it is, and the note is told', async () => {
  const { folder, told } = await setUp(10, INVOICES);
  const writer = new Database(folder.at(INDEX));
  writer.exec('BEGIN EXCLUSIVE');
  assert.deepEqual(await told(ABOUT_INVOICES), [INVOICES]);
  writer.exec('PRAGMA user_version = 99; COMMIT');
  writer.close();
  assert.deepEqual(await told(ABOUT_INVOICES), [INVOICES]);

  const garbage = 'garbage '.repeat(999);
  folder.write(INDEX, garbage);
  assert.deepEqual(await told(ABOUT_INVOICES), [INVOICES]);
  assert.equal(folder.read(INDEX), garbage);
  fs.rmSync(folder.at(INDEX));
  assert.deepEqual(await told(ABOUT_INVOICES), [INVOICES]);
  assert.ok(!folder.exists(INDEX));
});

test("a session's end leaves a long archive to a search, and the index to a process that has it", async () => {
  const { folder, project, write, indexed } = await setUp(1);
  write('long', ' '.repeat(1_000_000));
  write('short', 'A quokka');
  const lock = folder.write('.claude/state/cache/hookline/history-users.db.lock', `${process.ppid}::other\n`);
  await topUpIndex(project);
  assert.deepEqual(indexed(), ['past0']);
  fs.rmSync(lock);
  await topUpIndex(project);
  assert.deepEqual(indexed(), ['past0', 'short']);
  await withHistory(project, () => {});
  assert.deepEqual(indexed(), ['long', 'past0', 'short']);
});
