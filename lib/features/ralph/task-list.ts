/** Reads and ticks the user's task list. The readers are in lists/, and load only when there is a list to read. */
import { resolve } from 'node:path';
import { editText, MIXED, readText } from '../../files/text-file.ts';
import { markdownParser } from '../markdown/index.ts';
import type { State } from './lists/entry.ts';

export interface ListedTask {
  id: string;
  title: string;
  /** Its whole text and the headings above it, for the worker. */
  details: string;
  dependsOn: string[];
  check?: string;
  state: State;
  /** Finds the task again after the file has been edited around it. */
  key: string;
}

export interface TaskList {
  /** In the order to work on them. */
  tasks: ListedTask[];
  /** Sentences for the user. They name every skipped task. */
  warnings: string[];
  branchName?: string;
  /** The text that belongs to no task, such as a plan's constraints. It is neither cut nor redacted. */
  rules?: string;
  /** The command that the rules name for verifying the work. It only tests, builds or lints. */
  verification?: string;
  /** The task that a stored key means. That depends on the rest of the list: two tasks can have the same words. */
  find(key: string): ListedTask | undefined;
}

/** Leaves out the skipped tasks. Throws an error that says what to mend. */
export async function readList(root: string, file: string): Promise<TaskList> {
  const list = await previewList(root, file);
  const tasks = list.tasks.filter(({ state }) => state !== 'skipped');
  if (tasks.length === 0) throw new Error([`${file} has no tasks to run.`, ...list.warnings].join(' '));
  return { ...list, tasks };
}

/** How the list is understood, with the skipped tasks in their places. */
export async function previewList(root: string, file: string): Promise<TaskList> {
  const text = readText(resolve(root, file));
  if (text === undefined) throw new Error(`There is no file ${file}.`);
  // PowerShell's `>>` appends UTF-16 to any file.
  if (text.includes('\0')) throw new Error(`${file} cannot be read: ${MIXED}.`);
  return (await import('./lists/understand.ts')).understand({ root, file, text }, await markdownParser());
}

/** Marks one task, and the groups above it that this completes. False if the task is no longer in the file. */
export async function tick(root: string, file: string, key: string, ticked: boolean): Promise<boolean> {
  const [{ withTick }, parse] = await Promise.all([import('./lists/understand.ts'), markdownParser()]);
  let after: string | undefined;
  editText(resolve(root, file), (text) => {
    after = withTick({ root, file, text }, parse, key, ticked);
    return after ?? text;
  });
  return after !== undefined;
}
