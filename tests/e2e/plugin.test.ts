/** The plugin in the real client, with real npm, outside the checkout. */
import assert from 'node:assert/strict';
import { execFile, execFileSync, execSync, spawn } from 'node:child_process';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { clientEnv, clientPath, runClient } from '../support/client.ts';
import { agent, bash, call } from '../support/model.ts';
import { filesUnder, includesAll, includesNone, makeProject, npmEnv, REPO, tempFolder } from '../support/project.ts';

const NPM = { ...npmEnv(), npm_config_prefer_offline: 'true' };
const BIG_PYTHON = `def work():\n${'    print("a line of work")\n'.repeat(900)}`;

const source = makeProject({ path: 'source' });
const RELEASED = '.claude-plugin bin hooks lib plugin package.json package-lock.json settings.template.json';
for (const path of RELEASED.split(' ')) {
  fs.cpSync(join(REPO, path), source.at(path), { recursive: true, verbatimSymlinks: true });
}
source.commit('Release');

const npm = (cwd, ...args) => execFileSync('npm', args, { cwd, env: { ...source.env, ...NPM }, encoding: 'utf8' });

function install(from) {
  const prefix = tempFolder();
  npm(prefix, 'install', '--ignore-scripts', '--prefix', prefix, from);
  return join(prefix, 'node_modules', 'hookline');
}

const packed = tempFolder();
const plugin = install(join(packed, npm(source.root, 'pack', '--silent', '--pack-destination', packed).trim()));

const commandOf = (project, dir, ...args) => project.node([join(dir, 'bin', 'hookline.mjs'), ...args]);
const obey = (project, message) =>
  execSync(/Run: (.*)/.exec(message)[1], { cwd: project.root, env: { ...project.env, ...NPM }, stdio: 'pipe' });
const starts = (project, id) => project.log(id).filter(({ type }) => type === 'session_start').length;

test('from a tarball, the plugin does the work and writes only to its data folder and ignored files', async () => {
  const project = makeProject({ files: { 'big.py': BIG_PYTHON, 'tasks.md': '- [ ] Say hello\n' } });
  const shipped = filesUnder(plugin);
  const args = ['--plugin-dir', plugin];
  const read = call('Read', { file_path: project.at('big.py') });

  const main = ['Noted.', read, bash('hookline learnings'), 'Read.'];
  const first = await runClient(project, ['/hookline:remember Use tabs', 'Read it'], { main }, { args });
  assert.equal(starts(project, first.id), 1);
  includesAll(first.main[0].text, 'Hookline saved this note', 'The user wants this remembered');
  includesAll(first.main.at(-1).latest, 'Use tabs');
  const advice = first.notices.filter((notice) => notice.includes('no grammar for python'));
  assert.equal(advice.length, 1);
  const unadvised = await runClient(project, 'Read it', { main: [read] }, { args });
  includesAll(first.notices.join(), 'redacted conversation is kept');
  includesNone(unadvised.notices.join(), 'grammar', 'redacted conversation');

  obey(project, advice[0]);
  const outlined = await runClient(project, 'Read it', { main: [read] }, { args });
  includesAll(outlined.main[1].latest, '1-901 def work()');
  assert.equal(project.git('status', '--porcelain'), '');
  const data = join(project.home, '.claude/plugins/data/hookline-inline');
  assert.deepEqual(fs.readdirSync(data).sort(), ['cache', 'grammars', 'installs']);

  includesAll(commandOf(project, plugin, 'doctor').stdout, '(plugin, ', data, 'Hookline is working');
  assert.match(commandOf(project, plugin, 'list').stdout, /^ralph-loop +on /m);
  includesAll(project.cli('doctor'), 'Hookline has run as a plugin', plugin);

  const prompts = ['/hookline:ralph', '/hookline:ralph tasks.md --check "test -f hello.txt"'];
  const script = {
    main: [agent('Ralph task T1. WORKER', { run_in_background: false })],
    agents: { WORKER: [bash('echo hello > hello.txt')] },
  };
  const ralph = await runClient(project, prompts, script, { args });
  const refusal = ralph.hooks.find(({ stdout }) => stdout.includes('Ralph did not start')).stdout;
  includesAll(refusal, '/hookline:ralph status');
  includesNone(refusal, ' /ralph');
  includesAll(ralph.main[0].text, 'You manage a Ralph run', 'Say hello');
  assert.equal(project.read('tasks.md'), '- [x] Say hello\n');
  assert.deepEqual(filesUnder(plugin), shipped);
});

test("from a git URL, it takes the user's options, runs no project's command, and stands down for an install", async () => {
  const fromGit = install(`git+${pathToFileURL(source.root)}`);
  const project = makeProject();
  const run = (script) =>
    runClient(project, '/hookline:remember Use tabs', script, { args: ['--plugin-dir', fromGit] });
  project.write(join(project.home, '.claude/hookline.json'), { 'no-such-hook': {} });
  project.options({ 'post-edit-diagnostics': { command: 'touch ran', commandFor: ['.txt'] } });
  const alone = await run({ main: [call('Write', { file_path: project.at('a.txt'), content: 'a' })] });
  includesAll(alone.notices.join(), 'no hook is named "no-such-hook"', 'runs no command that a project names');
  assert.deepEqual([starts(project, alone.id), project.exists('ran')], [1, false]);
  includesAll(alone.notices.join(), 'Remembered');

  for (const scope of [['--user'], []]) {
    fs.rmSync(join(project.home, '.claude/settings.json'), { force: true });
    project.install(...scope, '--only', 'capture-session-event');
    const beside = await run();
    assert.equal(starts(project, beside.id), 1);
    includesNone(beside.notices.join(), 'Remembered');
  }
  includesAll(commandOf(project, fromGit, 'doctor').stdout, 'The plugin stands down');
});

test('from the marketplace, nothing is fetched until the user runs the command that is named once', async (t) => {
  const server = await serveGit(source.root);
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const project = makeProject({ files: { 'a.ts': 'export function work() {}\n' } });
  // The server is the registry too, so a fetch by the client would show among its requests.
  const options = { cwd: project.root, env: { ...clientEnv(project.home, url), npm_config_registry: url } };
  await promisify(execFile)(clientPath(), ['plugin', 'marketplace', 'add', `${url}/hookline.git`], options);
  await promisify(execFile)(clientPath(), ['plugin', 'install', 'hookline@hookline'], options);
  assert.deepEqual(server.otherRequests, []);
  const versions = join(project.home, '.claude/plugins/cache/hookline/hookline');
  const cached = join(versions, fs.readdirSync(versions)[0]);
  const fromTerminal = commandOf(project, cached, 'doctor').stderr;

  const { notices } = await runClient(project, ['Hello', 'Again']);
  assert.equal(notices.length, 1);
  includesAll(fromTerminal, notices[0].split('Run: ')[1]);

  project.write('.claude/settings.local.json', {
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true', args: [join(plugin, 'lib/launch.cjs')] }] }] },
  });
  assert.deepEqual((await runClient(project, 'Hello')).notices, []);
  fs.rmSync(project.at('.claude/settings.local.json'));

  obey(project, notices[0]);
  project.write(join(project.home, 'node_modules/zod/package.json'), { name: 'zod', version: '1.0.0', exports: {} });
  const working = await runClient(project, ['/hookline:remember Use tabs', '/hookline:remember']);
  assert.equal(starts(project, working.id), 1);
  includesAll(working.hooks.map(({ stdout }) => stdout).join(), 'Remembered', 'Type /hookline:remember and');
  includesAll(commandOf(project, cached, 'recall', 'tabs').stdout, 'Use tabs');
  includesAll(commandOf(project, cached, 'outline', 'a.ts').stdout, 'function work()');
  const fetched = join(project.home, '.claude/plugins/data/hookline-hookline/packages/node_modules');
  assert.deepEqual([join(cached, 'node_modules'), join(fetched, 'typescript')].filter(fs.existsSync), []);
});

test('a one-off search or outline names the command for its grammar, which serves a copy too', () => {
  const project = makeProject({ files: { 'big.py': BIG_PYTHON } });
  const search = commandOf(project, plugin, 'search', 'work', '--json');
  assert.deepEqual(JSON.parse(search.stdout).hits, []);
  includesAll(search.stderr, 'no working grammar for python');
  includesAll(commandOf(project, plugin, 'search', '--pattern', 'print($A)').stderr, 'grammars python');

  const copy = project.at('.claude/hookline');
  // The checkout's packages hold every grammar, and the installed package's hold none.
  project.install();
  fs.rmSync(join(copy, 'node_modules/@ast-grep'));
  fs.symlinkSync(join(plugin, '../@ast-grep'), join(copy, 'node_modules/@ast-grep'), 'junction');
  project.write('a.go', 'package a\nfunc Work() {}\n');
  obey(project, commandOf(project, copy, 'outline', 'a.go').stderr);
  includesAll(commandOf(project, copy, 'outline', 'a.go').stdout, 'func Work()');

  obey(project, search.stderr);
  const found = commandOf(project, plugin, 'search', 'work');
  assert.deepEqual([found.stdout.split('\n')[0], found.stderr], ['Definition of work:', '']);
});

/** Git's smart protocol, for one repository. The client takes no file: URL for a marketplace. */
async function serveGit(repository) {
  const otherRequests = [];
  const server = createServer((request, response) => {
    if (!request.url.startsWith('/hookline.git/')) {
      otherRequests.push(request.url);
      return response.writeHead(404).end();
    }
    const isListing = request.method === 'GET';
    response.setHeader('content-type', `application/x-git-upload-pack-${isListing ? 'advertisement' : 'result'}`);
    if (isListing) response.write('001e# service=git-upload-pack\n0000');
    const flags = isListing ? ['--advertise-refs'] : [];
    const git = spawn('git', ['upload-pack', '--stateless-rpc', ...flags, repository], { env: source.env });
    request.pipe(git.stdin.on('error', () => {}));
    git.stdout.pipe(response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return Object.assign(server, { otherRequests });
}
