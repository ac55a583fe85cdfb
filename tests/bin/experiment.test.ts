import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { restore, saveDiff, takeSnapshot } from '../../bin/support/experiment/checkout.ts';
import { requireChecksOutOfSight, requireSameAsBefore } from '../../bin/support/experiment/fairness.ts';
import { lanesFrom } from '../../bin/support/experiment/lane-flags.ts';
import { layOver } from '../../bin/support/experiment/mirror.ts';
import { scheduleOf } from '../../bin/support/experiment/schedule.ts';
import { hideSecrets, withSecrets } from '../../bin/support/experiment/secrets.ts';
import { readTasks, withCheck } from '../../bin/support/experiment/tasks.ts';
import { includesNone, makeProject, tempFolder } from '../support/project.ts';

const lane = ['a=opus', 'b=opus'];

test('a mistake in the flags of a lane is named, without its value', () => {
  for (const [flags, message] of [
    [{ lane: ['a=opus'] }, /two or more lanes/],
    [{ lane: ['plain=opus'], compareHookline: 'opus' }, /a name of its own/],
    [{ lane, env: ['KEY=hush'] }, /^Error: --env needs a lane \(a, b\), then "=", then its value.$/],
    [{ lane, env: ['a=KEY'] }, /LANE=NAME=VALUE/],
    [{ lane, remove: ['a=docs/../../x'] }, /inside the project/],
    [{ lane, files: ['a=no/such/file'] }, /does not exist/],
    [{ lane, args: ['a=--allowedTools Bash(ls)'] }, /Quote/],
    [{ lane, args: ['a=--append-system-prompt Stop; think'] }, /Quote/],
  ])
    assert.throws(() => lanesFrom(flags), message);
});

test("a lane's secrets reach its client, and not its manifest", () => {
  const dir = tempFolder();
  const env = ['a=MAX_THINKING_TOKENS=0', 'a=GATE=opensesame=', 'a=DB_PASSWORD=481516'];
  const args = [`a=--effort low --append-system-prompt 'Be "brief"' --settings '{"env":{"API_TOKEN":"q8Zr3LmN5x7T"}}'`];
  const [request] = lanesFrom({ lane, env, args });
  const shown = hideSecrets(dir, 'a', request);
  includesNone(JSON.stringify(shown), 'opensesame', '481516', 'q8Zr3LmN5x7T');
  assert.equal(shown.env.MAX_THINKING_TOKENS, '0');
  assert.deepEqual(shown.args.slice(0, 4), ['--effort', 'low', '--append-system-prompt', 'Be "brief"']);
  assert.deepEqual(withSecrets(dir, { ...request, ...shown }), request);
  assert.equal(statSync(`${dir}/.lanes/a.json`).mode & 0o777, 0o600);
  assert.throws(() => withSecrets(tempFolder(), { ...request, ...shown }), /masks a value of a/);
});

test('each lane has each place equally often, for every task and in every round', () => {
  const trials = scheduleOf(['a', 'b', 'c'], ['x', 'y', 'z'], 3);
  for (const key of ['task', 'repeat']) {
    assert.equal(new Set(trials.map((trial, n) => `${trial[key]} ${trial.lane} ${n % 3}`)).size, 27);
  }
});

test('a check runs as people save it, and a task that cannot be judged is refused', async () => {
  const script = '#!/usr/bin/env bash\n[[ $BASH_SOURCE == "$0" && -f "$(dirname "$0")/prompt.md" ]] && echo found\n';
  const project = makeProject({
    files: {
      'tasks/fix dates/prompt.md': '\ufeffFix it.',
      'tasks/fix dates/check.sh': `\ufeff${script.replaceAll('\n', '\r\n')}`,
      'tasks/héllo/prompt.md': 'Greet.',
      'tasks/héllo/check.sh': script,
      'tasks/.DS_Store': '',
      'tasks/README.md': 'Our tasks.',
      'tasks/other/prompt.md': 'Do it.',
    },
  });
  assert.throws(() => readTasks(project.at('tasks')), /other has no check.sh/);
  assert.throws(() => readTasks(project.at('tasks/other')), /has no tasks/);
  const tasks = readTasks(project.at('tasks'), 'make test');
  assert.equal(tasks[2].check, 'make test');
  for (const task of tasks.slice(0, 2)) {
    assert.equal(await withCheck(task, async (check) => String(execSync(check, { cwd: project.root }))), 'found\n');
    assert.deepEqual(readdirSync(task.folder).sort(), ['check.sh', 'prompt.md']);
  }
  project.write('tasks/other/check.sh', '#!/usr/bin/env no-such-shell\ntrue');
  assert.throws(() => readTasks(project.at('tasks')), /no-such-shell, which does not start here/);

  const dir = tempFolder();
  project.git('clone', '-q', '.', `${dir}/a`);
  await assert.rejects(requireChecksOutOfSight({ dir, lanes: [{ name: 'a' }], tasks }), /could read its check/);
});

test('tasks can be added to an experiment, but not changed once they have a result', () => {
  const lab = makeProject({ git: false, files: { 'manifest.json': { assignments: { a: 'opus' } } } });
  const start = (...tasks) => requireSameAsBefore({ dir: lab.root, args: [], tasks });
  start({ name: 'x', prompt: '1' }, { name: 'y', prompt: '1' });
  lab.write('runs/a/x/1/result.json', { v: 1, task_name: 'x' });
  start({ name: 'x', prompt: '1' }, { name: 'y', prompt: '2' }, { name: 'z', prompt: '1' });
  assert.throws(() => start({ name: 'x', prompt: '2' }), /another version of the task x/);
  assert.throws(() => start({ prompt: '1' }), /another prompt/);
  lab.edit('manifest.json', 'opus', 'haiku');
  assert.throws(() => start({ name: 'x', prompt: '1' }), /another version of the lane a/);
});

test('what was ignored before a run is in no diff, and comes back as it was', async () => {
  const ignored = {
    'deps/a/index.js': 'old',
    'deps/b.js': 'b',
    'src/.env': 'A=1',
    '.claude/settings.local.json': '{}',
  };
  const project = makeProject({
    files: { '.gitignore': 'deps\n.env\n.claude\n*.log\n', 'main.js': '1\n', ...ignored },
  });
  mkdirSync(project.at('tmp/empty'), { recursive: true });
  symlinkSync('a/index.js', project.at('deps/link'));
  const [base, copy, outside] = [project.git('rev-parse', 'HEAD'), tempFolder(), tempFolder()];
  const before = await takeSnapshot(project.root, copy);
  const run = (script) => execSync(script, { cwd: project.root, env: project.env });

  for (const [script, changed] of [
    [
      'echo 2 > main.js; git commit -qam Answer; printf new > deps/a/index.js; touch deps/c src/new.js x.log',
      'main.js,src/new.js',
    ],
    [`rm -r .gitignore deps/a deps/link; ln -s ${outside} deps/a`, '.gitignore'],
    ['git clean -qfdx', ''],
    ['mkdir .cache pkg; echo "*" > .cache/.gitignore; touch .cache/x pkg/y.log', ''],
  ]) {
    run(script);
    await saveDiff(project.root, base, before, `${copy}.diff`);
    assert.equal((project.read(`${copy}.diff`).match(/(?<=^diff --git a\/)\S+/gm) ?? []).join(), changed);
    await restore(project.root, base, before, copy);
    assert.deepEqual(Object.keys(ignored).map(project.read), Object.values(ignored));
    assert.equal(readlinkSync(project.at('deps/link')), 'a/index.js');
    assert.deepEqual(
      ['deps/c', '.cache', 'pkg', 'x.log', 'src/new.js', `${outside}/index.js`].filter(project.exists),
      [],
    );
    assert.ok(project.exists('tmp/empty'));
    includesNone(project.git('log', '--all', '--reflog'), 'Answer');
  }
});

test("a run's branches, stash and git settings do not reach the next run", async () => {
  const project = makeProject({ files: { 'main.js': '1\n' } });
  const [base, copy] = [project.git('rev-parse', 'HEAD'), tempFolder()];
  const before = await takeSnapshot(project.root, copy);
  const script = 'git switch -qc mine; echo 2 > main.js; git stash -q; git config run.was here';
  execSync(script, { cwd: project.root, env: project.env });
  await restore(project.root, base, before, copy);
  assert.equal(project.git('for-each-ref', '--format=%(HEAD)%(refname)'), '*refs/heads/main');
  includesNone(project.read('.git/config'), 'here');
});

test('a run that an earlier version left unfinished is cleared away, and the ignored files come back', async () => {
  const project = makeProject({ files: { '.gitignore': 'dep*\n*.log\n', 'main.js': '1\n', 'deps [1]/a': 'old' } });
  const [base, copy] = [project.git('rev-parse', 'HEAD'), tempFolder()];
  project.write(`${copy}/deps [1]/a`, 'old');
  for (const path of ['main.js', 'new.js', 'x.log', 'deps [1]/a', 'deps2/uncopied']) project.write(path, 'spoilt');
  await restore(project.root, base, { ignored: ['deps [1]/', 'deps2/'] }, copy);
  assert.deepEqual(['main.js', 'deps [1]/a'].map(project.read), ['1\n', 'old']);
  assert.deepEqual(['new.js', 'x.log', 'deps2/uncopied'].filter(project.exists), ['deps2/uncopied']);
});

test("a file laid over a link replaces the link, and leaves the link's target alone", () => {
  const project = makeProject({
    git: false,
    files: { 'AGENTS.md': 'theirs', '../over/CLAUDE.md': 'mine', '../over/a/b': '', '../over/.DS_Store': '' },
  });
  symlinkSync('AGENTS.md', project.at('CLAUDE.md'));
  assert.deepEqual(layOver(project.at('../over'), project.root).sort(), ['CLAUDE.md', 'a/b']);
  assert.deepEqual(['AGENTS.md', 'CLAUDE.md'].map(project.read), ['theirs', 'mine']);
});

for (const setting of ['diff.noprefix=true', 'diff.context=0']) {
  test(`a run's diff applies under ${setting}`, async () => {
    const project = makeProject({ files: { 'src/a.txt': '1\n2\n3\n' } });
    const [base, copy] = [project.git('rev-parse', 'HEAD'), tempFolder()];
    project.git('config', ...setting.split('='));
    const before = await takeSnapshot(project.root, copy);
    project.write('src/a.txt', '1\ntwo\n3\n');
    await saveDiff(project.root, base, before, `${copy}.diff`);
    await restore(project.root, base, before, copy);
    project.git('apply', `${copy}.diff`);
    assert.equal(project.read('src/a.txt'), '1\ntwo\n3\n');
  });
}
