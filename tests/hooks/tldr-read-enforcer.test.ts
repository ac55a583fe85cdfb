import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { includesAll, includesNone, makeProject } from '../support/project.ts';
import { longSource } from '../support/sources.ts';
import { transcript } from '../support/transcript.ts';

const BIG = longSource(2000);
/** Wired before a Read, it answers with a denial. */
const read = (project, path, fields = {}, range = {}) =>
  project.fire('PreToolUse', { tool_name: 'Read', tool_input: { file_path: project.at(path), ...range }, ...fields });

test('a file is outlined once for each agent until a compaction, and stats charges what is read after', () => {
  const project = makeProject({ files: { 'big.ts': BIG } });
  const { denial } = read(project, 'big.ts');
  includesAll(
    denial,
    '[hookline] big.ts has 2000 lines',
    '1981-2000 export function step99(input: number): number',
    'offset and limit',
    'repeat the same Read',
  );
  assert.equal(read(project, 'big.ts').stdout + read(project, 'big.ts', {}, { offset: 21, limit: 20 }).stdout, '');
  const [stats] = JSON.parse(project.cli('stats', '--json'));
  const range = BIG.split('\n').slice(20, 40).join('\n');
  assert.deepEqual([stats.fired, stats.net_chars], [1, -(denial.length - '[hookline] '.length) - range.length]);
  assert.deepEqual([stats.extra_turns, stats.net_tokens_estimate], [1, Math.round(stats.net_chars / 4) - 1900]);
  includesAll(project.cli('stats'), 'Tokens are estimates', 'context of 90,000 tokens');

  assert.ok(read(project, 'big.ts', { agent_id: 'a1' }).denial);
  project.fire('SessionStart', { source: 'compact' });
  assert.ok(read(project, 'big.ts').denial);
});

test('it stays out of the way where an outline would not help', () => {
  const files = {
    'small.ts': longSource(100),
    'big.md': BIG,
    'dense.ts': Array.from(
      { length: 200 },
      (_, n) => `export function aVeryLongNameForASmallFunction${n}(a: number): void {}\n`,
    ).join(''),
    'script.js': `function one() {}\n${'console.log("a statement and no more");\n'.repeat(900)}`,
    'written.ts': BIG,
  };
  const project = makeProject({ files });
  project.options({ 'tldr-read-enforcer': { maxChars: 20_000 } });
  project.fire(
    'PostToolUse',
    { tool_name: 'Write', tool_input: { file_path: project.at('written.ts') } },
    { only: ['tldr-read-enforcer'] },
  );
  symlinkSync(project.write('../outside.ts', BIG), project.at('link.ts'));
  for (const path of [...Object.keys(files), 'missing.ts', '../outside.ts', 'link.ts'])
    assert.equal(read(project, path).stdout, '', path);
});

test('it passes whenever a rule in any settings file might cover the file', () => {
  const project = makeProject({ files: { 'src/secret/big.ts': BIG } });
  const [shared, local, user] = [
    '.claude/settings.json',
    '.claude/settings.local.json',
    join(project.home, '.claude/settings.json'),
  ];
  const isOutlined = (file, settings, session_id) => {
    project.write(file, settings);
    const { denial } = read(project, 'src/secret/big.ts', { session_id });
    project.write(file, {});
    return Boolean(denial);
  };
  for (const [file, settings] of [
    [shared, { permissions: { deny: ['Read(./src/secret/**)'] } }],
    [local, { permissions: { ask: ['Read(*.TS)'] } }],
    [user, { permissions: { deny: [`Read(/${project.root.replace(/[()]/g, '?')}/**)`] } }],
    [user, { permissions: { ask: ['Read'] } }],
    [shared, { sandbox: { filesystem: { denyRead: ['./src'] } } }],
    [local, '{ not json'],
  ]) {
    assert.equal(isOutlined(file, settings, 's1'), false, JSON.stringify(settings));
  }
  assert.ok(
    isOutlined(
      shared,
      { permissions: { deny: ['Read(.env)', 'Read(~/.ssh/**)', 'Bash(rm:*)', 'Edit(src/**)'] } },
      's2',
    ),
  );
});

const ONLY = { only: ['tldr-read-enforcer'] };
const SOURCE = longSource(1000);

/** What the model gets in place of a Read's real result, if anything. */
function afterRead(project, path, { range = {}, file = {}, ...fields } = {}) {
  const filePath = project.at(path);
  const tool_response = { type: 'text', file: { filePath, content: project.read(path), startLine: 1, ...file } };
  const call = { tool_name: 'Read', tool_input: { file_path: filePath, ...range }, tool_response, ...fields };
  return project.fire('PostToolUse', call, ONLY).output.hookSpecificOutput?.updatedToolOutput?.file.content;
}

const write = (project, path, fields) =>
  project.fire('PreToolUse', { tool_name: 'Write', tool_input: { file_path: project.at(path) }, ...fields }, ONLY)
    .denial;

test('a whole Read is replaced once, and a Write over unseen lines is refused once', () => {
  const project = makeProject({ files: { 'a.ts': SOURCE, 'b.ts': SOURCE, 'small.ts': longSource(400) } });
  assert.equal(afterRead(project, 'small.ts'), undefined);
  assert.equal(afterRead(project, 'a.ts', { range: { allow_large: true } }), undefined);
  assert.equal(afterRead(project, 'a.ts', { file: { content: SOURCE.replace('total', '[masked]') } }), undefined);
  assert.equal(write(project, 'a.ts'), '');

  includesAll(afterRead(project, 'a.ts'), '981-1000 export function step49', 'offset 1 and limit 1000');
  assert.equal(afterRead(project, 'a.ts', { range: { offset: 1, limit: 20 } }), undefined);
  assert.equal(write(project, 'a.ts', { agent_id: 'other' }), '');
  includesAll(write(project, 'a.ts'), 'not all its 1000 lines');
  assert.equal(write(project, 'a.ts'), '');

  assert.ok(afterRead(project, 'b.ts'));
  for (const offset of [1, 501]) afterRead(project, 'b.ts', { range: { offset, limit: 500 } });
  assert.equal(write(project, 'b.ts'), '');
});

test('a plain cat is outlined, however the file was saved, and any other command is left alone', () => {
  const saved = Buffer.from(`\ufeff// é\n${SOURCE}`.replaceAll('\n', '\r\n'), 'utf16le');
  const project = makeProject({ files: { 'src/a.ts': SOURCE, 'wide.ts': saved } });
  const after = (command, stdout = SOURCE.slice(0, 30_000), cwd = project.root) => {
    const tool_response = { stdout, stderr: '', persistedOutputPath: '/saved.txt', persistedOutputSize: 47_140 };
    const call = { tool_name: 'Bash', tool_input: { command }, tool_response, cwd, session_id: command };
    return project.fire('PostToolUse', call, ONLY).output.hookSpecificOutput?.updatedToolOutput;
  };
  assert.deepEqual(Object.keys(after('cat src/a.ts')), ['stdout', 'stderr']);
  includesAll(after('cd src && cat "a.ts"', undefined, project.at('src')).stdout, 'src/a.ts has 1000 lines');
  includesAll(after('cat wide.ts', saved.toString()).stdout, '982-1001 export function step49');
  for (const command of [
    'cat src/a.ts | head -700',
    'cat src/a.ts wide.ts',
    'cat src/a.ts; ls',
    'cd ../beside && cat src/a.ts',
    'cat -A src/a.ts',
  ]) {
    assert.equal(after(command), undefined, command);
  }
});

test('an outline has the bodies that the request, the task or the last search names', () => {
  const source = SOURCE.replace('step1(', 'run(').replace('step2(', 'tokenize(');
  const project = makeProject({ files: { 'a.ts': source } });
  const bodiesIn = (fields) => afterRead(project, 'a.ts', fields).match(/(?<=^Lines [\d-]+, )\w+/gm);
  transcript(project)
    .prompt('Fix tokenize and step7, then run the tests in step8/')
    .pass('grep -n "function step30" a.ts')
    .prompt('go on')
    .task('1', 'Rename step9')
    .task('2', 'Rename step10')
    .tool('TaskUpdate', { taskId: '1', status: 'in_progress' })
    .pass('grep -n "\\bstep31\\b" a.ts')
    .pass('npm test | grep step32')
    .subagent('a1')
    .prompt('Explain `run`');
  assert.deepEqual(bodiesIn(), ['tokenize', 'step7', 'step9', 'step31']);
  assert.deepEqual(bodiesIn({ agent_id: 'a1' }), ['run']);

  transcript(project, 'many').prompt(Array.from({ length: 50 }, (_, n) => `step${n}`).join(' '));
  const crowded = afterRead(project, 'a.ts', { session_id: 'many' });
  includesAll(crowded, 'Lines 1-20, step0:', '981-1000 export function step49');
  assert.ok(crowded.length < 9300, `${crowded.length}`);
});

test('of several overloads, the outline has the implementation', () => {
  const overloads = 'export function step0(\n  input: number,\n): number;\n'.repeat(3);
  const project = makeProject({ files: { 'a.ts': overloads + SOURCE } });
  transcript(project).prompt('Fix step0');
  includesAll(afterRead(project, 'a.ts'), 'Lines 10-29, step0:');
});

test('the way to a file that is too long for one Read is in parts', () => {
  const project = makeProject({ files: { 'a.ts': longSource(3000) } });
  const outline = afterRead(project, 'a.ts', { file: { truncatedByTokenCap: true, numLines: 1800 } });
  includesAll(outline, 'in parts, from offset 1 with limit 1800.');
  assert.match(write(project, 'a.ts'), /in parts, from offset 1 with limit 1\d{3}\./);
});

test('the longest code is the last to go', () => {
  const interfaces = Array.from({ length: 900 }, (_, n) => `export interface Shape${n} { side: number }\n`).join('');
  const long = (head) => `${head}\n${'  work(a, "a line of the long definition");\n'.repeat(120)}});\n`;
  const source = interfaces + long('export const X = make("X", (a) => {') + long('export const Y = make("Y", {a(){');
  const project = makeProject({ files: { 'a.ts': source.replace(/\}\);\n$/, '}});\n') } });
  const outline = afterRead(project, 'a.ts');
  includesAll(outline, '901-1022 X', '1023-1144 Y', 'shortest definitions');
  includesNone(outline, 'Shape899');
});

test('it stands back while outlines are mostly followed by whole Reads, and tries again now and then', () => {
  const project = makeProject({ files: { 'a.ts': SOURCE } });
  const outlined = Array.from({ length: 10 }, (_, n) => {
    const isOutlined = Boolean(afterRead(project, 'a.ts', { session_id: `s${n}` }));
    if (isOutlined) afterRead(project, 'a.ts', { session_id: `s${n}`, range: { offset: 1, limit: 1000 } });
    return Number(isOutlined);
  });
  assert.equal(outlined.join(''), '1111100001');
});
