/** What a release offered or stored must keep working. Add to these fixtures, and never take from them. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';
import { resultIn, runFolder } from '../../bin/support/experiment/results.ts';
import { filesUnder, includesAll, includesNone, makeProject, REPO, readJsonl } from '../support/project.ts';
import { writeEveryFormat } from '../support/stored.ts';

const STORED = join(REPO, 'fixtures', 'stored');

const LOG = 'logs/model_a/session_s1.jsonl';
const pathsIn = (value, prefix) =>
  Object.entries(value).flatMap(([key, inner]) => [
    `${prefix}.${key}`,
    ...(inner?.constructor === Object ? pathsIn(inner, `${prefix}.${key}`) : []),
  ]);
const fieldsOf = (file) => new Set(readJsonl(file).flatMap((entry) => pathsIn(entry, entry.type)));

for (const release of readdirSync(STORED)) {
  test(`every log field of ${release} is still written`, () => {
    const now = fieldsOf(writeEveryFormat().at('..', LOG));
    assert.deepEqual(
      [...fieldsOf(join(STORED, release, LOG))].filter((field) => !now.has(field)),
      [],
    );
  });

  test(`everything that ${release} stored opens, whole`, () => {
    const project = makeProject({ path: 'model_a' });
    for (const file of filesUnder(join(STORED, release))) {
      const path = relative(join(STORED, release), file).replace('dot-claude', '.claude');
      project.write(join('..', path), readFileSync(file, 'utf8').replaceAll('/stored', project.at('..')));
    }
    project.install();
    includesAll(project.cli('doctor'), 'Not confirmed', 'Lane model_a of');
    assert.match(project.cli('sessions'), /s1 .* ended +main +partial +Export to CSV/);
    includesAll(project.cli('log', 's1'), 'lane model_a, large, T1', 'tldr-read-enforcer at', 'read after');
    includesAll(project.cli('handoff', 'show', 's1'), '[pending] Rows', 'failed: `npm test`', 'drops the sign');
    const learnings = project.cli('learnings');
    includesAll(learnings, 'shared] Indent with tabs', 'The port is 81');
    includesNone(learnings, 'is 80');
    includesAll(
      project.cli('remember', '--from', project.write('again.jsonl', { text: 'A passing thought' })),
      '0 new',
    );
    // Only this release's files have a learned fix and an experiment's result.
    if (release === '0.1.0') {
      includesAll(learnings, 'after running `./bootstrap`');
      const failure = { error: 'Error: the tool is not built', session_id: 's2' };
      includesAll(project.fire('PostToolUseFailure', failure).context, './bootstrap');
      assert.deepEqual(resultIn(runFolder(project.at('..'), 'model_a', 1)).check_passed, true);
    }
    assert.equal(
      JSON.parse(project.cli('report', '..', '--json')).sessions.find(({ session_id }) => session_id === 's1').outcome,
      'partial',
    );

    includesAll(
      project.fire('UserPromptSubmit', { prompt: '/ralph', session_id: 's2' }).context,
      '1/2 done',
      'Delegate task T2',
    );
    const finish = {
      session_id: 's2',
      tool_name: 'Agent',
      tool_use_id: 'new',
      tool_input: { prompt: 'Ralph task T2' },
      tool_response: { status: 'completed', content: [{ type: 'text', text: 'RALPH: DONE' }] },
    };
    includesAll(project.fire('PostToolUse', finish).notice, '"Export to CSV" is completed');
    project.cli('remove');
    assert.ok(!project.exists('.claude/settings.json'));
  });
}
