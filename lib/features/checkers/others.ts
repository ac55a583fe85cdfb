/** The checkers for Go and Rust, and a configured command. None may download anything or write in the tree. */
import { existsSync, rmSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { printable } from '../../text.ts';
import { errorsOnly, type Job, orFailure, parseLines, type Report, type Tools, withoutRepeats } from './checker.ts';

/** Compiles each package and its tests, links nothing, and prints only the errors. */
const GO_COMPILE = ['list', '-export', '-test', '-gcflags=-e', '-f', '{{""}}', './...'];
/** A template for `go list`: the files that build constraints let in, one a line. */
const GO_FILES = ['GoFiles', 'CgoFiles', 'TestGoFiles', 'XTestGoFiles']
  .map((field) => `{{range .${field}}}{{$.Dir}}/{{println .}}{{end}}`)
  .join('');

export async function checkGo({ program, cwd }: Job, { run }: Tools): Promise<Report> {
  const env = { GOPROXY: 'off', GOTOOLCHAIN: 'local' };
  const outcome = await run([program, 'vet', './...'], env);
  const missing = /module lookup disabled.*|missing go\.sum entry.*/.exec(outcome.output);
  if (missing) throw new Error(`lacks a module, which \`go mod download\` would fetch: ${missing[0]}`);
  // vet stops at a package's first type error, behind which the compiler can show the rest.
  const compiled = /^vet: /m.test(outcome.output) ? await run([program, ...GO_COMPILE], env) : undefined;
  const found = parseLines(`${outcome.output}\n${compiled?.output ?? ''}`, cwd);
  const listed = await run([program, 'list', '-e', '-find', '-f', GO_FILES, './...'], env);
  const covered = listed.exitCode === 0 ? new Set(listed.output.split('\n').map(normalize)) : undefined;
  return { ...orFailure(withoutRepeats(found), outcome), covered };
}

export async function checkCargo({ program, cwd }: Job, { run, cache }: Tools): Promise<Report> {
  const lock = join(cwd, 'Cargo.lock');
  const hasLock = existsSync(lock);
  const flags = [
    '--offline',
    '--workspace',
    '--all-targets',
    '--keep-going',
    '--message-format',
    'short',
    '--color',
    'never',
  ];
  try {
    const outcome = await run([program, 'check', ...flags, '--target-dir', cache, ...(hasLock ? ['--locked'] : [])], {
      RUSTUP_AUTO_INSTALL: '0',
    });
    // Each target that includes a file repeats its errors.
    const unique = [...new Set(outcome.output.split('\n'))].join('\n');
    return orFailure(errorsOnly(parseLines(unique, cwd)), outcome);
  } finally {
    if (!hasLock) rmSync(lock, { force: true });
  }
}

/** Output with no `file:line` in it counts a line at a time. */
export async function checkCommand({ program, cwd }: Job, { run }: Tools): Promise<Report> {
  const outcome = await run(program);
  if (outcome.exitCode === 0) return { diagnostics: [] };
  const output = printable(outcome.output);
  const located = parseLines(output, cwd);
  const lines = output.split('\n').flatMap((message) => (message.trim() ? { file: '', line: 0, message } : []));
  const couldNotStart = (outcome.exitCode ?? 126) >= 126;
  if (couldNotStart) return orFailure([], outcome);
  return orFailure(located.length ? located : lines, outcome);
}
