import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { bash, call } from '../support/model.ts';
import { includesAll, includesNone, installedProject } from '../support/project.ts';
import { linkProgram, longSource, TSCONFIG } from '../support/sources.ts';

test('the model gets the map, an outline, a range and the one error that its edit caused', async () => {
  const project = installedProject({
    files: {
      'package.json': { scripts: { test: 'node --test' } },
      'tsconfig.json': TSCONFIG,
      'src/big.ts': longSource(1000),
      'src/use.ts': "import { step3 } from './big';\nconst old: string = 1;\nstep3(1);\n",
    },
  });
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  project.options({ 'post-edit-diagnostics': { editSeconds: 60 }, 'smart-search-router': { budgetMs: 9000 } });
  const file_path = project.at('src/big.ts');
  const { id, main, messages, notices } = await runClient(
    project,
    ['Give one function a second parameter', '/clear', 'And now?'],
    {
      main: [
        call('Read', { file_path }),
        call('Read', { file_path, offset: 61, limit: 20 }),
        call('Edit', { file_path, old_string: 'step3(input: number', new_string: 'step3(input: number, more: number' }),
        bash('grep -rn "function step7" src'),
        call('Grep', { pattern: 'step3\\(', output_mode: 'content' }),
        bash('mkdir src/extra && touch src/extra/a.ts'),
      ],
    },
    { tools: 'Bash,Read,Edit,Grep' },
  );

  includesAll(main[0].text, 'Project map (4 files)', '`npm test`');
  includesAll(main[1].latest, '61-80 export function step3(input: number): number');
  includesNone(main[1].latest, 'a line of work');
  includesAll(main[2].latest, 'a line of work');
  includesAll(main[3].latest, 'has been updated', 'tsc reports 1 new error:\nsrc/use.ts:3: error TS2554');
  includesAll(main[4].latest, 'src/big.ts:141:export function step7', 'src/big.ts:141-160');
  includesNone(main[4].latest, 'return total;');
  includesAll(main[5].latest, 'src/use.ts:3:step3(1);', 'step3 is defined at src/big.ts:61-80');
  includesAll(main.at(-1).text, 'Project map (5 files)');
  includesNone(JSON.stringify(messages), '"is_error":true');
  assert.deepEqual([notices, project.log(id).at(-1).type], [[], 'session_end']);
});

test('an outline leads to the whole file, guards it against a blind Write, and shows nothing that is refused', async () => {
  const files = {
    'a.ts': longSource(1000),
    'b.ts': longSource(1000),
    'c.ts': longSource(1000),
    'huge.ts': longSource(4000),
  };
  const secret = 'export function hidden() {\n  return "the secret body";\n}\n';
  const project = installedProject({ files: { ...files, 'secret.ts': secret } });
  const read = (name, range) => call('Read', { file_path: project.at(name), ...range });
  const { main } = await runClient(
    project,
    'Look at step7',
    {
      main: [
        bash('grep -n step31 a.ts'),
        read('a.ts'),
        read('a.ts', { offset: 1, limit: 1000 }),
        bash('cat b.ts'),
        call('Write', { file_path: project.at('b.ts'), content: 'lost' }),
        read('c.ts'),
        read('c.ts'),
        read('huge.ts'),
        bash('grep -rn "function hidden" .'),
      ],
    },
    { args: ['--disallowedTools', 'Read(./secret.ts)'] },
  );
  const [, , outline, whole, cat, refusal, , repeat, huge, search] = main.map(({ latest }) => latest);
  includesAll(outline, 'Lines 141-160, step7:', 'Lines 621-640, step31:', 'offset 1 and limit 1000');
  for (const text of [whole, repeat]) includesAll(text, '999\t  return total;');
  includesAll(cat, 'b.ts has 1000 lines');
  includesAll(refusal, 'You have seen the outline of b.ts');
  assert.equal(project.read('b.ts'), files['b.ts']);
  includesAll(huge, '3981-4000');
  includesNone(search, 'the secret body');
});

test('"mode": "deny" asks once to be wired, and then answers before the tool', async () => {
  const project = installedProject({ files: { 'a.ts': longSource(1000) } });
  const names = ['tldr-read-enforcer', 'smart-search-router'];
  const wiring = project.read('.claude/settings.json');
  project.options(Object.fromEntries(names.map((name) => [name, { mode: 'deny' }])));
  const { notice } = project.fire(
    'PostToolUse',
    { tool_name: 'Bash', tool_input: { command: 'ls' } },
    { faulty: true },
  );
  includesAll(notice, ...names.map((name) => `enable ${name}`));

  project.cli('enable', names[0]);
  const main = [call('Read', { file_path: project.at('a.ts') }), bash('grep -n "function step7" a.ts')];
  const run = await runClient(project, 'Look', { main });
  includesAll(run.main[1].latest, '[hookline] a.ts has 1000 lines');
  includesAll(run.main[2].latest, '[hookline] Answered from the syntax tree');
  assert.deepEqual(run.notices, []);

  project.options({});
  project.cli('enable', names[1]);
  assert.equal(project.read('.claude/settings.json'), wiring);
});
