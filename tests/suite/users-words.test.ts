/** Records are redacted. What goes to a worker as its task is as the user wrote it. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { filesUnder, includesAll, includesNone, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const SECRET = `ghp_${'Zq8x'.repeat(9)}`;
const stored = (project) =>
  filesUnder(project.at('.claude'))
    .map((file) => readFileSync(file, 'latin1'))
    .join();
const masked = (text) => text.replace(SECRET, '[REDACTED]');
const say = (project, prompt) => project.fire('UserPromptSubmit', { prompt });

function approve(project, plan) {
  transcript(project).tool('ExitPlanMode', {}, 'Approved', { details: { plan } });
  project.fire('PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan } });
}

/** Has a worker do the task, and gives what the user is told of it. */
function work(project, id) {
  const call = { tool_name: 'Agent', tool_use_id: id, tool_input: { prompt: `Ralph task ${id}` } };
  project.fire('PreToolUse', call);
  project.write(`${id}.py`, 'work');
  return project.fire('PostToolUse', {
    ...call,
    tool_response: { status: 'completed', content: [{ type: 'text', text: 'RALPH: DONE' }] },
  }).notice;
}

for (const [title, step] of [
  ['Reset password: email flow', 'Add `resetToken: string`'],
  [`Rotate ${SECRET}`, `Revoke ${SECRET} today`],
]) {
  test(`the plan "${title.slice(0, 14)}…" reaches the worker unchanged, and the list without its secret`, () => {
    const project = makeProject({ files: { 'ROADMAP.md': '## Current Focus\n' } });
    approve(project, `# ${title}\n1. ${step}\n   - with ${title}`);
    includesAll(project.read('ROADMAP.md'), `**${title.replace(SECRET, '[REDACTED]')}**`);
    const { context } = say(project, '/ralph');
    includesAll(
      readFileSync(filesUnder(project.at('tasks'))[0], 'utf8'),
      ...[`# ${title}`, `- [ ] ${step}`].map(masked),
    );
    includesAll(context, step.replaceAll('`', ''), `with ${title}`);
    work(project, 'T1');
    includesAll(project.read('ROADMAP.md'), `- [x] ${title.replace(SECRET, '[REDACTED]')}`);
    includesNone(stored(project), 'Zq8x');
  });
}

test('a masked plan whose original is gone is run as it is stored', () => {
  const project = makeProject();
  project.fire('PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan: `# Rotate\n1. Revoke ${SECRET}` } });
  includesAll(say(project, '/ralph').context, 'Delegate task T1', 'Revoke [REDACTED]');
});

test('a note is kept whole, and the user is told if a part was masked', () => {
  const project = makeProject();
  assert.match(say(project, '/remember For the session cookie: always set HttpOnly').notice, /^Remembered\. /);
  includesAll(project.cli('learnings'), 'For the session cookie: always set HttpOnly');
  includesAll(say(project, `/remember Deploy with ${SECRET}`).notice, 'masked: "Deploy with [REDACTED]"');
  includesAll(project.cli('remember', `Push with ${SECRET}`), 'masked: Push with [REDACTED]');
});

test('a check starts whatever it looks like, runs as typed, and is stored without its secret', () => {
  const needsSecret = (name) => `${name}=${SECRET} sh proof.sh`;
  const project = makeProject({
    files: {
      'todo.md': `- [ ] One\n  - check: \`${needsSecret('TASK_TOKEN')}\`\n`,
      'proof.sh': `test "$TASK_TOKEN$RUN_TOKEN" = ${SECRET} && test -f T1.py`,
    },
  });
  for (const check of ['npm run test:token:unit', 'JWT_SECRET=test npm test', needsSecret('RUN_TOKEN')]) {
    const prompt = `/ralph todo.md --check "${check}"`;
    transcript(project).prompt(prompt);
    includesAll(say(project, prompt).notice, 'Ralph started', check);
  }
  includesAll(work(project, 'T1'), 'T1 passed its check');
  includesNone(stored(project), 'Zq8x');
});

test('a worker cannot swap a command into the masked part of a check', () => {
  const project = makeProject({ files: { 'todo.md': `- [ ] One\n  - check: \`API_TOKEN=${SECRET} true\`\n` } });
  say(project, '/ralph todo.md');
  project.edit('todo.md', SECRET, '$(>ran)');
  includesAll(work(project, 'T1'), 'failed attempt 1');
  assert.ok(!project.exists('ran'));
});

test('a file in two encodings is refused by name, and not rewritten', () => {
  const appended = Buffer.concat([Buffer.from('- [ ] One\n'), Buffer.from('- [ ] Two\r\n', 'utf16le')]);
  const roadmap = Buffer.from('\xef\xbb\xbf# Caf\xe9\n', 'latin1');
  const project = makeProject({ files: { 'todo.md': appended, 'ROADMAP.md': roadmap } });
  includesAll(say(project, '/ralph todo.md').block, 'more than one encoding');
  includesAll(project.cliFails('roadmap', 'init'), 'more than one encoding');
  assert.deepEqual(readFileSync(project.at('ROADMAP.md')), roadmap);
});

test('a Windows-1252 task keeps its signs, for the worker and in the file', () => {
  const list = (box) => Buffer.from(`- [${box}] Charge \x805, don\x92t round \x81\r\n`, 'latin1');
  const project = makeProject({ files: { 'todo.md': list(' ') } });
  includesAll(say(project, '/ralph todo.md').context, 'Charge €5, don’t round');
  work(project, 'T1');
  assert.deepEqual(readFileSync(project.at('todo.md')), list('x'));
});
