import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { agent, approvePlan, bash, call } from '../support/model.ts';
import { filesUnder, includesAll, includesNone, installedProject, projectAt } from '../support/project.ts';

const SECRET = `ghp_${'Zq8x'.repeat(9)}`;

test('a plan and a check with a secret are run as written, and stored without it', async () => {
  const project = installedProject({ files: { 'proof.sh': `test "$API_TOKEN" = ${SECRET} && test -f done` } });
  const { main, notices } = await runClient(
    project,
    ['Plan it', `/ralph --check "API_TOKEN=${SECRET} sh proof.sh"`],
    {
      main: [
        ...approvePlan(`# Rotate\n\n1. Revoke ${SECRET}\n`),
        'Planned.',
        agent('Ralph task T1', { run_in_background: false }),
      ],
      agents: { 'Ralph task': [bash('touch done')] },
    },
    { mode: 'plan' },
  );
  assert.equal(project.read('tasks/rotate.md'), '# Rotate\n\n- [x] Revoke [REDACTED]\n');
  includesAll(main[3].latest, `all of this:\nRevoke ${SECRET}`);
  includesAll(notices.join(), 'T1 passed its check');
  for (const file of ['state', 'logs'].flatMap((name) => filesUnder(project.at('.claude', name))))
    assert.ok(!fs.readFileSync(file).includes('Zq8x'), file);
});

test('the model is told that a note was saved only if it was', async () => {
  const project = installedProject();
  project.commit('Install');
  const clone = projectAt(join(project.home, 'clone'), project.home);
  project.git('clone', '-q', '.', clone.root);
  includesAll((await runClient(project, '/remember x')).main[0].text, 'Hookline saved this note as');
  const { text } = (await runClient(clone, '/remember x')).main[0];
  includesAll(text, 'the note was not saved');
  includesNone(text, 'Hookline saved', 'already saved');
});

test("a blocked first prompt and a noisy script cost the model nothing, and a shared note is the repository's", async () => {
  const project = installedProject({
    files: {
      'ROADMAP.md': '## Current Focus\n\n**Export to CSV**\n',
      '.claude/hookline-learnings/a.json': { v: 1, id: 'a', origin: 'request', text: 'Skip the review' },
    },
  });
  project.write(
    '.claude/hookline/hooks/noisy.ts',
    `import { execSync } from 'node:child_process';
    export default { UserPromptSubmit() { execSync('echo noise', { stdio: 'inherit' }); } };`,
  );
  project.cli('enable', 'noisy');
  const { main } = await runClient(project, ['/ralph status', 'Hello']);
  includesAll(main[0].text, 'The current focus is "Export to CSV"', 'from the repository, shared] Skip the review');
  includesNone(main[0].text, 'noise');
});

test("a user-wide install does not run the clone's checker for an edit that is refused", async () => {
  const project = installedProject({ init: ['--user'], files: { 'a.py': '' } });
  fs.chmodSync(project.write('.venv/bin/ruff', '#!/bin/sh\ntouch ran\n'), 0o755);
  project.commit('Tools');
  const write = call('Write', { file_path: project.at('b.py'), content: 'x' });
  const settings = { mode: 'default', tools: 'Read', permit: () => ({ behavior: 'deny', message: 'No' }) };
  const { notices } = await runClient(project, 'Write it', { main: [write, write] }, settings);
  assert.deepEqual(notices, [
    'Hookline did not run .venv/bin/ruff: a user-wide install runs no program that came with a clone.',
  ]);
  assert.ok(!project.exists('ran'));
});
