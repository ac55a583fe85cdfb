import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checksIn, commandsIn, testCommandIn } from '../../lib/toolchains/index.ts';
import { makeProject } from '../support/project.ts';

const GO = { 'go.mod': 'module shop\n' };
const PYTEST = { 'requirements.txt': 'pytest\nruff\n' };

for (const [name, files, expected] of [
  ['a language with no tasks', GO, 'go build ./..., go test ./...'],
  [
    'mise',
    {
      ...GO,
      'mise.toml':
        '[tasks]\nlint = "x"\n[tasks.test]\nrun = "x"\n[tasks."test:ci"]\nrun = "x"\n[tasks.fmt]\nhide = true',
    },
    'mise run lint, mise run test, mise run test:ci, go build ./...',
  ],
  [
    'scripts of mise',
    { 'mise-tasks/test/_default': '', '.mise/tasks/lint/go.sh': '' },
    'mise run test, mise run lint:go',
  ],
  [
    'Make',
    {
      ...GO,
      GNUmakefile: 'check := yes\n.PHONY: test\nbuild lint: deps\n\tx\nunit-test:\n\tx\ndocker-build:\n',
      Makefile: 'fmt:',
    },
    'make build, make lint, make unit-test',
  ],
  [
    'just',
    { '.justfile': 'check := "x"\n@test *args:\n  x\nlint mode="a:b": deps\n  x\nbuild target:\n  x\n_fmt:\n' },
    'just test, just lint',
  ],
  [
    'Task',
    { ...GO, 'Taskfile.yml': 'version: 3\ntasks:\n  test: {cmds: [x]}\n  lint: {internal: true}\n  build: x\n' },
    'task test, task build',
  ],
  ['tox', { ...PYTEST, 'tox.ini': '[tox]\n[testenv]\n[testenv:lint]\n[testenv:docs]\n' }, 'tox -e py, tox -e lint'],
  [
    'tox in pyproject.toml, locked by uv',
    { 'pyproject.toml': '[tool.tox.env_run_base]\na = 1\n[tool.tox.env.typing]\na = 1', 'uv.lock': 'name = "tox"' },
    'uv run tox -e py, uv run tox -e typing',
  ],
  ['a tox.ini that only holds settings', { ...PYTEST, 'tox.ini': '[flake8]\n' }, 'pytest, ruff check'],
  [
    'nox',
    {
      ...PYTEST,
      'noxfile.py': '@nox.session(\n python=["3"],\n)\ndef tests(s): ...\n@nox.session(name="lint")\ndef x(s): ...\n',
    },
    'nox -s tests, nox -s lint',
  ],
  [
    'package scripts beside another language',
    { ...GO, 'package.json': { packageManager: 'yarn@4', scripts: { test: 'x', 'lint; rm -rf': 'x', release: 'x' } } },
    'yarn test, go build ./..., go test ./...',
  ],
  [
    'Deno',
    { 'deno.jsonc': '{ "tasks": { "test": "deno test", /**/ "lint": { "command": "x" } } }' },
    'deno task test, deno task lint',
  ],
  ['a task file that is damaged', { ...GO, 'mise.toml': '[tasks', justfile: 'test:\n' }, 'just test, go build ./...'],
  [
    'a file saved on Windows',
    { 'mise.toml': Buffer.from('\ufeff[tasks.test]\r\nrun = "x"\r\n', 'utf16le') },
    'mise run test',
  ],
]) {
  test(`the commands of ${name}`, () => {
    const commands = commandsIn(makeProject({ files, git: false }).root);
    assert.equal(commands.map(({ command }) => command).join(', '), expected);
  });
}

test('the test command is that of the main suite, or nothing', () => {
  const commandOf = (scripts) =>
    testCommandIn(makeProject({ files: { 'package.json': { scripts }, 'pnpm-lock.yaml': '' }, git: false }).root);
  assert.equal(commandOf({ 'test:e2e': 'x', e2e: 'x', test: 'x' }), 'pnpm test');
  assert.equal(commandOf({ 'test:watch': 'x', e2e: 'x', test: 'echo "Error: no test specified"' }), undefined);
});

for (const [command, language] of [
  ['nyc mocha', 'js'],
  ['npx nyc --reporter lcov mocha', 'js'],
  ['cross-env CI=1 jest', 'js'],
  ['yarn vitest run', 'js'],
  ['deno task test', 'js'],
  ['coverage run -m pytest', 'python'],
  ['uv run --with x python -m coverage run --source app -m pytest', 'python'],
  ['docker compose exec -T web pytest', 'python'],
]) {
  test(`${command} is a test run in ${language}`, () => {
    assert.deepEqual(
      checksIn(command).map((check) => [check.kind, check.language]),
      [['test', language]],
    );
  });
}
