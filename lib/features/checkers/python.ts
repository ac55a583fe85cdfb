/** The checkers for Python. None may download anything or write in the tree. */
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { printable } from '../../text.ts';
import type { Outcome } from '../../time-limit.ts';
import { asFields, asNumber, asText } from '../../values.ts';
import { errorsOnly, type Job, jsonLines, orFailure, parseLines, type Report, type Tools } from './checker.ts';

const NO_BYTECODE = { PYTHONDONTWRITEBYTECODE: '1' };

export async function checkPyright({ program, python }: Job, { run }: Tools): Promise<Report> {
  // Only these two flags together make it name the files that it checked, and they rule out JSON.
  const outcome = await run([program, '--verbose', '--stats', ...(python ? ['--pythonpath', python] : [])], {
    ...NO_BYTECODE,
    // The PyPI wrapper would otherwise ask for the latest version, and fetch it.
    PYRIGHT_PYTHON_IGNORE_WARNINGS: '1',
    npm_config_offline: 'true',
  });
  const output = printable(outcome.output);
  const errors = [...output.matchAll(/^ {2}(\S.*?):(\d+):\d+ - error: (.*(?:\n {2}[^\S\n].*)*)/gm)].map(
    ([, file = '', line, message = '']) => ({ file: resolve(file), line: Number(line), message }),
  );
  const checked = [...output.matchAll(/^\d+ms: (file:.*)/gm)].map(([, url = '']) => fileURLToPath(url));
  const lastWords = { ...outcome, output: output.trim().split('\n').slice(-2).join('\n') };
  return { ...orFailure(errors, lastWords), covered: checked };
}

export async function checkMypy({ program, cwd, python, args = [] }: Job, { run, cache }: Tools): Promise<Report> {
  const flags = ['--cache-dir', cache, '--verbose', '--no-pretty', '--no-color-output', '--no-install-types'];
  if (python && dirname(python) !== dirname(program)) flags.push('--python-executable', python);
  const mypy = (...targets: string[]): Promise<Outcome> => run([program, ...flags, ...args, ...targets], NO_BYTECODE);

  // A target on the command line would replace those of the configuration.
  const configured = await mypy();
  const outcome = configured.output.includes('Missing target module') ? await mypy('.') : configured;
  if (outcome.output.includes('There are no .py[i] files')) return { errors: [] };
  const logged = outcome.output.matchAll(
    /^LOG: +(?:Found source:.*?path=(['"])(.*?)\1|Parsing (.*) \(|Metadata fresh for \S+ file (.*))/gm,
  );
  const checked = [...logged].map(([, , given, parsed, cached]) => resolve(cwd, given ?? parsed ?? cached ?? ''));
  const output = outcome.output.replace(/^LOG:.*\s*/gm, '');
  // A note explains the error above it.
  const errors = errorsOnly(parseLines(output.replace(/^\S.*?:\d+: note: /gm, '  '), cwd));
  const blocker = outcome.exitCode === 2 ? errors[0] : undefined;
  return { ...orFailure(errors, { ...outcome, output }), covered: checked, blocker };
}

export async function checkRuff({ program, args = [] }: Job, { run }: Tools): Promise<Report> {
  const check = [program, 'check', '--no-cache', '--no-fix', '--no-fix-only', ...args];
  const outcome = await run([...check, '--output-format', 'json-lines', '.']);
  const errors = jsonLines(outcome.output)
    .filter(({ filename }) => filename)
    .map(({ filename, location, code, message }) => ({
      file: asText(filename),
      line: asNumber(asFields(location).row),
      message: `${code ?? 'error:'} ${message}`,
    }));
  const listed = await run([program, 'check', '--show-files', '.']);
  return { ...orFailure(errors, outcome), covered: listed.output.split(/\r?\n/).filter(Boolean) };
}
