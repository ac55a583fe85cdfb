/** Checks a Svelte project, components and scripts alike, with its own svelte-check. */
import { resolve } from 'node:path';
import { asFields, asNumber, asText, parseFields } from '../../values.ts';
import { type Job, orFailure, type Report, type Tools } from './checker.ts';

export async function checkSvelte({ program, cwd, args = [], prepare }: Job, { run }: Tools): Promise<Report> {
  if (prepare) orFailure([], await run(prepare));
  const outcome = await run([program, ...args, '--output', 'machine-verbose', '--threshold', 'error']);
  // Each line is a timestamp and a record.
  const records = outcome.output.split('\n').map((line) => parseFields(line.replace(/^\d+ /, '')) ?? {});
  const errors = records
    .filter(({ type }) => type === 'ERROR')
    .map(({ filename, start, code, message }) => ({
      file: resolve(cwd, asText(filename)),
      line: asNumber(asFields(start).line) + 1,
      message: typeof code === 'number' && code > 0 ? `error TS${code}: ${message}` : `error: ${message}`,
    }));
  return orFailure(errors, outcome);
}
