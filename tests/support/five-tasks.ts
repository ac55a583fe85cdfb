/** A project and a scripted model for a run whose tasks end verified, unverified, held and blocked. */
import { agent, bash } from './model.ts';
import { installedProject } from './project.ts';
import { TEST } from './ralph.ts';

const LIST = `- [ ] Add one
  - check: \`test -f one\`
- [ ] Write notes
- [ ] Mend the sum
  - check: \`grep -q skip test/add.test.js\`
- [ ] Add two
  - check: \`test -f two\`
- [ ] Add three (dependsOn: T1)
  - check: \`test -f one -a -f three\`
`;

export function fiveTasks() {
  const project = installedProject({ files: { 'todo.md': LIST, 'test/add.test.js': TEST } });
  project.commit('Install');
  project.write('mine', "The user's own work");
  const launch = (id, extra) => agent(`Ralph task ${id}. TRY-${id}`, { run_in_background: false, ...extra });
  const obey = ({ latest }) => {
    const id = /Delegate task (T\d)/.exec(latest)?.[1];
    return id ? launch(id) : 'Waiting.';
  };
  const working = (command, attempts = 1) =>
    Array(attempts)
      .fill([bash(command), 'RALPH: DONE'])
      .flat();
  const script = {
    main: [
      ['T1', 'T2'].map((id) => launch(id, { isolation: 'worktree', run_in_background: true })),
      ...Array(40).fill(obey),
    ],
    agents: {
      'TRY-T1': working('echo 1 > one'),
      'TRY-T2': working('echo notes > notes'),
      'TRY-T3': working("perl -pi -e 's/^test\\(/test.skip(/' test/add.test.js", 2),
      'TRY-T4': working('echo half >> half', 3),
      'TRY-T5': working('echo 3 > three'),
    },
  };
  return { project, prompt: '/ralph todo.md --commit', script };
}
