/** The tasks that a folder's own files define, for each task runner. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { readText } from '../../files/text-file.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { packageManagerOf, pythonTool } from './defaults.ts';
import { FILES } from './task-files.ts';

export interface Task {
  name: string;
  command: string;
  language?: string;
  /** The commands that it runs, the tasks that it depends on included. Empty if they are not known. */
  script: string;
}

type Reader = (folder: string, top: string) => Task[] | Promise<Task[]>;
const READERS: Reader[] = [npmTasks, composerTasks, makeTasks, justTasks, miseTasks, taskfileTasks, toxTasks, noxTasks];

/** A name becomes part of a command that the model is told to run, so it must be one plain word. */
const PLAIN_NAME = /^\w[\w:.-]{0,60}$/;

export async function tasksIn(folder: string, top: string): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const read of READERS) {
    try {
      tasks.push(...(await read(folder, top)));
    } catch {
      // Its runner cannot read that file either, so it has no task that works.
    }
  }
  return tasks.filter(({ name }) => PLAIN_NAME.test(name));
}

/** `scripts` has each task's name, and its commands. */
const tasksOf = (runner: string, scripts: [string, string][], language?: string): Task[] =>
  [...new Map(scripts)].map(([name, script]) => ({ name, command: `${runner} ${name}`, language, script }));

/** One string or a list of them, as most task files allow. */
const textsOf = (value: unknown): string[] => [value].flat().map(asText).filter(Boolean);

function scriptOf(runner: string, dependencies: string[], commands: string[]): string {
  return [...dependencies.map((name) => `${runner} ${name}`), ...commands].join('\n');
}

/** For Make and just. `rest` starts after a rule's colon: the tasks that it needs, then its indented lines. */
function recipeOf(runner: string, rest: string): string {
  const [, needs = '', body = ''] = /^(.*)((?:\r?\n[ \t].*)*)/.exec(rest) ?? [];
  const lines = body.split('\n').map((line) =>
    line
      .trim()
      .replace(/^[@+-]+/, '')
      .replace(/\$[({](MAKE|GO|PYTHON|NPM|CARGO|PYTEST)[)}]/g, (_, name) => name.toLowerCase()),
  );
  return scriptOf(runner, needs.replace(/#.*/, '').match(/[\w:.-]+/g) ?? [], lines);
}

/** The text of the first of these files that exists. */
function firstText(folder: string, names: string[]): string {
  const name = names.find((each) => existsSync(join(folder, each)));
  return (name && readText(join(folder, name))) ?? '';
}

const parseToml = async (text: string): Promise<Fields> => (text ? (await import('smol-toml')).parse(text) : {});
const captured = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, part = '']) => part);

function npmTasks(folder: string, top: string): Task[] {
  const scripts = Object.entries(asFields(readJsonc(join(folder, 'package.json'))?.scripts));
  const manager = packageManagerOf(folder, top);
  return scripts
    .filter(([, line]) => !asText(line).includes('no test specified'))
    .map(([name, line]) => {
      // `bun test` is Bun's own test runner.
      const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
      return { name, command, language: 'js', script: asText(line) };
    });
}

function composerTasks(folder: string): Task[] {
  const scripts = Object.entries(asFields(readJsonc(join(folder, 'composer.json'))?.scripts));
  const written = (lines: unknown): string => textsOf(lines).join('\n').replace(/^@/gm, 'composer ');
  return tasksOf(
    'composer',
    scripts.map(([name, lines]) => [name, written(lines)]),
    'php',
  );
}

/** Asking make itself would run the `$(shell …)` in the file. */
function makeTasks(folder: string): Task[] {
  const text = firstText(folder, FILES.make);
  const scripts = new Map<string, string>();
  for (const { 0: head, 1: targets = '', index } of text.matchAll(/^(\w[\w .-]*)::?(?![:=])/gm)) {
    const recipe = recipeOf('make', text.slice(index + head.length));
    // Several rules may add to one target.
    for (const name of targets.trim().split(/ +/)) scripts.set(name, `${scripts.get(name) ?? ''}\n${recipe}`);
  }
  return tasksOf('make', [...scripts]);
}

/** A recipe that needs an argument cannot be run as it stands. */
function justTasks(folder: string): Task[] {
  const recipe = /^@?([A-Za-z][\w-]*)(?: +(?:\*\$?[\w-]+|[+*]?\$?[\w-]+ *= *(?:'[^']*'|"[^"]*"|\w+)))* *:(?!=)/gm;
  const text = firstText(folder, FILES.just);
  const recipes = [...text.matchAll(recipe)];
  return tasksOf(
    'just',
    recipes.map(({ 0: head, 1: name = '', index }) => [name, recipeOf('just', text.slice(index + head.length))]),
  );
}

/** mise merges all its files. A script in one of its folders is a task too. */
async function miseTasks(folder: string): Promise<Task[]> {
  const found: [string, string][] = [];
  for (const file of FILES.mise) {
    const { tasks } = await parseToml(firstText(folder, [file]));
    for (const [name, task] of Object.entries(asFields(tasks))) {
      const { hide, depends, run = task } = asFields(task);
      if (!hide) found.push([name, scriptOf('mise run', textsOf(depends), textsOf(run))]);
    }
  }
  for (const scripts of FILES.miseScripts.map((name) => join(folder, name)).filter(existsSync)) {
    const paths = readdirSync(scripts, { recursive: true, encoding: 'utf8' });
    const files = paths.filter((path) => statSync(join(scripts, path)).isFile());
    for (const path of files) found.push([path.replace(/[\\/]_default$|\.\w+$/, '').replace(/[\\/]/g, ':'), '']);
  }
  return tasksOf('mise run', found);
}

async function taskfileTasks(folder: string): Promise<Task[]> {
  const text = firstText(folder, FILES.task);
  if (!text) return [];
  const { parse } = await import('yaml');
  const tasks = Object.entries(asFields(asFields(parse(text, { logLevel: 'error' })).tasks));
  const listed = tasks.filter(([, task]) => !asFields(task).internal);
  return tasksOf(
    'task',
    listed.map(([name, task]) => [name, taskfileScript(task)]),
  );
}

function taskfileScript(task: unknown): string {
  const { deps, cmd, cmds = cmd ?? task } = asFields(task);
  const steps = [cmds].flat();
  const needed = [
    ...asList(deps).map((each) => asFields(each).task ?? each),
    ...steps.map((step) => asFields(step).task),
  ];
  return scriptOf('task', textsOf(needed), textsOf(steps.map((step) => asFields(step).cmd ?? step)));
}

/** tox by itself runs the tests. Its other environments have names. */
async function toxTasks(folder: string, top: string): Promise<Task[]> {
  const manifest = firstText(folder, ['pyproject.toml']);
  const inManifest = manifest.includes('tool.tox') && asFields(asFields((await parseToml(manifest)).tool).tox);
  const toml = inManifest || (await parseToml(firstText(folder, ['tox.toml'])));
  const ini = firstText(folder, ['tox.ini']) + firstText(folder, ['setup.cfg']) + asText(toml.legacy_tox_ini);
  // Many projects keep only a linter's settings in tox.ini.
  if (!/^\s*\[testenv/m.test(ini) && !toml.env_run_base && !toml.env) return [];

  const tox = pythonTool('tox', folder, top);
  const sections = [...ini.matchAll(/^\s*\[testenv:([\w.-]+)\]([^[]*)/gm)];
  const commandsIn = (section: string): string => /^\s*commands *=(.*(?:\r?\n[ \t].*)*)/m.exec(section)?.[1] ?? '';
  const scripts = sections.map(([, name = '', section = '']): [string, string] => [name, commandsIn(section)]);
  for (const [name, env] of Object.entries(asFields(toml.env))) {
    const commands = asList(asFields(env).commands).map((words) => textsOf(words).join(' '));
    scripts.push([name, commands.join('\n')]);
  }
  const hasBase = /^\s*\[testenv\]/m.test(ini) || toml.env_run_base;
  const base = hasBase ? [{ name: 'test', command: `${tox} -e py`, language: 'python', script: '' }] : [];
  return [...base, ...tasksOf(`${tox} -e`, scripts, 'python')];
}

function noxTasks(folder: string, top: string): Task[] {
  const session = /^@(?:nox\.)?session\b([\s\S]*?)^def (\w+).*((?:\r?\n(?:[ \t)].*)?$)*)/gm;
  const sessions = [...firstText(folder, ['noxfile.py']).matchAll(session)];
  const scripts = sessions.map(([, head = '', name = '', body = '']): [string, string] => {
    const commands = captured(body, /\.run\(([^)]*)/g).map((call) => captured(call, /["']([^"']*)["']/g).join(' '));
    return [/\bname ?= ?["']([^"']+)/.exec(head)?.[1] ?? name, commands.join('\n')];
  });
  return scripts.length ? tasksOf(`${pythonTool('nox', folder, top)} -s`, scripts, 'python') : [];
}
