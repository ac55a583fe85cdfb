import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { planChecks } from '../../lib/features/checkers/index.ts';
import { newErrors, withKeys } from '../../lib/features/checkers/new-errors.ts';
import { isRunning } from '../../lib/processes.ts';
import { filesUnder, includesAll, includesNone, makeProject, REPO, tempFolder } from '../support/project.ts';
import { copiesOf, linkProgram, TSCONFIG } from '../support/sources.ts';

const only = ['post-edit-diagnostics'];
const callOn = (project, path) => ({ tool_name: 'Edit', tool_input: { file_path: project.at(path) } });

function edit(project, path, from, to, env) {
  project.fire('PreToolUse', callOn(project, path), { only, env });
  project.edit(path, from, to);
  return project.fire('PostToolUse', callOn(project, path), { only, env }).context;
}
const patient = (project, more) =>
  project.options({ 'post-edit-diagnostics': { editSeconds: 120, timeoutSeconds: 120, ...more } });
const strays = (project) =>
  project
    .git('status', '--porcelain', '--ignored')
    .split('\n')
    .filter((line) => !/^ ?M |\.claude|node_modules/.test(line));

const WORKTREE = '.claude/worktrees/task';
const LIB = 'export function add(a: number) { return a; }\n';
const OLD = Array.from({ length: 200 }, (_, n) => `export const old${n}: number = 'text';\n`).join('');

for (const [version, tsc] of [
  ['7', 'typescript/bin/tsc'],
  ['5.9', 'typescript5/bin/tsc'],
]) {
  test(`with TypeScript ${version} and 200 old errors, the one new error in a caller is reported alone`, () => {
    const project = makeProject({
      files: {
        'tsconfig.json': { ...TSCONFIG, exclude: ['skip.ts'] },
        'lib.ts': LIB + OLD,
        'use.ts': "import { add } from './lib';\nadd(1);\n",
        'skip.ts': 'a',
      },
    });
    linkProgram(project, 'tsc', tsc);
    patient(project);
    assert.match(
      edit(project, 'lib.ts', 'export function add(a: number)', '\n\nexport function add(a: number, b: number)'),
      /^tsc reports 1 new error:\nuse\.ts:2: error TS2554[^\n]*$/,
    );
    includesAll(edit(project, 'lib.ts', 'return a;', 'return (a;'), 'lib.ts:3: error TS1005');
    assert.equal(edit(project, 'lib.ts', ', b: number) { return (a;', ') { return a;'), '');
    assert.match(
      edit(project, 'lib.ts', /^/, "export const fresh: number = 'text';"),
      /^tsc reports 1 new error:\nlib\.ts:1: /,
    );
    includesAll(edit(project, 'skip.ts', 'a', 'b'), 'Not checked, now or after later edits: tsc leaves out skip.ts');
    assert.deepEqual(strays(project), []);
  });

  test(`with TypeScript ${version}, an edit is checked in the projects that refer to it, with nothing built`, () => {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is tsc's variable
    const own = '${configDir}/src';
    const compilerOptions = {
      ...TSCONFIG.compilerOptions,
      composite: true,
      outDir: 'dist',
      paths: { '@/*': [`${own}/*`] },
    };
    const project = makeProject({
      files: {
        'tsconfig.json': { files: [], references: [{ path: 'app' }] },
        'base.json': { compilerOptions, include: [own] },
        'core/tsconfig.json': { extends: '../base.json', compilerOptions: { strict: false } },
        'core/src/lib.ts': LIB,
        'app/tsconfig.json': { extends: '../base.json', references: [{ path: '../core' }] },
        'app/src/one.ts': 'export const one = 1;\n',
        'app/src/use.ts': "import { add } from '../../core/src/lib';\nadd(1);\n",
      },
    });
    linkProgram(project, 'tsc', tsc);
    patient(project);
    assert.equal(edit(project, 'app/src/use.ts', 'add(1)', "import { one } from '@/one'; add(one)"), '');
    // Only under the app's options would the second parameter lack a type.
    assert.match(
      edit(project, 'core/src/lib.ts', 'a: number', 'a: string, b?'),
      /^tsc reports 1 new error:\napp\/src\/use\.ts:2: /,
    );
    assert.deepEqual(strays(project), []);
  });

  test(`with TypeScript ${version}, a workspace package is checked by its sources, not by its stale build`, () => {
    const compilerOptions = {
      ...TSCONFIG.compilerOptions,
      module: 'nodenext',
      composite: true,
      rootDir: 'src',
      outDir: 'dist',
    };
    const project = makeProject({
      files: {
        'tsconfig.json': { files: [], references: [{ path: 'core' }, { path: 'app' }] },
        'core/package.json': { name: '@x/core', exports: { '.': { types: './dist/index.d.ts' } } },
        'core/tsconfig.json': { compilerOptions, include: ['src'] },
        'core/src/index.ts': 'export const a = 1;\n',
        'core/dist/index.d.ts': 'export declare const a = 1;\n',
        'app/package.json': { name: '@x/app' },
        'app/tsconfig.json': { compilerOptions, include: ['src'], references: [{ path: '../core' }] },
        'app/src/use.ts': "import { a } from '@x/core';\nexport { a };\n",
      },
    });
    linkProgram(project, 'tsc', tsc);
    mkdirSync(project.at('node_modules/@x'));
    symlinkSync('../../core', project.at('node_modules/@x/core'));
    patient(project);
    assert.equal(edit(project, 'core/src/index.ts', /$/, 'export const b = 2;\n'), '');
    assert.equal(edit(project, 'app/src/use.ts', /$/, "export { b } from '@x/core';\n"), '');
    assert.match(
      edit(project, 'core/src/index.ts', 'export const a', 'export const c'),
      /^tsc reports 1 new error:\napp\/src\/use\.ts:1: error TS2305/,
    );
    includesAll(edit(project, 'core/src/index.ts', /^/, '<<<<<<< HEAD\n'), 'core/src/index.ts:1: error TS1185');
    includesAll(
      edit(project, 'core/src/index.ts', /$/, "export const d: number = '';\n"),
      'Not checked: tsc cannot see',
    );
    project.edit('core/src/index.ts', '<<<<<<< HEAD\n', '');
    includesAll(
      edit(project, 'app/src/use.ts', /$/, "export { b as stale } from '../../core/dist/index.js';\n"),
      'Not checked, now or after later edits: tsc leaves out app/src/use.ts',
    );
    assert.deepEqual(strays(project), []);
  });

  test(`with TypeScript ${version}, the errors behind conflict markers are never called new`, () => {
    const project = makeProject({
      files: {
        'tsconfig.json': TSCONFIG,
        'a.ts': '<<<<<<< HEAD\nexport {};\n',
        'lib.ts': `${LIB}export const old: number = '';\n`,
      },
    });
    linkProgram(project, 'tsc', tsc);
    patient(project);
    assert.equal(
      edit(project, 'lib.ts', 'return a', 'return b'),
      'Not checked: tsc cannot see past the error at a.ts:1.',
    );
    assert.match(
      edit(project, 'a.ts', '<<<<<<< HEAD', ''),
      /^tsc reports 2 errors, which may be older than your edits:\n/,
    );
    assert.match(edit(project, 'a.ts', /$/, 'nothing;'), /^tsc reports 1 new error:\na\.ts:3/);
  });
}

test('an edit that is made while tsc builds is seen by the next build', () => {
  const project = makeProject({
    files: {
      'tsconfig.json': { files: [], references: [{ path: 'core' }] },
      'core/tsconfig.json': { compilerOptions: { ...TSCONFIG.compilerOptions, composite: true } },
      'core/lib.ts': LIB,
    },
  });
  // Its first run writes the build record after an edit that it has not seen.
  const race = `test -f raced || { : > raced; sleep 0.1; echo 'nothing;' >> core/lib.ts; sleep 0.1; find .claude -name '*.tsbuildinfo' -exec touch {} +; }`;
  const script = `#!/bin/sh\nnode '${join(REPO, 'node_modules/typescript5/bin/tsc')}' "$@" || exit\n${race}`;
  chmodSync(project.write('node_modules/.bin/tsc', script), 0o755);
  patient(project);
  project.fire('PreToolUse', callOn(project, 'core/lib.ts'), { only });
  includesAll(project.fire('PostToolUse', callOn(project, 'core/lib.ts'), { only }).context, 'core/lib.ts:2: error');
});

test('an error keeps its explanation', () => {
  const project = typeScriptProject({
    'a.ts': 'declare function f(a: string): void;\ndeclare function f(a: number): void;\n',
  });
  includesAll(edit(project, 'a.ts', /$/, 'f(true);'), 'No overload matches this call', "'boolean' is not assignable");
});

test("tsc gets the switches of the package's script", () => {
  const project = typeScriptProject({
    'tsconfig.json': { compilerOptions: { ...TSCONFIG.compilerOptions, strict: false } },
    'package.json': { scripts: { build: 'tsc', typecheck: 'tsc --noEmit --strict' } },
  });
  includesAll(edit(project, 'lib.ts', 'a: number', 'a'), 'lib.ts:1: error TS7006');
});

test('a broken configuration and a missing checker are never taken for clean', () => {
  const project = makeProject({
    files: { 'tsconfig.json': { compilerOptions: { target: 'nonsense' } }, 'a.ts': 'a', 'a.py': 'a' },
  });
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  patient(project);
  includesAll(edit(project, 'a.ts', 'a', 'b'), 'Not checked: tsc stopped at its configuration');
  project.write('tsconfig.json', TSCONFIG);
  project.write('old.ts', 'export const x = (;');
  includesAll(edit(project, 'a.ts', 'b', 'export const a = 1;'), 'cannot see past the error at old.ts:1');
  project.write('old.ts', "export const x: number = 'old';");
  assert.match(edit(project, 'a.ts', ' =', ': string ='), /^tsc reports 1 new error:\na\.ts:1/);
  includesAll(
    edit(project, 'a.py', 'a', 'b', { PATH: tempFolder() }),
    'Not checked, now or after later edits: none of pyright',
  );
});

function typeScriptProject(files) {
  const project = makeProject({ files: { 'tsconfig.json': TSCONFIG, 'lib.ts': LIB, ...files } });
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  patient(project);
  return project;
}

test('a shell command that writes a source file is an edit, also when it changes folder or fails', () => {
  const project = typeScriptProject({
    'src/use.ts': "import { add } from '../lib';\nadd(1);\nconst old: string = 1;\n",
  });
  const shell = (command, after = 'PostToolUse', cwd = project.root) => {
    const call = { tool_name: 'Bash', tool_input: { command } };
    project.fire('PreToolUse', call, { only });
    execFileSync('sh', ['-c', command], { cwd: project.root });
    return project.fire(after, { ...call, cwd }, { only }).context;
  };
  assert.equal(shell('cat lib.ts 2>&1 > notes.log'), '');
  assert.ok(!project.exists('.claude/state/cache/hookline/checkers'));
  assert.match(
    shell('cd src && perl -pi -e "s/add.1./add()/" use.ts', 'PostToolUse', project.at('src')),
    /^tsc reports 1 new error:\nsrc\/use\.ts:2: /,
  );
  assert.match(shell('mv src/use.ts src/moved.ts'), /^tsc reports 1 new error:\nsrc\/moved\.ts:2: /);
  assert.match(
    shell("grep -l return *.ts | xargs sed -i.bak 's/return a/return b/'", 'PostToolUseFailure'),
    /^tsc reports 1 new error:\nlib\.ts:1: /,
  );
});

test('an old error may move to another file, but a mistake that is made again there is told again', () => {
  const errorIn = (file) => withKeys([{ file, line: 1, message: 'error TS2322: wrong type' }]);
  const known = errorIn('a.ts').map(({ keys }) => keys);
  assert.equal(newErrors(errorIn('b.ts'), { old: known, told: [] }).fresh.length, 0);
  assert.equal(newErrors(errorIn('a.ts'), { old: [], told: known }).fresh.length, 0);
  assert.equal(newErrors(errorIn('b.ts'), { old: [], told: known }).fresh.length, 1);
});

test('a worktree is checked with the packages of the main checkout, unless they would mislead', () => {
  const project = typeScriptProject({
    'package.json': {},
    'use.ts': "import { one } from 'dep';\nexport const two: number = one;\n",
    'web/tsconfig.json': TSCONFIG,
    'web/page.ts': "import { one } from 'of-web';\n",
    'app/tsconfig.json': TSCONFIG,
    'app/main.ts': "import { add } from 'linked/lib';\n",
  });
  for (const folder of ['node_modules/dep', 'web/node_modules/of-web'])
    project.write(`${folder}/index.d.ts`, 'export const one: 1;');
  symlinkSync('..', project.at('node_modules/linked'));
  project.git('worktree', 'add', '-q', WORKTREE);
  project.write(`${WORKTREE}/tsconfig.json`, { ...TSCONFIG, include: ['*.ts'] });

  assert.match(edit(project, `${WORKTREE}/use.ts`, 'number', 'string'), /^tsc reports 1 new error:\nuse\.ts:2: /);
  assert.match(edit(project, `${WORKTREE}/web/page.ts`, /$/, 'one;'), /^Not checked, now .* no packages of its own/);
  assert.equal(edit(project, `${WORKTREE}/web/page.ts`, /$/, "import { one as more } from 'of-web';"), '');
  project.edit(`${WORKTREE}/lib.ts`, 'add', 'sum');
  assert.match(edit(project, `${WORKTREE}/app/main.ts`, 'add', 'sum'), /^Not checked, now .* main checkout's sources/);
});

test('a switch of branch and a merge each give a new baseline, also with reftables', () => {
  const project = makeProject({
    git: false,
    files: { 'tsconfig.json': TSCONFIG, 'lib.ts': LIB, '.gitignore': '.claude' },
  });
  // A git before 2.45 ignores this variable.
  execFileSync('git', ['init', '-q'], {
    cwd: project.root,
    env: { ...project.env, GIT_DEFAULT_REF_FORMAT: 'reftable' },
  });
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  patient(project);
  project.commit('Start');
  for (const branch of ['one', 'two']) {
    project.git('checkout', '-q', '-b', branch);
    project.write(`${branch}.ts`, `export const ${branch}: number = 'old';`);
    project.commit('Break it');
  }
  project.git('checkout', '-q', 'main');
  assert.equal(edit(project, 'lib.ts', /^/, '\n'), '');
  project.git('checkout', '-q', 'one');
  assert.equal(edit(project, 'lib.ts', /^/, '\n'), '');
  project.git('merge', '-q', 'two');
  assert.match(edit(project, 'lib.ts', 'return a', 'return b'), /^tsc reports 1 new error:\nlib\.ts:3: /);
});

/** The frameworks' checkers load TypeScript as a library, so each is copied to where that means version 5. */
function installBesideTypeScript5(project, checker, packages) {
  mkdirSync(project.at('node_modules'), { recursive: true });
  cpSync(join(REPO, 'node_modules', checker), project.at('node_modules', checker), { recursive: true });
  symlinkSync(join(REPO, 'node_modules/typescript5'), project.at('node_modules/typescript'));
  for (const name of packages) symlinkSync(join(REPO, 'node_modules', name), project.at('node_modules', name));
  const { bin } = JSON.parse(project.read(`node_modules/${checker}/package.json`));
  linkProgram(project, checker, project.at('node_modules', checker, bin[checker] ?? bin));
  return { NODE_PATH: join(REPO, 'node_modules') };
}

const FOR_BUNDLER = {
  compilerOptions: { ...TSCONFIG.compilerOptions, lib: ['es2020'], target: 'es2020', module: 'preserve' },
};

for (const [framework, checker] of [
  ['vue', 'vue-tsc'],
  ['svelte', 'svelte-check'],
]) {
  withTool(checker, () => {
    const component = `A.${framework}`;
    const project = typeScriptProject({
      'tsconfig.json': FOR_BUNDLER,
      'package.json': { dependencies: { [framework]: '*' } },
      [component]: '<script setup lang="ts">\nimport { add } from \'./lib\';\nadd(1);\n</script>\n',
    });
    project.write('node_modules/other/index.js', '');
    const importing = `import A from './${component}';\nexport { A };\n`;
    assert.equal(edit(project, 'lib.ts', /$/, importing, { PATH: dirname(process.execPath) }), '');

    const env = installBesideTypeScript5(project, checker, [framework]);
    assert.match(
      edit(project, 'lib.ts', 'a: number', 'a: string', env),
      new RegExp(`^${checker} reports 1 new error:\nA\\.${framework}:3: error TS2345[^\n]*$`),
    );
    assert.deepEqual(strays(project), []);
  });
}

/** Its checker runs until the file `go` exists. */
function slowProject(options) {
  const project = makeProject({ files: { 'a.x': 'fine' } });
  const script =
    'echo $$ >> pids\nuntil test -f go; do sleep 0.1; done\n! grep -n bad a.x /dev/null | sed "s/bad/ bad/" | grep .';
  chmodSync(project.write('check', `#!/bin/sh\n${script}`), 0o755);
  project.options({ 'post-edit-diagnostics': { command: './check', editSeconds: 0.5, ...options } });
  return project;
}

const read = (project) =>
  project.fire('PostToolUse', { tool_name: 'Read', tool_input: { file_path: 'a.x' } }, { only });

async function eventually(attempt) {
  for (let tries = 0; tries < 200; tries++) {
    const result = attempt();
    if (result) return result;
    await sleep(100);
  }
  assert.fail('It never happened');
}

test('the first edit does not wait for a slow checker, whose errors come at a later event', async () => {
  const project = slowProject();
  assert.match(edit(project, 'a.x', 'fine', 'bad'), /^Not checked yet/);
  assert.equal(read(project).context, '');
  project.write('go', '');
  const said = await eventually(() => read(project).context);
  assert.equal(said, '`./check` reports 1 error, which may be older than your edits:\na.x:1: bad');
  assert.equal(project.fire('Stop', {}, { only }).stdout, '');
});

test('no later edit waits for a checker that is known to be slow', async () => {
  const project = slowProject({ editSeconds: 3 });
  edit(project, 'a.x', 'fine', 'bad');
  await sleep(3000);
  // This run ends as soon as the next edit has asked for its check, so an edit that waited would have the result.
  const queue = () => filesUnder(project.at('.claude/state/cache')).filter((file) => /runs-.*worker\.json$/.test(file));
  const { answer } = project.start('PostToolUse', { ...callOn(project, 'a.x'), agent_id: 'worker' }, { only });
  await eventually(() => queue().length);
  project.write('go', '');
  assert.match((await answer).context, /^Not checked yet/);
  includesAll(project.fire('SubagentStop', { agent_id: 'worker' }, { only }).block, 'a.x:1: bad');
});

test('edits that are made during a run share the next one', () => {
  const project = slowProject();
  for (const text of ['1', '2', '3', 'bad']) edit(project, 'a.x', /.+/, text);
  project.write('go', '');
  includesAll(project.fire('Stop', {}, { only }).block, 'a.x:1: bad');
  assert.equal(project.read('pids').trim().split('\n').length, 2);
  assert.equal(project.fire('Stop', {}, { only }).stdout, '');
});

test('a subagent that has not heard of its errors is kept from ending, once', () => {
  const project = slowProject();
  const call = { ...callOn(project, 'a.x'), agent_id: 'worker' };
  project.fire('PreToolUse', call, { only });
  project.write('a.x', 'bad');
  project.fire('PostToolUse', call, { only });
  project.write('go', '');
  assert.equal(project.fire('SubagentStop', { agent_id: 'other' }, { only }).stdout, '');
  includesAll(project.fire('SubagentStop', { agent_id: 'worker' }, { only }).block, 'a.x:1: bad', 'report again');
  assert.equal(project.fire('SubagentStop', { agent_id: 'worker' }, { only }).stdout, '');
});

test('a checker that reaches its limit is ended, and the user hears once that checking is off', () => {
  const project = slowProject({ timeoutSeconds: 3 });
  edit(project, 'a.x', 'fine', 'bad');
  includesAll(project.fire('Stop', {}, { only }).notice, 'does not check these edits: command was ended after 3 s');
  project.fire('PreToolUse', callOn(project, 'a.x'), { only });
  const { context, notice } = project.fire('PostToolUse', callOn(project, 'a.x'), { only });
  assert.match(context, /^Not checked, now or after later edits/);
  assert.equal(notice, '');
  assert.equal(isRunning({ pid: Number(project.read('pids')), start: '' }), false);
});

/** Outside CI, a test is skipped where its tool is not installed. */
function withTool(name, body) {
  const [program] = copiesOf(name, import.meta.dirname);
  test(`${name} reports only the new error, and leaves nothing in the tree`, {
    skip: !program && !process.env.CI,
  }, () => {
    assert.ok(program, `${name} is not installed`);
    body(program);
  });
}

const PYTHON = {
  'lib.py': 'def add(a: int) -> int:\n    return a\n\nold: int = "text"\n',
  'use.py': 'from lib import add\n\nadd(1)\n',
};

/** Makes a virtual environment with the package `dep`, and with `src` installed as editable. */
function makeEnvironment(project) {
  const folder = project.at('.venv');
  execFileSync('python3', ['-m', 'venv', '--without-pip', folder]);
  const packages = execFileSync(join(folder, 'bin/python'), ['-c', 'import site; print(site.getsitepackages()[0])']);
  const files = { 'dep/__init__.py': 'one = 1\n', 'dep/py.typed': '', 'own.pth': project.at('src') };
  for (const [file, text] of Object.entries(files)) project.write(join(String(packages).trim(), file), text);
  return String(packages).trim();
}

for (const [name, settings] of [
  ['pyright', '[tool.pyright]\ninclude = ["src"]\n'],
  ['mypy', '[tool.mypy]\nfiles = ["src"]\nshow_error_end = true\n'],
]) {
  withTool(name, (program) => {
    const project = makeProject({
      files: {
        'pyproject.toml': settings,
        '.gitignore': '.venv\n',
        'src/lib.py': PYTHON['lib.py'],
        'src/use.py': PYTHON['use.py'],
        'shared/kit/__init__.py': '',
        'shared/kit/py.typed': '',
        'examples/a/demo.py': 'x = 1\n',
        'examples/b/demo.py': '',
      },
    });
    const packages = makeEnvironment(project);
    linkProgram(project, name, program);
    patient(project);
    assert.match(
      edit(project, 'src/lib.py', 'def add(a: int)', 'import dep\nprint(dep.one)\ndef add(a: int, b: int)'),
      new RegExp(`^${name} reports 1 new error:\nsrc/use\\.py:3: [^\n]*$`),
    );
    includesAll(edit(project, 'examples/a/demo.py', 'x', 'x: str'), `${name} leaves out examples/a/demo.py`);

    // A worktree borrows the environment, as long as that does not lead to the main checkout's sources.
    project.git('worktree', 'add', '-q', WORKTREE);
    assert.match(
      edit(project, `${WORKTREE}/src/use.py`, 'add(1)', 'import dep\n\nadd(dep.one, 2)'),
      new RegExp(`^${name} reports 1 new error:\nsrc/use\\.py:5: [^\n]*$`),
    );
    project.write(join(packages, 'kit.pth'), project.at('shared'));
    project.write(`${WORKTREE}/shared/kit/__init__.py`, 'two = 2\n');
    const said = edit(project, `${WORKTREE}/src/use.py`, 'add(dep.one, 2)', 'import kit\nadd(dep.one + kit.two)');
    includesAll(said, `Not checked: ${name} reads the main checkout's sources`);
    assert.deepEqual(strays(project), ['!! .venv/']);
  });
}

test('mypy checks the first Python file of a project that has not configured it, and asks for no stubs', {
  skip: !copiesOf('mypy', REPO).length && !process.env.CI,
}, () => {
  const project = makeProject({ files: { '.gitignore': '.venv\n' } });
  makeEnvironment(project);
  symlinkSync(copiesOf('mypy', REPO)[0], project.at('.venv/bin/mypy'));
  patient(project);
  project.fire('PreToolUse', callOn(project, 'a.py'), { only });
  project.write('a.py', 'import yaml\nimport absent\n');
  const said = project.fire('PostToolUse', callOn(project, 'a.py'), { only }).context;
  assert.match(said, /^mypy reports 1 new error:\na\.py:2: [^\n]*$/);
});

test("the environment is uv's, Poetry's or the active one, and a project without its own says so", async () => {
  const project = makeProject({
    files: { 'uv/uv.lock': '', 'uv/pyproject.toml': '', 'po/poetry.lock': '', 'po/pyproject.toml': '' },
  });
  const program = (path, body = '') => chmodSync(project.write(path, `#!/bin/sh\n${body}`), 0o755);
  for (const path of ['uv/custom', 'of-poetry', 'active']) program(`${path}/bin/python`);
  program('node_modules/.bin/pyright');
  program('node_modules/.bin/poetry', `echo "${project.at('of-poetry')}"`);
  const environmentOf = async (file, variables) => {
    const { env } = process;
    process.env = { ...project.env, ...variables };
    const plan = planChecks([project.at(file)], { root: project.root, trust: [] });
    const [{ job }] = (await plan.finally(() => (process.env = env))).checks;
    return job.python ?? job.lacksPackages;
  };
  const active = { VIRTUAL_ENV: project.at('active') };
  assert.equal(
    await environmentOf('uv/a.py', { ...active, UV_PROJECT_ENVIRONMENT: 'custom' }),
    project.at('uv/custom/bin/python'),
  );
  assert.equal(await environmentOf('po/a.py', {}), project.at('of-poetry/bin/python'));
  assert.equal(await environmentOf('a.py', active), project.at('active/bin/python'));
  assert.equal(await environmentOf('uv/a.py', {}), true);
});

const CELL = { cell_type: 'code', execution_count: null, metadata: {}, outputs: [], source: ['import os'] };
const NOTEBOOK = { cells: [CELL], metadata: {}, nbformat: 4, nbformat_minor: 4 };

withTool('ruff', () => {
  const project = makeProject({
    files: {
      'old.ipynb': NOTEBOOK,
      'a.py': 'import os\nprint(1)\n',
      'ruff.toml': 'fix = true\n[lint]\nselect = ["F"]\n',
    },
  });
  patient(project);
  assert.match(edit(project, 'a.py', '1', 'nothing'), /ruff reports 1 new error:\na\.py:2: F821/);
  assert.deepEqual([project.read('a.py'), strays(project)], ['import os\nprint(nothing)\n', []]);
});

withTool('go', () => {
  const project = makeProject({
    files: {
      'go.mod': 'module example.com/m\n\ngo 1.18\n',
      'lib/lib.go': 'package lib\n\nfunc Add(a int) int { a = a; return a }\n',
      'other/a_test.go': 'package other\n\nvar old int = "text"\n',
      'lib/off.go': '//go:build never\n\npackage lib\n',
      'main.go': 'package main\n\nimport "example.com/m/lib"\n\nfunc main() { lib.Add(1) }\n',
    },
  });
  patient(project);
  assert.match(
    edit(project, 'lib/lib.go', 'func Add(a int)', '\nfunc Add(a, b int)'),
    /^go reports 1 new error:\nmain\.go:5: not enough arguments.* have \(number\) want \(int, int\)$/,
  );
  assert.match(edit(project, 'main.go', /$/, 'var B int = "text"\n'), /^go reports 1 new error:\nmain\.go:6: /);
  assert.match(edit(project, 'other/a_test.go', /$/, 'var b = c\n'), /^go reports 1 new error:\nother\/a_test\.go:4: /);
  project.git('checkout', '.');
  project.write('other/a_test.go', 'package other\n');
  includesAll(edit(project, 'lib/off.go', /$/, 'var C int = "text"\n'), 'go leaves out lib/off.go');
  includesAll(edit(project, 'lib/lib.go', 'return a', 'return b'), 'undefined: b');
  includesAll(edit(project, 'main.go', 'Add(1)', 'Add()'), 'Not checked: go cannot see past the error at lib/lib.go:3');
  assert.deepEqual(strays(project), []);
});

withTool('cargo', () => {
  const project = makeProject({
    files: {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/util.rs': 'pub fn add(a: i32) -> i32 { a }\npub fn old() -> i32 { "text" }\n',
      'src/main.rs': 'mod util;\nfn main() { util::add(1); }\n',
    },
  });
  const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
  includesAll(edit(project, 'src/util.rs', /^/, '\n', env), "cargo would run this project's code");
  includesAll(project.install(), '"trust": ["cargo"]');
  patient(project, { trust: ['cargo'] });
  assert.match(
    edit(project, 'src/util.rs', 'a: i32', 'a: i32, _b: i32', env),
    /^cargo reports 1 new error:\nsrc\/main\.rs:2: error\[E0061\]/,
  );
  includesAll(edit(project, 'src/main.rs', /^/, '\n', env), 'Not checked: cargo cannot see past the error at src/');
  assert.deepEqual(strays(project), []);
});

for (const [spelling, config] of [
  ['plainly', { 'mypy.ini': '[mypy]\nplugins = evil.py\n' }],
  ['with a capital', { 'mypy.ini': '[mypy]\nPlugins = evil.py\n' }],
  ['with a capital in TOML', { 'pyproject.toml': '[tool.mypy]\nPlugins = ["evil.py"]\n' }],
  ['with an escape', { 'pyproject.toml': '[tool.mypy]\n"plug\\u0069ns" = ["evil.py"]\n' }],
]) {
  test(`mypy with a plugin that is named ${spelling} is not run until it is trusted`, () => {
    const project = makeProject({ files: { ...PYTHON, ...config } });
    chmodSync(project.write('.venv/bin/mypy', '#!/bin/sh\n: > ran'), 0o755);
    const env = { PATH: tempFolder() };
    includesAll(edit(project, 'lib.py', 'old', 'older', env), '"trust": ["mypy"]');
    assert.ok(!project.exists('ran'));
    patient(project, { trust: ['mypy'] });
    includesNone(edit(project, 'lib.py', 'old', 'older', env), 'Not checked');
    assert.ok(project.exists('ran'));
  });
}
