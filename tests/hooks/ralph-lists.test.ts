/** What a run refuses to take from a list or a plan, and which tasks it lets start. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { includesAll, includesNone } from '../support/project.ts';
import { ralphIn } from '../support/ralph.ts';

const denying = (...deny) => ({ '.claude/settings.json': { permissions: { deny } } });

test('a check that a Bash rule denies is refused, with the rule named', async () => {
  const list = '- [ ] One\n  - check: `true && rm keep.txt`\n';
  const { project, say, stored } = ralphIn({ 'todo.md': list, 'keep.txt': 'x', ...denying('Bash(rm *)') });
  includesAll((await say('/ralph todo.md')).block, 'did not start', 'T1', 'Bash(rm *)');
  assert.deepEqual([stored(), project.exists('keep.txt')], [undefined, true]);
});

test('a rule that was added during a pause refuses the resume', async () => {
  const { project, say } = ralphIn({ 'todo.md': '- [ ] One\n  - check: `rm keep.txt`\n' });
  await say('/ralph todo.md');
  await say('Wait');
  project.write('.claude/settings.local.json', { permissions: { deny: ['Bash(rm *)'] } });
  includesAll((await say('/ralph')).block, 'Bash(rm *)');
});

for (const rule of ['Read(./todo.md)', 'Edit(./todo.md)']) {
  test(`a list that ${rule} denies is not run`, async () => {
    const { say } = ralphIn({ 'todo.md': '- [ ] Private words\n', ...denying(rule) });
    const answer = await say('/ralph todo.md');
    includesAll(answer.block, rule);
    includesNone(JSON.stringify(answer), 'Private words');
  });
}

test("a plan's secrets reach the worker, and nothing that git can see", async () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const plan = `# Rotate ${token}\n\n1. Set DB_PASSWORD=hunter2-mauve-41 in the vault\n2. Revoke ${token}\n`;
  const prompt = `Implement the following plan:\n\n${plan}`;
  const { project, client, say, launch } = ralphIn({ code: '' });
  const record = { type: 'user', message: { role: 'user', content: prompt } };
  client.transcript_path = project.write('../transcript.jsonl', `${JSON.stringify(record)}\n`);
  await say(prompt);
  await say('/ralph --commit');
  for (const [id, secret] of Object.entries({ T1: 'hunter2-mauve-41', T2: token })) {
    const worker = await launch(id);
    includesAll(worker.prompt, secret);
    await worker.write('code', id);
    includesAll(await worker.end(), 'Committed as');
  }
  project.commit('Add the list');
  const history = project.git('log', '-p', '--all');
  includesAll(history, 'Revoke [REDACTED]', 'tasks/rotate.md');
  includesNone(history, token, 'hunter2');
});

test('a task that depends on a skipped task waits for the user', async () => {
  const list = '- [-] A-1: Back up\n- [ ] A-2: Drop the table (dependsOn: A-1)\n- [ ] A-3: Report (dependsOn: A-2)\n';
  const { project, say, send, attempt } = ralphIn({ 'todo.md': `${list}- [ ] A-4: Other\n` });
  includesAll((await say('/ralph todo.md')).context, 'Delegate task A-4');
  assert.equal(await attempt('A-2', { dropped: 'x' }), '');
  await attempt('A-4', { other: 'x' });
  includesAll((await send('Stop')).notice, 'Blocked: A-2', 'A-1, which the list skips', 'Blocked: A-3');
  includesAll(project.read('todo.md'), list);
});

const afterAll = (box, name) => `- [${box}] ${name}\n  - Dependencies: All previous tasks\n`;

test('"All previous tasks" stores one dependency for each task of a chain', async () => {
  const { say, stored } = ralphIn({
    'todo.md': Array.from({ length: 500 }, (_, n) => afterAll(' ', `Do ${n}`)).join(''),
  });
  await say('/ralph todo.md');
  assert.equal(stored().tasks.flatMap(({ dependsOn }) => dependsOn).length, 499);
});

test('"All previous tasks" waits for an open task above a ticked one', async () => {
  const { say, stored } = ralphIn({ 'todo.md': `- [ ] a\n${afterAll('x', 'b')}${afterAll(' ', 'c')}` });
  await say('/ralph todo.md');
  assert.deepEqual(stored().tasks[2].dependsOn, ['T1', 'T2']);
});

for (const [prompt, status] of [
  ['<agent-message from="a1">Half way there.</agent-message>', 'active'],
  ['<cross-session-message from="other">Hello</cross-session-message>', 'active'],
  ['<notice kind="new">\nA kind that no release knows\n</notice>', 'active'],
  ['<div>Hello</div> is not centred', 'paused'],
]) {
  test(`after the prompt ${JSON.stringify(prompt)} the run is ${status}`, async () => {
    const { say, stored } = ralphIn({ 'todo.md': '- [ ] One\n' });
    await say('/ralph todo.md');
    await say(prompt);
    assert.equal(stored().status, status);
  });
}

test("a check's output that names a denied file does not reach the next worker", async () => {
  const { say, attempt, launch } = ralphIn({
    'todo.md': '- [ ] One\n',
    'keys.ts': 'MARKER',
    ...denying('Read(./keys.ts)'),
  });
  await say('/ralph todo.md --check "grep -H . keys.ts; false"');
  await attempt('T1', { one: 'x' });
  const { prompt } = await launch('T1');
  includesAll(prompt, 'Read(./keys.ts)', 'exited with 1');
  includesNone(prompt, 'MARKER');
});
