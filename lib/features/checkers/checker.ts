/** What the checkers have in common. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readText } from '../../files/text-file.ts';
import { isInside } from '../../project.ts';
import type { Outcome } from '../../time-limit.ts';
import { type Fields, parseFields } from '../../values.ts';

export interface Diagnostic {
  /** Absolute, or empty if the output names no file. */
  file: string;
  line: number;
  message: string;
}

/** One checker on one part of the project, such as a tsconfig or a Go module. */
export interface Target {
  checker: 'tsc' | 'vue-tsc' | 'svelte-check' | 'pyright' | 'mypy' | 'ruff' | 'go' | 'cargo' | 'command';
  cwd: string;
  /** The program's path, or the configured command line. */
  program: string;
  /** The tsconfig that is checked. */
  config?: string;
  /** Further arguments, which follow from how the project uses the checker. */
  args?: string[];
  /** The command that generates what the checker reads. */
  prepare?: string[];
  /** The interpreter of the project's virtual environment. */
  python?: string;
  /** Set where the checkout has no packages of its own, so that a missing one may not be the code's fault. */
  lacksPackages?: boolean;
}

export interface Job extends Target {
  /** The checkout that it lies in. */
  site: Site;
  /** The subagent that is told its errors, or an empty string for the main thread. */
  agent: string;
  /** The time limit of a run. */
  seconds: number;
  /** Set if another job checks the types of the same files. */
  isExtra: boolean;
}

/** The project's root in one checkout, and in the main one. They differ in a linked worktree. */
export interface Site {
  root: string;
  main: string;
}

/** Runs a program. It throws when the time is up. */
export type Run = (command: string | string[], env?: Record<string, string>) => Promise<Outcome>;

export interface Tools {
  /** A folder of the job's own, for all that the checker writes. */
  cache: string;
  /** Runs in the job's folder. */
  run: Run;
}

export interface Report {
  errors: Diagnostic[];
  /** The files that were looked at, where the checker tells. */
  covered?: string[];
  /** The files whose errors are left out, since they may be false. */
  skipped?: string[];
  /** An error that kept the checker from looking for others. */
  blocker?: Diagnostic;
}

/** The folders from `folder` up to `root`, nearest first. */
export function foldersUpTo(root: string, folder: string): string[] {
  return isInside(root, folder) ? [folder, ...(folder === root ? [] : foldersUpTo(root, dirname(folder)))] : [];
}

export function nearestWith(root: string, file: string, ...names: string[]): string | undefined {
  return foldersUpTo(root, dirname(file)).find((folder) => names.some((name) => existsSync(join(folder, name))));
}

export const manifestIn = (folder: string): Fields => parseFields(readText(join(folder, 'package.json')) ?? '') ?? {};

/** `file:line:column: message` or `file(line,column): message`. The indented lines below it are its explanation. */
const LOCATED = /^(?:vet: )?((?:\w:)?[^\s:][^:\n]*?)(?::(\d+)(?::\d+)*|\((\d+),\d+\)):? (.+(?:\r?\n[ \t]+\S.*)*)/gm;

export function parseLines(output: string, cwd: string): Diagnostic[] {
  return [...output.matchAll(LOCATED)].map(([, file = '', afterColon, inBrackets, message = '']) => ({
    file: resolve(cwd, file),
    line: Number(afterColon ?? inBrackets),
    message,
  }));
}

/** The JSON records in a program's output. Any other line gives an empty one. */
export const jsonLines = (output: string): Fields[] => output.split('\n').map((line) => parseFields(line) ?? {});

export const errorsOnly = (diagnostics: Diagnostic[]): Diagnostic[] =>
  diagnostics.filter(({ message }) => message.startsWith('error'));

/** A checker that fails without naming an error has not checked anything. Each target of a file repeats its errors. */
export function orFailure(found: Diagnostic[], { exitCode, output }: Outcome): Report {
  if (exitCode !== 0 && found.length === 0)
    throw new Error(`failed: ${output.trim().slice(0, 300) || `exit code ${exitCode}`}`);
  return { errors: [...new Map(found.map((each) => [JSON.stringify(each), each])).values()] };
}
