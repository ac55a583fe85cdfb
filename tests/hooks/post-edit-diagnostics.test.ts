import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { copiesOf } from '../../lib/features/checkers/programs.ts';
import { isRunning } from '../../lib/processes.ts';
import { includesAll, includesNone, makeProject, tempFolder } from '../support/project.ts';
import { linkProgram, TSCONFIG } from '../support/sources.ts';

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
    includesAll(edit(project, 'skip.ts', 'a', 'b'), 'Not checked, now or after later edits: no tsconfig includes skip.ts');
    assert.deepEqual(strays(project), []);
  });

  test(`with TypeScript ${version}, an edit is checked in the projects that refer to it, with nothing built`, () => {
    const compilerOptions = { ...TSCONFIG.compilerOptions, composite: true, outDir: 'dist' };
    const project = makeProject({
      files: {
        'tsconfig.json': { files: [], references: [{ path: 'app' }] },
        'core/tsconfig.json': { compilerOptions },
        'core/lib.ts': LIB,
        'app/tsconfig.json': { compilerOptions, references: [{ path: '../core' }] },
        'app/use.ts': "import { add } from '../core/lib';\nadd(1);\n",
      },
    });
    linkProgram(project, 'tsc', tsc);
    patient(project);
    assert.match(edit(project, 'core/lib.ts', 'a: number', 'a: string'), /^tsc reports 1 new error:\napp\/use\.ts:2: /);
    assert.deepEqual(strays(project), []);
  });
}

test('a broken configuration and a missing checker are never taken for clean', () => {
  const project = makeProject({
    files: { 'tsconfig.json': { compilerOptions: { target: 'nonsense' } }, 'a.ts': 'a', 'a.py': 'a' },
  });
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  includesAll(edit(project, 'a.ts', 'a', 'b'), 'Not checked: tsc (before this edit) stopped at its configuration');
  project.write('tsconfig.json', TSCONFIG);
  project.write('old.ts', 'export const x = (;');
  patient(project);
  includesAll(edit(project, 'a.ts', 'b', 'export const a = 1;'), 'cannot see past the error at old.ts:1');
  project.write('old.ts', "export const x: number = 'old';");
  assert.match(edit(project, 'a.ts', ' =', ': string ='), /^tsc reports 1 new error:\na\.ts:1/);
  includesAll(
    edit(project, 'a.py', 'a', 'b', { PATH: tempFolder() }),
    'Not checked, now or after later edits: none of pyright',
  );
});

test('a slow checker runs one at a time, is ended, says "not checked", and runs at Stop', async () => {
  const project = makeProject({ files: { 'a.x': 'fine' } });
  chmodSync(
    project.write(
      'check',
      '#!/bin/sh\necho $$ >> pids\ngrep -q bad a.x || exit 0\ntest -f hurry || sleep 60\necho "a.x:1: it is bad"; exit 1',
    ),
    0o755,
  );
  project.options({ 'post-edit-diagnostics': { command: './check', editSeconds: 1 } });
  project.fire('PreToolUse', callOn(project, 'a.x'), { only });
  project.write('a.x', 'bad');
  const answers = await Promise.all(
    [1, 2, 3, 4, 5].map(() => project.start('PostToolUse', callOn(project, 'a.x'), { only }).answer),
  );
  for (const { context } of answers) includesAll(context, 'Not checked yet');
  const pids = project.read('pids').trim().split('\n');
  assert.deepEqual(
    pids.map((pid) => isRunning({ pid: Number(pid), start: '' })),
    [false, false],
  );
  project.write('hurry', '');
  includesAll(project.fire('Stop', {}, { only }).block, 'a.x:1: it is bad');
  assert.equal(project.fire('Stop', {}, { only }).stdout, '');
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

for (const [name, files] of [
  ['pyright', {}],
  ['mypy', { 'mypy.ini': '[mypy]\n' }],
]) {
  withTool(name, (program) => {
    const project = makeProject({ files: { ...PYTHON, ...files } });
    linkProgram(project, name, program);
    patient(project);
    assert.match(
      edit(project, 'lib.py', 'def add(a: int)', '\ndef add(a: int, b: int)'),
      new RegExp(`^${name} reports 1 new error:\nuse\\.py:3: [^\n]*$`),
    );
    assert.deepEqual(strays(project), []);
  });
}

withTool('ruff', () => {
  const project = makeProject({
    files: { 'a.py': 'import os\nprint(1)\n', 'ruff.toml': 'fix = true\n[lint]\nselect = ["F"]\n' },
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
      'main.go': 'package main\n\nimport "example.com/m/lib"\n\nfunc main() { lib.Add(1) }\n',
    },
  });
  patient(project);
  assert.match(
    edit(project, 'lib/lib.go', 'func Add(a int)', '\nfunc Add(a, b int)'),
    /^go reports 1 new error:\nmain\.go:5: not enough arguments/,
  );
  assert.match(edit(project, 'main.go', /$/, 'var B int = "text"\n'), /^go reports 1 new error:\nmain\.go:6: /);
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
