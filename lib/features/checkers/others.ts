/** The checkers for Python, Go and Rust, and a configured command. None may download anything or write in the tree. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { printable } from '../../text.ts';
import { asFields, asList, asNumber, asText, parseFields } from '../../values.ts';
import { type Diagnostic, type Job, orFailure, parseLines, type Report, type Tools } from './checker.ts';

const NOWHERE = process.platform === 'win32' ? 'NUL' : '/dev/null';
const errorsOnly = (diagnostics: Diagnostic[]): Diagnostic[] =>
  diagnostics.filter(({ message }) => message.startsWith('error'));

export async function checkPyright({ program }: Job, { run }: Tools): Promise<Report> {
  // The PyPI wrapper would otherwise ask for the latest version, and fetch it.
  const outcome = await run([program, '--outputjson'], {
    PYRIGHT_PYTHON_IGNORE_WARNINGS: '1',
    npm_config_offline: 'true',
  });
  const { output } = outcome;
  const listed = asList(
    parseFields(output.slice(output.indexOf('{'), output.lastIndexOf('}') + 1))?.generalDiagnostics,
  ).map(asFields);
  const errors = listed
    .filter(({ severity }) => severity === 'error')
    .map(({ file, range, message }) => ({
      file: asText(file),
      line: asNumber(asFields(asFields(range).start).line) + 1,
      message: asText(message),
    }));
  return orFailure(errors, outcome);
}

export async function checkMypy({ program, cwd }: Job, { run, cache }: Tools): Promise<Report> {
  const outcome = await run(
    [program, '--cache-dir', cache, '--no-pretty', '--no-color-output', '--no-install-types', '.'],
    { PYTHONDONTWRITEBYTECODE: '1' },
  );
  const errors = errorsOnly(parseLines(outcome.output, cwd));
  return { ...orFailure(errors, outcome), blocker: outcome.exitCode === 2 ? errors[0] : undefined };
}

export async function checkRuff({ program, cwd }: Job, { run }: Tools): Promise<Report> {
  const outcome = await run(
    [program, 'check', '--no-cache', '--no-fix', '--no-fix-only', '--output-format', 'concise', '.'],
    { NO_COLOR: '1' },
  );
  return orFailure(parseLines(printable(outcome.output), cwd), outcome);
}

export async function checkGo({ program, cwd }: Job, { run }: Tools): Promise<Report> {
  const env = { GOPROXY: 'off', GOTOOLCHAIN: 'local' };
  const outcome = await run([program, 'vet', './...'], env);
  const missing = /module lookup disabled.*|missing go\.sum entry.*/.exec(outcome.output);
  if (missing) throw new Error(`lacks a module, which \`go mod download\` would fetch: ${missing[0]}`);
  // vet stops at a package's first type error, behind which the compiler can show the rest.
  const compiled = /^vet: /m.test(outcome.output)
    ? await run([program, 'build', '-o', NOWHERE, '-gcflags=-e', './...'], env)
    : undefined;
  const found = parseLines(`${outcome.output}\n${compiled?.output ?? ''}`, cwd);
  return orFailure([...new Map(found.map((each) => [JSON.stringify(each), each])).values()], outcome);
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
