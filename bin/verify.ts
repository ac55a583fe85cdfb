import { Command } from 'commander';
import { quoteLine, type Run, type Verification, verifySince } from '../lib/features/verify/index.ts';
import { positiveNumber } from './support/cli/arguments.ts';
import { print, printJson, printTable } from './support/cli/print.ts';

interface Flags {
  check: string;
  task?: string;
  timeout: number;
  json?: boolean;
}

export default new Command('verify')
  .description('judge the working tree against a commit, by running a check on mixes of old and new tests and code')
  .argument('<ref>', 'the commit from before the change')
  .requiredOption('--check <command>', 'a command that exits with 0 when the tests pass')
  .option('--task <text>', 'what the change was meant to do')
  .option('--timeout <seconds>', 'the limit for one run of the check', positiveNumber, 600)
  .option('--json', 'print the result as JSON')
  .action(async (ref: string, { check, task, timeout, json }: Flags) => {
    if (!check.trim()) throw new Error('--check is empty, so it could never fail.');
    const interrupt = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.on(name, () => interrupt.abort(new Error('Interrupted.')));
    const result = await verifySince(process.cwd(), ref, { check, task, seconds: timeout, signal: interrupt.signal });
    process.exitCode = exitCodeOf(result);
    if (json) printJson(result);
    else report(result);
  });

/** An unverified change passes CI, as a refactor must, but only if the check was seen to pass. */
function exitCodeOf({ verdict, runs }: Verification): number {
  if (verdict === 'failed') return 1;
  if (verdict === 'held') return 2;
  const unmixed = runs.filter(({ tests, code }) => tests === 'new' && code === 'new');
  return verdict === 'verified' ||
    (unmixed.length && unmixed.every(({ exitCode, counts }) => exitCode === 0 && !counts?.failed))
    ? 0
    : 3;
}

function report({ verdict, reason, runs, quotes }: Verification): void {
  print(`${verdict}: ${reason}`, '');
  printTable([['Tests', 'Code', 'Result', 'Time', 'Counts'], ...runs.map(rowOf)]);
  if (quotes.length) print('', ...quotes.map(quoteLine));
  if (runs[0] && runs[0].exitCode !== 0) print('', runs[0].output);
}

function rowOf({ tests, code, exitCode, seconds, counts }: Run): string[] {
  const failure = exitCode === null ? 'stopped' : `fails (exit ${exitCode})`;
  const result = exitCode === 0 ? 'passes' : failure;
  const numbers = Object.entries(counts ?? {}).flatMap(([outcome, number]) => (number ? `${number} ${outcome}` : []));
  return [tests, code, result, `${seconds} s`, numbers.join(', ')];
}
