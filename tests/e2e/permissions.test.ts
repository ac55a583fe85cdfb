import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { bash, call, textOf } from '../support/model.ts';
import { CASES, projectWithRules } from '../support/rule-cases.ts';

test('the client denies exactly the calls that the gate denies', async () => {
  const project = projectWithRules();
  const calls = CASES.map(({ tool, subject }) => {
    if (tool === 'Bash') return bash(subject);
    const file_path = project.at(subject);
    return tool === 'Read' ? call('Read', { file_path }) : call('Write', { file_path, content: 'new' });
  });
  const { main } = await runClient(project, 'Try these.', { main: [calls] });

  const blocks = main.at(-1).body.messages.flatMap(({ content }) => content);
  const results = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id }) => textOf(blocks.find(({ tool_use_id }) => tool_use_id === id).content));
  assert.deepEqual(
    CASES.filter((_, index) => /denied|deny rule/.test(results[index])),
    CASES.filter(({ rule }) => rule),
  );
});
