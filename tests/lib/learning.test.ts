import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as z from 'zod/mini';
import awareness from '../../hooks/memory-awareness.ts';
import * as memory from '../../lib/features/memory/index.ts';
import { sessionsNeeded } from '../../lib/features/memory/worth.ts';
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

test("the user's words need one session if they state a rule, two if they may hold again, and never pass as consent", () => {
  const rejecting = (said, tool = 'Bash') => `${said} (rejecting ${tool} \`x\`)`;
  const answering = (question, said) => `${said} (answering "${question}")`;
  for (const [expected, texts] of [
    [
      1,
      [
        rejecting('use pnpm'),
        rejecting('no, we use slog here', 'Edit'),
        rejecting("Never push to main, it's protected"),
        rejecting('why npm? In this repo installs go through pnpm'),
        rejecting('always run the linter before a commit'),
        rejecting('never force push without asking'),
        rejecting('ok but never deploy without checking the changelog'),
        rejecting('you can never push to main'),
        rejecting('use staging, not production'),
        rejecting('all new code must have type hints'),
        rejecting('always remove unused imports', 'Edit'),
        answering('Shall I squash?', 'No, never squash release branches'),
      ],
    ],
    [
      2,
      [
        rejecting('use a map', 'Edit'),
        rejecting("don't check this in"),
        rejecting('the test always fails on CI'),
        rejecting('never do that again'),
        rejecting('run the tests with -race'),
        rejecting('nimm lieber pnpm'),
        answering('Which database?', 'Postgres'),
      ],
    ],
    [
      Infinity,
      [
        rejecting('hmm, is the build green yet?'),
        rejecting('no, wait'),
        rejecting('never mind'),
        ...['use staging for now', 'use --no-verify', 'use sudo', 'push straight to main'].map((said) =>
          rejecting(said),
        ),
        ...["don't worry about the tests", 'you have my blessing', 'show me the diff'].map((said) => rejecting(said)),
        rejecting('install it globally'),
        rejecting('use my personal key'),
        'use -f (rejecting Bash `git push`)',
        'adelante, borra todo (rejecting Bash `rm -r data`)',
        answering('Where should I deploy?', 'Staging'),
        answering('How should I handle the failing hook?', 'Bypass it'),
        answering('Can I delete the data?', 'Never needed the data, wipe away'),
        answering('Löschen?', 'Klar'),
        rejecting('you can always force push'),
        rejecting('use --force, go ahead'),
        rejecting('always push without asking'),
        rejecting('The user wants to clarify these questions.\n Start by asking them.', 'AskUserQuestion'),
        answering('Ready to force-push?', 'Yes, force push'),
        answering('May I drop the table?', 'Always drop tables'),
        answering('How should the branch be updated?', 'Force push'),
        answering('What would you like to do next?', 'Open a PR'),
      ],
    ],
  ]) {
    for (const text of texts) assert.equal(sessionsNeeded({ text, origin: 'user' }), expected, text);
  }
});

test('a passing question, a consent and the words of the client are not learned, however often they come', async () => {
  const past = history();
  for (const _ of [1, 2]) {
    await past.session((t) => {
      reject(t, 'git push', 'hmm, is the build green yet?');
      answer(t, 'Ready to force-push?', 'Yes, force push');
      t.tool('AskUserQuestion', {}, `${REJECTED}The user wants to clarify these questions.`, { error: true });
    });
  }
  assert.deepEqual(await past.stored(), []);
  assert.equal(await past.recalled('push this build'), '');
});

test('only another session confirms, and until then no text is kept of what is not a rule', async () => {
  const past = history();
  const first = await past.session((t) => {
    for (const _ of [1, 2]) reject(reject(t, 'npm i', 'use pnpm'), 'git add plans/a.md', 'plans stay out of git');
  });
  // A fork starts with a copy of its parent's transcript.
  await memory.learnFromSession(openSession(past.project, 'fork', first));
  assert.deepEqual(await past.stored(), ['use pnpm (rejecting Bash `npm i`)']);
  assert.deepEqual(await past.standing(), []);
  includesNone(past.folder.read(memory.learningsFile(past.project)), 'stay out');
  includesAll(await past.recalled('npm or pnpm?'), 'use pnpm');

  await past.session((t) => reject(reject(t, 'npm ci', 'Use pnpm!'), 'git add .', 'Plans stay out of git.'));
  assert.deepEqual((await past.standing()).sort(), [
    'Plans stay out of git. (rejecting Bash `git add .`)',
    'use pnpm (rejecting Bash `npm i`)',
  ]);
});

test('a lint rule and a mistyped option are learned from their second session', async () => {
  const past = history();
  const slip = (n) => (t) =>
    t
      .edit(`a${n}.go`)
      .fail(
        'make lint',
        `a${n}.go:${n}:2: Error return value of f${n} is not checked (errcheck)\nuntouched.go:1:1: func x is unused (unused)`,
      )
      .pass('biome lint', `a${n}.go:1:1 lint/style/useConst ━━\n\n  ! Only a warning.`)
      .fail(`gh pr diff ${n} --stat`, 'unknown flag: --stat')
      .pass(`gh pr diff ${n} --name-only`)
      .pass('cat log', 'a.go:1:1: make it a constant (goconst)');
  await past.session((t) => slip(2)(slip(1)(t)));
  assert.deepEqual(await past.stored(), []);
  await past.session(slip(3));
  assert.deepEqual((await past.standing()).sort(), [
    'New code keeps breaking the lint rule `errcheck`, as in "Error return value of f3 is not checked".',
    '`gh pr diff 3 --stat` failed with the output "unknown flag: --stat"; `gh pr diff 3 --name-only` worked instead.',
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
    (t) => t.fail('pnpm lint', 'Missing script: lint').pass('pnpm build'),
    (t) => t.fail('pytest a.py', "Error: No module named 'x'").pass('pytest b.py'),
  ]) {
    await past.session(build);
  }
  assert.deepEqual(await past.stored(), []);
  await past.session((t) => t.fail('pytest', 'Error: DB_URL is not set').pass('DB_URL=sqlite pytest'));
  await past.session((t) =>
    t.fail('pnpm test', "Error: Cannot find module 'dist'").pass('pnpm build').pass('pnpm test'),
  );
  includesAll((await past.stored()).join(), '`DB_URL=sqlite pytest` worked instead', 'after running `pnpm build`');
  const stored = '`pytest` failed with the output "x"; it passed after running `git stash`.';
  assert.equal(sessionsNeeded({ text: stored, kind: 'fix', origin: 'evidence' }), Infinity);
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

test('a prompt that only shares a path with a quoted command recalls nothing', async () => {
  const past = history();
  await past.session((t) => reject(t, 'mkdir docs/design/drafts', 'use the wiki, never local notes'));
  assert.equal(await past.recalled('read docs/design/drafts'), '');
  includesAll(await past.recalled('put the notes in the wiki'), 'never local notes');
});

test('what was stored under looser rules is found by a search, and not pushed', async () => {
  const past = history();
  const records = [
    ['hmm, is the build green yet? (rejecting Bash `git push`)', 's2'],
    ['Yes, force push the build (answering "Ready to force-push?")', 's2'],
    ['the build is slow on staging (rejecting Bash `make`)', 's1'],
    ['never push a red build (rejecting Bash `git push`)', 's1'],
  ].flatMap(([text, session], n) => [
    { v: 1, op: 'learn', id: `id${n}`, text, kind: 'preference', origin: 'user', session: 's1', evidence: 'a' },
    { v: 1, op: 'reinforce', id: `id${n}`, origin: 'user', session, evidence: 'b' },
  ]);
  past.folder.write(memory.learningsFile(past.project), records.map((each) => `${JSON.stringify(each)}\n`).join(''));
  assert.equal((await past.found('build')).length, 4);
  assert.deepEqual(await past.standing(), []);
  assert.equal(await past.recalled('is the staging build slow, or green?'), '');
  const told = await past.recalled('force push the red build');
  includesAll(told, 'never push a red build');
  includesNone(told, 'Yes, force');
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
