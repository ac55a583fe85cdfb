/** Each stored format has its own version. Older data is migrated, and newer data is refused and left alone. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import * as z from 'zod/mini';
import { formatOf } from '../../bin/support/cli/stored-files.ts';
import { loadRecord } from '../../lib/files/format.ts';
import { filesUnder, includesAll, installedProject, REPO } from '../support/project.ts';

const STORED = join(REPO, 'fixtures', 'stored');

const NOTE = {
  name: 'note',
  version: 3,
  schema: () => z.object({ lines: z.array(z.string()) }),
  migrations: {
    1: ({ body, ...rest }) => ({ ...rest, text: body }),
    2: ({ text, ...rest }) => ({ ...rest, lines: text.split('\n') }),
  },
};

test('an old record passes through each migration, with its unknown fields', () => {
  assert.deepEqual(loadRecord({ v: 1, body: 'a\nb', tag: 1 }, NOTE, 'f'), { v: 3, lines: ['a', 'b'], tag: 1 });
});

test('a record that does not fit its schema is damaged', () => {
  assert.equal(loadRecord({ v: 3, lines: 'a' }, NOTE, 'f'), undefined);
});

test('every record that a release stored loads with all its fields', () => {
  const files = filesUnder(STORED).filter(formatOf);
  assert.ok(files.length > 15);
  for (const file of files) {
    for (const line of readFileSync(file, 'utf8').trim().split('\n')) {
      assert.deepEqual(loadRecord(JSON.parse(line), formatOf(file), file), JSON.parse(line), file);
    }
  }
});

const STATE = '.claude/state/hookline';

function projectWithNewer(path) {
  const project = installedProject();
  const source = join(STORED, '0.1.0-c86a71f', 'model_a', 'dot-claude');
  for (const file of filesUnder(source).filter((each) => /state|learnings/.test(relative(source, each)))) {
    project.write(join('.claude', relative(source, file)), readFileSync(file, 'utf8'));
  }
  project.write('.claude/logs/session_s1.jsonl', { v: 1, type: 'session_end', timestamp: '2026-01-01T00:00:00Z' });
  const newer = project.read(path).replace(/"v": ?1/g, '"v":99');
  writeFileSync(project.at(path), newer);
  return { project, newer };
}

for (const [format, path, command] of [
  ['session log', '.claude/logs/session_s1.jsonl', ['report']],
  ['session record', `${STATE}/sessions/s1.json`, ['sessions']],
  ['handoff', `${STATE}/handoffs/s1.json`, ['handoff', 'dismiss', 's1']],
  ['learnings', `${STATE}/learnings.jsonl`, ['remember', 'Deploy on Fridays only']],
  ['shared learning', '.claude/hookline-learnings/830cd7f65e2d-9c9814be.json', ['learnings']],
  ['archive', `${STATE}/history/s1.jsonl`, ['forget', '--session', 's1']],
  ['memos', `${STATE}/memos/s1.json`, ['forget', '830cd7f65e2d']],
  ['install record', '.claude/hookline/installed.json', ['update']],
  ['roadmap state', `${STATE}/roadmap.json`, ['doctor']],
  ['Ralph run', `${STATE}/ralph/s1.json`, ['doctor']],
]) {
  test(`${command[0]} refuses a newer ${format} without changing it`, () => {
    const { project, newer } = projectWithNewer(path);
    includesAll(project.cliFails(...command), path, `version 99 of the ${format} format`, 'Update Hookline');
    assert.equal(project.read(path), newer);
  });
}

test('a hook refuses a newer session record without changing it', () => {
  const path = `${STATE}/sessions/s1.json`;
  const { project, newer } = projectWithNewer(path);
  const answer = project.fire('SessionStart', { session_id: 's1' }, { only: ['session-register'], faulty: true });
  includesAll(answer.notice, 'version 99 of the session record format');
  assert.equal(project.read(path), newer);
});
