import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { test } from 'node:test';
import { makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

test('old caches and dead locks go; logs stay until a retention is set, and then only ours go', () => {
  const project = makeProject();
  transcript(project, 'old').prompt('Long ago');
  for (const event of ['SessionStart', 'SessionEnd']) project.fire(event, { session_id: 'old' });
  project.edit('.claude/state/hookline/sessions/old.json', /"ended_at":"\d+/, '"ended_at":"2020');
  const theirs = [
    '.claude/logs/session_theirs.jsonl',
    '.claude/logs/theirs.lock',
    '.claude/state/cache/theirs',
    '.claude/state/theirs.lock',
  ];
  const waste = [
    '.claude/logs/session_x.jsonl.lock',
    '.claude/state/hookline/handoffs/x.json.lock',
    '.claude/state/hookline/handoffs/x.json.99999999.tmp',
  ];
  for (const path of [...theirs, ...waste]) project.write(path, '99999999:1:x\n');
  const [cache, ...data] = [
    '.claude/state/cache/hookline/sessions/old',
    '.claude/logs/session_old.jsonl',
    '.claude/state/hookline/handoffs/old.json',
  ];
  for (const path of [...theirs, waste[2], cache, ...data]) utimesSync(project.at(path), 1e9, 1e9);
  const remaining = () => [...theirs, ...waste, cache, ...data].filter(project.exists);

  project.fire('SessionEnd');
  assert.deepEqual(remaining(), [...theirs, ...data]);
  project.options({ 'session-end-cleanup': { retentionDays: 30 } });
  project.fire('SessionEnd');
  assert.deepEqual(remaining(), theirs);
  assert.equal(project.log().length, 4);
});
