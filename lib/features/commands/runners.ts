/** The tasks that a folder's own files define, for each task runner. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { readText } from '../../files/text-file.ts';
import { asFields, asText, type Fields } from '../../values.ts';
import { packageManagerOf, pythonTool } from './defaults.ts';
import { FILES } from './task-files.ts';

export interface Task {
  name: string;
  command: string;
  language?: string;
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

const tasksOf = (runner: string, names: string[], language?: string): Task[] =>
  [...new Set(names)].map((name) => ({ name, command: `${runner} ${name}`, language }));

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
    .map(([name]) => {
      // `bun test` is Bun's own test runner.
      const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
      return { name, command, language: 'js' };
    });
}

function composerTasks(folder: string): Task[] {
  return tasksOf('composer', Object.keys(asFields(readJsonc(join(folder, 'composer.json'))?.scripts)), 'php');
}

/** Asking make itself would run the `$(shell …)` in the file. */
function makeTasks(folder: string): Task[] {
  const rules = captured(firstText(folder, FILES.make), /^(\w[\w .-]*)::?(?![:=])/gm);
  return tasksOf(
    'make',
    rules.flatMap((targets) => targets.trim().split(/ +/)),
  );
}

/** A recipe that needs an argument cannot be run as it stands. */
function justTasks(folder: string): Task[] {
  const recipe = /^@?([A-Za-z][\w-]*)(?: +(?:\*\$?[\w-]+|[+*]?\$?[\w-]+ *= *(?:'[^']*'|"[^"]*"|\w+)))* *:(?!=)/gm;
  return tasksOf('just', captured(firstText(folder, FILES.just), recipe));
}

/** mise merges all its files. A script in one of its folders is a task too. */
async function miseTasks(folder: string): Promise<Task[]> {
  const names: string[] = [];
  for (const file of FILES.mise) {
    const { tasks } = await parseToml(firstText(folder, [file]));
    names.push(...Object.entries(asFields(tasks)).flatMap(([name, task]) => (asFields(task).hide ? [] : name)));
  }
  for (const scripts of FILES.miseScripts.map((name) => join(folder, name)).filter(existsSync)) {
    const paths = readdirSync(scripts, { recursive: true, encoding: 'utf8' });
    const files = paths.filter((path) => statSync(join(scripts, path)).isFile());
    names.push(...files.map((path) => path.replace(/[\\/]_default$|\.\w+$/, '').replace(/[\\/]/g, ':')));
  }
  return tasksOf('mise run', names);
}

async function taskfileTasks(folder: string): Promise<Task[]> {
  const text = firstText(folder, FILES.task);
  if (!text) return [];
  const { parse } = await import('yaml');
  const tasks = Object.entries(asFields(asFields(parse(text, { logLevel: 'error' })).tasks));
  return tasksOf(
    'task',
    tasks.flatMap(([name, task]) => (asFields(task).internal ? [] : name)),
  );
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
  const names = [...captured(ini, /^\s*\[testenv:([\w.-]+)\]/gm), ...Object.keys(asFields(toml.env))];
  const hasBase = /^\s*\[testenv\]/m.test(ini) || toml.env_run_base;
  const base = hasBase ? [{ name: 'test', command: `${tox} -e py`, language: 'python' }] : [];
  return [...base, ...tasksOf(`${tox} -e`, names, 'python')];
}

function noxTasks(folder: string, top: string): Task[] {
  const sessions = firstText(folder, ['noxfile.py']).matchAll(/^@(?:nox\.)?session\b([\s\S]*?)^def (\w+)/gm);
  const names = [...sessions].map(([, head = '', name = '']) => /\bname ?= ?["']([^"']+)/.exec(head)?.[1] ?? name);
  return names.length ? tasksOf(`${pythonTool('nox', folder, top)} -s`, names, 'python') : [];
}
