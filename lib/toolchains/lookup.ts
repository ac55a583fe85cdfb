/** The one table of toolchains, and what it says about a command or a path. */
import { basename, extname, posix } from 'node:path';
import type { SimpleCommand } from '../shell.ts';
import { cpp } from './cpp.ts';
import { dotnet } from './dotnet.ts';
import { generic } from './generic.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import { jvm } from './jvm.ts';
import { make } from './make.ts';
import { php } from './php.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';
import { rust } from './rust.ts';
import type { TaskRunner, Tool, Toolchain } from './toolchain.ts';

export const TOOLCHAINS: Toolchain[] = [javascript, make, generic, go, rust, jvm, ruby, php, cpp, dotnet, python];

/** An unknown language gets the toolchain that serves them all. */
export const toolchainFor = (language?: string): Toolchain =>
  TOOLCHAINS.find((toolchain) => toolchain.language === language) ?? generic;

const TASK_RUNNERS = TOOLCHAINS.flatMap(({ taskRunners = [] }) => taskRunners);
export const TASK_FILES: string[] = [...new Set(TASK_RUNNERS.flatMap(({ files }) => files))];

export type Invocation = Pick<SimpleCommand, 'program' | 'args'>;

/** The patterns split at spaces, so a space inside an argument is replaced. */
export const commandText = ({ program, args }: Invocation): string =>
  [program, ...args.slice(0, 200)].map((word) => word.slice(0, 200).replace(/\s/g, '_')).join(' ');

const MAX_LAUNCHERS = 5;

/** `npx jest`, `cross-env CI=1 jest` and `jest` are the same command. */
export function withoutLaunchers<Command extends Invocation>(command: Command, depth = 0): Command {
  const line = commandText(command);
  const toolchain = TOOLCHAINS.find(({ launcher }) => launcher?.test(line));
  const launcher = toolchain?.launcher?.exec(line)?.[0];
  if (!launcher || depth === MAX_LAUNCHERS) return command;
  const words = [command.program, ...command.args];
  let start = launcher.split(' ').length - 1;
  while (/^-|^\w+=/.test(words[start] ?? ''))
    start += toolchain.launcherValueFlags?.includes(words[start] ?? '') ? 2 : 1;
  const [program = '', ...args] = words.slice(start);
  return withoutLaunchers({ ...command, program: posix.basename(program), args }, depth + 1);
}

/** The tool that a command without launchers runs. */
export function toolOf(command: Invocation): (Tool & { toolchain: Toolchain }) | undefined {
  const line = commandText(command);
  // A version or an extension may follow the name, as in `jest@29` and `tsc.cmd`.
  const matches = (start: string | RegExp): boolean =>
    typeof start === 'string' ? line.startsWith(start) && ' @.'.includes(line.charAt(start.length)) : start.test(line);
  for (const toolchain of TOOLCHAINS) {
    const tool = toolchain.tools?.find(({ commands }) => commands.some(matches));
    if (tool) return { ...tool, toolchain };
  }
  const call = taskCallOf(command);
  const [program, ...args] = call?.runner.runsPrograms ? call.names : [];
  return program ? toolOf({ program, args: args.slice(0, 2) }) : undefined;
}

export interface TaskCall {
  toolchain: Toolchain;
  runner: TaskRunner;
  /** The arguments that can name a task. */
  names: string[];
}

const VALUE_FLAG = /^(?:-[CfwF]|--(?:prefix|dir|cwd|directory|file|filter|workspace)|workspace)$/;
const NOT_A_TASK = /^-|=|^(?:\d+|run|run-script|r|task|workspace)$/;

/** Nothing if the program is no task runner. */
export function taskCallOf({ program, args }: Invocation): TaskCall | undefined {
  const isStarted = ({ programs }: TaskRunner): boolean => programs.includes(program);
  const toolchain = TOOLCHAINS.find(({ taskRunners }) => taskRunners?.some(isStarted));
  const runner = toolchain?.taskRunners?.find(isStarted);
  if (!toolchain || !runner) return undefined;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const words = own.filter((arg, index) => !NOT_A_TASK.test(arg) && !VALUE_FLAG.test(own[index - 1] ?? ''));
  return { toolchain, runner, names: words.map((name) => (runner.runsPrograms && name === 't' ? 'test' : name)) };
}

/** The toolchain for which `program` runs script files. */
export const interpreterOf = (program: string): Toolchain | undefined =>
  TOOLCHAINS.find(({ interpreter }) => interpreter?.test(program));

/** By a manifest's name, or by a pattern such as `*.csproj`. The map asks about every file of a project. */
const MANIFESTS = new Map(TOOLCHAINS.flatMap(({ manifests = {} }) => Object.entries(manifests)));
const manifestKey = (path: string): string => (MANIFESTS.has(basename(path)) ? basename(path) : `*${extname(path)}`);

export const isManifest = (path: string, toolchain?: Toolchain): boolean =>
  toolchain ? manifestKey(path) in (toolchain.manifests ?? {}) : MANIFESTS.has(manifestKey(path));

/** The package manager for the manifest `name` in `folder`. `top` is the project's root. */
export function packageManagerOf(name: string, folder: string, top: string): string | undefined {
  const manager = MANIFESTS.get(manifestKey(name));
  return typeof manager === 'function' ? manager(folder, top) : manager;
}

export function isTaskFile(path: string): boolean {
  const whole = `/${path.replaceAll('\\', '/')}`;
  return TASK_FILES.some((file) => whole.endsWith(`/${file}`));
}

const TEST_PATH = /(?:^|[/._-])(?:tests?|specs?|cy|e2e|conftest|unittests?)(?:[/._-]|$)|Tests?(?![a-z])|IT\.java$/;

/** Whether a file holds tests or their helpers, judging by its path. */
export const isTestPath = (path: string): boolean => TEST_PATH.test(path);
