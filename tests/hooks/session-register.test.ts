import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { fakeClient, includesAll, includesNone, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

test('the model is told of other live sessions, even after the registry is deleted', () => {
  const project = makeProject();
  assert.equal(project.fire('SessionStart', {}, { env: fakeClient().env, only: ['session-register'] }).stdout, '');
  transcript(project).prompt('Rename the billing module').edit('billing.py');
  rmSync(project.at('.claude/state/cache'), { recursive: true });
  includesAll(
    project.fire('SessionStart', { session_id: 's2' }).context,
    '1 other live',
    's1 on main',
    'Rename the billing module',
    'billing.py',
  );
  project.fire('SessionEnd');
  includesNone(project.fire('SessionStart', { session_id: 's2', source: 'resume' }).context, 'live');
});

test('a session that was left open can be taken over: `handoff show` has its work so far', () => {
  const project = makeProject();
  const id = '01a2c6c6-1234-7abc-8def-0123456789ab';
  project.fire('SessionStart', { session_id: id }, fakeClient());
  transcript(project, id).prompt('Rename the billing module').edit('billing.py').fail('npm test');
  const { context } = project.fire('SessionStart', { session_id: 's2' });
  includesAll(context, '- 01a2c6c6-1234 on main', 'unless the user asks', 'handoff show ID');
  includesAll(project.cli('handoff', 'show', '01a2c6c6-1234'), 'Rename the billing module', 'failed: `npm test`');
  includesNone(project.fire('SessionStart', { session_id: 's3' }).context, 'Unfinished work');
});

test('a killed session is closed once, by whichever start comes first, and its work is offered', async () => {
  const project = makeProject();
  const client = fakeClient();
  project.fire('SessionStart', {}, client);
  transcript(project).prompt('Half-done work').fail('npm test');
  await client.kill();
  const answers = await Promise.all(
    ['s2', 's3', 's4', 's5'].map((session_id) => project.start('SessionStart', { session_id }).answer),
  );
  for (const { context } of answers) includesAll(context, 'Unfinished work', 'Half-done work');
  const closing = project.log().filter(({ type }) => type === 'session_outcome' || type === 'session_end');
  assert.deepEqual(
    closing.map(({ reason, outcome }) => reason ?? outcome),
    ['failed', 'killed'],
  );
});

test('a reused pid does not keep a session alive', () => {
  const project = makeProject();
  project.fire('SessionStart', {}, fakeClient());
  project.edit('.claude/state/hookline/sessions/s1.json', /"start":"[^"]*"/, '"start":"1"');
  project.fire('SessionStart', { session_id: 's2' });
  assert.equal(project.log().at(-1).reason, 'killed');
});

test('16 sessions that start at once in a new project are all registered', async () => {
  const project = makeProject();
  await Promise.all(
    Array.from({ length: 16 }, (_, n) => project.start('SessionStart', { session_id: `c${n}` }).answer),
  );
  includesAll(project.fire('SessionStart').context, '16 other live');
});

test("a session's transcript is found under this side's home, wherever its own side had that mounted", async () => {
  const project = makeProject();
  const client = fakeClient();
  project.fire('SessionStart', { transcript_path: '/home/node/.claude/projects/-app/s1.jsonl' }, client);
  transcript(project, 's1', `${project.home}/.claude/projects/-app/s1.jsonl`)
    .prompt('Export invoices')
    .fail('npm test');
  await client.kill();
  includesAll(project.fire('SessionStart', { session_id: 's2' }).context, 'Unfinished work', 'Export invoices');
  includesAll(project.cli('history', 'invoices'), 'user: Export invoices');
});
