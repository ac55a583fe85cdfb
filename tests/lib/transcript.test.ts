import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { sessionFacts } from '../../lib/features/transcript/facts.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { checksIn, strongestKind } from '../../lib/toolchains/index.ts';
import { makeProject } from '../support/project.ts';
import { notification, transcript } from '../support/transcript.ts';

function setUp() {
  const project = makeProject({ git: false });
  const writer = transcript(project);
  return { project, writer, facts: () => sessionFacts(openSession(openProject(project.root), 's1', writer.file)) };
}

test('usage comes from the last line of a message, even when the lines are read at different times', () => {
  const { writer, facts } = setUp();
  for (const output_tokens of [5, 5, 120]) {
    writer.reply([], { input_tokens: 100, output_tokens }, 'msg_same');
    facts();
  }
  assert.deepEqual(facts().usage, {
    input_tokens: 100,
    output_tokens: 120,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: 0,
  });
});

test("a forked subagent's copy of its parent's message is counted once", () => {
  const { writer, facts } = setUp();
  writer.reply([], { output_tokens: 1000 }, 'msg_parent');
  writer.subagent('fork').reply([], { output_tokens: 1000 }, 'msg_parent').reply([], { output_tokens: 5000 });
  assert.equal(facts().usage.output_tokens, 6000);
});

test("an advisor's tokens are counted", () => {
  const { writer, facts } = setUp();
  const iterations = [
    { type: 'message', output_tokens: 10 },
    { type: 'advisor_message', output_tokens: 300 },
  ];
  writer.reply([], { output_tokens: 10, iterations });
  assert.equal(facts().usage.output_tokens, 310);
});

test('no tokens are lost when the ids of old messages are dropped', () => {
  const { writer, facts } = setUp();
  for (let n = 0; n < 8100; n++) writer.reply([], { output_tokens: 1 });
  assert.equal(facts().usage.output_tokens, 8100);
});

test('subagents count whether inline, beside the transcript or under it; those of other sessions do not', () => {
  const { project, writer, facts } = setUp();
  const sibling = (session, name) =>
    transcript(project, session, join(dirname(writer.file), `agent-${name}.jsonl`), { isSidechain: true });
  writer.prompt('Build it').reply([], { output_tokens: 1 });
  transcript(project, 's1', writer.file, { isSidechain: true }).prompt('Inline task').reply([], { output_tokens: 20 });
  sibling('s1', 'a').reply([], { output_tokens: 300 });
  sibling('s2', 'b').reply([], { output_tokens: 50_000 });
  writer.subagent('c').reply([], { output_tokens: 4000 }).edit('sub.py');
  const { usage, requests, files } = facts();
  assert.deepEqual([usage.output_tokens, requests, files.map(({ path }) => path)], [4322, [], ['sub.py']]);
});

test('only what a person typed is a goal or a request', () => {
  const { writer, facts } = setUp();
  writer
    .prompt('Caveat', { isMeta: true })
    .prompt('<command-name>/clear</command-name>\n<command-args></command-args>')
    .prompt('hi')
    .prompt([
      { type: 'text', text: '<ide_opened_file>x</ide_opened_file>' },
      { type: 'text', text: 'Fix the <div> layout' },
    ])
    .prompt('A summary', { isCompactSummary: true })
    .prompt('[Request interrupted by user]')
    .prompt('<bash-input>ls</bash-input>')
    .prompt('Stop hook feedback:\ngo on')
    .prompt(notification('a1', 'done'))
    .prompt(
      '<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the tests</command-args>',
    )
    .record({ type: 'attachment', attachment: { type: 'queued_command', prompt: 'and the docs' } })
    .record({ type: 'something-new', message: 7 });
  assert.deepEqual([facts().goal, facts().requests], ['Fix the <div> layout', ['/fix the tests', 'and the docs']]);
});

test('denials and rejections are not failures, and a pipe does not hide one', () => {
  const { writer, facts } = setUp();
  const refuse = (text) => writer.tool('Bash', { command: 'npm test' }, text, { error: true });
  refuse('PreToolUse:Bash hook error: [hookline] no');
  refuse('[hookline] no');
  refuse("The user doesn't want to proceed with this tool use.");
  writer.tool('Edit', { file_path: '/a.py' }, '<tool_use_error>not found', { error: true });
  assert.deepEqual([facts().commands, facts().files], [[], []]);
  writer.pass('pytest | tail -3', '2 failed, 9 passed in 0.1s');
  assert.equal(facts().commands[0].ok, false);
  writer.pass('pytest | tail -3', '11 passed in 0.1s');
  assert.deepEqual(
    facts().commands.map(({ ok }) => ok),
    [true],
  );
});

test('tasks, the plan, commits and background agents are followed', () => {
  const { writer, facts } = setUp();
  writer
    .task('7', 'One')
    .task('8', 'Two')
    .task('9', 'Three')
    .finish('7')
    .tool('TaskUpdate', { taskId: '9', status: 'deleted' });
  writer.tool('ExitPlanMode', {}, 'approved', { details: { plan: '# The plan' } });
  writer.tool('ExitPlanMode', { plan: 'Turned down' }, "The user doesn't want to proceed", { error: true });
  writer
    .pass('git commit -m "Add calc"', '[main (root-commit) 064b9e9] Add calc\n 1 file changed')
    .launch('Explore', 'a1');
  assert.equal(facts().agents[0].report, undefined);
  writer.notify('a1', 'Found it');
  const { tasks, plan, commits, agents } = facts();
  assert.deepEqual(
    tasks.map(({ subject, status }) => `${subject} ${status}`),
    ['One completed', 'Two pending'],
  );
  assert.deepEqual([plan, commits, agents[0].report], ['# The plan', ['064b9e9 Add calc'], 'Found it']);
  writer.tool('TodoWrite', { todos: [{ content: 'Old style', status: 'in_progress' }] });
  assert.equal(facts().tasks[0].subject, 'Old style');
});

test('a read resumes where it stopped, pairs a late result with its call, and starts over on a rewritten file', () => {
  const { writer, facts } = setUp();
  writer
    .prompt('First goal')
    .prompt('x'.repeat(600))
    .reply([{ type: 'tool_use', id: 't1', name: 'Bash', input: { command: 'make' } }]);
  facts();
  writeFileSync(writer.file, readFileSync(writer.file, 'utf8').replace('First goal', 'Never read'));
  writer.prompt([{ type: 'tool_result', tool_use_id: 't1', content: 'Exit code 2', is_error: true }]);
  assert.deepEqual([facts().goal, facts().commands[0].command], ['First goal', 'make']);
  writeFileSync(writer.file, '');
  writer.prompt('Second goal');
  assert.equal(facts().goal, 'Second goal');
});

for (const [kind, commands] of [
  [
    'test',
    [
      'npm test',
      'cd a && CI=1 pnpm run test:unit',
      'uv run pytest -x',
      'python3 -m unittest',
      'python3 test_calc.py',
      'go test ./...',
      './gradlew :app:test',
      'node --test',
      'bash scripts/run_tests.sh',
      'npx vitest run',
    ],
  ],
  ['build', ['make', 'npx tsc --noEmit', 'cargo build', 'npm run build']],
  ['lint', ['uv run ruff check .', 'npm run lint']],
  [
    undefined,
    [
      'cat test_calc.py',
      'git commit -m "a; npm test"',
      'pip install pytest',
      'test -f x',
      'ls tests',
      'pytest --version',
      'npm install test',
      'python3 latest.py',
    ],
  ],
]) {
  test(`commands are recognised as ${kind ?? 'no check'}`, () => {
    assert.deepEqual(
      commands.filter((command) => strongestKind(checksIn(command)) !== kind),
      [],
    );
  });
}

test('a failing check stays until it or a wider one passes, and a piped run needs evidence', () => {
  const { writer, facts } = setUp();
  const failing = () => facts().commands.flatMap(({ ok, command }) => (ok ? [] : command));
  writer.fail('pytest tests/a.py::one -v').pass('pytest tests/b.py').pass('pytest 2>&1 | tail -1', 'no tests ran');
  writer.pass('git add \\\n test_a.sh');
  assert.deepEqual(failing(), ['pytest tests/a.py::one -v']);
  writer.pass("cat > a.py <<'E'\nx\nE\nuv run --with x pytest tests/a.py").pass('git commit -qm "Mend a"', '');
  assert.deepEqual([failing(), facts().commits], [[], ['Mend a']]);
});

test("the user's words inside tool results are requests, and a tag that they mention is kept", () => {
  const { writer, facts } = setUp();
  writer.prompt('Strip <system-reminder> tags from the export');
  writer.tool(
    'Bash',
    { command: 'rm -r billing' },
    "The user doesn't want to proceed. To tell you how, the user said:\nNever touch billing",
    { error: true },
  );
  writer.tool('AskUserQuestion', {}, 'answered', { details: { answers: { 'Which format?': 'CSV' } } });
  assert.equal(facts().goal, 'Strip <system-reminder> tags from the export');
  assert.deepEqual(facts().requests, [
    'Never touch billing (rejecting Bash `rm -r billing`)',
    'CSV (answering "Which format?")',
  ]);
});

test('words beyond ASCII stay whole beside the results of file tools, whose contents are not decoded', () => {
  const { writer, facts } = setUp();
  writer.reply([{ type: 'tool_use', id: 'pending', name: 'Read', input: { file_path: 'never-answered.ts' } }]);
  writer.prompt('Prüfe die Größe').tool('Read', { file_path: 'größe.ts' }, '“é”').edit('größe.ts');
  const rejection = "The user doesn't want to proceed with this tool use. the user said:\nnicht die Übersetzung";
  writer.tool('Edit', { file_path: 'de.json' }, rejection, { error: true });
  const { goal, files, requests } = facts();
  assert.deepEqual(
    [goal, files.map(({ path }) => path), requests],
    ['Prüfe die Größe', ['größe.ts'], ['nicht die Übersetzung (rejecting Edit `de.json`)']],
  );
});
