import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const project = makeProject();
const commit = (writer) => writer.pass('git commit -m "Add it"', '[main 064b9e9] Add it');

function outcomeOf(session_id, build) {
  build(transcript(project, session_id));
  project.fire('SessionEnd', { session_id }, { only: ['session-outcome'] });
  return project.log(session_id)[0];
}

for (const [index, [expected, name, build]] of [
  ['unknown', 'there is no transcript', () => {}],
  [
    'unknown',
    'the model only says that it succeeded',
    (t) => t.edit('a.py').reply([{ type: 'text', text: 'All tests pass!' }]),
  ],
  ['succeeded', 'the last test passed', (t) => t.fail('pytest').edit('a.py').pass('pytest').edit('README.md')],
  ['unknown', 'a command fails and the work is committed', (t) => commit(t.edit('a.py').fail('python a.py'))],
  ['partial', 'tasks are open', (t) => t.task('1', 'More').pass('pytest')],
  ['partial', 'code changed after the last test', (t) => t.pass('pytest').edit('a.py')],
  ['partial', 'there are commits but the tests fail', (t) => commit(t).fail('pytest')],
  ['failed', 'the tests fail and only the build passes', (t) => t.fail('npm test').pass('npm run build')],
  ['succeeded', "the project's task passes after a failure", (t) => t.fail('go test ./cart').pass('mise run test')],
  ['partial', "the project's task fails before a commit", (t) => commit(t.fail('mise run test'))],
  ['partial', 'another suite still fails', (t) => t.fail('npm run test:e2e').pass('npm test')],
  ['partial', 'the shell changed code after the last test', (t) => t.pass('pytest').pass("sed -i 's/a/b/' a.py")],
].entries()) {
  test(`the outcome is ${expected} when ${name}`, () => assert.equal(outcomeOf(`o${index}`, build).outcome, expected));
}

test('the tokens of a session with no transcript are unknown', () => {
  assert.equal(outcomeOf('none', () => {}).usage, undefined);
});

test('the entry carries its evidence and the usage of subagents', () => {
  const { evidence, usage } = outcomeOf('full', (t) =>
    commit(t.task('1', 'More')).subagent('a').edit('a.py').fail('pytest'),
  );
  assert.deepEqual(evidence, {
    last_check: { command: 'pytest', kind: 'test', ok: false },
    open_tasks: ['More'],
    commits: ['064b9e9 Add it'],
    files_changed: ['a.py'],
  });
  assert.deepEqual(usage, {
    input_tokens: 40,
    output_tokens: 4,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: 0,
  });
});
