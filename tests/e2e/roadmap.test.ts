import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { agent, approvePlan, bash, call } from '../support/model.ts';
import { includesAll, installedProject } from '../support/project.ts';

const PLAN = '# Export to CSV\n\n1. Write the rows\n2. Add the button\n';
const setUp = () =>
  installedProject({
    files: { 'ROADMAP.md': '## Current Focus\n\n**Old goal**\n\n## Planned\n- [ ] Export to CSV\n\n## Completed\n' },
  });
const COMPLETED = /## Planned\n- \[ \] Old goal\n\n## Completed\n\n- \[x\] Export to CSV \(\d{4}-\d\d-\d\d\)\n/;

test('approving a plan and finishing its tasks moves a goal through the roadmap', async () => {
  const project = setUp();
  const tasks = ['Write the rows', 'Add the button'].map((subject) =>
    call('TaskCreate', { subject, description: subject }),
  );
  const finishes = ['1', '2'].map((taskId) => call('TaskUpdate', { taskId, status: 'completed' }));
  const { main, notices } = await runClient(
    project,
    'Plan the export',
    { main: [...approvePlan(PLAN), ...tasks, ...finishes] },
    { mode: 'plan', tools: 'TaskCreate,TaskUpdate' },
  );
  includesAll(main[0].text, 'The current focus is "Old goal"');
  assert.deepEqual(
    notices.map((line) => line.split('" ')[1]),
    ['is the focus, and "Old goal', 'is at 1/2.', 'is completed.'],
  );
  assert.match(project.read('ROADMAP.md'), COMPLETED);
});

test('a Ralph run on the plan does the same', async () => {
  const project = setUp();
  const workers = ['T1', 'T2'].map((id) => agent(`Ralph task ${id}. WORKER`, { run_in_background: false }));
  const script = {
    main: [...approvePlan(PLAN), 'Ready.', ...workers],
    agents: { WORKER: [bash('touch a'), 'RALPH: DONE', bash('touch b'), 'RALPH: DONE'] },
  };
  const { notices } = await runClient(project, ['Plan the export', '/ralph --check true'], script, { mode: 'plan' });
  includesAll(notices.join('\n'), '"Export to CSV" is at 1/2');
  assert.match(project.read('ROADMAP.md'), COMPLETED);
});

test("the model's commit ticks the item that it closes, and its revert reopens it", async () => {
  const project = installedProject({ files: { 'ROADMAP.md': '## Current Focus\n\n## Planned\n- [ ] UI-12 Themes\n' } });
  const commit = bash('touch themes.css && git add themes.css && git commit -m "Add themes, closes UI-12"');
  const first = await runClient(project, 'Add themes', { main: [commit] });
  includesAll(first.notices.join() + project.read('ROADMAP.md'), 'ticked "UI-12 Themes"', '- [x] UI-12 Themes');
  await runClient(project, ['Undo that', 'Thanks'], { main: [bash('git revert --no-edit HEAD')] });
  includesAll(project.read('ROADMAP.md'), '- [ ] UI-12 Themes');
});
