/** One folder, with sessions in several pid namespaces. */
import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { describe, test } from 'node:test';
import { appendStress } from '../support/append-stress.ts';
import { IN_CONTAINER, lacksNamespaces, runClient } from '../support/client.ts';
import { agent, bash, call } from '../support/model.ts';
import { includesAll, includesNone, installedProject, makeProject } from '../support/project.ts';

const LIST = '- [ ] Write one\n- [ ] Write two\n';
const write = (project, path) => call('Write', { file_path: project.at(path), content: 'x' });
const delegate = ({ latest }) => {
  const id = /Delegate task (T\d)/.exec(latest)?.[1];
  return id ? agent(`Ralph task ${id}. WORKER-${id}`, { run_in_background: false }) : 'Waiting.';
};
const sessionsOf = (project) => JSON.parse(project.cli('sessions', '--json'));

describe('with pid namespaces', { skip: lacksNamespaces }, () => {
  test('parallel appends lose nothing, though writers have the same pid', async () => {
    const wrapperOf = (writer) => (writer % 3 ? IN_CONTAINER : []);
    const file = makeProject({ git: false }).at('data/log.jsonl');
    assert.deepEqual(await appendStress(file, { writers: 9, entries: 60, killed: 0, wrapperOf }), {
      acknowledged: 540,
      killed: 0,
    });
  });

  for (const isInContainer of [false, true]) {
    const [owner, other] = isInContainer ? ['a container', 'the host'] : ['the host', 'a container'];
    test(`a session in ${other} leaves alone a Ralph run in ${owner}`, async () => {
      const project = installedProject({ files: { 'todo.md': LIST } });
      let visit;
      // The other session runs while the first worker waits for leave to run a command.
      async function permit() {
        const prompts = ['/ralph', '/ralph todo.md', 'Say hello'];
        visit ??= await runClient(project, prompts, { main: [bash('echo hello')] }, { isInContainer: !isInContainer });
      }
      const agents = { 'WORKER-T1': [bash('touch one && node -e 0')], 'WORKER-T2': [write(project, 'two')] };
      const settings = { isInContainer, permit, tools: 'Read,Write,Agent' };
      const run = await runClient(
        project,
        '/ralph todo.md --commit',
        { main: Array(9).fill(delegate), agents },
        settings,
      );

      includesAll(JSON.stringify(visit.messages), 'belongs to another live session', 'Another live session is running');
      includesAll(visit.main[0].text, 'other live', 'in another container');
      includesNone(visit.notices.join(), 'interrupted');
      includesAll(run.notices.at(-1), 'all tasks are done');
      assert.equal(project.git('log', '--format=%s', '-2'), 'Write two\nWrite one');
      assert.deepEqual(
        sessionsOf(project).map(({ state }) => state),
        ['ended', 'ended'],
      );
    });
  }

  test('the work of a killed container is offered once it has been quiet for an hour, and is not logged as killed', async () => {
    const project = installedProject();
    let client;
    const kill = () => [client.kill('SIGKILL'), 'Never read.'][1];
    const script = { main: [write(project, 'half.ts'), bash('sleep 1'), kill] };
    const onStart = (child) => (client = child);
    await runClient(project, 'Build the invoice export', script, { isInContainer: true, onStart }).catch(() => {});
    const [{ id }] = sessionsOf(project);
    const { transcript_path } = JSON.parse(project.read(`.claude/state/hookline/sessions/${id}.json`));
    const before = new Date(Date.now() - 2 * 3_600_000);
    utimesSync(transcript_path, before, before);

    const { main } = await runClient(project, 'Hello', { main: ['Hello.'] });
    includesAll(main[0].text, 'Unfinished work', 'Build the invoice export');
    includesNone(project.read(`.claude/logs/session_${id}.jsonl`), 'killed');
    assert.equal(sessionsOf(project).find((session) => session.id === id).state, 'unseen');
    assert.equal(project.cli('status', '--line').trim(), '');
  });
});
