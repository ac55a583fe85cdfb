/** What `--prompt` names: one prompt, or a folder of tasks that each have a `prompt.md` and a `check.sh`. */
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { dirname, join } from 'node:path';
import { pastable } from '../../../lib/files/folders.cjs';
import { ownFile, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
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
  if (check?.trim()) {
    requireShell(script, check);
    return { name, folder, prompt, check, script };
  }
  if (check !== undefined) throw new Error(`${script} is empty, so every run would pass.`);
  if (!sharedCheck) throw new Error(`The task ${name} has no check.sh. Add one, or give --check.`);
  return { name, folder, prompt, check: sharedCheck };
}

function readPrompt(file: string): string {
  const prompt = readText(file);
  if (!prompt?.trim()) throw new Error(`The prompt file ${file} is ${prompt === undefined ? 'missing' : 'empty'}.`);
  return prompt;
}

const shellOf = (check: string): string[] => /^#!(.+)/.exec(check)?.[1]?.trim().split(/\s+/) ?? ['sh'];

function requireShell(script: string, check: string): void {
  const [program = '', ...args] = shellOf(check);
  if (spawnSync(program, [...args, devNull], { stdio: 'ignore', timeout: 10_000 }).status !== 0)
    throw new Error(`${script} needs ${shellOf(check).join(' ')}, which does not start here, so every run would fail.`);
}

/**
 * Lends `action` the command that runs a task's check, if it has one. A script that differs from the text that we read,
 * as with Windows line endings or after an edit, runs from a copy beside it, where it still finds its own files.
 */
export async function withCheck<Result>(
  { check, script }: Task,
  action: (command: string | undefined) => Promise<Result>,
): Promise<Result> {
  if (!check || !script) return action(check);
  const commandFor = (file: string): string => `${shellOf(check).join(' ')} ${pastable(file, devNull)}`;
  if (existsSync(script) && readFileSync(script, 'utf8') === check) return action(commandFor(script));
  const copy = join(dirname(script), `.check-${randomUUID()}.sh`);
  ownFile(copy);
  writeOwn(copy, check, { durable: false });
  return action(commandFor(copy)).finally(() => removeOwn(copy));
}
