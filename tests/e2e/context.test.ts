import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { bash, call } from '../support/model.ts';
import { includesAll, includesNone, installedProject } from '../support/project.ts';
import { linkProgram, longSource, TSCONFIG } from '../support/sources.ts';

test('the model gets the map, an outline, a definition and the one error that its edit caused', async () => {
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
  const { id, main, notices } = await runClient(
    project,
    ['Give step3 a second parameter', '/clear', 'And now?'],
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
  includesAll(main[4].latest, 'src/big.ts:141-160', 'return total;');
  includesAll(main[5].latest, 'Calls of step3:\nsrc/use.ts\n3\tstep3(1);');
  includesAll(main.at(-1).text, 'Project map (5 files)');
  assert.deepEqual([notices, project.log(id).at(-1).type], [[], 'session_end']);
});
