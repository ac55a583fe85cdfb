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

/** One checker on one part of the project, such as a tsconfig or a Go module. It is plain data, kept between events. */
export interface Job {
  checker: 'tsc' | 'pyright' | 'mypy' | 'ruff' | 'go' | 'cargo' | 'command';
  cwd: string;
  /** The program's path, or the configured command line. */
  program: string;
}

export interface Tools {
  root: string;
  /** A folder of the job's own, for all that the checker writes. */
  cache: string;
  /** Runs a program in the job's folder. It throws when the job's time is up. */
  run(command: string | string[], env?: Record<string, string>): Promise<Outcome>;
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

/** A checker that fails without naming an error has not checked anything. */
export function orFailure(diagnostics: Diagnostic[], { exitCode, output }: Outcome): Report {
  if (exitCode !== 0 && diagnostics.length === 0)
    throw new Error(`failed: ${output.trim().slice(0, 300) || `exit code ${exitCode}`}`);
  return { diagnostics };
}
