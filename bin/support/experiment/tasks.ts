/** What `--prompt` names: one prompt, or a folder of tasks that each have a `prompt.md` and a `check.sh`. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../../lib/files/state.ts';
import { readText } from '../../../lib/files/text-file.ts';

export interface Task {
  /** A lone prompt has neither a name nor a folder. */
  name?: string;
  folder?: string;
  prompt: string;
  /** A command, or the text of the task's script. */
  check?: string;
  /** Where that script is. */
  script?: string;
}

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();

/** `check` serves a task that has none of its own. */
export function readTasks(path: string, check: string | undefined): Task[] {
  if (!isFolder(path)) return [{ prompt: readPrompt(path), check }];
  const names = listFolder(path).filter((name) => !/^(\.|__MACOSX$)/.test(name) && isFolder(join(path, name)));
  if (names.length === 0)
    throw new Error(`${path} has no tasks. Each is a folder in it, with a prompt.md and a check.sh.`);
  return names.sort().map((name) => readTask(name, realpathSync(join(path, name)), check));
}

function readTask(name: string, folder: string, sharedCheck: string | undefined): Task {
  const prompt = readPrompt(join(folder, 'prompt.md'));
  const script = join(folder, 'check.sh');
  const check = readText(script)?.replaceAll('\r\n', '\n');
  if (check?.trim()) return { name, folder, prompt, check, script };
  if (check !== undefined) throw new Error(`${script} is empty, so every run would pass.`);
  if (!sharedCheck) throw new Error(`The task ${name} has no check.sh. Add one, or give --check.`);
  return { name, folder, prompt, check: sharedCheck };
}

function readPrompt(file: string): string {
  const prompt = readText(file);
  if (!prompt?.trim()) throw new Error(`The prompt file ${file} is ${prompt === undefined ? 'missing' : 'empty'}.`);
  return prompt;
}

/** A script is run from its text, so its mode and line endings do not matter. `$0` is still its path. */
export function commandOf({ check, script }: Task): string | string[] | undefined {
  if (!check || !script) return check;
  const shell = /^#!(.+)/.exec(check)?.[1]?.trim().split(/\s+/) ?? ['sh'];
  return [...shell, '-c', check, script];
}
