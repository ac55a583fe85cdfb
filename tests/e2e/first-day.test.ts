/** Follows docs/guides/first-day.md block by block: `sh` in a shell, `text` in the real client, `diff` in an editor. */
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { agent, bash, call } from '../support/model.ts';
import { CLI, includesAll, makeProject, projectAt, REPO } from '../support/project.ts';

const page = readFileSync(join(REPO, 'docs/guides/first-day.md'), 'utf8');

/** Stands in for `npx … hookline`, which package.test.ts runs for real. */
const NPX = 'npx() { while [ "$1" != hookline ]; do shift; done; shift; node "$CLI" "$@"; }';

/** Does what the guide's next code block says. */
function reader() {
  const blocks = [...page.matchAll(/^```(\w+)\n([\s\S]*?)\n```$/gm)];
  const parent = makeProject({ git: false });
  const project = projectAt(parent.at('first-day'), parent.home);
  const next = (expected) => {
    const [, language, body] = blocks.shift();
    assert.equal(language, expected, body);
    return body;
  };
  return {
    project,
    blocks,
    shell: () =>
      execSync(['set -e', NPX, page.match(/^alias .*/m), next('sh')].join('\n'), {
        cwd: project.exists('.') ? project.root : parent.root,
        env: { ...project.env, CLI },
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    type: (script) => runClient(project, next('text').split('\n'), script),
    edit() {
      const [from, to] = next('diff').split('\n');
      project.edit(page.match(/Open `(.+?)`/)[1], from.slice(2), to.slice(2));
    },
  };
}

/** The model's replies that add a function to greet.js, test it, and run the tests. */
const addFunction = (project, name) => [
  bash(`echo 'exports.${name} = (name) => name;' >> greet.js`),
  call('Write', {
    file_path: project.at(`${name}.test.js`),
    content: `require('node:test')('${name}', () => require('node:assert').equal(require('./greet.js').${name}('Ada'), 'Ada'));\n`,
  }),
  bash('node --test'),
];

function delegate({ latest }) {
  const id = /Delegate task (T\d)/.exec(latest)?.[1];
  return id ? agent(`Ralph task ${id}. WORKER-${id}`) : 'Waiting.';
}

test('the first-day guide works as it is written', async () => {
  const { project, blocks, shell, type, edit } = reader();
  shell();

  const compacted = await type({ main: addFunction(project, 'greet') });
  const afterCompaction = compacted.hooks.find(({ hook_name }) => hook_name === 'SessionStart:compact');
  includesAll(afterCompaction.stdout, 'Write greet.js');
  includesAll(shell(), 'Write greet.js', 'greet.test.js', 'node --test');

  includesAll((await type()).notices.join(), 'Remembered');
  includesAll(shell(), 'one-line comment');

  shell();
  const run = await type({
    main: Array(20).fill(delegate),
    agents: {
      'WORKER-T1': addFunction(project, 'shout'),
      'WORKER-T2': addFunction(project, 'farewell'),
      'WORKER-T3': [call('Write', { file_path: project.at('README.md'), content: 'greet, shout and farewell\n' })],
    },
  });
  includesAll(run.main[0].text, 'one-line comment');
  includesAll(run.requests.find(({ thread }) => thread === 'WORKER-T1').text, 'one-line comment');
  includesAll(run.notices.at(-1), '3/3 done (1 unverified)');
  includesAll(shell(), 'unverified', 'Add shout', 'Add farewell', 'Describe the functions');
  assert.equal(project.git('rev-list', '--count', 'HEAD'), '5');

  edit();
  includesAll((await type()).notices.join(), 'Noted');
  includesAll(shell(), '`Noted', 'Keep commits small', 'Write greet.js');
  assert.deepEqual(blocks, []);
});
