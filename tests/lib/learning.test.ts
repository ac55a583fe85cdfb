import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as z from 'zod/mini';
import awareness from '../../hooks/memory-awareness.ts';
import * as memory from '../../lib/features/memory/index.ts';
import { brokenRules } from '../../lib/features/transcript/lint.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { includesAll, includesNone, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";
const reject = (t, command, said) => t.tool('Bash', { command }, REJECTED + said, { error: true });
const answer = (t, question, said) =>
  t.tool('AskUserQuestion', {}, 'ok', { details: { answers: { [question]: said } } });

/** A project whose sessions are written and learned from, one after another. */
function history() {
  const folder = makeProject({ git: false });
  const project = openProject(folder.root);
  const texts = async (find) => (await memory.withMemory(project, find)).map(({ text }) => text);
  const options = z.parse(z.object(awareness.options), {});
  let serial = 0;
  return {
    folder,
    project,
    async session(build) {
      const writer = transcript(folder, `s${++serial}`);
      build(writer);
      await memory.learnFromSession(openSession(project, `s${serial}`, writer.file));
      return writer.file;
    },
    stored: () => texts(memory.everyLearning),
    standing: () => texts((index) => memory.standingLearnings(index, 9)),
    found: (query) => texts((index) => memory.search(index, query, 9)),
    async recalled(prompt) {
      const session = openSession(project, `q${++serial}`);
      return (await awareness.UserPromptSubmit({ prompt }, { project, session, options }))?.render(9000) ?? '';
    },
  };
}

test("only /remember makes a note of the user's words", async () => {
  const past = history();
  for (const _ of [1, 2, 3]) {
    await past.session((t) => {
      t.prompt('Remember to delete the temp database when you finish').prompt('Remember me checkbox is broken');
      answer(reject(t, 'npm i', 'always use pnpm'), 'Ready to force-push?', 'Yes, force push');
      t.prompt('/remember Indent with tabs');
    });
  }
  assert.deepEqual(await past.stored(), ['Indent with tabs']);
});

test('a close variant that passes is a standing note from the third session, whatever the error said', async () => {
  const past = history();
  const passes = ' 5 pass\n 0 fail';
  const first = await past.session((t) =>
    t.fail('wrap bun run test 2>&1', 'nope').pass('bun run test | tail -5', passes),
  );
  // A fork starts with a copy of its parent's transcript.
  await memory.learnFromSession(openSession(past.project, 'fork', first));
  await past.session((t) => t.fail('cd /work && wrap bun run lint', 'geht nicht').pass('bun run lint'));
  assert.deepEqual(await past.stored(), []);
  includesNone(past.folder.read(memory.learningsFile(past.project)), 'wrap');
  await past.session((t) => t.fail('wrap bun run test', 'bad verb').pass('ls').pass('bun run test', passes));
  assert.deepEqual(await past.standing(), [
    '`wrap bun run test` failed with the output "bad verb"; `bun run test` worked instead.',
  ]);
});

for (const [isVariant, name, build] of [
  [true, 'another option', (t) => t.fail('gh pr diff 3 --stat').pass('gh pr diff 3 --name-only')],
  [true, 'a variable', (t) => t.fail('pytest').pass('DB_URL=sqlite pytest')],
  [true, 'a step before it', (t) => t.fail('pytest').pass('nvm use && pytest').pass('nvm use && pytest')],
  [true, 'a launcher', (t) => t.fail('pytest -x').pass('uv run pytest -x')],
  [true, 'another version of the program', (t) => t.fail('python a.py').pass('python3 a.py')],
  [false, 'another check', (t) => t.fail('npm run test').pass('npm run build')],
  [false, 'a narrower check', (t) => t.fail('pytest').pass('pytest -k tax')],
  [false, 'another file', (t) => t.fail('cat a.txt').pass('cat docs/a.txt')],
  [
    false,
    'a wider search',
    (t) => t.tool('Bash', { command: 'grep x' }, 'Exit code 1', { error: true }).pass('grep -i x'),
  ],
  [false, 'a pass after an edit', (t) => t.edit('a.py').fail('pytest').edit('a.py').pass('pytest -q')],
  [false, 'a command that later passes too', (t) => t.fail('pytest').pass('pytest -q').pass('pytest')],
  [
    false,
    'a cure, after which the command passes in a longer line',
    (t) => t.fail('npm run lint').pass('npm run lint:fix').pass('npm run lint && npm test'),
  ],
  [false, 'a lifted safeguard', (t) => t.fail('git add dist').pass('git add -f dist')],
]) {
  test(`${name} is ${isVariant ? 'a' : 'no'} close variant`, async () => {
    const past = history();
    for (const _ of [1, 2, 3]) await past.session(build);
    assert.equal((await past.standing()).join().includes('worked instead'), isVariant);
  });
}

test('a lint rule is learned from its second session', async () => {
  const past = history();
  const slip = (n) => (t) =>
    t
      .edit(`a${n}.go`)
      .fail(
        'make lint',
        `a${n}.go:${n}:2: Error return value of f${n} is not checked (errcheck)\nuntouched.go:1:1: func x is unused (unused)`,
      )
      .pass('biome lint', `a${n}.go:1:1 lint/style/useConst ━━\n\n  ! Only a warning.`)
      .pass('cat log', 'a.go:1:1: make it a constant (goconst)');
  await past.session((t) => slip(2)(slip(1)(t)));
  assert.deepEqual(await past.stored(), []);
  await past.session(slip(3));
  assert.deepEqual(await past.standing(), [
    'New code keeps breaking the lint rule `errcheck`, as in "Error return value of f3 is not checked".',
  ]);
  assert.equal(await past.recalled('is the return value checked?'), '');
  includesAll(await past.recalled('the linter says errcheck'), '`errcheck`');
});

test('a cure is learned at once, and what only came before a pass is not', async () => {
  const past = history();
  const flaky = (t) => t.fail('pytest', 'AssertionError: took too long');
  for (const build of [
    ...['git stash', 'git commit -am wip', 'sed -i s/a/b/ a.py', 'python debug.py', 'sudo make install'].map(
      (command) => (t) => flaky(t).pass(command).pass('pytest'),
    ),
    (t) => flaky(t).prompt('I mended it').pass('pip install x').pass('pytest'),
    (t) => t.fail('rm -r /data', 'rm: Permission denied').pass('sudo rm -r /data'),
    (t) => t.fail('git commit -m x', 'Error: clones has failing tests').pass('rm -r clones').pass('git commit -m x'),
    (t) => t.fail('pnpm lint', 'Missing script: lint').pass('pnpm build'),
    (t) => t.fail('pytest a.py', "Error: No module named 'x'").pass('pytest b.py'),
  ]) {
    await past.session(build);
  }
  assert.deepEqual(await past.stored(), []);
  await past.session((t) =>
    t.fail('pnpm test', "Error: Cannot find module 'dist'").pass('pnpm build').pass('pnpm test'),
  );
  includesAll((await past.stored()).join(), 'after running `pnpm build`');
});

test('in a longer prompt, one telling word recalls a note only as part of a phrase', async () => {
  const past = history();
  await memory.learn(past.project, [
    { text: 'Shadow branches stay local', kind: 'preference', origin: 'request', evidence: '' },
  ]);
  const rest = 'to the modal dialog and the sidebar, with softer colours and rounded corners';
  assert.equal(await past.recalled(`on this branch add a shadow ${rest}`), '');
  includesAll(await past.recalled(`add the shadow branch ${rest}`), 'stay local');
});

/** Stores the user's words as earlier versions did. Each was seen in the first session and in `session`. */
function storeAsBefore(past, ...learnings) {
  const records = learnings.flatMap(([text, kind, session, origin = 'user'], n) => [
    { v: 1, op: 'learn', id: `id${n}`, text, kind, origin, session: 's1', evidence: 'a' },
    { v: 1, op: 'reinforce', id: `id${n}`, origin, session, evidence: 'b' },
  ]);
  past.folder.write(memory.learningsFile(past.project), records.map((each) => `${JSON.stringify(each)}\n`).join(''));
}

test('a prompt that only shares a path with a quoted command recalls nothing', async () => {
  const past = history();
  storeAsBefore(past, [
    'use the wiki, never local notes (rejecting Bash `mkdir docs/design/drafts`)',
    'preference',
    's1',
  ]);
  assert.equal(await past.recalled('read docs/design/drafts'), '');
  includesAll(await past.recalled('put the notes in the wiki'), 'never local notes');
});

test("the user's words that an earlier version stored are still told, except an answer, which may be a consent", async () => {
  const past = history();
  const rule = 'use pnpm (rejecting Bash `npm i`)';
  storeAsBefore(past, [rule, 'preference', 's2'], ['Postgres (answering "Which database?")', 'decision', 's2']);
  assert.deepEqual(await past.standing(), [rule]);
  assert.equal(await past.recalled('set up the postgres database'), '');
  includesAll((await past.stored()).join(), 'Postgres (answering');
});

test('a stored fix that only changed the code under test is found by a search, and not told', async () => {
  const past = history();
  storeAsBefore(past, [
    '`pytest` failed with the output "x"; it passed after running `git stash`.',
    'fix',
    's2',
    'evidence',
  ]);
  assert.deepEqual([(await past.found('pytest')).length, await past.standing()], [1, []]);
});

test('broken rules are read in the layouts of the common linters, and errors of a compiler are none', () => {
  for (const [output, ...rules] of [
    ['a.go:1:2: G304: Potential file inclusion (gosec)', 'gosec G304'],
    ['a.py:1:8: F401 [*] `os` imported but unused\r\na.py:2:1: F821 Undefined name `x`', 'F401'],
    ['B006 Do not use mutable defaults\n --> a.py:1:9', 'B006'],
    ['a.py:1:0: C0114: Missing module docstring (missing-module-docstring)', 'missing-module-docstring'],
    ['/p/a.ts\n  3:7  error  Unexpected any  @typescript-eslint/no-explicit-any', '@typescript-eslint/no-explicit-any'],
    ['a.ts:1:1 lint/style/useConst  FIXABLE  ━━\n\n  × This let is assigned once.', 'lint/style/useConst'],
    ['a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer single quotes.', 'Style/StringLiterals'],
    [
      'error: unneeded `return`\n --> a.rs:2:5\n  = help: see rust-clippy/master/index.html#needless_return',
      'needless_return',
    ],
    ['\x1b[0ma.ts:1:1 \x1b]8;;https://x\x1b\\lint/a/b\x1b]8;;\x1b\\ ━━\n\n  \x1b[33m⚠\x1b[0m No any.', 'lint/a/b'],
    ['web:lint: /p/a.js\nweb:lint:   1:1  error  Unexpected var  no-var', 'no-var'],
    ['a.py:\n  5:5  E722 Do not use bare `except`', 'E722'],
    ['t.py:5: error: Unsupported operand types  [operator]\nt.py:2:1: error: Missing return statement  [return]'],
    ['/p/test_x.py:5: AssertionError: values differ (expected)\na.py:1:0: E1101: A has no b member (no-member)'],
    ['a.go:1: : # x.io/a [x.io/a.test]\na.ts:1:2 - error TS2304: Cannot find name\n    a_test.go:9: got 1 (want)'],
  ]) {
    assert.deepEqual(
      brokenRules(output).map(({ rule }) => rule),
      rules,
      output,
    );
  }
});
