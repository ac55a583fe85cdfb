import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { agent, approvePlan, bash, call } from '../support/model.ts';
import { filesUnder, includesAll, includesNone, installedProject } from '../support/project.ts';

/** The logs and state files that hold `text`, databases included. */
const filesHolding = (project, text) =>
  ['state', 'logs']
    .flatMap((name) => filesUnder(project.at('.claude', name)))
    .filter((file) => readFileSync(file).includes(text));

test('a value from .env, the environment or the prompt is stored nowhere, though it has no label', async () => {
  const [inFile, inEnvironment, inPrompt] = ['Zq8x-file-41', 'Zq8x-env-52', 'Zq8x-prompt-63'];
  const project = installedProject({
    files: {
      '.gitignore': '.env\n',
      '.env': `\ufeffexport DB_PASSWORD="${inFile}"\r\n`,
      'package.json': { scripts: { test: 'sh test.sh' } },
      'test.sh': `echo "Error: refused $(cut -d '"' -f 2 .env) and $DEPLOY_TOKEN"; exit 1`,
    },
  });
  const { id, main } = await runClient(
    project,
    [`Fix the login. The password is ${inPrompt}`, '/compact', 'Go on'],
    { main: [bash('npm test'), bash(`echo ${inPrompt} ${inFile}`), `It refuses ${inEnvironment}.`] },
    { env: { DEPLOY_TOKEN: inEnvironment } },
  );
  includesAll(main[1].latest, `refused ${inFile} and ${inEnvironment}`);
  includesAll(project.cli('handoff', 'show', id), 'refused [REDACTED] and [REDACTED]');
  includesAll(project.cli('history', 'refuses'), 'It refuses [REDACTED].');
  includesAll(project.cli('log', id), 'echo [REDACTED] [REDACTED]');
  assert.deepEqual(filesHolding(project, 'Zq8x'), []);
});

for (const [how, settings] of Object.entries({
  '--no-session-persistence': { args: ['--no-session-persistence'] },
  CLAUDE_CODE_SKIP_PROMPT_HISTORY: { env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1' } },
})) {
  test(`under ${how}, no text of the session is kept`, async () => {
    const project = installedProject({ files: { 'ROADMAP.md': '## Current Focus\n\n**Old goal**\n\n## Planned\n' } });
    const { id, requests } = await runClient(
      project,
      ['Plan the quokka', '/compact', 'More of the quokka'],
      {
        main: [
          ...approvePlan('# Feed the quokka\n\n1. Find the quokka\n'),
          call('TaskCreate', { subject: 'Find the quokka', description: 'Look' }),
          bash('echo quokka'),
          bash('ls quokka'),
          agent('WORKER: count the quokka', { run_in_background: false }),
          'The quokka is fed.',
        ],
        agents: { WORKER: ['One quokka.'] },
        summary: 'Fed.\n## Durable lessons\n- convention: The quokka eats leaves from the feeder in src/feed.ts\n',
      },
      { mode: 'plan', tools: 'Bash,Agent,TaskCreate', ...settings },
    );
    includesAll(requests.find(({ thread }) => thread === 'summary').text, 'One quokka.');
    assert.deepEqual(filesHolding(project, 'quokka'), []);
    includesNone(project.read('ROADMAP.md'), 'quokka');
    const shellCalls = project.log(id).filter(({ tool_name }) => tool_name === 'Bash');
    assert.deepEqual(
      shellCalls.map(({ ok }) => ok),
      [true, false],
    );
  });
}
