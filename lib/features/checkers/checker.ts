/** What the checkers have in common. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../../project.ts';
import type { Outcome } from '../../time-limit.ts';

export interface Diagnostic {
  /** Absolute, or empty if the output names no file. */
  file: string;
  line: number;
  message: string;
}

/** One checker on one part of the project, such as a tsconfig or a Go module. */
export interface Job {
  checker: 'tsc' | 'vue-tsc' | 'svelte-check' | 'pyright' | 'mypy' | 'ruff' | 'go' | 'cargo' | 'command';
  cwd: string;
  /** The program's path, or the configured command line. */
  program: string;
  /** Further arguments, which follow from how the project uses the checker. */
  args?: string[];
  /** The command that generates what the checker reads. */
  prepare?: string[];
  /** The interpreter of the project's virtual environment. */
  python?: string;
  /** Set where the checkout has no packages of its own, so that a missing one may not be the code's fault. */
  lacksPackages?: boolean;
  /** The checkout that the job lies in. */
  site?: Site;
}

/** The project's root in one checkout, and in the main one. They differ in a linked worktree. */
export interface Site {
  root: string;
  main: string;
}

/** Runs a program. It throws when the time is up. */
export type Run = (command: string | string[], env?: Record<string, string>) => Promise<Outcome>;

export interface Tools {
  root: string;
  /** A folder of the job's own, for all that the checker writes. */
  cache: string;
  /** Runs in the job's folder. */
  run: Run;
}

export interface Report {
  diagnostics: Diagnostic[];
  /** The files that were looked at, where the checker tells. */
  covered?: Set<string>;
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

/** Reads `file:line:column: message` and `file(line,column): message` lines. */
export function parseLines(output: string, cwd: string): Diagnostic[] {
  return output.split(/\r?\n/).flatMap((text) => {
    const [, file, colon, bracket, message] =
      /^(?:vet: )?((?:\w:)?[^\s:][^:]*?)(?::(\d+)(?::\d+)?|\((\d+),\d+\)):? (.+)/.exec(text) ?? [];
    return file && message ? { file: resolve(cwd, file), line: Number(colon ?? bracket), message } : [];
  });
}

export const errorsOnly = (diagnostics: Diagnostic[]): Diagnostic[] =>
  diagnostics.filter(({ message }) => message.startsWith('error'));

export const withoutRepeats = (diagnostics: Diagnostic[]): Diagnostic[] => [
  ...new Map(diagnostics.map((each) => [JSON.stringify(each), each])).values(),
];

/** A checker that fails without naming an error has not checked anything. */
export function orFailure(diagnostics: Diagnostic[], { exitCode, output }: Outcome): Report {
  if (exitCode !== 0 && diagnostics.length === 0)
    throw new Error(`failed: ${output.trim().slice(0, 300) || `exit code ${exitCode}`}`);
  return { diagnostics };
}
