import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { LAYOUTS } from '../support/layouts.ts';
import { agent, bash, call } from '../support/model.ts';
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

test('the model is told how to save a correction, and what it saves reaches the next session', async () => {
  const project = installedProject();
  const first = await runClient(project, 'No, use pnpm', { main: [bash('hookline remember "Install with pnpm"')] });
  includesAll(first.main[0].text, 'save it: hookline remember');
  assert.match(first.notices.join(), /^The model saved a note[^"]*"Install with pnpm"\. To undo: .* forget \w{12}$/);
  includesAll((await runClient(project, 'Hello')).main[0].text, 'model-written] Install with pnpm');
});

test('a subagent starts with the standing notes', async () => {
  const project = installedProject();
  project.cli('remember', 'Answer in British English');
  const { requests } = await runClient(project, 'Delegate', {
    main: [agent('SCOUT the code', { run_in_background: false })],
    agents: { SCOUT: ['Found it.'] },
  });
  includesAll(requests.find(({ thread }) => thread === 'SCOUT').text, 'Standing notes', 'Answer in British English');
});

test('skills of a plugin or with paths are hinted at once the client has offered them', async () => {
  const page = (word, more = '') => `---\ndescription: Ours ${word}\n${more}---\nSteps.`;
  const project = installedProject({
    files: {
      'src/a.ts': 'export {};',
      '.claude/skills/ledger/SKILL.md': page('reconciles ledger balances', 'paths: "src/**"\n'),
    },
  });
  for (const [path, contents] of Object.entries({
    'skills/kit/.claude-plugin/plugin.json': { name: 'tools' },
    'skills/kit/skills/lathe/SKILL.md': page('turns wooden bowls'),
  })) {
    project.write(join(project.home, '.claude', path), contents);
  }
  const prompt = 'Reconcile the ledger balances, and turn wooden bowls';
  const { main } = await runClient(project, [prompt, prompt], {
    main: [call('Read', { file_path: project.at('src/a.ts') })],
  });
  includesNone(main[1].text, 'the ledger skill');
  includesAll(main[2].latest, 'the ledger skill', 'the tools:lathe skill');
});

test('a note from one worktree of a bare clone reaches the model in another, after the first is removed', async () => {
  const { tree, other, removeTree } = LAYOUTS['a bare clone']();
  tree.install('--user');
  await runClient(tree, '/remember Always indent with tabs');
  removeTree();
  const { main } = await runClient(other, 'Hello');
  includesAll(JSON.stringify(main[0]), 'indent with tabs');
});
