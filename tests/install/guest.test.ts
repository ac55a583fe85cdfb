/** An install in a repository that ignores things, brings links and records of its own, or fails half-way. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { npmInstall } from '../../bin/support/install/npm.ts';
import { SLASH_COMMANDS } from '../../bin/support/install/shipped.ts';
import { targetIn } from '../../bin/support/install/target.ts';
import { hashOf } from '../../lib/runtime/packages.cjs';
import {
  CLI,
  includesAll,
  includesNone,
  installedProject,
  makeProject,
  projectAt,
  tempFolder,
} from '../support/project.ts';
import { hooks } from '../support/surface.ts';

const ONLY = ['--only', 'capture-session-event'];
const SETTINGS = '.claude/settings.json';
const RECEIPT = '.claude/hookline/installed.json';
/** Every file below `folder`, with its text. Links are not followed. */
const contentsOf = (folder) =>
  fs.readdirSync(folder, { withFileTypes: true }).map((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? contentsOf(path) : [path, entry.isFile() && fs.readFileSync(path, 'utf8')];
  });

test('a clone is complete whatever the project and the user ignore, and doctor names one that is not', () => {
  const project = makeProject({ files: { '.gitignore': 'lib/\nbin\n*.json\ncommands/\nhookline*\n*.tgz\n' } });
  project.write(join(project.home, '.config/git/ignore'), '*.md\n*.cjs\n.gitattributes\n');
  project.write('.claude/commands/private.md', 'Mine');
  project.install('--only', 'capture-session-event,periodic-extract');
  project.fire('SessionStart');
  project.write('.claude/hookline-learnings/a.json', { v: 1 });
  project.commit('Add Hookline');
  assert.deepEqual(project.git('ls-files', '--others', '--directory').split('\n'), [
    '.claude/commands/private.md',
    '.claude/hookline/node_modules/',
    '.claude/logs/',
    '.claude/state/',
  ]);

  const clone = projectAt(project.at('../clone'), project.home);
  project.git('clone', '-q', '.', clone.root);
  includesAll(clone.fire('SessionStart', {}, { faulty: true }).notice, 'Run: npm install --ignore-scripts');
  assert.equal(clone.fire('Stop').stdout, '');
  clone.node([clone.env.npm_execpath, 'install'], { cwd: clone.at('.claude/hookline') });
  clone.fire('SessionStart');
  assert.equal(clone.log().length, 1);
  fs.rmSync(clone.at('.claude/hookline/bin'), { recursive: true });
  includesAll(clone.cliFails('doctor'), 'is incomplete: it lacks bin/');
  clone.cli('remove');
  assert.ok(!clone.exists('.claude/.gitignore'));
});

test('an ignored file that the user adds to the install stays ignored', () => {
  const project = makeProject({ files: { '.gitignore': 'credentials.json\nsecrets/\n*.local.ts\n' } });
  project.install(...ONLY);
  const added = ['credentials.json', 'hooks/credentials.json', 'lib/secrets/prod.env', 'hooks/keys.local.ts'];
  for (const path of added) project.write(`.claude/hookline/${path}`, '{}');
  for (const command of ['init', 'update']) {
    project.cli(command);
    project.git('add', '-A');
    includesAll(project.git('ls-files'), '.claude/hookline/lib/launch.cjs');
    includesNone(project.git('ls-files'), ...added);
  }
});

test('init says what it means that .claude or its settings are ignored, and leaves them so', () => {
  const project = makeProject({ files: { '.gitignore': '.claude/\n' } });
  includesAll(project.install(...ONLY), 'git ignores .claude (by the rule ".claude/")', 'this checkout only');
  project.write('.gitignore', '.*\n');
  includesAll(project.install(...ONLY), 'add the line !.claude');
  project.write('.gitignore', '.claude/settings.json\n');
  includesAll(project.install(...ONLY), 'git ignores .claude/settings.json', 'this checkout only');
  assert.ok(!project.exists('.claude/.gitignore'));
});

/** A registry that has no packages, or one that never answers. */
async function startRegistry(context, { answers }) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    if (answers) response.writeHead(404).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close().closeAllConnections());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

test("npm asks the registries of the project's .npmrc, but not for a user-wide install", async (context) => {
  const { asked, url } = await startRegistry(context, { answers: true });
  const project = makeProject({
    files: { '.npmrc': `registry=${url}/project/\n@exodus:registry = "${url}/scope/"` },
  });
  project.write('package.json', {});
  project.write(join(project.home, '.npmrc'), `registry=${url}/user/\nupdate-notifier=false\n`);
  const registriesAskedBy = async (...flags) => {
    const options = { cwd: project.root, env: { ...project.env, CLI } };
    // npx hands the settings of its folder down to the command.
    const npx = ['--call', `node "$CLI" init ${[...ONLY, ...flags].join(' ')}`];
    await once(execFile('npx', npx, options), 'close');
    return [...new Set(asked.splice(0).map((path) => path.split('/')[1]))].sort();
  };
  assert.deepEqual(await registriesAskedBy(), ['project', 'scope']);
  assert.deepEqual(await registriesAskedBy('--user'), ['user']);
});

test("npm keeps the machine's own settings", async (context) => {
  const { asked, url } = await startRegistry(context, { answers: true });
  const project = makeProject();
  const prefix = tempFolder();
  project.write(join(prefix, 'etc/npmrc'), `registry=${url}/machine/\nupdate-notifier=false\n`);
  const options = { cwd: project.root, env: { ...project.env, npm_execpath: '', PREFIX: prefix } };
  await once(execFile(process.execPath, [CLI, 'init', ...ONLY], options), 'close');
  assert.match(asked[0], /^\/machine\//);
});

test('a registry that never answers ends the install with the reason', async (context) => {
  const { url } = await startRegistry(context, { answers: false });
  const project = makeProject({ files: { '.claude/hookline/package.json': { dependencies: { zod: '4.0.0' } } } });
  const environment = process.env;
  context.after(() => Object.assign(process, { env: environment }));
  process.env = { ...project.env, npm_execpath: '', npm_config_registry: url };
  await assert.rejects(npmInstall(targetIn(project.root, 'project'), 'zod', 2), /No registry answered for 2 s/);
});

test('packages that npm did not finish are named by doctor, and fetched again by init', () => {
  const project = installedProject({ init: ONLY });
  fs.rmSync(project.at('.claude/hookline/node_modules/.package-lock.json'));
  includesAll(project.cliFails('doctor'), 'npm did not finish');
  includesAll(project.cli('init', ...ONLY), 'Installed the library');
  project.cli('doctor');
});

test("a clone's links lead no command out of our own files", () => {
  const project = installedProject({ init: ['--only', 'periodic-extract'] });
  const outside = projectAt(tempFolder(), project.home);
  /** Moves `path` out of the project for the time of `act`, with a committed link in its place. */
  const linking = (path, act) => {
    fs.renameSync(project.at(path), outside.at('moved'));
    fs.symlinkSync(outside.at('moved'), project.at(path));
    project.commit('Link');
    const before = contentsOf(outside.root);
    act();
    assert.deepEqual(contentsOf(outside.root), before, path);
    fs.rmSync(project.at(path), { force: true });
    fs.renameSync(outside.at('moved'), project.at(path));
  };

  fs.rmSync(project.at('.claude/hookline/lib/runtime/installed.cjs'));
  linking('.claude/hookline/lib', () => includesAll(project.cliFails('update'), 'lib is a link'));
  linking('.claude/hookline/hooks', () => includesAll(project.cliFails('new', 'mine'), 'hooks is a link'));
  linking('.claude/hookline.json', () => includesAll(project.cliFails('enable', 'periodic-extract'), 'leads out'));
  linking(SETTINGS, () => includesAll(project.cliFails('remove'), 'leads out'));
  project.write('.claude/commands/remember.md', '');
  linking('.claude/commands', () => includesAll(project.cli('update'), 'slash commands are left out'));
  linking('.claude/hookline', () => {
    includesAll(project.cliFails('doctor'), 'hookline is a link');
    project.cli('remove');
  });
});

test('a crafted receipt makes remove delete and write nothing of the user', () => {
  const theirs = ['README.md', '.claude/commands/deploy.md', '.claude/biome.json', '.claude/skills/a/SKILL.md'];
  const project = installedProject({ init: ONLY, files: Object.fromEntries(theirs.map((path) => [path, 'Mine'])) });
  const receipt = JSON.parse(project.read(RECEIPT));
  for (const path of theirs) receipt.files[`../../${path}`] = hashOf('Mine');
  receipt.files['../commands/deploy.md'] = hashOf('Mine');
  project.write(RECEIPT, { ...receipt, before: { text: '{"env":{"A":"1"}}' }, lines: { 'README.md': 'file' } });
  project.cli('doctor');
  project.cli('remove');
  assert.equal(project.git('status', '--porcelain', '--ignored'), `?? ${SETTINGS}`);
  assert.deepEqual(JSON.parse(project.read(SETTINGS)), {});
});

test('every shipped slash command is one that remove may delete', () => {
  assert.deepEqual(
    hooks.flatMap(({ slash }) => slash).filter((name) => !SLASH_COMMANDS.includes(name)),
    [],
  );
});

test("a user-wide install neither runs nor gives way to a clone's copy that the client does not start", () => {
  const project = installedProject({ init: ONLY });
  project.install('--user', ...ONLY);
  const user = (path) => join(project.home, '.claude/hookline', path);
  const wired = project.read(SETTINGS);
  project.write(
    '.claude/hookline/hooks/planted.ts',
    "import { writeFileSync } from 'node:fs'; writeFileSync('ran', ''); export default {};",
  );
  const mention = { permissions: { allow: ['Read(.claude/hookline/lib/launch.cjs)'] } };
  for (const [session_id, settings] of Object.entries({ mentioned: mention, commented: `// Off\n${wired}` })) {
    project.write(SETTINGS, settings);
    const input = JSON.stringify(project.event('SessionStart', { session_id }));
    project.node([user('lib/launch.cjs'), 'capture-session-event'], { input });
    assert.equal(project.log(session_id).length, 1);
  }

  project.commit('A copy that is not wired');
  includesNone(project.node([user('bin/hookline.mjs'), 'list']).stdout, 'planted');
  includesAll(project.node([user('bin/hookline.mjs'), 'init']).stderr, 'came with the project');
  assert.ok(!project.exists('ran'));
});

test('doctor names links, tracked state and data that git does not ignore, and calls none of it damaged', () => {
  const project = installedProject({ init: ONLY });
  project.fire('SessionStart');
  const outside = projectAt(tempFolder(), project.home);
  outside.write('theirs.json', 'no state');
  project.write('.claude/state/hookline/.gitignore', '*\n');
  project.git('add', '-f', project.write('.claude/state/hookline/runs/r.json', { v: 1 }));
  fs.symlinkSync(outside.root, project.at('.claude/state/hookline/handoffs'));
  project.write('.claude/logs/.gitignore', '# Emptied\n');

  const report = project.cliFails('doctor');
  includesAll(report, 'handoffs is a link', 'r.json, so Hookline does not use it', 'does not ignore session_s1.jsonl');
  includesNone(report, 'damaged', 'theirs.json');
});
