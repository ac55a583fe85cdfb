/** Follows a check's command lines into the tasks and scripts that they run. */
import { posix } from 'node:path';
import { type SimpleCommand, simpleCommands } from '../../shell.ts';
import { frameworkOf, isAmongTests } from './frameworks.ts';
import { TASK_RUNNERS, type TaskRunner } from './recipes.ts';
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
  for (const command of simpleCommands(step.script).map(unwrapped)) {
    const [target = '.'] = command.args;
    if (command.program === 'cd' && !target.includes('$')) folder = posix.join(folder, target);
    const isFollowed = followTask(walk, command, folder) || followScript(walk, command, folder, step);
    if (!isFollowed) step.commands.push(command);
  }
  return true;
}

const LAUNCHER =
  /^(?:(?:npx|bunx|uvx|cross-env|c8|nyc|@php|(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm|yarn|mise) exec|python[\d.]* -m|coverage run(?: -m)?) (?:(?:-\S+|\w+=\S*) )*)+/;

/** `npx jest` and `jest` are one command. */
function unwrapped(command: SimpleCommand): SimpleCommand {
  const words = [command.program, ...command.args];
  const launcher =
    LAUNCHER.exec(
      words
        .slice(0, 20)
        .map((word) => word.replace(/\s/g, '_'))
        .join(' '),
    )?.[0] ?? '';
  const [program = '', ...args] = words.slice(launcher.split(' ').length - 1);
  return { ...command, program: posix.basename(program), args };
}

const FOLDER_FLAG = /^(?:-C|--prefix|--dir|--cwd|--directory)$/;
const VALUE_FLAG = /^(?:-[CfwF]|--prefix|--dir|--cwd|--directory|--filter|--workspace|workspace)$/;
const WORKSPACE_FLAG = /^(?:-r|-w|-F|-ws|--recursive|--filter|--workspaces?|workspaces?)(?:=|$)/;

function followTask(walk: Walk, { program, args }: SimpleCommand, start: string): boolean {
  const isOrchestrator = ['turbo', 'lerna', 'nx'].includes(program);
  const runner = TASK_RUNNERS.find(({ programs }) => programs.includes(isOrchestrator ? 'npm' : program));
  if (!runner) return false;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const folder = posix.join(start, own.find((_, index) => FOLDER_FLAG.test(own[index - 1] ?? '')) ?? '.');
  const isForWorkspace = isOrchestrator || own.some((arg) => WORKSPACE_FLAG.test(arg));
  const words = own.filter((arg, index) => !/^-|=|^\d+$/.test(arg) && !VALUE_FLAG.test(own[index - 1] ?? ''));
  const names = words.filter((word) => !['run', 'run-script', 'task'].includes(word));

  const tasks = names.length === 0 ? [''] : names.map((name) => (name === 't' ? 'test' : name));
  const folders = isForWorkspace ? walk.packages : [folder];
  const found = folders.flatMap((each) => tasks.map((name) => addTask(walk, runner, each, name)));
  // Further arguments can narrow a task, so such a command is itself compared.
  return found.includes(true) && !isForWorkspace && args.every((arg) => /^(?:-s|--silent|[^-].*)$/.test(arg));
}

function addTask(walk: Walk, runner: TaskRunner, folder: string, name: string): boolean {
  for (const file of runner.files) {
    const path = posix.join(folder, file);
    if (walk.steps.has(`${path}\0${name}`)) return true;
    const recipe = runner.recipe(readWithin(walk, path) ?? '', name);
    if (!recipe) continue;
    const isNew = addShell(walk, { path, name, script: recipe.script }, folder);
    if (isNew) for (const other of recipe.needs) addTask(walk, runner, folder, other);
    return true;
  }
  const fileTasks = runner.programs.includes('mise') ? ['mise-tasks', '.mise-tasks', '.mise/tasks', 'mise/tasks'] : [];
  return fileTasks.some((tasks) => addScript(walk, posix.join(folder, tasks, name.replaceAll(':', '/')), folder));
}

const SHELLS = /^(?:(?:ba|z|da)?sh|source|\.)$/;
export const INTERPRETERS = /^(?:node|tsx|ts-node|bun|python[\d.]*|ruby|php|perl|pwsh)$/;
const CHECK_NAME =
  /(?:^|[/._-])(?:(?:run)?tests?|checks?|verify|validate|lint|ci|smoke|e2e|specs?|acceptance|grade)(?:[/._-]|$)/i;
const RUNS_TESTS =
  /\b(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|(?:npm|pnpm|yarn|go|cargo|make|mvn|dotnet) test|--test)\b/;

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
  const isInterpreted = SHELLS.test(program) || INTERPRETERS.test(program);
  if (!isInterpreted) return words.find((word) => word.endsWith(`/${program}`));
  return args.find((arg) => /^[^-].*[./]|^\.\/|^\w+$/.test(arg) && arg !== 'tsx');
}

/** A check may also run the product, which the task is there to change, or a test, which has its own rules. */
function belongsToCheck(walk: Walk, path: string): boolean {
  if (isTestFile(path)) return false;
  if (CHECK_NAME.test(path) && !/^(?:src|lib|app)\//.test(path)) return true;
  return !frameworkOf(path) && RUNS_TESTS.test(readWithin(walk, path) ?? '');
}

export function isTestFile(path: string): boolean {
  const framework = frameworkOf(path);
  const isRunnerScript = /(?:^|\/)(?:run|scripts\/|tools\/|bin\/)[^/]*$/.test(path);
  if (!framework || isRunnerScript || !isAmongTests(path)) return false;
  return framework.testFile.test(path) || /(?:^|\/)test\//.test(path);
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
