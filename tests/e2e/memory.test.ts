import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { bash } from '../support/model.ts';
import { includesAll, includesNone, installedProject } from '../support/project.ts';

test('a later session that hits the same error is handed the fix', async () => {
  const project = installedProject({
    files: { 'check.sh': 'test -f schema.db || { echo "Error: the schema has not been generated"; exit 1; }' },
  });
  await runClient(project, 'Get it going', {
    main: [bash('sh check.sh'), bash('touch schema.db'), bash('sh check.sh')],
  });
  rmSync(project.at('schema.db'));
  const { main } = await runClient(project, 'Once more', { main: [bash('sh ./check.sh')] });
  includesNone(main[0].text, 'it passed after');
  includesAll(main[1].latest, 'This error was fixed before', 'it passed after running `touch schema.db`');
});

test('a lesson in a summary and a /remember reach the next session, and a matching prompt gets its skill hint', async () => {
  const project = installedProject({
    files: { '.claude/skills/invoices/SKILL.md': '---\ndescription: Renders invoice PDFs\n---\nSteps.' },
  });
  const summary = 'We worked.\n\n## Durable lessons\n- convention: Invoice totals are stored in cents\n';
  const first = await runClient(project, ['/remember Answer in British English', 'Some work', '/compact'], { summary });
  includesAll(first.requests.find(({ thread }) => thread === 'summary').latest, 'section headed "## Durable lessons"');

  const { main, notices } = await runClient(project, ['Hello', 'Render the invoice totals']);
  includesAll(main[0].text, 'Answer in British English');
  includesNone(main[0].text, 'stored in cents');
  includesAll(main[1].latest, 'model-written] Invoice totals are stored in cents', 'the invoices skill');
  assert.deepEqual(notices, []);
});
