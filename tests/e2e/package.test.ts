/** The ways that people get Hookline, with real npm and nothing linked from the checkout. */
import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { runClient } from '../support/client.ts';
import { bash } from '../support/model.ts';
import { freePort } from '../support/postgres.ts';
import { includesAll, includesNone, makeProject, npmEnv, projectAt, REPO, tempFolder } from '../support/project.ts';

// The checkout's own programs must not be found.
const PATH = process.env.PATH.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':');
const envOf = (project) => ({ ...project.env, ...npmEnv(), PATH });
const npx = (project, source, args, input) =>
  execFileSync('npx', ['--yes', '--allow-git=all', '--prefer-offline', '--package', source, 'hookline', ...args], {
    cwd: project.root,
    env: envOf(project),
    input,
    encoding: 'utf8',
  });

const folder = tempFolder();
const tarball = join(
  folder,
  execFileSync('npm', ['pack', '--silent', '--pack-destination', folder], { cwd: REPO, encoding: 'utf8' }).trim(),
);
const source = makeProject({ path: 'source' });
for (const path of ['bin', 'hooks', 'lib', 'package.json', 'settings.template.json'])
  fs.cpSync(join(REPO, path), source.at(path), { recursive: true });
source.commit('Release');
const gitUrl = `git+${pathToFileURL(source.root)}`;

const pythonProject = () => makeProject({ files: { 'pyproject.toml': '[project]\nname = "empty"\n' } });

async function assertLogsASession(project) {
  const { id, notices } = await runClient(project, 'Hello');
  assert.deepEqual(
    [project.log(id)[0].type, project.log(id).at(-1).type, notices],
    ['session_start', 'session_end', []],
  );
}

test('init from a tarball sets up a Python project, and a teammate is told once what to run', async () => {
  const project = pythonProject();
  const said = npx(project, tarball, ['init']);
  includesAll(
    execSync(/node \S+ status/.exec(said)[0], { cwd: project.root, env: { ...project.env, PATH }, encoding: 'utf8' }),
    'Not confirmed',
  );
  await assertLogsASession(project);
  assert.deepEqual(
    fs.readdirSync(project.at('.claude/hookline/node_modules/@ast-grep')).filter((name) => name.startsWith('lang-')),
    [],
  );
  assert.deepEqual(fs.readdirSync(project.root).sort(), ['.claude', '.git', 'pyproject.toml']);
  assert.doesNotMatch(project.read('.claude/hookline/package-lock.json'), /"libc":/, 'npm 10 would delete it');
  project.commit('Add Hookline');
  assert.doesNotMatch(project.git('ls-files'), /node_modules|\.claude\/(logs|state)/);

  const teammate = projectAt(join(project.home, 'their clone'), project.home);
  project.git('clone', '-q', '.', teammate.root);
  const { notices, hooks } = await runClient(teammate, ['Hello', 'Again']);
  assert.equal(notices.length, 1);
  assert.ok(hooks.every(({ exit_code }) => exit_code === 0));
  execSync(notices[0].split('Run: ')[1], { cwd: teammate.root, env: envOf(teammate) });
  await assertLogsASession(teammate);
  assert.equal(teammate.git('status', '--porcelain'), '');
});

test("the README's command installs where npm refuses git packages, as npm 12 does by default", () => {
  const project = pythonProject();
  const [command] = /^npx .* init/m.exec(projectAt(REPO).read('README.md'));
  const env = { ...envOf(project), npm_config_allow_git: 'none', npm_config_prefer_offline: 'true' };
  const run = (line) => execSync(line.replace(/git\+file:\S+/, gitUrl), { cwd: project.root, env, stdio: 'pipe' });
  assert.throws(() => run(command.replace('--allow-git=all', '')), /EALLOWGIT/);
  run(command);
  project.fire('SessionStart');
  assert.equal(project.log()[0].type, 'session_start');
});

test('init from a git URL does the same', async () => {
  const project = pythonProject();
  project.write('big.py', 'def work():\n'.concat('    print("a line of work")\n'.repeat(900)));
  includesAll(npx(project, gitUrl, ['init']), 'with grammars for python\n');
  await assertLogsASession(project);

  const outlineOf = (path) => {
    const file = { filePath: project.at(path), content: project.read(path), startLine: 1 };
    const call = { tool_name: 'Read', tool_input: { file_path: file.filePath }, tool_response: { type: 'text', file } };
    return project.fire('PostToolUse', call, { faulty: true }).output.hookSpecificOutput?.updatedToolOutput?.file
      .content;
  };
  includesAll(outlineOf('big.py'), '1-901 def work()');
  // Without its grammar, and without the parser itself, a Read goes through.
  project.write('big.go', `package a\nfunc Work() {\n${'\tprintln("a line of work")\n'.repeat(900)}}`);
  assert.equal(outlineOf('big.go'), undefined);
  includesAll(project.cli('doctor'), 'no grammar for go');
  fs.rmSync(project.at('.claude/hookline/node_modules/@ast-grep/napi/index.js'));
  fs.cpSync(project.at('big.py'), project.at('other.py'));
  assert.equal(outlineOf('other.py'), undefined);
});

test('two systems share one install after one command, and neither undoes the other', async (t) => {
  const project = makeProject({ files: { 'a.ts': 'export function work() {}\n' } });
  npx(project, tarball, ['init']);
  project.commit('Add Hookline');
  const modules = project.at('.claude/hookline/node_modules');
  const shell = (command) => execSync(command, { cwd: project.root, env: envOf(project), encoding: 'utf8' });
  const copy = (args) => shell(`node .claude/hookline/bin/hookline.mjs ${args}`);
  function installFor(flags) {
    fs.rmSync(modules, { recursive: true });
    fs.rmSync(project.at('.claude/hookline/package-lock.json'));
    shell(`npm install --ignore-scripts --prefer-offline --prefix .claude/hookline ${flags}`);
    project.git('checkout', '.');
  }
  async function assertWorksBeside(theirs) {
    await assertLogsASession(project);
    copy('remember "Use tabs"');
    includesAll(copy('recall tabs'), 'Use tabs');
    includesAll(copy('outline a.ts'), 'function work()');
    assert.ok(fs.existsSync(join(modules, theirs, 'package.json')));
    assert.equal(project.git('status', '--porcelain'), '');
  }

  await t.test("a Mac's packages, and the command that the hooks name", async () => {
    installFor('--os=darwin --cpu=arm64');
    const { notices } = await runClient(project, ['Hello', 'Again']);
    assert.match(notices.join('\n'), /^Hookline is off: its packages are for another system\. Run: npm .{1,100}$/);
    shell(notices[0].split('Run: ')[1]);
    await assertWorksBeside('@esbuild/darwin-arm64');
  });
  await t.test("Alpine's packages, and init", { skip: process.platform !== 'linux' }, async () => {
    installFor('--libc=musl');
    includesAll(project.cliFails('doctor'), 'for another system');
    includesNone(npx(project, tarball, ['init']), 'Warning');
    await assertWorksBeside(`@ast-grep/napi-linux-${process.arch}-musl`);
  });
});

const GUARD = `import { defineHook, deny } from 'hookline';
import * as z from 'zod/mini';
export default defineHook(import.meta, {
  options: { word: z._default(z.string(), 'forbidden') },
  tools: ['Bash'],
  PreToolUse(event, { options }) {
    if (event.tool_name === 'Bash' && event.tool_input.command.includes(options.word)) return deny('Not that word.');
  },
});
`;

for (const [way, from] of Object.entries({ tarball, 'git URL': gitUrl })) {
  test(`from a ${way}, one file runs with nothing installed, and then joins an install unchanged`, async () => {
    const project = makeProject({ files: { 'guard.ts': GUARD } });
    const event = project.event('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'echo forbidden' } });
    const { hookSpecificOutput } = JSON.parse(npx(project, from, ['run', './guard.ts'], JSON.stringify(event)));
    assert.equal(hookSpecificOutput.permissionDecision, 'deny');
    assert.equal(project.git('status', '--porcelain'), '');

    npx(project, from, ['init', '--only', 'capture-session-event']);
    const copy = (...args) => project.node(['.claude/hookline/bin/hookline.mjs', ...args], { env: envOf(project) });
    includesAll(copy('add', './guard.ts').stdout, 'wired it to PreToolUse');
    assert.equal(project.read('.claude/hookline/hooks/guard.ts'), GUARD);
    const types = project.node([join(REPO, 'node_modules/typescript/bin/tsc'), '-p', '.claude/hookline']);
    assert.deepEqual([types.status, types.stdout], [0, '']);

    const { main } = await runClient(project, 'Say it', { main: [bash('echo forbidden'), bash('hookline log')] });
    includesAll(main[1].latest, 'Not that word.');
    includesAll(main[2].latest, 'guard at PreToolUse');
    includesAll(copy('doctor').stdout, 'Hookline is working');
    assert.equal(copy('report', '--html', 'copy.html').status, 0);
    npx(project, from, ['report', '--html', 'package.html']);
    for (const page of ['copy.html', 'package.html']) includesAll(project.read(page), '<svg');
    assert.ok(!project.exists('.claude/hookline/node_modules/pg'));
    const { stderr } = copy('push', `postgres://me@127.0.0.1:${await freePort()}/team`);
    includesAll(stderr, 'Installing packages', 'Could not connect');
  });
}

test('one script runs through npx with no init', () => {
  const project = pythonProject();
  npx(project, tarball, ['run', 'capture-session-event', 'start'], '{"session_id":"once"}');
  assert.equal(project.log('once')[0].git_metadata.branch, 'main');
  assert.ok(!project.exists('.claude/hookline'));
});
