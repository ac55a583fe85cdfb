import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decidingCheck, workOf } from '../../lib/features/handoff/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { testCountsIn } from '../../lib/toolchains/index.ts';
import { makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const project = makeProject({ git: false });
const GO_OK = 'ok  \tshop/cart\t0.2s';
const GO_FAIL = '--- FAIL: TestTax (0.00s)\nFAIL\nFAIL\tshop/cart\t0.2s';

let serial = 0;
async function verdictOf(build) {
  const id = `s${++serial}`;
  const { file } = build(transcript(project, id));
  const check = decidingCheck(await workOf(openSession(openProject(project.root), id, file)));
  if (check?.isInDoubt) return 'in doubt';
  return check ? `${check.check} ${check.ok ? 'passed' : 'failed'}` : 'none';
}

test('a task is a test if it prints the summary of one', async () => {
  const tasks = ['pnpm gate', 'make check', 'just all', 'mise run green', 'task qa', 'deno task ci'];
  for (const command of tasks) assert.equal(await verdictOf((t) => t.fail(command, GO_FAIL)), 'test failed', command);
  assert.equal(await verdictOf((t) => t.fail('npm run loop')), 'none');
});

for (const [failed, passed, isMended, output] of [
  ['go test ./cart', 'mise run test', true],
  ['go test ./cart', 'mise run green', true, GO_OK],
  ['go build ./cart', 'go test ./...', true],
  ['tsc --noEmit', 'tsc -v', false],
  ['npx jest', 'npx jest --listTests', false],
  ['go test ./...', 'go test -list . ./...', false],
  ['npm run test:unit', 'npm test', true],
  ['mise run test:integration', 'mise run test:ci', true],
  ['go test ./... -run TestTaxRate', 'bash -c "go test -run TestTax ./..."', true],
  ['npx jest src/a.test.js', 'yarn jest', true],
  ['go test ./cart', 'make test lint', true],
  ['npm test', 'npm run build:test', false],
  ['go test ./...', 'go mod verify', false],
  ['npm run test:e2e', 'npm test', false],
  ['npx playwright test', 'npm test', false],
  ['go test -tags=integration ./it', 'mise run test', false],
  ['go test ./...', 'go test ./... -run TestOther', false],
  ['cargo test', 'cargo test parser', false],
  ['pytest', 'npm test', false],
  ['pytest', 'make test', false, GO_OK],
  ['npm run build', 'npm test', false],
  ['cd web && npm test', 'cd api && npm test', false],
  ['go test ./...', './scripts/test-login.sh', false],
]) {
  test(`\`${passed}\` ${isMended ? 'mends' : 'does not mend'} a failure of \`${failed}\``, async () => {
    assert.match(await verdictOf((t) => t.fail(failed).pass(passed, output)), isMended ? /passed/ : /failed/);
  });
}

for (const [expected, name, build] of [
  ['test failed', 'an unknown wrapper prints failing tests', (t) => t.fail('./ci/go', GO_FAIL)],
  ['test failed', 'a wrapper hides the exit code', (t) => t.pass('./ci/go', `${GO_FAIL}\n${GO_OK}\nFAIL`)],
  [
    'test passed',
    'a wrapper names the tests',
    (t) => t.fail('go test ./cart').pass('nix develop -c go test ./...', GO_OK),
  ],
  ['none', 'a log of tests is only shown', (t) => t.pass('cat ci.log', GO_FAIL).pass('gh run view --log', GO_FAIL)],
  ['none', 'the script does not exist', (t) => t.fail('npm run test:nope', 'npm error Missing script: "test:nope"')],
  ['none', 'no test is selected', (t) => t.fail('pytest typo.py', '=== no tests ran in 0.1s ===')],
  ['none', 'Go runs no test', (t) => t.pass('go test -run Typo ./...', `${GO_OK} [no tests to run]`)],
  ['none', 'the result is thrown away', (t) => t.pass('pytest >/dev/null || true', '').pass('tsc > log &', '')],
  ['none', 'only passes are shown', (t) => t.pass('go test -v ./... | grep PASS', '--- PASS: TestA (0s)')],
  ['none', 'the end is cut off', (t) => t.pass('node --test | head -2', 'TAP version 13\nok 1 - adds')],
  ['none', 'grep counts no failure', (t) => t.fail('go test ./... | grep -c FAIL', '0')],
  ['none', 'a scratch test is gone', (t) => t.edit('test_try.py').fail('pytest test_try.py').pass('rm test_try.py')],
  ['test failed', 'the exit code is echoed', (t) => t.pass('pytest > log 2>&1; echo "exit: $?"', 'exit: 1')],
  ['test passed', 'a 0 is echoed', (t) => t.pass('pytest > log 2>&1; echo $?', '0')],
  ['none', "another command's code is echoed", (t) => t.pass('go build . && ./x; echo $?', '1')],
  ['none', 'grep finds no failure', (t) => t.fail('go test ./... | grep FAIL', '')],
  ['none', 'the program fails after its build', (t) => t.fail('go build -o x . && ./x oops', 'unknown command')],
  [
    'test passed',
    'the linter fails after the tests',
    (t) => t.fail('go test ./... && make lint', `${GO_OK}\n1 issues`),
  ],
  ['test passed', 'passing tests log errors', (t) => t.pass('go test -v ./... | tail', `ERROR retrying\n${GO_OK}`)],
  [
    'test passed',
    'the failing test passes by name',
    (t) => t.fail('make test', GO_FAIL).pass('go test -run TestTax ./cart'),
  ],
  ['none', 'a piped build prints the word error', (t) => t.pass('tsc | tail', 'error: something')],
  ['none', 'it is not known which command failed', (t) => t.fail('npm run lint && npm test')],
  ['in doubt', 'that happens after a pass', (t) => t.pass('npm test').fail('npm run lint && npm test')],
  ['none', 'the exit code and the summary disagree', (t) => t.pass('make test', GO_FAIL)],
  ['none', "a commit's hook runs the tests", (t) => t.fail('wrap git add . && git commit -m x', GO_FAIL)],
  ['test failed', 'the line has pipefail', (t) => t.fail('set -o pipefail; pytest | tail')],
  ['test failed', 'a subshell ends the line', (t) => t.fail('echo start; (cd api && pytest)')],
  ['none', 'the folder is missing', (t) => t.fail('cd api && pytest', 'bash: line 1: cd: api: No such file')],
  ['build failed', 'the build fails after the tests', (t) => t.fail('go test ./... && tsc', GO_OK)],
  [
    'test passed',
    'the linter fails after the tests, and then passes',
    (t) => t.fail('bun run test && bun run lint', ' 5 pass\n 0 fail\nerror: script "lint" exited').pass('bun run lint'),
  ],
  [
    'test passed',
    'the tests fail on stashed code',
    (t) => t.pass('go test ./...').pass('git stash && go test ./...; git stash pop', GO_FAIL),
  ],
  [
    'test failed',
    'the tests pass on code that an earlier call stashed',
    (t) => t.fail('pytest').pass('git stash -u').pass('pytest').pass('git stash pop'),
  ],
  ['test passed', 'the stash is popped first', (t) => t.pass('git stash').pass('git stash pop && pytest')],
  ['test failed', 'only one part passes', (t) => t.fail('make test-ci').pass('make test')],
]) {
  test(`the verdict is "${expected}" when ${name}`, async () => assert.equal(await verdictOf(build), expected));
}

// The runners that tests/tools/summaries.test.ts does not start.
for (const [runner, output, counts] of [
  ['Mocha', '  3 passing (4ms)\n  2 pending\n  1 failing\n', [3, 1, 2]],
  ['Playwright', '  1 failed\n    a.spec.ts:3:1 › tax\n  2 skipped\n  3 passed (2.1s)', [3, 1, 2]],
  ['Deno', 'FAILED | 3 passed | 1 failed | 2 ignored (5ms)', [3, 1, 2]],
  ['RSpec', '6 examples, 1 failure, 2 pending', [3, 1, 2]],
  ['Minitest', '6 runs, 9 assertions, 0 failures, 1 errors, 2 skips', [3, 1, 2]],
  ['PHPUnit', 'FAILURES!\nTests: 6, Assertions: 4, Failures: 1, Skipped: 2.', [3, 1, 2]],
  ['Maven', '[ERROR] Tests run: 6, Failures: 1, Errors: 0, Skipped: 2', [3, 1, 2]],
  ['Gradle', '6 tests completed, 1 failed, 2 skipped', [3, 1, 2]],
  ['.NET', 'Failed!  - Failed:     1, Passed:     3, Skipped:     2, Total:     6, Duration: 5 ms', [3, 1, 2]],
  [
    'a workspace',
    'a:test: # pass 3\na:test: # fail 0\npackages/b test: # pass 1\npackages/b test: # fail 1',
    [4, 1, 0],
  ],
]) {
  test(`the counts of ${runner} are read`, () => assert.deepEqual(Object.values(testCountsIn(output)), counts));
}
