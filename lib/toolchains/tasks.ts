/** The tasks that a folder's own files define. No task file is run. */
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLCHAINS } from './lookup.ts';
import { hasFile, manifestText } from './manifest.ts';
import type { TaskDefinition, TaskRunner } from './toolchain.ts';

interface Task extends TaskDefinition {
  command: string;
  language?: string;
}

/** A name becomes part of a command that the model is told to run, so it must be one plain word. */
const PLAIN_NAME = /^\w[\w:.-]{0,60}$/;

/** `top` is the project's root, where a workspace has its lockfile. */
export function tasksIn(folder: string, top: string): Task[] {
  return TOOLCHAINS.flatMap(({ language, taskRunners = [] }) =>
    taskRunners.flatMap((runner) => {
      const { command } = runner;
      if (!command) return [];
      const listed = definitionsIn(folder, runner).filter(({ name }) => PLAIN_NAME.test(name));
      return listed.map((task) => ({ ...task, command: command(task.name, folder, top), language }));
    }),
  );
}

/** A malformed file has no tasks, because its runner cannot read it either. */
function parseTasks(runner: TaskRunner, file: string, text: string): TaskDefinition[] {
  try {
    return (text && runner.parse?.(text, file)) || [];
  } catch {
    return [];
  }
}

function definitionsIn(folder: string, runner: TaskRunner): TaskDefinition[] {
  const { files, mergesFiles, scriptFolders = [] } = runner;
  const present = files.filter((file) => hasFile(folder, file)).slice(0, mergesFiles ? undefined : 1);
  return [
    ...present.flatMap((file) => parseTasks(runner, file, manifestText(folder, file))),
    ...scriptFolders.flatMap((scripts) => scriptsIn(join(folder, scripts))),
  ];
}

function scriptsIn(folder: string): TaskDefinition[] {
  try {
    const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
    return paths
      .filter((path) => statSync(join(folder, path)).isFile())
      .map((path) => ({ name: path.replace(/[\\/]_default$|\.\w+$/, '').replace(/[\\/]/g, ':'), script: '' }));
  } catch {
    return [];
  }
}
