/** The archive through its hook, and through `history`, `import` and `forget`. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { CLI, fakeClient, filesUnder, includesAll, includesNone, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const only = ['session-archive'];
const ARCHIVE = '.claude/state/hookline/history';
const found = (project, ...args) => JSON.parse(project.cli('history', '--json', ...args)).map((hit) => hit.session_id);
const archived = (project) => fs.readdirSync(project.at(ARCHIVE)).map((name) => name.replace('.jsonl', ''));
const filesHolding = (project, word) =>
  filesUnder(project.at('.claude')).filter((file) => fs.readFileSync(file, 'latin1').includes(word));

test('a killed session is archived at the next start, and the model is told only once there is history', async () => {
  const project = makeProject();
  const client = fakeClient();
  assert.equal(project.fire('SessionStart', {}, { only, env: client.env }).context, '');
  const { file } = transcript(project).prompt('The vault is in Tromsø');
  await client.kill();

  const { context } = project.fire('SessionStart', { session_id: 's2' }, { only });
  assert.match(context, /^If you need .* earlier session, search for it: .* history "WORDS"$/);
  fs.rmSync(file);
  transcript(project, 's2').prompt('A live session, about a vault');
  assert.deepEqual(found(project, '--where is the vault?').sort(), ['s1', 's2']);
  includesAll(project.cli('history', '--session', 's1'), 'user: The vault is in Tromsø');
  assert.deepEqual(found(project, 'vault', '--session', 's1'), ['s1']);
  includesAll(project.cliFails('history', 'vault', '--limt', '3'), 'no option --limt');
  includesAll(project.cliFails('history'), 'Give words');
});

test('a long transcript is archived after the exit, with no further start', async () => {
  const project = makeProject();
  project.options({ 'session-archive': { deferMegabytes: 0.001 } });
  transcript(project).prompt('Long. '.repeat(200));
  project.fire('SessionEnd', {}, { only });
  const isDone = () => project.exists(`${ARCHIVE}/s1.jsonl`) && !project.exists(`${ARCHIVE}/s1.jsonl.lock`);
  for (let tries = 0; tries < 600 && !isDone(); tries++) await setTimeout(100);
  includesAll(project.read(`${ARCHIVE}/s1.jsonl`), 'Long.');
  assert.ok(project.exists('.claude/state/hookline/unarchived/s1.json'));
});

test("import keeps a very long session searchable and repeats without a time, but no shown file's lines", () => {
  const project = makeProject();
  const long = transcript(project, 'long').prompt('A quokka comes first');
  for (let turn = 0; turn < 12; turn++) long.say('filler '.repeat(13_000));
  long.prompt('The quokka meets a wombat');
  long.fail('cat a.py b.py', 'class SourceError(Exception): pass\ncat: b.py: No such file or directory');
  transcript(project, 'chat', undefined, { timestamp: undefined }).prompt('yes').say('Sure?').prompt('yes');
  project.write(project.transcriptOf('other'), '{"role":"user"}\n');

  assert.match(project.cli('import', join(project.home, 'transcripts')), /No conversation .* in: other\.jsonl$/m);
  const hits = JSON.parse(project.cli('history', '--json', 'quokka wombat'));
  assert.equal(hits.length, 1);
  includesAll(JSON.stringify(hits[0].passages[0]), 'meets a wombat');
  includesAll(project.read(`${ARCHIVE}/long.jsonl`), 'No such file');
  includesNone(project.read(`${ARCHIVE}/long.jsonl`), 'SourceError');
  assert.equal(project.read(`${ARCHIVE}/chat.jsonl`).match(/"yes"/g).length, 2);
});

test('a forgotten session leaves no byte, and comes back neither by going on, nor by a fork, nor by import', () => {
  const project = makeProject();
  const session = transcript(project).prompt('Ask about the quokka').pass('echo quokka');
  transcript(project, 'kept').prompt('Feed the wombat');
  project.fire('SessionStart');
  for (const session_id of ['s1', 'kept']) project.fire('SessionEnd', { session_id });
  assert.deepEqual(found(project, 'quokka'), ['s1']);

  includesAll(project.cli('forget', '--session', 's'), 'Forgot session s1');
  assert.deepEqual(filesHolding(project, 'quokka'), []);
  fs.copyFileSync(session.file, project.transcriptOf('fork'));
  transcript(project, 'fork').prompt('Only the fork has a numbat');
  project.fire('SessionEnd', { session_id: 'fork' }, { only });
  fs.rmSync(project.transcriptOf('fork'));
  session.prompt('More on the quokka');
  project.fire('SessionEnd');
  includesAll(project.cli('import', join(session.file, '..')), 'Left out 1 forgotten session');
  assert.deepEqual(filesHolding(project, 'quokka'), []);
  assert.deepEqual(found(project, 'wombat numbat').sort(), ['fork', 'kept']);
  includesAll(project.cliFails('forget', '--session', 'nobody'), 'No session has an id');
});

test("a forgotten learning's words leave the archive and its index, and a second import does not restore them", () => {
  const project = makeProject();
  const { file } = transcript(project).prompt('/remember The staging host is quokka').prompt('Feed the wombat');
  const [id] = /^\w{12}/.exec(project.cli('import', file));
  project.cli('forget', id);
  assert.deepEqual(filesHolding(project, 'quokka'), []);
  project.cli('import', file);
  includesNone(project.read(`${ARCHIVE}/s1.jsonl`), 'quokka');
  assert.deepEqual(found(project, 'wombat'), ['s1']);
});

test('retention goes by when a session was last at work, not by when it was imported', () => {
  const project = makeProject();
  const { file } = transcript(project, 'old').prompt('A quokka', { timestamp: '2020-01-01T00:00:00Z' });
  transcript(project, 'new').prompt('A wombat');
  project.cli('import', join(file, '..'));
  project.options({ 'session-end-cleanup': { retentionDays: 30 } });
  project.fire('SessionEnd');
  assert.deepEqual(archived(project), ['new']);
  includesNone(fs.readFileSync(project.at('.claude/state/cache/hookline/history.db'), 'latin1'), 'quokka');
});

test("import needs no install, and finds the project's worktrees and subfolders but not its neighbours", () => {
  const project = makeProject();
  project.git('worktree', 'add', '-q', '../side');
  project.git('init', '-q', 'vendored');
  const folders = {
    main: '.',
    side: '../side',
    removed: '.claude/worktrees/gone',
    below: 'src',
    neighbour: `${project.root}-src`,
    nested: 'vendored',
  };
  for (const [id, path] of Object.entries(folders)) {
    const cwd = project.at(path);
    const file = join(project.home, '.claude/projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${id}.jsonl`);
    transcript(project, id, file, { cwd }).prompt('Some work').edit(join(cwd, 'a.ts'));
  }

  project.options({ 'session-archive': { enabled: false } });
  includesAll(project.cli('import'), 'Nothing was archived');
  fs.rmSync(project.at('.claude/hookline.json'));
  includesAll(project.cli('import'), 'Archived 4 sessions');
  assert.deepEqual(archived(project), ['below', 'main', 'removed', 'side']);
  assert.deepEqual(found(project, '--file', project.at('a.ts')).sort(), ['main', 'removed', 'side']);
  assert.equal(project.git('status', '--porcelain'), '?? vendored/');
});

test('`history import` imports, and with other words or after -- it searches', () => {
  const project = makeProject();
  const { file } = transcript(project).prompt('Mend the import cycle');
  includesAll(project.cli('history', 'import', file), 'Archived 1 session');
  assert.deepEqual(found(project, 'import', 'cycle'), ['s1']);
  assert.deepEqual(found(project, '--', 'import'), ['s1']);
});

test('`history import` takes no path from the model, which may run `history` unasked', () => {
  const project = makeProject();
  const { file } = transcript(project).prompt('Of another project');
  const { stderr } = project.node([CLI, 'history', 'import', file], { env: { CLAUDE_CODE_SESSION_ID: 's2' } });
  includesAll(stderr, 'import PATH');
  assert.ok(!project.exists(ARCHIVE));
});
