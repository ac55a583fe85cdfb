import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fakeClient, includesAll, makeProject, projectAt } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

function withOtherSession() {
  const project = makeProject();
  const other = fakeClient();
  project.fire('SessionStart', {}, { ...other, only: ['session-register'] });
  transcript(project).prompt('Rename the billing module').edit('billing.py');
  return { project, other };
}

function edit(project, path, session_id = 's2') {
  const call = { session_id, tool_name: 'Edit', tool_input: { file_path: project.at(path) } };
  return project.fire('PostToolUse', call, { only: ['edit-overlap-notice'] });
}

test("an edit to another live session's file is reported once, with that session's goal", () => {
  const { project } = withOtherSession();
  const { notice, context } = edit(project, 'billing.py');
  for (const text of [notice, context]) includesAll(text, 'billing.py was also edited', 'Rename the billing module');
  assert.equal(edit(project, 'billing.py').stdout, '');
});

test("another file, and a session's own, are not reported", () => {
  const { project } = withOtherSession();
  assert.equal(edit(project, 'other.py').stdout + edit(project, 'billing.py', 's1').stdout, '');
});

test('the edits of a killed session are not reported', async () => {
  const { project, other } = withOtherSession();
  await other.kill();
  assert.equal(edit(project, 'billing.py').stdout, '');
});

test('the same path in another worktree is not reported', () => {
  const { project } = withOtherSession();
  const worktree = projectAt(join(dirname(project.root), 'other'), project.home);
  project.git('worktree', 'add', '-q', worktree.root);
  assert.equal(edit(worktree, 'billing.py').stdout, '');
});
