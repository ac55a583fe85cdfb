/** A value that is known to be secret is masked wherever it appears, with or without a label. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { openProject } from '../../lib/project.ts';
import { knownSecretIn } from '../../lib/redact.ts';
import {
  CLI,
  fakeClient,
  filesUnder,
  includesAll,
  includesNone,
  installedProject,
  makeProject,
} from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const SECRET = 'Zq8x-mauve-41Lk';
const IGNORED = '.env\n.env.local\nsecrets/\nnode_modules/\n';
const projectWith = (files = {}) => makeProject({ files: { '.gitignore': IGNORED, ...files } });
const knows = (project, value = SECRET) => knownSecretIn(openProject(project.root), `connect(${value})`);
const stored = (project) =>
  filesUnder(project.at('.claude'))
    .map((file) => readFileSync(file, 'latin1'))
    .join('\n');

function logged(project, command, env = {}) {
  project.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command } }, { env });
  return project.log().findLast(({ type }) => type === 'tool_use').summary;
}

const SAVED_AS = {
  plain: `PORT=80\nDB_PASSWORD=${SECRET}\n`,
  'a byte order mark': `\ufeffDB_PASSWORD=${SECRET}`,
  CRLF: `DB_PASSWORD=${SECRET}\r\nPORT=80\r\n`,
  'UTF-16': Buffer.from(`\ufeffDB_PASSWORD=${SECRET}\r\n`, 'utf16le'),
  'double quotes': `DB_PASSWORD="${SECRET}"\r\n`,
  'single quotes and a comment': `DB_PASSWORD='${SECRET}' # it's new\n`,
  'export and a comment': `export DB_PASSWORD=${SECRET}  # staging\n`,
  'spaces around the sign': `  db.password = ${SECRET} \n`,
  'a value of several lines before it': `NOTE="one\ntwo"\nDB_PASSWORD=${SECRET}\n`,
  'the password in a URL': `DATABASE_URL=postgres://me:${SECRET}@db/app\n`,
  'the same, percent-encoded': `DATABASE_URL=postgres://me:${Buffer.from(SECRET).toString('hex').replace(/../g, '%$&')}@db/app\n`,
};
for (const [how, contents] of Object.entries(SAVED_AS)) {
  test(`an env file is read: ${how}`, async () => assert.ok(await knows(projectWith({ '.env': contents }))));
}

for (const [file, isRead] of [
  ['secrets/prod.env', true],
  ['apps/web/.env.local', true],
  ['node_modules/kit/.env', false],
  ['secrets/.env.example', false],
  ['tracked.env', false],
]) {
  test(`${file} is ${isRead ? 'a' : 'no'} source of secrets`, async () => {
    assert.equal(await knows(projectWith({ [file]: `API_TOKEN=${SECRET}\n` })), isRead);
  });
}

for (const line of [
  'DB_PASSWORD=a1b2c3',
  'DB_PASSWORD=postgres',
  'DB_PASSWORD=password123',
  'DB_PASSWORD=12345678',
  'API_KEY=your-api-key-here',
  'TOKEN_URL=auth.example.com/v2/token',
  'RELEASE=2026-10-build7',
]) {
  test(`the value of ${line} is left alone`, async () => {
    assert.equal(await knows(projectWith({ '.env': line }), line.split('=')[1]), false);
  });
}

test('a label alone does not make a value known', async () => {
  assert.equal(await knows(projectWith(), `DB_PASSWORD=${SECRET}`), false);
});

test("a linked worktree knows the main checkout's env files", async () => {
  const project = projectWith({ '.env': `DB_PASSWORD=${SECRET}` });
  project.git('worktree', 'add', '-q', '../linked');
  assert.ok(await knows({ root: project.at('../linked') }));
});

test('an env file that is a named pipe is not opened', () => {
  const project = projectWith({ '.env.local': `DB_PASSWORD=${SECRET}` });
  execFileSync('mkfifo', [project.at('.env')]);
  assert.equal(logged(project, `./connect ${SECRET}`), './connect [REDACTED]');
});

test('the value of a secret variable in the environment is masked', () => {
  assert.equal(logged(projectWith(), `./connect -x${SECRET}`, { DEPLOY_TOKEN: SECRET }), './connect -x[REDACTED]');
});

test('an env file that is created during the session counts from the next event', () => {
  const project = projectWith();
  project.fire('SessionStart');
  project.write('.env', `DB_PASSWORD=${SECRET}`);
  assert.equal(logged(project, `./connect ${SECRET}`), './connect [REDACTED]');
});

test('a value stays masked after it has left its env file', () => {
  const project = projectWith({ '.env': `DB_PASSWORD=${SECRET}` });
  project.fire('SessionStart');
  project.write('.env', 'DB_PASSWORD=');
  assert.equal(logged(project, `./connect ${SECRET}`), './connect [REDACTED]');
});

test('a password that was masked in the prompt is masked in a later command', async () => {
  const project = projectWith();
  project.fire('UserPromptSubmit', { prompt: `Log in, the password is ${SECRET}` });
  assert.equal(logged(project, `./connect ${SECRET} Zq8x-mauve-41Lx`), './connect [REDACTED] Zq8x-mauve-41Lx');
  assert.ok(await knows(project));
  includesNone(stored(project), SECRET);
});

test('a command masks known values, also when it is run in a subfolder', () => {
  const project = projectWith({ '.env': `DB_PASSWORD=${SECRET}`, 'src/a.js': '' });
  const { stdout } = project.node([CLI, 'remember', `Staging takes ${SECRET}`], { cwd: project.at('src') });
  includesAll(stdout, 'Staging takes [REDACTED]');
  includesNone(stored(project), SECRET);
});

test('the installed command masks known values', () => {
  const files = { '.gitignore': IGNORED, '.env': `DB_PASSWORD=${SECRET}` };
  const project = installedProject({ init: ['--only', 'memory-awareness'], files });
  const { stdout } = project.node([project.at('.claude/hookline/bin/hookline.mjs'), 'remember', `Try ${SECRET}`]);
  includesAll(stdout, 'Try [REDACTED]');
});

test('a killed session is archived without the values of an environment that is gone', async () => {
  const project = projectWith();
  const client = fakeClient();
  project.fire('SessionStart', {}, { env: { ...client.env, DEPLOY_TOKEN: SECRET } });
  transcript(project).prompt('Deploy').fail('npm test', `Error: refused ${SECRET}`);
  await client.kill();
  project.fire('SessionStart', { session_id: 's2' });
  includesAll(project.cli('handoff', 'show', 's1'), 'refused [REDACTED]');
  includesNone(stored(project), SECRET);
});

test('no part of a value is kept where a long text is cut', () => {
  const project = projectWith({ '.env': `DB_PASSWORD=${SECRET}` });
  const writer = transcript(project);
  for (let shift = 0; shift < SECRET.length; shift += 5) {
    const long = `${'x'.repeat(shift)} ${`${SECRET} `.repeat(4000)}`;
    writer.prompt(`Try ${long}`).fail(`npm test -- ${long}`, `Error: ${long}\nFAIL ${long}`).say(`Next, try ${long}`);
    writer.task(`${shift}`, long).agent('helper', long).pass(`git commit -m "${long}"`, `[main 1234abc] ${long}`);
    logged(project, `echo ${long}`);
  }
  project.fire('SessionEnd');
  for (const file of filesUnder(project.at('.claude'))) {
    assert.equal(/.{0,20}(Zq8x|41Lk).{0,20}/.exec(readFileSync(file, 'latin1'))?.[0], undefined, file);
  }
});

test('two projects store different hashes of one value', () => {
  const hashes = [projectWith(), projectWith()].map((project) => {
    project.fire('UserPromptSubmit', { prompt: `The password is ${SECRET}` });
    return JSON.parse(project.read('.claude/state/cache/hookline/secrets.json')).fingerprints[0].sha256;
  });
  assert.notEqual(hashes[0], hashes[1]);
});

test('a value is masked in an earlier field of the record that gives it away', () => {
  const project = projectWith();
  transcript(project).prompt(`Try ${SECRET}`).fail('npm test', `Error: wrong DB_PASSWORD=${SECRET}`);
  project.fire('PreCompact', {}, { only: ['pre-compact-continuity'] });
  includesAll(project.cli('handoff', 'show', 's1'), 'Try [REDACTED]');
});
