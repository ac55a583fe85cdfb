import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { includesAll, makeProject } from '../support/project.ts';
import { longSource } from '../support/sources.ts';

const BIG = longSource(2000);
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
  includesAll(project.cli('stats'), 'Tokens are estimates');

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
    [shared, { sandbox: { filesystem: { denyRead: ['~/'] } } }],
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
