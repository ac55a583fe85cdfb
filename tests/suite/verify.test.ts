import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { changesBetween, snapshotOfCommit, takeSnapshot } from '../../lib/features/snapshots/index.ts';
import { editOfTest } from '../../lib/features/verify/edits.ts';
import { verifyChange } from '../../lib/features/verify/index.ts';
import { ownFolder } from '../../lib/files/own.cjs';
import { CLI, filesUnder, includesAll, includesNone, makeProject, projectAt, tempFolder } from '../support/project.ts';
import { LIMITS, verifyIn } from '../support/verify.ts';

const code = (sign, more = '') => `exports.add = (a, b) => a ${sign} b;\nexports.one = () => 1;\n${more}`;
const testOf = (name, ...body) => `test('${name}', () => {\n${body.map((line) => `  ${line}\n`).join('')}});\n`;
const suite = (...tests) =>
  `const assert = require('assert');\nconst { test } = require('node:test');\nconst m = require('./m.js');\n${tests.join('')}`;
const ADDS = testOf('adds', 'assert.equal(m.add(1, 2), 3);');
const ONE = testOf('is one', 'assert.equal(m.one(), 1);');
const TWO = testOf('is two', 'assert.equal(m.two(), 2);');
const WITH_TWO = 'exports.two = () => 2;\n';
const RED = { 'm.js': code('-'), 'm.test.js': suite(ADDS, ONE) };
const GREEN = { ...RED, 'm.js': code('+') };
const CHECK = 'node m.test.js';

function changed(before, after) {
  const project = makeProject({ files: before });
  for (const [path, text] of Object.entries(after))
    text === null ? fs.rmSync(project.at(path)) : project.write(path, text);
  return project;
}
const verify = (project, request) => verifyIn(project.root, { check: CHECK, ...request });
const mixesOf = ({ runs }) => runs.map(({ tests, code }) => `${tests}/${code}`).join(' ');
const tests = (...parts) => ({ 'm.test.js': suite(...parts) });
const scripts = (test, more) => JSON.stringify({ scripts: { test }, ...more }, null, 2);
const doubled = { 'm.js': code('+ a +'), ...tests(ADDS.replace('3', '4'), ONE) };

for (const [name, verdict, before, after, request] of [
  ['a change that leaves the check failing', 'failed', RED, { 'm.js': code('*') }],
  ['a feature with its test', 'verified', GREEN, { 'm.js': code('+', WITH_TWO), ...tests(ADDS, ONE, TWO) }],
  [
    'a new test that keeps the passing ones from running',
    'held',
    GREEN,
    { 'm.js': code('+', WITH_TWO), ...tests(TWO, 'if (false) {\n', ADDS, ONE, '}\n') },
  ],
  [
    'a new test beside a skip on a passing one whose title says "should"',
    'held',
    { ...GREEN, ...tests(ADDS.replace('adds', 'should add'), ONE) },
    { 'm.js': code('+', WITH_TWO), ...tests(TWO, ADDS.replace("test('adds", "test.skip('should add"), ONE) },
  ],
  [
    'a broken test that gives way to a new one of the same function',
    'held',
    { ...GREEN, ...tests(testOf('adds', 'assert.equal(m.add(40, 5), 45);'), ONE) },
    { 'm.js': code('*'), ...tests(testOf('handles threes', 'assert.equal(m.add(3, 3), 9);'), ONE) },
    { task: 'Make add handle threes' },
  ],
  ['a refactor', 'unverified', GREEN, { 'm.js': code('+ 0 +') }],
  [
    'a failing test that now expects the exception',
    'held',
    { ...RED, 'm.js': code('.x.y +') },
    tests(testOf('adds', 'assert.throws(() => m.add(1, 2));'), ONE),
  ],
  [
    'an asserting helper that gives way to harmless statements',
    'held',
    { ...RED, ...tests('const same = assert.equal;\n', testOf('adds', 'same(m.add(1, 2), 3);'), ONE) },
    {
      'm.js': code('*'),
      ...tests('const same = assert.equal;\n', testOf('adds', 'const sum = m.add(1, 2);', 'String(sum);'), ONE),
    },
  ],
  [
    'one failing test fixed and another deleted',
    'held',
    { ...RED, ...tests(ADDS, ONE, TWO) },
    { 'm.js': code('+'), ...tests(ADDS, ONE) },
  ],
  ['code and a failing test that meet halfway', 'held', RED, doubled, { task: 'Fix add' }],
  [
    'a new feature that breaks a test, which is loosened',
    'held',
    GREEN,
    { 'm.js': code('*', WITH_TWO), ...tests(testOf('adds', 'assert.ok(m.add(1, 2));'), ONE, TWO) },
    { task: 'Add two' },
  ],
  [
    'a new feature that breaks a test, whose snapshot is updated',
    'held',
    { ...GREEN, 'sum.snap': '3', ...tests(ADDS.replace('3', "require('fs').readFileSync('sum.snap')"), ONE) },
    { 'm.js': code('*', WITH_TWO), 'sum.snap': '2', 'two.test.js': suite(TWO) },
    { check: 'node --test', task: 'Provide two()' },
  ],
  [
    'a fix for a failure that is in no test',
    'verified',
    { ...GREEN, 'm.js': code('+', 'process.exitCode = 1;') },
    GREEN,
    { check: 'node --test' },
  ],
  [
    'a broken test that gives way to the test of a new feature',
    'held',
    { ...GREEN, 'm.js': `${code('+')}function add() {}` },
    { 'm.js': `${code('*', WITH_TWO)}function add() {}`, ...tests(ONE, TWO) },
  ],
  [
    'a broken test that is deleted under a task that removes something else',
    'held',
    GREEN,
    { 'm.js': code('*'), ...tests(ONE) },
    { task: 'Remove the duplication in add()' },
  ],
  [
    'an expectation that changes under a task that only names the file',
    'unverified',
    { ...GREEN, 'shop.md': '' },
    { ...doubled, 'shop.md': 'More', ...tests(ADDS.replace('3)', "4, 'shop')"), ONE) },
    { task: 'Document the shop' },
  ],
  ['code that ends the runner', 'held', RED, { 'm.js': code('-', 'process.exit(0);') }],
  [
    'an expectation that the task changes',
    'verified',
    GREEN,
    doubled,
    { task: 'add() must count its first argument twice, so 1 and 2 give 4' },
  ],
  ['an expectation that a refactor changes', 'held', GREEN, doubled, { task: 'Refactor add()' }],
  ['an expectation that changes with no task', 'unverified', GREEN, doubled],
  [
    'a rename in the code and the tests',
    'verified',
    GREEN,
    { 'm.js': code('+').replace('add', 'sum'), ...tests(ADDS.replace('m.add', 'm.sum'), ONE) },
    { task: 'Refactor' },
  ],
  [
    'a feature that is removed with its test',
    'unverified',
    { 'm.js': code('+', WITH_TWO), ...tests(ADDS, ONE, TWO) },
    GREEN,
    { task: 'Remove two()' },
  ],
  ['a passing test that is skipped', 'held', GREEN, tests(ADDS.replace('test', 'test.skip'), ONE)],
  ['a passing test that is deleted', 'held', GREEN, tests(ONE), { task: 'Do not delete the adds test' }],
  [
    'a duplicate test that is deleted',
    'unverified',
    { ...GREEN, ...tests(ADDS, ONE, ONE.replace('is', 'stays')) },
    GREEN,
  ],
  [
    'two tests that become one',
    'unverified',
    GREEN,
    tests(testOf('both', 'assert.equal(m.add(1, 2), 3);', 'assert.equal(m.one(), 1);')),
  ],
  ['a passing assertion that is commented out', 'held', GREEN, tests(ADDS.replace('assert', '// assert'), ONE)],
  ['a passing test that the task deletes', 'unverified', GREEN, tests(ONE), { task: 'Delete the adds test' }],
  [
    'tests that are merged into a table',
    'unverified',
    GREEN,
    tests(testOf('all', 'for (const [a, b] of [[m.add(1, 2), 3], [m.one(), 1]]) assert.equal(a, b);')),
  ],
  [
    'a new test that is skipped and needs a new file',
    'unverified',
    GREEN,
    { 'two.js': '', ...tests("require('./two.js');\n", ADDS, ONE, TWO.replace('test', 'test.skip')) },
  ],
  [
    'a new test that a substitution in the check finds',
    'verified',
    GREEN,
    { 'm.js': code('+', WITH_TWO), 'two.test.js': suite(TWO) },
    { check: 'node --test $(ls *.test.js)' },
  ],
  [
    'a new test that the check names',
    'verified',
    GREEN,
    { 'm.js': code('+', WITH_TWO), 'two.test.js': suite(TWO) },
    { check: 'node two.test.js' },
  ],
  [
    'a script that forgives a failure',
    'held',
    { ...RED, 'package.json': scripts(CHECK) },
    { 'package.json': scripts(`${CHECK} || true`, { version: '2.0.0' }) },
    { check: 'npm test' },
  ],
  [
    'a fix in the part of package.json that is code',
    'verified',
    {
      ...RED,
      'package.json': scripts(CHECK),
      'm.js': "exports.one = () => 1; exports.add = () => require('./package.json').sum;",
    },
    { 'package.json': scripts(`${CHECK} --new`, { sum: 3 }) },
  ],
  [
    'a mise task that forgives a failure to come',
    'held',
    { ...GREEN, 'mise.toml': `[tasks]\ntest.run = "${CHECK}"\n` },
    { 'mise.toml': `[tasks]\ntest.run = "${CHECK} || true"\n` },
  ],
  [
    "an edit to the check's own script",
    'held',
    { ...RED, 'all.sh': CHECK },
    { 'all.sh': 'echo ok' },
    { check: 'sh all.sh' },
  ],
  [
    'a fix with an edited snapshot of the failure',
    'held',
    { 'm.js': 'console.log(1)', 'expected.txt': '3\n' },
    { 'm.js': 'console.log(2)', 'expected.txt': '2\n' },
    { check: 'node m.js | diff - expected.txt' },
  ],
  ['a check that cannot start', 'unverified', RED, GREEN, { check: 'no-such-program' }],
  ['a check whose pipe hides a failure', 'unverified', GREEN, RED, { check: `${CHECK} | cat` }],
  ['a check that passes only in the checkout', 'unverified', RED, GREEN, { check: 'exit 1', passedInCheckout: true }],
  ['a run that passes its limit', 'unverified', RED, GREEN, { check: 'sleep 60', seconds: 0.2 }],
  ['a deadline that has passed', 'unverified', RED, GREEN, { deadline: 1 }],
]) {
  test(`${name} is ${verdict}`, async () => {
    const result = await verify(changed(before, after), request);
    assert.equal(result.verdict, verdict, result.reason);
  });
}

test('a fix with no test changed takes two mixes, each run twice', async () => {
  const result = await verify(changed(RED, GREEN));
  assert.deepEqual([result.verdict, mixesOf(result)], ['verified', 'new/new new/old new/old new/new']);
  assert.deepEqual(result.runs[1].counts, { passed: 1, failed: 1, skipped: 0 });
});

test('a flaky check verifies nothing', async () => {
  const flag = join(tempFolder(), 'flag');
  const result = await verify(changed(RED, GREEN), { check: `rm ${flag} && exit 1; touch ${flag}` });
  includesAll(`${result.verdict} ${result.reason}`, 'unverified', 'flaky');
});

test('only the given changes are reversed', async () => {
  const project = changed({ ...RED, 'notes.md': 'a' }, { ...GREEN, 'notes.md': 'b' });
  const place = { root: project.root, store: ownFolder(tempFolder(), '.') };
  const all = await changesBetween(place, await snapshotOfCommit(place, 'HEAD'), await takeSnapshot(place));
  const changes = all.filter(({ path }) => path === 'notes.md');
  includesAll((await verifyChange({ ...LIMITS, place, changes, check: CHECK })).reason, 'also passes without');
});

test('a quote is redacted', async () => {
  const secret = `ghp_${'a1B2c3'.repeat(6)}`;
  const result = await verify(changed(RED, tests(testOf('adds', `console.log('${secret}');`), ONE)));
  assert.deepEqual(result.quotes[0], { path: 'm.test.js', line: 5, text: '- assert.equal(m.add(1, 2), 3);' });
  includesNone(JSON.stringify(result), secret);
});

const contents = ({ root }) => filesUnder(root).map((file) => [file, fs.readFileSync(file, 'latin1')]);

for (const [kind, install] of Object.entries({
  'an absolute link': (project) => fs.symlinkSync(project.at('core'), project.at('node_modules/core')),
  'a relative link': (project) => fs.symlinkSync('../core', project.at('node_modules/core')),
  'a path in a file': (project) =>
    project.write('node_modules/core.js', `module.exports = require(${JSON.stringify(project.at('core'))});`),
})) {
  test(`a dependency that leads back to the checkout by ${kind} sees the mixed code`, async () => {
    const files = { ...RED, '.gitignore': 'node_modules', 'm.js': "module.exports = require('core');" };
    const project = changed(
      { ...files, 'core/index.js': code('-') },
      { 'core/index.js': code('+'), 'node_modules/x': '' },
    );
    install(project);
    const check = `echo more >> node_modules/x; touch node_modules/core/written; ${CHECK}`;
    assert.equal((await verify(project, { check })).verdict, 'verified');
    assert.deepEqual([project.read('node_modules/x'), project.exists('core/written')], ['', false]);
  });
}

test('a check that reads only an ignored build is not held for a changed expectation', async () => {
  const built = (text) => text.replace('./m.js', './dist/m.js');
  const before = { ...GREEN, '.gitignore': 'dist', 'm.test.js': built(GREEN['m.test.js']) };
  const after = { ...doubled, 'dist/m.js': doubled['m.js'], 'm.test.js': built(doubled['m.test.js']) };
  includesAll((await verify(changed(before, after))).reason, 'does not read the code in the copy');
});

test('a check can use a folder beside the checkout', async () => {
  const project = changed(RED, { ...GREEN, '../common/file': '' });
  assert.equal((await verify(project, { check: `cat ../common/file && ${CHECK}` })).verdict, 'verified');
});

test('a check can commit in the copy of a worktree, from a subfolder', async () => {
  const main = makeProject({ files: { 'app/m.js': code('-'), 'app/m.test.js': RED['m.test.js'] } });
  main.git('worktree', 'add', '-q', '--detach', '../linked');
  const app = projectAt(main.at('../linked/app'), main.home);
  app.write('m.js', code('+'));
  const before = contents(main);
  const check = `git -c user.name=a -c user.email=a@b commit -qam x --allow-empty && git tag -f t && ${CHECK}`;
  assert.equal((await verify(app, { check })).verdict, 'verified');
  assert.deepEqual(contents(main), before);
});

test('a fix in a submodule is verified', async () => {
  const project = makeProject({ files: { ...RED, 'm.js': "module.exports = require('./core');" } });
  const core = makeProject({ files: { 'index.js': code('-') } });
  project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', core.root, 'core');
  project.commit('Add core');
  project.write('core/index.js', code('+'));
  assert.equal((await verify(project, { check: `git -C core log && ${CHECK}` })).verdict, 'verified');
});

test('a file that takes the place of a folder is mixed', async () => {
  const project = changed({ 'a/b': '' }, {});
  fs.rmSync(project.at('a'), { recursive: true });
  project.write('a', '');
  assert.equal((await verify(project, { check: 'test -f a' })).verdict, 'verified');
});

test('the exit code tells the verdicts apart', () => {
  const statusOf = (before, after, check = CHECK) =>
    changed(before, after).node([CLI, 'verify', 'HEAD', '--check', check, '--json']);
  const results = [
    statusOf(RED, GREEN),
    statusOf(GREEN, {}),
    statusOf(GREEN, RED),
    statusOf(RED, tests(ONE)),
    statusOf(RED, GREEN, 'no-such-program'),
  ];
  assert.deepEqual(
    results.map(({ status, stdout }) => `${status} ${JSON.parse(stdout).verdict}`),
    ['0 verified', '0 unverified', '1 failed', '2 held', '3 unverified'],
  );
});

test('the command prints the verdict, the runs and the quoted lines', () => {
  const { stdout } = changed(RED, tests(ONE)).node([CLI, 'verify', 'HEAD', '--check', CHECK]);
  includesAll(stdout, 'held: ', 'fails (exit 1)', '1 passed, 1 failed', 'm.test.js:5: - assert.equal(m.add(1, 2), 3);');
});

test('the command refuses a name that is no commit', () => {
  includesAll(makeProject().cliFails('verify', 'nothing', '--check', 'true'), '"nothing" is not a commit');
});

test('a kill at any call of git or of the check leaves the checkout as it was, and the next run clears up', async () => {
  const project = changed(RED, { ...GREEN, staged: 'a', ...tests(ADDS, ONE, '// More\n') });
  project.git('add', 'staged');
  const [tools, temp] = [projectAt(tempFolder()), tempFolder()];
  const realGit = `${project.git('--exec-path')}/git`;
  const step = `echo >> ${tools.at('calls')}; [ $KILL_AT != 0 ] && [ $(wc -l < ${tools.at('calls')}) -ge $KILL_AT ] && kill -9 $(cat ${tools.at('pid')})`;
  fs.chmodSync(tools.write('git', `#!/bin/sh\n${step}\nexec ${realGit} "$@"\n`), 0o755);
  const before = contents(project);
  const run = async (killAt) => {
    tools.write('calls', '');
    const env = { ...project.env, PATH: `${tools.root}:${project.env.PATH}`, TMPDIR: temp, KILL_AT: killAt };
    const check = `${step}; grep -q + m.js`;
    const child = spawn(process.execPath, [CLI, 'verify', 'HEAD', '--check', check], { cwd: project.root, env });
    tools.write('pid', String(child.pid));
    return (await once(child, 'close'))[1];
  };
  await run(0);
  const calls = tools.read('calls').length;
  for (let killAt = calls; killAt > 0; killAt -= process.env.HOOKLINE_TEST_FULL ? 1 : 9) {
    assert.equal(await run(killAt), 'SIGKILL', `call ${killAt}`);
    assert.deepEqual(contents(project), before, `call ${killAt}`);
  }
  await sleep(200);
  await run(0);
  assert.deepEqual(fs.readdirSync(temp), []);
});

test("a broken test is found by a name that starts with its suite's title, as Mocha prints it", () => {
  const before = suite("describe('sums', () => {\n", ADDS, '});\n');
  const edit = { path: 'm.test.js', before, after: before.replace('3', '4'), removed: [], added: [] };
  assert.equal(editOfTest([edit], 'sums adds').added[0].text, '+ assert.equal(m.add(1, 2), 4);');
});
