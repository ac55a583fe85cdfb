import assert from 'node:assert/strict';
import { test } from 'node:test';
import { describeHandoff } from '../../hooks/session-start-continuity.ts';
import { readHandoff, saveHandoff } from '../../lib/features/handoff/index.ts';
import { nextStepIn } from '../../lib/features/transcript/next-step.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { includesAll, includesNone, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const project = makeProject();
let serial = 0;

function setUp() {
  const id = `s${++serial}`;
  const writer = transcript(project, id);
  const saved = async () => {
    await saveHandoff(openSession(openProject(project.root), id, writer.file), 'compact');
    return readHandoff(openProject(project.root), id);
  };
  return { writer, saved, told: async () => describeHandoff(await saved(), 4000) };
}

test('a handoff names the test that failed, however much was printed after it', async () => {
  const { writer, told } = setUp();
  writer.fail(
    'go test ./...',
    `--- FAIL: TestTax (0.00s)\n${'ok  \texample.com/shop/another/package\t0.2s\n'.repeat(30)}`,
  );
  includesAll(await told(), 'failing tests: TestTax');
});

test('a failure is quoted by its first assertion, and not by the stack frames at its end', async () => {
  const { writer, told } = setUp();
  const frames = '      at run (node_modules/jest/run.js:1:1)\n'.repeat(400);
  writer.fail('npx jest', `${frames}  ● tax\n\n    Expected: 42\n    Received: 41\n\n${frames}`);
  includesAll(await told(), 'failing tests: tax', 'first assertion: Expected: 42 Received: 41');
  includesNone(await told(), 'run.js');
});

const CSV = 'now write a CSV exporter';
for (const [name, expected, after] of [
  ['a go-ahead', CSV, (t) => t.prompt('Yes, please go ahead!').edit('csv.ts')],
  ['a closing chore', CSV, (t) => t.prompt('commit and update changelog').edit('CHANGELOG.md').edit('csv.ts')],
  ['words that lead to no edit', CSV, (t) => t.prompt('I have to go to lunch, stop here for now').say('Stopped.')],
  ['a question that leads to an edit', 'why no header quotes?', (t) => t.prompt('why no header quotes?').edit('a.ts')],
  ["a subagent's work", 'add a JSON importer', (t) => t.prompt('add a JSON importer').subagent('a').edit('json.ts')],
  [
    'a request, an approved plan and a go-ahead',
    'design a JSON importer',
    (t) => t.prompt('design a JSON importer').tool('ExitPlanMode', { plan: '# Import' }).prompt('ok'),
  ],
]) {
  test(`after ${name}, the goal is "${expected}"`, async () => {
    const { writer, saved } = setUp();
    after(writer.prompt('why is the build red?').prompt(CSV).edit('csv.ts'));
    assert.equal((await saved()).current, expected);
  });
}

test('words that do not replace the goal are told beside it', async () => {
  const { writer, told } = setUp();
  writer.prompt('hi').prompt(CSV).edit('csv.ts').prompt('go on').prompt('find out why the importer hangs');
  assert.match(
    await told(),
    /^## Current goal.*\nnow write a CSV exporter\n\n## Latest other.*\n- find out why.*\n\n## Files/,
  );
});

test('answers to questions do not crowd out the latest request', async () => {
  const { writer, told } = setUp();
  writer.prompt(CSV).edit('csv.ts').prompt('design a JSON importer');
  const answers = Object.fromEntries(Array.from({ length: 9 }, (_, n) => [`Question ${n}?`, 'The first']));
  writer.tool('AskUserQuestion', {}, 'ok', { details: { answers } });
  includesAll(await told(), 'design a JSON importer');
});

test('a command before a pipe is not said to have passed', async () => {
  const { writer, told } = setUp();
  writer.prompt(CSV).pass('./migrate 2>&1 | tail', 'unknown option');
  includesNone(await told(), 'passed');
});

test('of a line that failed, only the step that passed is said to have passed', async () => {
  const { writer, told } = setUp();
  writer.prompt(CSV).fail('npm test && npm run lint', '# pass 3\n# fail 0\nlint found a problem');
  includesAll(await told(), '- the test step passed in: `npm test && npm run lint`', '- failed: `npm test &&');
  includesNone(await told(), '- passed:');
});

test('a commit through a wrapper and a revert are listed, and a command that only prints one is not', async () => {
  const { writer, saved } = setUp();
  writer.prompt(CSV).pass('wrap git commit -m "Add it"').pass('echo git commit -m Never');
  writer.pass('git revert -m 1 HEAD', '[main abc1234] Revert "Add it"').pass('git revert --no-commit HEAD');
  assert.deepEqual((await saved()).commits, ['Add it', 'abc1234 Revert "Add it"']);
});

test('words about the offer itself do not replace the goal', async () => {
  const { writer, saved } = setUp();
  writer.prompt(CSV).edit('csv.ts').prompt('pick up the unfinished work from yesterday').edit('csv.ts');
  assert.equal((await saved()).current, CSV);
});

test("a tool's wrapper is not part of the goal", async () => {
  const { writer, saved } = setUp();
  writer.prompt(`<system_instruction>You run in a workspace.</system_instruction>\n${CSV}\n[Image: source: /a.png]`);
  assert.equal((await saved()).goal, CSV);
});

test('a plan that came in a prompt is told once', async () => {
  const { writer, told } = setUp();
  writer.prompt('Implement the following plan:\n\n# Export\n\n1. Quote every field');
  assert.equal((await told()).split('Quote every field').length, 2);
});

for (const [name, after] of [
  ['a new prompt', (t) => t.prompt('Add a JSON exporter', { parentUuid: 'reply' })],
  [
    "the client's own records and a prompt",
    (t) => t.record({ type: 'attachment', uuid: 'note', parentUuid: 'reply' }).prompt('go on', { parentUuid: 'note' }),
  ],
  ['a compaction', (t) => t.record({ type: 'system', subtype: 'compact_boundary', logicalParentUuid: 'reply' })],
]) {
  test(`a rewound request stays gone, with its plan and tasks, when ${name} follows`, async () => {
    const { writer, told } = setUp();
    writer.prompt('Write a CSV exporter').task('1', 'Quote fields').record({ type: 'assistant', uuid: 'reply' });
    writer.prompt('Drop the billing tables', { parentUuid: 'reply' }).task('2', 'List billing tables');
    writer.tool('ExitPlanMode', { plan: 'Remove billing' }).say('Next step: drop billing.');
    includesAll(await told(), 'Drop the billing tables', 'List billing tables', 'Remove billing', 'drop billing.');
    after(writer);
    includesAll(await told(), 'Write a CSV exporter', 'Quote fields');
    includesNone(await told(), 'billing');
  });
}

test('files changed through the shell are listed: those that a command names, and those written while one ran', async () => {
  const { writer, saved } = setUp();
  project.write('by-the-user.ts', 'x');
  writer
    .pass("cd src && sed -i 's/a/b/' a.ts && echo x > /tmp/scratch.txt && npm test > run.log")
    .pass('git mv b.ts c.ts');
  const from = (seconds) => ({ timestamp: new Date(Date.now() + seconds * 1000).toISOString() });
  await new Promise((resolve) => setTimeout(resolve, 50));
  const content = [{ type: 'tool_use', id: 'gen', name: 'Bash', input: { command: 'python3 generate.py' } }];
  writer.record({ type: 'assistant', message: { content }, ...from(-0.02) });
  project.write('generated.ts', 'x');
  writer.prompt([{ type: 'tool_result', tool_use_id: 'gen', content: '' }], from(1));
  assert.deepEqual((await saved()).files.map(({ path }) => path).sort(), ['b.ts', 'c.ts', 'generated.ts', 'src/a.ts']);
});

test("what comes next is taken from the model's last reply", () => {
  for (const [reply, next] of [
    ['The parser works. Next step: wire it into the CLI.', 'Next step: wire it into the CLI.'],
    ['Done.\n\n## Next steps\n\n1. Quote\n2. Test\n\nThat is all.', 'Next steps 1. Quote 2. Test'],
    ['**Still to do:** the docs', 'Still to do: the docs'],
    ['It compiles. Now let me run the tests.', 'Now let me run the tests.'],
    ['Fixed. Want me to commit?', 'Want me to commit?'],
    ['Next.js is upgraded. Let me know if it breaks.', ''],
    ['Done:\n```\nnext: 1\n```', ''],
  ]) {
    assert.equal(nextStepIn(reply), next);
  }
});
