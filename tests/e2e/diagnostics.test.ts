import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { agent, bash, call } from '../support/model.ts';
import { includesAll, installedProject } from '../support/project.ts';
import { linkProgram, TSCONFIG } from '../support/sources.ts';

test('the model hears of the errors that it makes with sed, in a command that fails, and in a worktree', async () => {
  const project = installedProject({
    init: ['--only', 'post-edit-diagnostics'],
    files: {
      'tsconfig.json': TSCONFIG,
      'src/a.ts': 'const a: number = 1;\nconst b: number = 2;\nconst c: number = 3;\n',
    },
  });
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  project.options({ 'post-edit-diagnostics': { editSeconds: 60 } });
  const file_path = project.at('.claude/worktrees/task/src/a.ts');
  const { main } = await runClient(
    project,
    'Break things',
    {
      main: [
        bash('cd src && sed -i.bak s/1/true/ a.ts'),
        bash('sed -i.bak s/2/true/ a.ts && false'),
        call('EnterWorktree', { name: 'task' }),
        call('Read', { file_path }),
        call('Edit', { file_path, old_string: '3', new_string: 'true' }),
      ],
    },
    { tools: 'Bash,Read,Edit,EnterWorktree' },
  );
  includesAll(main[1].latest, 'tsc reports 1 new error:\nsrc/a.ts:1: error TS2322');
  includesAll(main[2].latest, 'tsc reports 1 new error:\nsrc/a.ts:2: error TS2322');
  includesAll(main[5].latest, 'tsc reports 1 new error:\nsrc/a.ts:3: error TS2322');
});

test('a subagent hears from a slow checker before it ends', async () => {
  const project = installedProject({ init: ['--only', 'post-edit-diagnostics'] });
  const command = 'until test -f go; do sleep 0.1; done; test ! -f a.x || { echo "a.x:1: it is bad"; false; }';
  project.options({ 'post-edit-diagnostics': { command, editSeconds: 0.5 } });
  const finish = () => {
    project.write('go', '');
    return 'Finished.';
  };
  const { requests } = await runClient(project, 'Delegate', {
    main: [agent('WORKER', { run_in_background: false })],
    agents: { WORKER: [call('Write', { file_path: project.at('a.x'), content: 'bad' }), finish] },
  });
  const [, afterEdit, afterStop] = requests.filter(({ thread }) => thread === 'WORKER');
  includesAll(afterEdit.latest, 'Not checked yet');
  includesAll(afterStop.latest, 'a.x:1: it is bad', 'give your whole report again');
});

test('a Ralph worker hears of its error before its task is judged', async () => {
  const project = installedProject({ files: { 'todo.md': '- [ ] Write a.x\n' } });
  const command = 'until test -f go; do sleep 0.1; done; ! grep -Hn bad a.x | sed "s/bad/ bad/" | grep .';
  project.options({ 'post-edit-diagnostics': { command, editSeconds: 0.5 } });
  project.commit('Install');
  const write = (content) => call('Write', { file_path: project.at('a.x'), content });
  const finish = () => {
    project.write('go', '');
    return 'RALPH: DONE';
  };
  let listWhenTold = '';
  const mend = () => {
    listWhenTold = project.read('todo.md');
    return write('good');
  };
  const { requests } = await runClient(project, '/ralph todo.md', {
    main: [agent('Ralph task T1. WORKER', { run_in_background: false })],
    agents: { WORKER: [write('bad'), finish, mend, 'RALPH: DONE'] },
  });
  includesAll(requests.filter(({ thread }) => thread === 'WORKER')[2].latest, 'a.x:1: bad');
  includesAll(listWhenTold, '[ ]');
  includesAll(project.read('todo.md') + project.read('a.x'), '[x]', 'good');
});
