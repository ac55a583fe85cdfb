import { parseToml } from '../files/parsers.cjs';
import { asFields, asText } from '../values.ts';
import { hasFile, manifestText, tasksOf } from './manifest.ts';
import type { TaskDefinition, Toolchain } from './toolchain.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'requirements.txt'];

export const python: Toolchain = {
  language: 'python',
  manifests: Object.fromEntries(MANIFESTS.map((name) => [name, packageManager])),
  launcher: /^(?:uvx|(?:uv|poetry|pipenv|pdm|hatch|coverage) run|python[\d.]* -m) /,
  launcherValueFlags: ['--with', '--extra', '--group', '--python', '--from', '--source', '--omit', '--rcfile'],
  interpreter: /^python[\d.]*$/,
  tools: [
    { commands: [/^pytest (?:\S+ )*(?:--co|--fixtures|--markers|-V)(?: |$)/] },
    { kind: 'test', commands: ['pytest', 'unittest'] },
    { kind: 'test', commands: ['tox', 'nox', /manage\.py test\b/] },
    { kind: 'build', commands: ['mypy', 'pyright', 'ty check'] },
    { kind: 'lint', commands: ['ruff check', 'flake8', 'pylint', 'pyflakes', 'pycodestyle', 'bandit'] },
    { commands: ['ruff', 'black', 'isort', 'py_compile', 'compileall'] },
  ],
  taskRunners: [
    {
      programs: ['tox'],
      files: ['tox.ini', 'setup.cfg', 'pyproject.toml', 'tox.toml'],
      mergesFiles: true,
      parse: toxEnvironments,
      command: (task, folder, top) => `${lockedTool('tox', folder, top)} -e ${task}`,
      testTasks: /^py(?:py|thon)?[\d.]*(?:-|$)/,
    },
    {
      programs: ['nox'],
      files: ['noxfile.py'],
      parse: noxSessions,
      command: (task, folder, top) => `${lockedTool('nox', folder, top)} -s ${task}`,
      testTasks: /^py(?:test)?$/,
    },
    { programs: ['poe'], files: [] },
  ],
  defaultCommands(folder, top) {
    const words = new Set(manifestText(folder, ...MANIFESTS).split(/\W+/));
    const manager = packageManager(folder, top);
    const run = (tool: string, command = tool): string | false =>
      words.has(tool) && (manager ? `${manager} run ${command}` : command);
    return { test: [run('pytest')], lint: [run('ruff', 'ruff check'), run('mypy')] };
  },
  summaries: [
    {
      // pytest
      totals: /^[= ]*(\d+ (?:x?passed|x?failed|skipped|errors?)(?:, \d+ [a-z ]+)*) in [\d.]+s\b/gm,
      failedTest: /^(?:FAILED|ERROR) (\S+\.py\S*)/gm,
      assertion: /^E {3}(.*(?:\nE {3}.*){0,5})/m,
      noTests: /^[= ]*(?:no tests ran|\d+ deselected) in |^\S+: error: unrecognized arguments/m,
    },
    {
      // unittest
      totals: /^Ran \d+ tests? in .*\n(?:OK|FAILED)\b.*/gm,
      failedTest: /^(?:FAIL|ERROR): (\w+) \(/gm,
      assertion: /^(?:FAIL|ERROR): .*\n(?:.*\n)?-+\nTraceback .*\n(?: .*\n)+(.*)/m,
      noTests: /^Ran 0 tests/m,
    },
  ],
  notFound: /No module named '?pytest/,
};

function packageManager(folder: string, top: string): string | undefined {
  return ['uv', 'poetry', 'pdm'].find((name) => hasFile(folder, `${name}.lock`) || hasFile(top, `${name}.lock`));
}

/** A tool that the project has locked is run in its environment. */
function lockedTool(tool: string, folder: string, top: string): string {
  const manager = packageManager(folder, top);
  const lock = manager && manifestText(folder, `${manager}.lock`) + manifestText(top, `${manager}.lock`);
  return lock?.includes(`name = "${tool}"`) ? `${manager} run ${tool}` : tool;
}

/** The base environment, which runs the tests, is listed as `py`. */
function toxEnvironments(text: string, file: string): TaskDefinition[] {
  if (!file.endsWith('.toml')) {
    const sections = text.matchAll(/^\s*\[testenv(?::([\w.-]+))?\]([^[]*)/gm);
    return [...sections].map(([, name = 'py', script = '']) => ({ name, script }));
  }
  const isShared = file === 'pyproject.toml';
  if (isShared && !text.includes('tool.tox')) return [];
  const toml = parseToml(text);
  const { env_run_base, env, legacy_tox_ini } = isShared ? asFields(asFields(toml.tool).tox) : toml;
  const tasks = [...tasksOf(env_run_base ? { py: env_run_base } : {}), ...tasksOf(env)];
  return [...tasks, ...toxEnvironments(asText(legacy_tox_ini), 'tox.ini')];
}

function noxSessions(text: string): TaskDefinition[] {
  const session = /^@(?:nox\.)?session\b([\s\S]*?)^def (\w+).*((?:\r?\n(?:[ \t)].*)?$)*)/gm;
  return [...text.matchAll(session)].map(([script, head = '', name = '']) => ({
    name: /\bname ?= ?["']([^"']+)/.exec(head)?.[1] ?? name,
    script,
  }));
}
