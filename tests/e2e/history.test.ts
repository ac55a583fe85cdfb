import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { bash } from '../support/model.ts';
import { filesUnder, includesAll, includesNone, installedProject, makeProject, projectAt } from '../support/project.ts';

test('the model finds a fact from before a compaction, and one from a session whose transcript is gone', async () => {
  const project = installedProject();
  const first = await runClient(project, 'Which port does the ferry service use?', { main: ['It listens on 48213.'] });
  includesNone(first.main[0].text, 'hookline history');
  rmSync(join(project.home, '.claude', 'projects'), { recursive: true });

  const { main } = await runClient(project, ['Name the release', 'Thanks', '/compact', 'Look them up'], {
    main: [
      'The release is called Marzipan.',
      'You are welcome.',
      bash('hookline history "what is the release called?"'),
      bash('hookline history "ferry port"'),
    ],
  });
  includesAll(main[0].text, 'in an earlier session, search for it: hookline history');
  includesAll(main[2].text, 'before this compaction');
  includesNone(main[2].text, 'Marzipan', '48213');
  includesAll(main[3].latest, 'model: The release is called Marzipan.');
  includesAll(main[4].latest, first.id, 'model: It listens on 48213.');
});

test('forgetting a session erases it from a fork that the client made, and the fork keeps its own work', async () => {
  const project = installedProject();
  const parent = await runClient(project, 'About the quokka');
  const fork = await runClient(project, 'About the numbat', {}, { args: ['--resume', parent.id, '--fork-session'] });
  project.cli('forget', '--session', parent.id);
  await runClient(project, 'Go on', {}, { args: ['--resume', fork.id] });
  const files = ['logs', 'state'].flatMap((folder) => filesUnder(project.at('.claude', folder)));
  for (const file of files) includesNone(project.read(file), 'quokka');
  includesAll(project.cli('handoff', 'show', fork.id), 'numbat');
});

test("import finds a long path's and its worktree's transcripts, and a fork does not bring back what was forgotten", async () => {
  const project = makeProject({ path: `${'long-'.repeat(40)}/app` });
  project.git('worktree', 'add', '-q', '../side');
  const first = await runClient(project, 'About the quokka');
  await runClient(projectAt(project.at('../side'), project.home), 'About the wombat');
  for (const name of readdirSync(join(project.home, '.claude', 'projects'))) assert.match(name, /^.{200}-\w+$/);
  includesAll(project.cli('import'), 'Archived 2 sessions');

  project.cli('forget', '--session', first.id);
  await runClient(project, 'About the numbat', {}, { args: ['--resume', first.id, '--fork-session'] });
  project.cli('import');
  const shown = project.cli('history', 'quokka wombat numbat');
  includesAll(shown, 'wombat', 'numbat');
  includesNone(shown, 'quokka');
});
