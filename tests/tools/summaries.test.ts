/** Each runner is really run, and Hookline reads what it printed. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { decidingCheck, workOf } from '../../lib/features/handoff/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { failingTestsIn, firstAssertionIn, testCountsIn } from '../../lib/toolchains/index.ts';
import { makeProject, REPO } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

// With install scripts off, Bun's binary stays in its platform package.
const BUN = join(REPO, `node_modules/@oven/bun-${process.platform}-${process.arch.replace('arm64', 'aarch64')}/bin`);
const env = { HOME: homedir(), PATH: [BUN, join(REPO, 'node_modules/.bin'), process.env.PATH].join(delimiter) };

function bash(project, command) {
  const { status, stdout } = spawnSync('bash', ['-c', `exec 2>&1; ${command}`], { cwd: project.root, env });
  return { status, output: String(stdout) };
}

let serial = 0;

/** Runs the commands, writes them into a transcript as the client would, and gives the check that decides. */
async function verdictOf(project, ...commands) {
  const id = `s${++serial}`;
  const writer = transcript(project, id);
  for (const command of commands) {
    const { status, output } = bash(project, command);
    writer[status === 0 ? 'pass' : 'fail'](command, output);
  }
  const check = decidingCheck(await workOf(openSession(openProject(project.root), id, writer.file)));
  return check ? `${check.check} ${check.ok ? 'passed' : 'failed'}` : 'none';
}

// Every suite has a test that logs an error and passes, one that is skipped, and `tax`, which passes if TAX is 42.
const JS = `
test('logs', () => { console.error(new Error('logged')); console.log('error: logged'); });
test.skip('later', () => {});
test('tax', () => { CHECK });`;
const EXPECT = JS.replace('CHECK', 'expect(Number(process.env.TAX)).toBe(42);');
const NODE = `const { test } = require('node:test'); const assert = require('node:assert');
${JS.replace('CHECK', 'assert.strictEqual(Number(process.env.TAX), 42);')}`;
const PYTHON = `import os, unittest
class Cart(unittest.TestCase):
    def test_logs(self): print('error: logged')
    @unittest.skip('later')
    def test_later(self): pass
    def test_tax(self): self.assertEqual(int(os.environ['TAX']), 42)
`;
const GO = `package cart
import ("os"; "testing")
func TestLogs(t *testing.T) { t.Log("error: logged") }
func TestLater(t *testing.T) { t.Skip("later") }
func TestTax(t *testing.T) { if tax := os.Getenv("TAX"); tax != "42" { t.Errorf("got %s, want 42", tax) } }
`;
const RUST = `#[test] fn logs() { println!("error: logged"); }
#[test] #[ignore] fn later() {}
#[test] fn tax() { assert_eq!(std::env::var("TAX").unwrap(), "42"); }
`;
const GO_FILES = { 'go.mod': 'module cart\n', 'cart_test.go': GO };
const CARGO = '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n';

for (const [command, files, failingTest] of [
  ['node --test --test-reporter=tap', { 'cart.test.js': NODE }, 'tax'],
  ['node --test --test-reporter=spec', { 'cart.test.js': NODE }, 'tax'],
  ['vitest run --globals', { 'cart.test.js': EXPECT }, 'cart.test.js > tax'],
  ['jest', { 'package.json': '{}', 'cart.test.js': EXPECT }, 'tax'],
  ['bun test', { 'cart.test.js': EXPECT }, 'tax'],
  ['pytest', { 'test_cart.py': PYTHON }, 'test_cart.py::Cart::test_tax'],
  ['python3 -m unittest', { 'test_cart.py': PYTHON }, 'test_tax'],
  ['go test -v ./...', GO_FILES, 'TestTax'],
  ['cargo test', { 'Cargo.toml': CARGO, 'src/lib.rs': RUST }, 'tax'],
]) {
  const project = makeProject({ path: 'cart', files, git: false });
  const isMissing = () => bash(project, `command -v ${command.split(' ')[0]}`).status !== 0;
  test(command, { skip: !process.env.CI && isMissing() }, async (t) => {
    const { output } = bash(project, `TAX=41 ${command}`);
    await t.test('its counts are read', () =>
      assert.deepEqual(testCountsIn(output), { passed: 1, failed: 1, skipped: 1 }, output),
    );
    await t.test('the failing test is named', () => assert.deepEqual(failingTestsIn(output), [failingTest]));
    await t.test('the first assertion is quoted without its stack', () => {
      assert.match(firstAssertionIn(output), /41.*42|42.*41/, output);
      assert.doesNotMatch(firstAssertionIn(output), /logged|node:internal/);
    });
    await t.test('its summary decides behind a pipe', async () => {
      assert.equal(await verdictOf(project, `TAX=41 ${command} 2>&1 | tail -30`), 'test failed');
      assert.equal(await verdictOf(project, `TAX=42 ${command} 2>&1 | tail -30`), 'test passed');
    });
  });
}

test('Go gives no counts without -v, because it does not list the tests that pass', {
  skip: !process.env.CI && spawnSync('go', ['version']).status !== 0,
}, () => {
  const { output } = bash(makeProject({ files: GO_FILES, git: false }), 'TAX=41 go test ./...');
  assert.deepEqual([testCountsIn(output), failingTestsIn(output)], [undefined, ['TestTax']]);
  assert.match(firstAssertionIn(output), /got 41, want 42$/);
});

test('a cancelled test of node:test is a failure', async () => {
  const files = { 'a.test.js': "require('node:test').test('hangs', () => new Promise(() => {}));" };
  assert.equal(await verdictOf(makeProject({ files, git: false }), 'node --test | tail'), 'test failed');
});

for (const command of ['jest', 'vitest run --globals', 'bun test']) {
  test(`a file that ${command} cannot load is a failure, though the other tests pass`, async () => {
    const files = { 'package.json': '{}', 'a.test.js': EXPECT, 'b.test.js': "require('./missing');" };
    const project = makeProject({ path: 'cart', files, git: false });
    assert.equal(await verdictOf(project, `TAX=42 ${command} 2>&1 | tail`), 'test failed');
  });
}
