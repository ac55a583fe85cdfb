import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  fakeClient,
  filesUnder,
  includesAll,
  includesNone,
  makeProject,
  REPO,
  readJsonl,
  TSX,
  tempFolder,
} from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const only = ['capture-session-event'];
const alone = (project, input, ...args) =>
  project.node([TSX, join(REPO, 'hooks', 'capture-session-event.ts'), ...args], { input });

test('a session is logged from start to end, for its owner only and out of git', () => {
  const project = makeProject({ files: { '.claude/logs/other-tool.log': '', 'packages/a/x': '' } });
  project.fire('SessionStart', {}, { only });
  const cwd = project.at('packages/a');
  project.fire(
    'PostToolUse',
    { tool_name: 'Write', tool_input: { file_path: project.at('a.py'), content: 'BODY' }, cwd },
    { only, cwd },
  );
  project.fire('PostToolUseFailure', { agent_id: 'a1', agent_type: 'Explore', duration_ms: 12 }, { only });
  project.fire('SessionEnd', { reason: 'logout' }, { only });

  const [start, write, failure, end] = project.log();
  for (const { timestamp, session_id } of project.log())
    assert.deepEqual([new Date(timestamp).toISOString(), session_id], [timestamp, 's1']);
  assert.deepEqual(
    [start.type, start.source, start.cwd, start.transcript_path],
    ['session_start', 'startup', project.root, project.transcriptOf()],
  );
  assert.deepEqual(
    [start.git_metadata.branch, start.git_metadata.base_commit],
    ['main', project.git('rev-parse', 'HEAD')],
  );
  assert.deepEqual(
    [write.type, write.tool_name, write.ok, write.summary, write.agent_id],
    ['tool_use', 'Write', true, 'a.py', undefined],
  );
  assert.deepEqual(
    [failure.ok, failure.summary, failure.duration_ms, failure.agent_type],
    [false, 'python3 -m unittest', 12, 'Explore'],
  );
  assert.deepEqual([end.type, end.reason], ['session_end', 'logout']);
  assert.equal(fs.statSync(project.at('.claude/logs/session_s1.jsonl')).mode & 0o777, 0o600);
  project.write('.claude/logs/theirs.txt', '');
  assert.equal(project.git('status', '--porcelain', '-uall', '--ignored', 'packages'), '');
  assert.equal(project.git('status', '--porcelain', '-uall'), '?? .claude/logs/theirs.txt');
});

test('git metadata covers detached and unborn HEADs, and is null without a working git', () => {
  const metadata = (project, env) => {
    project.fire('SessionStart', {}, { only, env });
    const found = project.log().at(-1).git_metadata;
    return found && [found.branch, found.base_commit];
  };
  const project = makeProject({ git: false });
  assert.equal(metadata(project), null);
  project.git('init', '-q');
  assert.deepEqual(metadata(project), ['main', null]);
  const commit = project.commit('One');
  project.git('checkout', '-q', '--detach');
  assert.deepEqual(metadata(project), ['HEAD', commit]);
  const bin = tempFolder();
  assert.equal(metadata(project, { PATH: bin }), null);
  fs.writeFileSync(join(bin, 'git'), '#!/bin/sh\nexec sleep 60\n', { mode: 0o755 });
  assert.equal(metadata(project, { PATH: `${bin}:${process.env.PATH}` }), null);
});

test('no id can write outside the log folder, and a missing one gets a fallback', () => {
  const project = makeProject({ path: 'a/b/c', git: false });
  const ids = [undefined, '', 'unknown', '../../../x', '..\\..\\x', '..', '/abs', 'a\0b', 'x'.repeat(999)];
  for (const session_id of ids) project.fire('SessionStart', { session_id, transcript_path: '' }, { only });
  const names = fs.readdirSync(project.at('.claude/logs')).filter((name) => name.endsWith('.jsonl'));
  assert.equal(names.length, ids.length);
  assert.equal(names.filter((name) => /^session_fallback_[0-9a-f]{8}\.jsonl$/.test(name)).length, 3);
  assert.deepEqual(
    filesUnder(project.at('../..')).filter((file) => !/\.claude.(logs|state.(cache.)?hookline)./.test(file)),
    [],
  );
});

test('no secret and no file contents reach any of our files', () => {
  const project = makeProject();
  const token = `ghp_${'Zq8x'.repeat(9)}`;
  transcript(project)
    .prompt(`Deploy with ${token}`)
    .fail(`TOKEN=${token} npm test`, `bad key ${token}`)
    .agent('Explore', token);
  transcript(project).reply([{ type: 'tool_use', id: 't', name: 'mcp__x', input: { deep: { password: 'Zq8xZq8x' } } }]);
  project.fire('SessionStart');
  for (const [tool_name, tool_input] of [
    ['Bash', { command: `${'x'.repeat(185)} ${token}` }],
    ['Bash', { command: "cat > a <<'EOF'\nZq8x body\nEOF" }],
    ['Bash', { command: 'echo "Zq8x body" > a' }],
    ['Bash', { command: "cat <<\\E > a\nZq8x\nE\ncat > b <<< 'Zq8x'" }],
    ['Edit', { file_path: 'a', old_string: 'Zq8x', new_string: 'Zq8x' }],
    ['mcp__x', { deep: { key: token }, text: 'Zq8x' }],
  ]) {
    project.fire('PostToolUse', { tool_name, tool_input });
  }
  project.fire('SubagentStop', { last_assistant_message: token });
  project.fire('PreCompact');
  includesAll(project.fire('SessionStart', { source: 'compact' }).context, 'Deploy with [REDACTED]');
  project.fire('SessionEnd');
  for (const file of filesUnder(project.at('.claude'))) includesNone(fs.readFileSync(file, 'latin1'), 'Zq8x');
});

test('run alone, it takes start or end and the smallest input', () => {
  const project = makeProject();
  for (const word of ['start', 'end'])
    assert.equal(alone(project, '{"session_id":"abc123","reason":"user_exit"}', word).status, 0);
  assert.deepEqual(
    project.log('abc123').map(({ type, reason }) => [type, reason]),
    [
      ['session_start', undefined],
      ['session_end', 'user_exit'],
    ],
  );
  for (const [input, word, cause] of [
    ['{}', 'middle', /Unknown argument "middle"; expected start or end/],
    ['nope', 'start', /not valid JSON/],
  ]) {
    const { status, stderr } = alone(project, input, word);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }
  const { status, stderr } = alone(makeProject({ files: { '.claude/logs': 'a file' } }), '{}', 'end');
  assert.equal(status, 0);
  assert.match(stderr, /ENOTDIR/);
});

const manifest = { task_id: 'TASK_3447', assignments: { model_a: 'opus', fast: 'haiku' } };
const laneOf = ({ task_id, model_lane, model_name }) => [task_id, model_lane, model_name];

for (const [path, lane, model] of [
  ['model_a', 'model_a', 'opus'],
  ['fast/packages/x', 'fast', 'haiku'],
]) {
  test(`a session started in ${path} logs to its lane`, () => {
    const project = makeProject({ path: `exp/${path}` });
    project.write(join(project.home, '../exp/manifest.json'), `\ufeff${JSON.stringify(manifest)}`);
    project.fire('SessionStart', {}, { only });
    project.fire('PostToolUse', { cwd: project.home }, { only });
    const entries = readJsonl(join(project.home, `../exp/logs/${lane}/session_s1.jsonl`));
    assert.deepEqual(entries.map(laneOf), Array(2).fill(['TASK_3447', lane, model]));
  });
}

test('without a readable manifest the lane is recorded and the log stays in the project', () => {
  const project = makeProject({ path: 'model_b' });
  project.fire('SessionStart', {}, { only });
  project.write('../manifest.json', '{"task_id"');
  includesAll(
    project.fire('SessionStart', { session_id: 's2' }, { only, faulty: true }).notice,
    'manifest.json:1 is not valid JSON',
  );
  for (const id of ['s1', 's2']) assert.deepEqual(laneOf(project.log(id)[0]), [undefined, 'model_b', undefined]);
});

test('a later cd into a lane, and a name that only looks like one, change nothing', () => {
  const project = makeProject({ path: 'model_abc', files: { 'manifest.json': manifest, 'model_a/x': '' } });
  project.fire('SessionStart', {}, { only });
  for (const event of ['PostToolUse', 'SessionStart'])
    project.fire(event, { cwd: project.at('model_a'), source: 'compact' }, { only });
  assert.deepEqual(
    project.log().map(({ model_lane }) => model_lane),
    [undefined, undefined, undefined],
  );
});

test('no command is logged for a client that shows --no-session-persistence only in its arguments', {
  skip: process.platform !== 'linux',
}, async () => {
  const project = makeProject();
  const client = fakeClient('-p', '--no-session-persistence');
  project.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'echo quokka' } }, { env: client.env });
  await client.kill();
  assert.deepEqual(
    project.log().map(({ tool_name, summary }) => [tool_name, summary]),
    [['Bash', '']],
  );
});
