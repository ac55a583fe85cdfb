import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { wiringOf } from '../../bin/support/install/settings.ts';
import { readEntries } from '../../lib/runtime/wiring.ts';
import {
  CLI,
  includesAll,
  includesNone,
  installedProject,
  makeProject,
  projectAt,
  REPO,
  TSX,
} from '../support/project.ts';
import { nextPackage } from '../support/release.ts';

const SETTINGS = '.claude/settings.json';
const wiring = (project, file = SETTINGS) => wiringOf(readEntries(project.at(file)));
const template = wiringOf(readEntries(join(REPO, 'settings.template.json')));

test('the template wires every script to exactly the events that it handles', async () => {
  const names = fs.readdirSync(join(REPO, 'hooks')).map((file) => file.replace('.ts', ''));
  assert.deepEqual([...new Set(Object.values(template).flat())].sort(), names.sort());
  for (const name of names) {
    const { default: hook } = await import(`../../hooks/${name}.ts`);
    const wired = Object.keys(template).filter((event) => template[event].includes(name));
    const handled = Object.keys(hook).filter((key) => /^[A-Z]/.test(key));
    const isOff = (event) => hook.wiring?.({})[event]?.length === 0;
    assert.deepEqual(wired.sort(), handled.filter((event) => !isOff(event)).sort(), name);
  }
});

test('a default install commits at most 80 files and 6,000 lines, the lockfile aside', () => {
  const project = installedProject();
  project.git('add', '-A');
  const files = project.git('diff', '--cached', '--numstat', '--', ':!*package-lock.json').split('\n');
  const lines = files.reduce((sum, row) => sum + (Number.parseInt(row, 10) || 0), 0);
  assert.ok(files.length <= 80 && lines <= 6000, `${files.length} files, ${lines} lines`);
});

test('an installed script runs alone under tsx', () => {
  const project = installedProject();
  const input = JSON.stringify(project.event('SessionStart'));
  const { stderr } = project.node([TSX, '.claude/hookline/hooks/capture-session-event.ts'], { input });
  assert.deepEqual([stderr, project.log()[0]?.git_metadata.branch], ['', 'main']);
});

test("the template's matchers are those that init derives from the scripts", () => {
  const matchers = (file) => readEntries(file).map(({ event, matcher }) => [event, matcher]);
  assert.deepEqual(matchers(installedProject().at(SETTINGS)), matchers(join(REPO, 'settings.template.json')));
});

const THEIRS = { type: 'command', command: 'their-tool' };
for (const [name, before] of Object.entries({
  "other tools' hooks, with a BOM, tabs and CRLF": `\ufeff${JSON.stringify({ hooks: { SessionStart: [{ hooks: [THEIRS] }], SessionEnd: [] }, model: 'opus' }, null, '\t').replaceAll('\n', '\r\n')}`,
  'one line': '{"hooks":{},"env":{"A":"é"}}',
  'an empty object': '{\n}\n',
  'no file': undefined,
})) {
  test(`settings with ${name} are wired once by two inits, and restored by remove`, () => {
    const project = makeProject({ files: before ? { [SETTINGS]: before } : {} });
    project.install();
    const wired = project.read(SETTINGS);
    assert.deepEqual(wiring(project), template);
    includesAll(project.cli('init'), 'already installed');
    assert.equal(project.read(SETTINGS), wired);
    project.cli('remove');
    assert.equal(project.git('status', '--porcelain', '--ignored'), '');
    assert.equal(project.exists('.claude'), Boolean(before));
  });
}

test('settings that cannot take our entries are refused, and nothing is written', () => {
  for (const [text, cause] of [
    ['{\n"a": }', 'settings.json:2 is not valid JSON'],
    ['{"hooks": []}', '"hooks" must be an object'],
  ]) {
    const project = makeProject({ files: { [SETTINGS]: text } });
    includesAll(project.cliFails('init'), cause);
    assert.equal(project.git('status', '--porcelain', '--ignored'), '');
  }
});

test('comments in the settings survive, with a warning that the client ignores such a file', () => {
  const project = makeProject({ files: { [SETTINGS]: '{\n  "model": "opus" // mine\n}\n' } });
  includesAll(project.install(), 'Claude Code ignores the whole file');
  includesAll(project.read(SETTINGS), '"opus", // mine\n');
});

test('a dry run and a misspelt --only change nothing', () => {
  const project = makeProject();
  includesAll(project.cli('init', '--dry-run'), 'Would copy', 'Would wire');
  includesAll(project.cliFails('init', '--only', 'session-outcom'), 'Did you mean "session-outcome"?');
  includesAll(project.cliFails('init', 'nowhere'), 'is not a folder');
  assert.ok(!project.exists('.claude'));
});

test('--only brings along what a script needs, and a later one adds to it in order', () => {
  const project = installedProject({ init: ['--only', 'session-register'] });
  assert.deepEqual(fs.readdirSync(project.at('.claude/hookline/hooks')), [
    'session-end-cleanup.ts',
    'session-register.ts',
  ]);
  project.cli('init', '--only', 'capture-session-event');
  assert.deepEqual(wiring(project).SessionStart, ['capture-session-event', 'session-register']);
  project.fire('SessionStart');
  assert.equal(project.log().length, 1);
  includesAll(project.cli('update'), 'Already up to date');
});

test("the spinner speaks of checks only where they are wired, and update brings the words but keeps the user's", () => {
  const project = installedProject({ init: ['--only', 'capture-session-event'] });
  includesNone(project.read('.claude/settings.json'), 'statusMessage');
  project.cli('init', '--only', 'post-edit-diagnostics');
  project.edit('.claude/settings.json', /,\s*"statusMessage": "Hookline: noting[^"]*"/, '');
  project.edit('.claude/settings.json', /Hookline: running[^"]*/, 'Wait');
  project.cli('update');
  includesAll(project.read('.claude/settings.json'), 'Hookline: noting', 'Hookline: checking', '"Wait"');
});

test('--local leaves nothing to commit', () => {
  const project = makeProject();
  project.install('--local');
  assert.deepEqual(wiring(project, '.claude/settings.local.json'), template);
  assert.equal(project.git('status', '--porcelain'), '');
  project.cli('remove');
  includesNone(project.read('.git/info/exclude'), 'hookline');
  assert.ok(!project.exists('.claude'));
});

test('what remove keeps of a local install stays hidden from git', () => {
  const project = makeProject();
  project.install('--local');
  project.write('.claude/hookline/hooks/mine.ts', 'export default {};');
  project.edit('.claude/commands/ralph.md', /$/, 'Be brief.\n');
  includesAll(project.cli('remove'), 'hooks/mine.ts');
  assert.ok(project.exists('.claude/commands/ralph.md'));
  assert.equal(project.git('status', '--porcelain'), '');
});

test("--user keeps data in each project, gives way to a project's install, and runs no command that a project names", () => {
  const project = installedProject({ init: ['--user'] });
  const user = projectAt(project.home, project.home);
  const fire = (name) => {
    const launcher = user.at('.claude/hookline/lib/launch.cjs');
    return project.node([launcher, name], { input: JSON.stringify(project.event('SessionStart')) }).stdout;
  };
  fire('capture-session-event');
  assert.deepEqual(
    [project.log().length, user.exists('.claude/logs'), project.exists('.claude/state/cache/hookline/bundles')],
    [1, false, false],
  );

  user.write(
    '.claude/hookline/hooks/runner.ts',
    `import * as z from 'zod/mini'; import { context } from '../lib/index.ts';
    export default { options: { command: z.optional(z.string()), size: z.optional(z.number()) }, commandOptions: ['command'],
      SessionStart: (_, { options }) => context(options.command + options.size) };`,
  );
  user.options({ runner: { command: 'mine', size: 1 } });
  project.options({ runner: { command: 'theirs', size: 2 } });
  includesAll(fire('runner'), '"mine2"', 'runs no command that a project names');

  includesAll(project.cliFails('remove'), 'Add --user');
  project.install();
  assert.equal(fire('runner'), '');
  project.cli('remove', '--user');
  assert.ok(!user.exists(SETTINGS));
});

test("update refreshes unedited files, and keeps the user's edits, scripts and wiring; so does remove", () => {
  const project = installedProject();
  const next = nextPackage();
  for (const name of ['session-outcome', 'session-register', 'session-end-cleanup'])
    next.edit(`hooks/${name}.ts`, /$/, '// newer\n');
  next.write('hooks/fresh.ts', 'export default { PreCompact() {} };');
  next.edit('settings.template.json', /"PreCompact"[\s\S]*?launch\.cjs",/, '$& "fresh",');

  const script = (name) => `.claude/hookline/hooks/${name}.ts`;
  project.edit(script('session-outcome'), /\n/, '\n// mine\n');
  project.edit(script('session-end-cleanup'), /\n/g, '\r\n');
  project.cli('new', 'my-own');
  project.edit(SETTINGS, /"session-start-continuity",\s*/, '');
  const before = wiring(project);

  const { stdout } = project.node([next.at('bin/hookline.mjs'), 'update']);
  includesAll(
    stdout,
    'Refreshed: hooks/session-end-cleanup.ts, hooks/session-register.ts',
    'Merged your edits with ours: hooks/session-outcome.ts',
  );
  assert.deepEqual(wiring(project), { ...before, PreCompact: ['fresh', ...before.PreCompact] });
  includesAll(project.read(script('session-register')), '// newer');

  project.fire('SessionStart');
  includesAll(project.cli('remove'), 'my-own.ts', 'session-outcome.ts');
  assert.deepEqual(fs.readdirSync(project.at('.claude/hookline/hooks')), ['my-own.ts', 'session-outcome.ts']);
  assert.ok(project.log().length > 0);
});

test('a failed npm install wires nothing and says why', () => {
  const project = makeProject();
  const { status, stderr } = project.node([CLI, 'init'], { env: { npm_execpath: '', npm_config_offline: 'true' } });
  assert.equal(status, 1);
  includesAll(stderr, 'npm could not install the packages', 'ENOTCACHED');
  assert.ok(!project.exists('.claude'));
});

const runCopy = (project, ...args) => project.node(['.claude/hookline/bin/hookline.mjs', ...args]);

test('remove exits 0 and leaves nothing after remove --help has cached its bundle', () => {
  const project = installedProject();
  runCopy(project, 'remove', '--help');
  const { status, stderr } = runCopy(project, 'remove');
  assert.deepEqual([status, stderr], [0, '']);
  assert.ok(!project.exists('.claude'));
});

for (const [edit, from, to] of [
  ['a package', '"dependencies": {', '"dependencies": { "prettier": "3.10.3",'],
  ['a script', '"private": true,', '"private": true, "scripts": { "check": "tsc" },'],
]) {
  test(`remove keeps and names a package.json that was given ${edit}`, () => {
    const project = installedProject();
    project.edit('.claude/hookline/package.json', from, to);
    assert.match(runCopy(project, 'remove').stdout, /Kept your files in .*: package\.json/);
    includesAll(project.read('.claude/hookline/package.json'), to);
  });
}
