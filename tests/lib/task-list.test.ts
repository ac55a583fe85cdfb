import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { planAsList, planSteps } from '../../lib/features/plans/index.ts';
import { codeWrittenBy, NOTES } from '../../lib/features/ralph/edits.ts';
import { readList, tick } from '../../lib/features/ralph/task-list.ts';
import { makeProject } from '../support/project.ts';

const project = makeProject({ git: false });
async function read(text, file = 'list.md') {
  project.write(file, text);
  return (await readList(project.root, file)).tasks;
}

test('a nested, numbered checklist gives its leaves, with ids, dependencies and checks', async () => {
  const tasks = await read(`# Plan
1. [ ] 1.0 Backend (check: make api)
   * [x] 1.1 Schema
   * [ ] 1.2 Routes
     - Use the router
2. [ ] **UI-7**: Screen
   - **Dependencies**: 1.0, react
   - check: \`npm test -- ui\`
- [ ] Docs (dependsOn: UI-7)
- [ ] Release
  - Dependencies: All previous tasks
  - Check: that the page loads
- [a link](x)

\`\`\`
- [ ] in code
\`\`\`
<!--
- [ ] in a comment
-->`);
  assert.deepEqual(
    tasks.map(({ id, title, state, dependsOn, check }) => [id, title, state === 'done', dependsOn.join(), check]),
    [
      ['1.1', 'Schema', true, '', 'make api'],
      ['1.2', 'Routes', false, '', 'make api'],
      ['UI-7', 'Screen', false, '1.1,1.2', 'npm test -- ui'],
      ['T4', 'Docs', false, 'UI-7', undefined],
      ['T5', 'Release', false, '1.1,1.2,UI-7,T4', undefined],
    ],
  );
  assert.match(tasks[1].details, /Part of: 1.0 Backend.*Use the router/s);
  const before = project.read('list.md');
  await tick(project.root, 'list.md', tasks[1].key, true);
  assert.equal(project.read('list.md'), before.replace('[ ] 1.0', '[x] 1.0').replace('[ ] 1.2', '[x] 1.2'));
});

test('a prd.json is ordered by priority, and a tick changes one word', async () => {
  const text =
    '\ufeff{\r\n\t"userStories": [\r\n\t\t{"id":"B", "title":"Two", "priority":2, "passes":false, "dependsOn":["A"]}, // note\r\n\t\t{"id":"A", "title":"One", "priority":1, "acceptanceCriteria":["Works"], "passes" :  false},\r\n]}';
  const tasks = await read(text, 'prd.json');
  assert.deepEqual(
    tasks.map(({ id, details }) => id + details),
    ['A- Works', 'B'],
  );
  await tick(project.root, 'prd.json', 'A', true);
  assert.equal(project.read('prd.json'), text.replace(':  false', ':  true'));
});

for (const [text, cause, file] of [
  ['Just prose', /has no tasks/],
  ['{"userStories":[]}', /has no tasks/, 'prd.json'],
  ['- [ ] A1: a (dependsOn: B1)\n- [ ] B1: b (dependsOn: A1)', /cycle: A1 → B1 → A1/],
  ['- [-] a', /has no tasks to run. Skipped, as the list says: T1 "a"/],
  ['[\n{"title": }]', /prd.json:2 is not valid JSON/, 'prd.json'],
  ['{"a":{"tasks":[{"id":1}]},"b":{"tasks":[{"id":1}]}}', /holds several lists \(a, b\)/, 'tasks.json'],
]) {
  test(`the list ${JSON.stringify(text)} is refused`, () => assert.rejects(read(text, file), cause));
}

test('a tick changes one character of any checklist, even after lines are added above', async () => {
  const line = fc.tuple(
    fc.constantFrom('- ', '* ', '+ ', '1. ', '• ', '-'),
    fc.constantFrom('same', 'café [x]', '`[ ]` box', '部署'),
  );
  const property = fc.asyncProperty(
    fc.array(line, { minLength: 1 }),
    fc.nat(),
    fc.constantFrom('\n', '\r\n', '\n\n'),
    async (lines, pick, eol) => {
      const render = (ticked) =>
        lines.map(([bullet, title], index) => `${bullet}[${index === ticked ? 'x' : ' '}] ${title}`).join(eol);
      const tasks = await read(render());
      assert.equal(tasks.length, lines.length);
      project.write('list.md', `- [ ] new${eol}${render()}`);
      await tick(project.root, 'list.md', tasks[pick % lines.length].key, true);
      assert.equal(project.read('list.md'), `- [ ] new${eol}${render(pick % lines.length)}`);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 60 });
});

for (const [plan, steps] of [
  ['# P\n1. One\n   - detail\n2. Two\n## Verification\n1. Run it', ['One', 'Two']],
  ['# P\n## Step 1: One\n1. detail\n## Step 2: Two', ['One', 'Two']],
  ['# P\n## Context\n- why\n## Changes\n- One', ['One']],
  [
    '## Step 1: Create AuthContext\n## Step 2: Send verification\n## Test plan\n- [ ] By hand',
    ['Create AuthContext', 'Send verification'],
  ],
  ['Make it better.', []],
]) {
  test(`the plan ${JSON.stringify(plan)} has ${steps.length} steps`, async () => {
    assert.deepEqual(
      (await planSteps(plan)).map(({ title }) => title),
      steps,
    );
  });
}

test("a list that is written from a plan keeps the plan's other text as its rules", async () => {
  const plan = '# P\n\nNever change behaviour.\n\n## Steps\n1. One\n2. Two\n\n## Test plan\n- [ ] `npm test` passes\n';
  project.write('list.md', await planAsList(plan));
  const { tasks, rules, verification } = await readList(project.root, 'list.md');
  assert.deepEqual(
    [tasks.map(({ title }) => title), rules, verification],
    [['One', 'Two'], '# P\n\nNever change behaviour.\n\n## Test plan\n- `npm test` passes', 'npm test'],
  );
});

test("a JSON list's other fields are its rules", async () => {
  project.write('prd.json', '{"description":"Keep the API.","branchName":"x","userStories":[{"title":"One"}]}');
  assert.equal((await readList(project.root, 'prd.json')).rules, 'Keep the API.');
});

for (const [rules, verification] of [
  ['Keep `src/a.ts`. Run `pnpm test` after each step.\n## Verification\n`pnpm build`', 'pnpm test'],
  ['## Verification\n```sh\nnpm install\nnpm test # all\nnpm run lint\n```', '(npm test) && (npm run lint)'],
  ['## Testing\n- `pytest tests/test_new.py`\n- `pytest`', 'pytest'],
  ['Run\u00a0`npm\u00a0test`\u00a0after\u00a0each\u00a0step.', 'npm test'],
  ['**Verification:** `cargo test`', 'cargo test'],
  ['## Verification\nDo not run `npm run test:e2e`. Open `index.html`, or start `npm run dev`.', undefined],
  ['## Verification\n`rm -r build && npm test`, `npm run test:watch`, `jest -u`, `pytest <file>`', undefined],
  ['## Context\n`npm test` is slow.', undefined],
]) {
  test(`the verification of ${JSON.stringify(rules)} is ${verification}`, async () => {
    project.write('list.md', `${rules}\n## Work\n- [ ] One`);
    assert.equal((await readList(project.root, 'list.md')).verification, verification);
  });
}

const written = (command, tool_name = 'Bash') =>
  codeWrittenBy({ tool_name, tool_input: { command }, cwd: '/p' }, '/p', NOTES, 'prd.json');

test('plain shell writes are seen', async () => {
  for (const command of [
    'echo x > src/a.ts',
    'echo x>>"src/a.ts"',
    "cat <<'E' > src/a.ts\nx\nE",
    'ls\necho x | sudo tee -a src/a.ts',
    "sed -i 's/a/b/' src/a.ts",
    "sed -i.bak -e 's/a/b/' src/a.ts",
    "perl -pi -e 's/a/b/' src/a.ts",
    'cd src && cp /tmp/x a.ts',
    'bash -c "echo > src/a.ts"',
    '{ echo a; } > /p/src/a.ts',
  ]) {
    assert.equal(await written(command), 'src/a.ts', command);
  }
  assert.equal(await written('"x" | Set-Content -Path src\\a.ts', 'PowerShell'), 'src/a.ts');
});

test('tests, notes, the task list and text that only looks like a write are free', async () => {
  for (const command of [
    'npm test 2>&1 | tee run.log',
    'pytest > results.xml',
    'ls > /dev/null 2>&1',
    'echo x >> NOTES.md',
    'echo {} > prd.json',
    'grep "a > b.ts" src/a.ts',
    "sed -n '1,5p' src/a.ts",
    'cd /tmp && echo x > a.ts',
    'git commit -m "$(cat <<E\na > b.ts\nE\n)"',
    'cp src/a.ts /tmp/',
    '[[ a > b ]]',
    'npm test | tee out',
  ]) {
    assert.equal(await written(command), undefined, command);
  }
});

test('prose is neither a check nor a dependency', async () => {
  const [{ check, dependsOn }] = await read('- [ ] Add a health check: `/healthz`\n  - Depends on: the users table');
  assert.deepEqual([check, dependsOn], [undefined, []]);
});

test('a write to a file that git ignores is no change to code', () => {
  const { root } = makeProject({ files: { '.gitignore': 'tmp/\n' } });
  const written = (command) => codeWrittenBy({ tool_name: 'Bash', tool_input: { command }, cwd: root }, root, NOTES);
  assert.equal(written('bash list.sh > tmp/out.json'), undefined);
  assert.equal(written('bash list.sh > out.json'), 'out.json');
});
