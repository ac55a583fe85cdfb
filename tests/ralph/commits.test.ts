/** What a task's commit holds, and what the user is told of the rest. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { includesAll, includesNone, projectAt } from '../support/project.ts';
import { committedFiles, ralphIn, SKIPPED, TEST, writeHook } from '../support/ralph.ts';

const NEW_GIT_PATH = [process.env.HOOKLINE_TEST_NEW_GIT ?? [], process.env.PATH].flat().join(delimiter);
const LIST = '- [ ] One\n- [ ] Two\n';

test("in a subfolder of a repository, a commit holds the worker's changes elsewhere, and nobody else's", async () => {
  const files = { 'todo.md': LIST, '../lib/a': 'old\n', '../lib/b': 'old\n' };
  const { project, say, launch } = ralphIn(files, { git: false, path: 'repo/app' });
  const repository = projectAt(project.at('..'), project.home);
  repository.git('init', '-q');
  repository.commit('Start');
  await say('/ralph todo.md --commit --check "grep -q new ../lib/a"');
  const worker = await launch('T1');
  await worker.write('../lib/a', 'new\n');
  await worker.bash('make', () => repository.write('made', 'x'));
  repository.write('lib/b', 'by another session\n');
  includesAll(await worker.end(), 'T1 passed its check', 'Committed as');
  assert.equal(repository.git('show', '--name-only', '--format='), 'app/todo.md\nlib/a\nmade');
  assert.equal(repository.git('status', '--short', '--', ':!app/.claude'), 'M lib/b');
});

test('what a check wrote is named when a commit lacks it', async () => {
  const { say, attempt } = ralphIn({ 'todo.md': LIST, 'go.sum': '' });
  await say('/ralph todo.md --commit --check "echo 1 >> app.lock; echo 1 >> go.sum"');
  includesAll(await attempt('T1', { one: 'x' }), 'It lacks what a check or someone else wrote to app.lock, go.sum');
});

test('uncommitted work that a worker discards or overwrites is saved as a patch', async () => {
  const { project, say, send, attempt, stored } = ralphIn({ 'todo.md': LIST, code: '1\n2\n3\n', notes: '1\n' });
  project.write('notes', '1\nmy note\n');
  project.write('code', '1\n2\nmine\n');
  await say('/ralph todo.md --commit');
  includesNone(await attempt('T1', { code: 'one\n2\nmine\n' }), 'discarded');
  includesAll(await attempt('T2', { code: 'two\n2\n3\n', notes: '1\ntask\n' }), 'uncommitted work in code, notes');
  const { patch } = stored().tasks[1].discarded;
  includesAll((await send('Stop')).notice, patch);
  includesAll(project.read(patch), '-3\n+mine', '+my note');
});

test("going to the list's branch does not overwrite an ignored file", async () => {
  const { project, say } = ralphIn({ 'prd.json': { branchName: 'x', userStories: [{ title: 'One', passes: false }] } });
  project.git('switch', '-qc', 'x');
  project.write('.env', 'tracked there');
  project.commit('Add settings');
  project.git('switch', '-q', 'main');
  project.write('.git/info/exclude', '.env\n');
  project.write('.env', 'mine');
  includesAll((await say('/ralph prd.json --commit')).block, 'did not start', '.env');
  assert.equal(project.read('.env'), 'mine');
});

async function started(files, prepare = (_project) => {}) {
  const ralph = ralphIn({ 'todo.md': LIST, ...files });
  prepare(ralph.project);
  await ralph.say('/ralph todo.md --commit');
  /** One attempt at T1 that runs a command. */
  async function command(action, report = undefined) {
    const worker = await ralph.launch('T1');
    await worker.bash('./do', action);
    return worker.end(report);
  }
  return { ...ralph, command };
}

const subjects = (project) => project.git('log', '--format=%s');

test("what a worker's MCP tool writes is the task's", async () => {
  const { project, launch } = await started({});
  const worker = await launch('T1');
  await worker.use('mcp__files__write', {}, () => project.write('one', 'x'));
  project.write('mine', 'x');
  await worker.end();
  assert.deepEqual(committedFiles(project), ['one', 'todo.md']);
});

test('a file that a later attempt had git ignore is not committed', async () => {
  const { project, attempt } = await started({ '.gitignore': '' });
  await attempt('T1', { 'build/out': 'x' }, 'RALPH: NOT DONE');
  await attempt('T1', { '.gitignore': 'build/\n' });
  assert.deepEqual(committedFiles(project), ['.gitignore', 'todo.md']);
});

const FORMAT = 'for f in $(git diff --cached --name-only); do sed -i s/task/TASK/ $f; git add $f; done';
const withUsersLine = () => started({ a: '1\n2\n', b: '1\n' }, (project) => project.write('a', '1\n2\nmine\n'));

test("a hook that formats and stages a whole file commits none of the user's lines in it", async () => {
  const { project, attempt } = await withUsersLine();
  writeHook(project, 'pre-commit', FORMAT);
  await attempt('T1', { a: 'task\n2\nmine\n' });
  assert.deepEqual([project.git('show', 'HEAD:a'), project.read('a')], ['TASK\n2', 'TASK\n2\nmine\n']);
});

for (const [kind, hook, written] of [
  ['stages everything', 'git add -u; echo more >> a', { b: 'task\n' }],
  ['works in the checkout itself', `cd "$HOME/checkout"; ${FORMAT}`, { a: 'task\n2\nmine\n' }],
]) {
  test(`a hook that ${kind} does not get the user's line committed or staged`, async () => {
    const { project, attempt } = await withUsersLine();
    symlinkSync(project.root, `${project.home}/checkout`);
    writeHook(project, 'pre-commit', hook);
    includesAll(await attempt('T1', written), 'a commit hook staged a');
    assert.deepEqual([subjects(project), project.git('diff', '--cached')], ['Start', '']);
  });
}

test('a hook that fixes a file and then fails is run again on its fix', async () => {
  const { project, attempt } = await started({});
  writeHook(project, 'pre-commit', 'if grep -q task one; then sed -i s/task/TASK/ one; exit 1; fi');
  await attempt('T1', { one: 'task\n' });
  assert.deepEqual([project.git('show', 'HEAD:one'), project.git('status', '--short')], ['TASK', '']);
});

test('a hook that formats the list keeps both its change and the tick', async () => {
  const { project, attempt } = await started({ 'todo.md': '* [ ] One\n* [ ] Two\n' });
  writeHook(project, 'pre-commit', 'sed -i "s/^[*]/-/" todo.md; git add -u');
  await attempt('T1', { one: 'x' });
  assert.deepEqual(
    [project.git('show', 'HEAD:todo.md'), project.git('status', '--short')],
    ['- [x] One\n- [ ] Two', ''],
  );
});

test("a file that names the checkout's path is not changed for a hook", async () => {
  const { project, attempt } = await started({});
  project.write('paths', project.root);
  project.commit('Paths');
  writeHook(project, 'pre-commit', 'git diff --exit-code');
  includesAll(await attempt('T1', { one: project.root }), 'Committed as');
});

for (const [kind, hook, told] of [
  ['the path of the copy', 'pwd > made; git add made', 'wrote a temporary path into made'],
  ['an ignored secret', 'git add -f .env', 'staged a known secret'],
]) {
  test(`nothing is committed if a hook stages ${kind}`, async () => {
    const secret = (project) => project.write('.env', 'DB_PASSWORD=hunter2-mauve-41\n');
    const { project, attempt } = await started({ '.gitignore': '.env\n' }, secret);
    writeHook(project, 'pre-commit', hook);
    includesAll(await attempt('T1', { one: 'x' }), told);
    assert.equal(subjects(project), 'Start');
  });
}

test("a global hook sees the repository's own hooks, and the author", async () => {
  const { project, attempt } = await started({});
  writeHook(project, 'pre-commit', 'echo "refused for $GIT_AUTHOR_EMAIL"; exit 1');
  chmodSync(
    project.write(`${project.home}/hooks/pre-commit`, '#!/bin/sh\n"$(git rev-parse --git-dir)/hooks/pre-commit"'),
    0o755,
  );
  project.git('config', '--global', 'core.hooksPath', `${project.home}/hooks`);
  includesAll(await attempt('T1', { one: 'x' }), `refused for ${project.git('config', 'user.email')}`);
});

test("in a submodule, a hook formats the copy and not the user's files", async () => {
  const { project, attempt } = await withUsersLine();
  project.git('config', 'core.worktree', project.root);
  writeHook(project, 'pre-commit', FORMAT);
  includesAll(await attempt('T1', { a: 'task\n2\nmine\n' }), 'Committed as');
  assert.equal(project.git('show', 'HEAD:a'), 'TASK\n2');
});

test("a hook does not commit the user's move of a submodule", async () => {
  const { project, attempt } = await started({});
  project.git('clone', '-q', '.', 'inner');
  project.commit('Add inner');
  project.git('-C', 'inner', 'commit', '--allow-empty', '-m', 'Mine');
  writeHook(project, 'pre-commit', 'git add -u');
  await attempt('T1', { one: 'x' });
  assert.deepEqual([committedFiles(project), project.git('diff', '--cached')], [['one', 'todo.md'], '']);
});

test('a hook that is not committed yet runs with the ignored files, and its new file reaches the checkout', async () => {
  const { project, attempt } = await started({ '.gitignore': 'tools/\n' }, (project) => {
    project.write('tools/make.sh', 'echo made > made.txt');
    chmodSync(
      project.write('hooks/pre-commit', '#!/bin/sh\ncd "$(dirname "$0")/.."; sh tools/make.sh; git add made.txt'),
      0o755,
    );
    project.git('config', 'core.hooksPath', 'hooks');
  });
  await attempt('T1', { one: 'x' });
  assert.deepEqual(committedFiles(project), ['made.txt', 'one', 'todo.md']);
  assert.deepEqual([project.read('made.txt'), project.git('status', '--short')], ['made\n', '?? hooks/']);
});

test("in a linked worktree, the main checkout's pre-commit hook runs on the task's changes", async () => {
  const { project, say, attempt } = ralphIn({}, { git: false });
  const main = projectAt(project.at('../main'), project.home);
  main.write('todo.md', LIST);
  main.git('init', '-q');
  main.commit('Start');
  main.git('worktree', 'add', '-q', '-b', 'side', project.root);
  writeHook(main, 'pre-commit', 'git branch --show-current; git diff --cached --name-only; exit 1');
  await say('/ralph todo.md --commit');
  includesAll(await attempt('T1', { one: 'x' }), 'not committed: side one (the pre-commit hook exited with 1)');
});

test("a pre-commit hook from git's configuration runs", { skip: lacksConfigHooks() }, async () => {
  const { env, attempt } = await started({}, (project) => {
    project.git('config', 'hook.lint.event', 'pre-commit');
    project.git('config', 'hook.lint.command', 'echo unlinted; false');
  });
  env.PATH = NEW_GIT_PATH;
  includesAll(await attempt('T1', { one: 'x' }), 'not committed: unlinted');
});

test('an untracked file that the task moved is not committed', async () => {
  const { project, command } = await started({}, (project) => project.write('draft', 'mine\n'));
  includesAll(await command(() => renameSync(project.at('draft'), project.at('final'))), 'uncommitted work in draft');
});

test('an ignored file that the task moved into sight is not committed', async () => {
  const { project, command } = await started({ '.gitignore': '.env\n' }, (project) => project.write('.env', 'mine\n'));
  includesAll(await command(() => renameSync(project.at('.env'), project.at('app.ini'))), 'uncommitted work in .env');
});

const lines = (word) => Array.from({ length: 20 }, (_, n) => `${word} line ${n}\n`).join('');
for (const [source, outcome] of [
  ['draft', 'uncommitted work in draft'],
  ['ignored', 'uncommitted work in ignored'],
  ['edited', 'uncommitted work in edited'],
  ['committed', 'Committed as'],
]) {
  test(`a copy of the user's ${source} file gives "${outcome}"`, async () => {
    const files = { '.gitignore': 'ignored\n', edited: lines('old'), committed: lines('other') };
    const { project, attempt } = await started(files, (project) => {
      for (const name of ['draft', 'ignored']) project.write(name, lines(name));
      project.write('edited', `${lines('old')}a line that the user is still writing\n`);
      project.write('mine/__init__.py', '# package\n');
    });
    includesAll(
      await attempt('T1', { copy: `${project.read(source)}more\n`, 'new/__init__.py': '# package\n' }),
      outcome,
    );
  });
}

test('a task whose commit would add a known secret is held', async () => {
  const secrets = (project) => project.write('secrets/prod.env', 'DB_PASSWORD=hunter2-mauve-41\n');
  const { project, command } = await started({ '.gitignore': 'secrets/\n' }, secrets);
  includesAll(
    await command(() => project.write('app.conf', project.read('secrets/prod.env'))),
    'is held',
    'known secret',
  );
  assert.deepEqual([subjects(project), project.git('status', '--short')], ['Start', '']);
});

for (const ignored of ['.env', 'secrets/key']) {
  test(`the ignored ${ignored}, which a held task moved, is not lost`, async () => {
    const files = { '.gitignore': '.env\nsecrets/\n', 'add.test.js': TEST };
    const { project, command } = await started(files, (project) => project.write(ignored, 'mine\n'));
    await command(() => [
      renameSync(project.at(ignored), project.at('app.conf')),
      project.write('add.test.js', SKIPPED),
    ]);
    includesAll(await command(() => {}), 'is held', 'may hold the only copy');
    assert.equal(project.read('app.conf'), 'mine\n');
  });
}

test('a skipped test is seen beside a file that became a folder', async () => {
  const { project, command } = await started({ config: 'a\n', 'add.test.js': TEST });
  const notice = await command(() => {
    rmSync(project.at('config'));
    project.write('config/default', 'a\n');
    project.write('add.test.js', SKIPPED);
  });
  includesAll(notice, 'is sent back');
});

test('a failed snapshot is reported, and its task is neither verified nor committed', async () => {
  const { project, say, attempt } = ralphIn({ 'todo.md': LIST, '.gitattributes': '*.bin filter=broken\n' });
  project.git('config', 'filter.broken.clean', 'false');
  project.git('config', 'filter.broken.required', 'true');
  project.write('data.bin', 'x');
  await say('/ralph todo.md --commit --check "test -f one"');
  includesAll(await attempt('T1', { one: 'x' }), 'unverified', 'A snapshot failed', 'broken', 'not committed');
  assert.equal(subjects(project), 'Start');
});

test('a hook that fails in silence is named', async () => {
  const { project, attempt } = await started({});
  writeHook(project, 'pre-commit', 'exit 1');
  includesAll(await attempt('T1', { one: 'x' }), 'the pre-commit hook exited with 1');
});

test('commitMessage gives the subject that a commit-msg hook wants, and the other hooks run as in git commit', async () => {
  const options = (project) => project.options({ 'ralph-loop': { commitMessage: 'feat({id}): {title}' } });
  const { project, attempt } = await started({ 'todo.md': '- [ ] Keep $& and {id}\n' }, options);
  writeHook(project, 'commit-msg', 'grep -q ^feat "$1"');
  writeHook(project, 'prepare-commit-msg', 'echo "Branch: $(git branch --show-current)" >> "$1"');
  writeHook(project, 'post-commit', 'git log -1 --format=%B > .git/seen');
  await attempt('T1', { one: 'x' });
  includesAll(project.read('.git/seen'), 'feat(T1): Keep $& and {id}\n', 'Branch: main');
});

test('the first commit of a repository can be a task', async () => {
  const { project, say, attempt } = ralphIn({ 'todo.md': LIST }, { git: false });
  project.git('init', '-q');
  await say('/ralph todo.md --commit');
  await attempt('T1', { one: 'x' });
  assert.deepEqual([committedFiles(project), project.git('status', '--short')], [['one'], '?? todo.md']);
});

test('a sparse partial clone fetches no blob', async () => {
  const { project, say, attempt } = ralphIn({}, { git: false });
  const origin = projectAt(project.at('../origin'), project.home);
  for (const path of ['far/a', 'far/b', 'code']) origin.write(path, path);
  origin.write('todo.md', LIST);
  origin.git('init', '-q');
  origin.git('config', 'uploadpack.allowFilter', 'true');
  origin.commit('Start');
  project.git('clone', '-q', '--filter=blob:none', '--sparse', pathToFileURL(origin.root).href, '.');
  project.git('config', 'remote.origin.uploadpack', 'touch "$HOME/fetched"; git upload-pack');
  await say('/ralph todo.md --commit');
  includesAll(await attempt('T1', { code: 'new' }), 'Committed as');
  assert.deepEqual([project.exists(`${project.home}/fetched`), project.git('status', '--short')], [false, '']);
  assert.equal(project.git('ls-tree', '-r', '--name-only', 'HEAD'), 'code\nfar/a\nfar/b\ntodo.md');
});

for (const format of ['files', 'reftable']) {
  const skip = format === 'reftable' && !hasReftable() && 'It needs git 2.45, on PATH or in HOOKLINE_TEST_NEW_GIT';
  test(`a staged cherry-pick is not concluded, with refs in ${format}`, { skip }, async () => {
    const { project, env, say, attempt } = ralphIn({ 'todo.md': LIST, a: '1\n' }, { git: false });
    if (format === 'reftable') for (const each of [env, project.env]) each.PATH = NEW_GIT_PATH;
    project.git('init', '-q', ...(format === 'reftable' ? ['--ref-format=reftable'] : []));
    project.commit('Start');
    project.git('switch', '-qc', 'other');
    project.write('a', 'theirs\n');
    project.commit('Theirs');
    project.git('switch', '-q', 'main');
    project.write('a', 'ours\n');
    project.commit('Ours');
    assert.throws(() => project.git('cherry-pick', 'other'));
    project.write('a', 'both\n');
    project.git('add', 'a');
    await say('/ralph todo.md --commit');
    includesAll(await attempt('T1', { one: 'x' }), 'cherry-pick is under way');
    project.git('commit', '--no-edit');
    includesAll(await attempt('T2', { two: 'x' }), 'Committed as');
    assert.equal(subjects(project), 'Two\nTheirs\nOurs\nStart');
  });
}

function hasReftable() {
  return spawnSync('git', ['init', '-h'], { encoding: 'utf8', env: { PATH: NEW_GIT_PATH } }).stdout.includes(
    'ref-format',
  );
}

function lacksConfigHooks() {
  const { stdout } = spawnSync('git', ['hook', '-h'], { encoding: 'utf8', env: { PATH: NEW_GIT_PATH } });
  return !stdout.includes('hook list') && 'It needs a git with `git hook list`, on PATH or in HOOKLINE_TEST_NEW_GIT';
}
