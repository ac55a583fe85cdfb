import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { fiveTasks } from '../support/five-tasks.ts';
import { agent, approvePlan, bash, call, startModel } from '../support/model.ts';
import { includesAll, includesNone, installedProject } from '../support/project.ts';
import { pullable, writeHook } from '../support/ralph.ts';

const LIST = '- [ ] Write one\n- [ ] Write two\n- [ ] Write three (dependsOn: T2)\n';
const CHECK = '--check "! grep -H bug src/*"';
const write = (project, path, content) => call('Write', { file_path: project.at(path), content });
const everything = (requests) => requests.map(({ latest }) => latest).join('\n');

/** A manager that does just what Ralph's latest message says. */
function manager(run_in_background) {
  const tries = {};
  const reply = ({ latest }) => {
    const id = /Delegate task (T\d)/.exec(latest)?.[1];
    if (id) tries[id] = (tries[id] ?? 0) + 1;
    return id ? agent(`Ralph task ${id}. TRY-${id}-${tries[id]}`, { run_in_background }) : 'Waiting.';
  };
  return Array(30).fill(reply);
}

for (const background of [true, false]) {
  test(`a three-task run goes to its summary unattended, with ${background ? 'background' : 'foreground'} workers`, async () => {
    const project = installedProject({ files: { 'todo.md': LIST, 'src/0': '' } });
    const worker = (path, content) => [bash('sleep 0.3'), write(project, path, content)];
    const { main, notices } = await runClient(project, `/ralph todo.md ${CHECK}`, {
      main: [write(project, 'src/mine', 'x'), bash('echo x > src/mine'), ...manager(background)],
      agents: {
        'TRY-T1-1': worker('src/1', 'ok'),
        'TRY-T2-1': worker('src/2', 'a bug'),
        'TRY-T2-2': [bash('echo ok > src/2')],
        'TRY-T3-1': worker('src/3', 'ok'),
      },
    });
    for (const request of main.slice(1, 3))
      includesAll(request.latest, '[hookline] In a Ralph run only subagents change code');
    assert.deepEqual([project.exists('src/mine'), project.read('src/2')], [false, 'ok\n']);
    const reminded = main.find(({ latest }) => latest.includes('attempt 2 of 3'));
    includesAll(reminded.latest, 'src/2:a bug', '1/3 done');
    includesNone(reminded.latest, 'Delegate task');
    assert.equal(project.read('todo.md'), LIST.replaceAll('[ ]', '[x]'));
    includesAll(notices[0], 'Check after every task: ! grep -H bug src/*');
    includesAll(notices.at(-1), 'all tasks are done', '3/3 done (3 unverified), iteration 4/30');
  });
}

test('a run with --commit and parallel worktrees commits the completed tasks, and only those', async () => {
  const { project, prompt, script } = fiveTasks();
  const { notices, hooks, requests } = await runClient(project, prompt, script);
  includesAll(notices.join('\n'), 'T1 passed its check and is verified', 'T2 is done, unverified', 'T3 is sent back');
  includesAll(notices.at(-1), '3/5 done (1 unverified), 1 blocked, 1 held', 'Held for review: T3', 'Blocked: T4');
  assert.equal(
    project.git('log', '--format=%s', '-4').split('\n').sort().join(),
    'Add one,Add three,Install,Write notes',
  );
  assert.equal(project.git('diff', '--name-only', 'HEAD~3', 'HEAD'), 'notes\none\nthree\ntodo.md');
  assert.equal(project.git('status', '--short', '--', ':!.claude'), '?? mine');
  includesAll(requests.find(({ thread }) => thread === 'TRY-T1').text, 'Add one', 'RALPH: DONE');
  const stops = hooks.filter(({ hook_event }) => hook_event === 'Stop').map(({ stdout }) => stdout);
  includesNone(stops.join(), '"block"');
  assert.equal(project.git('worktree', 'list').split('\n').length, 1);
});

test('the morning after: the next start names a waiting task, and its answer reaches the next worker', async () => {
  const project = installedProject({ files: { 'todo.md': LIST, 'package.json': { scripts: { test: 'exit 1' } } } });
  const night = await runClient(project, '/ralph todo.md --branch night --time-limit 8h', {
    main: manager(false),
    agents: { 'TRY-T1': [write(project, 'one', 'x')], 'TRY-T2': [bash('npm test'), 'RALPH: QUESTION: Which port?'] },
  });
  includesAll(night.notices.join('\n'), 'or 480 minutes', 'committed on night', '`npm test` already fails');
  const start = await runClient(project, 'Good morning', { main: ['Hello.'] });
  includesAll(start.notices.join('\n'), 'Waiting for you: T2. Blocked: T3.', 'hookline.mjs ralph review');
  includesNone(start.notices.join('\n'), 'Unfinished work');
  const [{ tasks }] = JSON.parse(project.cli('ralph', 'review', '--json'));
  const tokens = Object.fromEntries(tasks.map(({ id, tokens }) => [id, tokens]));
  // Both workers had two turns of the model, and T3 had no worker.
  assert.ok(tokens.T2 > 0 && tokens.T1 === tokens.T2 && tokens.T3 === null, JSON.stringify(tokens));

  project.cli('ralph', 'answer', 'T2', 'Use port 8080');
  const { requests } = await runClient(project, '/ralph', {
    main: manager(false),
    agents: { 'TRY-T2': [write(project, 'two', '8080')], 'TRY-T3': [write(project, 'three', 'x')] },
  });
  includesAll(requests.find(({ thread }) => thread === 'TRY-T2').text, 'The user has decided: Use port 8080');
  assert.equal(project.git('log', '--format=%s', 'main..night'), 'Write three\nWrite two\nWrite one');
});

test('a --commit run in a repository with commit hooks goes on beside a user who edits, commits and pulls', async () => {
  const project = installedProject({ files: { 'todo.md': LIST, 'a.txt': '1\n2\n3\n4\n5\n', 'mine.txt': '' } });
  project.options({ 'ralph-loop': { commitMessage: 'feat: {title}' } });
  project.commit('Install');
  pullable(project, { 'mate.txt': 'x' });
  writeHook(project, 'commit-msg', 'grep -q ^feat: "$1"');
  writeHook(
    project,
    'pre-commit',
    'if git diff --cached --name-only | grep -x two; then echo X > two; git add two; fi',
  );
  /** The user acts while the model is thinking. */
  const after = (action, reply) => () => [action(), reply][1];
  const edit = call('Edit', { file_path: project.at('a.txt'), old_string: '1', new_string: 'task' });
  const usersCommit = () => [project.write('mine.txt', 'mine'), project.git('commit', '-m', 'feat: Mine', 'mine.txt')];
  const { notices } = await runClient(project, ['/ralph todo.md --commit', '/ralph', '/ralph'], {
    main: manager(false),
    agents: {
      'TRY-T1': [
        call('Read', { file_path: project.at('a.txt') }),
        edit,
        after(() => project.edit('a.txt', '5', 'mine'), 'RALPH: DONE'),
      ],
      'TRY-T2': [
        bash('echo x > two'),
        after(() => project.git('pull', '--no-rebase', '--no-verify', '--no-edit'), 'RALPH: DONE'),
      ],
      'TRY-T3': [write(project, 'three', 'x'), after(usersCommit, 'RALPH: DONE')],
    },
  });
  assert.equal(notices.filter((text) => text.includes('HEAD moved')).length, 2);
  includesAll(notices.at(-1), 'all tasks are done');
  const commits = project.git('log', '--reverse', '--format=%s', '--name-only', '--grep=^feat').split(/\n+/);
  assert.deepEqual(commits, [
    ...['feat: Write one', 'a.txt', 'todo.md'],
    ...['feat: Write two', 'todo.md', 'two'],
    ...['feat: Mine', 'mine.txt'],
    ...['feat: Write three', 'three', 'todo.md'],
  ]);
  assert.deepEqual([project.git('status', '--short'), project.read('mate.txt')], ['M a.txt', 'x']);
  includesAll(project.git('diff'), '-5\n+mine');
  assert.equal(project.read('two'), 'X\n');
});

test("what the user saves during a worker's build stays out of the task's commit", async () => {
  // The build script stands in for the user's editor.
  const scripts = { build: 'echo saved > mine.txt && echo x > built.txt' };
  const project = installedProject({ files: { 'todo.md': '- [ ] Build\n', 'package.json': { scripts } } });
  project.commit('Install');
  project.write('mine.txt', 'draft\n');
  const agents = { 'TRY-T1': [bash('npm run build'), 'RALPH: DONE'] };
  const { notices } = await runClient(project, '/ralph todo.md --commit --no-check', { main: manager(false), agents });
  includesAll(notices.at(-1), 'all tasks are done');
  assert.equal(project.git('show', '--name-only', '--format='), 'built.txt\ntodo.md');
  assert.deepEqual([project.git('status', '--short'), project.read('mine.txt')], ['?? mine.txt', 'saved\n']);
});

test('on a branch that the user switched to, /ralph is refused and does not reach the model', async () => {
  const project = installedProject({ files: { 'todo.md': LIST } });
  project.commit('Install');
  const switchAway = () => [project.git('switch', '-qc', 'other'), 'RALPH: DONE'][1];
  const agents = { 'TRY-T1': [write(project, 'one', 'x'), switchAway] };
  await runClient(project, '/ralph todo.md --commit', { main: manager(false), agents });

  const { main, hooks } = await runClient(project, '/ralph', { main: manager(false) }, { args: ['--continue'] });
  includesAll(JSON.stringify(hooks), 'Switch back');
  assert.deepEqual([main.length, project.git('log', '-1', '--format=%s')], [0, 'Install']);
});

test('after the user has stashed its work, /ralph has the model delegate the task again', async () => {
  const project = installedProject({ files: { 'todo.md': '- [ ] Write one\n', 'a.txt': 'old\n' } });
  project.commit('Install');
  const stash = () => [project.git('stash'), 'RALPH: DONE'][1];
  const { notices } = await runClient(project, ['/ralph todo.md --commit', '/ralph'], {
    main: manager(false),
    agents: {
      'TRY-T1-1': [bash('echo first > a.txt && echo x > new.txt'), stash],
      'TRY-T1-2': [bash('echo second > a.txt')],
    },
  });
  includesAll(notices.join('\n'), "some of T1's work has left the tree", 'all tasks are done');
  assert.equal(project.git('show', 'HEAD:a.txt'), 'second');
});

test("the user's edit is not the work of a worker that made no call", async () => {
  const project = installedProject({ files: { 'todo.md': LIST } });
  const { notices } = await runClient(project, '/ralph todo.md --commit --max-iterations=1', {
    main: manager(false),
    agents: { 'TRY-T1': [() => [project.write('mine', 'x'), 'RALPH: DONE'][1]] },
  });
  includesAll(notices.join(), 'T1 waits for your decision');
});

test('a worker hears of a late error before it is judged, and its fix is committed', async () => {
  const project = installedProject({ files: { 'todo.md': '- [ ] Write one\n', '.gitignore': 'go\n' } });
  const command = 'until test -f go; do sleep 0.1; done; ! grep -Hns bad a.x';
  project.options({ 'post-edit-diagnostics': { command, editSeconds: 0.5 } });
  project.commit('Install');
  const finish = () => [project.write('go', ''), 'RALPH: DONE'][1];
  const { requests } = await runClient(project, '/ralph todo.md --commit', {
    main: manager(false),
    agents: { 'TRY-T1': [write(project, 'a.x', 'bad'), finish, write(project, 'a.x', 'good')] },
  });
  includesAll(requests.filter(({ thread }) => thread === 'TRY-T1')[2].latest, 'a.x:1');
  assert.deepEqual([project.git('show', 'HEAD:a.x'), project.git('status', '--short')], ['good', '']);
});

test("workers that break the code and report success get the plan's rules, and commit nothing", async () => {
  const files = {
    'ROADMAP.md': '# Roadmap\n\n## Current Focus\n\n## Completed\n',
    'sum.js': 'exports.sum = 3;\n',
    'sum.test.js': "require('assert').equal(require('./sum').sum, 3);\n",
  };
  const project = installedProject({ files });
  project.commit('Install');
  const plan = '# Tidy\n\nNever change behaviour. Run `node --test sum.test.js` after each step.\n\n1. Tidy sum.js\n';
  const script = {
    main: [...approvePlan(plan), 'Please start Ralph.', ...manager(false)],
    agents: { 'TRY-T1': [bash('echo "exports.sum = 4;" > sum.js')] },
  };
  const { requests, notices } = await runClient(project, ['Plan it', '/ralph --commit'], script, { mode: 'plan' });
  includesAll(requests.find(({ thread }) => thread === 'TRY-T1').text, 'Never change behaviour');
  includesAll(notices.join('\n'), 'Check after every task: node --test sum.test.js', 'Blocked: T1');
  assert.deepEqual([project.git('log', '-1', '--format=%s'), project.read('sum.js')], ['Install', files['sum.js']]);
  includesAll(project.read('ROADMAP.md').split('## Completed')[0], 'Tidy');
});

test('the limit stops a run', async () => {
  const project = installedProject({ files: { 'todo.md': LIST } });
  const launch = agent('Ralph task T1. WORKER', { run_in_background: false });
  const { main, requests, notices } = await runClient(project, '/ralph todo.md --check false --max-iterations=2', {
    main: [launch, launch, launch],
    agents: { WORKER: [] },
  });
  includesAll(main[3].latest, 'has used its 2 iterations');
  assert.equal(requests.filter(({ thread }) => thread === 'WORKER').length, 2);
  includesAll(notices.at(-1), 'iteration limit');
});

test('a killed run resumes in a new session', async () => {
  const project = installedProject({ files: { 'todo.md': LIST, 'src/0': '' } });
  let client;
  const agents = Object.fromEntries(['T1', 'T2', 'T3'].map((id) => [`TRY-${id}`, [bash(`echo ok > src/${id}`)]]));
  const dying = { ...agents, 'TRY-T2': [() => void client.kill('SIGKILL')] };
  await runClient(
    project,
    `/ralph todo.md ${CHECK}`,
    { main: manager(false), agents: dying },
    { onStart: (child) => (client = child) },
  );
  assert.equal(project.read('todo.md'), LIST.replace('[ ]', '[x]'));

  const { main, notices } = await runClient(project, '/ralph', { main: manager(false), agents });
  includesAll(main[0].text, 'A Ralph run was interrupted', 'Delegate task T2');
  includesAll(notices.at(-1), '3/3 done');
});

test('a rate limit costs a worker no attempt, and /ralph resumes after one has ended the turn', async (t) => {
  const project = installedProject({ files: { 'todo.md': '- [ ] Write one\n' } });
  const model = await startModel({ main: manager(false), agents: { 'TRY-T1': [bash('echo 1 > one')] } });
  let calls = 0;
  const limiter = createServer((incoming, response) => {
    // The first call launches the worker. The second is the worker's, and the third the main thread's again.
    const isRefused = incoming.method === 'POST' && [2, 3].includes(++calls);
    if (isRefused) return response.writeHead(429, { 'x-should-retry': 'false' }).end('{}');
    const { method, headers, url } = incoming;
    incoming.pipe(
      request(model.url + url, { method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  }).listen(0, '127.0.0.1');
  t.after(() => [limiter.close(), model.close()]);
  await once(limiter, 'listening');
  const env = { ANTHROPIC_BASE_URL: `http://127.0.0.1:${limiter.address().port}` };
  const { notices } = await runClient(project, ['/ralph todo.md', '/ralph'], {}, { env });
  includesAll(notices.join('\n'), 'an API error (429) ended the worker on T1', 'Ralph resumed', 'all tasks are done');
  includesNone(notices.join('\n'), 'failed attempt');
});

test('after EnterWorktree the check runs where the work is', async () => {
  const project = installedProject({ files: { 'todo.md': '- [ ] Write one\n' } });
  const script = {
    main: [call('EnterWorktree', { name: 'feature' }), ...manager(false)],
    agents: { 'TRY-T1': [bash('echo 1 > one')] },
  };
  const { notices } = await runClient(project, '/ralph todo.md --check "test -f one"', script);
  includesAll(notices.join('\n'), 'T1 passed its check', `tree is ${project.at('.claude/worktrees/feature')}`);
  assert.ok(!project.exists('one'));
});

const PLAN = '# Add a greeting\n\n1. Write hello.py\n';
const planning = (project) => [...approvePlan(PLAN), write(project, 'hello.py', 'x'), 'Please start Ralph.'];

test('the plan gate is mentioned by init, denies once enabled, and is lifted by /ralph stop', async () => {
  const project = installedProject();
  includesAll(project.cli('init'), 'enable plan-to-ralph-enforcer');
  project.cli('enable', 'plan-to-ralph-enforcer');
  const script = { main: [...planning(project), write(project, 'hello.py', 'free')] };
  const { main } = await runClient(project, ['Plan a greeting', '/ralph stop', 'Do it yourself'], script, {
    mode: 'plan',
  });
  includesAll(main[3].latest, 'type /ralph to start', '/ralph stop to lift');
  assert.equal(project.read('hello.py'), 'free');
});

test('/ralph takes the plan just approved', async () => {
  const project = installedProject();
  project.cli('enable', 'plan-to-ralph-enforcer');
  const script = {
    main: [...planning(project), ...manager(false)],
    agents: { 'TRY-T1': [write(project, 'hello.py', 'by a worker')] },
  };
  await runClient(project, ['Plan a greeting', '/ralph --check "test -f hello.py"'], script, { mode: 'plan' });
  assert.deepEqual(
    [project.read('tasks/add-a-greeting.md'), project.read('hello.py')],
    ['# Add a greeting\n\n- [x] Write hello.py\n', 'by a worker'],
  );
});

for (const background of [true, false]) {
  test(`the chain is driven through all three ${background ? 'background' : 'foreground'} agents, each report intact`, async () => {
    const stages = ['content-creator', 'content-auditor', 'content-reviewer'];
    const files = Object.fromEntries(
      stages.map((name) => [`.claude/agents/${name}.md`, `---\nname: ${name}\ndescription: ${name}\n---\nWork.`]),
    );
    const project = installedProject({ files });
    const run = (subagent_type) => agent(`AS-${subagent_type}`, { subagent_type, run_in_background: background });
    const obey = ({ latest }) =>
      /Now run the (\S+) agent/.test(latest) ? run(/Now run the (\S+) agent/.exec(latest)[1]) : 'Done.';
    const { main, requests, hooks } = await runClient(project, 'Write a post', {
      main: [run(stages[0]), ...Array(20).fill(obey)],
      agents: Object.fromEntries(
        stages.map((name) => [`AS-${name}`, [bash('sleep 0.3'), `The report of ${name}. No warnings.`]]),
      ),
    });
    includesAll(everything(main), ...stages.map((name) => `The report of ${name}.`));
    assert.deepEqual(
      requests.filter(({ thread }) => thread.startsWith('AS-')).map(({ thread }) => thread),
      stages.flatMap((name) => [`AS-${name}`, `AS-${name}`]),
    );
    includesAll(hooks.findLast(({ hook_event }) => hook_event === 'Stop').stdout, 'All three stages are complete');
  });
}

test('after a compaction in mid-run, the model is told of the run, its progress and the retry', async () => {
  const project = installedProject({ files: { 'todo.md': LIST } });
  const fillsContext = Object.assign([bash('true')], { inputTokens: 990_000 });
  const { main, messages } = await runClient(project, '/ralph todo.md --check "echo broken; false"', {
    main: [agent('Ralph task T1. WORKER', { run_in_background: false }), bash('true'), fillsContext],
    agents: { WORKER: [] },
  });
  assert.ok(messages.some(({ subtype }) => subtype === 'compact_boundary'));
  includesAll(
    main[3].text.slice(main[3].text.lastIndexOf('You are managing')),
    'Delegate task T1',
    '0/3 done',
    'attempt 2 of 3',
    'broken',
  );
});
