/** The checkers for Go and Rust, and a configured command. None may download anything or write in the tree. */
import { existsSync, rmSync } from 'node:fs';
import { join, normalize, resolve } from 'node:path';
import { printable } from '../../text.ts';
import { asFields, asList, asNumber, asText } from '../../values.ts';
import { type Diagnostic, type Job, jsonLines, orFailure, parseLines, type Report, type Tools } from './checker.ts';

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
  const compiled = outcome.exitCode === 0 ? '' : (await run([program, ...GO_COMPILE], env)).output;
  const compileErrors = parseLines(compiled, cwd);
  const placeOf = ({ file, line }: Diagnostic): string => `${file}:${line}`;
  const places = new Set(compileErrors.map(placeOf));
  const findings = parseLines(outcome.output, cwd).filter((finding) => !places.has(placeOf(finding)));
  const listed = await run([program, 'list', '-e', '-find', '-f', GO_FILES, './...'], env);
  const covered = listed.exitCode === 0 ? listed.output.split('\n').map(normalize) : undefined;
  // A package that does not compile is not vetted, and those that import it are not compiled.
  return { ...orFailure([...compileErrors, ...findings], outcome), covered, blocker: compileErrors[0] };
}

export async function checkCargo({ program, cwd }: Job, { run, cache }: Tools): Promise<Report> {
  const lock = join(cwd, 'Cargo.lock');
  const hasLock = existsSync(lock);
  const flags = ['--offline', '--workspace', '--all-targets', '--keep-going', '--message-format', 'json'];
  try {
    const outcome = await run([program, 'check', ...flags, '--target-dir', cache, ...(hasLock ? ['--locked'] : [])], {
      RUSTUP_AUTO_INSTALL: '0',
    });
    const errors = jsonLines(outcome.output).flatMap((record) => {
      const { level, code, message, spans } = asFields(record.message);
      const span = asList(spans)
        .map(asFields)
        .find(({ is_primary }) => is_primary);
      if (level !== 'error' || !span) return [];
      const text = [code ? `error[${asFields(code).code}]` : 'error', message, span.label].filter(Boolean).join(': ');
      return { file: resolve(cwd, asText(span.file_name)), line: asNumber(span.line_start), message: text };
    });
    // A crate with an error skips the compiler's later passes, and its dependants are not checked.
    return {
      ...orFailure(errors, { ...outcome, output: outcome.output.replace(/^\{.*\n/gm, '') }),
      blocker: errors[0],
    };
  } finally {
    if (!hasLock) rmSync(lock, { force: true });
  }
}

/** Output with no `file:line` in it counts a line at a time. */
export async function checkCommand({ program, cwd }: Job, { run }: Tools): Promise<Report> {
  const outcome = await run(program);
  if (outcome.exitCode === 0) return { errors: [] };
  const output = printable(outcome.output);
  const located = parseLines(output, cwd);
  const lines = output.split('\n').flatMap((message) => (message.trim() ? { file: '', line: 0, message } : []));
  const couldNotStart = (outcome.exitCode ?? 126) >= 126;
  if (couldNotStart) return orFailure([], outcome);
  return orFailure(located.length ? located : lines, outcome);
}
