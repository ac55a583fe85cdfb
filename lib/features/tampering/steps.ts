/** Follows a check's command lines into the tasks and scripts that they run. */
import { posix } from 'node:path';
import { type SimpleCommand, simpleCommands } from '../../shell.ts';
import {
  checkKind,
  interpreterOf,
  isTestPath,
  parseTasks,
  type TaskRunner,
  taskCallOf,
  withoutLaunchers,
} from '../../toolchains/index.ts';
import { frameworkOf } from './frameworks.ts';
import type { Read } from './types.ts';

export interface Step {
  /** Empty for a check's own command line. */
  path: string;
  /** The task's name, if the file holds several. */
  name: string;
  script: string;
  /** False for a script in another language, which has no `commands`. */
  isShell: boolean;
  /** Those of its commands that do the work themselves, rather than run another step. */
  commands: SimpleCommand[];
}

interface Walk {
  read: Read;
  /** The folders of packages that a command for the whole workspace may reach. */
  packages: string[];
  steps: Map<string, Step>;
}

const MAX_STEPS = 200;

export function stepsOf(checks: string[], read: Read, packages: string[]): Step[] {
  const walk: Walk = { read, packages, steps: new Map() };
  for (const check of checks) addShell(walk, { path: '', name: check, script: check }, '.');
  return [...walk.steps.values()];
}

/** Whether the step is new. */
function add({ steps }: Walk, step: Step): boolean {
  const key = `${step.path}\0${step.name}`;
  if (steps.has(key) || steps.size >= MAX_STEPS) return false;
  steps.set(key, step);
  return true;
}

function addShell(walk: Walk, origin: Pick<Step, 'path' | 'name' | 'script'>, start: string): boolean {
  const step: Step = { ...origin, isShell: true, commands: [] };
  if (!add(walk, step)) return false;
  let folder = start;
  for (const command of simpleCommands(step.script).map((each) => withoutLaunchers(each))) {
    const [target = '.'] = command.args;
    if (command.program === 'cd' && !target.includes('$')) folder = posix.join(folder, target);
    const isFollowed = followTask(walk, command, folder) || followScript(walk, command, folder, step);
    if (!isFollowed) step.commands.push(command);
  }
  return true;
}

function followTask(walk: Walk, command: SimpleCommand, start: string): boolean {
  const call = taskCallOf(command);
  if (!call) return false;
  const { runner, names, isForWorkspace } = call;
  const tasks = names.length === 0 ? [''] : names;
  const folders = isForWorkspace ? walk.packages : [posix.join(start, call.folder)];
  const found = folders.flatMap((each) => tasks.map((name) => addTask(walk, runner, each, name)));
  // Further arguments can narrow a task, so such a command is itself compared.
  return found.includes(true) && !isForWorkspace && command.args.every((arg) => /^(?:-s|--silent|[^-].*)$/.test(arg));
}

/** `name` is empty for the default task. */
function addTask(walk: Walk, runner: TaskRunner, folder: string, name: string): boolean {
  // `run-s "test:*"` and pnpm's `run "/^test:.*/"` run all tasks with that prefix.
  const prefix = /^\/?\^?([\w:-]+)\.?\*/.exec(name)?.[1];
  for (const file of runner.files) {
    const path = posix.join(folder, file);
    if (walk.steps.has(`${path}\0${name}`)) return true;
    const tasks = parseTasks(runner, file, readWithin(walk, path) ?? '');
    const task = prefix
      ? { script: '', needs: tasks.map((each) => each.name).filter((other) => other.startsWith(prefix)) }
      : tasks.find((each) => (name ? each.name === name : each.isDefault));
    if (!task) continue;
    const isNew = addShell(walk, { path, name, script: task.script }, folder);
    if (isNew) for (const other of task.needs ?? []) addTask(walk, runner, folder, other);
    return true;
  }
  const scripts = runner.scriptFolders?.map((tasks) => posix.join(folder, tasks, name.replaceAll(':', '/'))) ?? [];
  return scripts.some((path) => addScript(walk, path, folder));
}

const SHELLS = /^(?:(?:ba|z|da)?sh|source|\.)$/;
const CHECK_NAME =
  /(?:^|[/._-])(?:(?:run)?tests?|checks?|verify|validate|lint|ci|smoke|e2e|specs?|acceptance|grade)(?:[/._-]|$)/i;

function followScript(walk: Walk, command: SimpleCommand, folder: string, caller: Step): boolean {
  const { program, args } = command;
  if (SHELLS.test(program) && /^-\w*c$/.test(args[0] ?? '')) {
    return addShell(walk, { path: caller.path, name: `${caller.name} ${args[1]}`, script: args[1] ?? '' }, folder);
  }
  const written = scriptNamedBy(command);
  if (!written || written.startsWith('/')) return false;
  // `"$(dirname "$0")/other.sh"` is next to the script that calls it.
  const sibling = posix.join(posix.dirname(caller.path), posix.basename(written));
  const path = written.includes('$') ? sibling : posix.join(folder, written);
  if (!belongsToCheck(walk, path) || !addScript(walk, path, folder)) return false;
  // Arguments can narrow a script, so a command that has some is itself compared.
  return args.every((arg) => arg === written);
}

function scriptNamedBy({ program, args, words }: SimpleCommand): string | undefined {
  const isInterpreted = SHELLS.test(program) || interpreterOf(program);
  if (!isInterpreted) return words.find((word) => word.endsWith(`/${program}`));
  return args.find((arg) => /^[^-].*[./]|^\.\/|^\w+$/.test(arg) && arg !== 'tsx');
}

/** A check may also run the product, which the task is there to change, or a test, which has its own rules. */
function belongsToCheck(walk: Walk, path: string): boolean {
  if (isTestFile(path)) return false;
  if (CHECK_NAME.test(path) && !/^(?:src|lib|app)\//.test(path)) return true;
  return !frameworkOf(path) && checkKind(readWithin(walk, path) ?? '') === 'test';
}

export function isTestFile(path: string): boolean {
  const framework = frameworkOf(path);
  const isRunnerScript = /(?:^|\/)(?:run|scripts\/|tools\/|bin\/)[^/]*$/.test(path);
  if (!framework || isRunnerScript || !isTestPath(path)) return false;
  return framework.toolchain.testFile?.test(path) || /(?:^|\/)test\//.test(path);
}

function addScript(walk: Walk, path: string, folder: string): boolean {
  const script = readWithin(walk, path);
  if (script === undefined) return false;
  const isShell = !frameworkOf(path) && !/^#!.*\b(?:node|python|ruby|perl|php)/.test(script);
  if (isShell) addShell(walk, { path, name: '', script }, folder);
  else add(walk, { path, name: '', script, isShell, commands: [] });
  return true;
}

const readWithin = ({ read }: Walk, path: string): string | undefined =>
  path.startsWith('..') ? undefined : read(path);
